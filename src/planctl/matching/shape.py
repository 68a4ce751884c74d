"""What one version of a plan says of its tasks and sections, in terms that hold across versions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from planctl.matching.units import Unit
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import phase_named
from planctl.model.plan.plan import Plan, task_index, tasks_under
from planctl.model.plan.section import Section, is_title, lineage, phase_number
from planctl.model.plan.task import Task

_TaskKeys = Mapping[Task, Hashable]


class Absent(NamedTuple):
    """The target of a dependency that names nothing in this version."""

    name: str


class Shape:
    """`parts` are the tasks and sections, by key. The units must have been matched with those of `base`."""

    def __init__(self, plan: Plan, units: Iterable[Unit], base: Shape | None = None) -> None:
        self.plan = plan
        self.units = {unit.key: unit for unit in units if unit.task and unit.key is not None}
        self.task_keys = {unit.task: key for key, unit in self.units.items() if unit.task}
        sections = _section_keys(base.plan, base.task_keys, plan, self.task_keys) if base else _own_keys(plan)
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


class _SectionKey(NamedTuple):
    """The same in each version. `name` is the section's position in the base, or what a new one is called."""

    name: Hashable


def _section_keys(base: Plan, base_tasks: _TaskKeys, side: Plan, side_tasks: _TaskKeys) -> dict[Section, _SectionKey]:
    """Find each of the base's sections in `side`, though it was moved, renamed or renumbered."""
    originals = _own_keys(base)
    sections = [section for section in side.sections if not is_title(section)]
    keys: dict[Section, _SectionKey] = {}

    def key_of(section: Section | None) -> _SectionKey | None:
        return (originals.get(section) or keys.get(section)) if section else None

    def left(level: int | None) -> tuple[list[Section], list[Section]]:
        taken = set(keys.values())
        new = [section for section in sections if section not in keys and level in (None, section.level)]
        return [section for section, key in originals.items() if key not in taken], new

    def pair_by(name: Callable[[Section], Hashable], level: int | None, in_order: bool = False) -> None:
        groups: dict[Hashable, tuple[list[Section], list[Section]]] = {}
        for which, version in enumerate(left(level)):
            for section in version:
                groups.setdefault(name(section), ([], []))[which].append(section)
        for own, (old, new) in groups.items():
            if own is not None and (in_order or len(old) == len(new) == 1):
                keys.update(zip(new, map(originals.__getitem__, old), strict=False))

    def number_if_unplanned(section: Section) -> Hashable:
        """One whose tasks have all gone was not renamed, but replaced."""
        is_planned = section in originals and tasks_under(base, section.node)
        return None if is_planned else (key_of(section.parent), phase_number(section))

    pair_by(_name, None)
    base_homes = {key: task.section for task, key in base_tasks.items()}
    seen: Counter[Hashable] = Counter()
    for level in sorted({section.level for section in sections}):
        pair_by(lambda section: (key_of(section.parent), _name(section)), level)
        for new, old in _by_tasks(*left(level), base_homes, side_tasks).items():
            keys[new] = originals[old]
        pair_by(lambda section: (key_of(section.parent), section.title), level, in_order=True)
        pair_by(number_if_unplanned, level)
        for section in left(level)[1]:
            name = (key_of(section.parent), section.title)
            keys[section] = _SectionKey((name, seen[name]))
            seen[name] += 1
    return keys


def _own_keys(base: Plan) -> dict[Section, _SectionKey]:
    return {section: _SectionKey(at) for at, section in enumerate(base.sections) if not is_title(section)}


def _name(section: Section) -> str:
    number = phase_number(section)
    return re.sub(re.escape(number), "", section.title, count=1) if number else section.title


def _by_tasks(
    old: Sequence[Section], new: Sequence[Section], base_homes: Mapping[Hashable, Section | None], tasks: _TaskKeys
) -> dict[Section, Section]:
    """Each of `new` with the one of `old` that it shares most tasks with. A namesake goes first."""
    olds, news = set(old), set(new)
    shared = Counter(
        (section, original)
        for task, key in (tasks.items() if old and new else ())
        for section in filter(news.__contains__, lineage(task.section))
        for original in filter(olds.__contains__, lineage(base_homes.get(key)))
    )
    pairs: dict[Section, Section] = {}
    for section, original in sorted(shared, key=lambda pair: (_name(pair[0]) != _name(pair[1]), -shared[pair])):
        if section not in pairs and original in olds:
            pairs[section] = original
            olds.remove(original)
    return pairs
