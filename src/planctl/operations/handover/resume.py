"""Picking up where the last session stopped."""

from typing import Annotated

from planctl import state
from planctl.model.status import Status
from planctl.operations.catalogue import operation
from planctl.operations.common import (
    WRITES_PLAN,
    StateOwner,
)
from planctl.operations.context import Context
from planctl.operations.parameters import About
from planctl.operations.results import Reported, blocked_in


@operation("resume", WRITES_PLAN, "--keep")
def resume(
    context: Context, *, keep: Annotated[bool, About("do not delete the saved state")] = False, owner: StateOwner = None
) -> Reported:
    """Show the saved state and any work in progress, then delete the state."""
    resumed = state.resume(context.file_on_disk, keep=keep, owner=owner, **context.options)
    plan = resumed.plan
    if plan:
        context.warn(plan.path, plan.diagnostics)
    value = {
        "found": resumed.state is not None,
        "state": resumed.state,
        "stale": bool(resumed.stale),
        "changes": resumed.stale,
        "in_progress": [task.to_dict() for task in plan.find(status=Status.IN_PROGRESS)] if plan else [],
        "blocked": blocked_in(plan) if plan else [],
        "next": plan.next_task.to_dict() if plan and plan.next_task else None,
    }
    return Reported(value, resumed.message)
