"""A relative path needs the current folder, which can be deleted under a process, as a removed worktree is."""

import os
from pathlib import Path

from planctl.model.errors import PlanError


def anchored(path: Path) -> Path:
    """The path from the file system's root. `..` and links stay as they are."""
    try:
        return path if path.is_absolute() else os.getcwd() / path
    except FileNotFoundError:
        raise PlanError("io_failed", "the current folder no longer exists; change to one that does") from None
