"""List the repository's plans."""

from typing import Annotated

from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import LOCAL
from planctl.project.discovery import left_in_main_checkout
from planctl.project.listing import FoundPlan, find_plans
from planctl.project.settings import settings_for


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
