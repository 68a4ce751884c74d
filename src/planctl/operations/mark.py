"""Set the status of tasks."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from planctl.editors import status as statuses
from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.model.errors import PlanError
from planctl.model.plan.claims import holder_of
from planctl.model.plan.log import NOT_VERIFIED, verdict
from planctl.model.plan.task import Task
from planctl.model.status import Status, in_words
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, CheckTimeout
from planctl.operations.write_context import WriteContext

if TYPE_CHECKING:
    from planctl.checks.running import CheckResult

Tasks = Annotated[list[str], About("ids, refs, titles, line:N, 1.1-1.3 or phase:2; all are marked, or none", "TASK")]
Note = Annotated[str | None, About("add this to the log entry", "TEXT", is_text=True)]
NoLog = Annotated[bool, About("change the marker alone")]
Holder = Annotated[str | None, About("refuse if somebody else holds it (default: PLANCTL_OWNER)", "NAME")]
AnyHolder = Annotated[bool, About("whoever holds it")]
EXAMPLE = '1.2 1.3 --note "see the review"'


class Marked:
    """`checks` has those that passed, for each task that went through the gate."""

    def __init__(
        self,
        editor: PlanEditor,
        selected: tuple[Task, ...],
        changed: set[Task],
        checks: Mapping[Task, Sequence[CheckResult]],
    ) -> None:
        self.selected, self.checks = selected, checks
        self._editor, self._changed = editor, changed

    @cached_property
    def tasks(self) -> list[tuple[Task, bool]]:
        """As they are once marked, each with whether its status was another."""
        return [(self._editor.task(task), task in self._changed) for task in self.selected]

    def settle(self) -> object:
        return self.tasks

    def to_dict(self) -> dict[str, Any]:
        checks = [
            {"ref": task.ref, "command": command, "outcome": "passed" if command else "none"}
            for task, results in self.checks.items()
            for command in [result.command for result in results] or [None]
        ]
        return {"tasks": [task.to_dict() for task, _ in self.tasks]} | ({"checks": checks} if checks else {})


def mark(
    context: WriteContext,
    status: Status,
    selectors: list[str],
    note: str | None,
    no_log: bool,
    owner: str | None,
    force: bool,
    no_verify: bool = False,
) -> Marked:
    if no_verify and not (note and note.strip()):
        raise PlanError("usage", "`no_verify` needs `note`, to say in the log why the checks were not run")
    if no_log and note:
        raise PlanError("usage", "`note` goes in the log, so it cannot be used with `no_log`")
    editor = context.editor()
    try:
        tasks = statuses.select(session_of(editor), selectors)
    except PlanError as error:
        if not note and error.code in ("no_match", "ambiguous") and any(map(_is_prose, selectors[1:])):
            error.message += "; to say why, use `note`"
        raise
    if (owner := owner or context.owner) and not force:
        editor.check_owner(tasks, owner)
    elif status.finished and not force and context.claimed_as is not None:
        _check_is_nobody_elses(editor, tasks, context.claimed_as)
    session, passed = session_of(editor), context.passed
    ticked = [task for task in tasks if status is Status.COMPLETED and task.status is not status]
    checks = {task: passed.results_for(session.plan, task) for task in ticked} if passed and not no_verify else {}
    verdicts = (
        dict.fromkeys(tasks, NOT_VERIFIED)
        if no_verify
        else {task: verdict(check.command for check in checks[task]) for task in checks}
    )
    context.unverified += tasks if no_verify else ()
    changed = (
        {task for task in tasks if editor.set_status(task, status)}
        if no_log
        else {*statuses.mark(session, tasks, status, note, owner, True, verdicts)}
    )
    return Marked(editor, tasks, changed, checks)


def _check_is_nobody_elses(editor: PlanEditor, tasks: Sequence[Task], own_names: Collection[str]) -> None:
    """A model that gives no owner may finish only what is free, or held under a name that it claims under."""
    try:
        for task in (task for task in tasks if not task.status.finished):
            holder = holder_of(task)
            editor.check_owner([task], holder if holder and holder in own_names else "")
    except PlanError as error:
        error.message = error.message.replace("; use", "; if that is you, say so with `owner`; or else use", 1)
        raise


def _is_prose(text: str) -> bool:
    return " " in text or not any(map(str.isdigit, text))


def _declare(name: str, status: Status) -> None:
    def command(
        context: WriteContext,
        tasks: Tasks,
        *,
        note: Note = None,
        no_log: NoLog = False,
        owner: Holder = None,
        force: AnyHolder = False,
    ) -> Marked:
        return mark(context, status, tasks, note, no_log, owner, force)

    command.__doc__ = f"Mark tasks as {in_words(status)}, and log that."
    operation(name, WRITES_PLAN, EXAMPLE)(command)


@operation("done", WRITES_PLAN, EXAMPLE)
def done(
    context: WriteContext,
    tasks: Tasks,
    *,
    note: Note = None,
    no_log: NoLog = False,
    owner: Holder = None,
    force: AnyHolder = False,
    no_verify: Annotated[bool, About("run no check, and log that; it needs a note")] = False,
    timeout: CheckTimeout = None,
) -> Marked:
    """Mark tasks as completed, and log that."""
    context.check_timeout = context.check_timeout if timeout is None else timeout  # a step has its batch's
    return mark(context, Status.COMPLETED, tasks, note, no_log, owner, force, no_verify)


_declare("start", Status.IN_PROGRESS)
_declare("block", Status.BLOCKED)
_declare("skip", Status.SKIPPED)


@operation("reopen", WRITES_PLAN, EXAMPLE)
def reopen(context: WriteContext, tasks: Tasks, *, note: Note = None, no_log: NoLog = False) -> Marked:
    """Mark tasks as pending, and log that."""
    return mark(context, Status.PENDING, tasks, note, no_log, owner=None, force=True)
