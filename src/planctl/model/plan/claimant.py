"""Which task an owner may claim, given the claims of others here and in other worktrees."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import TypeVar

from planctl.model.errors import PlanError
from planctl.model.plan.claims import claim_chain, claim_root, claimed_at, holders, owner_of
from planctl.model.plan.plan import Plan, dialect_of, readiness, taken_elsewhere, tasks_under
from planctl.model.plan.progress import dependency_state, why_nothing_is_ready
from planctl.model.plan.select import choose
from planctl.model.plan.task import Task, ancestry
from planctl.model.plan.worktree_claims import WorktreeClaim
from planctl.model.status import Status, in_words
from planctl.model.text import listing

_Held = TypeVar("_Held", Task, WorktreeClaim)


class Claimant:
    def __init__(self, plan: Plan, owner: str, force: bool, stale_before: datetime | None) -> None:
        self._plan = plan
        self._owner = owner
        self._force = force
        self._stale_before = stale_before
        self._rivals = cache(lambda root: [task for task in holders(root) if owner_of(task) != owner])
        self._elsewhere = taken_elsewhere(plan)
        self._rivals_elsewhere: dict[Task, list[WorktreeClaim]] = {}
        for task, taken in self._elsewhere.items():
            if taken.owner not in (None, owner):
                self._rivals_elsewhere.setdefault(claim_root(task), []).append(taken)

    def rivals(self, task: Task) -> list[Task]:
        """The tasks by which other owners hold this one's tree."""
        return self._holding(task, self._rivals)

    def rivals_elsewhere(self, task: Task) -> list[WorktreeClaim]:
        """The task itself, if another worktree has taken it, and those by which others hold its tree there."""
        own = [self._elsewhere[task]] if task in self._elsewhere else []
        # An agent that is at work on a parent there has its parts, even if it goes by the same name as this one.
        above = (self._elsewhere.get(other) for other in ancestry(task)[1:] if owner_of(other) != self._owner)
        own += [taken for taken in above if taken and taken.owner and not taken.status.finished]
        return list(dict.fromkeys([*own, *self._holding(task, lambda root: self._rivals_elsewhere.get(root, []))]))

    def _holding(self, task: Task, of_root: Callable[[Task], list[_Held]]) -> list[_Held]:
        found = list(of_root(claim_root(task)))
        for other in self._kin(task):
            found += [held for held in of_root(other) if not held.status.finished]
        return found

    def _kin(self, task: Task) -> list[Task]:
        """In an outline, a claim on a parent covers its subtasks too, while it lasts."""
        root = claim_root(task)
        related = [*ancestry(root), *tasks_under(self._plan, root.node)] if dialect_of(self._plan).is_outline else []
        return [other for other in related if other is not root]

    def own_task(self, named: Task | None, optional: bool) -> Task | None:
        """The one that this owner is working on here or, if it has since been split, its next part.

        Two agents may go by one name, so a claim in another worktree is taken up only if the task is `named`.
        """
        held = [task for task in self._plan.tasks if self._is_held_here(task)]
        if named:
            return named if named in held or any(taken.task is named for taken in self.own_elsewhere()) else None
        rules = readiness(self._plan)
        for task in held:
            parts = [part for part in rules.numbered_subtasks(task) if not part.status.finished]
            if not any(part in held for part in parts):
                free = (part for part in parts if not self.rivals(part) and not self.rivals_elsewhere(part))
                return next((part for part in free if rules.is_ready(part, optional or task.optional)), task)
        return None

    def own_elsewhere(self) -> list[WorktreeClaim]:
        """What is in progress under this owner's name in other worktrees, and not here."""
        return [
            taken
            for task, taken in self._elsewhere.items()
            if (taken.status, taken.owner) == (Status.IN_PROGRESS, self._owner)
            and claim_elsewhere(self._plan, task)
            and not task.status.finished
            and not self._is_held_here(task)
        ]

    def _is_held_here(self, task: Task) -> bool:
        if task.status is not Status.IN_PROGRESS or owner_of(task) != self._owner:
            return False
        taken, since = self._elsewhere.get(task), claimed_at(task)
        if taken and (taken.status, taken.owner) == (Status.IN_PROGRESS, self._owner):
            return not (since and taken.claimed and taken.claimed > since)
        return not (taken and _is_newer(taken))

    def first_of(self, candidates: Sequence[Task], optional: bool) -> Task:
        rules, candidates = readiness(self._plan), [task for task in candidates if not task.status.finished]
        for task in candidates:
            is_stale = task.status is Status.IN_PROGRESS and task in self.rivals(task) and not rules.waiting_on(task)
            if is_stale or rules.is_ready_here(task, optional):
                here, there = self.rivals(task), self.rivals_elsewhere(task)
                # Force takes the tasks of this worktree's owners; another worktree's only by name.
                if all(map(self._may_take, here)) and all(map(self._has_lapsed, there)):
                    return task
        if not self._plan.next_task:
            reason = why_nothing_is_ready(self._plan)
        else:
            reason = "each ready task is held by another owner, or is left out by the phase or tags"
        raise self._nothing(f"nothing to claim: {reason}", [t for t in candidates if optional or not t.optional])

    def check(self, task: Task) -> Task:
        """The task that the user named, if it may be claimed."""
        for rival in self.rivals(task):
            if not self._may_take(rival):
                raise held_error(rival)
        for taken in () if self._force or task.status.finished else self.rivals_elsewhere(task):
            if not self._has_lapsed(taken):
                raise held_error(taken)
        waiting = [dependency_state(self._plan, name) for name in self._plan.waiting_on(task)]
        if task.status.finished or (not self._force and task.status not in (Status.PENDING, Status.IN_PROGRESS)):
            raise self._nothing(f"{task.ref} is {in_words(task.status)}", [], task.line)
        if waiting and not self._force:
            raise self._nothing(f"{task.ref} waits on {listing(waiting)}", [task], task.line)
        return task

    def _nothing(self, message: str, wanted: Sequence[Task], line: int | None = None) -> PlanError:
        """`work_left` says whether waiting could bring a task."""
        statuses = {self._elsewhere.get(task, task).status for task in wanted}
        work_left = Status.PENDING in statuses or bool(self._stale_before and Status.IN_PROGRESS in statuses)
        return PlanError("nothing_ready", message, line=line).adding(work_left=work_left)

    def _may_take(self, held: Task) -> bool:
        return self._force or self._is_old(claimed_at(held))

    def _has_lapsed(self, taken: WorktreeClaim) -> bool:
        is_work = taken.status is Status.IN_PROGRESS or taken.task.status.finished
        return is_work and self._is_old(taken.claimed)

    def _is_old(self, since: datetime | None) -> bool:
        return bool(self._stale_before and since and since <= self._stale_before)


