"""Connect a plan to its copies in other git worktrees, and lock them all for a claim. One worktree runs no git."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.plan.worktree_claims import Siblings, WorktreeClaim
from planctl.project.git import shared_folder
from planctl.project.locations import repository_root
from planctl.storage.atomic import is_read_only
from planctl.storage.lock import is_busy
from planctl.storage.paths import anchored

if TYPE_CHECKING:
    from planctl.project.siblings import Survey
    from planctl.project.worktrees import Worktrees

_Answer = TypeVar("_Answer")
_LOCAL = "use `local` to go on without them, if no other agent works on this plan"


class Shared(Siblings):
    """`lock` holds a folder until the edit is written. Plans that are read together share what git said, in `known`."""

    def __init__(
        self, path: Path, lock: Callable[[Path], None] | None = None, known: dict[Path, Worktrees] | None = None
    ) -> None:
        self.warnings: list[Diagnostic] = []
        self._path = Path(os.path.abspath(anchored(path)))
        self._lock = lock
        self._known = {} if known is None else known
        self._survey: Survey | None = None
        self._earlier: Survey | None = None
        self._is_reserved = self._has_failed = False

    @cached_property
    def _place(self) -> tuple[Path, Path, str] | None:
        """Our worktree's root, git's common folder, and the plan's path in each worktree."""
        path = Path(os.path.realpath(self._path))
        root = repository_root(path.parent)
        common = root and shared_folder(root)
        return (root, common, path.relative_to(root).as_posix()) if root and common else None

    def taken(self, plan: Plan) -> Mapping[Task, WorktreeClaim]:
        return self._asked(plan, lambda survey: survey.taken(plan)) or {}

    def copies(self, plan: Plan) -> Sequence[Plan]:
        return self._asked(plan, lambda survey: [copy.plan for copy in survey.copies]) or ()

    def new_names(self, plan: Plan) -> Sequence[str]:
        return self._asked(plan, lambda survey: survey.new_names()) or ()

    def reserve(self, plan: Plan, *, for_tasks: bool = False) -> None:
        if self._is_reserved or not self._lock or not self._place:
            return
        common = Path(os.path.realpath(self._place[1]))
        try:
            if is_read_only(common):
                raise PermissionError("Permission denied")
            (common / "planctl").mkdir(exist_ok=True)
            # Most copies will be the same under the lock; but not behind a queue, where each writer changes one.
            if not is_busy(common / "planctl"):
                said = len(self.warnings)
                (self.taken if for_tasks else self.copies)(plan)
                del self.warnings[said:]
            self._lock(common / "planctl")
        except OSError as error:
            message = f"cannot write in {common} ({error.strerror or error}), where the worktrees take turns; {_LOCAL}"
            raise PlanError("worktrees_unsafe", message) from None
        # What was read before the lock may be out of date.
        self._is_reserved, self._has_failed, self._known = True, False, {}
        self._earlier, self._survey = self._survey, None

    def _asked(self, plan: Plan, question: Callable[[Survey], _Answer]) -> _Answer | None:
        if self._place is None or self._has_failed:
            return None
        if self._survey is None:
            from planctl.project.siblings import Survey  # imports all of matching, which one worktree never needs
            from planctl.project.worktrees import Worktrees

            root, _, name = self._place
            self._survey = Survey(self._known.setdefault(root, Worktrees(root)), name, plan, self.warnings)
            if self._earlier:
                self._survey.learn_from(self._earlier)
        try:
            if self._is_reserved:
                self._known[self._place[0]].check_is_seen()
            return question(self._survey)
        except PlanError as error:
            if self._is_reserved:
                raise PlanError("worktrees_unsafe", f"{error.message}; {_LOCAL}") from None
            self._has_failed = True
            self.warnings.append(Diagnostic("sibling", f"other worktrees are not counted: {error.message}", 0))
            return None
