"""One writer at a time for each folder, across processes and threads.

The lock is on the folder, because a rename replaces the file's own inode, and a lock file would show in
`git status`.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.storage.private import private_folder

DEFAULT_TIMEOUT = 30.0
_POLL = 0.01
_held: set[tuple[int, int, Path]] = set()


@contextmanager
def locked(folder: Path, timeout: float) -> Iterator[None]:
    """Hold the lock of a resolved folder. A thread that already holds it goes straight in."""
    holder = (os.getpid(), threading.get_ident(), folder)
    if holder in _held:
        yield
        return
    with ExitStack() as release:
        if not _lock_folder(folder, timeout, release):
            message = f"another writer held the lock for {timeout:g} s; try again, or raise `lock_timeout`"
            raise PlanError("lock_timeout", message)
        _held.add(holder)
        release.callback(_held.discard, holder)
        yield


def is_busy(folder: Path) -> bool:
    with suppress(PlanError), locked(folder, 0):
        return False
    return True


def _lock_folder(folder: Path, timeout: float, release: ExitStack) -> bool:
    if sys.platform == "win32":
        return _lock_file(folder, timeout, release)
    import fcntl

    descriptor, is_over = os.open(folder, os.O_RDONLY), threading.Event()
    release.callback(os.close, descriptor)

    def attempt() -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False

    def queue(twin: int) -> None:
        """The lock that a duplicate gets is the descriptor's own."""
        with suppress(OSError):
            fcntl.flock(twin, fcntl.LOCK_EX)
            if is_over.is_set():
                fcntl.flock(twin, fcntl.LOCK_UN)
        os.close(twin)

    try:
        is_ours = attempt()
    except OSError:  # some network file systems refuse to lock a folder
        return _lock_file(folder, timeout, release)
    # A forked child shares the descriptor, so closing ours would not be enough.
    release.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
    if is_ours or not timeout > 0:
        return is_ours
    # The system serves blocked writers in turn, where polling starves some. A thread is what can block for a set time.
    release.callback(is_over.set)
    waiter = threading.Thread(target=queue, args=[os.dup(descriptor)], daemon=True)
    waiter.start()
    waiter.join(min(timeout, threading.TIMEOUT_MAX))
    return attempt()


def _lock_file(folder: Path, timeout: float, release: ExitStack) -> bool:
    import filelock

    name = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:32]
    home = private_folder()
    lock = filelock.FileLock(home / f"{name}.lock" if home else folder / ".planctl.lock")
    try:
        release.enter_context(lock.acquire(timeout if timeout > 0 else 0, poll_interval=_POLL))
    except filelock.Timeout:
        return False
    return True
