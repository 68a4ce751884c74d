"""Edit a plan on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Unpack

from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.model.document import Diagnostic
from planctl.model.errors import located
from planctl.model.plan.plan import task_index
from planctl.project.locations import StrPath
from planctl.project.saved_choice import record_finished
from planctl.project.settings import settings_for
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.storage.encoding import decode
from planctl.storage.reading import read_bytes
from planctl.storage.transaction import File


@contextmanager
def edit(path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Iterator[PlanEditor]:
    """Lock and edit a plan. There is one atomic write on exit, and none on an exception."""
    with writing(options) as workspace:
        file, editor = open_plan(workspace, workspace.find_plan(path))
        with located(file.path):
            _pass_on(workspace.warnings, editor)
            yield editor
            finish_edits(workspace, editor)
            earlier = len(workspace.warnings)
            stage_plan(workspace, file, editor)
            _pass_on(workspace.warnings[earlier:], editor)


def _pass_on(warnings: Iterable[Diagnostic], editor: PlanEditor) -> None:
    for warning in warnings:
        session_of(editor).warn(warning.code, warning.message, 1)


def open_plan(workspace: Workspace, path: Path, *, needs_all: bool = False) -> tuple[File, PlanEditor]:
    """Lock a plan for editing. It is parsed before the lock is taken; with `needs_all`, each task's line too.

    If the file has changed by then, the grammar is at least loaded, and the lines that are the same stay parsed.
    """
    early, plan = read_bytes(path) if os.path.isfile(path) else None, None
    if early is not None:
        plan = workspace.parse(decode(early, path), path)
        for task in plan.tasks[: None if needs_all else 1]:
            task_index(plan).wording_of(task.node.paragraph)
    file = workspace.open(path, "no_plan")
    if plan is None or file.data != early:
        plan = workspace.parse(file.decoded, path, task_index(plan).reader if plan else None)
    return file, PlanEditor(plan, now=workspace.now)


def finish_edits(workspace: Workspace, editor: PlanEditor) -> None:
    """Sync the fields and refuse a doubtful edit, if the options or settings ask for that."""
    before = session_of(editor).original.tasks
    if workspace.settings.sync and [task.status for task in editor.plan.tasks] != [task.status for task in before]:
        editor.sync_fields()
    if workspace.strict:
        workspace.check(editor.doubts)


def stage_plan(workspace: Workspace, file: File, editor: PlanEditor) -> None:
    """Stage the editor's text. If that finishes one plan of several, it stays the one that commands mean."""
    workspace.write_plan(file, editor.text)
    if len(owners := session_of(editor).owners) == 1:
        (workspace.owner,) = owners
    if workspace.choice and editor.changed and workspace.is_one_of_several and editor.plan.complete:
        workspace.files.then(partial(record_finished, settings_for(workspace.folder).root, workspace.choice.path))
