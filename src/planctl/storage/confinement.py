"""Keeping a caller's reads and writes to the places that it allows. It is checked here, so that no path is missed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Check = Callable[[Path, bool], None]  # takes a path and whether it is to be written, and raises to refuse it

_check: ContextVar[Check | None] = ContextVar("check", default=None)


@contextmanager
def confined(check: Check | None) -> Iterator[None]:
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def check_allowed(path: Path, is_write: bool) -> None:
    if check := _check.get():
        with confined(None):  # it may have to read files to decide
            check(path, is_write)
