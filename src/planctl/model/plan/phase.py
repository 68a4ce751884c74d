"""Phases: the sections that group tasks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planctl.model.plan.section import Section, is_phase, phase_number
from planctl.model.plan.task import Task, phase_section, surroundings
from planctl.model.status import Counts, count
from planctl.model.vocabulary import STATUS_LABEL_WORD

_FINISHED = r"(?:\b(?:completed?|done|finished|shipped|archived|skipped|cancell?ed)\b|[✅✔✓☑])"


class Phase(NamedTuple):
    title: str
    number: str | None
    section: Section
    tasks: tuple[Task, ...]

    @property
    def counts(self) -> Counts:
        return count_tasks(self.tasks)


def count_tasks(tasks: Sequence[Task]) -> Counts:
    counts = count([task.status for task in tasks])
    if tasks and surroundings(tasks[0]).dialect.has_optional_tasks:
        counts.optional = sum(not task.status.finished and task.optional for task in tasks)
    return counts


def phases_in(sections: Sequence[Section], tasks: Sequence[Task]) -> tuple[Phase, ...]:
    """Each `Phase N` heading, and each other heading that holds tasks outside one."""
    grouped: dict[Section | None, list[Task]] = {}
    for task in tasks:
        grouped.setdefault(task.section, []).append(task)
    members: dict[Section | None, list[Task]] = {}
    for group in grouped.values():
        members.setdefault(phase_section(group[0]), []).extend(group)
    # A numbered heading that is still empty is a phase if its numbered siblings are.
    holders = {s.parent for s in members if s and not is_phase(s) and phase_number(s)}
    return tuple(
        Phase(section.title, phase_number(section), section, tuple(members.get(section, ())))
        for section in sections
        if section in members
        or is_phase(section)
        or (section.parent in holders and phase_number(section) and not section.body)
    )


def says_finished(line: str) -> bool:
    """Whether a heading or item with no checkbox is marked as finished. `Complete the form` is not."""
    remark = rf"(?:[(\[]|\s[-–—]+\s)\W*{_FINISHED}(?:\W*$|\W+\d|[)\]])"
    marks = rf"(?i)[✅✔✓☑]|~~|{remark}|(?<!not )(?-i:\b(?:COMPLETED?|DONE)\W*$)"
    return bool(re.search(marks, line[:500]))


def is_declared_finished(section: Section) -> bool:
    """For a phase with no task, by its heading or its Status line."""
    status = rf"(?im)^\W*(?:{STATUS_LABEL_WORD}\W*{_FINISHED}|archived\b)"
    return says_finished(section.title) or bool(re.search(status, section.body[:2000]))
