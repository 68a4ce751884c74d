"""Claims: the edits that give a task an owner, and take it away."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from planctl.editors.status import MarkingEditor
from planctl.model.plan.claims import owner_of
from planctl.model.plan.plan import dialect_of
from planctl.model.plan.tags import tags_of
from planctl.model.plan.task import Task, describe
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import readable
from planctl.proof import plan_effects
from planctl.storage import clock
from planctl.writers import style
from planctl.writers.plan import task_lines
from planctl.writers.plan.dialect_syntax import flags_of, status_change
from planctl.writers.plan.places import as_read


class OwningEditor(MarkingEditor):
    def claim(
        self,
        owner: str,
        task: str | Task | None = None,
        *,
        phase: str | int | None = None,
        tag: Iterable[str] | str | None = None,
        not_tag: Iterable[str] | str = (),
        by: str | None = None,
        optional: bool = False,
        force: bool = False,
        steal_after: timedelta | None = None,
        resume: bool = False,
    ) -> Task:
        """Start the first ready task (or `task`) for `owner`. A task and its subtasks have one owner.

        Another owner's task is taken only with `force`, or if their claim is at least `steal_after` old.
        With `resume`, the task that this owner is already working on in this worktree is returned, if there is one;
        or its next subtask, if it has been split.
        """
        from planctl.editors.claim import Claimant
        from planctl.model.plan.choosing import choose

        plan, now, owner = self.plan, self._now(), style.one_line(owner, "owner")
        self._siblings.reserve(plan, for_tasks=True)
        claimant = Claimant(plan, owner, force, None if steal_after is None else _before(now, steal_after))
        own = claimant.own_task(None if task is None else self.task(task), optional) if resume else None
        if own:
            if own.status is Status.IN_PROGRESS and owner_of(own) == owner:
                return own
            chosen = own  # a part of the owner's task, or one that it claimed in another worktree
        elif task is None:
            for taken in claimant.own_elsewhere() if resume else ():
                advice = f"if that is you, `planctl claim {taken.task.ref} --resume` takes it up here"
                self._warn("sibling", f"{taken}; {advice}", taken.task.line)
            chosen = claimant.first_of(choose(plan.find(phase=phase), tag, not_tag, by), optional)
        else:
            chosen = claimant.check(self.task(task))
        tags = {"owner": owner, "claimed": clock.utc_stamp(now)}
        rivals = claimant.rivals(chosen)
        taken_over = [rival for rival in rivals if rival is not chosen and not rival.status.finished]
        losers = [(rival, owner_of(rival)) for rival in rivals]
        losers += [
            (taken.task, taken.owner) for taken in claimant.rivals_elsewhere(chosen) if taken.owner not in (None, owner)
        ]
        with self._all_or_nothing():
            for rival in taken_over:
                self._retag(self.task(rival), None, tags)
            self._retag(self.task(chosen), Status.IN_PROGRESS, tags)
            for lost, loser in dict.fromkeys(losers):
                self.log(readable(f"Reassigned {describe(lost, ' - ')} from {loser} to {owner}"))
                self._warn("reassigned", f"{lost.ref} was held by {loser}", self.task(lost).line)
            return self.task(chosen)

    def release(self, task: str | Task, *, owner: str | None = None, force: bool = False) -> Task:
        """Give a task back: drop its claim, and reopen it if it is in progress. `owner` must be its holder."""
        from planctl.editors.claim import claim_elsewhere, held_error

        found = self.task(task)
        taken = claim_elsewhere(self.plan, found)
        if owner is not None and not force and (taken.owner if taken else owner_of(found)) not in (None, owner):
            raise held_error(taken or found)
        if taken and taken.status is Status.IN_PROGRESS:
            self._warn("sibling", f"{taken}; only a release there, or removing that worktree, frees it", found.line)
        status = Status.PENDING if found.status is Status.IN_PROGRESS else None
        return self._retag(found, status, {"owner": None, "claimed": None})

    def _retag(self, task: Task, status: Status | None, tags: Mapping[str, str | None]) -> Task:
        if tags.get("claimed") and dialect_of(self.plan).has_status_tag:  # the claim says that it is in progress
            tags = {**tags, "status": None} if task.tags.get("status", "").lower() in TAGGED_STATUSES else tags
        elif status and any(status_change(task, status, None)):
            self.set_status(task, status)
            task = self.task(task)
        status = None if status is task.status else status
        splices = [
            *([task_lines.set_status(task, status, is_claim=bool(tags.get("claimed")))] if status else []),
            *task_lines.set_tags(task, tags),
        ]
        if splices:
            written = as_read({**tags_of(task.node.paragraph.children), **tags})
            read = flags_of(dialect_of(self.plan), task.title) | written
            self._apply(splices, plan_effects.task_changed(task, status=status, tags=read))
        self._check_is_editable()
        return self.task(task)


def _before(now: datetime, age: timedelta) -> datetime | None:
    try:
        return now - age
    except OverflowError:
        return None
