"""Warnings for what planctl reads but the dialect's own tool would miss or reject: markers and misplaced ids."""

import re
from collections.abc import Iterator

from planctl.model.document import Diagnostic, Fix, spanning
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.section import Section, is_phase, lineage
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.text import number_key


def unseen_by_its_tool(plan: Plan) -> Iterator[Diagnostic]:
    """For each plan or phase with work open and no `[ ]` left."""
    scope = dialect_of(plan).ends_without_open_checkbox
    groups = [phase.tasks for phase in plan.phases if is_phase(phase.section)] if scope == "phase" else [plan.tasks]
    wanted = dialect_of(plan).open_checkbox
    for tasks in groups if scope else ():
        left = list(filter(is_outstanding, tasks))
        if left and not any(_spelled(task).endswith(wanted) for task in left):
            message = (
                f"no {wanted} is left, so the dialect's own loop would take the {scope} for finished;"
                " `planctl claim` starts a task and keeps its checkbox open"
            )
            yield Diagnostic("unseen-marker", message, left[0].line)


def _spelled(task: Task) -> str:
    return task.node.bullet.text + task.node.checkbox.text


def unseen_markers(plan: Plan) -> Iterator[Diagnostic]:
    """Each marker that makes the dialect's own tool drop its task. There is a fix if another one means the same."""
    dialect = dialect_of(plan)
    for task in plan.tasks if dialect.unseen_markers else ():
        if task.marker in dialect.unseen_markers or task.marker[1:].isalpha():
            usual = dialect.markers.get(task.status, task.marker)[0]
            fix = None if usual in dialect.unseen_markers else Fix(task.marker_span, usual)
            advice = f"write [{usual}]" if fix else "reopen the task, and set its status with planctl"
            message = f"the dialect's own tool does not see a task with [{task.marker}]; {advice}"
            found = Diagnostic("unseen-marker", message, task.line, len(task.node.bullet.text) + 1)
            yield spanning(found, len(task.node.checkbox.text), fix)


_PLAIN_ID = r"\s*(\d+)(?:\.\d+)+[A-Za-z]*(?!\S)"  # the validator reads no id in `**1.2**` or `Task 1.2:`


def misplaced_ids(plan: Plan) -> Iterator[Diagnostic]:
    """Each task such as 1.2 that stands under `## 2.`."""
    if not dialect_of(plan).ids_name_phases:
        return
    for task in plan.tasks:
        group, named = group_number(task.section), re.match(_PLAIN_ID, task.node.paragraph.text)
        if group and named and task.id and number_key(named[1]) != number_key(group):
            message = f"{task.id} is in group {group}, which {plan.dialect} rejects; `renumber` mends that"
            yield Diagnostic("misplaced-id", message, task.line)


def group_number(section: Section | None) -> str | None:
    """The N of the `## N.` heading that the section is, or is under."""
    group = next((outer for outer in lineage(section) if outer.level == 2), None)
    found = re.match(r"(\d+)\\?\.(?:\s|$)", group.title) if group else None
    return found[1] if found else None
