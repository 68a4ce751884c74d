"""Which files were written, for a caller that fails afterwards and must say what was saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_saved: ContextVar[list[Path]] = ContextVar("saved")


@contextmanager
def recording(saved: list[Path]) -> Iterator[None]:
    token = _saved.set(saved)
    try:
        yield
    finally:
        _saved.reset(token)


def record(path: Path) -> None:
    _saved.get([]).append(path)
