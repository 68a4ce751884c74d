"""Choose the active plan."""

from typing import Annotated

from planctl.model.errors import PlanError
from planctl.operations import About, Reported, operation
from planctl.operations.common import WRITING
from planctl.operations.write_context import WriteContext
from planctl.project.documents import load
from planctl.project.listing import use_plan
from planctl.project.settings import from_folder, settings_for


@operation("use", WRITING, "checkout-flow")
def use(
    context: WriteContext,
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
