"""`.devloop/next-action.json`: what it says of a plan, and whether that still holds."""

import re
import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from planctl.model.errors import PlanError
from planctl.model.plan.fields import text_field
from planctl.model.plan.plan import Plan, dialect_of, taken_elsewhere, tasks_with_id
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.status import Status, in_words
from planctl.model.text import name_key, readable, shorten
from planctl.parsers import json_text
from planctl.project.locations import PLANS, find_file, plan_root, saved_by_owners
from planctl.storage import clock
from planctl.storage.reading import read_text

_MAX_SUMMARY = 199
_MAX_NOTES = 400


def state_of(plan: Plan, now: datetime, notes: str | None = None) -> dict[str, Any]:
    last = _first_named(plan.find(status=Status.COMPLETED)[::-1])
    # devloop's own command takes the first pending task. In an outline, that is often only a heading for others.
    ready = None if dialect_of(plan).has_workflow else plan.next_task
    pending = [task for task in plan.find(status=Status.PENDING) if task not in taken_elsewhere(plan)]
    upcoming = ready or _first_named(list(filter(is_outstanding, pending)))
    field = text_field(plan.fields, "Current Phase")
    working_on = upcoming or next((task for task in plan.tasks if not task.status.finished), None)
    phase = field.value if field else working_on.phase if working_on else None
    state = {
        "timestamp": clock.utc_stamp(now),
        "plan": _name(plan),
        "phase": phase,
        "total_tasks": plan.counts.total,
        "completed_tasks": plan.counts.completed,
        "pending_tasks": plan.counts.pending,
        "last_completed": str(last) if last else None,
        "next_pending": str(upcoming) if upcoming else None,
        "summary": _summary(plan, phase, last),
        "reason": "fresh_start",
        **({} if notes is None else {"notes": notes}),
    }
    return {key: readable(value) if isinstance(value, str) else value for key, value in state.items()}


def _first_named(tasks: Sequence[Task]) -> Task | None:
    """A subtask without an id says little on its own, so it is the last resort."""
    return next((task for task in tasks if task.id or not task.parent), tasks[0] if tasks else None)


def _summary(plan: Plan, phase: str | None, last: Task | None) -> str:
    counts = plan.counts
    head = f"Completed {counts.completed} of {counts.total} tasks ({counts.percent}%)."
    tail = f" Last completed: {shorten(f'Task {last.id}' if last.id else last.title, 60)}." if last else ""
    room = _MAX_SUMMARY - len(f"{head} Current phase: .{tail}")
    return f"{head} Current phase: {shorten(phase, room)}.{tail}" if phase else head + tail


def read_state(text: str, path: Path) -> dict[str, Any]:
    state = json_text.read_object(text, path)
    if not state.keys() & {"next_pending", "total_tasks", "summary", "task", "saved_at"}:
        raise PlanError("bad_json", "this is not saved devloop state; remove it with `fresh(dismiss)`", path)
    return state


def saved_at(state: dict[str, Any]) -> str:
    return str(state.get("timestamp") or state.get("saved_at") or "an unknown time")


def next_up(state: dict[str, Any]) -> str | None:
    task = state.get("next_pending") or state.get("task")
    return str(task) if task else None


def handover(state: dict[str, Any]) -> dict[str, Any]:
    """What the next session is told, by label."""
    return {"Last completed": state.get("last_completed"), "Next up": next_up(state), "Notes": state.get("notes")}


def _name(plan: Plan) -> str:
    return plan.name or (plan.path.stem if plan.path else "")


def _names_differ(state: dict[str, Any], plan: Plan) -> bool:
    return bool(state.get("plan")) and name_key(dialect_of(plan).plan_name(str(state["plan"]))) != name_key(
        readable(_name(plan))
    )


def is_for_another_plan(state: dict[str, Any], plan: Plan) -> bool:
    """By its name. As plans can share one, and devloop may give none, a plan elsewhere must have its tasks too."""
    if _names_differ(state, plan):
        return True
    default = find_file(PLANS, plan_root(plan.path)) if plan.path else None
    if plan.path is None or (default and default.samefile(plan.path)):
        return False
    saved = {str(task) for task in (next_up(state), state.get("last_completed")) if task}
    if not saved:
        return not state.get("plan")
    return not any(readable(name) in saved for task in plan.tasks for name in (str(task), task.title))


def staleness(state: dict[str, Any], plan: Plan, now: datetime) -> list[str]:
    """How the plan has moved on since the state was saved."""
    today, reasons = state_of(plan, now), []
    if is_for_another_plan(state, plan):
        other = f'the plan "{state["plan"]}"' if _names_differ(state, plan) else "another plan"
        return [f'it was saved for {other}, and this is "{today["plan"]}"']
    then, counts = (state.get("completed_tasks"), state.get("total_tasks")), plan.counts
    if None not in then and list(map(str, then)) != [str(counts.completed), str(counts.total)]:
        reasons.append(f"{then[0]}/{then[1]} tasks were completed, and now {counts.completed}/{counts.total} are")
    if (saved := next_up(state)) and saved != today["next_pending"]:
        task = _saved_task(saved, plan)
        if task is None:
            # The newer schema's `task` may be free text, which names no task at all.
            if "next_pending" in state or re.match(r"(?i)(?:task )?\d+\.\d", saved):
                reasons.append(f'"{saved}" is no longer in the plan')
        elif task.status is Status.PENDING and task in taken_elsewhere(plan):
            reasons.append(str(taken_elsewhere(plan)[task]))
        elif task.status is not Status.PENDING and ("next_pending" in state or task.status is not Status.IN_PROGRESS):
            reasons.append(f"{task} is now {in_words(task.status)}")
        elif "next_pending" in state and str(task) == today["next_pending"]:
            if task.title not in saved and saved.partition(": ")[2]:
                reasons.append(f'the next task now reads "{task}"')
        elif "next_pending" in state:
            reasons.append(f"the next pending task is now {today['next_pending']}")
    return reasons


def _saved_task(saved: str, plan: Plan) -> Task | None:
    name = re.sub(r"(?i)^task\s+", "", saved).partition(" ")[0].rstrip(":")
    tasks = tasks_with_id(plan, name) or [task for task in plan.tasks if task.title == saved]
    return next((task for task in tasks if not task.status.finished), tasks[0] if tasks else None)


def owners_notes(plan: Path | None, start: Path, but: str | None = None) -> list[str]:
    """A line for the state that each owner has saved, with its notes."""
    lines = []
    for owner, file in (pair for pair in saved_by_owners(plan, start) if pair[0] != but):
        try:
            state = read_state(read_text(file).text, file)
        except PlanError as error:
            lines.append(f"planctl could not read {error}")
            continue
        notes = f" Notes: {shorten(str(state['notes']), _MAX_NOTES)}" if state.get("notes") else ""
        lines.append(f"Saved by {owner} at {saved_at(state)} (`planctl resume --owner {shlex.quote(owner)}`).{notes}")
    return lines
