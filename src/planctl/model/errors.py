"""The one exception that planctl raises, and the limits that it enforces."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_NESTING = 100
MAX_TASKS = 200_000  # with a plan's other blocks: as many as an edit can hold twice over in 1 GiB
LONG_TEXT, MAX_TASKS_IN_LONG_TEXT = 12_000_000, 50_000
MAX_YAML_CHARS = 256 * 1024


class PlanError(Exception):
    """A failure with a stable `code`, and a `path` and `line` where they are known."""

    def __init__(self, code: str, message: str, path: Path | None = None, line: int | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.path = path
        self.line = line
        self.data: dict[str, object] = {}  # more keys for its JSON

    def adding(self, **data: object) -> PlanError:
        self.data |= data
        return self

    def __str__(self) -> str:
        return place(self.path, self.line) + self.message


def place(path: Path | None, line: int | None) -> str:
    """The `file:line: ` that starts a message."""
    if path is None:
        return f"line {line}: " if line else ""
    return f"{path}:{line}: " if line else f"{path}: "


@contextmanager
def located(path: Path | None) -> Iterator[None]:
    """Name `path` in errors from code that only sees text."""
    try:
        yield
    except PlanError as error:
        error.path = error.path or path
        raise


def too_deep(line: int | None) -> PlanError:
    return PlanError("too_deep", f"nesting is deeper than the limit of {MAX_NESTING} levels", line=line)


def too_large(path: Path | None) -> PlanError:
    return PlanError("too_large", f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB a file", path)


def task_limit(text: str) -> int:
    """Python may hold text that is not ASCII in four bytes a character, which leaves less room for tasks."""
    return MAX_TASKS if len(text) <= LONG_TEXT or text.isascii() else MAX_TASKS_IN_LONG_TEXT


def too_many_tasks(limit: int, line: int) -> PlanError:
    message = f"more than the limit of {limit:,} tasks, log entries, headings and other blocks; split the plan"
    return PlanError("too_large", message, line=line)
