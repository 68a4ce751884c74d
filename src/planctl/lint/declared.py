"""Whether the user's own `Status` and `Current Phase` agree with the tasks."""

from __future__ import annotations

import re

from planctl.model.document import Diagnostic
from planctl.model.plan.fields import text_field
from planctl.model.plan.plan import Plan, archived, tasks_under
from planctl.model.plan.status_fields import PHASE_NUMBER, SAYS_DONE, SAYS_OPEN
from planctl.model.plan.task import is_outstanding
from planctl.model.text import heading_key, number_key, plural


def status_conflict(plan: Plan) -> Diagnostic | None:
    field, counts = text_field(plan.fields, "Status"), plan.counts
    if field is None:
        return None
    said = heading_key(field.value)
    if re.match(SAYS_DONE, said) and counts.outstanding:
        reason = f"{plural(counts.outstanding, 'task is', 'tasks are')} unfinished"
    elif re.match(SAYS_OPEN, said) and plan.complete and all(item.status.finished for item in plan.criteria):
        reason = "every task is finished"
    else:
        return None
    return Diagnostic("status-mismatch", f'Status is "{field.value}", but {reason}', field.line)


def phase_conflict(plan: Plan) -> Diagnostic | None:
    """A value that names an unfinished phase, or itself says that the phase is complete, is no conflict."""
    field = text_field(plan.fields, "Current Phase")
    upcoming = next(filter(is_outstanding, plan.tasks), None)
    if field is None or upcoming is None or not any(phase.number for phase in plan.phases):
        return None
    numbers = {number_key(number) for number in re.findall(PHASE_NUMBER, field.value)}
    named = [phase for phase in plan.phases if number_key(phase.number or "") in numbers]
    tasks = [task for phase in named for task in tasks_under(plan, phase.section.node)]
    if not numbers or (named and not tasks) or any(map(is_outstanding, tasks)):
        return None
    if named and re.search(r"(?i)complete|done|✓|✅", field.value):
        return None
    state = "is finished" if named else "is archived" if numbers & archived(plan).phases else "is not in the plan"
    message = f'Current Phase is "{field.value}", which {state}; work goes on in "{upcoming.phase or upcoming}"'
    return Diagnostic("phase-mismatch", message, field.line)
