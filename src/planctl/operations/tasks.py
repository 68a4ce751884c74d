"""The list of tasks."""

from typing import Annotated, Any, Literal, NamedTuple

from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import READS_PLAN, PhaseSelector, WithOptional

StatusName = Literal["pending", "completed", "in_progress", "blocked", "skipped", "unknown"]


class Found(NamedTuple):
    items: tuple[Task, ...]
    plan: Plan

    def to_dict(self) -> dict[str, Any]:
        return Listed(self.items).to_dict()


@operation("tasks", READS_PLAN, "--phase 2 --status pending")
def tasks(
    context: Context,
    *,
    status: Annotated[
        StatusName | None, About("pending, completed, in_progress, blocked, skipped or unknown", "S")
    ] = None,
    phase: PhaseSelector = None,
    tag: Annotated[str | None, About("only tasks with this tag, or with any value of K", "K:V")] = None,
    ready: Annotated[bool, About("only tasks that can be started now")] = False,
    optional: WithOptional = False,
) -> Found:
    """List tasks."""
    plan = context.plan()
    return Found(plan.find(status=status, phase=phase, tag=tag, ready=ready, optional=optional), plan)
