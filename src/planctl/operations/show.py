"""One task, with all that the plan says of it."""

from typing import Any, NamedTuple

from planctl.checks.finding import Checks
from planctl.model.document import Diagnostic
from planctl.model.plan.plan import taken_elsewhere
from planctl.model.plan.task_info import TaskInfo
from planctl.operations import Context, operation
from planctl.operations.common import READS_PLAN, TaskSelector


class Shown(NamedTuple):
    info: TaskInfo
    checks: list[str]

    def to_dict(self) -> dict[str, Any]:
        return self.info.to_dict() | {"checks": self.checks}


@operation("show", READS_PLAN, "2.2")
def show(context: Context, task: TaskSelector) -> Shown:
    """Show one task, what it waits on and holds back, and its log entries."""
    plan = context.plan()
    shown = plan.show(task)
    if taken := taken_elsewhere(plan).get(shown.task):
        context.warn(plan.path, [Diagnostic("", str(taken), shown.task.line)])
    return Shown(shown, Checks(plan, context.folder).of_task(shown.task))
