"""Rules about a plan's tasks, phases and fields."""

from __future__ import annotations

from collections.abc import Iterator

from planctl.lint.declared import phase_conflict, status_conflict
from planctl.model.document import Diagnostic
from planctl.model.plan.misplaced_ids import misplaced_ids
from planctl.model.plan.own_tool import unseen_by_its_tool, unseen_markers
from planctl.model.plan.phase_summaries import summaries
from planctl.model.plan.plan import Plan, archived, dialect_of, repeated_ids
from planctl.model.plan.progress import in_words
from planctl.model.plan.section import is_phase
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.status import Status
from planctl.model.text import number_key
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
        yield Diagnostic("no-tasks", "the plan has no tasks", 1)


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
