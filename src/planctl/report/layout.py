"""Layers of boxes, top to bottom, that fit a given width: Sugiyama's method, with a bound on each layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

GAP = 20
_LANE_GAP = 10
_BETWEEN_LAYERS = 36
_SWEEPS = 4


@dataclass(eq=False)
class Box:
    """`x` is its middle. One of no width is a lane: it carries a box's edges past a layer."""

    width: float
    height: float
    x: float = 0
    y: float = 0
    floor: float = 0  # where its layer ends
    above: list[Box] = field(default_factory=list)
    below: list[Box] = field(default_factory=list)


def layers_of(count: int, links: Sequence[tuple[int, int]], most: int) -> list[list[list[int]]]:
    """Each connected part, in layers of at most `most`. A link runs from a lower number to a higher one."""
    before: list[set[int]] = [set() for _ in range(count)]
    chain, parts = [0] * count, {at: [at] for at in range(count)}
    for first, then in sorted(links, reverse=True):
        before[then].add(first)
        chain[first] = max(chain[first], chain[then] + 1)
        if parts[first] is not parts[then]:
            parts[first] += parts[then]
            parts.update(dict.fromkeys(parts[then], parts[first]))
    result = []
    for part in {id(part): part for part in parts.values()}.values():
        waiting, placed, layers = sorted(part, key=lambda at: (-chain[at], at)), set[int](), list[list[int]]()
        while waiting:
            layers.append([at for at in waiting if before[at] <= placed][:most])
            placed.update(layers[-1])
            waiting = [at for at in waiting if at not in placed]
        result.append(_sunk(layers, before, most))
    return result


def _sunk(layers: list[list[int]], before: Sequence[set[int]], most: int) -> list[list[int]]:
    """A box that waits on nothing moves down towards the first that needs it, which spares a long edge."""
    needed: dict[int, int] = {}
    for depth, layer in reversed(list(enumerate(layers))):
        for at in list(layer):
            needed.update(dict.fromkeys(before[at], depth))
            lower = range(needed.get(at, 0) - 1, depth, -1) if not before[at] else ()
            if home := next((layers[other] for other in lower if len(layers[other]) < most), None):
                layer.remove(at)
                home.append(at)
    return [sorted(layer) for layer in layers if layer]


def arrange(layers: list[list[Box]], links: Sequence[tuple[Box, Box]], room: float) -> tuple[Box, list[list[Box]]]:
    """Place the boxes from (0, 0). Returns the size of the whole, and the boxes and lanes along each link."""
    depth = {box: at for at, layer in enumerate(layers) for box in layer}
    lanes: dict[tuple[Box, int], Box] = {}
    routes = []
    for first, then in links:
        route = [first]
        for at in range(depth[first] + 1, depth[then]):
            if (first, at) not in lanes:
                lanes[first, at] = Box(0, 0)
                layers[at].append(lanes[first, at])
            route.append(lanes[first, at])
        routes.append([*route, then])
    for upper, lower in dict.fromkeys(pair for route in routes for pair in pairwise(route)):
        upper.below.append(lower)
        lower.above.append(upper)

    room = max(room, *(_offsets(layer)[-1] + layer[-1].width / 2 for layer in layers))
    for layer in layers:
        _place(layer, dict.fromkeys(layer, room / 2), room)
    for sweep in range(2 * _SWEEPS + 1):
        is_down = sweep % 2 == 0
        for layer in layers if is_down else reversed(layers):
            wanted = {box: fmean(other.x for other in (box.above if is_down else box.below) or [box]) for box in layer}
            layer.sort(key=wanted.__getitem__)
            _place(layer, wanted, room)

    left, top = min(layer[0].x - layer[0].width / 2 for layer in layers), 0.0
    for layer in layers:
        floor = top + max(box.height for box in layer)
        for box in layer:
            box.x, box.y, box.floor = box.x - left, top, floor
        reach = max((abs(box.x + left - other.x) for box in layer for other in box.below), default=0)
        top = floor + _BETWEEN_LAYERS + min(reach / 16, _BETWEEN_LAYERS)
    return Box(max(layer[-1].x + layer[-1].width / 2 for layer in layers), floor), routes


def _offsets(layer: Sequence[Box]) -> list[float]:
    """Each box's middle, with the layer packed to the left."""
    steps = ((a.width + b.width) / 2 + (GAP if a.width and b.width else _LANE_GAP) for a, b in pairwise(layer))
    return list(accumulate(steps, initial=layer[0].width / 2))


def _place(layer: Sequence[Box], wanted: dict[Box, float], room: float) -> None:
    """As near to where each wants to be as order and room allow: neighbours that collide move as one."""
    offsets, runs = _offsets(layer), list[tuple[float, int]]()
    for box, offset in zip(layer, offsets, strict=True):
        shift, size = wanted[box] - offset, 1
        while runs and runs[-1][0] > shift:
            other, more = runs.pop()
            shift, size = (shift * size + other * more) / (size + more), size + more
        runs.append((shift, size))
    spare = room - offsets[-1] - layer[-1].width / 2
    shifts = (max(min(shift, spare), 0) for shift, size in runs for _ in range(size))
    for box, offset, shift in zip(layer, offsets, shifts, strict=True):
        box.x = offset + shift


def shelve(sizes: Sequence[Box], room: float) -> Box:
    """Set the top left corner of each: left to right, in centred rows. Returns the size of the whole."""
    room, rows = max(room, *(size.width for size in sizes)), list[list[Box]]()
    for size in sizes:
        if not rows or sum(other.width + GAP for other in rows[-1]) + size.width > room:
            rows.append([])
        rows[-1].append(size)
    widths = [sum(size.width + GAP for size in row) - GAP for row in rows]
    top = 0.0
    for row, width in zip(rows, widths, strict=True):
        left = (max(widths) - width) / 2
        for size in row:
            size.x, size.y, left = left, top, left + size.width + GAP
        top += max(size.height for size in row) + _BETWEEN_LAYERS
    return Box(max(widths), top - _BETWEEN_LAYERS)
