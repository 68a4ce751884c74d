"""Every task that one of an earlier version may have become.

A merge needs one answer, and has a conflict for when there is none. Handing out work has no such way out, so here a
doubt gives all the candidates.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from itertools import starmap

from planctl.matching.namesakes import lasting_part
from planctl.matching.pairing import paired_tasks
from planctl.matching.pairs import Pairs, grouped
from planctl.matching.units import heading_of
from planctl.model.plan.log import RENUMBERED, former_ids, renamings_since
from planctl.model.plan.plan import Plan, keeps_a_log
from planctl.model.plan.section import heading_text
from planctl.model.plan.task import Task, own_text


class Lineage:
    """Tasks that are beyond doubt are paired first. The rest are loose, and each may be several of the other's."""

    def __init__(self, old: Plan, new: Plan) -> None:
        self._old, self._new = old, new
        self._renamings = renamings_since(old.log, new.log) if RENUMBERED in new.text else []
        self._pairs = Pairs(old.tasks, new.tasks)
        if not self._renamings and _has_the_same_tasks(old, new):
            self._pairs.settle(zip(old.tasks, new.tasks, strict=True))
        else:
            self._pair_the_certain()

    def successors(self, task: Task, is_claimed: bool = False) -> list[Task]:
        """A task that `is_claimed` is looked for harder: it is less likely to have been removed than retitled."""
        if task in self._pairs.forward:
            return [self._pairs.forward[task]]
        namesakes = self._loose_titles[1].get(task.title, [])
        return list(dict.fromkeys([*namesakes, *self._retitled(task, is_claimed)]))

    def predecessors(self, task: Task, is_claimed: bool = False) -> list[Task]:
        if task in self._pairs.back:
            return [self._pairs.back[task]]
        return [old for old in self._loose[0] if task in self.successors(old, is_claimed)]

    def is_carried_over(self, task: Task) -> bool:
        """Whether this task of the new version is certainly one of the old."""
        return task in self._pairs.back

    def _pair_the_certain(self) -> None:
        self._ids = {task: task.id.lower() for task in self._old.tasks if task.id}
        self._ids |= former_ids(self._new.tasks, self._renamings)
        self._is_logged = keeps_a_log(self._old) and keeps_a_log(self._new)
        pairs = self._pairs
        unique = pairs.alike(lambda task: task.title, most=1)
        stayed = [(old, new) for old, new in unique if _home(old) == _home(new)]
        self._are_ids_steady = all(self._has_same_id(*pair) for pair in stayed)

        pairs.settle(pair for pair in unique if pair[0].id and self._has_same_id(*pair))
        pairs.settle(pair for pair in stayed if not (self._is_logged and pair[0].id))
        pairs.settle(pairs.alike(lambda task: (task.title, lasting_part(task)) if task.details else None, most=1))
        if self._is_logged and self._are_ids_steady:  # without a log, a renumbering leaves no trace
            pairs.settle(pairs.alike(lambda task: (task.title, self._ids[task]) if task in self._ids else None, most=1))
        places, ids = pairs.places(_home), self._ids if self._are_ids_steady and stayed else {}
        pairs.settle(pairs.alike(lambda task: (task.title, places[task], ids.get(task))))

    def _retitled(self, task: Task, is_claimed: bool) -> list[Task]:
        """The loose tasks that it may be under another title, by the surest sign that there is."""
        if not self._pairs.forward and (self._old.name != self._new.name or not self._shares_a_home):
            return []  # another plan has taken the file's place
        by_id = self._loose_ids.get(self._ids.get(task), [])
        if task.id and self._is_logged and self._are_ids_steady:
            return by_id
        before, after = (len(titles.get(task.title, ())) for titles in self._loose_titles)
        found = by_id if self._is_logged else [new for new in by_id if self._are_ids_steady and new in self._newcomers]
        in_place = self._loose_at.get(self._loose_places[task], [])
        if after >= before:  # its title is accounted for, though a common one may have been given again
            return found + in_place if is_claimed and self._title_counts[task.title] > 1 else found
        if reworded := self._rewordings.get(task):
            found = [*found, reworded]
        if is_claimed:
            return found + (in_place or ([] if reworded else list(self._newcomers or self._loose[1])))
        return found or [new for new in in_place if new.id and new in self._newcomers]

    @cached_property
    def _loose(self) -> tuple[list[Task], list[Task]]:
        return self._pairs.loose()

    @cached_property
    def _loose_titles(self) -> list[dict[Hashable, list[Task]]]:
        return [grouped(tasks, lambda task: task.title) for tasks in self._loose]

    @cached_property
    def _loose_ids(self) -> dict[Hashable, list[Task]]:
        return grouped(self._loose[1], self._ids.get)

    @cached_property
    def _loose_places(self) -> dict[Task, Hashable]:
        return self._pairs.places(_home)

    @cached_property
    def _loose_at(self) -> dict[Hashable, list[Task]]:
        return grouped(self._loose[1], self._loose_places.get)

    @cached_property
    def _title_counts(self) -> Counter[str]:
        return Counter(task.title for task in self._old.tasks)

    @cached_property
    def _newcomers(self) -> dict[Task, None]:
        """The loose tasks whose title is new, or more common than it was."""
        old, new = self._loose_titles
        return dict.fromkeys(task for task in self._loose[1] if len(new[task.title]) > len(old.get(task.title, ())))

    @cached_property
    def _rewordings(self) -> dict[Task, Task]:
        pairs = paired_tasks(self._old, self._new, lambda old, new: False) if self._newcomers else {}
        return {old: new for new, old in pairs.items() if new in self._newcomers and new.title != old.title}

    @cached_property
    def _shares_a_home(self) -> bool:
        return not set(map(_home, self._old.tasks)).isdisjoint(map(_home, self._new.tasks))

    def _has_same_id(self, old: Task, new: Task) -> bool:
        return self._ids.get(old) == self._ids.get(new)


def _home(task: Task) -> Hashable:
    return heading_of(task), task.parent and task.parent.title


def _has_the_same_tasks(old: Plan, new: Plan) -> bool:
    """But for their statuses and tags. Most copies differ in no more, and this parses only the lines that differ."""
    if len(old.tasks) != len(new.tasks):
        return False
    pairs = list(zip(old.tasks, new.tasks, strict=True))
    sections = {(one.section, other.section) for one, other in pairs}
    headings = ([section and heading_text(section).text for section in pair] for pair in sections)
    return all(one == other for one, other in headings) and all(starmap(_is_alike, pairs))


def _is_alike(old: Task, new: Task) -> bool:
    if old.node.paragraph.text == new.node.paragraph.text and own_text(old.node) == own_text(new.node):
        return True
    return (old.id, old.title, lasting_part(old)) == (new.id, new.title, lasting_part(new))
