"""Check a merge: each task in the parsed result must be what the three versions imply."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from planctl.matching.rewording import likely_rewordings
from planctl.matching.shape import Absent, Shape
from planctl.merge.details import merge_sets, states_dependencies
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.plan.plan import dialect_of
from planctl.model.plan.section import Section, is_title, phase_number
from planctl.model.plan.task import Task, phase_section
from planctl.model.text import listing
from planctl.writers.templates import NO_ACTIVE_PLAN


class Change(NamedTuple):
    """A meaning that the merge would change. `key` is the task whose own lines can put that right, if there is one."""

    reason: str
    key: Hashable = None


def changed_meanings(
    versions: Sequence[Shape], result: Shape, unsettled: Set[Hashable], is_archive: bool
) -> list[Change]:
    """`unsettled` are the tasks that are in a conflict already. `is_archive` says that the file is in an archive."""
    check = _Check(versions, result, unsettled)
    return [*check.archived_tasks(is_archive)] or [
        *check.parts(),
        *check.orders(),
        *check.doubtful_matches(),
        *check.removals(),
    ]


class _Check:
    def __init__(self, versions: Sequence[Shape], result: Shape, unsettled: Set[Hashable]) -> None:
        self._base, *self._sides = versions
        self._result = result
        self._unsettled = unsettled

    def _name(self, key: Hashable) -> str:
        if isinstance(key, Absent):
            return f"{key.name}, which is not in the plan"
        shapes = (self._result, *self._sides, self._base)
        return next((shape for shape in shapes if key in shape.parts), self._result).name(key)

    def _change(self, key: Hashable, reason: str) -> Change:
        return Change(f"{self._name(key)} {reason}", key if key in self._result.units else None)

    def archived_tasks(self, is_archive: bool) -> Iterator[Change]:
        for closer, other in (self._sides, self._sides[::-1]):
            is_closed = _is_closed(self._base, closer)
            for task, key in other.task_keys.items() if is_closed or is_archive else ():
                is_new = key not in self._base.parts and key not in closer.parts
                if is_new and (is_closed or not task.status.finished):
                    yield Change(f"{other.name(key)} was added to a plan that is archived or replaced")

    def parts(self) -> Iterator[Change]:
        for key, part in self._result.parts.items():
            sides = [side for side in self._sides if key in side.parts]
            if sides and key not in self._unsettled:
                yield from self._home(key, sides)
                yield from self._dependencies(key, sides)
                if isinstance(part, Task):
                    yield from self._details(key, part, sides)
                    yield from self._number(key, part, sides)
                    yield from self._waves(key, sides)

    def _home(self, key: Hashable, sides: list[Shape]) -> Iterator[Change]:
        homes = list(dict.fromkeys(side.homes[key] for side in sides))
        if len(homes) > 1 and key in self._base.homes:
            homes = [home for home in homes if home != self._base.homes[key]]
        found = self._result.homes[key]
        if len(homes) > 1:
            yield Change(f"{self._name(key)} was put under {listing(map(self._name, homes), 'and also under')}")
        elif homes != [found] and homes[0] not in self._unsettled:
            gone = "" if homes[0] in self._result.parts or homes[0] is None else ", which was archived or removed"
            yield Change(f"{self._name(key)} would be under {self._name(found)}, and not {self._name(homes[0])}{gone}")

    def _dependencies(self, key: Hashable, sides: list[Shape]) -> Iterator[Change]:
        meant = merge_sets(self._base.targets(key), sides[0].targets(key), sides[-1].targets(key))
        found = self._result.targets(key)
        if found != meant and meant.isdisjoint(self._unsettled) and found != set(map(self._once_archived, meant)):
            wrong, lost = (listing(sorted(map(self._name, keys))) for keys in (found - meant, meant - found))
            waits = [f"wait on {wrong}"] if found - meant else []
            waits += [f"not wait on {lost}"] if meant - found else []
            yield self._change(key, f"would {', and '.join(waits)}")

    def _once_archived(self, key: Hashable) -> Hashable:
        """What went to the archive with its phase is still known by its id."""
        part = self._base.parts.get(key)
        if part is None or key in self._result.parts:
            return key
        section = part if isinstance(part, Section) else phase_section(part)
        if not section or not any(e.text.startswith(f"Archived {section.title}") for e in self._result.plan.log):
            return key
        return Absent(key_of(part.id or "" if isinstance(part, Task) else f"{PHASE_PREFIX}{phase_number(part)}"))

    def _details(self, key: Hashable, task: Task, sides: list[Shape]) -> Iterator[Change]:
        """By their words, as the two sides' changes to one detail may have been merged."""
        base, ours, theirs = (_detail_words(shape.parts.get(key)) for shape in (self._base, sides[0], sides[-1]))
        found = _detail_words(task)
        if base in (ours, theirs):
            is_kept = found == (theirs if ours == base else ours)
        else:
            is_kept = set((ours - base) + (theirs - base)) <= set(found) <= set(ours + theirs)
        if not is_kept:
            yield Change(f"{self._name(key)} would lose a detail, or get another task's")

    def _number(self, key: Hashable, task: Task, sides: list[Shape]) -> Iterator[Change]:
        """An id that began with its parent's must still do so."""
        givers = [unit.task for side in sides if (unit := side.units[key]).task and unit.task.id == task.id]
        by_phase = dialect_of(self._result.plan).ids_name_phases
        if givers and all(_is_numbered_by_its_home(giver, by_phase) for giver in givers if giver):
            home = self._result.homes[key]
            if (
                not _is_numbered_by_its_home(task, by_phase)
                and (by_phase or task.parent)
                and home not in self._unsettled
            ):
                yield self._change(key, f"would be under {self._name(home)}, with a number from elsewhere")

    def _waves(self, key: Hashable, sides: list[Shape]) -> Iterator[Change]:
        """Kiro's waves name tasks by id, so one side's renumbering can misdirect what the other wrote there."""
        base, ours, theirs, found = (s.waves.get(key, set()) for s in (self._base, sides[0], sides[-1], self._result))
        if base != ours != theirs != base:
            yield Change(f"{self._name(key)} was put in different waves by the two sides")
        elif found != (theirs if ours == base else ours):
            yield Change(f"{self._name(key)} would lose its place in the waves, or get another task's")

    def orders(self) -> Iterator[Change]:
        """Of two siblings, the first is the one that a side put first."""
        for home, keys in self._result.lists.items():
            lists = [shape.lists.get(home, []) for shape in (self._base, *self._sides)]
            common = set(keys).intersection(*lists) - self._unsettled
            found, base, ours, theirs = ([key for key in order if key in common] for order in (keys, *lists))
            if (found, base) in ((ours, theirs), (theirs, ours)) or found == ours == theirs:
                continue
            places = [{key: at for at, key in enumerate(order)} for order in (base, ours, theirs)]
            for first, second in combinations(found, 2):
                before, *after = (place[first] < place[second] for place in places)
                if not (all(after) if before else any(after)):
                    yield Change(f"{self._name(first)} would come before {self._name(second)}, which undoes a move")
                    break

    def doubtful_matches(self) -> Iterator[Change]:
        """The checks above trust the matching, so nothing may hang on a task that it was not sure of."""
        for one, other in (self._sides, self._sides[::-1]):
            doubted = [key for key, u in one.units.items() if u.is_guess or u.is_interchangeable or u.is_replacement]
            if not doubted or one.plan.text == other.plan.text:
                continue
            used = {key for _, key in _uses(self._base, other) - _uses(self._base, one)}
            for key in doubted:
                if key in used and key not in self._unsettled:
                    yield Change(
                        f"one side moved or built on {self._name(key)}, which may be another task on the other"
                    )

    def removals(self) -> Iterator[Change]:
        """A task that both sides seem to have removed may live on in one of them, reworded and renumbered."""
        gone = [unit for key, unit in self._base.units.items() if not any(key in side.units for side in self._sides)]
        for one, other in (self._sides, self._sides[::-1]) if gone else ():
            come = [u for key, u in one.units.items() if u.is_replacement or key not in self._base.units]
            for old, new in likely_rewordings(gone, [unit for unit in come if unit.key in self._result.units]):
                if new.key not in other.units or other.units[new.key].title != new.title:
                    yield self._change(new.key, f'may be "{old.task}", which the other side removed')


