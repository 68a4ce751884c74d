"""Claim a task, or release it."""

from datetime import timedelta
from typing import Annotated

from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.operations import About, operation
from planctl.operations.common import (
    WRITES_PLAN,
    Order,
    PhaseSelector,
    TaskSelector,
    WithOptional,
    WithoutTags,
    WithTags,
)
from planctl.operations.mark import Holder
from planctl.operations.write_context import WriteContext
from planctl.project.waiting import until_ready


@operation("claim", WRITES_PLAN, "--owner agent-1 --steal-after 2h")
def claim(
    context: WriteContext,
    task: Annotated[str | None, About("this task, and not the first ready one", "TASK")] = None,
    *,
    owner: Annotated[str | None, About("who takes it (default: PLANCTL_OWNER)", "NAME")] = None,
    phase: PhaseSelector = None,
    tag: WithTags = (),
    not_tag: WithoutTags = (),
    by: Order = None,
    optional: WithOptional = False,
    force: Annotated[bool, About("take a task even if another owner holds it")] = False,
    steal_after: Annotated[
        timedelta | None, About("take over a claim at least this old, such as 30m", "DURATION")
    ] = None,
    resume: Annotated[bool, About("return the task that this owner already holds, if any")] = False,
    wait: Annotated[float, About("wait this long for a task to become ready", "SECONDS")] = 0,
) -> Task:
    """Take the first ready task, in one transaction."""
    name = context.owner if owner is None else owner
    if name is None:
        raise PlanError("usage", "say who takes it, with `owner` or PLANCTL_OWNER")

    def attempt() -> Task:
        return context.editor().claim(
            name,
            task,
            phase=phase,
            tag=tag,
            not_tag=not_tag,
            by=by,
            optional=optional,
            force=force,
            steal_after=steal_after,
            resume=resume,
        )

    return until_ready(attempt, 0 if context.is_stdin(context.file) else wait, context.start_again)


@operation("release", WRITES_PLAN, "1.2 --owner agent-1")
def release(
    context: WriteContext,
    task: TaskSelector,
    *,
    owner: Holder = None,
    force: Annotated[bool, About("release it whoever holds it")] = False,
) -> Task:
    """Give a claimed task back."""
    return context.editor().release(task, owner=owner or context.owner, force=force)
