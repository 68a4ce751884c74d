"""The one place that decides line ends, bullets, indentation and spacing for new text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from planctl.intent.positions import content_end, gap_start, last_line_end, line_at, line_end_before, merge_spans
from planctl.intent.splice import Splice, insertion
from planctl.model.errors import PlanError
from planctl.model.escapes import escape_line
from planctl.model.text import (
    BLANK,
    BOM,
    LINE_END,
    count_line_ends,
    is_open_ended,
    split_lines,
    tidy_bullet,
    trim_blank_lines,
)
from planctl.model.tree.node import Span


def checked(text: str, what: str) -> str:
    """User text, refused if it holds what no text file should."""
    if not text.isprintable() and (bad := re.search("[\0\ud800-\udfff]", text)):
        raise PlanError("bad_text", f"the {what} holds {bad[0]!r}, which is not text")
    return text


def one_line(text: str, what: str, *, may_be_empty: bool = False) -> str:
    text = checked(text, what).strip()
    if LINE_END.search(text):
        raise PlanError("bad_text", f"the {what} must be one line")
    if not text and not may_be_empty:
        raise PlanError("bad_text", f"the {what} is empty")
    return text


def markdown_lines(text: str, what: str) -> list[str]:
    trimmed = trim_blank_lines(checked(text, what))
    return split_lines(trimmed) if trimmed else []


def inert_lines(text: str, what: str) -> list[str]:
    """The lines of user text, escaped so that none after the first opens a block."""
    lines = markdown_lines(text.strip(), what)
    if not lines:
        raise PlanError("bad_text", f"the {what} is empty")
    return [lines[0], *map(escape_line, lines[1:])]


def item_lines(bullet: str, lines: Sequence[str]) -> list[str]:
    """A list item whose later lines are indented to its text."""
    return [bullet + lines[0], *(line and under(bullet) + line for line in lines[1:])]


def under(bullet: str) -> str:
    """The indentation of what is nested in an item."""
    return re.sub(r"[^\t]", " ", bullet)


def next_bullet(bullet: str, step: int = 1) -> str:
    """A neighbour's indentation and bullet, tidied, and counted on if it is a number."""
    return re.sub(r"\d+(?=[.)]\s*$)", lambda number: str(int(number[0]) + step), tidy_bullet(bullet))


def newline_at(text: str, position: int) -> str:
    """The line end just before `position`, or else the first one after it."""
    last = last_line_end(text, position)
    found = LINE_END.search(text, max(last, 0) - (last > 0 and text[last - 1 : last + 1] == "\r\n"))
    return found[0] if found else "\n"


def insert_lines(text: str, position: int, lines: Sequence[str]) -> Splice:
    """Insert at the start of a line, or at the end of the text, where a missing final newline stays missing."""
    newline = newline_at(text, position)
    if position == len(text) and text[-1:] not in ("", BOM, "\r", "\n"):
        return insertion(position, "".join(newline + line for line in lines))
    return insertion(position, "".join(line + newline for line in lines))


def insert_item(text: str, position: int, lines: Sequence[str]) -> Splice:
    """Insert a list item, with a blank line after it if the next line would otherwise run on from it."""
    runs_on = not re.match(r"\s*(?:$|[-*+#]+\s|\d+[.)]\s|-\[|[<>]|```|~~~|---|\*\*[Ss]tatus)", line_at(text, position))
    return insert_lines(text, position, [*lines, *[""] * runs_on])


def insert_paragraph(text: str, position: int, lines: Sequence[str]) -> Splice:
    """Insert lines with one blank line on each side that has text."""
    before = [""] if position > text.startswith(BOM) and gap_start(text, position) == position else []
    after = [""] if line_at(text, position).strip(BLANK) else []
    return insert_lines(text, position, [*before, *lines, *after])


def delete_lines(text: str, spans: Iterable[Span]) -> list[Splice]:
    """Delete whole lines. A missing final newline stays missing."""
    going = merge_spans(spans)
    if going and going[-1].end == len(text) and is_open_ended(text):
        going[-1] = Span(line_end_before(text, gap_start(text, going[-1].start)), len(text))
    return [Splice(span, "") for span in going]


def gap_before(text: str, position: int) -> list[str]:
    """As many empty lines as there are blank ones before `position`."""
    return [""] * count_line_ends(text, gap_start(text, position), position)


def usual_gap(lines: Sequence[str]) -> list[str]:
    """The gap to copy from this one. More than two blank lines in a row are a slip, and not a style."""
    runs = (list(run) for _, run in groupby(lines, key=lambda line: not line.strip(BLANK)))
    return [line for run in runs for line in (run if len(run) <= 2 else run[:1])]


def separator_before(text: str, position: int) -> list[str]:
    """The blank lines and rule that part the text at `position` from what comes before; one blank at least."""
    return usual_gap(split_lines(text[content_end(text, position) : position])[:-1]) or [""]
