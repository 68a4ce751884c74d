"""Which way the Progress Log runs."""

from __future__ import annotations

from planctl.model.errors import PlanError
from planctl.model.log import LogEntry
from planctl.model.node import child
from planctl.model.plan import Plan, log_section
from planctl.model.stamps import runs_newest_first


def is_newest_first(plan: Plan) -> bool | None:
    """None if that depends on how 01/02/2026 is read."""
    log = log_section(plan)
    days = [
        section.title for section in plan.sections if log and section.parent is log and child(section.node, "log_entry")
    ]
    return runs_newest_first(days if len(days) > 1 else [entry.timestamp for entry in plan.log])


def last_entries(plan: Plan, count: int) -> tuple[LogEntry, ...]:
    if count < 0:
        raise PlanError("bad_value", f"{count} is not a number of entries; use 0 or more")
    return plan.log[:count] if is_newest_first(plan) else plan.log[max(len(plan.log) - count, 0) :]
