"""What to tell an agent that has edited a plan by hand, or is about to stop."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from planctl.dialects import dialect_at, may_be_notes
from planctl.model.errors import PlanError
from planctl.model.plan.claimant import Claimant, claim_elsewhere
from planctl.model.plan.claims import owner_of
from planctl.model.plan.plan import Plan
from planctl.model.plan.select import choose
from planctl.model.plan.task import Task, with_ref
from planctl.model.status import Status
from planctl.model.text import plural, shorten
from planctl.project.active import choice_if_any
from planctl.project.documents import load
from planctl.project.listing import find_plans, is_a_plan

_MOST_FINDINGS = 20
_MOST_CHARS_A_LINE = 300


def damage_to(file: str, folder: str) -> str:
    """The file's lint findings, errors first; nothing if it has none, or is no plan."""
    from planctl.lint.run import lint_file

    path = Path(file)
    try:
        if not is_a_plan(path, Path(folder)):
            return ""
    except PlanError as error:  # the settings are damaged, so only a family's path can tell
        return f"planctl cannot check this edit: {error}" if dialect_at(path.absolute().as_posix()) else ""
    try:
        findings = sorted(lint_file(path).findings, key=lambda found: found.severity != "error")
    except PlanError as error:
        return f"After this edit, planctl cannot read {error}"
    if not findings or (
        [found.code for found in findings] == ["no-tasks"] and may_be_notes(path.absolute().as_posix())
    ):
        return ""
    lines = [f"line {found.line}: {found.severity} {found.code}: {found.message}" for found in findings]
    left = len(lines) - _MOST_FINDINGS
    return "\n".join(
        [
            f"After this edit, planctl finds {plural(len(lines), 'problem')} in {path}:",
            *(shorten(line, _MOST_CHARS_A_LINE) for line in lines[:_MOST_FINDINGS]),
            *[f"and {left} more, which `planctl lint` lists"] * (left > 0),
            "Mend those that your edit caused. planctl's own commands change a plan safely.",
        ]
    )


def reason_to_go_on(folder: str, owner: str | None) -> str:
    """The task that the owner holds, or else one that is ready; nothing if there is neither."""
    try:
        choice = choice_if_any(None, folder)
    except PlanError as error:
        if error.code != "several_plans":
            raise
        choice = None
    plan = load(choice.path) if choice else None
    if owner:
        for one in _active_then_the_rest(plan, folder):
            if held := _held_by(one, owner):
                return (
                    f"You ({owner}) still hold {_named(held)}, in {one.path}. Finish it and mark it done"
                    " (`planctl done`), or say why you cannot (`planctl block --note`), or give it back"
                    f" (`planctl release`).{'' if one is plan else ' Name that file with -f.'}"
                )
    if choice and plan and (ready := _ready_for(plan, owner)):
        return (
            f"{_named(ready)} is ready, in {choice.path}."
            f" Take it (`planctl {'claim' if owner else f'start {ready.ref}'}`)"
            " and go on. If the user asked you to stop here, say so and stop."
        ) + "".join(f" But first: {doubt.message}." for doubt in choice.warnings)
    return ""


def _active_then_the_rest(active: Plan | None, folder: str) -> Iterator[Plan]:
    yield from [active] if active else ()
    yield from (row.plan for row in find_plans(folder) if row.plan and not row.active)


def _held_by(plan: Plan, owner: str) -> Task | None:
    for task in plan.find(status=Status.IN_PROGRESS):
        taken = claim_elsewhere(plan, task)
        if owner_of(task) == owner and (taken is None or (taken.owner, taken.status) == (owner, task.status)):
            return task
    return None


def _ready_for(plan: Plan, owner: str | None) -> Task | None:
    with suppress(PlanError):  # there is nothing to claim
        in_order = choose(plan.tasks, None, (), None)
        return Claimant(plan, owner, False, None).first_of(in_order, False) if owner else plan.next_task
    return None


def _named(task: Task) -> str:
    return f'"{shorten(with_ref(task), _MOST_CHARS_A_LINE)}"'
