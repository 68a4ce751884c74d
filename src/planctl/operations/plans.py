"""List the repository's plans."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import LOCAL, NOW
from planctl.project.discovery import left_in_main_checkout
from planctl.project.listing import FoundPlan, find_plans
from planctl.project.locations import WORK_FILES, find_file
from planctl.project.settings import settings_for


class Plans(NamedTuple):
    """`items` are those that were asked for, with `is_of_all` and `is_of_open`."""

    items: list[FoundPlan]
    folder: Path
    now: datetime
    is_of_all: bool = False
    is_of_open: bool = False

    def to_dict(self) -> dict[str, Any]:
        return Listed(self.items).to_dict()

    def count_archived(self) -> int:
        return sum(row.archived for row in find_plans(self.folder, all=True, local=True))

    @property
    def work_file(self) -> Path | None:
        return find_file(WORK_FILES, self.folder)


@operation("plans", (*LOCAL, *NOW), "--open")
def plans(
    context: Context,
    *,
    all: Annotated[bool, About("list archived plans too, and on a terminal finished ones")] = False,
    open: Annotated[bool, About("only unfinished plans")] = False,
) -> Plans:
    """List the repository's plans, each with its progress and next task."""
    found = [row for row in find_plans(context.folder, all=all, local=context.is_local) if not open or row.is_open]
    for plan in filter(None, (row.plan for row in found)):
        context.warn(plan.path, [d for d in plan.diagnostics if d.code == "other-dialect" or d.severity == "error"][:1])
    settings = settings_for(context.folder)
    if left := left_in_main_checkout(settings.root, settings.root):
        context.notes.append(f"Not listed: {left}.")
    return Plans(found, context.folder, context.now, all, open)
