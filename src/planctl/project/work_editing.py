"""Edit WORK.md or INBOX.md on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from planctl.editors.work import WorkEditor, reserve_ids
from planctl.model.errors import located
from planctl.project.documents import promoted_ids, work_from
from planctl.project.locations import StrPath, work_path
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.storage.encoding import Decoded
from planctl.storage.transaction import File
from planctl.writers.templates import INBOX


@contextmanager
def edit_work(path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Iterator[WorkEditor]:
    """Lock and edit WORK.md or INBOX.md, as `edit` does a plan. An INBOX.md is created when first needed."""
    with writing(options) as workspace:
        file, editor = open_work_or_inbox(workspace, work_path(path, workspace.folder))
        with located(file.path):
            yield editor
        if editor.changed:
            workspace.files.write(file, editor.text)


def open_work(workspace: Workspace, path: Path, template: str | None = None) -> tuple[File, WorkEditor]:
    """Lock a GSD-Lite file for editing. With a template, it need not exist."""
    file = workspace.open(path, None if template else "no_work")
    decoded = Decoded(template) if template and not file.text else file.decoded
    editor = WorkEditor(work_from(decoded, path), now=workspace.now)
    reserve_ids(editor, lambda: promoted_ids(path))
    return file, editor


def open_work_or_inbox(workspace: Workspace, path: Path) -> tuple[File, WorkEditor]:
    return open_work(workspace, path, INBOX if path.name == "INBOX.md" and path.parent.is_dir() else None)
