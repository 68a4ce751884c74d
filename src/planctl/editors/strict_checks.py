"""Doubtful writes: those that succeed, but leave the plan worse than they found it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from planctl.editors.session import PlanSession, moved
from planctl.model.dependencies.cycles import cycles, describe_cycle
from planctl.model.document import Diagnostic, in_text
from planctl.model.plan.claims import owner_of
from planctl.model.plan.compatibility import misplaced_ids, unseen_by_its_tool
from planctl.model.plan.plan import Plan, dialect_of, repeated_ids, taken_elsewhere, tasks_under, tasks_with_id
from planctl.model.plan.progress import dependency_state, missing_dependencies
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.status import Status
from planctl.model.text import listing, plural, shorten

# Warnings that the edits give as they go, and that are doubts too.
_NOTED_DOUBTS = ("claimed-task-removed", "claimed-task-renumbered", "tasks-removed")
# A task that was renumbered keeps its title, and one that was reworded keeps its id. The surest name is first.
_NAMES: tuple[Callable[[Task], object], ...] = (
    lambda task: (str(task), task.node.kind, task.section and task.section.title),
    lambda task: (str(task), task.node.kind, task.optional),
    str,
    lambda task: task.title,
    lambda task: task.id,
)


def doubts_of(session: PlanSession) -> tuple[Diagnostic, ...]:
    """What is doubtful about all of a session's changes together. Their effects say which checks are needed."""
    before, after, changes = session.original, session.plan, session.changes
    completed = (session.task_from(start, at) for at, change in enumerate(changes) for start in change.completed)
    found = [
        *(warning for warning in session.edit_warnings() if warning.code in _NOTED_DOUBTS),
        *_newly_unseen(before, after),
        *_completed_too_soon(after, dict.fromkeys(filter(None, completed))),
    ]
    if any(change.reshapes for change in changes):
        found += [*new_faults(before, after), *_newly_rejected(before, after), *_lost_work(session)]
    return in_text(found, after.text)


def _completed_too_soon(plan: Plan, tasks: Iterable[Task]) -> Iterator[Diagnostic]:
    for task in tasks:
        if task.status is not Status.COMPLETED:
            continue
        if names := [dependency_state(plan, name) for name in plan.waiting_on(task) if name != task.id]:
            yield Diagnostic("open-dependency", f"{task.ref} is completed, but waits on {listing(names)}", task.line)
        if subtasks := [other.ref for other in tasks_under(plan, task.node) if is_outstanding(other)]:
            message = f"{task.ref} is completed, with {plural(len(subtasks), 'subtask')} open: {listing(subtasks)}"
            yield Diagnostic("open-subtask", message, task.line)


def claims_removed(plan: Plan, going: Iterable[Task]) -> Iterator[Diagnostic]:
    """The open tasks that somebody holds here, or has taken in another worktree."""
    for task in (task for task in going if not task.status.finished):
        if taken := taken_elsewhere(plan).get(task):
            yield Diagnostic("claimed-task-removed", f"{taken}, and is removed here", task.line)
        elif owner_of(task):
            yield Diagnostic("claimed-task-removed", f"{task} was held by {owner_of(task)}", task.line)


def _newly_unseen(before: Plan, after: Plan) -> list[Diagnostic]:
    found = list(unseen_by_its_tool(after))
    return found if len(found) > len(list(unseen_by_its_tool(before))) else []


def new_faults(before: Plan, after: Plan) -> Iterator[Diagnostic]:
    """The duplicate ids, cycles and dangling dependencies that `before` did not have."""
    for task, first in repeated_ids(after):
        if len(tasks_with_id(after, task.id or "")) > len(tasks_with_id(before, task.id or "")):
            yield Diagnostic("duplicate-id", f"the id {task.id} is already used on line {first.line}", task.line)
    if found := list(_faults(after)):
        # A task that was renumbered keeps its title, and one that was reworded keeps its id.
        known = {(fault.code, what, name) for fault, what, names in _faults(before) for name in names if name}
        yield from (fault for fault, what, names in found if known.isdisjoint((fault.code, what, n) for n in names))


