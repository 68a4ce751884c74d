"""Task statuses, and counts of them."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from planctl.model.extended_tuple import ExtendedTuple


class Status(StrEnum):
    PENDING = "pending"
    COMPLETED = "completed"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"

    @property
    def marker(self) -> str:
        """The character between the brackets in a devloop plan."""
        return USUAL_MARKERS.get(self, "?")[0]

    @property
    def finished(self) -> bool:
        return self is Status.COMPLETED or self is Status.SKIPPED


USUAL_MARKERS = {
    Status.PENDING: " ",
    Status.COMPLETED: "xX",
    Status.IN_PROGRESS: "~",
    Status.BLOCKED: "!",
    Status.SKIPPED: "-",
}


class _Counts(NamedTuple):
    total: int
    completed: int
    pending: int
    in_progress: int
    blocked: int
    skipped: int
    unknown: int


class Counts(ExtendedTuple, _Counts):
    """`optional` is how many optional tasks are still open. It is no part of the tuple, which callers unpack."""

    optional: int = 0

    @property
    def outstanding(self) -> int:
        """How many required tasks are open."""
        return self.total - self.done - self.optional

    @property
    def percent(self) -> int:
        """The share of completed tasks, rounded down. Skipped tasks do not raise it."""
        return self.completed * 100 // self.total if self.total else 0

    @property
    def done(self) -> int:
        return self.completed + self.skipped


def in_words(status: Status) -> str:
    return status.value.replace("_", " ")


def count(statuses: Iterable[Status]) -> Counts:
    tally = Counter(statuses)
    return Counts(tally.total(), **{status.value: tally[status] for status in Status})


def progress_bar(percent: int, cells: int = 10) -> str:
    filled = percent * cells // 100
    return "█" * filled + "░" * (cells - filled)


# Those that a `status` tag may give to an open checkbox.
TAGGED_STATUSES = (Status.IN_PROGRESS, Status.BLOCKED, Status.SKIPPED)
