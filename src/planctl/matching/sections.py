"""The same section in two versions of a plan."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from planctl.model.plan.section import Section, is_title, lineage, phase_number
from planctl.model.plan.task import Task

_TaskKeys = Mapping[Task, Hashable]


class SectionKey(NamedTuple):
    """The same in each version. `name` is the section's position in the base, or what a new one is called."""

    name: Hashable


def section_keys(
    base: Sequence[Section], base_tasks: _TaskKeys, side: Sequence[Section], side_tasks: _TaskKeys
) -> dict[Section, SectionKey]:
    """Find each of the base's sections among those of `side`, though it was moved, renamed or renumbered."""
    originals = own_keys(base)
    sections = [section for section in side if not is_title(section)]
    planned = {outer for section in {task.section for task in base_tasks} for outer in lineage(section)}
    keys: dict[Section, SectionKey] = {}

    def key_of(section: Section | None) -> SectionKey | None:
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
        return None if section in planned else (key_of(section.parent), phase_number(section))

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
            keys[section] = SectionKey((name, seen[name]))
            seen[name] += 1
    return keys


def own_keys(base: Sequence[Section]) -> dict[Section, SectionKey]:
    return {section: SectionKey(at) for at, section in enumerate(base) if not is_title(section)}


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
