"""One task, with all that the plan says of it."""

from planctl.model.shown import Shown
from planctl.operations.catalogue import operation
from planctl.operations.common import READS_PLAN, TaskSelector
from planctl.operations.context import Context


@operation("show", READS_PLAN, "2.2")
def show(context: Context, task: TaskSelector) -> Shown:
    """Show one task, what it waits on and holds back, and its log entries."""
    return context.plan().show(task)
