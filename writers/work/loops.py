"""Adding loops to INBOX.md and setting their status and answer, in the file's own style."""

from __future__ import annotations

import re
from datetime import datetime
from typing import NamedTuple

from planctl.intent.positions import content_end, line_at, line_end_before, line_start
from planctl.intent.splice import Splice, insertion
from planctl.model.errors import PlanError
from planctl.model.escapes import escape_line
from planctl.model.plan.section import Section, own_end, section_key
from planctl.model.tree.node import Span, child
from planctl.model.tree.syntax import RecordNode
from planctl.model.work.loop import Loop, is_placeholder
from planctl.model.work.table import Table, cells_of
from planctl.model.work.work import Work, fields_of_loop, footer_start, table_of, tables_of
from planctl.writers import style
from planctl.writers.work import tables

_BRACKETED = r"(?i)\[(?:EXAMPLE-)?LOOP-\w+\]"


class NewLoop(NamedTuple):
    id: str
    title: str
    context: str
    waiting_on: str
    origin: str


def add_loop(work: Work, loop: NewLoop, now: datetime) -> Splice:
    headers = [found.node.header.text for found in work.loops if isinstance(found.node, RecordNode)]
    if not headers and (table := _open_table(work, loop.origin)):
        return _add_row(work, table, loop, now)
    samples = headers[-1:] or [section.title for section in work.sections]
    if any(re.search(_BRACKETED, sample) for sample in samples):
        lines = [
            f"### [{loop.id}] - {loop.title} - Status: Open",
            f"**Created:** {now.date()} | **Origin:** {loop.origin.title()}",
        ]
    else:
        lines = [f"### {loop.id}: {loop.title}", f"**Discovered:** {now.date()}"]
        if not (home := _home(work, loop.origin)) or loop.origin not in section_key(home):
            lines.append(f"**Origin:** {loop.origin.title()}")
    for key, value in (("Context", loop.context), ("Waiting on", loop.waiting_on)):
        if value.strip():
            first, *rest = style.inert_lines(value, key.lower())
            lines += [f"**{key}:** {first}", *rest]
    return _insert(work, loop.origin, lines)


def set_loop_status(work: Work, loop: Loop, status: str) -> Splice:
    node = loop.node
    if not isinstance(node, RecordNode):
        table = table_of(work, loop)
        if "status" not in table.roles[: len(cells_of(node))]:
            raise PlanError("unsafe_edit", f"{loop.id} has no Status cell to set", line=node.line)
        return tables.set_cell(node, table.roles.index("status"), status)
    header = node.header
    if old := child(header, "status"):
        return Splice(old.span, status)
    if field := fields_of_loop(work, node).get("status"):
        span = Span(field.start, field.start + len(line_at(field.text, 0)))
        return Splice(span, status if field.text else f" {status}")
    if header.text.lstrip("# ").startswith("["):
        end = header.start + len(header.text.rstrip())
        return Splice(Span(end, end), f" - Status: {status}")
    return style.insert_lines(work.text, header.end, [f"**Status:** {status}"])


def add_answer(work: Work, loop: Loop, answer: str, now: datetime) -> Splice:
    """It takes a placeholder's place, and follows an earlier answer."""
    text, node = work.text, loop.node
    if not isinstance(node, RecordNode):
        return _answer_in_a_table(work, loop, answer, now)
    first, *rest = style.inert_lines(answer, "answer")
    field = fields_of_loop(work, node).get("resolution")
    if field is None:
        last = line_at(text, line_start(text, line_end_before(text, node.end)))
        among_fields = re.match(r"(- )?\*\*[^*]+(?::\*\*|\*\*:)", last)
        lines = [f"{(among_fields and among_fields[1]) or ''}**Resolution:** {first}", *rest]
        return style.insert_lines(text, node.end, lines if among_fields or not node.body else ["", *lines])
    newline, old = style.newline_at(text, field.start), line_at(field.text, 0)
    if is_placeholder(old) or not old:
        return Splice(Span(field.start, field.start + len(old)), " " * (not old) + newline.join([first, *rest]))
    return insertion(field.start + len(field.text), newline.join(["", "", escape_line(first), *rest]))


def _answer_in_a_table(work: Work, loop: Loop, answer: str, now: datetime) -> Splice:
    """The early inboxes keep answers in a table of their own, below the loops."""
    text, row, roles = work.text, loop.node, table_of(work, loop).roles
    if "outcome" in roles[: len(cells_of(row))]:
        return tables.set_cell(row, roles.index("outcome"), "\n\n".join(filter(None, [loop.answer, answer])))
    if "outcome" in roles:
        raise PlanError("unsafe_edit", f"{loop.id} has no Resolution cell to set", line=row.line)
    for table in tables_of(work):
        if table.node.start > row.start and {"id", "outcome"} <= set(table.roles) and "title" not in table.roles:
            return tables.add_row(text, table, {"id": loop.id, "outcome": answer, "date": str(now.date())})
    lines = ["## Resolved Loops", "", "| ID | Resolution | Date |", "|----|------------|------|"]
    lines.append(f"| {loop.id} | {tables.cell_text(answer)} | {now.date()} |")
    return style.insert_paragraph(text, content_end(text, footer_start(text)), lines)


def _is_closed_section(section: Section | None) -> bool:
    return bool(section and re.search("resolved|closed|deferred|example", section_key(section)))


def _open_table(work: Work, origin: str) -> Table | None:
    found = [t for t in tables_of(work) if {"id", "title"} <= set(t.roles) and not _is_closed_section(t.section)]
    return next((t for t in found if t.section and origin in section_key(t.section)), found[0] if found else None)


def _add_row(work: Work, table: Table, loop: NewLoop, now: datetime) -> Splice:
    values = {"id": loop.id, "title": loop.title, "date": str(now.date()), "status": "Open"}
    values |= {"origin": loop.origin.title(), "context": loop.context, "waiting on": loop.waiting_on}
    # What has no column of its own goes in the nearest one that the table has.
    if loop.waiting_on and "waiting on" not in table.roles:
        values["context"] = "; ".join(filter(None, [loop.context, f"Waiting on: {loop.waiting_on}"]))
    if values["context"] and "context" not in table.roles:
        values["title"] += f" ({values['context']})"
    return tables.add_row(work.text, table, values)


def _home(work: Work, origin: str) -> Section | None:
    """The section for new loops: the origin's own, or else the one for open loops."""
    sections = [s for s in work.sections if s.level == 2 and not _is_closed_section(s)]
    for pattern in (rf"\b{origin}\b", r"\b(?:active|open)\b|^loops"):
        if found := next((s for s in sections if re.search(pattern, section_key(s))), None):
            return found
    return None


def _insert(work: Work, origin: str, lines: list[str]) -> Splice:
    text, home = work.text, _home(work, origin)
    footer = footer_start(text)
    if home:
        end = min(home.node.end, footer)
        position = content_end(text, end)
        ruled = style.separator_before(text, end) if position > own_end(home) else [""]
        return style.insert_lines(text, position, [*ruled, *lines])
    if work.loops and not any(section.level == 2 for section in work.sections):
        return style.insert_paragraph(text, content_end(text, footer), lines)
    heading = "## User Loops" if origin == "user" else "## Agent Loops (Discovery)"
    return style.insert_paragraph(text, content_end(text, footer), [heading, "", *lines])
