"""Set the status of tasks."""

from functools import cached_property
from typing import Annotated, Any

from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.editors.status import select
from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.model.status import Status, in_words
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext

Tasks = Annotated[list[str], About("ids, refs, titles, line:N, 1.1-1.3 or phase:2; all are marked, or none", "TASK")]
Note = Annotated[str | None, About("add this to the log entry", "TEXT", is_text=True)]
NoLog = Annotated[bool, About("change the marker alone")]
Holder = Annotated[str | None, About("refuse if somebody else holds it (default: PLANCTL_OWNER)", "NAME")]
AnyHolder = Annotated[bool, About("whoever holds it")]
EXAMPLE = '1.2 1.3 --note "see the review"'


class Marked:
    def __init__(self, editor: PlanEditor, selected: tuple[Task, ...], changed: set[Task]) -> None:
        self.selected = selected
        self._editor, self._changed = editor, changed

    @cached_property
    def tasks(self) -> list[tuple[Task, bool]]:
        """As they are once marked, each with whether its status was another."""
        return [(self._editor.task(task), task in self._changed) for task in self.selected]

    def settle(self) -> object:
        return self.tasks

    def to_dict(self) -> dict[str, Any]:
        return {"tasks": [task.to_dict() for task, _ in self.tasks]}


def mark(
    context: WriteContext,
    status: Status,
    selectors: list[str],
    note: str | None,
    no_log: bool,
    owner: str | None,
    force: bool,
) -> Marked:
    if no_log and note:
        raise PlanError("usage", "`note` goes in the log, so it cannot be used with `no_log`")
    editor = context.editor()
    try:
        tasks = select(session_of(editor), selectors)
    except PlanError as error:
        if not note and error.code in ("no_match", "ambiguous") and any(map(_is_prose, selectors[1:])):
            error.message += "; to say why, use `note`"
        raise
    if (owner := owner or context.owner) and not force:
        editor.check_owner(tasks, owner)
    changed = (
        {task for task in tasks if editor.set_status(task, status)}
        if no_log
        else {*editor.mark(tasks, status, note=note, owner=owner, force=True)}
    )
    return Marked(editor, tasks, changed)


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


_declare("done", Status.COMPLETED)
_declare("start", Status.IN_PROGRESS)
_declare("block", Status.BLOCKED)
_declare("skip", Status.SKIPPED)


@operation("reopen", WRITES_PLAN, EXAMPLE)
def reopen(context: WriteContext, tasks: Tasks, *, note: Note = None, no_log: NoLog = False) -> Marked:
    """Mark tasks as pending, and log that."""
    return mark(context, Status.PENDING, tasks, note, no_log, owner=None, force=True)
