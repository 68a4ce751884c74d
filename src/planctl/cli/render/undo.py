"""Getting back."""

from datetime import datetime

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.model.plan.task import with_ref
from planctl.model.text import listing
from planctl.operations import Listed
from planctl.operations.undo import PutBack, TakenBack
from planctl.rollback.writes import RecordedWrite


@renders("undo")
def undo(done: Outcome[TakenBack | PutBack | Listed[RecordedWrite]], out: Output) -> str:
    result = done.result
    if isinstance(result, PutBack):
        verb = "Put back" if done.changed else "No change to"
        return "\n".join(f"{verb} [{task.marker}] {with_ref(task)}" for task in result.selected)
    if isinstance(result, TakenBack):
        if result.is_forgotten:
            return f"Forgot {result.write}; no file was changed."
        if not done.changed:
            return f"There was nothing left to undo of {result.write}."
        return f"Undid {result.write}, in {listing(result.write.files)}"
    return tables.aligned(list(map(_row, result.items))) or "There is no write to undo."


def _row(write: RecordedWrite) -> list[str]:
    time = write.time and f"{datetime.fromisoformat(write.time).astimezone():%Y-%m-%d %H:%M:%S}"
    return [time, write.branch or "", write.owner or "", write.command or "(library)", listing(write.files, most=3)]
