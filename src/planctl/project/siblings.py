"""Compare a plan with its copies in other worktrees, to find what each has changed since the merge base."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from planctl.matching.lineage import Lineage
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.claims import claimed_at, owner_of
from planctl.model.plan.plan import Plan, dialect_of, origin_of, task_index
from planctl.model.plan.progress import blocked_because
from planctl.model.plan.section import heading_text
from planctl.model.plan.task import Task
from planctl.model.plan.task_index import TaskIndex
from planctl.model.plan.worktree_claims import MaybeTaken, Siblings, WorktreeClaim
from planctl.model.status import Status
from planctl.parsers.plan import parse_plan, reparse
from planctl.project.archives import archive_folder, read_archives
from planctl.project.locations import markdown_in
from planctl.project.worktrees import Worktree, Worktrees, renames, working_copy
from planctl.storage.encoding import decode


class _Copy(NamedTuple):
    """`commit` is the one that it started from, and `name` its path in the worktree."""

    worktree: Worktree
    commit: str
    name: str
    plan: Plan


class _Change(NamedTuple):
    """`tasks` are those of `plan`: the copy itself, or one of its archives."""

    copy: _Copy
    plan: Plan
    tasks: list[Task]
    bases: list[Plan]


class Survey:
    """One look at them all. It reads what a question needs, once."""

    def __init__(self, worktrees: Worktrees, name: str, ours: Plan, warnings: list[Diagnostic]) -> None:
        self._worktrees, self._name, self._ours, self._warnings = worktrees, name, ours, warnings
        self._parsed: dict[str, Plan] = {}
        self._taken: WeakKeyDictionary[TaskIndex, dict[Task, WorktreeClaim]] = WeakKeyDictionary()
        self._lineages: dict[tuple[TaskIndex, TaskIndex], Lineage] = {}
        self._written: dict[str, Counter[object]] = {}

    def learn_from(self, earlier: Survey) -> None:
        """A text that it has parsed and compared need not be again."""
        self._parsed, self._lineages, self._written = earlier._parsed, earlier._lineages, earlier._written
        self._worktrees.learn_from(earlier._worktrees)

    @cached_property
    def copies(self) -> list[_Copy]:
        """Where the working copy is gone or cannot be read, the committed one still counts."""
        found: list[tuple[Worktree, str, str, bytes | None]] = []
        for worktree in self._worktrees.others:
            name = self._name
            try:
                data, aside = working_copy(worktree, name)
                if data is None and (name := self._name_in(worktree)) != self._name:
                    data, aside = working_copy(worktree, name)
                decode(data or b"", None)
                if data is None and not os.path.isdir(worktree.path):  # a locked one, on a disk that is away
                    self._warn(worktree, "is out of reach, so only what it has committed counts")
            except PlanError as error:
                data, aside = None, []
                self._warn(worktree, f"cannot be read ({error.message}), so only what it has committed counts")
            found += [(worktree, worktree.head, name, data), *((worktree, commit, name, None) for commit in aside)]
        committed = self._worktrees.files((commit, name) for _, commit, name, data in found if data is None)
        copies = []
        for worktree, commit, name, data in found:
            if plan := self._parse(committed[commit, name] if data is None else data, worktree):
                copies.append(_Copy(worktree, commit, name, plan))
                if any(problem.code == "conflict-markers" for problem in plan.diagnostics):
                    self._warn(worktree, "is in a merge conflict, so both of its sides count")
        return [copy for copy in copies if copy.plan is not self._ours]

    def _name_in(self, worktree: Worktree) -> str:
        """The plan's path in a worktree that has nothing at ours: either of the two may have moved it."""
        bases = self._worktrees.merge_bases(other.head for other in self._worktrees.others)[worktree.head]
        if not bases or not os.path.isdir(worktree.path):
            return self._name
        name, data = self._bases([bases[0]])[bases[0]]
        if not data or os.path.exists(worktree.path / name):
            return name
        return renames(self._worktrees, worktree.path, bases[0]).get(name, name)

    def _bases(self, commits: list[str]) -> dict[str, tuple[str, bytes]]:
        """The plan's path and bytes in each of these commits of ours."""
        found = self._worktrees.files((commit, self._name) for commit in commits)
        names = dict.fromkeys(commits, self._name)
        for commit in (commit for commit in names if not found[commit, self._name]):
            moved = renames(self._worktrees, self._worktrees.root, commit)
            names[commit] = next((old for old, new in moved.items() if new == self._name), self._name)
        found |= self._worktrees.files(place for place in names.items() if place not in found)
        return {commit: (name, found[commit, name]) for commit, name in names.items()}

    @cached_property
    def _changes(self) -> list[_Change]:
        bases = self._worktrees.merge_bases(copy.commit for copy in self.copies) if self.copies else {}
        committed = self._bases([base for copy in self.copies for base in bases[copy.commit]])
        changes = []
        for copy in self.copies:
            parsed = (self._parse(committed[commit][1], copy.worktree) for commit in bases[copy.commit])
            versions = [base for base in parsed if base]
            changes.append(_Change(copy, copy.plan, self._changed(copy.plan, versions), versions))
            for archive in self._archives_of(copy) if versions else ():
                changes.append(_Change(copy, archive, self._archived(archive, copy.plan, versions), versions))
        return changes

    def _lineage(self, old: Plan, new: Plan) -> Lineage:
        if (key := (task_index(old), task_index(new))) not in self._lineages:
            self._lineages[key] = Lineage(old, new)
        return self._lineages[key]

    def _origins(self, task: Task, plan: Plan, base: Plan) -> list[Task]:
        return self._lineage(base, plan).predecessors(task, is_claimed=bool(owner_of(task)))

    def _changed(self, plan: Plan, bases: list[Plan]) -> list[Task]:
        """The plan's tasks that are not pending, and whose status or claim may be no base's."""
        tasks = [task for task in plan.tasks if task.status is not Status.PENDING]
        for base in bases:
            # Most are ruled out by their text.
            here, before = self._written_in(plan), self._written_in(base)
            suspects = [task for task in tasks if here[written := _written(task)] > before[written]]
            tasks = [task for task in suspects if {*map(_state, self._origins(task, plan, base))} != {_state(task)}]
        return tasks

    def _archived(self, archive: Plan, plan: Plan, bases: list[Plan]) -> list[Task]:
        """The archive's tasks that have changed and left the plan since the bases. Any others are an older plan's."""
        tasks = [task for task in archive.tasks if task.status is not Status.PENDING]
        for base in bases:
            gone = Counter((task.id, task.title) for task in base.tasks) - Counter((t.id, t.title) for t in plan.tasks)
            pairs = [(task, old) for task in tasks for old in self._origins(task, archive, base)] if gone else []
            changed = (task for task, old in pairs if (old.id, old.title) in gone and _state(old) != _state(task))
            tasks = list(dict.fromkeys(changed))
        return tasks

    def _written_in(self, plan: Plan) -> Counter[object]:
        if plan.text not in self._written:
            self._written[plan.text] = Counter(_written(t) for t in plan.tasks if t.status is not Status.PENDING)
        return self._written[plan.text]

    def _archives_of(self, copy: _Copy) -> list[Plan]:
        """Those that it has and we have not."""
        path = copy.worktree.path / copy.name
        try:
            new = {found.name for found in markdown_in(archive_folder(path))}
            new -= {found.name for found in markdown_in(archive_folder(self._worktrees.root / self._name))}
        except (OSError, PlanError):
            return []
        if not new:
            return []
        plans, phases = read_archives(path, dialect_of(copy.plan))
        whole = [reparse(copy.plan, archive.text) for archive in plans if archive.path.name in new]
        return whole + [archive.document for archive in phases if archive.path.name in new]

    def new_names(self) -> list[str]:
        def names(plan: Plan) -> set[str]:
            return {*task_index(plan).by_id, *(PHASE_PREFIX + number for number in task_index(plan).by_phase_number)}

        return [name for change in self._changes for name in names(change.plan).difference(*map(names, change.bases))]

    def taken(self, plan: Plan) -> dict[Task, WorktreeClaim]:
        """Where several have one task: the one that has finished it, or else claimed it last."""
        if task_index(plan) not in self._taken:
            found = [taken for change in self._changes for taken in self._taken_by(change, plan)]
            found.sort(key=_precedence)
            self._taken[task_index(plan)] = {
                task: next(group) for task, group in groupby(found, lambda taken: taken.task)
            }
        return self._taken[task_index(plan)]

    def _taken_by(self, change: _Change, plan: Plan) -> Iterator[WorktreeClaim]:
        found = {task: self._counterparts(task, change, plan) for task in change.tasks}
        found = {task: ours for task, ours in found.items() if any(_state(one) != _state(task) for one in ours)}
        merged = self._merged(list(found), change) if found else set()
        worktree = change.copy.worktree
        for task, candidates in found.items():
            reason = blocked_because(change.plan, task) if task.status is Status.BLOCKED else None
            state = task.status, owner_of(task), claimed_at(task), worktree.path, worktree.branch, reason
            if task in merged:
                continue
            if len(candidates) == 1:
                yield WorktreeClaim(candidates[0], *state)
            elif not (owner_of(task) and _state(task) in map(_state, candidates)):
                yield from (MaybeTaken(ours, *state) for ours in candidates if ours.status is Status.PENDING)

    def _counterparts(self, task: Task, change: _Change, plan: Plan) -> list[Task]:
        """The tasks of `plan` that one of theirs may be. It is traced back to the base, and from there to ours."""
        is_claimed = bool(owner_of(task))
        for base in change.bases:
            if origins := [old for old in self._origins(task, change.plan, base) if _state(old) != _state(task)]:
                lineage = self._lineage(base, plan)
                return list(dict.fromkeys(ours for old in origins for ours in lineage.successors(old, is_claimed)))
        # It is newer than the bases, so we have it only if it came by another way, such as a squash.
        found = self._lineage(change.plan, plan).successors(task)
        if not change.bases:  # the two may be different plans, whose ids mean nothing to each other
            return [ours for ours in found if ours.title == task.title]
        return [ours for ours in found if not any(self._lineage(b, plan).is_carried_over(ours) for b in change.bases)]

    def _merged(self, tasks: list[Task], change: _Change) -> set[Task]:
        """Those that a commit of ours has had just as they are there.

        A squash, a rebase or a cherry-pick brings their changes and leaves the merge base where it was.
        """
        copy, worktrees = change.copy, self._worktrees
        bases, names = worktrees.merge_bases([copy.commit])[copy.commit], dict.fromkeys([self._name, copy.name])
        ours = worktrees.history(worktrees.head, bases, names) if bases and copy.commit not in bases else []
        if not ours:
            return set()
        files = worktrees.files((commit.name, name) for commit in ours for name in names)
        merged = set()
        for task in tasks:
            seen = [(commit, name) for commit in ours for name in names if _may_have(files[commit.name, name], task)]
            if seen and "claimed" not in task.tags:
                # Both sides may have set this status. It is theirs only if they have committed it, and began first.
                place = copy.commit, copy.name
                is_committed = change.plan is not copy.plan or _may_have(worktrees.files([place])[place], task)
                theirs = worktrees.history(copy.commit, bases, names) if is_committed else []
                seen = [(commit, name) for commit, name in seen if any(t.authored <= commit.committed for t in theirs)]
            for commit, name in seen:
                version = self._parse(files[commit.name, name], copy.worktree)
                if version and _state(task) in map(_state, self._counterparts(task, change, version)):
                    merged.add(task)
                    break
        return merged

    def _parse(self, data: bytes, worktree: Worktree) -> Plan | None:
        try:
            text = decode(data, None).text
            if text != self._ours.text and text not in self._parsed:
                origin = origin_of(self._ours)._replace(path=worktree.path / self._name, siblings=Siblings())
                self._parsed[text] = parse_plan(text, origin, (), task_index(self._ours).reader)
        except PlanError as error:
            self._warn(worktree, f"cannot be read ({error.message})")
            return None
        return self._parsed.get(text, self._ours)

    def _warn(self, worktree: Worktree, problem: str) -> None:
        self._warnings.append(Diagnostic("sibling", f"the copy in {worktree.path} {problem}", 0))


def _precedence(taken: WorktreeClaim) -> tuple[object, ...]:
    claimed = taken.claimed.timestamp() if taken.claimed else 0
    return taken.task.line, not taken.is_certain, not taken.status.finished, -claimed


def _state(task: Task) -> tuple[object, ...]:
    return task.status, owner_of(task), task.tags.get("claimed")


def _written(task: Task) -> object:
    return task.status, task.node.paragraph.text, task.section and heading_text(task.section).text


def _may_have(data: bytes, task: Task) -> bool:
    """Whether a line has the task's marker with its claim or title. This spares parsing most of a history."""
    try:
        text = decode(data, None).text
    except PlanError:
        return False
    sign = task.tags.get("claimed") or task.title[:20]
    if task.node.form:  # its status may come after its title, or on another line
        return (
            task.node.checkbox.text in text
            and (task.tags.get("claimed") or task.node.paragraph.text.strip()[:20]) in text
        )
    lines = (
        text[text.rfind("\n", 0, found.start()) + 1 : found.start()] for found in re.finditer(re.escape(sign), text)
    )
    return any(task.node.checkbox.text in line for line in lines)
