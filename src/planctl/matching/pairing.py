"""Finding each of the base's units in one side's version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from planctl.matching.moves import mark_interchangeable, match_renumbered, trust_moves
from planctl.matching.namesakes import match_namesakes
from planctl.matching.rewording import mark_replacements
from planctl.matching.units import Hint, Unit, task_units
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task

_SIMILAR = 0.5
_MOST_PAIRS_COMPARED = 400


def match(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """Give each unit a key: its position in the base, or for a new unit, what it calls itself."""
    for position, unit in enumerate(base):
        unit.key = position
    match_renumbered(base, side)
    match_namesakes(base, side)
    told_apart = {unit.key for unit in side if not unit.is_guess}
    for way in range(max((len(unit.names) for unit in base), default=0)):
        _match_by_name(base, side, way)
    _match_by_position(base, side)
    seen: Counter[Hashable] = Counter()
    for unit in side:
        if unit.key is None:
            name = (unit.kind, unit.id or unit.names[0])
            unit.key = (*name, seen[name])
            seen[name] += 1
    mark_replacements(base, side)
    trust_moves(base, side)
    mark_interchangeable(base, side, told_apart)


def is_new(unit: Unit) -> bool:
    return not isinstance(unit.key, int)


def _match_by_name(base: Sequence[Unit], side: Sequence[Unit], way: int) -> None:
    taken = {unit.key for unit in side}
    groups: dict[Hashable, tuple[list[Unit], list[Unit]]] = {}
    for which, units in enumerate([[u for u in base if u.key not in taken], [u for u in side if u.key is None]]):
        for unit in units:
            if way < len(unit.names) and unit.names[way] is not None:
                groups.setdefault((unit.kind, unit.names[way]), ([], []))[which].append(unit)
    for old, new in groups.values():
        for original, unit in zip(old, new, strict=False):
            # With namesakes added or removed, we cannot be sure which is which.
            unit.key, unit.is_guess = original.key, len(old) != len(new) or isinstance(unit.names[way], Hint)


def _match_by_position(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """A reworded unit without an id is the one that stands where the old one stood."""
    taken = {unit.key for unit in side}
    stretches: dict[Hashable, tuple[list[Unit], list[Unit]]] = {}
    for which, units in enumerate([base, side]):
        anchor: Hashable = None
        for unit in units:
            if unit.key is not None and unit.key in taken:
                anchor = unit.key
            elif unit.kind in ("task", "log", "row"):
                stretches.setdefault((anchor, unit.kind), ([], []))[which].append(unit)
    for old, new in stretches.values():
        if len(old) * len(new) <= _MOST_PAIRS_COMPARED:
            _pair(old, new)
        elif len(old) == len(new):
            for original, unit in zip(old, new, strict=True):
                _pair([original], [unit])


def _pair(old: list[Unit], new: list[Unit]) -> None:
    scored = [
        (_similarity(original, unit), original, unit)
        for original in old
        for unit in new
        if not (original.id and unit.id) and original.stamp == unit.stamp
    ]
    used: set[Unit] = set()
    for score, original, unit in sorted(scored, key=lambda pair: -pair[0]):
        if used.isdisjoint((original, unit)) and (score >= _SIMILAR or len(old) == len(new) == 1):
            unit.key, unit.is_guess = original.key, score < _SIMILAR
            used |= {original, unit}


def _similarity(one: Unit, other: Unit) -> float:
    first, second = ((unit.task.title if unit.task else unit.text)[:200] for unit in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def paired_tasks(plan: Plan, other: Plan, is_retitled: Callable[[Task, Task], bool]) -> dict[Task, Task]:
    """The task of `plan` that each of `other` is, unless another has taken its id or place and not just retitled it."""
    ours, theirs = ([u for task in one.tasks for u in task_units(one.text, task) if u.task] for one in (plan, other))
    match(ours, theirs)
    pairs = [(unit, ours[unit.key].task) for unit in theirs if isinstance(unit.key, int)]
    return {
        unit.task: twin
        for unit, twin in pairs
        if unit.task and twin and (not unit.is_replacement or is_retitled(twin, unit.task))
    }
