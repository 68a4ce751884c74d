"""WORK.md's Key Events index, which real files keep as table rows or as bullets under category headings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planctl.model.plan.section import Section
from planctl.model.text import lines_with_ends, width
from planctl.model.tree.node import Node, Span, children
from planctl.model.work.entry import Entry, task_names
from planctl.model.work.table import Table, rows_of
from planctl.model.work.work import Work, in_index, tables_of

_BULLET = r"([ \t]*)(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+"
_RULE = r"[ \t]*([-*_])(?:[ \t]*\1){2,}\s*$"
_ID = r"LOG-\d+[a-z]?(?![a-z\d])"
# The ids that open an event, after any date, are what it is about. Later ones are references.
_SUBJECT = rf"(?i)\W*(?:\d{{4}}-\d\d-\d\d[\d :]*\W+)?_*({_ID}(?:[*`\]]*(?: ?[,&+/] ?| and )[*`\[]*{_ID})*)"


class Event(NamedTuple):
    """A row of `table`, or a bullet with its later lines. `marker` is the bullet's indentation and mark."""

    span: Span
    ids: frozenset[str]
    tasks: frozenset[str]
    section: Section | None
    table: Table | None = None
    row: Node | None = None
    marker: str = ""


def index_sections(work: Work) -> list[Section]:
    return list(filter(in_index, work.sections))


def index_tables(work: Work) -> list[Table]:
    return [table for table in tables_of(work) if in_index(table.section)]


def index_bullets(work: Work) -> list[Event]:
    runs = [(run, section) for section in index_sections(work) for run in children(section.node, "text")]
    return [bullet for run, section in runs for bullet in _bullets(run, section)]


def events_of(work: Work, entries: Sequence[Entry]) -> list[Event]:
    """The events of these entries. Ids repeat in real files, so one that may be another entry's is left out."""
    going = {entry.node for entry in entries}
    by_id: dict[str, list[Entry]] = {}
    for entry in work.entries:
        by_id.setdefault(entry.id.upper(), []).append(entry)

    in_log = {name for entry in work.entries for name in task_names(entry.task)}

    def names(task: str, entry: Entry) -> bool:
        """Rows shorten `OVEN-FAN-001` to `OVEN-FAN`, which is safe to follow unless it is a task or an id itself."""
        may_be_short = task not in in_log and not re.search(r"\d", task)
        return any(name == task or (may_be_short and name.startswith(f"{task}-")) for name in task_names(entry.task))

    def goes(name: str, tasks: frozenset[str]) -> bool:
        owners = [entry for entry in by_id.get(name, ()) if not tasks or any(names(task, entry) for task in tasks)]
        return bool(owners) and all(entry.node in going for entry in owners)

    events = [*(row for table in index_tables(work) for row in _rows(table)), *index_bullets(work)]
    found = [event for event in events if event.ids and all(goes(name, event.tasks) for name in event.ids)]
    return sorted(found, key=lambda event: event.span)


def _rows(table: Table) -> Iterator[Event]:
    for row, values in rows_of(table):
        ids = _subject(values.get("id") or values.get("title", ""))
        yield Event(row.span, ids, task_names(values.get("task")), table.section, table, row)


def _bullets(run: Node, section: Section) -> list[Event]:
    found: list[Event] = []
    end, indent, after_gap = run.start, None, False  # `indent` is the open bullet's
    for line in lines_with_ends(run.text):
        start, end = end, end + len(line)
        bullet = None if re.match(_RULE, line) else re.match(_BULLET, line)
        ids = _subject(line[bullet.end() :]) if bullet else frozenset()
        is_nested = indent is not None and width(line[: len(line) - len(line.lstrip())]) > indent
        if bullet and (ids or not is_nested):
            task = re.search(r"(?i)(?: [-\u2013\u2014] |\()Task: *([^()]+)", line)
            tasks = task_names(task[1] if task else None)
            found.append(Event(Span(start, end), ids, tasks, section, marker=bullet[0]))
            indent = width(bullet[1])
        elif line.strip():
            if is_nested or (indent is not None and not after_gap and re.match(r"[\w(`].*[^:\s]\s*$", line)):
                found[-1] = found[-1]._replace(span=Span(found[-1].span.start, end))
            else:
                indent = None
        after_gap = not line.strip()
    return found


def _subject(text: str) -> frozenset[str]:
    found = re.match(_SUBJECT, text)
    return frozenset(name.upper() for name in re.findall(f"(?i){_ID}", found[1] if found else ""))
