"""Installed, the result of each set-up step, and writing or removing the file that a step changes."""

from pathlib import Path
from typing import NamedTuple

from planctl.project.workspace import Workspace
from planctl.storage.transaction import File


class Installed(NamedTuple):
    changed: bool
    path: Path
    diff: str


def replace_text(workspace: Workspace, file: File, text: str, is_empty: bool) -> None:
    """A file that held nothing but what is taken out goes too, unless it is a link."""
    if is_empty and not file.path.is_symlink():
        workspace.files.remove(file)
    else:
        workspace.files.write(file, text)
