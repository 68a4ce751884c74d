"""The only way that a document changes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.tree.node import Node, Span


class Splice(NamedTuple):
    """Replace `span` of the original text with `text`."""

    span: Span
    text: str


def insertion(position: int, text: str) -> Splice:
    return Splice(Span(position, position), text)


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    """Sorted by position; insertions at one point keep their order."""
    return sorted(splices, key=lambda splice: splice.span)


def apply(text: str, splices: Iterable[Splice]) -> str:
    """All of the splices, or none if two overlap."""
    pieces, position = [], 0
    for (start, end), replacement in in_order(splices):
        if not position <= start <= end <= len(text):
            raise PlanError("unsafe_edit", "two parts of this edit overlap, so nothing was changed")
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


class Shifts:
    """Where a set of splices moves each position of the original text."""

    def __init__(self, splices: Iterable[Splice]) -> None:
        ordered = in_order(splices)
        self._starts = [splice.span.start for splice in ordered]
        self._ends = [splice.span.end for splice in ordered]
        self._lengths = [len(splice.text) for splice in ordered]
        self._growth = [0, *accumulate(len(text) - (end - start) for (start, end), text in ordered)]

    def inserted(self) -> list[Span]:
        """Where each splice's text is in the new text."""
        starts = (start + growth for start, growth in zip(self._starts, self._growth, strict=False))
        return [Span(start, start + length) for start, length in zip(starts, self._lengths, strict=True)]

    def window(self, span: Span) -> Span:
        """The span in the new text, with all that was inserted at its ends."""
        first, last = bisect_left(self._ends, span.start), bisect_right(self._starts, span.end)
        start = min([span.start, *self._starts[first : first + 1]]) + self._growth[first]
        return Span(start, max([span.end, *self._ends[max(last - 1, 0) : last]]) + self._growth[last])

    def deletes(self, position: int) -> bool:
        at = bisect_right(self._ends, position)
        return at < len(self._starts) and self._starts[at] <= position

    def moved(self, position: int) -> int:
        """Text goes after what is inserted at its start. A deleted position goes to where the deletion starts."""
        at = bisect_right(self._ends, position)
        return (min(self._starts[at], position) if at < len(self._starts) else position) + self._growth[at]


def apply_within(node: Node, splices: Iterable[Splice]) -> str:
    """The node's text, with splices that fall inside it applied."""
    start = node.start
    return apply(node.text, [Splice(Span(span.start - start, span.end - start), text) for span, text in splices])
