"""Adding a record to HISTORY.md: a table row, or a heading if that is how the file keeps them."""

from __future__ import annotations

from datetime import datetime

from planctl.model.section import section_key
from planctl.model.work import Work, footer_start, tables_of
from planctl.writers import style, tables
from planctl.writers.proof import Change, content


def add_record(history: Work, task: str, name: str, outcome: str, now: datetime) -> Change:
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
    end = style.content_end(text, min(last.node.end if last else len(text), footer_start(text)))
    return Change((style.insert_paragraph(text, end, lines),), adds=(content("heading", heading),))
