"""Write both sides as one conflict if the merge driver fails: git would otherwise leave only ours."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from planctl.merge.lines import Conflict
from planctl.merge.markers import Markers
from planctl.model.errors import PlanError
from planctl.model.text import BOM, is_open_ended
from planctl.storage.encoding import decode, encode
from planctl.storage.transaction import transaction
from planctl.writers import style

# By hand, these say that the file must not be written, or that the command was mistyped.
_REFUSALS = ("bad_value", "changed", "doubtful", "lock_timeout", "no_file", "read_only")
_GITS_OWN = ".merge_file_"


@contextmanager
def both_sides_on_failure(ours: Path, theirs: Path, marker_size: int) -> Iterator[None]:
    """If the block fails, replace `ours` with one conflict that holds both files, whole. The failure is raised."""
    try:
        yield
    except Exception as error:
        is_gits = ours.name.startswith(_GITS_OWN)
        is_refusal = isinstance(error, PlanError) and error.code in _REFUSALS
        with suppress(OSError, PlanError):
            if (is_gits or not is_refusal) and ours.is_file() and theirs.is_file():
                data = _conflict(ours.read_bytes(), theirs.read_bytes(), Markers(marker_size))
                _save(ours.resolve(), data, is_gits)
                if isinstance(error, PlanError):
                    error.message += "; both versions are kept, as one conflict"
        raise


def _conflict(ours: bytes, theirs: bytes, markers: Markers) -> bytes:
    try:
        mine, yours = decode(ours, None), decode(theirs, None)
        text = _marked(mine.text.removeprefix(BOM), yours.text.removeprefix(BOM), markers)
        return encode(BOM * mine.text.startswith(BOM) + text, mine.encoding, None)
    except PlanError:  # not text, or not in one encoding: keep the bytes
        return _marked(ours.decode("latin-1"), theirs.decode("latin-1"), markers).encode("latin-1")


def _marked(ours: str, theirs: str, markers: Markers) -> str:
    newline = style.newline_at(ours, 0)
    return markers.text([Conflict(*(text + newline * is_open_ended(text) for text in (ours, theirs)))], newline)


def _save(path: Path, data: bytes, is_gits: bool) -> None:
    """The lock may be what failed, and nobody else knows of git's own copy, so that one is written directly."""
    if is_gits:
        path.write_bytes(data)
    else:
        with transaction(lock_timeout=5) as files:
            files.overwrite(path, data)
