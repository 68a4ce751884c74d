"""Copies that an interrupted `archive` left, of text that is still in the plan and may have been edited since."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import chain, filterfalse

from planctl.model.plan.fields import text_field
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import Section, lineage
from planctl.model.plan.task import Task
from planctl.model.text import split_lines, words
from planctl.parsers.plan import reparse
from planctl.project.archives import PhaseArchive, PlanArchive, named_in
from planctl.writers.templates import PLAN_LEFT


def leftovers(
    plan: Plan, plans: Sequence[PlanArchive], phases: Sequence[PhaseArchive], today: date
) -> list[PlanArchive | PhaseArchive]:
    """These will be deleted, so an archive that may be another plan's is not one."""
    named, current = named_in("".join([plan.text, *(old.text for old in plans)]), phases), _Current(plan)
    return [
        *(old for old in plans if _is_earlier_state(old, current, today)),
        *(old for old in phases if old.is_ours and old.path not in named and _is_in(old, current, today)),
    ]


class _Current:
    """The plan, read once for all the archives that are compared with it."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @cached_property
    def headings(self) -> set[tuple[int, str]]:
        return {(section.level, section.title) for section in self.plan.sections}

    @cached_property
    def holders(self) -> dict[tuple[str | None, str], set[Section]]:
        """The sections that hold a task, by its id and title."""
        holders: dict[tuple[str | None, str], set[Section]] = {}
        for task in self.plan.tasks:
            holders.setdefault((task.id, task.title), set()).update(lineage(task.section))
        return holders

    def has_most_of(self, tasks: Sequence[Task]) -> bool:
        return 2 * sum((task.id, task.title) in self.holders for task in tasks) >= len(tasks)

    def has_section_with_most_of(self, tasks: Sequence[Task], level: int) -> bool:
        holders = sorted((self.holders.get((task.id, task.title), set()) for task in tasks), key=len)
        # Such a section holds one of the rarer half, so a title that every phase has is not followed up.
        rarer = (s for s in chain.from_iterable(holders[: len(tasks) // 2 + 1]) if s.level == level)
        tried: set[Section] = set()
        for section in filterfalse(tried.__contains__, rarer):
            if 2 * sum(section in found for found in holders) >= len(tasks):
                return True
            tried.add(section)
        return False

    def has_lines_of(self, text: str) -> bool:
        """Whether the plan has each of these lines, apart from markers, tags and the time of the last update."""
        return _lines(text) <= self._lines

    @cached_property
    def _lines(self) -> set[str]:
        return _lines(self.plan.text) | {""}


def _is_earlier_state(old: PlanArchive, current: _Current, today: date) -> bool:
    plan = current.plan
    if old.text == plan.text or old.path.name in plan.text or (plan.name or "") not in words(old.text):
        return old.text == plan.text
    earlier = reparse(plan, old.text)
    if (earlier.name, _created(earlier)) != (plan.name, _created(plan)) or not current.has_most_of(earlier.tasks):
        return False
    # The note of the `archive` that crashed is in the copy alone.
    if log := [entry for entry in earlier.log if not entry.text.startswith(PLAN_LEFT)]:
        return {entry[:2] for entry in log} <= {entry[:2] for entry in plan.log} and (
            any(entry.timestamp for entry in log) or current.has_lines_of(old.text)
        )
    return abs(old.archived_at.date() - today).days <= 1 and current.has_lines_of(old.text)


def _is_in(old: PhaseArchive, current: _Current, today: date) -> bool:
    plan, tasks, level = current.plan, old.document.tasks, old.phase.level
    if (old.field("Original Plan"), old.field("Plan Created")) != (plan.name or "", _created(plan)):
        return False
    same = current.has_section_with_most_of(tasks, level) if tasks else (level, old.phase.title) in current.headings
    return same and bool(_created(plan) or (old.archived_at.date() == today and current.has_lines_of(old.text)))


def _created(plan: Plan) -> str:
    field = text_field(plan.fields, "Created")
    return words(field.value) if field else ""


def _lines(text: str) -> set[str]:
    return {words(re.sub(r"(?i)\[.\]|\[\w+:[^\]]*\]|updated\W.*", "", line)) for line in split_lines(text)}
