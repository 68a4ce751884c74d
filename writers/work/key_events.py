"""Adding to the Key Events index and taking from it, in the form that the file keeps it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from planctl.intent.positions import content_end, gap_start, line_at
from planctl.intent.splice import Splice
from planctl.model.plan.section import own_end, section_key
from planctl.model.tree.node import Span, child
from planctl.model.work.key_events import Event, index_bullets, index_sections, index_tables
from planctl.model.work.work import Work, footer_start
from planctl.writers import style
from planctl.writers.work import tables

# The types that are indexed, each with the word that names its category in a heading.
_CATEGORIES = {"VISION": "visions?", "DECISION": "decisions?", "BLOCKER": "blockers?", "DISCOVERY": "discover(?:y|ies)"}
_DASH = r"(?::| [-\u2013\u2014])?"
_LEAD = (
    rf"(?P<date>\d{{4}}-\d\d-\d\d)?{_DASH} ?[*_`\[]*(?P<id>(?i:LOG)-\d+[a-z]?)[*_`\]:]*{_DASH} "
    rf"(?:[\[(](?P<type>[A-Z+]+)[\])]{_DASH} )?"
)


def is_indexed(work: Work, types: Sequence[str]) -> bool:
    """Whether an entry's type is a key one, and the file has an index."""
    return any(kind in _CATEGORIES for kind in types) and bool(index_sections(work))


def add_event(work: Work, entry_id: str, types: Sequence[str], title: str, task: str | None, day: date) -> Splice:
    categories = "|".join(_CATEGORIES[kind] for kind in types if kind in _CATEGORIES)
    sections = index_sections(work)
    values = {"id": entry_id, "type": "+".join(types), "task": task or "", "date": str(day)}
    text, bullets = work.text, index_bullets(work)
    named = [bullet for bullet in bullets if bullet.ids]
    for table in index_tables(work)[:1]:
        if child(table.node, "table_row") or not named:
            values["title"] = title if "id" in table.roles else f"{entry_id}: {title}"
            return tables.add_row(text, table, values)
    fitting = [section for section in sections if re.search(rf"\b(?:{categories})\b", section_key(section))]
    section = (fitting or [bullet.section for bullet in bullets if bullet.section] or sections)[-1]
    line = (_lead_like(text, named[-1], values) if named else f"{entry_id}: ") + title
    if siblings := [bullet for bullet in bullets if bullet.section is section]:
        last = min(reversed(siblings), key=lambda bullet: len(bullet.marker) - len(bullet.marker.lstrip()))
        return style.insert_lines(text, siblings[-1].span.end, [style.next_bullet(last.marker) + line])
    entry = child(section.node, "entry")
    end = content_end(text, min(entry.start if entry else len(text), own_end(section), footer_start(text)))
    return style.insert_paragraph(text, end, [f"- {line}"])


def _lead_like(text: str, bullet: Event, values: dict[str, str]) -> str:
    """What stands before a bullet's title, with our values in place of its own."""
    found = re.match(_LEAD, line_at(text, bullet.span.start + len(bullet.marker)))
    if not found or any(found[0].count(mark) % 2 for mark in ("**", "`", "_")) or found[0].count("*") % 2:
        return f"{values['id']}: "
    lead = found[0]
    for name in filter(found.group, ("type", "id", "date")):
        lead = lead[: found.start(name)] + values[name] + lead[found.end(name) :]
    return lead


def removal_spans(text: str, events: Sequence[Event]) -> list[Span]:
    """The events' lines. Those that stand between blank lines take the blank lines above with them."""
    spans: list[Span] = []
    for start, end in (event.span for event in events):
        if spans and spans[-1].end == start:
            start = spans.pop().start
        spans.append(Span(start, end))
    return [Span(start if line_at(text, end).strip() else gap_start(text, start), end) for start, end in spans]


def copied(text: str, events: Sequence[Event], newline: str) -> list[str]:
    """The events as paragraphs for another file: rows under their table's head, bullets under their category."""
    paragraphs = []
    for (section, table), group in groupby(events, lambda event: (event.section, event.table)):
        if section and section.parent and section.parent.level > 1:
            paragraphs.append(f"### {section.title}")
        spans = [
            *(node.span for node in ((table.node.head, table.node.rule) if table else ())),
            *(event.span for event in group),
        ]
        paragraphs.append(newline.join(text[start:end].rstrip("\r\n") for start, end in spans))
    return paragraphs