def _uses(base: Shape, side: Shape) -> set[tuple[Hashable, Hashable]]:
    """How the side's changes rely on tasks, each with the task's key."""
    uses: set[tuple[Hashable, Hashable]] = set()
    for key, home in side.homes.items():
        if key not in base.homes or home != base.homes[key]:
            uses |= {(("is under", home), key), (("has", key), home)}
        uses |= {(("holds back", key), target) for target in side.targets(key) - base.targets(key)}
    return uses


def _is_closed(base: Shape, side: Shape) -> bool:
    """Whether the side archived the plan, or put another in its place."""
    for mark in (NO_ACTIVE_PLAN, "archived_at:"):
        if any(mark in line for line in side.plan.text[:500].split("\n")[:5]) and mark not in base.plan.text:
            return True
    kept = (unit for key, unit in side.units.items() if key in base.units and not unit.is_replacement)
    old, new = ([s.title for s in shape.plan.sections if is_title(s)] for shape in (base, side))
    return bool(base.units and old and old != new and not any(kept))


def _detail_words(part: Task | Section | None) -> Counter[str]:
    details = part.details if isinstance(part, Task) else ()
    lines = (line for detail in details for line in detail.split("\n") if not states_dependencies(line))
    return Counter(word for line in lines for word in re.findall(r"[^\W_]+", line))


def _is_numbered_by_its_home(task: Task, by_phase: bool) -> bool:
    section = phase_section(task) if by_phase else None
    stem = task.parent.id if task.parent else section and phase_number(section)
    return bool(stem and task.id and task.id.startswith(f"{stem}."))
