"""Adding a task."""

from typing import Annotated

from planctl.editors.add import Added, queue_task
from planctl.editors.place import Where
from planctl.editors.session import session_of
from planctl.model.plan.checks import check_details
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, Details, NewTags, PhaseSelector, Verify, tags_in
from planctl.operations.write_context import WriteContext


@operation("add", WRITES_PLAN, '"Send receipts" --phase 2 --depends 2.1')
def add(
    context: WriteContext,
    title: Annotated[str, About("the task's title", "TITLE", is_text=True)],
    *,
    phase: PhaseSelector = None,
    after: Annotated[str | None, About("put it after this task", "TASK")] = None,
    before: Annotated[str | None, About("put it before this task", "TASK")] = None,
    parent: Annotated[str | None, About("make it a subtask of this task", "TASK")] = None,
    depends: Annotated[tuple[str, ...], About("ids or ranges, such as 1.1,1.3-1.5", "IDS")] = (),
    tag: NewTags = (),
    detail: Details = (),
    verify: Verify = (),
) -> Added:
    """Add a task with the next free id, by default in the last phase."""
    details = [*detail, *check_details(verify)]
    editor = context.editor(needs_all=True)
    return queue_task(session_of(editor), title, Where(phase, after, before, parent), depends, tags_in(tag), details)
