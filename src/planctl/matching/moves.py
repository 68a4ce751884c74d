"""Following the tasks that one side moved or renumbered, and knowing when that cannot be done."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from planctl.matching.namesakes import lasting_part
from planctl.matching.units import Unit, bare_title, heading_of
from planctl.model.dates import runs_newest_first
from planctl.model.plan.log import renamings_in
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task

# A shorter title, such as `Write tests`, may be given again to other work.
_TELLING_WORDS = 3


def match_renumbered(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """By the ids that the side's own log says they had, where nothing else about them disagrees."""
    renamings = _new_renamings(base, side)
    if not renamings:
        return
    former = {unit: unit.id for unit in side if unit.task and unit.id}
    for changes in renamings:
        olds, news = {old for old, _ in changes}, {new: old for old, new in changes}
        former = {unit: news.get(name, name) for unit, name in former.items() if name in news or name not in olds}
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


def _new_renamings(base: Sequence[Unit], side: Sequence[Unit]) -> list[list[tuple[str, str]]]:
    """Newest first."""
    known = Counter((unit.stamp, unit.body) for unit in base if unit.kind == "log")
    log, found = [unit for unit in side if unit.kind == "log"], []
    if not any(renamings_in(unit.body) for unit in log):
        return []
    for unit in log[::-1] if runs_newest_first([unit.stamp for unit in log]) else log:
        known[unit.stamp, unit.body] -= 1
        if known[unit.stamp, unit.body] < 0 and (changes := renamings_in(unit.body)):
            found.append([(old.lower(), new.lower()) for old, new in changes])
    return found[::-1]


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
    before, after = _lists(old, {}), _lists(new, _former_sections(old, new))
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


def _former_sections(old: Sequence[Unit], new: Sequence[Unit]) -> dict[Section | None, Section | None]:
    """By the heading's words; or if those are new or shared, by where most of its tasks were."""
    sections = {unit.key: unit.task.section for unit in old if unit.task}
    named: dict[str | None, set[Section | None]] = {}
    for task in filter(None, (unit.task for unit in old)):
        named.setdefault(heading_of(task), set()).add(task.section)
    votes: dict[Section | None, Counter[Section | None]] = {}
    for unit in new:
        if unit.task and unit.key in sections:
            same = named.get(heading_of(unit.task), set())
            votes.setdefault(unit.task.section, Counter()).update(same if len(same) == 1 else [sections[unit.key]])
    return {section: counts.most_common(1)[0][0] for section, counts in votes.items()}


def _lists(units: Sequence[Unit], former: dict[Section | None, Section | None]) -> dict[Hashable, list[Unit]]:
    """Siblings, by their parent's key or their section in the base."""
    keys = {unit.task: unit.key for unit in units}
    lists: dict[Hashable, list[Unit]] = {}
    for unit in units:
        section = unit.task.section if unit.task else None
        lists.setdefault(keys.get(unit.parent) if unit.parent else former.get(section, section), []).append(unit)
    return lists


def _shuffled_twins(before: Sequence[Unit], after: Sequence[Unit], told_apart: Collection[Hashable]) -> set[str]:
    """The titles that one list has more than once, unless they and its other tasks stand as they did."""
    old, new = (Counter(unit.title for unit in units if unit.key not in told_apart) for units in (before, after))
    twins = {title for title, count in (old | new).items() if count > 1}
    shared = {unit.key for unit in before} & {unit.key for unit in after}
    one, other = ([u.key for u in units if u.key in shared or u.title in twins] for units in (before, after))
    return twins if one != other else set()
