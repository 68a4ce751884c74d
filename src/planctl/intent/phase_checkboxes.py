"""The phases that a roadmap lists as checkboxes. One may have no heading."""

from __future__ import annotations

import re

from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import phase_number
from planctl.model.plan.task import Task
from planctl.model.text import number_key
from planctl.model.vocabulary import PHASE_WORD


def current_checkboxes(plan: Plan) -> list[Task]:
    """Those that a new one may follow: not the backlog's, nor the finished ones folded away in `<details>`."""

    def is_folded(checkbox: Task) -> bool:
        return plan.text.rfind("<details", 0, checkbox.node.start) > plan.text.rfind(
            "</details", 0, checkbox.node.start
        )

    checkboxes = [checkbox for checkbox in task_index(plan).phase_checkboxes if not checkbox.optional]
    return [checkbox for checkbox in checkboxes if not (checkbox.status.finished and is_folded(checkbox))]


def checkbox_number(plan: Plan, checkbox: Task) -> str:
    return task_index(plan).phase_checkboxes[checkbox][0]


def checkbox_without_heading(plan: Plan, selector: str | int) -> Task | None:
    """The checkbox of the phase that `7` or `Phase 7` names, if there is no more of that phase."""
    number = number_key(re.sub(rf"^{PHASE_WORD}[\s:]*", "", str(selector).strip()))
    if not task_index(plan).phase_checkboxes or number in task_index(plan).by_phase_number:
        return None
    return next(
        (checkbox for checkbox in task_index(plan).phase_checkboxes if checkbox_number(plan, checkbox) == number), None
    )


def has_no_heading(phase: Phase) -> bool:
    """Whether it is a checkbox that `add_phase` returned. Its section is then the one that holds the list."""
    return phase.number != phase_number(phase.section)
