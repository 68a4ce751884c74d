"""Recording each write for `undo`: in the worktree's own git folder, or else in the user's cache."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.git import current_branch, git_folder
from planctl.project.locations import folders_up_from, plan_root, repository_root
from planctl.project.settings import is_inside, settings_for
from planctl.storage import clock, journal, undo_log
from planctl.storage.paths import anchored
from planctl.storage.private import private_folder
from planctl.storage.undo_log import FileChange, Header, Record

_FOLDER = "planctl-undo"
_DAYS_IN_THE_CACHE = 90


@contextmanager
def recorded(
    folder: Path, named: Path, changes: Sequence[FileChange], owner: str | None, now: datetime
) -> Iterator[None]:
    """The block writes the changes, whether or not they can be recorded. `folder` is the caller's."""
    caller, record, failure = journal.current(), None, None
    try:
        root = _root_for(named, folder)
        if not _is_gits_own(named):
            owner = (owner or caller.owner or "").strip() or None
            record = _save(root, Header(clock.utc_stamp(now), caller.command, owner, branch_at(root)), changes)
    except (OSError, PlanError, ValueError) as error:  # on Windows, no path leads from one drive to another
        failure = error
    yield  # if it raises, the record stays pending, and the files say whether anything was written
    try:
        if record:
            record.confirm()
    except OSError as error:
        failure = error
    if failure:
        caller.warn(f"warning: `planctl undo` cannot take this write back, as its record was not saved: {failure}")


def records_at(folder: Path) -> list[Record]:
    """The newest first. Outside a repository, those of the folders above too: a write may have been made from there."""
    root = repository_root(folder)
    roots = [_real(root)] if root else map(Path, folders_up_from(_real(folder)))
    found = [record for root in roots for home in _homes(root) for record in undo_log.records_in(home, root)]
    return sorted(found, key=lambda record: record.path.name, reverse=True)


def branch_at(root: Path) -> str | None:
    """Empty on a detached HEAD, and None outside a repository."""
    return current_branch(root) if git_folder(root) else None


def _root_for(file: Path, folder: Path) -> Path:
    if root := repository_root(file.parent):
        return _real(root)
    own, callers = _real(plan_root(file)), _real(folder)
    with suppress(PlanError):
        callers = _real(settings_for(folder).root)
    return callers if is_inside(own, callers) and not repository_root(callers) else own


def _is_gits_own(file: Path) -> bool:
    """One in git's folder, or one that git hands to the merge driver."""
    return ".git" in file.parts or file.name.startswith(".merge_file_")


def _homes(root: Path) -> Iterator[Path]:
    """The better one first: a sandbox may forbid writing in git's folder."""
    if folder := git_folder(root):
        yield folder / _FOLDER
    if cache := private_folder():
        yield cache / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:32]}.undo"


def _save(root: Path, header: Header, changes: Sequence[FileChange]) -> Record:
    failure = OSError("there is no git folder, and no cache folder that can be used")
    for home in _homes(root):
        try:
            if home.name != _FOLDER and not home.exists():
                # Nothing else would remove the records of a project that is gone.
                undo_log.remove_idle(home.parent.glob("*.undo"), _DAYS_IN_THE_CACHE)
            return undo_log.save(home, root, header, changes)
        except OSError as error:
            failure = error
    raise failure


def _real(path: Path) -> Path:
    return Path(os.path.realpath(anchored(path)))
