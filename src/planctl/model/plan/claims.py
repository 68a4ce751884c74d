"""Who holds which task, read from `[owner:NAME]` and `[claimed:TIME]`."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from planctl.model.dates import read_instant, read_stamp, runs_newest_first
from planctl.model.plan.plan import Plan, task_index, tasks_under
from planctl.model.plan.renumberings import log_with_ids
from planctl.model.plan.task import Task, ancestry, surroundings
from planctl.model.status import Status
from planctl.model.text import words

_REASONS = ("blocked", "blocker", "reason")


def owner_of(task: Task) -> str | None:
    """A claimed task that was reopened is free again; an owner written by hand, with no claim, is kept."""
    if "owner:" not in task.node.paragraph.text.lower():
        return None
    tags = task.tags
    return None if task.status is Status.PENDING and "claimed" in tags else tags.get("owner")


def holder_of(task: Task) -> str | None:
    """The task's owner, or else that of the nearest task above it."""
    return next(filter(None, map(owner_of, claim_chain(task))), None)


def claim_chain(task: Task) -> list[Task]:
    """The task, and those above it whose claims would cover it. In an outline, a finished group's claim is over."""
    chain = ancestry(task)
    tree = chain.index(claim_root(task)) + 1
    return [*chain[:tree], *(group for group in chain[tree:] if not group.status.finished)]


def claim_root(task: Task) -> Task:
    """The top of the tree that has one owner. In an outline a parent only groups, so each number is a tree."""
    chain = ancestry(task)
    return (
        next((other for other in chain if other.id), chain[-1]) if surroundings(task).dialect.is_outline else chain[-1]
    )


def claimed_at(task: Task) -> datetime | None:
    moment = read_stamp(task.tags.get("claimed"))
    return moment.replace(tzinfo=UTC) if moment else read_instant(task.tags.get("claimed"))


def holders(plan: Plan, root: Task) -> list[Task]:
    """The members of a tree whose owners hold all of it.

    Those are the unfinished ones that have an owner, or else the finished one that was claimed last.
    """
    owned = [task for task in tasks_under(plan, root.node) if owner_of(task) and claim_root(task) is root]
    last = max(owned, key=lambda task: claimed_at(task) or datetime.min.replace(tzinfo=UTC), default=None)
    return [task for task in owned if not task.status.finished] or ([last] if last else [])


def blocked_because(plan: Plan, task: Task) -> str | None:
    """From the family's own detail, a tag, a detail labelled Blocked or Reason, or the note in the log."""
    stated = [reason for _, reason in task_index(plan).reasons(task.node)] + [
        task.tags.get(key, "") for key in _REASONS
    ]
    labelled = (re.match(rf"(?is)[*_]*(?:{'|'.join(_REASONS)})[*_]*:[*_]*\s*(.+)", detail) for detail in task.details)
    stated += [words(found[1]) for found in labelled if found]
    entries = [
        entry
        for entry, name in log_with_ids(plan, task)
        if entry.text.startswith(f"Blocked Task {name} - " if name else f"Blocked {task.title}")
    ]
    if len(entries) > 1 and runs_newest_first([entry.timestamp for entry in plan.log]):
        entries.reverse()
    for text in (words(entry.text) for entry in entries[-1:]):
        # The title may have brackets of its own, or have changed since.
        note = re.search(r" \((.*)\)$", text.partition(words(task.title))[2] or text)
        stated += [note[1]] if note else []
    return next(filter(None, stated), None)


def claim_age(task: Task, now: datetime) -> timedelta | None:
    """Of the claim by which the task is held."""
    since = next((claimed_at(other) for other in claim_chain(task) if owner_of(other)), None)
    return max(now - since, timedelta()) if since else None
