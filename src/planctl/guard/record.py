"""A session's record, in the user's cache: its plans as they first stood, and what the agent has been told."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from planctl.guard.watch import WATCH_FILE, folders_to_watch, session_folder, stamp
from planctl.model.document import revision_of
from planctl.project.git import git_folder, shared_folder
from planctl.project.git_root import checkout_of
from planctl.storage import atomic
from planctl.storage.lock import locked
from planctl.storage.private import private_folder

_RECORD_FILE = "record.json"
_KEPT_SECONDS = 14 * 24 * 3600
_PATIENCE = 20.0


@dataclass
class Checkout:
    """A work tree that the session has been in, or a project outside git."""

    root: str
    project: str  # the same for all the worktrees of a repository
    folder: str  # where the agent first stood in it
    texts_file: str = ""
    archives: list[str] = field(default_factory=list)  # those that were there already
    head: str | None = None
    last_moves: list[str] = field(default_factory=list)  # the newest entries of HEAD's reflog
    taken_from: list[str] = field(default_factory=list)  # commits whose files came in while HEAD stayed
    open_findings: list[str] = field(default_factory=list)


@dataclass
class Record:
    """Its lists of findings and tasks hold their keys."""

    checkouts: list[Checkout] = field(default_factory=list)
    own_commits: dict[str, list[str]] = field(default_factory=dict)  # each with its parents
    began_read_only: bool = False
    other_plans: list[str] = field(default_factory=list)  # edited, but in no checkout's list
    told: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    finished: list[str] | None = None  # up to the stop gate's last refusal; None before its first


class Session:
    """A record and its files, under their lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.record = _read_record(folder / _RECORD_FILE)
        self._as_saved = asdict(self.record)
        self.last_seen = (stamp(str(folder / WATCH_FILE)) or [0, 0])[1]
        self._watch: dict[str, Any] = {"checkouts": [], "files": {}, "folders": {}}

    def texts_of(self, checkout: Checkout) -> dict[str, str | None]:
        """Its plans as they first stood, by their paths from its root. None is for one that could not be read."""
        texts: dict[str, str | None] = json.loads((self._folder / checkout.texts_file).read_bytes())
        return texts

    def add(self, checkout: Checkout, texts: dict[str, str | None]) -> None:
        checkout.texts_file = self.keep(json.dumps(texts), ".json").name
        self.record.checkouts = [*(one for one in self.record.checkouts if one.root != checkout.root), checkout]

    def keep(self, text: str, suffix: str) -> Path:
        """In a file that lasts as long as the record."""
        path = self._folder / (revision_of(text)[:12] + suffix)
        data = text.encode(errors="surrogateescape")
        if not path.exists() or path.read_bytes() != data:
            atomic.replace(path, data)
        return path

    def watch(self, root: str, names: Iterable[str]) -> None:
        """Call this before reading those files, so that a write in between is seen next time."""
        files = [os.path.normpath(os.path.join(root, name)) for name in names]
        self._watch["files"] |= {file: stamp(file) for file in files}
        self._watch["folders"] |= folders_to_watch(root, files)
        self.visit(root)

    def visit(self, folder: str) -> None:
        """Note that the agent's being in this checkout is no news."""
        self._watch["checkouts"].append(checkout_of(folder))

    def is_watching(self, file: str) -> bool:
        return os.path.realpath(file) in self._watch["files"]

    def save(self) -> None:
        if self.record.checkouts and (record := asdict(self.record)) != self._as_saved:
            atomic.replace(self._folder / _RECORD_FILE, json.dumps(record).encode())
        if self.record.checkouts and self._watch["folders"]:
            atomic.replace(self._folder / WATCH_FILE, json.dumps(self._watch).encode())


@contextmanager
def open_session(name: str | None, *, create: bool = False) -> Iterator[Session | None]:
    """None if it has no record, or can have none. What the block changed is saved, unless it raises."""
    folder = Path(session_folder(name)) if name and private_folder() else None
    if folder and create:
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder and folder.is_dir()):
        yield None
        return
    with locked(folder.resolve(), _PATIENCE):
        session = Session(folder)
        yield session
        session.save()


def _read_record(path: Path) -> Record:
    """One that is damaged counts as none."""
    with suppress(OSError, ValueError, TypeError, LookupError):
        saved = json.loads(path.read_bytes())
        record = Record(**saved | {"checkouts": [Checkout(**one) for one in saved["checkouts"]]})
        record.checkouts = [one for one in record.checkouts if _is_whole(path.with_name(one.texts_file))]
        return record
    return Record()


def _is_whole(kept: Path) -> bool:
    """It is named after its content."""
    return kept.is_file() and revision_of(kept.read_text(encoding="ascii")).startswith(kept.stem)


def project_of_checkout(root: Path) -> str:
    return os.path.realpath(shared_folder(root) or git_folder(root) or root)


def prune_sessions() -> None:
    """Remove the records that have not been used for two weeks."""
    cache = private_folder()
    for folder in cache.glob("sessions/*") if cache else ():
        with suppress(OSError):
            used = max((file.stat().st_mtime for file in folder.iterdir()), default=folder.stat().st_mtime)
            if time.time() - used > _KEPT_SECONDS:
                shutil.rmtree(folder)
