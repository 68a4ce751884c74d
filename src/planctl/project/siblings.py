"""The copies of a plan in the other worktrees. Each counts for what it has changed since the merge base."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from planctl.model.claims import blocked_because, claimed_at, owner_of
from planctl.model.document import Diagnostic
from planctl.model.elsewhere import Siblings, Taken
from planctl.model.errors import PlanError
from planctl.model.plan import Plan, dialect_of, origin_of, roster, tasks_with_id
from planctl.model.references import PHASE_PREFIX
from planctl.model.roster import Roster
from planctl.model.status import Status
from planctl.model.task import Task
from planctl.parsers.plan import parse_plan, reparse
from planctl.project.locations import archive_folder, markdown_in
from planctl.project.worktrees import Worktree, Worktrees, working_copy
from planctl.storage.encoding import decode


class _Copy(NamedTuple):
    """`commit` is the one that it started from."""

    worktree: Worktree
    commit: str
    plan: Plan


class _Change(NamedTuple):
    """`tasks` are those of `plan`: the worktree's copy, or one of its archives."""

    worktree: Worktree
    plan: Plan
    tasks: list[Task]
    bases: list[Plan]


class Survey:
    """One look at them all. It reads what a question needs, once."""

    def __init__(self, worktrees: Worktrees, name: str, ours: Plan, warnings: list[Diagnostic]) -> None:
        self._worktrees, self._name, self._ours, self._warnings = worktrees, name, ours, warnings
        self._parsed: dict[str, Plan] = {}
        self._taken: WeakKeyDictionary[Roster, dict[Task, Taken]] = WeakKeyDictionary()
        self._compared: dict[tuple[str, ...], list[Task]] = {}
        self._written: dict[str, Counter[object]] = {}

    def learn_from(self, earlier: Survey) -> None:
        """A text that it has parsed and compared need not be again."""
        self._parsed, self._compared, self._written = earlier._parsed, earlier._compared, earlier._written

    @cached_property
    def copies(self) -> list[_Copy]:
        """Where the working copy is gone or cannot be read, the committed one still counts."""
        found: list[tuple[Worktree, str, bytes | None]] = []
        for worktree in self._worktrees.others:
            try:
                data, aside = working_copy(worktree, self._name)
                decode(data or b"", None)
                if data is None and not os.path.isdir(worktree.path):  # a locked one, on a disk that is away
                    self._warn(worktree, "is out of reach, so only what it has committed counts")
            except PlanError as error:
                data, aside = None, []
                self._warn(worktree, f"cannot be read ({error.message}), so only what it has committed counts")
            found += [(worktree, worktree.head, data), *((worktree, commit, None) for commit in aside)]
        committed = self._worktrees.committed([commit for _, commit, data in found if data is None], self._name)
        copies = []
        for worktree, commit, data in found:
            if plan := self._parse(committed[commit] if data is None else data, worktree):
                copies.append(_Copy(worktree, commit, plan))
                if any(problem.code == "conflict-markers" for problem in plan.diagnostics):
                    self._warn(worktree, "is in a merge conflict, so both of its sides count")
        return [copy for copy in copies if copy.plan is not self._ours]

    @cached_property
    def _changes(self) -> list[_Change]:
        bases = self._worktrees.merge_bases(copy.commit for copy in self.copies) if self.copies else {}
        committed = self._worktrees.committed((base for copy in self.copies for base in bases[copy.commit]), self._name)
        changes = []
        for copy in self.copies:
            parsed = (self._parse(committed[commit], copy.worktree) for commit in bases[copy.commit])
            versions = [base for base in parsed if base]
            changes.append(_Change(copy.worktree, copy.plan, self._changed(copy.plan, versions), versions))
            for archive in self._archives_of(copy) if versions else ():
                changes.append(_Change(copy.worktree, archive, _archived(archive, copy.plan, versions), versions))
        return changes

    def _changed(self, plan: Plan, bases: list[Plan]) -> list[Task]:
        """The plan's tasks that are not pending, and whose status or claim is no base's."""
        if (texts := (plan.text, *(base.text for base in bases))) not in self._compared:
            tasks = [task for task in plan.tasks if task.status is not Status.PENDING]
            for base in bases:
                # Most are ruled out by their text.
                here, before = self._written_in(plan), self._written_in(base)
                suspects = [task for task in tasks if here[written := _written(task)] > before[written]]
                pairs = _counterparts(suspects, plan, base)
                tasks = [task for task, old in pairs if old is None or _state(old) != _state(task)]
            self._compared[texts] = tasks
        return self._compared[texts]

    def _written_in(self, plan: Plan) -> Counter[object]:
        if plan.text not in self._written:
            self._written[plan.text] = Counter(_written(t) for t in plan.tasks if t.status is not Status.PENDING)
        return self._written[plan.text]

    def _archives_of(self, copy: _Copy) -> list[Plan]:
        """Those that it has and we have not."""
        path = copy.worktree.path / self._name
        try:
            new = {found.name for found in markdown_in(archive_folder(path))}
            new -= {found.name for found in markdown_in(archive_folder(self._worktrees.root / self._name))}
        except (OSError, PlanError):
            return []
        if not new:
            return []
        from planctl.project.archives import read_archives

        plans, phases = read_archives(path, dialect_of(copy.plan))
        whole = [reparse(copy.plan, archive.text) for archive in plans if archive.path.name in new]
        return whole + [archive.document for archive in phases if archive.path.name in new]

    def new_names(self) -> list[str]:
        def names(plan: Plan) -> set[str]:
            return {*roster(plan).by_id, *(PHASE_PREFIX + number for number in roster(plan).by_phase_number)}

        return [name for change in self._changes for name in names(change.plan).difference(*map(names, change.bases))]

    def taken(self, plan: Plan) -> dict[Task, Taken]:
        """Where several have one task: the one that has finished it, or else claimed it last."""
        if roster(plan) not in self._taken:
            found = [
                _taken(ours, theirs, copy, worktree)
                for worktree, copy, tasks, bases in self._changes
                for theirs, ours in _counterparts(tasks, copy, plan, bases)
                if ours and _state(ours) != _state(theirs)
            ]
            found.sort(key=lambda t: (t.task.line, not t.status.finished, -t.claimed.timestamp() if t.claimed else 0))
            self._taken[roster(plan)] = {task: next(group) for task, group in groupby(found, lambda taken: taken.task)}
        return self._taken[roster(plan)]

    def _parse(self, data: bytes, worktree: Worktree) -> Plan | None:
        try:
            text = decode(data, None).text
            if text != self._ours.text and text not in self._parsed:
                origin = origin_of(self._ours)._replace(path=worktree.path / self._name, siblings=Siblings())
                self._parsed[text] = parse_plan(text, origin, (), roster(self._ours).reader)
        except PlanError as error:
            self._warn(worktree, f"cannot be read ({error.message})")
            return None
        return self._parsed.get(text, self._ours)

    def _warn(self, worktree: Worktree, problem: str) -> None:
        self._warnings.append(Diagnostic("sibling", f"the copy in {worktree.path} {problem}", 0))


