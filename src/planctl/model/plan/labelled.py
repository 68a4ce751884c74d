"""Details that have a label, such as `Files: a.py`, `**Files:** a.py` and `_Requirements: 1.1_`."""

from __future__ import annotations

import re
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.plan.details import Detail
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task, details_of, own_text
from planctl.model.text import listing, plural, words

_LABELLED = r"(?s)([*_]{0,2})([^\s*_:`\[][^*:`\n]{0,60}?)([*_]{0,2} ?:[*_]{0,2})(?:(\s+)(.*))?"


class Labelled(NamedTuple):
    """The detail is `opening`, `key`, `colon`, a gap, `value` and `closing`."""

    opening: str
    key: str
    colon: str
    value: str
    closing: str

    def saying(self, value: str, key: str | None = None) -> str:
        """The same detail with another value. A value that is a list starts on a line of its own."""
        gap = "\n" if re.match(r"[-*+] ", value) else " "
        return f"{self.opening}{key or self.key}{self.colon}{gap}{value}{self.closing}"


def read_label(detail: str) -> Labelled | None:
    if (found := re.fullmatch(_LABELLED, detail)) is None:
        return None
    opening, key, colon, _, value = found.groups("")
    closing = opening if opening and opening not in colon and value.endswith(opening) else ""
    return Labelled(opening, key, colon, value.removesuffix(closing), closing)


def detail_named(task: Task, key: str) -> Detail | None:
    """By its label in any letter case, or its number from 1. None for a label that the task does not have."""
    details, key = details_of(task), key.strip()
    if key.isdecimal():
        if not 0 < int(key[:9]) <= len(details):
            raise PlanError("no_match", f"{task.ref} has {plural(len(details), 'detail')}, so no {key}", line=task.line)
        return details[int(key) - 1]
    numbers = [at for at, detail in enumerate(details, 1) if has_label(detail.text, key)]
    if len(numbers) > 1:
        choices = listing(map(str, numbers), "or")
        message = f'{task.ref} has {len(numbers)} details labelled "{key}"; choose one by its number, {choices}'
        raise PlanError("ambiguous", message, line=task.line)
    return details[numbers[0] - 1] if numbers else None


def has_label(detail: str, key: str) -> bool:
    label = read_label(detail)
    return bool(label and words(label.key).casefold() == words(key.strip("*_: ")).casefold())


def new_detail(plan: Plan, task: Task, key: str, value: str) -> str:
    """Spelled as that label is elsewhere in the plan, or else as the task's other labels are."""
    key = key.strip("*_: ")
    others = (other for other in plan.tasks if key.casefold() in own_text(other.node).casefold())
    same = (read_label(detail) for other in others for detail in other.details if has_label(detail, key))
    if model := next(same, None):
        return model.saying(value)
    model = next((label for label in map(read_label, task.details) if label and not label.closing), None)
    return (model or Labelled("", "", ":", "", "")).saying(value, key)
