"""Adding and removing WORK.md log entries, with their Key Events."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from planctl.intent.positions import content_end, gap_start
from planctl.intent.splice import Splice
from planctl.model.dates import format_stamp
from planctl.model.tree.node import Span
from planctl.model.work.entry import Entry, is_bare
from planctl.model.work.key_events import events_of
from planctl.model.work.work import Work, footer_start, session_log_section
from planctl.writers import style
from planctl.writers.work import key_events


def add_entry(
    work: Work, entry_id: str, types: Sequence[str], title: str, task: str | None, body: str, now: datetime
) -> list[Splice]:
    """Append an entry in the form of the last one, and index it if its type is a key one."""
    last = work.entries[-1] if work.entries else None
    kinds, suffix = f"[{'+'.join(types)}]", f" - Task: {task}" if task else ""
    if last and is_bare(last.node):
        lines = [f"[{entry_id}] - [{format_stamp(now)}] - {kinds}{suffix}", f"**Summary:** {title}"]
    else:
        hashes = last.node.text.split(maxsplit=1)[0] if last else "###"
        lines = [f"{hashes} [{entry_id}] - {kinds} - {title}{suffix}", f"**Timestamp:** {format_stamp(now)}"]
    body_lines = style.markdown_lines(body, "body")
    lines += [*([""] if body_lines else []), *body_lines]
    if key_events.is_indexed(work, types):
        return [key_events.add_event(work, entry_id, types, title, task, now.date()), _append(work, lines)]
    return [_append(work, lines)]


def _append(work: Work, lines: list[str]) -> Splice:
    text = work.text
    if work.entries:
        last = work.entries[-1].node
        separator = style.separator_before(text, last.start) if len(work.entries) > 1 else [""]
        return style.insert_lines(text, last.end, [*separator, *lines])
    section = session_log_section(work)
    end = content_end(text, min(section.node.end if section else len(text), footer_start(text)))
    return style.insert_paragraph(text, end, lines if section else ["## Session Log", "", *lines])


def remove_entries(work: Work, entries: Sequence[Entry]) -> list[Splice]:
    """Remove entries and their events, each entry with the separator that parts it from the next, or the last."""
    text, events = work.text, events_of(work, entries)
    going = {entry.node for entry in entries}
    spans = key_events.removal_spans(text, events)
    follows_kept = False
    for entry, following in zip(work.entries, [*work.entries[1:], None], strict=True):
        start, end = entry.node.span
        runs_on = following is not None and content_end(text, following.node.start) <= end
        if entry.node not in going:
            follows_kept = runs_on
        elif following and runs_on and not follows_kept:
            spans.append(Span(start, following.node.start))
        else:
            spans.append(Span(content_end(text, start) if follows_kept else gap_start(text, start), end))
            follows_kept = follows_kept and runs_on
    return style.delete_lines(text, spans)
