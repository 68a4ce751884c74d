"""Following the tasks that one side moved or renumbered, and knowing when that cannot be done."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

from planctl.matching.namesakes import lasting_part
from planctl.matching.sections import own_keys, section_keys
from planctl.matching.units import Unit, bare_title, heading_of
from planctl.model.plan.log import LogEntry, former_ids, renamings_in, renamings_since
from planctl.model.plan.section import Section, lineage
from planctl.model.plan.task import Task

# A shorter title, such as `Write tests`, may be given again to other work.
_TELLING_WORDS = 3


def match_renumbered(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """By the ids that the side's own log says they had, where nothing else about them disagrees."""
    log = _log(side)
    renamings = renamings_since(_log(base), log) if any(renamings_in(entry.text) for entry in log) else []
    if not renamings:
        return
    ids = former_ids(filter(None, (unit.task for unit in side)), renamings)
    former = {unit: ids[unit.task] for unit in side if unit.task and unit.task in ids}
    originals = {unit.id: unit for unit in base if unit.task}
    counts = Counter(unit.id for unit in base if unit.task) | Counter(former.values())
    for unit, name in former.items():
        original = originals.get(name) if counts[name] == 1 else None
        if original and _said_of(original) == _said_of(unit):
            unit.key = original.key
    _match_steps(base, side)


def _match_steps(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """A subtask without an id goes with its parent, where that is known."""
    originals = {unit.key: unit.task for unit in base}
    steps = {(unit.parent, unit.title): unit for unit in base if unit.task and unit.parent and not unit.id}
    old, new = (Counter((unit.parent, unit.title) for unit in units) for units in (base, side))
    former: dict[Task | None, Task | None] = {}
    for unit in (unit for unit in side if unit.task):
        place = former.get(unit.parent), unit.title
        if not unit.id and place in steps and old[place] == new[unit.parent, unit.title] == 1:
            unit.key = steps[place].key
        former[unit.task] = originals.get(unit.key)


def _said_of(unit: Unit) -> Hashable:
    return unit.title, unit.task and lasting_part(unit.task)


def _log(units: Sequence[Unit]) -> list[LogEntry]:
    return [LogEntry(unit.stamp, unit.body, 0) for unit in units if unit.kind == "log"]


def trust_moves(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """A telling title that left one heading for another is the same task, unless its old heading went too."""
    guesses = [unit for unit in side if unit.task and unit.is_guess and isinstance(unit.key, int)]
    if not guesses:
        return
    titles = Counter(unit.title for unit in base) | Counter(unit.title for unit in side)
    headings = {heading_of(unit.task) for unit in side if unit.task}
    originals = {unit.key: unit.task for unit in base}
    for unit in guesses:
        is_telling = titles[unit.title] == 1 and len(unit.title.split()) >= _TELLING_WORDS
        if is_telling and (original := originals[unit.key]) and bare_title(original) == unit.title:
            unit.is_guess = heading_of(original) not in headings


def mark_interchangeable(base: Sequence[Unit], side: Sequence[Unit], told_apart: Collection[Hashable]) -> None:
    """Flag the namesakes that only their places tell apart, where those places have changed."""
    old, new = ([unit for unit in units if unit.task] for units in (base, side))
    titles = Counter(unit.title for unit in old) | Counter(unit.title for unit in new)
    if not any(titles[unit.title] > 1 and unit.key not in told_apart for unit in new):
        return
    sections = _sections(old, new)
    before, after = _lists(old, sections), _lists(new, sections)
    by_id = _titles_with_steady_ids(old, new)
    doubted: set[Hashable] = set()
    for home, units in after.items():  # a parent's list comes before that of its subtasks
        stayed = {unit.key for unit in before.get(home, ())}
        twins = _shuffled_twins(before.get(home, []), units, told_apart)
        for unit in units:
            if titles[unit.title] > 1 and unit.key not in told_apart and unit.title not in by_id:
                unit.is_interchangeable = unit.key not in stayed or unit.title in twins or home in doubted
                doubted |= {unit.key} if unit.is_interchangeable else set()


def _titles_with_steady_ids(old: Sequence[Unit], new: Sequence[Unit]) -> set[str]:
    """Ids tell namesakes apart if nothing was renumbered, and the same ones have that title as before."""
    ids = {unit.key: unit.id for unit in old}
    if any(ids.get(unit.key, unit.id) != unit.id for unit in new):
        return set()
    before, after = (Counter((unit.title, unit.id) for unit in units) for units in (old, new))
    pairs = before | after
    unsteady = {title for title, name in pairs if not name or not before[title, name] == after[title, name] == 1}
    return {title for title, _ in pairs} - unsteady


def _sections(old: Sequence[Unit], new: Sequence[Unit]) -> Mapping[Section, Hashable]:
    """A key for each section that holds tasks, the same in both versions."""
    keys = [{unit.task: unit.key for unit in units if unit.task} for units in (old, new)]
    before, after = ([*dict.fromkeys(s for task in tasks for s in lineage(task.section))] for tasks in keys)
    return own_keys(before) | section_keys(before, keys[0], after, keys[1])


def _lists(units: Sequence[Unit], sections: Mapping[Section, Hashable]) -> dict[Hashable, list[Unit]]:
    """Siblings, by their parent's key or their section's."""
    keys = {unit.task: unit.key for unit in units}
    lists: dict[Hashable, list[Unit]] = {}
    for unit in units:
        section = unit.task.section if unit.task else None
        lists.setdefault(keys.get(unit.parent) if unit.parent else section and sections.get(section), []).append(unit)
    return lists


def _shuffled_twins(before: Sequence[Unit], after: Sequence[Unit], told_apart: Collection[Hashable]) -> set[str]:
    """The titles that one list has more than once, unless they and its other tasks stand as they did."""
    old, new = (Counter(unit.title for unit in units if unit.key not in told_apart) for units in (before, after))
    twins = {title for title, count in (old | new).items() if count > 1}
    shared = {unit.key for unit in before} & {unit.key for unit in after}
    one, other = ([u.key for u in units if u.key in shared or u.title in twins] for units in (before, after))
    return twins if one != other else set()
