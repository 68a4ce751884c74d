"""Giving a task back."""

from typing import Annotated

from planctl.model.plan.task import Task
from planctl.operations.catalogue import operation
from planctl.operations.common import (
    WRITES_PLAN,
    TaskSelector,
)
from planctl.operations.context import Context
from planctl.operations.marking import Holder
from planctl.operations.parameters import About


@operation("release", WRITES_PLAN, "1.2 --owner agent-1")
def release(
    context: Context,
    task: TaskSelector,
    *,
    owner: Holder = None,
    force: Annotated[bool, About("release it whoever holds it")] = False,
) -> Task:
    """Give a claimed task back."""
    return context.editor().release(task, owner=owner or context.owner, force=force)
