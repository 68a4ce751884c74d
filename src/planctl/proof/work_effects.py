"""The effect that each edit of a GSD-Lite file is meant to have."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from planctl.model.dates import format_stamp
from planctl.model.escapes import unescape_line
from planctl.model.text import BLANK, split_lines, trim_blank_lines, with_lf
from planctl.model.tree.node import Node, Span
from planctl.model.tree.syntax import BlockNode, RecordNode
from planctl.model.work.entry import Entry
from planctl.model.work.key_events import events_of, index_sections, index_tables
from planctl.model.work.loop import Loop, is_placeholder
from planctl.model.work.table import cells_of
from planctl.model.work.work import Work, block_tag, fields_of_loop, find_block, table_of
from planctl.proof.effect import MARKDOWN, Effect, Expected, adding, becoming, removing, rewriting, together, words_in

_LOOP_LABELS = "loop status open created discovered origin context waiting on br"
_KEPT_OF_A_LOOP = ("id", "title", "date", "origin", "context", "waiting_on")


class NewEntry(NamedTuple):
    id: str
    types: Sequence[str]
    title: str
    task: str | None
    body: str
    now: datetime


def block_set(work: Work, tag: str, body: str) -> Effect:
    values = {"body": with_lf(body).strip(BLANK), "tag": tag.lower()}
    if block := find_block(work, tag):
        return rewriting(block, [Span(block.opening.end, block.closing.start)], values)
    return adding(_its_heading(work, "Current Understanding"), Expected(("block",), _anywhere(work), values))


def block_appended(block: BlockNode, more: str) -> Effect:
    """Nothing of the old body may change, so text may only be inserted, in the blank space around it."""
    start, end, old = block.opening.end, block.closing.start, "".join(part.text for part in block.body)
    last_line = re.compile(r"[^\r\n]*").match(old, len(old.rstrip(BLANK)))
    assert last_line
    last = end - len(old) + last_line.end()
    body = f"{with_lf(old[: last_line.end()]).lstrip(BLANK)}\n{trim_blank_lines(more)}"
    return rewriting(block, [Span(start, start), Span(last, last)], {"body": body, "tag": block_tag(block).lower()})


def entry_added(work: Work, entry: NewEntry, is_indexed: bool) -> Effect:
    last = Span(work.entries[-1].node.end if work.entries else 0, len(work.text))
    values: dict[str, object] = {"title": entry.title, "id": entry.id, "types": tuple(entry.types), "task": entry.task}
    values |= {"body": trim_blank_lines(entry.body), "timestamp": format_stamp(entry.now)}
    expected = [_its_heading(work, "Session Log"), Expected(("entry",), last, values)]
    if is_indexed:
        index = index_sections(work)
        is_its_event = {"source": lambda text: _is_event_of(work, entry, text.strip(BLANK))}
        within = Span(index[0].node.start, max(section.node.end for section in index))
        expected.append(Expected(MARKDOWN, within, is_its_event, allows=("table_row",)))
    return adding(*expected)


def _is_event_of(work: Work, entry: NewEntry, line: str) -> bool:
    """It has the entry's id, its title where there is a place for one, and no word that is not the entry's."""
    has_no_column = line.startswith("|") and not any("title" in table.roles for table in index_tables(work)[:1])
    needed = words_in(None if has_no_column else entry.title)
    known = words_in(entry.id, entry.title, entry.task, *entry.types)
    return entry.id in line and len(split_lines(line)) == 1 and needed <= words_in(line) <= known


def entries_removed(work: Work, entries: Sequence[Entry]) -> Effect:
    """With their Key Events."""
    return removing(work.text, [*(entry.node.span for entry in entries), *(e.span for e in events_of(work, entries))])


def loop_added(
    work: Work, loop_id: str, title: str, context: str, waiting_on: str, origin: str, now: datetime
) -> Effect:
    def has_its_text(new: Work) -> bool:
        """A row has only its table's columns, so what has none shares a cell."""
        loop = next(loop for loop in new.loops if loop.id == loop_id)
        read = (loop.title, loop.context or "", loop.waiting_on or "", (loop.origin or "").lower())
        has_words = _has_words(loop.node.text, words_in(title, context, waiting_on), f"{_LOOP_LABELS} {origin}")
        return has_words and (loop.node.kind != "loop" or read == (title, context, waiting_on, origin))

    values = {"id": loop_id, "title": lambda read: read.startswith(title), "status": "Open", "document": has_its_text}
    values["date"] = lambda read: read in (None, str(now.date()))  # a table may have no column for it
    hint = "; is this file an inbox, and is the text free of `**Key:**` lines?"
    heading = _its_heading(work, "User Loops", "Agent Loops (Discovery)")
    return adding(heading, Expected(("loop", "table_row"), _anywhere(work), values, hint))


