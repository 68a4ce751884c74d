"""The log entry that records a renumbering, by which earlier entries are still known for their task's."""

from __future__ import annotations

import re
from collections.abc import Iterable

from planctl.model.log import LogEntry
from planctl.model.plan import Plan
from planctl.model.stamps import runs_newest_first
from planctl.model.task import Task
from planctl.model.text import words

_OPENING = "Renumbered "
_CHANGE = r"Task (\S+) -> ([^\s,]+)"


def describe_renumbering(tasks: Iterable[tuple[str, str]], phases: Iterable[tuple[str, str]]) -> str:
    changes = [*(f"Phase {old} -> {new}" for old, new in phases), *(f"Task {old} -> {new}" for old, new in tasks)]
    return _OPENING + ", ".join(changes)


def renamings_in(entry: str) -> list[tuple[str, str]]:
    """Each old task id with its new one, if the entry records a renumbering."""
    return re.findall(_CHANGE, words(entry).replace("\\", "")) if entry.startswith(_OPENING) else []


def log_with_ids(plan: Plan, task: Task) -> list[tuple[LogEntry, str | None]]:
    """Each entry that may be about the task, in the file's order, with the id that the task had then."""
    if not task.id or not any(entry.text.startswith(_OPENING) for entry in plan.log):
        return [(entry, task.id) for entry in plan.log]
    found, name = [], task.id
    for entry in plan.log if runs_newest_first([entry.timestamp for entry in plan.log]) else plan.log[::-1]:
        changes = renamings_in(entry.text)
        if former := next((old for old, new in changes if new == name), None):
            name = former
        elif any(old == name for old, _ in changes):
            break  # the id was another task's until then
        found.append((entry, name))
    return sorted(found, key=lambda pair: pair[0].line)
