"""Finding where lines, and the gaps between them, start and end."""

from __future__ import annotations

import re
from collections.abc import Iterable

from planctl.model.text import BLANK, BOM, LINE_END, SPACES
from planctl.model.tree.node import Span

_FILLER = r"(?:[ \t\xa0]*+(?:([-*_])(?:[ \t]*+\1){2,}+[ \t]*+)?(?:\r\n?|\n|\Z))*+"
_RULE = r"[ ]{0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*"


def last_line_end(text: str, position: int) -> int:
    """Where the last CR or LF before `position` is, or -1."""
    size = 256  # a search of all the text, for the one that the file does not use, would be paid for each splice
    while True:
        start = max(position - size, 0)
        last = max(text.rfind("\n", start, position), text.rfind("\r", start, position))
        if last >= 0 or not start:
            return last
        size *= 4


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            span = Span(result[-1].start, max(span.end, result.pop().end))
        result.append(span)
    return result


def line_at(text: str, position: int) -> str:
    end = LINE_END.search(text, position)
    return text[position : end.start() if end else len(text)]


def line_end_before(text: str, position: int) -> int:
    """`position`, less the line end that stands just before it."""
    return position - (2 if text.endswith("\r\n", 0, position) else text.endswith(("\r", "\n"), 0, position))


def line_start(text: str, position: int) -> int:
    while position > text.startswith(BOM) and text[position - 1] not in "\r\n":
        position -= 1
    return position


def line_after(text: str, position: int) -> int:
    end = LINE_END.search(text, position)
    return end.end() if end else len(text)


def gap_start(text: str, position: int) -> int:
    """Where the blank lines just before `position` start."""
    last = position
    while last and text[last - 1] in BLANK:
        last -= 1
    return min(line_after(text, last), position) if last > text.startswith(BOM) else last


def gap_end(text: str, position: int) -> int:
    """Where the blank lines that start at `position` end."""
    found = re.compile(rf"(?:[{SPACES}]*+(?:\r\n?|\n))*+").match(text, position)
    return found.end() if found else position


def content_end(text: str, position: int) -> int:
    """Where the text before `position` ends, less trailing blank lines and a `---` that stands apart."""
    end = gap_start(text, position)
    last = line_start(text, line_end_before(text, end))
    stands_apart = gap_start(text, last) < last
    return gap_start(text, last) if stands_apart and re.fullmatch(_RULE, line_at(text, last)) else end


def around(text: str, start: int, end: int | None = None) -> Span:
    """The span, or the point, with the blank lines and the rule on each side."""
    after = re.compile(_FILLER).match(text, start if end is None else end)
    assert after
    return Span(line_end_before(text, content_end(text, start)), after.end())


def is_filler(text: str) -> bool:
    """Whether it is nothing but blank space and rules."""
    return re.fullmatch(_FILLER, text) is not None
