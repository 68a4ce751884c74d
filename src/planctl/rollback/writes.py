"""Listing planctl's writes, and taking back the last one."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.model.errors import PlanError, located
from planctl.project.locations import StrPath, repository_root
from planctl.project.recording import branch_at, records_at
from planctl.project.settings import from_folder, settings_for
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.rollback.reverting import Rules, revert
from planctl.storage.encoding import Decoded, decode, encode
from planctl.storage.paths import anchored
from planctl.storage.reading import read_bytes
from planctl.storage.transaction import File
from planctl.storage.undo_log import FileChange, Header, Record, checksum

# The commands that may refresh `Updated`. A library call has no name.
_MARKS = ("done", "start", "block", "skip", "reopen", "mark", "apply", "")
_FORGET = "use `forget` to leave it as it is, and reach the write before it"


class RecordedWrite(NamedTuple):
    """`command` is None for a library call. `branch` is empty on a detached HEAD, and None outside a repository."""

    time: str
    command: str | None
    owner: str | None
    branch: str | None
    files: tuple[Path, ...]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"files": [path.as_posix() for path in self.files]}

    def __str__(self) -> str:
        return (f'"{self.command}"' if self.command else "a library call") + f" by {self.owner}" * bool(self.owner)


class Undone(NamedTuple):
    """`changed` is false if the files were already as they had been, or the write was only forgotten."""

    write: RecordedWrite
    changed: bool
    diff: str


class _Entry(NamedTuple):
    record: Record
    header: Header

    @property
    def files(self) -> list[Path]:
        return list(map(self.record.file, self.header.files))

    def as_write(self, folder: Path) -> RecordedWrite:
        time, command, owner, branch, *_ = self.header
        files = (Path(from_folder(_real(folder), path)) for path in self.files)
        return RecordedWrite(time, command, owner, branch, tuple(files))


def list_writes(path: StrPath | None = None, *, owner: str | None = None, folder: StrPath = "") -> list[RecordedWrite]:
    """The writes that `undo` can take back, newest first: those of this worktree, or only of that file or owner."""
    return [entry.as_write(Path(folder)) for entry in _wanted(Path(folder), path, owner)]


def undo(
    path: StrPath | None = None, *, owner: str | None = None, forget: bool = False, **options: Unpack[WriteOptions]
) -> Undone:
    """Take back the last write in this worktree; or the last to that file, or by that owner. Later changes stay.

    Raises `nothing_to_undo`, `other_branch` or `clash`. With `forget`, the write stays, and only its record goes.
    """
    with writing(options, can_undo=False) as workspace:
        entry = _lock_the_last(workspace, path, owner)
        write = entry.as_write(workspace.folder)
        if not forget:
            _take_back(workspace, entry, write)
        workspace.files.then(entry.record.discard)
        return Undone(write, bool(workspace.files.changes()), workspace.diff())


def _entries(start: Path) -> Iterator[_Entry]:
    """The newest first, less those that a crash or a failure stopped before they wrote anything."""
    found: dict[Path, int | None] = {}  # the checksum that the next write found in each file
    for record in records_at(start):
        if (header := record.header()) is None:
            if not record.is_pending and record.path.exists():
                yield _Entry(record, Header("", "a damaged record", None, None))
            continue
        entry = _Entry(record, header)
        sums = dict(zip(entry.files, header.checksums, strict=True))
        if not record.is_pending or any(
            (found[file] if file in found else checksum(read_bytes(file))) == after for file, (_, after) in sums.items()
        ):
            yield entry
        found |= {file: before for file, (before, _) in sums.items()}


def _wanted(folder: Path, path: StrPath | None, owner: str | None) -> Iterator[_Entry]:
    start = folder if path is None else (folder / path).parent
    names = set() if path is None else {_real(folder / path), _real(start) / Path(path).name}
    # Outside a repository, a folder above may have the records of other projects too.
    project = None if path is not None or repository_root(folder) else _real(settings_for(folder).root)
    for entry in _entries(start):
        is_here = project in (None, entry.record.root) or any(
            file.is_relative_to(project or "") for file in entry.files
        )
        is_owners = not (owner or "").strip() or entry.header.owner == (owner or "").strip()
        is_damaged = not entry.files  # it may be anybody's
        if is_here and (is_damaged or (is_owners and (path is None or not names.isdisjoint(entry.files)))):
            yield entry


def _lock_the_last(workspace: Workspace, path: StrPath | None, owner: str | None) -> _Entry:
    """While we wait for its folders, another write may be made, or this one taken back."""
    locked = None
    while (entry := next(_wanted(workspace.folder, path, owner), None)) and entry != locked:
        workspace.files.lock(*(file.parent for file in entry.files))
        locked = entry
    if entry is None:
        which = f" by {owner}" * bool(owner) + (" here" if path is None else f" to {path}")
        advice = "to put a task back as a commit has it, use `planctl undo TASK --to REV`"
        raise PlanError("nothing_to_undo", f"planctl has no record of a write{which}; {advice}")
    return entry


def _take_back(workspace: Workspace, entry: _Entry, write: RecordedWrite) -> None:
    branch = branch_at(entry.record.root)
    if write.branch is not None and write.branch != branch:
        there = f"the branch {write.branch}" if write.branch else "a detached HEAD"
        raise PlanError("other_branch", f"{write} was written on {there}; go back there to undo it, or {_FORGET}")
    if (changes := entry.record.changes()) is None:
        raise PlanError("clash", f"the record of the last write is damaged; {_FORGET}", entry.record.path)
    later = [other for other in _entries(entry.record.root) if other.record.path.name > entry.record.path.name][::-1]
    # The first to be opened is the one that `if_revision` and `revision` are about.
    by_rank = sorted(changes, key=lambda change: (change.path.suffix == ".json", change.before is None))
    files = {
        change.path: workspace.open(workspace.folder / from_folder(_real(workspace.folder), change.path))
        for change in by_rank
    }
    for change in reversed(changes):  # so the file that gains text is again written first
        file, followers = files[change.path], [other for other in later if change.path in other.files]
        try:
            with located(file.path):
                _restore(workspace, file, change, followers)
        except PlanError as error:
            if error.code == "clash":
                error.message = f"cannot undo {write}, as {error.message}; undo the later change first, or {_FORGET}"
            raise


def _restore(workspace: Workspace, file: File, change: FileChange, followers: Sequence[_Entry]) -> None:
    """`followers` are the later writes to the file, oldest first."""
    files = workspace.files
    if file.data == change.before:
        pass  # a crash stopped the write, or an earlier `undo`; or somebody has put it back
    elif file.data != change.after and None in (file.data, change.before, change.after):
        how = "removed" if file.data is None else "made again" if change.after is None else "changed"
        raise PlanError("clash", f"the file has been {how} since")
    elif change.before is None:
        files.remove(file)
    elif change.link is not None:
        files.then(partial(os.symlink, change.link, change.path))
    elif file.data == change.after:
        files.write_exactly(file, change.before, decode(change.before, file.path).text)
        if change.mode is not None:
            files.then(partial(os.chmod, change.path, change.mode))
    else:
        keeps_date = any((other.header.command or "").partition(" ")[0] in _MARKS for other in followers)
        files.write(file, _without(workspace, change, file.decoded, keeps_date))
        if followers:
            files.then(partial(_rebase, workspace, change, followers[0], keeps_date))
    files.then(partial(_remove_if_empty, change.path.parents[: change.new_folders]))


def _without(workspace: Workspace, change: FileChange, current: Decoded, keeps_date: bool) -> str:
    before, after = (decode(data or b"", change.path).text for data in (change.before, change.after))
    if change.path.suffix == ".json":
        text = revert(before, after, current.text, Rules(None, keeps_date))
        try:
            json.loads(text.removeprefix("\ufeff"))
        except ValueError:
            raise PlanError("clash", "the same part of the file has changed since") from None
        return text
    rules = Rules(lambda text: workspace.parse(Decoded(text), change.path), keeps_date, workspace.settings.sync)
    text = revert(before, after, current.text, rules)
    if current.text == after:
        return text
    # What follows from the tasks must be true of both changes' outcome.
    editor, was = PlanEditor(workspace.parse(Decoded(text), change.path)), workspace.parse(current, change.path)
    session_of(editor).sync_phase_summaries(was)
    if rules.is_synced and [task.status for task in editor.plan.tasks] != [task.status for task in was.tasks]:
        editor.sync_fields()
    return editor.text


def _rebase(workspace: Workspace, undone: FileChange, follower: _Entry, keeps_date: bool) -> None:
    """Make the next write's record as if the undone one had never been, so that taking both back leaves no trace."""

    def without(data: bytes | None, keeps_date: bool) -> bytes:
        decoded = decode(data or b"", undone.path)
        return encode(_without(workspace, undone, decoded, keeps_date), decoded.encoding, undone.path)

    with suppress(OSError, PlanError):  # it can still be taken back as it is
        if changes := follower.record.changes():
            at = follower.files.index(undone.path)
            before, after = without(changes[at].before, False), without(changes[at].after, keeps_date)
            changes[at] = changes[at]._replace(before=before, after=after)
            follower.record.rewrite(follower.header, changes)


def _remove_if_empty(folders: Sequence[Path]) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(anchored(path)))
