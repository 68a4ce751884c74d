"""Merging the three versions of one unit."""

from collections.abc import Iterable
from typing import TypeVar

from planctl.intent.splice import apply_within
from planctl.intent.titles import trailer_of
from planctl.matching.units import Unit, bare_title, remark_of
from planctl.merge.details import Clash, merge_dependencies, merge_details, merge_list
from planctl.merge.lines import Conflict, merge_prose
from planctl.model.dates import read_stamp
from planctl.model.errors import PlanError
from planctl.model.plan.claims import owner_of
from planctl.model.plan.task import Task, surroundings, wrapped_lines
from planctl.model.plan.task_text import tag_key, written_key
from planctl.model.status import Status
from planctl.model.text import indent_of, words
from planctl.model.tree.node import child_text
from planctl.model.tree.syntax import TagNode, children_of
from planctl.writers.plan.task_lines import set_tags, set_title

_Value = TypeVar("_Value")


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
        except (Clash, PlanError):
            line = Conflict(lines[1], lines[2], lines[0])
        return [line, *merge_details(details, list(map(indent_of, lines)))]
    return merge_prose(base.text, ours.text, theirs.text)


def conflict_of(base: Unit | None, ours: Unit | None, theirs: Unit | None) -> Conflict:
    return Conflict(*(unit.text if unit else "" for unit in (ours, theirs, base)))


def prefer_changed(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """For layout, where either side's choice will do."""
    return theirs if ours == base else ours


def _one_change(versions: Iterable[_Value]) -> _Value:
    base, ours, theirs = versions
    if base != ours != theirs != base:
        raise Clash
    return prefer_changed(base, ours, theirs)


def _later(ours: str | None, theirs: str | None) -> str | None:
    mine, yours = read_stamp(ours), read_stamp(theirs)
    return (ours if mine >= yours else theirs) if mine and yours else None


def _own_line(task: Task) -> str:
    return "".join(part.text for part in task.node.own_lines)


def _rebuilt(tasks: tuple[Task, ...], checkbox: str, text: str) -> str:
    """The line with that marker and text. Each other part, such as a bullet or a row's later cells, merges alone."""
    lines = [task.node.own_lines for task in tasks]
    if len({tuple(part.kind for part in line) for line in lines}) > 1:
        raise Clash
    merged = {"checkbox": checkbox, "task_text": text}
    return "".join(
        merged[parts[0].kind] if parts[0].kind in merged else _one_change(part.text for part in parts)
        for parts in zip(*lines, strict=True)
    )


def _merge_line(*tasks: Task) -> str:
    """The bullet, marker, wording, commit and each tag merge on their own."""
    checkboxes, texts = [task.node.checkbox.text for task in tasks], [task.node.paragraph.text for task in tasks]
    _, ours, theirs = tasks
    statuses = [task.status for task in tasks]
    if statuses[0] not in statuses[1:] and set(statuses[1:]) == {Status.IN_PROGRESS, Status.COMPLETED}:
        kept = statuses.index(Status.COMPLETED)
    else:
        # A word such as `[done]` is another spelling of a status. A sign that we do not know, such as `[?]`, is not.
        has_word = any(len(task.marker) > 1 or task.node.form for task in tasks)
        states = [(task.status if has_word else task.marker.lower(), _status_tag(task)) for task in tasks]
        kept = (
            1 if _one_change(states) == states[1] and (states[1] != states[2] or checkboxes[1] != checkboxes[0]) else 2
        )
    checkbox, has_status_tag = checkboxes[kept], any(map(_status_tag, tasks))
    if len(set(texts)) < 3 and not has_status_tag and not _worked_despite_a_claim(tasks):
        return _rebuilt(tasks, checkbox, _one_change(texts))
    wordings = [
        (task.id, words(f"{bare_title(task).removesuffix(_commit(task))} {wrapped_lines(task)}")) for task in tasks
    ]
    carrier = ours if _one_change(wordings) == wordings[1] else theirs
    tags = {
        key: _status_tag(tasks[kept]) if has_status_tag and key == "status" else _merge_tag(key, tasks)
        for key in {**ours.tags, **theirs.tags}
    }
    if worker := _worked_despite_a_claim(tasks):
        tags |= {key: worker.tags.get(key) for key in ("owner", "claimed") if key in tags}
    spelled = {tag_key(tag): written_key(tag) for task in tasks for tag in children_of(task.node.paragraph, TagNode)}
    changes = {spelled[key]: value for key, value in tags.items() if value != carrier.tags.get(key)}
    title = _title_with_merged_remark(carrier, tasks)
    if (commit := _one_change(map(_commit, tasks))) != _commit(carrier):
        if not commit:  # a new title would keep the old one's
            raise Clash
        title = title.removesuffix(_commit(carrier)) + commit
    splices = [*(set_title(carrier, title) if title != carrier.title else []), *set_tags(carrier, changes)]
    return _rebuilt(tasks, checkbox, apply_within(carrier.node.paragraph, splices))


def _commit(task: Task) -> str:
    """With the space before it, where the dialect's own tool records one as it ticks a task."""
    suffix = surroundings(task).dialect.commit_suffix
    return trailer_of(task.title, suffix) if suffix else ""


def _status_tag(task: Task) -> str | None:
    """Where the dialect has one, it goes with the marker."""
    return task.tags.get("status") if surroundings(task).dialect.has_status_tag else None


def _title_with_merged_remark(carrier: Task, tasks: tuple[Task, ...]) -> str:
    values = [child_text(remark_of(task), "references") or "" for task in tasks]
    value = prefer_changed(*values) if len(set(values)) < 3 else merge_dependencies(values)
    title, own = carrier.title, remark_of(carrier)
    if value == values[tasks.index(carrier)]:
        return title
    if not value:
        return bare_title(carrier)
    remark = surroundings(carrier).dialect.depends_remark.format(value.strip())
    return title[: own.start] + remark + title[own.end :] if own else f"{title} {remark}"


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
                raise Clash
            is_reopened = claimer.status is Status.PENDING and "claimed" in claimer.tags
            is_overtaken = worker.status.finished and not claimer.status.finished
            if worker.status is not base.status and (is_overtaken or is_reopened):
                return worker
    return None


def _merge_tag(key: str, tasks: tuple[Task, ...]) -> str | None:
    base, ours, theirs = (task.tags.get(key) for task in tasks)
    if key == "claimed" and base not in (ours, theirs) and (later := _later(ours, theirs)):
        return later  # two owners clash on their own tag
    if len({base, ours, theirs}) < 3 or key in ("owner", "claimed"):
        return _one_change((base, ours, theirs))
    values = [value or "" for value in (base, ours, theirs)]
    if key == "depends":
        return merge_dependencies(values, in_tag=True) or None
    if ours is None or theirs is None:
        raise Clash
    return merge_list(values) or None
