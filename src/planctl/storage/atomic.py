"""Replacing or removing one file so that a crash leaves the old file or the new one, whole."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from planctl.storage.in_use import WRITE_PATIENCE, when_free

# The caller holds the folder's lock, so one name serves, and the next write clears what a crash left.
_TEMPORARY = ".planctl.tmp"


def replace(target: Path, data: bytes, last_check: Callable[[], None] = lambda: None) -> None:
    """Put `data` at a resolved path, keeping mode and owner. `last_check` may stop it by raising."""
    temporary = target.with_name(_TEMPORARY)

    def rename() -> None:
        last_check()  # each time: the program that has the file open may be saving it
        os.replace(temporary, target)

    temporary.unlink(missing_ok=True)
    exists = target.exists()
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with open(os.open(temporary, flags, 0o600 if exists else 0o666), "wb") as stream:
            stream.write(data)
            stream.flush()
            if exists:
                _copy_permissions(target, temporary)
            os.fsync(stream.fileno())
        when_free(rename, WRITE_PATIENCE)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    _sync_folder(target.parent)


def remove(target: Path, last_check: Callable[[], None] = lambda: None) -> None:
    def unlink() -> None:
        last_check()
        target.unlink()

    when_free(unlink, WRITE_PATIENCE)
    _sync_folder(target.parent)


def is_read_only(target: Path) -> bool:
    """The mode is checked too, as root may write to anything."""
    return not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK)


def _copy_permissions(source: Path, copy: Path) -> None:
    status = source.stat()
    if sys.platform != "win32":
        for owner in (-1, status.st_uid):  # the group may be ours to set when the owner is not
            with suppress(OSError):
                os.chown(copy, owner, status.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(copy, name, os.getxattr(source, name))
    copy.chmod(stat.S_IMODE(status.st_mode))


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
