"""Save where the plan stands, and resume from there."""

from typing import Annotated

from planctl import state
from planctl.model.status import Status
from planctl.operations import About, Reported, operation
from planctl.operations.common import WRITES_PLAN, StateOwner
from planctl.operations.results import blocked_in
from planctl.operations.write_context import WriteContext
from planctl.state.devloop.next_action import owners_notes


@operation("fresh", WRITES_PLAN, '--notes "The staging key is in the vault"')
def fresh(
    context: WriteContext,
    *,
    force: Annotated[bool, About("overwrite existing state")] = False,
    dismiss: Annotated[bool, About("delete the saved state")] = False,
    notes: Annotated[str | None, About("something for the next session to read", "TEXT", is_text=True)] = None,
    owner: StateOwner = None,
) -> Reported:
    """Save where the plan stands, for a fresh session to resume."""
    if dismiss:
        dismissed = state.dismiss(context.file_on_disk, owner=owner, **context.options).dismissed
        message = "✓ Fresh start state dismissed." if dismissed else "No fresh start state found."
        return Reported({"dismissed": dismissed}, message)
    saved = state.fresh(context.file_on_disk, force=force, notes=notes, owner=owner, **context.options)
    context.warn(saved.plan.path, saved.warnings)
    return Reported(saved.state, saved.message)


@operation("resume", WRITES_PLAN, "--keep")
def resume(
    context: WriteContext,
    *,
    keep: Annotated[bool, About("do not delete the saved state")] = False,
    owner: StateOwner = None,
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
    others = owners_notes(plan.path if plan else None, context.folder, owner)
    return Reported(value | ({"others": others} if others else {}), resumed.message)
