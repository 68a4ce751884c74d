"""What a run has under way, kept in git's folder so that the next run can clear up after a kill."""

from __future__ import annotations

import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.runner.processes import end_processes, start_time
from planctl.storage import atomic

MAIN = "checkout"  # its name among the worktrees
_STATE = "state.json"
_GIT_PATIENCE = 20.0  # seconds


@dataclass
class State:
    """`plan` is from the root, and each git folder is from the common one."""

    branch: str
    git_folder: str
    plan: str
    dialect: str | None
    has_ended: bool = False  # in good order, but it had to leave a worktree or a claim
    worktrees: dict[str, str] = field(default_factory=dict)  # each one's git folder; empty while it can hold no work
    claim: list[str] = field(default_factory=list)  # in the checkout itself: the commit, the ref and the owner
    kept: list[str] = field(default_factory=list)


class Record:
    def __init__(self, folder: Path, state: State) -> None:
        self.folder, self.state = folder, state
        self._lock = threading.Lock()
        self.inherited: tuple[int, ...] = ()

    @classmethod
    def create(cls, folder: Path, state: State, ignored: Collection[str]) -> Record:
        folder.mkdir()
        record = cls(folder, state)
        record.save_ignored(MAIN, ignored)
        with record.changing():
            return record

    @classmethod
    def left_in(cls, home: Path) -> Iterator[Record]:
        """The caller holds the lock, so none of these is a living run's."""
        for file in sorted(folder / _STATE for folder in home.iterdir()):
            if not file.exists():  # the kill came before its first write, or after its last
                shutil.rmtree(file.parent, ignore_errors=True)
                continue
            try:
                state = State(**json.loads(file.read_bytes()))
            except (OSError, ValueError, TypeError) as error:
                message = (
                    f"the record of an earlier run cannot be read ({error}); see `git worktree list`, then delete it"
                )
                raise PlanError("bad_json", message, file) from None
            yield cls(file.parent, state)

    @contextmanager
    def changing(self) -> Iterator[State]:
        with self._lock:
            yield self.state
            atomic.replace(self.folder / _STATE, json.dumps(asdict(self.state)).encode())

    def delete(self) -> None:
        atomic.remove(self.folder / _STATE)
        shutil.rmtree(self.folder, ignore_errors=True)

    def save_ignored(self, name: str, paths: Collection[str]) -> None:
        """Apart from the state, as there may be very many."""
        with self._lock:
            atomic.replace(self.folder / f"{name}.ignored", os.fsencode("\0".join(paths)))

    def ignored(self, name: str) -> set[str]:
        with suppress(FileNotFoundError):
            return set(os.fsdecode((self.folder / f"{name}.ignored").read_bytes()).split("\0"))
        return set()

    @contextmanager
    def watching(self) -> Iterator[Callable[[int], None]]:
        """Gives a function that records a process, until the block ends."""
        files: list[Path] = []

        def add(pid: int) -> None:
            if started := start_time(pid):
                files.append(self.folder / f"{pid}.process")
                files[-1].write_text(started)

        try:
            yield add
        finally:
            for file in files:
                file.unlink(missing_ok=True)

    def end_processes(self) -> None:
        end_processes({int(file.stem): file.read_text() for file in self.folder.glob("*.process")})

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Each git command inherits this lock, so that the next run can wait for one that outlived a kill."""
        if sys.platform == "win32":
            yield
            return
        import fcntl

        with open(self.folder / "in-use", "wb") as file:
            deadline = time.monotonic() + _GIT_PATIENCE
            while time.monotonic() < deadline:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except OSError as error:
                    if isinstance(error, BlockingIOError):
                        time.sleep(0.02)
                        continue
                break
            self.inherited = (file.fileno(),)
            try:
                yield
            finally:
                self.inherited = ()
