"""Who is writing, for the record; and what was written, for a caller that fails afterwards and must say so."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple


class Journal(NamedTuple):
    """`warn` takes what goes wrong once a write is under way. The defaults are those of a library call."""

    saved: list[Path]
    command: str | None = None
    owner: str | None = None
    warn: Callable[[str], None] = lambda message: warnings.warn(message, RuntimeWarning, stacklevel=2)


_journal: ContextVar[Journal] = ContextVar("journal")


@contextmanager
def recording(journal: Journal) -> Iterator[None]:
    token = _journal.set(journal)
    try:
        yield
    finally:
        _journal.reset(token)


def current() -> Journal:
    return _journal.get(Journal([]))


def record(path: Path) -> None:
    current().saved.append(path)
