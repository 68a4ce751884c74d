"""Filtering and ordering the tasks on offer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from planctl.model.errors import PlanError
from planctl.model.plan.section import lineage
from planctl.model.plan.task import Task, ancestry, surroundings
from planctl.model.text import several

_PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


def choose(
    tasks: Iterable[Task], tag: Iterable[str] | str | None, not_tag: Iterable[str] | str, by: str | None
) -> list[Task]:
    """A subtask has its ancestors' tags and priority, and `not_tag` also looks at the headings above."""
    if by not in (None, "priority"):
        raise PlanError("bad_value", f'tasks cannot be ordered by "{by}"; use priority')
    wanted, unwanted = several(tag or ()), several(not_tag)

    def passes(task: Task) -> bool:
        own = [other.tags for other in ancestry(task)]
        above = [section.tags for section in lineage(task.section)] if unwanted else []
        return all(any(has_tag(tags, one) for tags in own) for one in wanted) and not any(
            has_tag(tags, one) for one in unwanted for tags in (*own, *above)
        )

    chosen = sorted(filter(passes, tasks) if wanted or unwanted else tasks, key=lambda t: surroundings(t).turn_of(t))
    return sorted(chosen, key=_priority) if by else chosen


def has_tag(tags: Mapping[str, str], wanted: str) -> bool:
    key, colon, value = wanted.partition(":")
    found = tags.get(key.strip().lower())
    return found is not None and (not colon or value.strip() in (found, *map(str.strip, found.split(","))))


def _priority(task: Task) -> float:
    written = next(filter(None, (other.tags.get("priority") for other in ancestry(task))), "").lower()
    number = re.fullmatch(r"p?(-?\d{1,9}(?:\.\d+)?)", written)
    return float(number[1]) if number else _PRIORITIES.get(written, _PRIORITIES["medium"])
