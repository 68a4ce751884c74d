"""The commands that set a status, and the log."""

from planctl.cli.render import Outcome, Output, renders
from planctl.model.plan.log import LogEntry, verdict
from planctl.model.plan.task import Task, surroundings
from planctl.model.status import in_words
from planctl.operations import Listed, Reported
from planctl.operations.mark import Marked


@renders("done", "start", "block", "skip", "reopen")
def marked(done: Outcome[Marked], out: Output) -> str:
    checks = done.result.checks
    said = [
        f" ({verdict(check.command for check in checks[task]) or 'no check'})" if task in checks else ""
        for task in done.result.selected
    ]
    return "\n".join(
        f"[{task.marker}] {task}{_unmarked(task) + checked if changed else ' (no change)'}"
        for (task, changed), checked in zip(done.result.tasks, said, strict=True)
    )


def _unmarked(task: Task) -> str:
    """A status that the dialect says some other way."""
    is_marked = len(task.marker) > 1 or task.marker in surroundings(task).dialect.markers[task.status]
    return "" if is_marked else f" ({in_words(task.status)})"


@renders("log")
def log(done: Outcome[Reported | Listed[LogEntry]], out: Output) -> str:
    if isinstance(done.result, Reported):
        return done.result.message
    return "\n".join(": ".join(filter(None, entry[:2])).replace("\n", "\n  ") for entry in done.result.items)
