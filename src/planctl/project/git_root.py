"""Where a git checkout starts. The hook after each command imports this, so it stays light."""

import os
import stat


def has_git(folder: str | os.PathLike[str]) -> bool:
    """Codex's sandbox puts an empty, read-only `.git` in each folder that may be written. That is no repository."""
    path = os.path.join(folder, ".git")
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return False
    return not stat.S_ISDIR(mode) or bool(mode & stat.S_IWUSR) or os.path.exists(os.path.join(path, "HEAD"))


def checkout_of(folder: str) -> str:
    """The root of the git checkout that holds the folder; empty if there is none."""
    folder = os.path.realpath(folder)
    while not has_git(folder):
        if folder == (folder := os.path.dirname(folder)):
            return ""
    return folder
