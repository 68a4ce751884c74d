"""The dependency graph as inline SVG. Its colours are the page's."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple
from unicodedata import east_asian_width

from planctl.model.dependencies.graph import Graph, GraphNode
from planctl.model.text import shorten
from planctl.report.cards import Arrow, cards_of
from planctl.report.diagrams import name_of, remark_on, state_of
from planctl.report.layout import GAP, Box, arrange, layers_of, shelve

MOST_NODES = 400
MOST_EDGES = 2000
_ROW = 24
_PADDING = 4
_MARGIN = 12
_LANES = 40  # the room that a layer leaves for edges to pass
_WIDEST_CELL = 440
_LONGEST_COLUMN = 6


class _Sheet(NamedTuple):
    """A page has no script to lay the graph out again, so it holds one drawing for each kind of screen."""

    name: str
    width: int
    columns: int


_SHEETS = (_Sheet("wide", 920, 4), _Sheet("narrow", 340, 2))


def is_drawable(graph: Graph) -> bool:
    return len(graph.nodes) <= MOST_NODES and len(graph.edges) <= MOST_EDGES


def drawings(graph: Graph) -> str:
    cards, arrows = cards_of(graph)
    return "\n".join(_drawing(cards, arrows, sheet) for sheet in _SHEETS)


def _drawing(cards: Sequence[Sequence[GraphNode]], arrows: Sequence[Arrow], sheet: _Sheet) -> str:
    parts = layers_of(len(cards), [arrow[:2] for arrow in arrows if arrow.first != arrow.then], sheet.columns)
    # In the order of the file, with what stands alone last.
    parts.sort(key=lambda layers: (len(layers) == 1, min(node.line or 10**9 for at in layers[0] for node in cards[at])))
    drawn = [_part(layers, cards, arrows, _room(layers, sheet, len(parts))) for layers in parts]
    whole = shelve([size for size, _ in drawn], sheet.width)
    width, height = (round(length + 2 * _MARGIN) for length in (whole.width, whole.height))
    groups = (f'<g transform="translate({size.x:z.0f} {size.y:z.0f})">\n{svg}\n</g>\n' for size, svg in drawn)
    return (
        f'<svg class="{sheet.name}" viewBox="-{_MARGIN} -{_MARGIN} {width} {height}" role="group"'
        f' aria-label="Dependency graph" style="max-width:{width}px;min-width:{width * 3 // 4}px">\n'
        f"{''.join(groups)}</svg>"
    )


def _room(layers: list[list[int]], sheet: _Sheet, parts: int) -> int:
    """Where there are several, short chains stand three abreast."""
    is_short_chain = len(layers) in (2, 3) and all(len(layer) == 1 for layer in layers)
    return sheet.width // 3 - GAP if is_short_chain and parts > 2 and sheet.columns > 2 else sheet.width


def _part(
    layers: list[list[int]], cards: Sequence[Sequence[GraphNode]], arrows: Sequence[Arrow], room: int
) -> tuple[Box, str]:
    boxes: dict[int, Box] = {}
    columns: dict[int, int] = {}
    depth = {at: number for number, layer in enumerate(layers) for at in layer}
    own = [arrow for arrow in arrows if arrow.first in depth and arrow.first != arrow.then]
    has_lanes = any(depth[arrow.then] > depth[arrow.first] + 1 for arrow in own)
    nodes = [node for layer in layers for at in layer for node in cards[at]]
    needed = max(_length(name_of(node)) + _length(_remark(node)) for node in nodes) + 50
    for layer in layers:
        share = (room - _LANES * has_lanes + GAP) // len(layer) - GAP
        for at in layer:
            columns[at] = max(min(ceil(len(cards[at]) / _LONGEST_COLUMN), share // 280), 1)
            width = min(share, columns[at] * min(needed, _WIDEST_CELL))
            boxes[at] = Box(width, ceil(len(cards[at]) / columns[at]) * _ROW + 2 * _PADDING)
    own.sort(key=lambda arrow: (arrow.cyclic, arrow.critical))  # the last is drawn on top
    links = [(boxes[arrow.first], boxes[arrow.then]) for arrow in own]
    size, routes = arrange([[boxes[at] for at in layer] for layer in layers], links, room)
    shapes = [_arrow(arrow, route) for arrow, route in zip(own, routes, strict=True)]
    shapes += [_loop(boxes[arrow.first]) for arrow in arrows if arrow.first in boxes and arrow.first == arrow.then]
    return size, "\n".join([*shapes, *(s for at, box in boxes.items() for s in _card(cards[at], box, columns[at]))])


def _port(box: Box, others: Sequence[Box], other: Box) -> float:
    """Edges spread along a card's side, in the order of their other ends."""
    step = min(box.width / (len(others) + 1), 16)
    return box.x + step * (sorted(others, key=lambda found: found.x).index(other) - (len(others) - 1) / 2)


