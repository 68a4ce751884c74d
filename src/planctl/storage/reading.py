"""Reading a file or stream, within the size limit."""

from pathlib import Path
from typing import BinaryIO

from planctl.model.errors import MAX_FILE_BYTES, PlanError, too_large
from planctl.storage.confinement import check_allowed
from planctl.storage.encoding import Decoded, decode
from planctl.storage.in_use import READ_PATIENCE, when_free


def read_stream(stream: BinaryIO, path: Path | None) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise too_large(path)
    return b"".join(chunks)


def read_bytes(path: Path) -> bytes | None:
    """The file's bytes, or None if it does not exist."""
    check_allowed(path, is_write=False)
    try:
        with when_free(lambda: path.open("rb"), READ_PATIENCE) as stream:
            return read_stream(stream, path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PlanError("read_failed", f"cannot read it: {error.strerror}", path) from None


def read_text(path: Path, missing: str = "no_file") -> Decoded:
    """The file's text. `missing` is the error code for a file that does not exist."""
    data = read_bytes(path)
    if data is None:
        raise PlanError(missing, "no such file", path)
    return decode(data, path)
