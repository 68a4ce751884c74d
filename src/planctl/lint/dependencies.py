"""Lint rules for dependencies."""

import re
from collections.abc import Iterator
from itertools import takewhile

from planctl.model.dependencies.cycles import cycles, describe_cycle
from planctl.model.dependencies.references import items_of
from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Plan, readiness, task_index
from planctl.model.plan.progress import dependency_state, missing_dependencies
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task, own_text
from planctl.model.status import Status
from planctl.model.text import listing, shorten

# Words that state a dependency: anywhere, or as a label such as `[after:` or `(needs `.
_SAYS_IT_WAITS = (
    r"(?i)(?:(?<!not )\b(?:depend(?:s|ent|ency|encies)?(?:[-_ ]?(?:up)?on)?|blocked[-_ ]?by)"
    r"|[\[(](?:deps?|after|needs|requires?|prereq\w*|wait(?:s|ing)?[-_ ]?(?:on|for))"
    r"|\b(?:deps?|after|needs|requires?|prereq\w*)(?=[*_]*:))[\s*_:=\\]+([^\r\n\])]{1,200})"
)


def check_dependencies(plan: Plan) -> Iterator[Diagnostic]:
    for phase in plan.phases:
        yield from _missing(plan, phase.section, phase.title)
    for task in plan.tasks:
        if task.depends:
            yield from _check_task(plan, task)
        if not task.status.finished:
            yield from _unread(plan, task)
    for cycle in cycles(plan):
        yield Diagnostic("dependency-cycle", describe_cycle(cycle), cycle[0].line, 1, "error")


def _check_task(plan: Plan, task: Task) -> Iterator[Diagnostic]:
    rules, own = readiness(plan), (task.id or "").lower()
    if own in map(str.lower, task.depends):
        yield Diagnostic("self-dependency", f"{task.ref} depends on itself", task.line, 1, "error")
    yield from _missing(plan, task, task.ref)
    if task.status is Status.COMPLETED:
        others = [name for name in rules.own(task) if name.lower() != own and not rules.is_met(name)]
        if still_open := [dependency_state(plan, name) for name in others if not rules.is_missing(name)]:
            message = f"{task.ref} is completed, but depends on {listing(still_open)}"
            yield Diagnostic("open-dependency", message, task.line)


def _unread(plan: Plan, task: Task) -> Iterator[Diagnostic]:
    """Only where it matters: the task is on offer, and the one that its text names is open."""
    for said in re.finditer(_SAYS_IT_WAITS, task.node.paragraph.text + own_text(task.node)):
        names = takewhile(lambda item: any(map(str.isdigit, item)), items_of(said[1]))
        named = [
            name
            for item in names
            for name in task_index(plan).names_in(item)
            if not name.isdecimal() or item == said[1]
        ]
        others = [other for name in named for other in readiness(plan).targets(name) if not other.status.finished]
        if others and task not in others and readiness(plan).is_ready_here(task, optional=True):
            message = (
                f'"{shorten(said[0].strip("[( "), 40)}" is not read as a dependency, so {task.ref} is offered too soon;'
                f" run `planctl edit {task.ref} --depends {','.join(named)}`"
            )
            yield Diagnostic("unread-dependency", message, task.line)
            return


def _missing(plan: Plan, holder: Task | Section, name: str) -> Iterator[Diagnostic]:
    if missing := missing_dependencies(plan, holder):
        message = f"{name} depends on {listing(missing)}, found in neither the plan nor its archive"
        yield Diagnostic("missing-dependency", message, holder.line, 1, "error")