def _arrow(arrow: Arrow, route: Sequence[Box]) -> str:
    first, last, aside = route[0], route[-1], 14 * arrow.backward
    start = (_port(first, first.below, route[1]) + aside, first.y + first.height)
    end = (_port(last, last.above, route[-2]) + aside, last.y)
    path = f"M{start[0]:z.0f} {start[1] + 6 * arrow.backward:z.0f}"
    for upper, lower in pairwise(route):
        left = start[0] if upper is first else upper.x
        right, bottom = (end[0], end[1] - 6 * (not arrow.backward)) if lower is last else (lower.x, lower.y)
        middle = (upper.floor + bottom) / 2
        path += f"V{upper.floor:z.0f}C{left:z.0f} {middle:z.0f} {right:z.0f} {middle:z.0f} {right:z.0f} {bottom:z.0f}"
    head = f"M{start[0]:z.0f} {start[1]:z.0f}l4 7h-8z" if arrow.backward else f"M{end[0]:z.0f} {end[1]:z.0f}l4 -7h-8z"
    return _edge(" critical" * arrow.critical + " cycle" * arrow.cyclic, path, head)


def _loop(box: Box) -> str:
    x = box.x + box.width / 2 - 40
    return _edge(" cycle", f"M{x:z.0f} {box.y:z.0f}c0 -13 22 -13 22 -6", f"M{x + 22:z.0f} {box.y:z.0f}l4 -7h-8z")


def _edge(classes: str, path: str, head: str) -> str:
    return f'<g class="edge{classes}"><path d="{path}"/><path class="head" d="{head}"/></g>'


def _card(nodes: Sequence[GraphNode], box: Box, columns: int) -> Iterator[str]:
    left, cell, rows = box.x - box.width / 2, box.width / columns, ceil(len(nodes) / columns)
    kind = "card" + " junction" * (not nodes[0].task) + " critical" * any(node.critical for node in nodes)
    yield f'<rect class="{kind}" {_area(left, box.y, box.width, box.height)} rx="{6 if nodes[0].task else 16}"/>'
    for at, node in enumerate(nodes):
        yield _node(node, left + at // rows * cell, box.y + _PADDING + at % rows * _ROW, cell)


def _node(node: GraphNode, x: float, y: float, width: float) -> str:
    name, room = name_of(node), width - 36
    remark = _fit(_remark(node), max(room * 0.45, room - _length(name) - 8))
    ref, _, title = _fit(name, room - _length(remark) - 8 * bool(remark)).partition(" ")
    state = [remark_on(node), f"wave {node.wave}" if node.wave else "", node.behind and f"behind {node.behind}"]
    state.append("on the critical path" * node.critical)
    tip = "\n".join(filter(None, [shorten(name, 300), shorten("; ".join(filter(None, state)), 300)]))
    shapes = [
        f"<title>{escape(tip)}</title>",
        f'<rect {_area(x + _PADDING, y, width - 2 * _PADDING, _ROW)} rx="{4 if node.task else 12}"/>',
        f'<circle cx="{x + 16:z.0f}" cy="{y + _ROW / 2:z.0f}" r="4"/>',
        f'<text x="{x + 26:z.0f}" y="{y + 16:z.0f}">',
        f'<tspan class="ref">{escape(ref)}</tspan>' if node.task else escape(ref),
        f" {escape(title)}</text>",
        f'<text class="remark" x="{x + width - 10:z.0f}" y="{y + 16:z.0f}">{escape(remark)}</text>' * bool(remark),
    ]
    tag, link = ("a", f' href="#line-{node.line}"') if node.task else ("g", "")
    return f'<{tag}{link} class="node is-{state_of(node)}{" critical" * node.critical}">{"".join(shapes)}</{tag}>'


def _remark(node: GraphNode) -> str:
    return node.problem or node.owner or ""


def _area(x: float, y: float, width: float, height: float) -> str:
    return f'x="{x:z.0f}" y="{y:z.0f}" width="{width:z.0f}" height="{height:z.0f}"'


def _advance(char: str) -> float:
    """At 12 pixels, in a wide sans-serif font. The reader's own font is not known."""
    if east_asian_width(char) in "WF" or char in "MWmw@%":
        return 12.5
    return 4.3 if char in " .,:;'|!()[]/-fijlrtI" else 7.6 if char.isascii() and char.islower() else 8.5


def _length(text: str) -> float:
    return sum(map(_advance, text[:200]))


def _fit(text: str, room: float) -> str:
    if _length(text) <= room:
        return text
    return text[: sum(used <= room - 12 for used in accumulate(map(_advance, text[:200])))].rstrip() + "…"
