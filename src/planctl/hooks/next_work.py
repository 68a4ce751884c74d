"""What the stop gate tells an agent to do next."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from planctl.guard.review import Review
from planctl.guard.wording import from_here
from planctl.hooks.event import Event
from planctl.hooks.replies import MOST_CHARS_A_LINE
from planctl.model.errors import PlanError
from planctl.model.plan.claimant import claim_elsewhere, next_for
from planctl.model.plan.claims import holder_of, owner_of
from planctl.model.plan.plan import Plan, readiness
from planctl.model.plan.progress import awaits_closing, can_be_blocked
from planctl.model.plan.task import Task, with_ref
from planctl.model.status import Status
from planctl.model.text import shorten
from planctl.project.active import Choice, choice_if_any
from planctl.project.documents import load
from planctl.project.listing import find_plans

_MOST_PLANS = 5
_UNLESS_ASKED = "If the user asked you to stop here, say so and stop."


def next_without_record(event: Event) -> str:
    """The task that the owner holds, or else one that is ready; nothing if there is neither."""
    choice = _active(event.folder)
    plan = load(choice.path) if choice else None
    if held := _still_held(event, plan):
        return held
    ready = next_for(plan, event.owner) if plan and not event.task else None
    return _offer(ready, choice, event, is_active=True) if ready and choice else ""


def next_in_session(event: Event, found: Review) -> str:
    """Half-done work comes first, and the plans that the agent has worked in before the active one."""
    active = _active(event.folder)
    if held := _still_held(event, load(active.path) if active else None):
        return held
    if event.task:
        return ""
    choices = [Choice(path) for path in found.plans if not _is_chosen(path, active)]
    # Once its own plan is finished, another that is active only as the last one left is not the agent's to begin.
    if active and not (active.is_one_of_several and len(choices) == len(found.plans) > 0):
        choices.insert(0 if len(choices) < len(found.plans) else len(choices), active)
    begun = {
        (os.path.realpath(one.path), one.task.line) for one in found.findings if one.task and one.kind == "unfinished"
    }
    for choice in choices:
        plan = load(choice.path)
        started = [task for task in plan.find(status=Status.IN_PROGRESS) if not claim_elsewhere(plan, task)]
        own = [t for t in started if not holder_of(t) or (os.path.realpath(choice.path), t.line) in begun]
        if task := next(iter(_half_done(plan, own)), None) or next_for(plan, event.owner):
            return _offer(task, choice, event, choice is active, awaits_closing(plan, task))
    return "" if choices or active else _among_several(event)


def _active(folder: str) -> Choice | None:
    try:
        return choice_if_any(None, folder)
    except PlanError as error:
        if error.code != "several_plans":
            raise
    return None


def _is_chosen(path: Path, choice: Choice | None) -> bool:
    return bool(choice and os.path.realpath(path) == os.path.realpath(choice.path))


def _half_done(plan: Plan, started: Sequence[Task]) -> Iterator[Task]:
    """Less a parent that only waits for its numbered subtasks."""
    for task in started:
        if awaits_closing(plan, task) or not any(readiness(plan).numbered_subtasks(task)):
            yield task


def _offer(task: Task, choice: Choice, event: Event, is_active: bool, is_closable: bool = False) -> str:
    file = "" if is_active else f" -f {shlex.quote(from_here(choice.path, event.folder))}"
    if is_closable:
        text = (
            f"All the subtasks of {_named(task)} are finished, in {choice.path}."
            f" Check it, close it (`planctl done {task.ref}{file}`) and go on."
        )
    elif task.status is Status.IN_PROGRESS:
        text = f"{_named(task)} is still in progress, in {choice.path}. Finish it (`planctl done {task.ref}{file}`),"
        if can_be_blocked(task):
            text += f" or say why you cannot (`planctl block {task.ref} --note WHY{file}`)."
        else:
            text += f" or give it back (`planctl release {task.ref}{file}`)."
    else:
        command = "claim" if event.owner else f"start {task.ref}"
        text = f"{_named(task)} is ready, in {choice.path}. Take it (`planctl {command}{file}`) and go on."
    return f"{text} {_UNLESS_ASKED}" + "".join(f" But first: {doubt.message}." for doubt in choice.warnings)


def _among_several(event: Event) -> str:
    ready = [(row, task) for row in find_plans(event.folder) if row.plan and (task := next_for(row.plan, event.owner))]
    lines = [f"- {_named(task)}, in {row.path_from_root}" for row, task in ready[:_MOST_PLANS]]
    head = "These tasks are ready. Choose the plan that the user means (`planctl use NAME`), and go on."
    return "\n".join([f"{head} {_UNLESS_ASKED}", *lines]) if ready else ""


def _still_held(event: Event, active: Plan | None) -> str:
    for plan in _active_then_the_rest(active, event.folder) if event.owner else ():
        if held := _held_by(plan, event):
            block = ", or say why you cannot (`planctl block --note`)" * can_be_blocked(held)
            return (
                f"You ({event.owner}) still hold {_named(held)}, in {plan.path}. Finish it and mark it done"
                f" (`planctl done`){block}, or give it back"
                f" (`planctl release`).{'' if plan is active else ' Name that file with -f.'}"
            )
    return ""


def _active_then_the_rest(active: Plan | None, folder: str) -> Iterator[Plan]:
    yield from [active] if active else ()
    with suppress(PlanError):  # git cannot list them
        yield from (row.plan for row in find_plans(folder) if row.plan and not row.active)


def _held_by(plan: Plan, event: Event) -> Task | None:
    for task in plan.find(status=Status.IN_PROGRESS):
        taken = claim_elsewhere(plan, task)
        is_still_its = taken is None or (taken.owner, taken.status) == (event.owner, task.status)
        if owner_of(task) == event.owner and is_still_its and event.task in (None, task.ref):
            return task
    return None


def _named(task: Task) -> str:
    return f'"{shorten(with_ref(task), MOST_CHARS_A_LINE)}"'
