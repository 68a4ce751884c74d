"""Putting finished work away, and bringing it back."""

from typing import Annotated

from planctl import state
from planctl.archive.plan_file import ArchiveResult
from planctl.operations import About, Context, Reported, operation
from planctl.operations.common import WRITES_PLAN, PhaseSelector, Reason
from planctl.operations.write_context import WriteContext


def reported(context: Context, moved: ArchiveResult) -> Reported:
    context.warn(moved.plan.path, moved.warnings)
    return Reported({"path": moved.plan.path, "archives": moved.archives}, moved.message)


@operation("archive", WRITES_PLAN, "--phase 1")
def archive(
    context: WriteContext,
    *,
    phase: PhaseSelector = None,
    force: Annotated[bool, About("archive the phase, or the whole plan, even if unfinished")] = False,
    note: Reason = None,
) -> Reported:
    """Move finished phases, or the finished plan, to its archive folder."""
    moved = state.archive(context.file_on_disk, phase=phase, force=force, note=note, **context.options)
    return reported(context, moved)


@operation("archive restore", WRITES_PLAN, "--phase 1")
def restore(
    context: WriteContext,
    name: Annotated[str | None, About("an archive file (default: undo the last `archive`)", "FILE")] = None,
    *,
    phase: PhaseSelector = None,
) -> Reported:
    """Bring back an archived phase or plan."""
    return reported(context, state.restore(context.file_on_disk, phase=phase, name=name, **context.options))
