"""Add tasks. Those that follow one another are parsed and proved together."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from planctl.editors.edit import as_ids, new_details
from planctl.editors.place import Where, place_named
from planctl.editors.session import PlanSession
from planctl.intent.dialect_syntax import new_task
from planctl.intent.places import NewTask, Place, extent
from planctl.intent.splice import Shifts, Splice
from planctl.model.dependencies.references import items_of
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, archived, dialect_of, task_index, tasks_with_id, tasks_within
from planctl.model.plan.task import Task
from planctl.model.plan.task_text import open_marks, read_wording
from planctl.model.text import several
from planctl.model.tree.node import Node, child, child_text
from planctl.parsers.plan_rules import rules_of
from planctl.proof import plan_effects
from planctl.proof.effect import Effect, together
from planctl.writers import style
from planctl.writers.plan import numbering, task_list
from planctl.writers.plan.numbering import shape_of, split_id


class Added:
    """A task that may not be in the text yet. `settle` puts it there."""

    def __init__(self, session: PlanSession, written: NewTask, meant: NewTask, awaited: Sequence[str]) -> None:
        self.id = meant.id
        self.written, self.meant, self.awaited = written, meant, awaited
        self.outcome: Task | PlanError | None = None
        self._session = session

    def settle(self) -> Task:
        if self.outcome is None:
            self._session.flush()
        if isinstance(self.outcome, PlanError):
            raise self.outcome
        assert self.outcome
        return self.outcome

    def to_dict(self) -> dict[str, Any]:
        return self.settle().to_dict()


def queue_task(
    session: PlanSession,
    title: str,
    where: Where,
    depends: Iterable[str] | str,
    tags: Mapping[str, str] | None,
    details: Iterable[str] | str,
) -> Added:
    title, depends = style.one_line(title, "title"), several(depends)
    session.need_checkboxes("add a task")
    session.siblings.reserve(session.plan)
    batch = session.queue
    if not isinstance(batch, Additions) or (spot := batch.spot_for(where, depends)) is None:
        batch = Additions(session)
        spot = batch.end_of(place_named(session, where), where)
    session.check_is_editable()
    added = batch.add(spot, title, as_ids(batch.plan, depends), tags or {}, new_details((), details))
    session.queue = batch
    return added


class _Spot(NamedTuple):
    place: Place
    at: int  # among the tasks that are queued for that place


class Additions:
    """The tasks that are queued for one version of a plan."""

    def __init__(self, session: PlanSession) -> None:
        self.plan = session.flush()
        self._session = session
        self._ids = numbering.TaskIds(self.plan)
        self._queued: dict[Place, list[Added]] = {}
        self._in_turn: list[tuple[_Spot, Added]] = []
        self._by_id: dict[str, tuple[Place, Added]] = {}
        self._is_open = True

    def spot_for(self, where: Where, depends: Sequence[str]) -> _Spot | None:
        """None if the queued tasks could change what is meant, or how it is written."""
        by_position = any(re.search(r"@|line:", str(name)) for name in (where.phase or "", *depends))
        if not self._is_open or by_position or where.before is not None:
            return None
        if where == Where(after=where.after) and (queued := self._by_id.get(str(where.after))):
            return _Spot(queued[0], self._queued[queued[0]].index(queued[1]) + 1)
        if any(len(tasks_with_id(self.plan, str(name))) != 1 for name in where[1:] if name is not None):
            return None
        place = place_named(self._session, where)
        return self.end_of(place, where) if _takes_several(place) else None

    def end_of(self, place: Place, where: Where) -> _Spot:
        return _Spot(place, 0 if where.after is not None else len(self._queued.get(place, ())))

    def add(
        self, spot: _Spot, title: str, depends: Sequence[str], tags: Mapping[str, str], details: list[str]
    ) -> Added:
        plan, dialect = self.plan, dialect_of(self.plan)
        names = ",".join(filter(None, [tags.get("depends"), *depends]))
        next_id = task_list.next_id(plan, spot.place, self._ids)
        own, title = _own_id(plan, next_id, title) if next_id else (None, title)
        new_id = own if own and not self._is_taken(own) else next_id
        if own and own != new_id:
            line = spot.place.anchor.line if spot.place.anchor else 1
            self._session.warn("id-taken", f"the id {own} is already used, so the new task is {new_id}", line)
        written = meant = new_task(dialect, title, {**tags, "depends": names} if names else tags, details)._replace(
            id=new_id
        )
        if new_id is None:  # among tasks without ids, `2. Mix` brings its own
            text = rules_of(dialect).as_task_text(written.title)
            read = read_wording(text)
            meant = written._replace(id=read.id, title=read.title) if child(text, "label") else written
        awaited = [task_index(plan).names_in(item) for item in items_of(names)]
        added = Added(self._session, written, meant, [named[0] for named in awaited if named])
        self._ids.take([*filter(None, [meant.id]), *(named[-1] for named in awaited if named)])
        self._queued.setdefault(spot.place, []).insert(spot.at, added)
        self._in_turn.append((spot, added))
        self._by_id |= {new_id: (spot.place, added)} if new_id else {}
        self._is_open = _takes_several(spot.place) and meant.id == next_id
        return added

    def _is_taken(self, name: str) -> bool:
        copies = (self.plan, *self._session.siblings.copies(self.plan))
        is_past = name.lower() in archived(self.plan).ids
        return name in self._by_id or is_past or any(tasks_with_id(copy, name) for copy in copies)

    def write(self) -> None:
        """If one is refused, it and those after it have the error as their outcome."""
        try:
            self._write(self._queued)
        except PlanError as error:
            faulty = bisect_left(range(len(self._in_turn)), True, key=lambda at: self._refusal(at + 1) is not None)
            refusal = self._refusal(faulty + 1) or error
            for _, added in self._in_turn[faulty:] or self._in_turn:
                added.outcome = refusal
            if 0 < faulty < len(self._in_turn):
                self._write(self._first(faulty))

    def _first(self, count: int) -> dict[Place, list[Added]]:
        queued: dict[Place, list[Added]] = {}
        for spot, added in self._in_turn[:count]:
            queued.setdefault(spot.place, []).insert(spot.at, added)
        return queued

    def _refusal(self, count: int) -> PlanError | None:
        try:
            PlanSession(self.plan).apply(*self._change(self._first(count))[:2])
        except PlanError as error:
            return error
        return None

    def _change(self, queued: Mapping[Place, list[Added]]) -> tuple[list[Splice], Effect, list[Added]]:
        """A subtask and a task may follow the same line; the deeper goes first."""
        plan = self.plan
        order = sorted(queued, key=lambda place: (extent(plan, place.after).end if place.after else 0, -place.depth))
        splices = [task_list.add_tasks(plan, place, [added.written for added in queued[place]]) for place in order]
        tasks = [(place, added) for place in order for added in queued[place]]
        effects = (plan_effects.task_added(plan, place, added.meant, added.awaited) for place, added in tasks)
        return splices, together(effects), [added for _, added in tasks]

    def _write(self, queued: Mapping[Place, list[Added]]) -> None:
        with located(self.plan.path):
            splices, effect, tasks = self._change(queued)
        new = self._session.apply(splices, effect)
        written = [task for span in Shifts(splices).inserted() for task in tasks_within(new, span)]
        for added, task in zip(tasks, written, strict=True):
            added.outcome = self._session.task(task)


def _takes_several(place: Place) -> bool:
    """The first task of a list sets its style, and a numbered bullet counts on from the one before."""
    return bool(place.after and not re.search(r"\d", place.after.node.bullet.text))


def _own_id(plan: Plan, next_id: str, title: str) -> tuple[str | None, str]:
    """The id that the title starts with, and the rest. `2.0 release notes` has none, unless 2.0 could be next."""
    label = child(rules_of(dialect_of(plan)).as_task_text(title), "label")
    own = (child_text(label, "id") or "").replace("\\", "")
    if label is None or not own or child(label, "id_open") or open_marks(label) or not title[label.end :].strip():
        return None, title
    if _is_part_of_the_title(label, own, next_id, title[label.end :]):
        return None, title
    is_said = child(label, "task_word") or ":" in label.text or not own[0].isdigit()
    is_usual = ":" not in dialect_of(plan).first_label[1] and not tasks_with_id(plan, own)
    is_in_series = split_id(own)[0] == split_id(next_id)[0]
    if own == next_id or (is_said and shape_of(own) == shape_of(next_id)) or (is_usual and is_in_series):
        return own, title[label.end :].strip()
    return None, title


def _is_part_of_the_title(label: Node, number: str, next_id: str, rest: str) -> bool:
    """As in `404 page`, `404: not found` and `1.5 million rows`."""
    if child(label, "task_word") or not number[0].isdigit():
        return False
    separator = (child_text(label, "separator") or "").strip()
    if "." in number:
        return not separator and rest[:1].islower()
    return not separator or ("." not in separator and number != next_id)
