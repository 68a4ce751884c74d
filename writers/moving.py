"""Moving whole lines, word for word. Within one list the gaps stay where they are, so a move can be undone exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from planctl.model.text import BLANK, dedent, indent_of, is_open_ended, lines_with_ends, width
from planctl.model.tree.node import Span
from planctl.writers import style
from planctl.writers.splice import Splice, in_order


class Ruler:
    """A text as it would be with a final line end. Splices for that are made to fit the text itself."""

    def __init__(self, text: str) -> None:
        self._size = len(text)
        self.text = text + style.newline_at(text, len(text)) * is_open_ended(text)

    def whole(self, span: Span) -> Span:
        return Span(span.start, len(self.text)) if span.end == self._size else span

    def fitted(self, splices: Iterable[Splice]) -> list[Splice]:
        joined: list[Splice] = []
        for splice in in_order(splices):
            if joined and joined[-1].span.end == splice.span.start:
                last = joined.pop()
                splice = Splice(Span(last.span.start, splice.span.end), last.text + splice.text)
            joined.append(splice)
        if not joined or joined[-1].span.end <= self._size:
            return joined
        (start, _), text = joined.pop()
        before = style.line_end_before(self.text, start)
        text = self.text[before:start] + text
        return [*joined, Splice(Span(before, self._size), text[: style.line_end_before(text, len(text))])]


def reorder(text: str, run: Sequence[Span], moving: Sequence[Span], at: int) -> list[Splice]:
    """`run` is parted by gaps alone. Those of it that are `moving` go, in that order, to its position `at`."""
    going = set(moving)
    order = [*(s for s in run[:at] if s not in going), *moving, *(s for s in run[at:] if s not in going)]
    gaps = ["", *(text[one.end : other.start] for one, other in pairwise(run))]
    splices, position, between = [], run[0].start, ""
    for gap, span in zip(gaps, order, strict=True):
        between += gap
        if span in going:
            between += text[span.start : span.end]
        else:
            splices.append(Splice(Span(position, span.start), between))
            position, between = span.end, ""
    splices.append(Splice(Span(position, run[-1].end), between))
    return [splice for splice in splices if text[slice(*splice.span)] != splice.text]


def joined(text: str, blocks: Iterable[Span], start_of_gap: Callable[[str, int], int]) -> list[Span]:
    """Those that only a gap parts, as one."""
    found: list[Span] = []
    for span in sorted(blocks):
        found.append(
            Span(found.pop().start, span.end) if found and start_of_gap(text, span.start) <= found[-1].end else span
        )
    return found


def with_bullet(text: str, old: str, new: str) -> str:
    """A list item's lines under another bullet. Those that were indented under the old one keep their depth."""
    if old == new:
        return text
    first, *later = lines_with_ends(text)
    before, after = indent_of(old), indent_of(new)
    growth = width(style.under(new)) - width(after) - width(style.under(old)) + width(before)
    lines = [new + first[len(old) :]]
    for line in later:
        column = width(indent_of(line))
        if line.strip(BLANK) and column >= width(before):
            rest = line[len(before) :] if line.startswith(before) else dedent(line, width(before))
            if column > width(before) and rest.startswith(" "):
                rest = (
                    " " * growth + rest
                    if growth >= 0
                    else dedent(rest, min(-growth, max(column - width(before) - 2, 0)))
                )
            line = after + rest
        lines.append(line)
    return "".join(lines)
