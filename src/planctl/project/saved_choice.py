"""What is remembered of the active plan: what `planctl use` chose, and which plan was finished last.

Both are kept in the worktree's own git folder, so that they are never committed.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.project.git import ask_git, git_folder
from planctl.project.git_root import has_git
from planctl.project.settings import from_folder
from planctl.storage import atomic
from planctl.storage.private import private_folder
from planctl.storage.reading import read_bytes

_FILE = "planctl-plan"


class Chosen(NamedTuple):
    """Paths are from the root, which is `.`. `project` is empty if it was not recorded.

    `overridden` are the plans that a pointer or the branch named at the time, so they put the choice in no doubt.
    """

    project: str
    plan: str
    overridden: tuple[str, ...] = ()

    def applies_in(self, project: str) -> bool:
        return project == self.project or PurePosixPath(self.plan).is_relative_to(project)


def choice_file(root: Path) -> Path | None:
    folder = git_folder(root)
    return folder and folder / _FILE


def read_choices(root: Path) -> list[Chosen]:
    """The newest first.

    The file's first line is the last choice. Each later one has a `Chosen`, with tabs between its paths.
    """
    file = choice_file(root)
    last, *lines = [line.strip() for line in os.fsdecode((file and read_bytes(file)) or b"").split("\n")]
    rows = [line.split("\t") for line in lines if "\t" in line]
    choices = [Chosen(project, plan, tuple(overridden)) for project, plan, *overridden in rows]
    if choices and choices[0].plan == last:
        return choices
    return [Chosen("", last)] if last else []


def choices_text(new: Chosen, earlier: Iterable[Chosen]) -> str:
    kept = [old for old in earlier if old.project and not new.applies_in(old.project)]
    rows = ["\t".join([choice.project, choice.plan, *choice.overridden]) for choice in (new, *kept)]
    return "\n".join([new.plan, *rows, ""])


def record_finished(root: Path, plan: Path) -> None:
    """The plan is written by now, so a failure here is not the write's."""
    with suppress(OSError, PlanError):
        if record := _finished_file(root):
            atomic.replace(record, os.fsencode(from_folder(root, plan)), lambda: None)


def just_finished(root: Path, names: list[str]) -> str | None:
    """The one that planctl finished, if none of the others has changed since."""
    with suppress(OSError):
        record = _finished_file(root)
        if record and (name := os.fsdecode(record.read_bytes())) in names:
            changed = (root / name).stat().st_mtime_ns
            return name if all((root / other).stat().st_mtime_ns <= changed for other in names) else None
    return None


def changed_last(root: Path, names: list[str]) -> str | None:
    """For one that was ticked by hand: the only one with uncommitted changes, or else in the last commit to any."""
    if not has_git(root):
        return None
    status = ["--no-optional-locks", "status", "--porcelain", "--no-renames", "-z", "--ignored", "-uall"]
    with suppress(PlanError):  # then there are several to choose from, which is an error too
        paths = ["--", *(f":(literal){name}" for name in names)]
        changed = {line[3:] for line in ask_git(root, "compare the plans", *status, *paths).split("\0") if line}
        if not changed:
            log = ask_git(root, "compare the plans", "log", "-1", "-z", "--format=", "--name-only", *paths)
            changed = set(log.split("\0")) - {""}
        return changed.pop() if len(changed) == 1 and changed <= set(names) else None
    return None


def _finished_file(root: Path) -> Path | None:
    if folder := git_folder(root):
        return folder / "planctl-finished"
    cache = private_folder()
    return cache and cache / f"{hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:32]}.finished"