def next_for(plan: Plan, owner: str | None) -> Task | None:
    """The task that this owner's claim would take; with no owner, the plan's next."""
    with suppress(PlanError):  # there is nothing to claim
        in_order = choose(plan.tasks, None, (), None)
        return Claimant(plan, owner, False, None).first_of(in_order, False) if owner else plan.next_task
    return None


def check_holder(plan: Plan, task: Task, owner: str) -> None:
    """Raise if somebody else now holds the task, here or in another worktree."""
    for held in claim_chain(task):
        latest = claim_elsewhere(plan, held)
        if name := latest.owner if latest else owner_of(held):
            if name != owner:
                raise held_error(latest or held)
            return


def claim_elsewhere(plan: Plan, task: Task) -> WorktreeClaim | None:
    """Another worktree's claim on the task, unless this one's is later."""
    taken = taken_elsewhere(plan).get(task)
    return taken if taken and taken.owner and taken.is_certain and _is_newer(taken) else None


def _is_newer(taken: WorktreeClaim) -> bool:
    """Whether it has overtaken what this copy says: a task that was taken over is claimed in both."""
    ours = claimed_at(taken.task) if owner_of(taken.task) else None
    return not ours or taken.owner == owner_of(taken.task) or bool(taken.claimed and taken.claimed > ours)


def held_error(held: Task | WorktreeClaim) -> PlanError:
    task, state = (
        (held.task, str(held)) if isinstance(held, WorktreeClaim) else (held, f"{held.ref} is held by {owner_of(held)}")
    )
    return PlanError("held", f"{state}; use `force` to override that", line=task.line)
