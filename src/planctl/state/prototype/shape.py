"""The schema of a prototype's state, version 1.0, and its validation."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from planctl.model.dates import read_instant
from planctl.model.text import listing
from planctl.storage import clock

VERSION = "1.0"
STAGES = ("ideation", "design", "implementation", "testing", "deployment")
TECH_STACK = ("frontend", "backend", "testing", "styling")
METRICS = ("files_created", "tests_passing", "tests_failing")
_REQUIRED = ("version", "project_name", "created_at", "last_updated", "current_stage")


def timestamp(now: datetime | None) -> str:
    return clock.utc_stamp(clock.local_time(now), "milliseconds")


def new_state(name: str, now: datetime | None) -> dict[str, Any]:
    created = timestamp(now)
    return {
        "version": VERSION,
        "project_name": name,
        "created_at": created,
        "last_updated": created,
        "current_stage": STAGES[0],
        "completed_stages": [],
        "tech_stack": dict.fromkeys(TECH_STACK),
        "decisions": {"ideation": {}, "design": {}},
        "artifacts": dict.fromkeys(("spec", "plan", "worktree")),
        "progress": {**dict.fromkeys(METRICS, 0), "security_issues": []},
    }


def part(state: Mapping[str, Any], key: str) -> dict[str, Any]:
    """An object in the state, or an empty one if it is missing or is something else."""
    value = state.get(key)
    return value if isinstance(value, dict) else {}


def completed_stages(state: Mapping[str, Any]) -> list[str]:
    listed = state.get("completed_stages")
    return [stage for stage in STAGES if isinstance(listed, list) and stage in listed]


def is_complete(state: Mapping[str, Any]) -> bool:
    return state.get("current_stage", "") is None or len(completed_stages(state)) == len(STAGES)


def is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def validate_state_schema(state: object) -> list[str]:
    """What is wrong with the state, if anything. Never raises."""
    return list(_problems(state)) if isinstance(state, Mapping) else ["the state is not an object"]


def _problems(state: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"the required field {key} is missing" for key in _REQUIRED if key not in state)
    if state.get("version", VERSION) != VERSION:
        version = state["version"] if isinstance(state["version"], str) else f"{_shown(state['version'])} (not text)"
        yield f"State file version {version}, expected {VERSION}"
    for key in ("created_at", "last_updated"):
        if key in state and read_instant(state[key]) is None:
            yield f"{key} is {_shown(state[key])}, not an ISO 8601 time"
    if state.get("current_stage") not in (*STAGES, None):
        yield f"current_stage is {_shown(state['current_stage'])}, not {listing([*STAGES, 'null'], 'or')}"
    stages = state.get("completed_stages")
    if isinstance(stages, list):
        yield from (f"completed_stages holds {_shown(stage)}, not a stage" for stage in stages if stage not in STAGES)
    else:
        yield "completed_stages is not a list"
    for key in ("tech_stack", "progress", "artifacts"):
        if not isinstance(state.get(key), dict):
            yield f"{key} is not an object"
    if isinstance(state.get("tech_stack"), dict):
        yield from (f"tech_stack.{key} is missing" for key in TECH_STACK if key not in state["tech_stack"])
    if isinstance(progress := state.get("progress"), dict):
        for key in METRICS:
            if not is_count(progress.get(key)):
                yield f"progress.{key} is {_shown(progress.get(key))}, not a non-negative integer"
        if not isinstance(progress.get("security_issues", []), list):
            yield "progress.security_issues is not a list"
    for key, value in part(state, "artifacts").items():
        if not isinstance(value, str | None):
            yield f"artifacts.{key} is {_shown(value)}, not a path or null"


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr, skipkeys=True)
