"""List the repository's plans, or choose the active one."""

from typing import Annotated

from planctl.model.errors import PlanError
from planctl.operations.common import LOCAL, WRITING
from planctl.operations.context import Context
from planctl.operations.parameters import About
from planctl.operations.registry import operation
from planctl.operations.results import Listed, Reported
from planctl.project.discovery import left_in_main_checkout
from planctl.project.documents import load
from planctl.project.listing import FoundPlan, find_plans, use_plan
from planctl.project.settings import from_folder, settings_for


@operation("plans", LOCAL, "--all")
def plans(context: Context, *, all: Annotated[bool, About("list archived plans too")] = False) -> Listed[FoundPlan]:
    """List the repository's plans, each with its progress and next task."""
    found = find_plans(context.folder, all=all, local=context.is_local)
    for plan in filter(None, (row.plan for row in found)):
        context.warn(plan.path, [d for d in plan.diagnostics if d.code == "other-dialect" or d.severity == "error"][:1])
    settings = settings_for(context.folder)
    if left := left_in_main_checkout(settings.root, settings.root):
        context.notes.append(f"Not listed: {left}.")
    return Listed(found)


@operation("use", WRITING, "checkout-flow")
def use(
    context: Context,
    name: Annotated[str | None, About("a plan's name, path or folder", "NAME")] = None,
    *,
    clear: Annotated[bool, About("forget the choice")] = False,
) -> Reported:
    """Choose the plan that commands work on in this worktree."""
    if (name is None) != clear:
        raise PlanError("usage", "name a plan that `planctl plans` lists, or give `clear`")
    path = use_plan(name, **context.options)
    if path is None:
        return Reported({"path": None, "revision": None}, "No plan is chosen now.")
    chosen = from_folder(settings_for(context.folder).root, path)
    return Reported({"path": chosen, "revision": load(path).revision}, f"Using {chosen}")
