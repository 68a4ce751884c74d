"""Operations as the MCP server runs them: within the repository, with data in place of files, and lists in pages."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from planctl.checks.brief import brief_for
from planctl.checks.finding import Checks
from planctl.model.errors import PlanError, place
from planctl.model.plan.claimant import next_for
from planctl.model.plan.plan import tally
from planctl.model.plan.progress import awaits_closing
from planctl.model.plan.task import ancestry
from planctl.model.status import Status
from planctl.operations import About, Context, JsonObject, Listed, operation
from planctl.operations.claim import claim
from planctl.operations.common import READS_PLAN, WRITES_PLAN, PhaseSelector
from planctl.operations.conversation import Conversation
from planctl.operations.mark import mark
from planctl.operations.parameters import parameters_of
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
    note: Annotated[str | None, About("what was done, or why it is blocked")] = None,
    owner: Annotated[str | None, About("as given to claim")] = None,
) -> JsonObject:
    """Set tasks' status, all or none. Finish dependencies first. pending gives a task back."""
    # As `reopen` does, pending frees a task from any holder; but not if the caller says who it is.
    force = status == "pending" and not (owner or context.owner)
    marked = mark(context, Status(status), tasks, note, False, owner, force)
    result, plan = JsonObject(marked.to_dict()), context.editor().plan
    parents = (parent for task, _ in marked.tasks if task.status.finished for parent in ancestry(task)[1:])
    closable = next((parent for parent in parents if awaits_closing(plan, parent)), None)
    following = closable or next_for(plan, owner or context.owner or min(context.claimed_as or (), default=None))
    result |= {"next": following.to_dict() if following else None, "counts": tally(plan)}
    if closable:
        result["advice"] = f"all the subtasks of {closable.ref} are finished: check it, and mark it completed"
    return result


def _apply(context: WriteContext, steps: Annotated[list[dict[str, Any]], About("")]) -> Applied:
    """Write or change a plan with a list of steps: all are written, or none."""
    return apply_steps(context, steps, may_skip_checks=False)


def _claim_flags(*, use: Annotated[bool, About("")] = False) -> None:
    """Those that only the tool has."""


def _claim(context: WriteContext, use: bool = False, **arguments: Any) -> JsonObject:
    task = claim(context, **arguments)
    checks = Checks(context.editor().plan, context.folder)
    return JsonObject(task.to_dict(), brief=brief_for(checks, task).text)


# Each takes the place of the command of its name.
VARIANTS = {
    "plans": Operation.of("plans", _plans, READS_PLAN),
    "tasks": Operation.of("tasks", _tasks, READS_PLAN),
    "claim": find("claim")._replace(function=_claim, own=(*find("claim").own, *parameters_of(_claim_flags))),
    "apply": Operation.of("apply", _apply, WRITES_PLAN),
}


def _claimants(operation: Operation, arguments: Mapping[str, Any]) -> set[str]:
    """The names that this call claims under."""
    steps = [step for step in arguments.get("steps", ()) if step.get("op") == "claim"]
    claims = [arguments] if operation.name == "claim" else steps
    return {str(one["owner"]).strip() for one in claims if one.get("owner")}


def run_for_model(
    operation: Operation,
    arguments: Mapping[str, Any],
    folder: Path,
    owner: str | None,
    check_is_wanted: Callable[[], None],
    conversation: Conversation,
) -> dict[str, Any]:
    """Strictly, and within the repository. `plan` is a name or a path. A model has no standard error for warnings."""
    folder, name = Bounds(folder).checkout_for(arguments.get("plan"))
    bounds, claimants = Bounds(folder), _claimants(operation, arguments)
    options = {p.name: arguments[p.name] for p in operation.shared if p.name in arguments} | {"strict": True}
    with confined(bounds.check):
        options.pop("plan", None)
        takes_a_name = any(parameter.name == "plan" for parameter in operation.shared)
        is_for_one_plan = takes_a_name and operation.name not in ("plans", "diff") and not arguments.get("all")
        file = bounds.file_named(name, takes_a_name) if name else None
        options["file"] = file or (conversation.plan_for(folder) if is_for_one_plan else None)
        context = operation.new_context(folder, options, owner=owner)
        context.check_is_wanted, context.claimed_as = check_is_wanted, frozenset(conversation.owners | claimants)
        value = dict(run(operation, context, arguments, lambda outcome: check_is_wanted()).to_dict())
        warnings = [place(path, found.line) + found.message for path, found in context.take_warnings()] + context.notes
    if not arguments.get("dry_run"):
        conversation.owners |= claimants
    if file and is_for_one_plan:
        conversation.note(folder, file, is_write=bool(context.saved))
    elif options["file"] and not file:
        value.setdefault("path", options["file"])
    if file and arguments.get("use"):
        try:
            conversation.choose(folder, file)
        except PlanError as error:  # the claim is written all the same
            warnings.append(f"the plan could not be chosen: {error}")
    if warnings[_MOST_WARNINGS:]:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS} more warnings; `lint` lists them"]
    return {"warnings": warnings} | value if warnings else value
