"""Removing tasks."""

from typing import Annotated, Any, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.plan.plan import tasks_under
from planctl.model.plan.task import Task
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, Reason
from planctl.operations.write_context import WriteContext


class Removed(NamedTuple):
    """Each task as it was, with how many subtasks went with it."""

    tasks: list[tuple[Task, int]]

    def to_dict(self) -> dict[str, Any]:
        tasks = [task.to_dict() for task, _ in self.tasks]
        return {**tasks[0], "tasks": tasks}


@operation("remove", WRITES_PLAN, '2.3 2.4 --note "the bank does this"')
def remove(
    context: WriteContext,
    task: Annotated[list[str], About("ids, refs, titles, line:N, 1.1-1.3 or phase:2; all go, or none", "TASK")],
    *,
    note: Reason = None,
    no_log: Annotated[bool, About("write no log entry")] = False,
    force: Annotated[bool, About("remove them even if other tasks depend on them")] = False,
) -> Removed:
    """Remove tasks, with their details and subtasks, and log that."""
    if no_log and note:
        raise PlanError("usage", "`note` goes in the log, so it cannot be used with `no_log`")
    editor = context.editor()
    plan, removed = editor.plan, editor.remove_tasks(task, force=force, note=note, log=not no_log)
    if not removed:
        raise PlanError("no_match", "that selects no task")
    return Removed([(one, sum(other is not one for other in tasks_under(plan, one.node))) for one in removed])
