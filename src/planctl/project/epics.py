"""devloop's epics: `epic.md` has every phase, `epic.json` says which are complete, and the plan is one of them."""

from contextlib import suppress

from planctl.model.dependencies.readiness import Archived
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, task_index, tasks_under
from planctl.model.text import number_key, words
from planctl.parsers import json_text
from planctl.parsers.plan import parse_plan
from planctl.storage.reading import read_text


def rest_of_epic(plan: Plan) -> Archived:
    """What the epic's other phases have finished, and have yet to. If its files cannot be read, nothing."""
    if plan.path and "Epic" in plan.fields:
        with suppress(PlanError):
            path = plan.path.with_name("epic.json")
            state = json_text.read_object(read_text(path).text, path)
            return _other_phases(plan, state, parse_plan(read_text(path.with_suffix(".md")).text))
    return Archived()


def _other_phases(plan: Plan, state: dict[str, object], epic: Plan) -> Archived:
    listed = state.get("phases")
    phases = [phase for phase in listed if isinstance(phase, dict)] if isinstance(listed, list) else []
    statuses = {number_key(str(phase.get("number"))): str(phase.get("status")).lower() for phase in phases}
    others = {number: status for number, status in statuses.items() if number not in task_index(plan).by_phase_number}
    complete = {number for number, status in others.items() if status in ("complete", "completed")}
    finished: set[str] = set()
    to_come = {PHASE_PREFIX + number for number in others.keys() - complete}
    for number in others:
        for section in task_index(epic).by_phase_number.get(number, ()):
            for task in tasks_under(epic, section.node):
                # devloop ticks the plan's copy of a task, and seldom the epic's.
                (finished if number in complete or task.status.finished else to_come).add((task.id or "").lower())
    left = [number for number in others if number not in complete]
    remark = (
        f'this phase is complete, but the epic "{words(str(state.get("title")))}" has {len(left)} of its'
        f" {len(statuses)} phases to go; /devloop:run-epic goes on with Phase {''.join(left[:1])}"
    )
    return Archived(frozenset(finished), frozenset(complete), frozenset(to_come), remark if left else "")
