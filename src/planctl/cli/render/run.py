"""A run as it goes, and how it ended."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from planctl.changes.revisions import diff_revisions
from planctl.cli.render import Outcome, Output, renders
from planctl.cli.render.diff import diff as show_diff
from planctl.model.errors import PlanError
from planctl.model.text import listing, plural
from planctl.operations import Context
from planctl.operations.diff import Compared
from planctl.runner.outcomes import RunEvent, RunResult

_CTRL_C = 130


def _exit_code(result: RunResult) -> int:
    if result.stopped in ("complete", "max_tasks", "dry_run"):
        return 0
    return _CTRL_C if result.signal == signal.SIGINT else 1


@contextmanager
def _watching(context: Context, out: Output) -> Iterator[None]:
    """On standard error: a line for each event, and on a terminal what each worker is doing."""
    if out.shows_running_output:
        from planctl.cli.run_display import RunDisplay  # rich is heavy

        with RunDisplay() as display:
            context.show_event = display.show
            yield
    else:
        context.show_event = partial(_print_event, out)
        yield


def _print_event(out: Output, event: RunEvent) -> None:
    if event.kind not in ("progress", "checking"):
        out.note(event.text if event.kind in ("note", "kept") else f"{event.kind:8}{event.text}")


@renders("run", exit_code=_exit_code, watching=_watching)
def run(done: Outcome[RunResult], out: Output) -> str:
    result = done.result
    message = f"{result.message[:1].upper()}{result.message[1:]}" + "." * ("\n" not in result.message)
    if result.stopped == "dry_run":
        order = [f"{number:4}. {label}" for number, label in enumerate(result.order.values(), 1)]
        return "\n".join(
            [*order, message, *(["", "The first brief:", "", result.brief.rstrip()] if result.brief else [])]
        )
    if out.is_terminal and result.start and result.end and result.start != result.end:
        with suppress(PlanError):
            found = diff_revisions(result.start, result.end, folder=result.root or "")
            out.text("")
            show_diff(Outcome(Compared(found, True), None), out)
            out.text("")
    lines = [f"Done: {plural(len(result.done), 'task')}."] * bool(result.logs)
    lines += [f"Blocked: {listing(result.blocked, most=len(result.blocked))}."] * bool(result.blocked)
    lines += ["Unfinished work is kept on:", *(f"  {branch}" for branch in result.kept)] * bool(result.kept)
    lines += [f"Logs: {result.logs}"] * bool(result.logs)
    return "\n".join([*lines, message])
