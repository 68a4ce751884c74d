"""Decide whether a task is ready to start, and if not, what it waits on."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from planctl.model.dependencies.references import phase_named, split_letter
from planctl.model.dependencies.stages import Stage, Stages
from planctl.model.plan.phase import is_declared_finished
from planctl.model.plan.roadmap import closed_phases
from planctl.model.plan.section import (
    Section,
    heading_text,
    is_optional_section,
    is_phase,
    is_title,
    lineage,
    phase_number,
    section_key,
)
from planctl.model.plan.task import Task, ancestry, phase_section
from planctl.model.plan.task_index import TaskIndex
from planctl.model.plan.worktree_claims import WorktreeClaim
from planctl.model.status import Status
from planctl.model.text import number_key

Holder = Task | Section


class Archived(NamedTuple):
    """The lower-case task ids and phase numbers that are finished, and no longer in the plan.

    For one phase of an epic, `to_come` are the names that its other phases have yet to finish, and `epic` says so.
    """

    ids: frozenset[str] = frozenset()
    phases: frozenset[str] = frozenset()
    to_come: frozenset[str] = frozenset()
    epic: str = ""
    where: str = "in an unfinished phase of the epic"  # what to say of one of `to_come`


class Readiness:
    def __init__(
        self,
        task_index: TaskIndex,
        find_archived: Callable[[], Archived],
        taken_elsewhere: Callable[[], Mapping[Task, WorktreeClaim]],
    ) -> None:
        self.task_index = task_index
        self._find_archived = find_archived
        self.taken_elsewhere = taken_elsewhere
        self._are_phases: dict[Section, bool] = {}
        self._met: dict[str, bool] = {}
        self._passed_down: dict[Holder, tuple[str, ...]] = {}

    @cached_property
    def archived(self) -> Archived:
        return self._find_archived()

    def is_ready(self, task: Task, optional: bool = False) -> bool:
        return self.is_ready_here(task, optional) and task not in self.taken_elsewhere()

    def is_ready_here(self, task: Task, optional: bool = False) -> bool:
        is_on_offer = task.status is Status.PENDING and (optional or not task.optional)
        return is_on_offer and self.obstacle(task) is None and not self.stage_ahead(task) and not self.waiting_on(task)

    def stage_ahead(self, task: Task) -> Stage | None:
        """The open phase or wave that must be finished before the task's own."""
        return self.stages.first_ahead(task)

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.task_index, self.open_phases)

    @cached_property
    def open_phases(self) -> list[Section]:
        """In a dialect where a phase with no task is work too, those that are unfinished."""
        if not self.task_index.dialect.empty_phase_is_open:
            return []
        criteria = self.task_index.criteria
        checkboxes = {
            s: [checkbox for checkbox in criteria if s in lineage(checkbox.section)] for s in self.empty_phases
        }
        return [
            section
            for section, own in checkboxes.items()
            if not own or not all(checkbox.status.finished for checkbox in own)
        ]

    @cached_property
    def empty_phases(self) -> list[Section]:
        """Those that do not say that they are finished. An overview may name a phase whose tasks are elsewhere."""
        task_index = self.task_index
        numbered = [s for s in task_index.sections if any(map(str.isdigit, heading_text(s).text)) and not is_title(s)]
        if not any(is_phase(section) for section in numbered if not task_index.under(section.node)):
            return []
        phases = {section: number_key(phase_number(section) or "") for section in filter(is_phase, numbered)}
        holders = {outer for section in phases for outer in lineage(section.parent)}
        filled = {number for section, number in phases.items() if section in holders or task_index.under(section.node)}
        empty: dict[str, Section] = {}
        for section, number in phases.items():
            if number in filled or self._is_closed(section) or number in self.archived.phases:
                continue
            is_logged = any(task_index.dialect.is_log(section_key(outer)) for outer in lineage(section))
            if not is_logged and not is_optional_section(section):
                empty.setdefault(number, section)
        return list(empty.values())

    def _is_closed(self, section: Section) -> bool:
        """For a phase with no task."""
        return is_declared_finished(section) or section in self._closed_by_milestones

    @cached_property
    def _closed_by_milestones(self) -> set[Section]:
        return closed_phases(self.task_index) if self.task_index.dialect.has_milestones else set()

    def obstacle(self, task: Task) -> Task | None:
        """The ancestor or subtask that goes first. A subtask without an id is a step of its parent."""
        if task.parent:
            stopped = (Status.BLOCKED, Status.SKIPPED)
            if ancestor := next((other for other in ancestry(task.parent) if other.status in stopped), None):
                return ancestor
            if not task.id and not task.parent.status.finished:
                return task.parent
        return next((other for other in self.numbered_subtasks(task) if not other.status.finished), None)

    def numbered_subtasks(self, task: Task) -> Iterator[Task]:
        """Those with ids, at any depth. A required task does not wait on optional ones."""
        for subtask in self.task_index.subtasks.get(task, ()):
            if subtask.optional and not task.optional:
                continue
            if subtask.id:
                yield subtask
            yield from self.numbered_subtasks(subtask)

    def waiting_on(self, task: Task) -> tuple[str, ...]:
        inherited = (name for holder in self.holders(task) for name in self.passed_down(holder))
        return tuple(name for name in dict.fromkeys((*self.own(task), *inherited)) if not self.is_met(name))

    def own(self, task: Task) -> tuple[str, ...]:
        """In an outline, a subtask that names its parent only says where it belongs."""
        if not task.parent or not self.task_index.dialect.is_outline:
            return task.depends
        above = {other.id for other in ancestry(task.parent)}
        return tuple(name for name in task.depends if name not in above)

    def holders(self, task: Task) -> list[Holder]:
        """The task's ancestors and phases, nearest first."""
        return [*ancestry(task)[1:], *filter(self._is_a_phase, lineage(task.section))]

    def passed_down(self, holder: Holder) -> tuple[str, ...]:
        """The dependencies that bind all that is in it: not those on its own parts, which would wait for ever."""
        if holder not in self._passed_down:
            names = self.own(holder) if isinstance(holder, Task) else self.task_index.dependencies_of(holder)
            self._passed_down[holder] = tuple(name for name in names if not self._is_within(name, holder))
        return self._passed_down[holder]

    def targets(self, name: str) -> Sequence[Task]:
        """The tasks that a dependency names."""
        if phase_named(name) is None:
            return self.task_index.with_id(name)
        tasks = [task for section in self.phases_named(name) for task in self.task_index.under(section.node)]
        for checkbox, (number, own) in () if tasks else self.task_index.phase_checkboxes.items():
            tasks += (own or [checkbox]) * (number == phase_named(name))
        return [task for task in tasks if not task.optional] or tasks

    def phases_named(self, name: str) -> Sequence[Section]:
        return self.task_index.by_phase_number.get(phase_named(name) or "", ())

    def is_met(self, name: str) -> bool:
        if name not in self._met:
            if tasks := self.targets(name):
                self._met[name] = all(task.status.finished for task in tasks)
            else:
                self._met[name] = self.is_archived(name) or any(map(self._is_closed, self.phases_named(name)))
        return self._met[name]

    def is_archived(self, name: str) -> bool:
        number = phase_named(name)
        if number is not None:
            return number in self.archived.phases or (self.task_index.dialect.has_milestones and self._is_old(number))
        return name.lower() in self.archived.ids or name.lower() in self._archived_stems

    def is_missing(self, name: str) -> bool:
        """Whether it is found nowhere."""
        is_known = self.is_met(name) or self.phases_named(name) or self.targets(name)
        return not is_known and name.lower() not in self.archived.to_come

    def _is_old(self, number: str) -> bool:
        def whole(text: str) -> int:
            return int(re.split(r"\D", text)[0][:9] or 0)

        return number not in self.task_index.by_phase_number and all(
            whole(number) < whole(other) for other in self.task_index.by_phase_number
        )

    def _is_within(self, name: str, holder: Holder) -> bool:
        tasks = self.targets(name)
        return bool(tasks) and all(holder in self.holders(task) for task in tasks)

    def _is_a_phase(self, section: Section) -> bool:
        """Whether a section with tasks under it is among the plan's phases. This parses no other phase's heading."""
        if section not in self._are_phases:
            first = self._first_tasks.get(section)
            self._are_phases[section] = is_phase(section) or bool(first and phase_section(first) is section)
        return self._are_phases[section]

    @cached_property
    def _first_tasks(self) -> dict[Section | None, Task]:
        return {task.section: task for task in reversed(self.task_index.tasks)}

    @cached_property
    def _archived_stems(self) -> set[str]:
        return {split_letter(name)[0] for name in self.archived.ids}
