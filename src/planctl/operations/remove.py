"""Removing a task."""

from typing import Annotated, Any, NamedTuple

from planctl.model.plan.task import Task
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, TaskSelector
from planctl.operations.write_context import WriteContext


class Removed(NamedTuple):
    task: Task
    subtasks: int

    def to_dict(self) -> dict[str, Any]:
        return self.task.to_dict()


@operation("remove", WRITES_PLAN, "2.3")
def remove(
    context: WriteContext,
    task: TaskSelector,
    *,
    force: Annotated[bool, About("remove it even if other tasks depend on it")] = False,
) -> Removed:
    """Remove a task, with its details and subtasks."""
    editor = context.editor()
    before, removed = len(editor.plan.tasks), editor.remove_task(task, force=force)
    return Removed(removed, max(before - len(editor.plan.tasks) - 1, 0))