def _taken(ours: Task, theirs: Task, copy: Plan, worktree: Worktree) -> Taken:
    reason = blocked_because(copy, theirs) if theirs.status is Status.BLOCKED else None
    return Taken(ours, theirs.status, owner_of(theirs), claimed_at(theirs), worktree.path, worktree.branch, reason)


def _state(task: Task) -> tuple[object, ...]:
    return task.status, owner_of(task), task.tags.get("claimed")


def _written(task: Task) -> object:
    return task.status, task.node.paragraph.text, task.section and task.section.node.heading.title.text


def _archived(archive: Plan, plan: Plan, bases: list[Plan]) -> list[Task]:
    """The archive's tasks that have changed and left the plan since the bases. Any others are an older plan's."""
    tasks = [task for task in archive.tasks if task.status is not Status.PENDING]
    for base in bases:
        gone = Counter((task.id, task.title) for task in base.tasks) - Counter((t.id, t.title) for t in plan.tasks)
        pairs = _counterparts(tasks, archive, base) if gone else ()
        tasks = [task for task, old in pairs if old and (old.id, old.title) in gone and _state(old) != _state(task)]
    return tasks


def _counterparts(
    tasks: list[Task], theirs: Plan, ours: Plan, bases: Sequence[Plan] = ()
) -> Iterator[tuple[Task, Task | None]]:
    """By id and title where both agree; or else as the merge driver would pair them.

    A task that they took and gave a wholly new title is still ours of that id, if ours has the title of the `bases`.
    """

    def is_retitled(mine: Task, other: Task) -> bool:
        before = [old for base in bases for old in tasks_with_id(base, mine.id)] if mine.id else []
        return any(old.title == mine.title and _state(old) != _state(other) for old in before)

    paired: dict[Task, Task] | None = None
    for task in tasks:
        namesakes = tasks_with_id(ours, task.id) if task.id else ()
        if len(namesakes) == 1 and namesakes[0].title == task.title:
            yield task, namesakes[0]
        else:
            from planctl.matching.pairing import paired_tasks

            paired = paired_tasks(ours, theirs, is_retitled) if paired is None else paired
            yield task, paired.get(task)
