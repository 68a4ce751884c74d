"""The results: a change to one task, and all the changes between two sides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planctl.model.plan.task import Task
from planctl.model.status import Status

# The gravest first. The last two are shown, but not counted.
CONCERNS = ("dropped", "not-done", "waived", "rewritten", "reopened", "no-work")
_COUNTED = CONCERNS[:4]
_KEYS = ("path", "subject", "kind", "ref", "title", "line", "before", "after", "concern", "reason")


@dataclass(slots=True)
class TaskChange:
    """`path`, `ref`, `title` and `line` are as on the new side, or on the old side if the task is gone."""

    path: str | None
    subject: str
    kind: str
    ref: str | None
    title: str
    line: int
    before: Any = None
    after: Any = None
    concern: str | None = None
    reason: str | None = None
    note: str | None = None  # what `done` logged
    # A history lets go of these two, as they keep their whole plans in memory.
    old_task: Task | None = field(default=None, repr=False, compare=False)
    new_task: Task | None = field(default=None, repr=False, compare=False)

    @property
    def is_counted(self) -> bool:
        """Whether it fails `diff --check`."""
        return self.concern in _COUNTED and self.reason is None

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _KEYS}


@dataclass(frozen=True, slots=True)
class Diff:
    """`base` is the revision that has the old side, if git does. The changes' paths are from `root`."""

    changes: tuple[TaskChange, ...]
    base: str | None = None
    root: Path = Path()
    warnings: tuple[str, ...] = ()

    @property
    def concerns(self) -> int:
        """How many changes have a concern that counts, and no reason."""
        return sum(change.is_counted for change in self.changes)

    def passes(self, *, strict: bool = False) -> bool:
        """As `diff --check` judges it. With `strict`, any concern fails, even with a reason."""
        return not any(change.concern if strict else change.is_counted for change in self.changes)

    def to_dict(self) -> dict[str, Any]:
        return {"changes": [change.to_dict() for change in self.changes], "concerns": self.concerns}


def is_tick(change: TaskChange) -> bool:
    return change.kind == "status" and change.after == Status.COMPLETED


def tasks_of(change: TaskChange) -> list[Task]:
    """As the old side has it, and as the new side does."""
    return [task for task in (change.old_task, change.new_task) if task]
