"""Tasks that share a title, such as `Write tests`. After a move and a renumbering, each has the other's id too."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from planctl.matching.units import Unit, bare_title
from planctl.model.plan.task import Task
from planctl.model.text import words

_CHANGING_TAGS = ("depends", "owner", "claimed")


def match_namesakes(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """By what else is said of them, where that tells one from the rest."""
    groups: dict[str, tuple[list[Unit], list[Unit]]] = {}
    for which, units in enumerate((base, side)):
        for unit in units:
            if unit.task:
                groups.setdefault(unit.title, ([], []))[which].append(unit)
    shared = [(old, new) for old, new in groups.values() if old and new and len(old) + len(new) > 2]
    if not shared:
        return
    for marks in zip(_marks(base), _marks(side), strict=True):
        for old, new in shared:
            taken, names = {unit.key for unit in new}, {unit.names[0] for unit in new}
            former = {unit.names[0] for unit in old}
            before = _by_mark([unit for unit in old if unit.key not in taken], marks[0])
            for mark, unit in _by_mark([unit for unit in new if unit.key is None], marks[1]).items():
                if original := before.get(mark):
                    # If another has its id and place, it may as well be that their details were exchanged.
                    unit.key = original.key
                    # And if it has another's, with no details to go by, it may be that one with other ties.
                    has_taken_over = unit.names[0] in former and not (unit.task and unit.task.details)
                    is_moved = original.names[0] != unit.names[0]
                    unit.is_guess = is_moved and (original.names[0] in names or has_taken_over)


def lasting_part(task: Task) -> Hashable:
    """The details and tags that no move, renumbering or claim changes."""
    details = tuple(words(text) for text in task.details if not re.match(r"(?i)\W*_?(?:depend|blocked)", text))
    return details, frozenset(item for item in task.tags.items() if item[0] not in _CHANGING_TAGS)


def _by_mark(units: Sequence[Unit], mark: Callable[[Task], Hashable]) -> dict[Hashable, Unit]:
    marked = [(mark(unit.task), unit) for unit in units if unit.task]
    counts = Counter(own for own, _ in marked)
    return {own: unit for own, unit in marked if counts[own] == 1}


def _marks(units: Sequence[Unit]) -> list[Callable[[Task], Hashable]]:
    """What no move or renumbering changes: a task's details and tags, and then the titles that it is tied to."""
    tasks = [unit.task for unit in units if unit.task]
    by_id = {task.id.lower(): task for task in tasks if task.id}
    ties: dict[Task, set[tuple[str, str]]] = {}
    for task in tasks:
        for other in filter(None, (by_id.get(name.lower()) for name in task.depends)):
            ties.setdefault(task, set()).add(("waits on", bare_title(other)))
            ties.setdefault(other, set()).add(("holds back", bare_title(task)))
        if task.parent:
            ties.setdefault(task.parent, set()).add(("has", bare_title(task)))
            ties.setdefault(task, set()).add(("is part of", bare_title(task.parent)))

    def mark_and_ties(task: Task) -> Hashable:
        return lasting_part(task), frozenset(ties.get(task, ()))

    return [lambda task: lasting_part(task) if task.details else mark_and_ties(task), mark_and_ties]
