"""The same task in two versions of a plan, as a reviewer would see it.

A merge and a claim follow a task's id. Here an id alone proves nothing: a hard task that was swapped for an easy one
under the same id is gone.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, islice

from planctl.matching.pairs import Key, Pair, Pairs, grouped
from planctl.matching.sections import own_keys, section_keys
from planctl.matching.wording import (
    SMALL_WORDS,
    is_placeholder,
    own_paragraph,
    own_title,
    stems_in,
    unformatted,
    unformatted_body,
    words_in,
)
from planctl.model.plan.log import RENUMBERED, former_ids, renamings_since
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task

_MOST_CANDIDATES = 60


def pair_tasks(old: Plan, new: Plan) -> dict[Task, Task]:
    """What each task and criterion of `old` has become in `new`. One that is gone has no entry."""
    return SameTasks(old, new).forward


def pair_by_title(old: Sequence[Task], new: Sequence[Task]) -> dict[Task, Task]:
    """For tasks that went to another plan, where their ids and places mean nothing."""
    pairs = Pairs(old, new)
    for key in (lambda task: (_paragraph(task), task.status), _paragraph, _title):
        pairs.settle(_in_order(pairs, key))
    pairs.settle(_reworded(*pairs.loose()))
    return pairs.forward


class SameTasks(Pairs):
    """`archives` are files that some of the tasks may have gone to."""

    def __init__(self, old: Plan, new: Plan, archives: Sequence[Plan] = ()) -> None:
        self._plans = old, (new, *archives)
        super().__init__((*old.tasks, *old.criteria), [t for p in (new, *archives) for t in (*p.tasks, *p.criteria)])
        self._ids: dict[Task, str | None] = {}
        self._title, self._paragraph = (cache(self._naming(key)) for key in (_title, _paragraph))
        if old is new:
            self.settle(zip(self.old, self.old, strict=True))
        else:
            self._pair_by_the_log(old, new)
            self._pair()

    def home(self, task: Task) -> Hashable:
        """Its parent or else its section, as the same value in both versions."""
        return self.back.get(task.parent, task.parent) if task.parent else self.section_key(task.section)

    def section_key(self, section: Section | None) -> Hashable:
        return self._section_keys.get(section) if section else None

    @cached_property
    def _section_keys(self) -> dict[Section, Hashable]:
        old, versions = self._plans
        new, own = [section for plan in versions for section in plan.sections], own_keys(old.sections)
        if [(s.level, s.title) for s in old.sections] == [(s.level, s.title) for s in new]:
            return {**own, **{twin: own[s] for s, twin in zip(old.sections, new, strict=True) if s in own}}
        return {**own, **section_keys(old.sections, {task: task for task in self.old}, new, self.back)}

    def _id(self, task: Task) -> str | None:
        """As it was in the old version."""
        return self._ids.get(task, task.id and task.id.lower())

    def _naming(self, text_of: Key) -> Key:
        """One `TBD` is like another, so its id is part of its name."""
        return lambda task: (_is_criterion(task), text_of(task), self._id(task) if _is_blank(task) else None)

    def _pair_by_the_log(self, old: Plan, new: Plan) -> None:
        if RENUMBERED not in new.text or not (renamings := renamings_since(old.log, new.log)):
            return
        former = former_ids(new.tasks, renamings)
        self._ids = {task: former.get(task) for task in new.tasks}
        logged = [(one, other) for one, other in self.alike(self._id, 1) if one.id != other.id]
        # An id that was given to a second task by hand is logged as if the first had been renumbered.
        known = {self._id(task) for task in old.tasks if task.id}
        unlogged = {self._title(task) for task in new.tasks if self._id(task) not in known}
        entries = "\n".join(entry.text for entry in new.log if entry.text.startswith("Removed "))
        self.settle(
            (one, other)
            for one, other in logged
            if self._title(one) == self._title(other)
            or not (self._title(one) in unlogged or f"Removed Task {one.id} - {one.title}" in entries)
        )

    def _pair(self) -> None:
        self.settle(self.alike(self._paragraph, most=1))
        self.settle(self.alike(self._title, most=1))
        if not all(self.loose()):
            return
        # Each round settles parents, by which the next knows the homes of their subtasks.
        while self._pair_namesakes_at_home() or self._pair_by_id_or_place():
            pass
        self.settle(self.alike(lambda task: (self._title(task), self._id(task))))
        self.settle(self.alike(self._title))
        for key in (lambda task: (self._paragraph(task), task.status), self._paragraph, self._title):
            self.settle(_in_order(self, key))
        self._pair_by_id_or_place()
        for kind in ("task", "criterion", "summary"):
            self.settle(_reworded(*([t for t in side if t.node.kind == kind] for side in self.loose())))
        self._pair_by_id_or_place()
        # A criterion that became a task counts for more than it did. The other way round, it is no longer counted.
        old, new = self.loose()
        self.settle(pair_by_title([*filter(_is_criterion, old)], [t for t in new if not _is_criterion(t)]).items())
        vars(self).pop("_section_keys", None)

    def _pair_namesakes_at_home(self) -> bool:
        """Tasks that share a title are told apart by their homes, details, ids, neighbours and statuses."""
        before = len(self.forward)
        if not (groups := self.groups(self._title)):
            return False
        homes = {task: self.home(task) for old, new in groups for task in (*old, *new)}

        def at_home(key: Key) -> Key:
            return lambda task: (self._title(task), homes[task], key(task)) if task in homes else None

        self.settle(self.alike(at_home(lambda task: (self._id(task), unformatted_body(task)))))
        self.settle(self.alike(at_home(lambda task: unformatted_body(task) or None)))
        self.settle(
            self.alike(
                lambda task: (self._title(task), unformatted_body(task)) if unformatted_body(task) else None, most=1
            )
        )
        self.settle(self.alike(at_home(self._id)))
        self.settle(self.alike(at_home(lambda task: None)))
        self.settle(self.alike(at_home(self.places(self.home).get)))
        self.settle(_in_order(self, at_home(lambda task: task.status)))
        self.settle(_in_order(self, at_home(lambda task: None)))
        return len(self.forward) > before

    def _pair_by_id_or_place(self) -> bool:
        before = len(self.forward)
        if not all(self.loose()):
            return False
        # An unchanged title is a surer sign, and so is an id that has slipped into the title.
        spoken_for = {task for old, new in self.groups(self._title) for task in (*old, *new)}
        by_id = [pair for groups in self.groups(self._id) for pair in _rivals(*groups)]
        spoken_for.update(new for old, new in _naming_an_id(*self.loose()) if not new.id)
        by_place = [pair for groups in self.groups(self.places(self.home).get) for pair in _rivals(*groups)]
        scored = [
            (share, old, new)
            for old, new in (*by_id, *(pair for pair in by_place if pair[0].title))
            if spoken_for.isdisjoint((old, new)) and old.node.kind == new.node.kind
            if (share := 0.5 if _is_blank(old) else _share(old, new)) >= 0.5
        ]
        scored.sort(key=lambda found: -found[0])
        self.settle((old, new) for _, old, new in scored)
        return len(self.forward) > before


def _in_order(pairs: Pairs, key: Key) -> list[Pair]:
    return [pair for old, new in pairs.groups(key) for pair in zip(old, new, strict=False)]


def _reworded(old: Sequence[Task], new: Sequence[Task]) -> Iterator[Pair]:
    """A title that begins with the whole old one, or with the old id, or has most of its words. The likest first."""
    if not old or not new:
        return
    old = [task for task in old if not is_placeholder(own_title(task))]
    scored = []
    for one, other in _sharing_words(old, new):
        before, after = words_in(own_title(one)), words_in(own_title(other))
        words, others = _telling(one), _telling(other)
        shared = len(words & others)
        begins_alike = after[: len(before)] == before
        # A long title has most of a short one's words by chance.
        if begins_alike or (shared * 2 > len(words) and shared * 3 > len(others)):
            scored.append((begins_alike, shared / len(words | others), one, other))
    scored.sort(key=lambda found: found[:2], reverse=True)
    yield from ((one, other) for begins_alike, _, one, other in scored if begins_alike)
    yield from _naming_an_id(old, new)
    yield from ((one, other) for *_, one, other in scored)


def _naming_an_id(old: Iterable[Task], new: Iterable[Task]) -> Iterator[Pair]:
    """As in `SKIP: T039 (logging)`, or `T039-MIN Logging`. In `Add 3 tests`, the number names no task."""
    by_id = grouped(old, lambda task: task.id and task.id.lower())
    for task in new if by_id else ():
        parts = [part.strip("*_~`:,.()[]\\").lower() for part in own_title(task).split()]
        first = [part for part in parts if any(map(str.isalnum, part))][:2]
        for name in [*first, *re.findall(r"(.*\d)-[a-z]+$", (task.id or "").lower())]:
            if not name.isdecimal() or not task.id or first[0] == "task":
                yield from ((one, task) for one in by_id.get(name, ()))


def _rivals(old: Sequence[Task], new: Sequence[Task]) -> Iterator[Pair]:
    """The pairs worth scoring among tasks that share an id or a place."""
    yield from zip(old, new, strict=False)
    yield from zip(filter(_is_blank, old), reversed(new), strict=False)
    if len(old) + len(new) > 2:
        yield from _sharing_words(old, new)


def _sharing_words(old: Iterable[Task], new: Iterable[Task]) -> Iterator[Pair]:
    """Each old task with a bounded number of new ones: first, those that have its rarest words."""
    index: dict[str, list[Task]] = {}
    for task in new:
        for word in _telling(task):
            index.setdefault(word, []).append(task)
    for task in old:
        lists = sorted((index[word] for word in sorted(_telling(task)) if word in index), key=len)
        yield from ((task, other) for other in dict.fromkeys(islice(chain(*lists), _MOST_CANDIDATES)))


def _share(old: Task, new: Task) -> float:
    """Of the shorter title's words, those that the other has. Words such as `the` and `to` are not enough."""
    if _telling(old).isdisjoint(_telling(new)):
        return 0
    one, other = stems_in(own_title(old)), stems_in(own_title(new))
    return len(one & other) / min(len(one), len(other))


def _telling(task: Task) -> frozenset[str]:
    title = own_title(task)
    return stems_in(title, SMALL_WORDS) or stems_in(title)


def _title(task: Task) -> str:
    return unformatted(own_title(task)) or _paragraph(task)


def _paragraph(task: Task) -> str:
    return unformatted(own_paragraph(task))


def _is_blank(task: Task) -> bool:
    return not (title := own_paragraph(task)) or is_placeholder(title)


def _is_criterion(task: Task) -> bool:
    return task.node.kind == "criterion"
