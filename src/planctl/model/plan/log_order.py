"""Which way the Progress Log runs."""

from __future__ import annotations

from planctl.model.dates import ends_descend, runs_newest_first
from planctl.model.errors import PlanError
from planctl.model.plan.log import LogEntry, read_entry
from planctl.model.plan.plan import Plan, log_nodes, log_section
from planctl.model.tree.node import child


def is_newest_first(plan: Plan) -> bool | None:
    """None if that depends on how 01/02/2026 is read."""
    log = log_section(plan)
    days = [
        section.title for section in plan.sections if log and section.parent is log and child(section.node, "log_entry")
    ]
    if len(days) > 1:
        return runs_newest_first(days)
    nodes = log_nodes(plan)
    by_its_ends = ends_descend(read_entry(nodes[0]).timestamp, read_entry(nodes[-1]).timestamp) if nodes else None
    return runs_newest_first([entry.timestamp for entry in plan.log]) if by_its_ends is None else by_its_ends


def last_entries(plan: Plan, count: int) -> tuple[LogEntry, ...]:
    if count < 0:
        raise PlanError("bad_value", f"{count} is not a number of entries; use 0 or more")
    return plan.log[:count] if is_newest_first(plan) else plan.log[max(len(plan.log) - count, 0) :]
