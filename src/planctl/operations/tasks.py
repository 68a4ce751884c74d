"""The list of tasks."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.plan.claims import holder_of
from planctl.model.plan.plan import Plan, taken_elsewhere
from planctl.model.plan.select import has_tag, tasks_in
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import listing, words
from planctl.operations import About, Context, operation
from planctl.operations.common import READS_PLAN, PhaseSelector, WithOptional
from planctl.operations.results import JsonList
from planctl.project.listing import find_plans

StatusName = Literal["pending", "completed", "in_progress", "blocked", "skipped", "unknown"]
_STATUSES = {status.value: {status} for status in Status} | {"open": {one for one in Status if not one.finished}}


class Group(NamedTuple):
    """`path` is the plan's from the root, where every plan is covered."""

    plan: Plan
    tasks: list[Task]
    path: str | None = None


class Found(NamedTuple):
    groups: list[Group]
    is_of_all: bool

    @property
    def items(self) -> list[Task]:
        return [task for group in self.groups for task in group.tasks]

    def to_dict(self) -> dict[str, Any]:
        return JsonList(
            [task.to_dict() | ({"path": path} if path else {}) for _, tasks, path in self.groups for task in tasks]
        )


@operation("tasks", READS_PLAN, "--phase 2 --status open")
def tasks(
    context: Context,
    *,
    status: Annotated[
        str | None, About("pending, completed, in_progress, blocked, skipped, unknown or open; or several, as A,B", "S")
    ] = None,
    phase: PhaseSelector = None,
    tag: Annotated[str | None, About("only tasks with this tag, or with any value of K", "K:V")] = None,
    ready: Annotated[bool, About("only tasks that can be started now")] = False,
    optional: WithOptional = False,
    owner: Annotated[str | None, About("only tasks that this owner has", "NAME")] = None,
    match: Annotated[str | None, About("only tasks with this text in their id, title or details", "TEXT")] = None,
    criteria: Annotated[bool, About("list the criteria, in place of the tasks")] = False,
    all: Annotated[bool, About("the tasks of every plan that is not archived")] = False,
) -> Found:
    """List tasks."""
    statuses = _statuses(status)
    if criteria and ready:
        raise PlanError("usage", "a criterion is never started, so `criteria` takes no `ready`")

    def found_in(plan: Plan) -> list[Task]:
        items = plan.criteria if criteria else plan.find(ready=ready, optional=optional)
        return [
            task
            for task in (items if phase is None else tasks_in(plan.phases, items, phase, plan.path))
            if task.status in statuses
            and (tag is None or has_tag(task.tags, tag))
            and (owner is None or owner == _owner_of(plan, task))
            and (match is None or _has_text(task, match))
        ]

    if not all:
        plan = context.plan()
        return Found([Group(plan, found_in(plan))], False)
    if context.file or context.dialect:
        raise PlanError("usage", "`all` covers every plan, so it takes no `file`, `plan` or `dialect`")
    groups = []
    for row in find_plans(context.folder, local=context.is_local):
        if row.plan is None:
            context.notes.append(str(row.error))
            continue
        context.warn(row.path, [found for found in row.plan.diagnostics if found.severity == "error"])
        try:
            groups.append(Group(row.plan, found_in(row.plan), row.path_from_root))
        except PlanError as error:
            if error.code != "no_match":  # this plan has no such phase
                raise
    return Found(groups, True)


def _statuses(given: str | None) -> Collection[Status]:
    names = list(_STATUSES) if given is None else [name.strip() for name in given.split(",")]
    if unknown := [name for name in names if name not in _STATUSES]:
        raise PlanError("usage", f'`status`: "{unknown[0]}" is not a status; use {listing(_STATUSES, "or")}')
    return {status for name in names for status in _STATUSES[name]}


def _owner_of(plan: Plan, task: Task) -> str | None:
    taken = taken_elsewhere(plan).get(task)
    return holder_of(task) or (taken.owner if taken else None)


def _has_text(task: Task, text: str) -> bool:
    wanted = words(text).casefold()
    return any(wanted in words(part).casefold() for part in (task.id or "", task.title, *task.details))
