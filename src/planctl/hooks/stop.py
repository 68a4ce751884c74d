"""Keep the agent going while it has work."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from planctl.hooks.event import Event
from planctl.hooks.replies import MOST_CHARS_A_LINE, for_the_model
from planctl.model.errors import PlanError
from planctl.model.plan.claimant import Claimant, claim_elsewhere
from planctl.model.plan.claims import owner_of
from planctl.model.plan.plan import Plan
from planctl.model.plan.select import choose
from planctl.model.plan.task import Task, with_ref
from planctl.model.status import Status
from planctl.model.text import shorten
from planctl.project.active import choice_if_any
from planctl.project.documents import load
from planctl.project.listing import find_plans


def reply(event: Event) -> dict[str, Any] | None:
    # Refusing a second time might never end, and in plan mode the agent cannot do the work.
    if event.payload.get("stop_hook_active") or event.payload.get("permission_mode") == "plan":
        return None
    reason = _reason_to_go_on(event.folder, event.owner)
    return {"decision": "block", "reason": for_the_model(reason)} if reason else None


def _reason_to_go_on(folder: str, owner: str | None) -> str:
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
    return f'"{shorten(with_ref(task), MOST_CHARS_A_LINE)}"'
