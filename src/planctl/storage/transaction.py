"""The write path: lock, read, stage, check everything, then write each file in the order staged."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from planctl.model.errors import MAX_FILE_BYTES, PlanError, located, too_large
from planctl.storage import atomic, journal
from planctl.storage.confinement import check_allowed
from planctl.storage.encoding import Decoded, decode, encode
from planctl.storage.lock import locked
from planctl.storage.paths import anchored
from planctl.storage.reading import read_bytes
from planctl.storage.undo_log import FileChange

# Surrounds a commit. It takes the path of the first file as it was named, and the changes.
Recorder = Callable[[Path, Sequence[FileChange]], AbstractContextManager[object]]


class File(NamedTuple):
    """A file as it was when opened. `data` is None if it did not exist."""

    path: Path
    target: Path
    data: bytes | None
    decoded: Decoded

    @property
    def exists(self) -> bool:
        return self.data is not None

    @property
    def text(self) -> str:
        return self.decoded.text


class _Write(NamedTuple):
    file: File
    text: str | None
    data: bytes | None
    is_checked: bool = True  # refused if the file is no longer as it was read

    def check_unchanged(self) -> None:
        """Text editors ignore locks, so look again just before the rename."""
        if self.is_checked and read_bytes(self.file.path) != self.file.data:
            message = "another program changed the file during this edit; its version is kept, so try again"
            raise PlanError("changed", message, self.file.path)

    def as_change(self) -> FileChange:
        path, target, before, _ = self.file
        if self.data is not None:
            new_folders = sum(1 for _ in takewhile(lambda folder: not os.path.exists(folder), target.parents))
            return FileChange(target, before, self.data, new_folders=new_folders)
        with _failures(path):
            link = os.readlink(path) if path.is_symlink() else None
            name = Path(os.path.realpath(anchored(path).parent), path.name)
            return FileChange(name, before, None, stat.S_IMODE(path.stat().st_mode), link)


class Transaction:
    """Holds the locks and the staged bytes. Every write of a plan, archive or state file passes `_commit`."""

    def __init__(self, locks: ExitStack, lock_timeout: float) -> None:
        self.recorder: Recorder | None = None
        self._locks = locks
        self._held: dict[Path, ExitStack] = {}
        self._lock_timeout = lock_timeout
        self._steps: list[_Write | Callable[[], object]] = []
        self._staged: set[Path] = set()
        self._numbers: dict[Path, Iterator[int]] = {}  # for each new file's stem, those not yet tried

    def lock(self, *folders: Path) -> None:
        """Lock these before any file is read. Every writer waits for folders in one order, so none can deadlock."""
        for folder in sorted(Path(os.path.realpath(anchored(folder))) for folder in folders):
            with _failures(folder):
                if folder.is_dir():
                    self._lock(folder)

    def lock_last(self, folder: Path) -> None:
        """One that every writer takes after all its others, so it needs no place in their order."""
        self._locks.enter_context(locked(folder, self._lock_timeout))

    def open(self, path: Path, missing: str | None = None, *, raw: bool = False) -> File:
        """Lock and read a file. `missing` is the error code if it must exist; `raw` takes any bytes."""
        check_allowed(path, is_write=True)
        target = Path(os.path.realpath(anchored(path)))
        with _failures(path):
            if target.exists() and not target.is_file():
                raise PlanError("write_failed", "not a regular file")
            if target.parent.is_dir():
                self._lock(target.parent)
        data = read_bytes(path)
        if data is None and missing:
            raise PlanError(missing, "no such file", path)
        return File(
            path, target, data, Decoded((data or b"").decode(errors="replace")) if raw else decode(data or b"", path)
        )

    def write(self, file: File, text: str, encoding: str | None = None) -> None:
        """Stage new text, in the file's own encoding unless another is given."""
        self.write_exactly(file, encode(text, encoding or file.decoded.encoding, file.path), text)

    def write_exactly(self, file: File, data: bytes, text: str) -> None:
        """Stage bytes, which read as `text`."""
        if len(data) > MAX_FILE_BYTES:
            raise too_large(file.path)
        if data == file.data:
            return
        with _failures(file.path):
            if file.exists and file.target.exists() and atomic.is_read_only(file.target):
                raise PlanError("read_only", "the file is read-only")
        self._steps.append(_Write(file, text, data))
        self._staged.add(file.path)

    def overwrite(self, target: Path, data: bytes) -> None:
        """Stage bytes for a file that exists, at a resolved path, with no limit on size and no decoding."""
        self.lock(target.parent)
        if atomic.is_read_only(target):
            raise PlanError("read_only", "the file is read-only", target)
        old = File(target, target, target.read_bytes(), Decoded(""))
        self._steps.append(_Write(old, "", data, is_checked=False))

    def create(self, folder: Path, stem: str, suffix: str, text: str, encoding: str) -> Path:
        """Stage a new file. If the name is taken, a number is added to it: nothing is overwritten."""
        numbers = self._numbers.setdefault(folder / stem, count(1))
        paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in numbers)
        path = next(path for path in paths if path not in self._staged and not os.path.lexists(path))
        self.write(self.open(path), text, encoding)
        return path

    def remove(self, file: File) -> None:
        """Stage a deletion. As with `rm`, the folder's permissions decide, not the file's."""
        if file.exists:
            self._steps.append(_Write(file, None, None))

    def then(self, action: Callable[[], object]) -> None:
        """Run `action` after what is staged so far. If it raises, later steps are not taken."""
        self._steps.append(action)

    def changes(self) -> list[tuple[Path, str | None, str | None]]:
        """Each staged file's path, old text and new text; None stands for no file."""
        return [(w.file.path, w.file.text if w.file.exists else None, w.text) for w in self._writes()]

    def _writes(self) -> list[_Write]:
        return [step for step in self._steps if isinstance(step, _Write)]

    def _lock(self, folder: Path) -> None:
        if folder in self._held:
            return
        later = sorted(held for held in self._held if held > folder)
        try:
            self._take(folder, 0 if later else self._lock_timeout)
        except PlanError:
            if not later:
                raise
            # Out of order, and busy: step back. If a file changes meanwhile, the commit finds that.
            for held in later:
                self._held.pop(held).close()
            for wanted in (folder, *later):
                self._take(wanted, self._lock_timeout)

    def _take(self, folder: Path, timeout: float) -> None:
        holder = self._locks.enter_context(ExitStack())
        holder.enter_context(locked(folder, timeout))
        self._held[folder] = holder

    def _commit(self) -> None:
        writes = self._writes()
        for write in writes:
            write.check_unchanged()
        recorder = self.recorder if writes else None
        with recorder(writes[0].file.path, [write.as_change() for write in writes]) if recorder else nullcontext():
            for step in self._steps:
                if isinstance(step, _Write):
                    self._write(step)
                else:
                    step()

    def _write(self, write: _Write) -> None:
        file = write.file
        with _failures(file.path):
            if write.data is None:
                atomic.remove(file.path, write.check_unchanged)
            else:
                make_folder(file.target.parent)
                self._lock(file.target.parent)
                atomic.replace(file.target, write.data, write.check_unchanged)
        journal.record(file.path)


@contextmanager
def transaction(lock_timeout: float, dry_run: bool = False) -> Iterator[Transaction]:
    """Commit what the block stages, unless it raises."""
    with ExitStack() as locks:
        files = Transaction(locks, lock_timeout)
        yield files
        if not dry_run:
            files._commit()


def make_folder(folder: Path) -> None:
    with _failures(folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _failures(path: Path) -> Iterator[None]:
    with located(path):
        try:
            yield
        except OSError as error:
            raise PlanError("write_failed", f"cannot write it: {error.strerror or error}") from None
