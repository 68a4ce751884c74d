"""Merging the three versions of one unit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from planctl.matching.units import Unit
from planctl.merge.lines import Conflict, merge_prose
from planctl.model.claims import owner_of
from planctl.model.errors import PlanError
from planctl.model.stamps import read_stamp
from planctl.model.status import Status
from planctl.model.syntax import TagNode, children_of
from planctl.model.tags import tag_key, written_key
from planctl.model.task import Task, wrapped_lines
from planctl.model.text import words
from planctl.writers.splice import apply_within
from planctl.writers.task_lines import set_tags

_Value = TypeVar("_Value")


class _Clash(Exception):
    """Both sides changed one thing, in different ways."""


def merge_unit(base: Unit | None, ours: Unit | None, theirs: Unit | None) -> list[str | Conflict]:
    if ours is None or theirs is None:
        whole = conflict_of(base, ours, theirs)
        return [whole if base else whole.ours + whole.theirs]
    if ours.text == theirs.text or (base and base.text == theirs.text):
        return [ours.text]
    if base and base.text == ours.text:
        return [theirs.text]
    same_but_for_time = ours.text.replace(ours.stamp or "", "") == theirs.text.replace(theirs.stamp or "", "")
    if ours.kind == "field" and same_but_for_time and (later := _later(ours.stamp, theirs.stamp)):
        return [ours.text if later == ours.stamp else theirs.text]
    if base is None or ours.is_guess or theirs.is_guess:
        return [conflict_of(base, ours, theirs)]
    if base.task and ours.task and theirs.task:
        lines = [_own_line(task) for task in (base.task, ours.task, theirs.task)]
        details = [unit.text[len(line) :] for unit, line in zip((base, ours, theirs), lines, strict=True)]
        try:
            line: str | Conflict = _merge_line(base.task, ours.task, theirs.task)
        except (_Clash, PlanError):
            line = Conflict(lines[1], lines[2], lines[0])
        return [line, *merge_prose(*details)]
    return merge_prose(base.text, ours.text, theirs.text)


def conflict_of(base: Unit | None, ours: Unit | None, theirs: Unit | None) -> Conflict:
    return Conflict(*(unit.text if unit else "" for unit in (ours, theirs, base)))


def prefer_changed(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """For layout, where either side's choice will do."""
    return theirs if ours == base else ours


def _one_change(versions: Iterable[_Value]) -> _Value:
    base, ours, theirs = versions
    if base != ours != theirs != base:
        raise _Clash
    return prefer_changed(base, ours, theirs)


def _later(ours: str | None, theirs: str | None) -> str | None:
    mine, yours = read_stamp(ours), read_stamp(theirs)
    return (ours if mine >= yours else theirs) if mine and yours else None


def _own_line(task: Task) -> str:
    return "".join(_pieces(task))


def _pieces(task: Task) -> tuple[str, str, str]:
    return task.node.bullet.text, task.node.checkbox.text, task.node.paragraph.text


def _merge_line(*tasks: Task) -> str:
    """The bullet, marker, wording and each tag merge on their own."""
    bullets, boxes, texts = zip(*map(_pieces, tasks), strict=True)
    _, ours, theirs = tasks
    statuses = [task.status for task in tasks]
    if statuses[0] not in statuses[1:] and set(statuses[1:]) == {Status.IN_PROGRESS, Status.COMPLETED}:
        box = boxes[statuses.index(Status.COMPLETED)]
    elif ours.marker.lower() == theirs.marker.lower():
        box = prefer_changed(*boxes)
    else:
        marker = _one_change(task.marker.lower() for task in tasks)
        box = boxes[1 if marker == ours.marker.lower() else 2]
    if len(set(texts)) < 3 and not _worked_despite_a_claim(tasks):
        return f"{_one_change(bullets)}{box}{_one_change(texts)}"
    wordings = [(task.id, words(f"{task.title} {wrapped_lines(task)}")) for task in tasks]
    carrier = ours if _one_change(wordings) == wordings[1] else theirs
    tags = {key: _merge_tag(key, tasks) for key in {**ours.tags, **theirs.tags}}
    if worker := _worked_despite_a_claim(tasks):
        tags |= {key: worker.tags.get(key) for key in ("owner", "claimed") if key in tags}
    spelled = {tag_key(tag): written_key(tag) for task in tasks for tag in children_of(task.node.paragraph, TagNode)}
    changes = {spelled[key]: value for key, value in tags.items() if value != carrier.tags.get(key)}
    return f"{_one_change(bullets)}{box}{apply_within(carrier.node.paragraph, set_tags(carrier, changes))}"


def _worked_despite_a_claim(tasks: tuple[Task, ...]) -> Task | None:
    """The side that finished a task which only the other side claimed: that claim did not do the work.

    Likewise the side that started or blocked one which the other claimed and then reopened.
    If it took the task from its owner, or gave it back, while the owner's side moved on, a person must look.
    """
    base, *sides = tasks
    for claimer, worker in (sides, sides[::-1]):
        is_claimed = "claimed" in base.tags or "claimed" in claimer.tags
        if is_claimed and claimer.tags.get("owner") != worker.tags.get("owner") == base.tags.get("owner"):
            if worker.status is not base.status and owner_of(base):
                raise _Clash
            is_reopened = claimer.status is Status.PENDING and "claimed" in claimer.tags
            is_overtaken = worker.status.finished and not claimer.status.finished
            if worker.status is not base.status and (is_overtaken or is_reopened):
                return worker
    return None


def _merge_tag(key: str, tasks: tuple[Task, ...]) -> str | None:
    base, ours, theirs = (task.tags.get(key) for task in tasks)
    if key == "claimed" and base not in (ours, theirs) and (later := _later(ours, theirs)):
        return later  # two owners clash on their own tag
    return _one_change((base, ours, theirs))
