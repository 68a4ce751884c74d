"""Groups of tasks that take turns: the phases of a dialect that runs them in order, or Kiro's waves."""

from bisect import bisect_left
from collections.abc import Container, Mapping
from dataclasses import dataclass

from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.plan.section import Section, phase_number
from planctl.model.plan.task import Task, ancestry, is_outstanding, phase_section
from planctl.model.plan.task_index import TaskIndex


@dataclass(frozen=True, eq=False)
class Stage:
    """`tasks` are those that are required and open. A wave has no `section`."""

    ref: str
    title: str
    line: int
    tasks: tuple[Task, ...]
    section: Section | None = None


class Stages:
    """Nothing is offered while a stage before its own is open. Unlike a dependency, a user may go out of turn."""

    def __init__(self, task_index: TaskIndex, open_empty_phases: Container[Section]) -> None:
        self._wave_of = _waves_by_task(task_index)
        self._open: dict[int, Stage] = {}  # by a phase's line, or a wave's index
        for phase in task_index.phases if task_index.dialect.phases_in_order else ():
            tasks, section = tuple(filter(is_outstanding, phase.tasks)), phase.section
            if tasks or section in open_empty_phases:
                self._open[section.line] = Stage(phase_ref(section), phase.title, section.line, tasks, section)
        members: dict[int, list[Task]] = {}
        for task, index in self._wave_of.items():
            if is_outstanding(task):
                members.setdefault(index, []).append(task)
        for index, wave in enumerate(task_index.waves.waves if task_index.waves else ()):
            if index in members:
                self._open[index] = Stage(
                    f"wave:{wave.number}", f"wave {wave.number}", wave.line, tuple(members[index])
                )
        self._wave_of |= _checkpoints(task_index, self._wave_of)
        self._keys = list(self._open)

    def first_ahead(self, task: Task) -> Stage | None:
        """The first open stage, if the task is in a later one."""
        return self._open[self._keys[0]] if self.just_ahead(task) else None

    def just_ahead(self, member: Task | Section) -> Stage | None:
        """The last open stage before that of this task, or before this phase."""
        if not self._keys:
            return None
        if isinstance(member, Section):
            key = member.line
        elif self._wave_of:
            key = self._wave_of.get(member, 0)
        else:
            key = section.line if (section := phase_section(member)) else 0
        at = bisect_left(self._keys, key)
        return self._open[self._keys[at - 1]] if at else None


def phase_ref(section: Section) -> str:
    return PHASE_PREFIX + (phase_number(section) or section.title)


def _waves_by_task(task_index: TaskIndex) -> dict[Task, int]:
    """A task that is not listed runs with its parent."""
    listed: dict[Task, int] = {}
    for index, wave in enumerate(task_index.waves.waves if task_index.waves else ()):
        for entry in wave.tasks:
            for task in task_index.with_id(entry.id):
                listed.setdefault(task, index)
    # A parent is finished after its subtasks, so its own wave must not hold theirs back.
    for task, index in list(listed.items()):
        for above in ancestry(task)[1:]:
            if above in listed:
                listed[above] = max(listed[above], index)
    holders = {task: next(filter(listed.__contains__, ancestry(task)), None) for task in task_index.tasks if listed}
    return {task: listed[holder] for task, holder in holders.items() if holder}


def _checkpoints(task_index: TaskIndex, wave_of: Mapping[Task, int]) -> dict[Task, int]:
    """Kiro leaves them out of the block. Each goes after the waves of the tasks above it, and holds nothing back."""
    found, latest = {}, -1
    for task in task_index.tasks if wave_of else ():
        latest = max(latest, wave_of.get(task, -1))
        if task not in wave_of and task not in task_index.subtasks and "checkpoint" in task.title.lower():
            found[task] = latest + 1
    return found
