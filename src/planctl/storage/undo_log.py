"""The record of writes that `undo` takes back: a folder with one file for each.

A record is a line of JSON, then each file's bytes before and after, compressed. It is saved as pending before the
files are written, and confirmed after, so a write that a crash cut short can be taken back too.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# The newest are always kept. Older ones stay while they are within both of the other limits.
FEWEST_WRITES, MOST_WRITES, MOST_BYTES = 50, 500, 32 << 20
_WRITTEN, _PENDING = ".write", ".pending"


class FileChange(NamedTuple):
    """None stands for no file. `path` is resolved, but for a link that was removed."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # of a file that was removed
    link: str | None = None  # where it led, if it was a link
    new_folders: int = 0  # how many of the folders above it were made for it


class Header(NamedTuple):
    """`command` is None for a library call, and `branch` outside a repository. `files` are paths from the root."""

    time: str
    command: str | None
    owner: str | None
    branch: str | None
    files: Sequence[str] = ()
    checksums: Sequence[Sequence[int | None]] = ()  # each file's, before and after


class Record(NamedTuple):
    """`path` is the record's own, and `root` the folder that its files are named from."""

    path: Path
    root: Path

    @property
    def is_pending(self) -> bool:
        return self.path.suffix == _PENDING

    def header(self) -> Header | None:
        """None if it is damaged, or gone."""
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError), self.path.open("rb") as stream:
            return Header(**json.loads(stream.readline())["header"])
        return None

    def changes(self) -> list[FileChange] | None:
        """In the order written. None if it is damaged, or gone."""
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError, zlib.error):
            first, _, packed = self.path.read_bytes().partition(b"\n")
            stored, data, changes = json.loads(first), zlib.decompress(packed), []
            start = 0
            for name, (sizes, *rest) in zip(stored["header"]["files"], stored["changes"], strict=True):
                middle = start + (sizes[0] or 0)
                end = middle + (sizes[1] or 0)
                before = None if sizes[0] is None else data[start:middle]
                after = None if sizes[1] is None else data[middle:end]
                changes.append(FileChange(self.file(name), before, after, *rest))
                start = end
            return changes
        return None

    def file(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))

    def confirm(self) -> None:
        os.replace(self.path, self.path.with_suffix(_WRITTEN))

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def rewrite(self, header: Header, changes: Sequence[FileChange]) -> None:
        """It keeps its place among the others."""
        temporary = self.path.with_suffix(".tmp")
        temporary.write_bytes(_packed(self.root, header, changes))
        os.replace(temporary, self.path)


def checksum(data: bytes | None) -> int | None:
    return None if data is None else zlib.crc32(data)


def save(folder: Path, root: Path, header: Header, changes: Sequence[FileChange]) -> Record:
    """Add a pending record, and drop the oldest ones. Its name is its turn, its writer and its size."""
    folder.mkdir(mode=0o700, exist_ok=True)
    names, data = _names(folder), _packed(root, header, changes)
    turn = max(time.time_ns(), int(names[0][:20]) + 1 if names else 0)  # a clock may be put back
    record = Record(folder / f"{turn:020}-{os.getpid()}-{len(data)}{_PENDING}", root)
    try:
        record.path.write_bytes(data)
    except OSError:
        with suppress(OSError):
            record.discard()
        raise
    for name in _surplus(names, len(data)):
        with suppress(OSError):
            os.unlink(folder / name)
    return record


def records_in(folder: Path, root: Path) -> list[Record]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return [Record(folder / name, root) for name in _names(folder) if name.endswith((_WRITTEN, _PENDING))]
    return []


def remove_idle(folders: Iterable[Path], days: int) -> None:
    for folder in folders:
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > days * 86400:
                for record in folder.iterdir():
                    record.unlink()
                folder.rmdir()


def _names(folder: Path) -> list[str]:
    """The newest first."""
    return sorted((name for name in os.listdir(folder) if name[:20].isdecimal()), reverse=True)


def _surplus(names: Sequence[str], size: int) -> Iterator[str]:
    writes = 1
    for name in names:
        own = name.rpartition("-")[2].partition(".")[0]
        size += int(own) if own.isdecimal() else 0
        # The new one may yet come to nothing, so it is not among the fewest.
        if writes > FEWEST_WRITES and (writes >= MOST_WRITES or size > MOST_BYTES):
            yield name
        writes += name.endswith(_WRITTEN) or writes > FEWEST_WRITES


def _packed(root: Path, header: Header, changes: Sequence[FileChange]) -> bytes:
    names = [Path(os.path.relpath(change.path, root)).as_posix() for change in changes]
    versions = [(change.before, change.after) for change in changes]
    header = header._replace(files=names, checksums=[list(map(checksum, pair)) for pair in versions])
    rows = [
        [[None if data is None else len(data) for data in pair], change.mode, change.link, change.new_folders]
        for pair, change in zip(versions, changes, strict=True)
    ]
    packer = zlib.compressobj(level=1)
    body = [packer.compress(data or b"") for pair in versions for data in pair]
    return b"".join([json.dumps({"header": header._asdict(), "changes": rows}).encode(), b"\n", *body, packer.flush()])
