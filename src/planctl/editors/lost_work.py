"""Open work that no longer counts after an edit, found by comparing the plan before it with the plan after."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence

from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.task import Task
from planctl.model.text import listing, plural, shorten

# A task that was renumbered keeps its title, and one that was reworded keeps its id. The surest name is first.
_NAMES: tuple[Callable[[Task], object], ...] = (
    lambda task: (str(task), task.node.kind, task.section and task.section.title),
    lambda task: (str(task), task.node.kind, task.optional),
    str,
    lambda task: task.title,
    lambda task: task.id,
)


def lost_work(
    before: Plan, after: Plan, follow: Callable[[Task], Task | None], may_go: Callable[[Task], bool]
) -> Iterator[Diagnostic]:
    """`follow` gives what a task has become, unless its line was deleted. `may_go` excuses a deleted criterion."""
    if not (before.criteria or after.criteria or dialect_of(after).has_optional_tasks):
        return
    followed = {old: new for old in (*before.tasks, *before.criteria) if (new := follow(old))}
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
