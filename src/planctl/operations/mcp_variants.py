"""Operations as the MCP server runs them: within the repository, with data in place of files, and lists in pages."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from planctl.checks.brief import brief_for
from planctl.checks.finding import Checks
from planctl.model.errors import PlanError, place
from planctl.model.status import Status
from planctl.operations import About, Context, JsonObject, Listed, operation
from planctl.operations.claim import claim
from planctl.operations.common import READS_PLAN, WRITES_PLAN, PhaseSelector
from planctl.operations.mark import Marked, mark
from planctl.operations.plans import plans as list_plans
from planctl.operations.registry import Operation, find
from planctl.operations.running import run
from planctl.operations.steps import Applied, apply_steps
from planctl.operations.tasks import StatusName
from planctl.operations.tasks import tasks as list_tasks
from planctl.operations.write_context import WriteContext
from planctl.project.bounds import Bounds
from planctl.project.listing import FoundPlan
from planctl.project.settings import from_folder
from planctl.storage.confinement import confined

_MOST_WARNINGS = 10
NewStatus = Literal["completed", "in_progress", "blocked", "skipped", "pending"]


class Page(NamedTuple):
    items: Listed[Any]
    total: int
    next_offset: int | None

    def to_dict(self) -> dict[str, Any]:
        return {**self.items.to_dict(), "total": self.total, "next_offset": self.next_offset}


def _plans(context: Context, *, all: Annotated[bool, About("archived ones too")] = False) -> Listed[FoundPlan]:
    """List the plans, with progress and next task."""
    if context.file is None:
        return Listed(list_plans(context, all=all).items)
    wanted = from_folder(context.folder, context.folder / context.file)
    found = [row for row in list_plans(context, all=True).items if from_folder(context.folder, row.path) == wanted]
    if not found:
        raise PlanError("no_plan", "this is not one of the listed plans; leave out `plan` to see them", Path(wanted))
    return Listed(found)


def _tasks(
    context: Context,
    *,
    status: Annotated[StatusName | None, About("")] = None,
    phase: PhaseSelector = None,
    tag: Annotated[str | None, About("KEY:VALUE or KEY")] = None,
    ready: Annotated[bool, About("can start now")] = False,
    optional: Annotated[bool, About("with ready")] = False,
    limit: Annotated[int, About("default 50")] = 50,
    offset: Annotated[int, About("")] = 0,
) -> Page:
    """List a page of tasks. Other tools select one by its ref."""
    if not limit:
        raise PlanError("usage", "`limit` must be 1 or more")
    found = list_tasks(context, status=status, phase=phase, tag=tag, ready=ready, optional=optional).items
    return Page(Listed(found[offset : offset + limit]), len(found), offset + limit if found[offset + limit :] else None)


@operation("mark", WRITES_PLAN)
def _mark(
    context: WriteContext,
    tasks: Annotated[list[str], About("refs or exact titles, 1.1-1.3 or phase:2")],
    status: Annotated[NewStatus, About("")],
    *,
    note: Annotated[str | None, About("for the log: what was done, or why it is blocked")] = None,
    owner: Annotated[str | None, About("refuse if another owner holds one")] = None,
) -> Marked:
    """Set tasks' status, all or none. Finish dependencies first. pending gives a task back."""
    # As `reopen` does, pending frees a task from any holder; but not if the caller says who it is.
    force = status == "pending" and not (owner or context.owner)
    return mark(context, Status(status), tasks, note, False, owner, force)


def _apply(context: WriteContext, steps: Annotated[list[dict[str, Any]], About("")]) -> Applied:
    """Write or change a plan with a list of steps: all are written, or none."""
    return apply_steps(context, steps, may_skip_checks=False)


def _claim(context: WriteContext, **arguments: Any) -> JsonObject:
    task = claim(context, **arguments)
    checks = Checks(context.editor().plan, context.folder)
    return JsonObject(task.to_dict(), brief=brief_for(checks, task).text)


# Each takes the place of the command of its name.
VARIANTS = {
    "plans": Operation.of("plans", _plans, READS_PLAN),
    "tasks": Operation.of("tasks", _tasks, READS_PLAN),
    "claim": find("claim")._replace(function=_claim),
    "apply": Operation.of("apply", _apply, WRITES_PLAN),
}


def run_for_model(
    operation: Operation,
    arguments: Mapping[str, Any],
    folder: Path,
    owner: str | None,
    check_is_wanted: Callable[[], None],
) -> dict[str, Any]:
    """Strictly, and within the repository. `plan` is a name or a path. A model has no standard error for warnings."""
    bounds = Bounds(folder)
    options = {p.name: arguments[p.name] for p in operation.shared if p.name in arguments} | {"strict": True}
    with confined(bounds.check):
        options.pop("plan", None)
        takes_a_name = any(parameter.name == "plan" for parameter in operation.shared)
        options["file"] = bounds.file_named(name, takes_a_name) if (name := arguments.get("plan")) else None
        context = operation.new_context(folder, options, owner=owner)
        context.check_is_wanted = check_is_wanted
        value = dict(run(operation, context, arguments, lambda outcome: check_is_wanted()).to_dict())
        warnings = [place(path, found.line) + found.message for path, found in context.take_warnings()] + context.notes
    if warnings[_MOST_WARNINGS:]:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS} more warnings; `lint` lists them"]
    return {"warnings": warnings} | value if warnings else value
