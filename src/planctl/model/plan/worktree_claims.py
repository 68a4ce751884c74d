"""WorktreeClaim: a task that another git worktree has claimed, started, blocked or finished."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from planctl.model.document import Diagnostic
from planctl.model.plan.task import Task
from planctl.model.status import Status, in_words

if TYPE_CHECKING:
    from planctl.model.plan.plan import Plan


class WorktreeClaim(NamedTuple):
    """`task` is ours. The rest is what it has become there."""

    task: Task
    status: Status
    owner: str | None
    claimed: datetime | None
    worktree: Path
    branch: str | None
    reason: str | None = None  # why it is blocked

    @property
    def is_certain(self) -> bool:
        return not isinstance(self, MaybeTaken)

    @property
    def place(self) -> str:
        return f"on branch {self.branch} ({self.worktree})" if self.branch else f"in {self.worktree}"

    def __str__(self) -> str:
        by = f", {'by' if self.status.finished else 'held by'} {self.owner}," if self.owner else ""
        verb = "is" if self.is_certain else "may be the task that is"
        return f"{self.task.ref} {verb} {in_words(self.status)}{by} {self.place}"

    def to_dict(self) -> dict[str, Any]:
        where = {"worktree": str(self.worktree), "branch": self.branch}
        return {"ref": self.task.ref, "status": self.status.value, "owner": self.owner, **where}


class MaybeTaken(WorktreeClaim):
    """`task` is one of several that the task there may be."""


class Siblings:
    """This one stands for a plan that has no other copies."""

    warnings: Sequence[Diagnostic] = ()

    def taken(self, plan: Plan) -> Mapping[Task, WorktreeClaim]:
        return {}

    def copies(self, plan: Plan) -> Sequence[Plan]:
        """Those that differ from ours."""
        return ()

    def new_names(self, plan: Plan) -> Sequence[str]:
        """The ids, and the phases as `phase:2`, that they have added."""
        return ()

    def reserve(self, plan: Plan, *, for_tasks: bool = False) -> None:
        """From now until the edit is written, no other worktree hands out a task or a number.

        `for_tasks` says that `taken` will be asked, so that it can be prepared before others have to wait.
        """