def loop_status_set(work: Work, loop: Loop, status: str) -> Effect:
    """In its row, its header or its Status line."""
    kept = {name: getattr(loop, name) for name in (*_KEPT_OF_A_LOOP, "answer")}
    spans = [loop.node.header.span if isinstance(loop.node, RecordNode) else loop.node.span]
    if isinstance(loop.node, RecordNode) and (field := fields_of_loop(work, loop.node).get("status")):
        spans.append(Span(field.start, field.start + len(split_lines(field.text)[0])))
    needed = words_in(loop.node.text) - words_in(loop.status) + words_in(status)
    values = {"status": status, **kept, "source": lambda new: _has_words(new, needed, "status")}
    return rewriting(loop.node, spans, values)


def loop_answered(work: Work, loop: Loop, answer: str) -> Effect:
    """In its Resolution field or cell, or else in a row of a table of resolutions. An earlier answer stays."""
    hint, node = "; is the text free of `**Key:**` lines, and in a table, of `<br>` and `\\|`?", loop.node
    values = {name: getattr(loop, name) for name in (*_KEPT_OF_A_LOOP, "status")}
    whole = "\n\n".join(filter(None, [loop.answer, answer]))
    if isinstance(node, RecordNode):
        field = fields_of_loop(work, node).get("resolution")
        values["source"] = lambda new: words_in(new) <= words_in(node.text, "resolution", answer)
        if field is None:
            return rewriting(node, [Span(node.end, node.end)], {"answer": answer, **values}, hint)
        first, *rest = split_lines(field.text)
        if is_placeholder(first) or not first:
            span, whole = Span(field.start, field.start + len(first)), "\n".join([answer, *map(unescape_line, rest)])
        else:
            span = Span(*[field.start + len(field.text)] * 2)
        return rewriting(node, [span], {"answer": whole, **values}, hint)
    roles = table_of(work, loop).roles
    if "outcome" in roles:
        cells = [cell.text for role, cell in zip(roles, cells_of(node), strict=False) if role != "outcome"]
        values["source"] = lambda new: _has_words(new, words_in(*cells, answer), f"{node.text} br")
        values |= {"answer": whole} if "title" in roles else {"answer": whole, "title": whole}
        return rewriting(node, [node.span], values, hint)

    def has_its_answer(new: Work) -> bool:
        own = [found for found in new.loops if found.id == loop.id]
        return len(new.loops) == len(work.loops) and any(found.answer == whole for found in own)

    after = Span(node.end, len(work.text))
    row = Expected(("table_row",), after, {"document": has_its_answer}, hint)
    # The row alone, or under a new table's heading, head and rule.
    needed, labels = words_in(answer), f"{loop.id} resolved loops id resolution date br"
    is_it = {"source": lambda new: sum(map(bool, split_lines(new))) in (1, 4) and _has_words(new, needed, labels)}
    return adding(row, Expected(MARKDOWN, after, is_it, hint, allows=("heading", "table_head")))


def record_added(history: Work, task: str, name: str, outcome: str) -> Effect:
    """A row, or a heading with its two fields."""

    def is_it(new: str) -> bool:
        has_words = _has_words(new, words_in(task, name), f"{task} {name} {outcome} completed outcome")
        return has_words and outcome in new and len(split_lines(new.strip(BLANK))) <= 3

    return adding(Expected(MARKDOWN, _anywhere(history), {"source": is_it}, allows=("table_row", "heading")))


def outcome_set(span: Span, row: Node | None, outcome: str) -> Effect:
    return together([becoming(span, outcome), rewriting(row, [], {}) if row else Effect()])


def _has_words(text: str, needed: Counter[str], labels: str) -> bool:
    """Whether it has the words needed, and beyond those only the words of `labels`."""
    found = words_in(text)
    return needed <= found and (found - needed).keys() <= words_in(labels).keys()


def _anywhere(work: Work) -> Span:
    return Span(0, len(work.text))


def _its_heading(work: Work, *titles: str) -> Expected:
    """A file that has no section for the new text gets one."""
    return Expected(("heading",), _anywhere(work), {"title": titles.__contains__}, is_optional=True)
