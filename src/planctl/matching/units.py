"""Cutting a document into units that have an identity, and the lines of prose between them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from planctl.intent.positions import content_end, gap_start, line_after, line_start
from planctl.model.plan.fields import all_fields, is_updated_key
from planctl.model.plan.plan import Plan, log_nodes, task_index
from planctl.model.plan.task import Task, subtask_nodes, surroundings
from planctl.model.text import indent_of, lines_with_ends, name_key, width, words
from planctl.model.tree.node import Node, Span
from planctl.model.work.entry import Entry
from planctl.model.work.loop import Loop
from planctl.model.work.table import rows_of
from planctl.model.work.work import Work, block_nodes, block_tag, tables_of
from planctl.parsers.dependencies import remarks
from planctl.parsers.plan_rules import rules_of

RECORD_ID = r"(?<!\w)(?<![A-Za-z]-)(?i:LOG|LOOP)-\d+(?!\w)"


class Hint(str):
    """A name that a unit may share with another by chance: one task may have gone, and its namesake be new."""


@dataclass(eq=False, slots=True)
class Unit:
    """`names` are the ways to recognise the unit in another version, surest first; None is no way."""

    kind: str
    span: Span
    names: tuple[Hashable, ...]
    id: str | None = None
    stamp: str | None = None
    task: Task | None = None
    parent: Task | None = None
    title: str = ""
    body: str = ""  # what else says what a record is about
    text: str = ""
    gap: str | None = None  # what parts it from the unit before, if that is of the same kind
    key: Hashable = None  # the same in each version, once they are matched
    is_guess: bool = False  # matched by its position or a hint alone
    is_interchangeable: bool = False  # it may as well be a namesake of the one that it was matched with
    is_replacement: bool = False  # it has the id or place of one in the base, but is about something else

    @property
    def whole(self) -> str:
        """The text with that of any subtasks."""
        return self.task.node.text if self.task else self.text

    @property
    def indent(self) -> int:
        return width(indent_of(self.text))


def cut(document: Plan | Work) -> list[str | Unit]:
    text = document.text
    units = _plan_units(document) if isinstance(document, Plan) else _work_units(document)
    items: list[str | Unit] = []
    position = 0
    for unit in sorted(units, key=lambda unit: unit.span):
        start, end = unit.span
        if start < position:  # two blocks on one line, or a task inside a log entry
            continue
        ruled = unit.kind in ("entry", "loop")
        follows_peer = items and isinstance(items[-1], Unit) and items[-1].kind == unit.kind
        if follows_peer and (content_end if ruled else gap_start)(text, start) <= position:
            unit.gap = text[position:start]
        else:
            items += lines_with_ends(text[position:start])
        unit.text, position = text[start:end], end
        items.append(unit)
    return items + list(lines_with_ends(text[position:]))


def without_ids(text: str) -> str:
    return re.sub(RECORD_ID, "", text)


def _whole_lines(text: str, span: Span) -> Span:
    return Span(line_start(text, span.start), line_after(text, span.end))


def remark_of(task: Task) -> Node | None:
    """The `(depends on T012)` in a title. Its span is within the title."""
    dialect = surroundings(task).dialect
    return next(remarks(task.title, rules_of(dialect)), None) if dialect.depends_remark and "(" in task.title else None


def bare_title(task: Task) -> str:
    """The title less its dependencies, which a renumbering changes."""
    title, remark = task.title, remark_of(task)
    return (title[: remark.start].rstrip() + title[remark.end :]).strip() if remark else title


def task_units(text: str, task: Task) -> Iterator[Unit]:
    """The task up to its first subtask, and each stretch of its own details after one."""
    node, title = task.node, bare_title(task)
    subtasks = subtask_nodes(node)
    ends = [*(gap_start(text, part.start) for part in subtasks), node.end]
    name = task.id.lower() if task.id else None
    place = (task.section and task.section.title, task.parent and (task.parent.id or bare_title(task.parent)))
    names = ((name, title, place), *(_names_by_title(task, place) if title else [None] * 5), name)
    yield Unit("task", Span(node.start, ends[0]), names, name, task=task, parent=task.parent, title=title)
    for subtask, end in zip(subtasks, ends[1:], strict=True):
        if subtask.end < end:
            yield Unit("details", Span(subtask.end, end), (name or (title, place),), parent=task)


def heading_of(task: Task) -> str | None:
    """As it stays when phases are renumbered."""
    return re.sub(r"\d+", "", task.section.title) if task.section else None


def _names_by_title(task: Task, place: Hashable) -> list[Hashable]:
    """An unchanged title is surer than the id, as tasks are moved and renumbered, and their phases and parents too."""
    title, heading = bare_title(task), heading_of(task)
    return [
        (title, place),
        (title, bare_title(task.parent) if task.parent else heading),
        (title, *task.details) if task.details else None,
        (title, task.id),
        Hint(title),
    ]


def _plan_units(plan: Plan) -> Iterator[Unit]:
    for task in dict.fromkeys((*plan.tasks, *plan.criteria, *task_index(plan).phase_checkboxes)):
        yield from task_units(plan.text, task)
    for entry, node in zip(plan.log, log_nodes(plan), strict=True):
        yield Unit("log", node.span, (words(node.text), node.first_line.text), stamp=entry.timestamp, body=entry.text)
    units: list[Unit] = []
    for field in sorted(all_fields(plan.fields), key=lambda field: field.span):
        if isinstance(field.value, str):
            span = _whole_lines(plan.text, field.span)
            if not units or span.start >= units[-1].span.end:
                units.append(Unit("field", span, (name_key(field.key),)))
            # Fields that share a line are one unit.
            units[-1].span = Span(units[-1].span.start, span.end)
            units[-1].stamp = field.value if is_updated_key(field.key) else units[-1].stamp
    yield from units


def _work_units(work: Work) -> Iterator[Unit]:
    for block in block_nodes(work):
        tag = block_tag(block).lower()
        yield Unit("block", _whole_lines(work.text, block.span), (tag,), tag)
    for entry in work.entries:
        yield _record("entry", entry, entry.node, entry.timestamp)
    loops = {loop.node: loop for loop in work.loops}
    for node, loop in loops.items():
        yield _record("loop" if node.kind == "loop" else "row", loop, node, loop.date)
    for table in tables_of(work):
        for row, values in rows_of(table):
            if row not in loops:
                yield Unit("row", row.span, (words(row.text), values.get("id") or None))


def _record(kind: str, record: Entry | Loop, node: Node, stamp: str | None) -> Unit:
    """A rebase may have given the record another id, so its words are surer than the id alone."""
    wording, heading = without_ids(node.text), (record.title, stamp)
    names = ((record.id, wording), wording, (record.id, heading), heading, record.id)
    body = record.body if isinstance(record, Entry) else record.context
    return Unit(kind, node.span, names, record.id, title=record.title, body=body or "")
