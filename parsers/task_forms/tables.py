"""Find the rows of the tables that have a Status column."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planctl.model.dependencies.references import PHASE_PREFIX, items_of
from planctl.model.plan.task_text import read_wording
from planctl.model.status import Status
from planctl.model.status_words import CROSSES
from planctl.model.text import heading_key
from planctl.model.tree.node import Span
from planctl.model.tree.syntax import Form
from planctl.model.vocabulary import PHASE_WORD, STATUS_LABEL_WORD, TASK_WORD
from planctl.parsers.lexer import Line
from planctl.parsers.plan_rules import rules_of
from planctl.parsers.task_forms.lines import Marker, expected_marker, read, status_alone, trimmed
from planctl.parsers.task_forms.outline import Found, Outline

# The names of columns, as `heading_key` gives them.
_STATUS = rf"(?:(?:task|current|implementation) )?{STATUS_LABEL_WORD}\W*"
_WORK = rf"(?:{TASK_WORD}|(?:work )?items?|milestones?|steps?|story|stories|todo|action|deliverable|feature|plan|work)"
_TITLES = (rf"(?:{TASK_WORD} )?(?:title|name)|{_WORK}", rf"(?:{TASK_WORD} )?description|summary|what|goal|focus")
_GROUPS = rf"{PHASE_WORD}|priority|pri|owner|assignee|agent|date|due|sprint|week|wave|area|type|category|effort|size"
_DEPENDS = r"depends(?: on)?|dependenc(?:y|ies)|deps|blocked by"
_RESULTS = (
    r"(?:truth|principle|criteri(?:on|a)|check|gate|metric|artifact|from|requirement|test(?: suite| case)?|service)s?"
)
_NO_WORK = r"(?:risk|question|decision|adr|assumption|dependenc(?:y|ie)|meaning|symbol|icon|emoji|code|method)s?"
_ID_WORD = rf"(?:{TASK_WORD}|{PHASE_WORD}|(?i:step|milestone))"
_ID = rf"[*`]*(?:{_ID_WORD}\s+|#)?((?:[A-Za-z]{{1,8}}\\?-?){{0,2}}\d[\w.\\-]{{0,12}}?)\.?[*`]*"


class _Row(NamedTuple):
    at: int
    line: Line
    cells: list[Span]
    texts: list[str]


def table_rows(outline: Outline) -> Iterator[Found]:
    tables = list(_tables(outline))
    outline.check_limit([outline.lines[at] for _, places in tables for at in places])
    for head, places in tables:
        keys = [heading_key(text) for text in head.texts]
        column = next(at for at, key in enumerate(keys) if re.fullmatch(_STATUS, key))
        rows = [_row(outline.text, at, outline.lines[at]) for at in places]
        rows = [row for row in rows if not _is_a_subtitle(row, column)]
        if not rows or len(keys) < 2:
            continue
        id_column = _id_column(keys, rows, column)
        title_column = _title_column(keys, rows, column, id_column)
        markers = [_marker(outline, row, column) for row in rows]
        if _lists_tasks(outline, keys, title_column, rows, markers):
            ids = [_id_in(row.texts[id_column]) if id_column is not None else None for row in rows]
            for row, marker, name in zip(rows, markers, ids, strict=True):
                if title_column >= len(row.cells):
                    outline.doubt(row.line, "has too few cells, so it is not counted")
                    continue
                others = [
                    at for at in range(min(len(keys), len(row.cells))) if at not in (column, id_column, title_column)
                ]
                said = [(head.texts[at].strip("*"), row.texts[at]) for at in others if row.texts[at].strip("-–—")]
                yield _task(outline, head, row, marker, name, title_column, said, ids)


def _task(
    outline: Outline,
    head: _Row,
    row: _Row,
    marker: Marker,
    name: str | None,
    title_column: int,
    said: list[tuple[str, str]],
    ids: Sequence[str | None],
) -> Found:
    """The other cells are its details."""
    text, line, rules = outline.text, row.line, rules_of(outline.dialect)
    title = trimmed(text, row.cells[title_column])
    wording = read_wording((rules.as_plain_text if name else rules.as_task_text)(row.texts[title_column]))
    lists = [value for key, value in said if re.fullmatch(_DEPENDS, heading_key(key))]
    depends = tuple(item for value in lists for item in _dependencies(outline, value, ids))
    is_missing = marker.span.start >= row.cells[-1].end and len(row.cells) < len(head.cells)
    blank = " {} |" if is_missing else "{} " if text.startswith("|", marker.span.end) else "{}"
    # In a cell, even within a code span, `\|` is how a plain `|` is written.
    details = tuple(f"{key}: {value}".replace("\\|", "|") for key, value in said)
    form = Form("row", marker.status, name, details, depends, group=head.line.number, blank=blank)
    own = Span(line.start, line.end)
    return Found(
        form, line, own, title, marker.span, outline.above[row.at], wording.title, name or wording.id, bool(name)
    )


def _dependencies(outline: Outline, value: str, ids: Sequence[str | None]) -> list[str]:
    """Only a cell that is nothing but ids. Prose is never guessed at."""
    items = list(items_of(value))
    is_list = all(item.removeprefix(PHASE_PREFIX) in ids for item in items)
    return items if is_list or rules_of(outline.dialect).reads_as_dependencies(value) else []


def _tables(outline: Outline) -> Iterator[tuple[_Row, list[int]]]:
    """The head, and where the rows are. Unlike in Markdown, a blank line or a comment does not end the table."""
    lines, text = outline.lines, outline.text
    head, rows, is_parted = None, list[int](), False
    for at, (line, following) in enumerate(pairwise([*lines, None])):
        assert line
        written = outline.text_of(line) if line.kind in ("TEXT", "WRAPPED") else ""
        is_head = "|" in written and following and is_rule(outline, following)
        if head and not is_head and "|" in written and (not is_parted or written.lstrip().startswith("|")):
            rows += [] if is_rule(outline, line) else [at]
            is_parted = False
        elif head and line.kind in ("BLANK", "COMMENT", "CONFLICT"):
            is_parted = True
        elif head:
            yield head, rows
            head = None
        heading = outline.above[at]
        if is_head and re.search(STATUS_LABEL_WORD, written) and not (heading and heading.is_log):
            first = _row(text, at, line)
            if any(re.fullmatch(_STATUS, heading_key(name)) for name in first.texts) and not _is_code(outline, at):
                head, rows, is_parted = first, [], False
    if head:
        yield head, rows


def _is_code(outline: Outline, at: int) -> bool:
    """Indented, and in no list."""
    if outline.lines[at].indent < 4:
        return False
    outer = (outline.lines[before] for before in range(at, -1, -1))
    holder = next((line for line in outer if line.indent < 4 and line.kind not in ("BLANK", "WRAPPED")), None)
    return not holder or holder.kind not in ("ITEM", "CHECKBOX")


def is_rule(outline: Outline, line: Line) -> bool:
    is_likely = line.kind in ("TEXT", "WRAPPED") and outline.text_of(line).lstrip(" \t|:").startswith("-")
    return is_likely and bool(read("table_rule", outline.text, Span(line.start, line.end)).children)


def _row(text: str, at: int, line: Line) -> _Row:
    parts = [part for part in read("table_row", text, Span(line.start, line.end)).children if part.kind != "space"]
    bars = [part.span for part in parts if part.kind == "pipe"]
    ends = (
        [Span(part.start, part.start) for part in parts[:1] if part.kind == "cell"],
        [Span(part.end, part.end) for part in parts[-1:] if part.kind == "cell"],
    )
    cells = [Span(left.end, right.start) for left, right in pairwise([*ends[0], *bars, *ends[1]])]
    return _Row(at, line, cells, [text[start:end].strip() for start, end in cells])


def _is_a_subtitle(row: _Row, column: int) -> bool:
    """An empty row, a total, or a bold line that groups the rows below it."""
    filled = [text for text in row.texts if text]
    if not filled or heading_key(filled[0]) in ("total", "totals"):
        return True
    return (
        not "".join(row.texts[column : column + 1])
        and len(filled) == 1
        and bool(re.fullmatch(r"\*\*.*\*\*", filled[0]))
    )


def _id_in(cell: str) -> str | None:
    found = re.fullmatch(_ID, cell)
    return found[1].replace("\\", "") if found else None


def _id_column(keys: list[str], rows: list[_Row], status: int) -> int | None:
    """The first, if it numbers the rows and another is left for the title."""
    at = int(status == 0)
    if len(keys) < 3 or any(at >= len(row.cells) for row in rows) or re.fullmatch(r"priority|pri|date|due", keys[at]):
        return None
    cells = [row.texts[at] for row in rows if row.texts[at].strip("-–—")]
    names = list(map(_id_in, cells))
    is_group = re.fullmatch(_GROUPS, keys[at]) and len(set(names)) < len(names)
    return at if not is_group and 2 * sum(map(bool, names)) > len(names) else None


def _title_column(keys: list[str], rows: list[_Row], status: int, id_column: int | None) -> int:
    """One that has words, and stands before the status if any does; by its name, or else the first."""

    def rank(at: int) -> tuple[object, ...]:
        cells = [cell for row in rows for cell in row.texts[at : at + 1]]
        has_words = 2 * sum(bool(re.search(r"[^\W\d_]{2}", cell)) and not _id_in(cell) for cell in cells) > len(cells)
        is_phase = re.fullmatch(PHASE_WORD, keys[at]) and len(set(cells)) == len(cells)
        is_group = not is_phase and bool(re.fullmatch(f"{_GROUPS}|{_DEPENDS}", keys[at]))
        return is_group, at > status, not has_words, *(not re.fullmatch(pattern, keys[at]) for pattern in _TITLES)

    return min((at for at in range(len(keys)) if at not in (status, id_column)), key=rank)


def _marker(outline: Outline, row: _Row, column: int) -> Marker:
    if column >= len(row.cells):
        end = row.line.start + len(outline.text_of(row.line).rstrip())
        return Marker(Span(end, end), Status.PENDING)
    span = trimmed(outline.text, row.cells[column])
    return expected_marker(outline.text, span) or Marker(span, Status.PENDING)


def _lists_tasks(outline: Outline, keys: list[str], title: int, rows: list[_Row], markers: list[Marker]) -> bool:
    """Tables of results, of risks and of HTTP codes have a Status column too."""
    said = [outline.text[slice(*marker.span)] for marker in markers]
    is_legend = re.fullmatch(_STATUS, keys[0]) and re.fullmatch(r"description|definition|when|notes?", keys[1])
    titles = [row.texts[title] for row in rows if title < len(row.texts)]
    if len(titles) > 1 and all(status_alone(text) for text in titles):
        return False
    if is_legend and len({marker.status for marker in markers}) == len(markers) > 2:
        return False
    if re.fullmatch(_NO_WORK, keys[title]) or all(re.match(r"\W*[1-5]\d\d\b(?!%)", text) for text in said):
        return False
    is_known = [bool(text) and marker.status is not Status.UNKNOWN for text, marker in zip(said, markers, strict=True)]
    if re.fullmatch(_RESULTS, keys[title]):
        waiting = (Status.PENDING, Status.IN_PROGRESS)
        left = (
            row
            for row, text in zip(rows, said, strict=True)
            if status_alone(text) in waiting and text[0] not in CROSSES
        )
        if row := next(left, None):
            outline.doubt(row.line, "looks open, but is not counted, as its table seems to list results")
        return False
    if any(is_known) or any(re.fullmatch(f"{_WORK}|{PHASE_WORD}", key) for key in keys):
        return True
    outline.doubt(rows[0].line, "is not counted, as no word in its table's Status column is a known status")
    return False
