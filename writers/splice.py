"""The only way that a document changes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from planctl.errors import PlanError
from planctl.model.node import Node, Span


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


def apply_within(node: Node, splices: Iterable[Splice]) -> str:
    """The node's text, with splices that fall inside it applied."""
    start = node.start
    return apply(node.text, [Splice(Span(span.start - start, span.end - start), text) for span, text in splices])
