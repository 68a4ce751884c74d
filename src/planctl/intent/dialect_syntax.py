"""What a caller asks of a task, as its dialect says it: in the title, a detail or a tag."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from planctl.intent.places import NewTask
from planctl.model.dependencies.references import items_of
from planctl.model.dialect import Dialect
from planctl.model.plan.details import Detail
from planctl.model.plan.task import Task, surroundings
from planctl.model.plan.task_text import flags_in
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import words
from planctl.model.tree.node import Node
from planctl.parsers.dependencies import remarks
from planctl.parsers.plan_rules import rules_of

Tags = Mapping[str, str | None]
_YES = ("p", "true", "yes")
NO_REASON = "no reason given"


class StatusChange(NamedTuple):
    """What goes with a new status, besides the marker."""

    dropped: list[Detail]
    added: list[str]
    tags: Tags = MappingProxyType({})  # None removes one
    relabelled: Sequence[Detail] = ()  # reasons that hold more of the user's text, and so stay as past ones


def status_change(task: Task, status: Status, reason: str | None) -> StatusChange:
    around = surroundings(task)
    dialect, reasons = around.dialect, [detail for detail, _ in around.reasons(task.node)]
    if tags := _status_tags(dialect, task, status):
        return StatusChange([], [], tags)
    is_said = status is Status.BLOCKED and dialect.reason_detail and (reason or (dialect.reason_blocks and not reasons))
    if status is Status.BLOCKED and not is_said:
        return StatusChange([], [])
    long = [detail for detail in reasons if re.search(r"\n|[^\s:][*_]\s", detail.text)]
    added = [dialect.reason_detail.format(words(reason or NO_REASON))] if is_said else []
    return StatusChange([detail for detail in reasons if detail not in long], added, {}, long)


def _status_tags(dialect: Dialect, task: Task, status: Status) -> Tags:
    """Where the checkbox stays open, the tags say the status. A claim says in progress."""
    tags: dict[str, str | None] = {}
    is_claimed = dialect.claim_keeps_checkbox and "claimed" in task.tags
    if status is Status.PENDING and is_claimed:
        tags |= {"owner": None, "claimed": None}
    if dialect.has_status_tag:
        if status in TAGGED_STATUSES and not (status is Status.IN_PROGRESS and is_claimed):
            tags["status"] = status.value
        elif task.tags.get("status", "").lower() in TAGGED_STATUSES:
            tags["status"] = None
    return tags


def as_past(reason: str) -> str:
    return re.sub("(?i)blocked", "Was blocked", reason, count=1)


def flags_of(dialect: Dialect, title: str) -> dict[str, str]:
    """The tags that a title's own marks give."""
    return {key: mark.text[1:-1].strip("\\[") for key, mark in _marks(dialect, title).items()}


def with_flags(dialect: Dialect, title: str, tags: Tags) -> tuple[str, dict[str, str | None]]:
    """The title with those of the tags that the dialect writes there, and the other tags."""
    others = dict(tags)
    for key, value in sorted(tags.items(), reverse=True):
        template, marks = dialect.flags.get(key.lower()), _marks(dialect, title)
        mark = template.format(value.strip()) if template and value else ""
        said = flags_of(dialect, mark).get(key.lower(), "").lower()
        if said and value and value.strip().lower() in (_YES if mark == template else (said,)):
            others[key] = None
            title = _with_mark(dialect, title, key.lower(), mark)
        elif template and (old := marks.get(key.lower())):
            title = f"{title[: old.start].rstrip()} {title[old.end :].lstrip()}".strip()
    return title, others


def keeping_marks(dialect: Dialect, old: str, new: str) -> str:
    """A new title keeps the old one's flags and dependencies, as it does its tags."""
    for key, mark in _marks(dialect, old).items():
        new = new if key in _marks(dialect, new) else _with_mark(dialect, new, key, mark.text)
    if dialect.depends_remark and not any(remarks(new, rules_of(dialect))):
        return " ".join([new, *(remark.text for remark in remarks(old, rules_of(dialect)))])
    return new


def _with_mark(dialect: Dialect, title: str, key: str, mark: str) -> str:
    marks, keys = _marks(dialect, title), list(dialect.flags)
    if old := marks.get(key):
        return title[: old.start] + mark + title[old.end :]
    at = max((marks[other].end for other in keys[: keys.index(key)] if other in marks), default=0)
    return f"{title[:at]} {mark} {title[at:].lstrip()}".strip()


def _marks(dialect: Dialect, title: str) -> dict[str, Node]:
    return flags_in(rules_of(dialect).as_task_text(title)) if dialect.flags else {}


def new_task(dialect: Dialect, title: str, tags: Mapping[str, str], details: Sequence[str]) -> NewTask:
    """It has no id yet. Its dependencies are in the tag `depends`."""
    title, others = with_flags(dialect, title, tags)
    if dialect.depends_detail and (names := others.pop("depends", None)):
        details = [*details, dialect.depends_detail.format(", ".join(items_of(names)))]
    if dialect.depends_remark and (names := others.pop("depends", None)):
        title += " " + dialect.depends_remark.format(", ".join(items_of(names)))
    return NewTask(None, title, {key: value for key, value in others.items() if value is not None}, details)
