"""Changing a task."""

from typing import Annotated

from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, Details, NewTags, Reason, TaskSelector, Verify, tags_in
from planctl.operations.parameters import Pair
from planctl.operations.write_context import WriteContext


@operation("edit", WRITES_PLAN, '2.1 --title "Take card payments" --tag parallel:A')
def edit(
    context: WriteContext,
    task: TaskSelector,
    *,
    title: Annotated[str | None, About("a new title", "TITLE", is_text=True)] = None,
    tag: NewTags = (),
    untag: Annotated[tuple[str, ...], About("remove a tag", "K")] = (),
    detail: Details = (),
    set_detail: Annotated[
        tuple[Pair, ...], About("set the detail with this label or number", "KEY TEXT", is_text=True)
    ] = (),
    remove_detail: Annotated[tuple[str, ...], About("remove the detail with this label or number", "KEY")] = (),
    depends: Annotated[tuple[str, ...], About("add dependencies: ids, ranges or phase:N", "IDS")] = (),
    undepend: Annotated[tuple[str, ...], About("drop dependencies", "IDS")] = (),
    force: Annotated[bool, About("allow a new owner for a task that somebody holds")] = False,
    note: Reason = None,
    verify: Verify = (),
) -> Task:
    """Change a task's title, tags, details or dependencies."""
    if title is None and not (tag or untag or detail or set_detail or remove_detail or depends or undepend or verify):
        choices = "`title`, `tag`, `untag`, `detail`, `set_detail`, `remove_detail`, `depends`, `undepend` or `verify`"
        raise PlanError("usage", f"nothing to change; give {choices}")
    return context.editor().edit_task(
        task,
        title=title,
        tags=tags_in(tag),
        untag=untag,
        details=detail,
        depends=depends,
        undepend=undepend,
        set_details=dict(set_detail),
        remove_details=remove_detail,
        force=force,
        note=note,
        verify=verify,
    )
