"""Compare each phase's overview checkbox or status line with the status of its tasks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, dialect_of, task_index, tasks_under
from planctl.model.plan.section import Section, heading_text, is_phase, phase_number
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import number_key
from planctl.model.tree.node import Node, Span, children
from planctl.model.vocabulary import PHASE_WORD

_SAID = ("completed", "in_progress", "pending", "blocked")


class Summary(NamedTuple):
    """`span` is the marker or the word, in `node`."""

    number: str
    stated: Status
    tasks: Sequence[Task]
    node: Node
    span: Span
    checkbox: Task | None = None

    @property
    def truth(self) -> Status | None:
        """A checkbox is ticked or it is not. Without tasks, the summary is all that there is to go by."""
        if not self.tasks:
            return None
        if all(task.status.finished for task in self.tasks):
            return Status.COMPLETED
        is_begun = not self.checkbox and any(task.status is not Status.PENDING for task in self.tasks)
        return Status.IN_PROGRESS if is_begun else Status.PENDING

    @property
    def is_false(self) -> bool:
        """Whether it is wrong about the phase being finished. GSD ticks a checkbox only after verifying the phase."""
        if self.checkbox and not self.stated.finished:
            return False
        return self.truth is not None and self.truth.finished != self.stated.finished


def summaries(plan: Plan) -> list[Summary]:
    found = [
        Summary(number, checkbox.status, tasks, checkbox.node, checkbox.marker_span, checkbox)
        for checkbox, (number, tasks) in task_index(plan).phase_checkboxes.items()
    ]
    for section in filter(is_phase, plan.sections) if dialect_of(plan).phase_statuses else ():
        number, tasks = number_key(phase_number(section) or ""), tasks_under(plan, section.node)
        places = [(section.node.heading, title) for title in children(heading_text(section), "title")]
        for node, holder in [*places, *((line, line) for line in _status_lines(section)[-1:])]:
            if word := next((part for part in holder.children if part.kind in _SAID), None):
                start = word.start + len(word.text) - len(word.text.lstrip("\\["))
                span = Span(start, word.start + len(word.text.rstrip("\\]")))
                found.append(Summary(number, Status(word.kind), tasks, node, span))
    return found


def _status_lines(section: Section) -> list[Node]:
    """Its own; or else the only one in its subsections, where it follows the last of them."""
    inner = [line for part in children(section.node, "section") for line in children(part, "phase_status")]
    is_last = len(inner) == 1 and inner[0].start > children(section.node, "section")[-1].start
    has_subphase = re.search(rf"(?m)^#+\W*{PHASE_WORD}\s*\d", section.body) if is_last else None
    return children(section.node, "phase_status") or (inner if is_last and not has_subphase else [])


def outdated(before: Plan, after: Plan) -> list[Summary]:
    """Those of `after` that its changes have left untrue. What was untrue before is the user's, and lint names it."""
    known: dict[str, list[Summary]] = {}
    for summary in summaries(before):
        known.setdefault(summary.number, []).append(summary)

    def has_moved_on(new: Summary) -> bool:
        statuses = [task.status for task in new.tasks]
        return not any(
            old.truth is new.truth and (len(old.tasks) != len(statuses) or [t.status for t in old.tasks] == statuses)
            for old in known.get(new.number, [new])
        )

    return [
        new
        for new in summaries(after)
        if (new.is_false if new.checkbox or new.stated is Status.BLOCKED else new.truth not in (None, new.stated))
        and has_moved_on(new)
    ]


def checkbox_of(plan: Plan, phase: Phase) -> Task | None:
    """The one that sums it up in an overview."""
    number = number_key(phase.number or "")
    return next((checkbox for checkbox, (own, _) in task_index(plan).phase_checkboxes.items() if own == number), None)
