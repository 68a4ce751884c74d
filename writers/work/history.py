"""The records of HISTORY.md: table rows, or headings if that is how the file keeps them."""

from __future__ import annotations

import re
from datetime import datetime

from planctl.intent.positions import content_end, gap_start, line_after
from planctl.intent.splice import Splice
from planctl.model.plan.section import section_key
from planctl.model.tree.node import Node, Span, children
from planctl.model.work.work import Work, footer_start, tables_of
from planctl.writers import style
from planctl.writers.work import tables

_OUTCOME = r"\d+ entr(?:y|ies) \([^()]*\): \[log\]\({}\)"


def add_record(history: Work, task: str, name: str, outcome: str, now: datetime) -> Splice:
    for table in tables_of(history):
        is_example = table.section and "example" in section_key(table.section)
        roles = set(table.roles)
        if not is_example and roles & {"id", "task", "date"} and roles & {"outcome", "title"}:
            # What has no column of its own goes with the name.
            name = name if roles & {"id", "task"} else f"{task}: {name}"
            name, outcome = (name, outcome) if {"outcome", "title"} <= roles else [f"{name}; {outcome}"] * 2
            values = {"id": task, "task": task, "title": name, "date": str(now.date()), "outcome": outcome}
            return tables.add_row(history.text, table, values)
    text = history.text
    # Records are the headings that carry an id or a date.
    records = [s for s in history.sections if s.level > 1 and any(map(str.isdigit, s.title))]
    level = min((section.level for section in records), default=2)
    last = next((section for section in reversed(records) if section.level == level), None)
    heading = f"{'#' * level} {task}: {name}"
    lines = [heading, f"**Completed:** {now.date()}", f"**Outcome:** {outcome}"]
    end = content_end(text, min(last.node.end if last else len(text), footer_start(text)))
    return style.insert_paragraph(text, end, lines)


def outcome_span(history: Work, link: str) -> Span | None:
    """The count in the record with this link, unless somebody has reworded it."""
    found = re.search(_OUTCOME.format(re.escape(link)), history.text)
    return Span(*found.span()) if found else None


def record_lines(history: Work, link: str) -> list[Span]:
    """The record with this link, if it still has the form that `add_record` gave it."""
    text, outcome = history.text, _OUTCOME.format(re.escape(link))
    if (span := outcome_span(history, link)) and (row := row_at(history, span.start)):
        return [row.span]
    fields = re.compile(rf"\s*\*\*Completed:\*\* \S+\s+\*\*Outcome:\*\* {outcome}(?![^\r\n])")
    for section in history.sections:
        heading = section.node.heading
        if found := fields.match(text, heading.end):
            return [Span(gap_start(text, heading.start), line_after(text, found.end()))]
    return []


def row_at(history: Work, position: int) -> Node | None:
    rows = (row for table in tables_of(history) for row in children(table.node, "table_row"))
    return next((row for row in rows if row.start <= position < row.end), None)
