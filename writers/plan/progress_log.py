"""Adding Progress Log entries."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from planctl.intent.positions import content_end, gap_start
from planctl.intent.splice import Splice
from planctl.model.dates import format_stamp
from planctl.model.plan.plan import Plan, dialect_of, log_nodes, log_section
from planctl.model.plan.plan import is_newest_first as is_newest_first
from planctl.model.plan.section import own_end
from planctl.model.tree.syntax import last_part
from planctl.writers import style
from planctl.writers.plan import sections


def dated(now: datetime, text: str) -> str:
    """An entry's whole text."""
    style.inert_lines(text, "log entry")  # refuses what is empty, or is not text
    return f"{format_stamp(now)}: {text.strip()}"


def is_sound(plan: Plan) -> bool:
    """Whether there is a log, with no fence or comment left open in it."""
    section = log_section(plan)
    return section is not None and not last_part(section.node).kind.startswith("unclosed_")


def add_entries(plan: Plan, entries: Sequence[str], *, on_top: bool = False) -> Splice:
    """Add entries, given oldest first: `on_top` of a log that runs newest first, or else after the last one."""
    text, section, nodes = plan.text, log_section(plan), log_nodes(plan)
    bullet = nodes[0 if on_top else -1].bullet.text if nodes else "- "
    items = [
        style.item_lines(style.next_bullet(bullet, step=0 if on_top else step), style.inert_lines(entry, "log entry"))
        for step, entry in enumerate(reversed(entries) if on_top else entries, 1)
    ]
    pair = nodes[:2] if on_top else nodes[-2:]
    are_neighbours = len(pair) == 2 and gap_start(text, pair[1].start) == pair[0].end
    gap = style.gap_before(text, pair[1].start) if are_neighbours else []
    lines = [line for item in items for line in (*gap, *item)]
    if section is None:
        return sections.add_section(plan, dialect_of(plan).log_heading.title(), lines)
    if on_top:
        return style.insert_lines(text, nodes[0].start, [*lines[len(gap) :], *gap])
    if nodes:
        return style.insert_item(text, nodes[-1].end, lines)
    return style.insert_lines(text, content_end(text, own_end(section)), ["", *lines])
