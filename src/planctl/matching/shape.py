"""What one version of a plan says of its tasks and sections, in terms that hold across versions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from planctl.matching.sections import own_keys, section_keys
from planctl.matching.units import Unit
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import phase_named
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task


class Absent(NamedTuple):
    """The target of a dependency that names nothing in this version."""

    name: str


class Shape:
    """`parts` are the tasks and sections, by key. The units must have been matched with those of `base`."""

    def __init__(self, plan: Plan, units: Iterable[Unit], base: Shape | None = None) -> None:
        self.plan = plan
        self.units = {unit.key: unit for unit in units if unit.task and unit.key is not None}
        self.task_keys = {unit.task: key for key, unit in self.units.items() if unit.task}
        sections = (
            section_keys(base.plan.sections, base.task_keys, plan.sections, self.task_keys)
            if base
            else own_keys(plan.sections)
        )
        keyed: list[tuple[Task | Section, Hashable]] = [*self.task_keys.items(), *sections.items()]
        self._keys: dict[Task | Section | None, Hashable] = dict(keyed)
        self.parts = {key: part for part, key in sorted(keyed, key=lambda pair: pair[0].node.start)}
        # A task's home is its parent, or else its section. None is the top of the plan.
        self.homes = {key: self._keys.get(_holder(part)) for key, part in self.parts.items()}
        self.lists: dict[tuple[Hashable, bool], list[Hashable]] = {}  # by home, and whether they are sections
        for key, part in self.parts.items():
            self.lists.setdefault((self.homes[key], isinstance(part, Section)), []).append(key)
        self.waves: dict[Hashable, set[tuple[str, str]]] = {}  # how each wave names the task, with its number
        known = task_index(plan)
        for wave in known.waves.waves if known.waves else ():
            for role, names in (("in", wave.tasks), ("before", wave.depends_on)):
                for task in (task for listed in names for task in known.with_id(listed.id)):
                    self.waves.setdefault(self._keys.get(task), set()).add((role, wave.number))

    def targets(self, key: Hashable) -> set[Hashable]:
        """The keys of what a task or phase depends on."""
        part, known = self.parts.get(key), task_index(self.plan)
        found: set[Hashable] = set()
        for name in part.depends if isinstance(part, Task) else known.dependencies_of(part) if part else ():
            number = phase_named(name)
            named = known.with_id(name) if number is None else known.by_phase_number.get(number, ())
            found |= {self._keys.get(target) for target in named} or {Absent(key_of(name))}
        return found

    def name(self, key: Hashable) -> str:
        """For a message."""
        part = self.parts.get(key)
        return f'"{part.title if isinstance(part, Section) else part}"' if part else "the top of the plan"


def _holder(part: Task | Section) -> Task | Section | None:
    if isinstance(part, Section):
        return part.parent
    # A phase's checkbox belongs to the phase while that has no task, and to the overview afterwards.
    return None if part.node.kind == "summary" else part.parent or part.section