def _faults(plan: Plan) -> Iterator[tuple[Diagnostic, object, tuple[str | None, ...]]]:
    """Each with what it is about, and the names of its task or phase."""
    for phase in plan.phases:
        for name in missing_dependencies(plan, phase.section):
            yield _missing(phase.title, name, phase.section.line), name, (phase.number, phase.title)
    for task in plan.tasks:
        for name in missing_dependencies(plan, task):
            yield _missing(task.ref, name, task.line), name, (task.id, task.title)
        if task.id and task.id.lower() in map(str.lower, task.depends):
            message = f"{task.ref} depends on itself, so it can never be ready"
            yield Diagnostic("self-dependency", message, task.line), None, (task.id, task.title)
    for cycle in cycles(plan):
        names = tuple(name for task in cycle for name in (task.id, task.title))
        yield Diagnostic("dependency-cycle", describe_cycle(cycle), cycle[0].line), len(cycle), names


def _missing(holder: str, name: str, line: int) -> Diagnostic:
    return Diagnostic("missing-dependency", f"{holder} waits on {name}, found nowhere", line)


def _newly_rejected(before: Plan, after: Plan) -> Iterator[Diagnostic]:
    """What the dialect's own validator rejects, and did not before."""
    if not dialect_of(after).ids_name_phases:
        return
    known = {found.message for found in misplaced_ids(before)}
    yield from (found for found in misplaced_ids(after) if found.message not in known)
    if before.tasks and not after.tasks and re.search(r"(?m)^ {0,3}(?:[-*+]|\d+[.)])[ \t]+\S", after.text):
        yield Diagnostic("no-task-left", f"a list is left and no task, which {after.dialect} rejects", 1)


def _lost_work(session: PlanSession) -> Iterator[Diagnostic]:
    """Open work that no longer counts."""
    before, after, changes = session.original, session.plan, session.changes

    def may_go(old: Task) -> bool:
        return any(c.removable and moved(old.node.start, changes[:at]) in c.removable for at, c in enumerate(changes))

    if not (before.criteria or after.criteria or dialect_of(after).has_optional_tasks):
        return
    followed = {old: new for old in (*before.tasks, *before.criteria) if (new := session.task_from(old.node.start, 0))}
    pairs = _paired(before, after, followed)
    required = [old for old in before.tasks if old in pairs and not old.optional]
    still_open = [pairs[old] for old in required if not pairs[old].status.finished]
    if tasks := [task for task in still_open if task.node.kind == "criterion"]:
        message = f"this turns {plural(len(tasks), 'open task')} into criteria, which are not counted: {_named(tasks)}"
        yield Diagnostic("made-criterion", message, tasks[0].line)
    if tasks := [task for task in still_open if task.node.kind != "criterion" and task.optional]:
        message = f"this makes {plural(len(tasks), 'open task')} optional: {_named(tasks)}"
        yield Diagnostic("made-optional", message, tasks[0].line)
    if gone := [old for old in before.criteria if not (old.status.finished or old in pairs or may_go(old))]:
        message = f"this deletes {plural(len(gone), 'open criterion', 'open criteria')}: {_named(gone)}"
        above = [new.line for old, new in pairs.items() if old.line < gone[0].line]
        yield Diagnostic("criteria-removed", message, max(above, default=1))


def dropped(before: Plan, after: Plan) -> list[Task]:
    """The tasks that are gone, and not merely reworded or renumbered."""
    pairs = _paired(before, after, {})
    return [task for task in before.tasks if task not in pairs]


def _paired(before: Plan, after: Plan, known: Mapping[Task, Task]) -> dict[Task, Task]:
    """What each task and criterion has become. Those that are not `known` are found by name."""
    pairs = dict(known)
    for name in _NAMES:
        taken, free = set(pairs.values()), dict[object, deque[Task]]()
        for new in (*after.tasks, *after.criteria):
            if new not in taken and name(new):
                free.setdefault(name(new), deque()).append(new)
        for old in (*before.tasks, *before.criteria):
            if old not in pairs and (namesakes := free.get(name(old))):
                pairs[old] = namesakes.popleft()
    return pairs


def _named(tasks: Sequence[Task]) -> str:
    return listing(shorten(str(task), 40) for task in tasks)
