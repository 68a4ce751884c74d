"""Lint rules for a plan's tasks, phases, and `Status` and `Current Phase` fields."""

import re
from collections.abc import Iterator

from planctl.model.document import Diagnostic
from planctl.model.plan.compatibility import misplaced_ids, unseen_by_its_tool, unseen_markers
from planctl.model.plan.fields import text_field
from planctl.model.plan.phase_summaries import summaries
from planctl.model.plan.plan import Plan, archived, dialect_of, repeated_ids, tasks_under
from planctl.model.plan.section import is_phase
from planctl.model.plan.status_fields import PHASE_NUMBER, SAYS_DONE, SAYS_OPEN
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.status import Status, in_words
from planctl.model.text import heading_key, number_key, plural
from planctl.model.tree.node import last_leaf
from planctl.parsers.hidden_work import hidden_work, quoted_checkboxes
from planctl.parsers.plan_rules import rules_of
from planctl.writers.templates import NO_ACTIVE_PLAN


def check_structure(plan: Plan) -> Iterator[Diagnostic]:
    yield from _duplicate_ids(plan)
    yield from _duplicate_phases(plan)
    yield from misplaced_ids(plan)
    yield from _open_subtasks(plan)
    yield from _open_end(plan)
    yield from dict.fromkeys(
        [*(found for found, _ in quoted_checkboxes(plan.root, rules_of(dialect_of(plan)))), *hidden_work(plan)]
    )
    yield from filter(None, [status_conflict(plan), phase_conflict(plan)])
    for summary in summaries(plan):
        if summary.is_false:
            truth = "every task of it is finished" if summary.truth is Status.COMPLETED else "it has open tasks"
            message = f"phase {summary.number} is marked {in_words(summary.stated)}, but {truth}"
            yield Diagnostic("summary-mismatch", message, summary.node.line)
    yield from unseen_by_its_tool(plan)
    yield from unseen_markers(plan)
    has_phases = dialect_of(plan).empty_phase_is_open and plan.phases
    if not plan.tasks and not has_phases and plan.fields.get("Status") != NO_ACTIVE_PLAN and not archived(plan).ids:
        scope = dialect_of(plan).task_scope if plan.criteria else ()
        why = "".join(f"; its checkboxes are criteria, as none is under a heading {name.title()}" for name in scope[:1])
        yield Diagnostic("no-tasks", f"the plan has no tasks{why}", 1)


def _duplicate_ids(plan: Plan) -> Iterator[Diagnostic]:
    for task, first in repeated_ids(plan):
        message = f"the id {task.id} is already used on line {first.line}"
        yield Diagnostic("duplicate-id", message, task.line, 1, "error")


def _duplicate_phases(plan: Plan) -> Iterator[Diagnostic]:
    """Only among siblings: an overview often lists the phases that another section spells out."""
    first_lines: dict[object, int] = {}
    for phase in plan.phases:
        line = phase.section.line
        if (
            is_phase(phase.section)
            and (first := first_lines.setdefault((phase.section.parent, number_key(phase.number or "")), line)) != line
        ):
            yield Diagnostic("duplicate-phase", f"Phase {phase.number} is already on line {first}", line)


def _open_end(plan: Plan) -> Iterator[Diagnostic]:
    """One that hides a checkbox is an error already. This one may hide the log, and would hide the next task."""
    last = last_leaf(plan.root)
    what = last.kind.removeprefix("unclosed_")
    if what != last.kind and not any(found.code == f"unclosed-{what}" for found in plan.diagnostics):
        yield Diagnostic("open-end", f"this unclosed {what} takes in the rest of the file", last.line)


def _open_subtasks(plan: Plan) -> Iterator[Diagnostic]:
    first_open: dict[Task, Task] = {}
    for task in plan.tasks:
        if task.parent and task.parent.status is Status.COMPLETED and is_outstanding(task):
            first_open.setdefault(task.parent, task)
    for parent, task in first_open.items():
        message = f"{parent.ref} is completed, but its subtask on line {task.line} is not"
        yield Diagnostic("open-subtask", message, parent.line)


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
