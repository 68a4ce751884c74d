"""Simplify the graph for drawing: drop implied edges, and group nodes with the same neighbours in one card."""

from graphlib import TopologicalSorter
from typing import NamedTuple

from planctl.model.dependencies.graph import Graph, GraphEdge, GraphNode


class Arrow(NamedTuple):
    """From card to card, and always to a later one. A `backward` arrow closes a cycle, and points at `first`."""

    first: int
    then: int
    critical: bool
    cyclic: bool
    backward: bool


def cards_of(graph: Graph) -> tuple[list[list[GraphNode]], list[Arrow]]:
    nodes = {node.ref: node for node in graph.nodes}
    place = {ref: at for at, ref in enumerate(nodes)}

    def is_cyclic(edge: GraphEdge) -> bool:
        return nodes[edge.source].cycle is not None and nodes[edge.source].cycle == nodes[edge.target].cycle

    def is_backward(edge: GraphEdge) -> bool:
        return is_cyclic(edge) and place[edge.source] >= place[edge.target]

    forward: dict[str, list[str]] = {ref: [] for ref in nodes}
    downward: dict[str, list[str]] = {ref: [] for ref in nodes}
    for edge in graph.edges:
        if not is_backward(edge):
            forward[edge.target].append(edge.source)
            downward[edge.target].append(edge.source)
        elif edge.source != edge.target:
            downward[edge.source].append(edge.target)
    order = list(TopologicalSorter(downward).static_order())
    implied: dict[str, set[str]] = {}
    for ref in order:
        implied[ref] = {further for first in forward[ref] for further in (*forward[first], *implied[first])}
    edges = [
        edge for edge in graph.edges if edge.critical or is_cyclic(edge) or edge.source not in implied[edge.target]
    ]

    neighbours: dict[str, set[tuple[str, bool]]] = {ref: set() for ref in nodes}
    for edge in edges:
        neighbours[edge.source].add((edge.target, True))
        neighbours[edge.target].add((edge.source, False))
    shared: dict[object, list[GraphNode]] = {}
    for ref in order:
        node = nodes[ref]
        shared.setdefault(frozenset(neighbours[ref]) if node.task and not node.cycle else ref, []).append(node)
    cards = [sorted(card, key=lambda node: place[node.ref]) for card in shared.values()]
    card_of = {node.ref: at for at, card in enumerate(cards) for node in card}

    arrows: dict[tuple[int, int], Arrow] = {}
    for edge in sorted(edges, key=lambda edge: edge.critical):  # so that a critical one stands for its like
        ends = (card_of[edge.source], card_of[edge.target])
        arrows[ends] = Arrow(min(ends), max(ends), edge.critical, is_cyclic(edge), is_backward(edge))
    return cards, list(arrows.values())
