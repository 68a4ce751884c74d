"""The run's own edits to the plan."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from planctl.editors import status as statuses
from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.model.errors import PlanError
from planctl.model.plan.claims import owner_of
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.project.plan_editing import edit
from planctl.project.workspace import WriteOptions, writing
from planctl.runner.jobs import Job
from planctl.runner.options import Options


@contextmanager
def editing(path: Path, options: Options, *, local: bool = True) -> Iterator[PlanEditor]:
    """These edits are not for `undo`: git has those that last, and they would push a person's out of its record."""
    how = WriteOptions(dialect=options.dialect, local=local, now=options.now, lock_timeout=options.lock_timeout)
    with writing(how, can_undo=False) as workspace, edit(path, _workspace=workspace) as editor:
        yield editor


def claim(editor: PlanEditor, job: Job, owner: str) -> None:
    """A task that cannot say so is worked on all the same."""
    try:
        if (now := job.within(editor.plan)) and job.needs_agent and now.task.status is Status.PENDING:
            editor.claim(owner, now.task)
    except PlanError as error:
        if error.code != "unsupported":
            raise


def release(editor: PlanEditor, job: Job, owner: str) -> None:
    """The job's claim, and any other that the agent made under its name. An owner that was written by hand stays."""
    now, before = job.within(editor.plan), {task.node.paragraph.text for task in job.plan.tasks}
    claimed = [t for t in editor.plan.tasks if t.node.paragraph.text not in before and is_claimed_by(t, owner)]
    is_started = now and now.task.status is Status.IN_PROGRESS and job.task.status is Status.PENDING
    for task in dict.fromkeys([*claimed, *([now.task] if now and is_started else [])]):
        released = editor.release(task, force=True)
        if now and task is now.task and (assigned := owner_of(job.task)):
            statuses.set_tags(session_of(editor), released, {"owner": assigned})


def is_claimed_by(task: Task, owner: str) -> bool:
    return "claimed" in task.tags and task.tags.get("owner") == owner


def reopen(editor: PlanEditor, job: Job, owner: str) -> None:
    """Give the job back, and take off any tick that its checks have not proved."""
    now = job.within(editor.plan)
    release(editor, job, owner)
    for task in now.tasks if now else ():
        if task.status is Status.COMPLETED:
            editor.set_status(task, Status.PENDING)


def tick(editor: PlanEditor, tasks: Iterable[Task], logged: Collection[Task], owner: str, verdict: str = "") -> None:
    """Steps get no log entry of their own."""
    for task in tasks:
        if task in logged:
            verdicts = {editor.task(task): verdict}
            statuses.mark(session_of(editor), [task], Status.COMPLETED, None, owner, True, verdicts)
        else:
            editor.set_status(task, Status.COMPLETED)


def block(editor: PlanEditor, job: Job, owner: str, reason: str) -> None:
    if now := job.within(editor.plan):
        editor.mark(now.task, Status.BLOCKED, note=reason, owner=owner, force=True)
