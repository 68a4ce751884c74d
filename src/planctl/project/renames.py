"""The Markdown files that a worktree has moved since a commit, staged or not, such as a plan that it has archived."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.git import run_git
from planctl.project.worktrees import Worktrees
from planctl.storage.encoding import decode
from planctl.storage.reading import read_bytes

_MARKDOWN = ":(icase)*.md"
_TASK_LINE = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\\?\[.?\\?\](.*)"


def renames(worktrees: Worktrees, folder: Path, commit: str) -> dict[str, str]:
    """Each old path with its new one: a new file that has at least half of the old one's tasks.

    git's own search misses a file that is not staged, and a short one whose every line was ticked.
    """
    if (folder, commit) not in worktrees.renames:
        worktrees.renames[folder, commit] = _search(worktrees, folder, commit)
    return worktrees.renames[folder, commit]


def _search(worktrees: Worktrees, folder: Path, commit: str) -> dict[str, str]:
    def listed(*arguments: str) -> list[str]:
        return run_git(folder, *arguments, "--", _MARKDOWN).stdout.split("\0")[:-1]

    compare = ("diff-index", "-z", "--name-only", "--no-renames", commit)
    names = listed(*compare, "--diff-filter=D")
    gone = {name: _titles(data) for (_, name), data in worktrees.files((commit, name) for name in names).items()}
    if not any(gone.values()):
        return {}
    scored = []
    for new in (*listed(*compare, "--diff-filter=A"), *listed("ls-files", "-z", "--others", "--exclude-standard")):
        if ".devloop/archive/" in new:  # planctl's archives have a header, and are read as archives
            continue
        try:
            titles = _titles(read_bytes(folder / new) or b"")
        except PlanError:
            continue
        for old, before in gone.items():
            if before and (share := len(before & titles) / len(before)) >= 0.5:
                scored.append((share, SequenceMatcher(None, old, new).ratio(), old, new))
    found: dict[str, str] = {}
    for *_, old, new in sorted(scored, reverse=True):
        if old not in found and new not in found.values():
            found[old] = new
    return found


def _titles(data: bytes) -> set[str]:
    """Roughly, as the file's dialect is not known: the words of each checkbox's line, less its tags and any id."""
    try:
        text = decode(data, None).text.replace("\r", "\n")
    except PlanError:
        return set()
    lines = (
        re.sub(r"\[[^][]*\]|^\W*(?:Task\b)?\W*(?:\w*\d[\w.-]*)?", "", line) for line in re.findall(_TASK_LINE, text)
    )
    return {" ".join(re.findall(r"\w+", line)) for line in lines}
