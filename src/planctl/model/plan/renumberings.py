"""The log entry that records a renumbering, by which earlier entries are still known for their task's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from planctl.model.dates import runs_newest_first
from planctl.model.plan.log import LogEntry
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.text import words

_OPENING = "Renumbered "
_CHANGE = r"Task (\S+) -> ([^\s,]+)"


def describe_renumbering(tasks: Iterable[tuple[str, str]], phases: Iterable[tuple[str, str]]) -> str:
    changes = [*(f"Phase {old} -> {new}" for old, new in phases), *(f"Task {old} -> {new}" for old, new in tasks)]
    return _OPENING + ", ".join(changes)


def renamings_in(entry: str) -> list[tuple[str, str]]:
    """Each old task id with its new one, if the entry records a renumbering."""
    return re.findall(_CHANGE, words(entry).replace("\\", "")) if entry.startswith(_OPENING) else []


def renamings_since(earlier: Plan, plan: Plan) -> list[list[tuple[str, str]]]:
    """The renumberings that the plan has logged and its earlier version has not, newest first."""
    if _OPENING not in plan.text:
        return []
    known, found = Counter((entry.timestamp, words(entry.text)) for entry in earlier.log), []
    for entry in plan.log[::-1] if runs_newest_first([entry.timestamp for entry in plan.log]) else plan.log:
        known[entry.timestamp, words(entry.text)] -= 1
        if known[entry.timestamp, words(entry.text)] < 0 and (changes := renamings_in(entry.text)):
            found.append([(old.lower(), new.lower()) for old, new in changes])
    return found[::-1]


def former_ids(plan: Plan, renamings: Iterable[list[tuple[str, str]]]) -> dict[Task, str]:
    """The lower-case id that each task had before those renumberings. One that was added later may have none."""
    former = {task: task.id.lower() for task in plan.tasks if task.id}
    for changes in renamings:
        olds, news = {old for old, _ in changes}, {new: old for old, new in changes}
        former = {task: news.get(name, name) for task, name in former.items() if name in news or name not in olds}
    return former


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
