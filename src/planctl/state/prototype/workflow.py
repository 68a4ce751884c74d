"""The changes that a prototype's state goes through. Each takes `root` and the usual writing options."""

from collections.abc import Mapping
from typing import Any, Unpack

from planctl.model.errors import PlanError
from planctl.model.text import listing, plural
from planctl.project.locations import StrPath
from planctl.project.workspace import WriteOptions
from planctl.state.prototype.reports import completion_message
from planctl.state.prototype.shape import METRICS, STAGES, completed_stages, is_count, part, validate_state_schema
from planctl.state.prototype.store import Saved, logger, update


def save_state(
    state: dict[str, Any],
    *,
    root: StrPath | None = None,
    must_be_new: bool = False,
    **options: Unpack[WriteOptions],
) -> Saved:
    """Save what changed in `state`, and nothing more. With `must_be_new`, an existing file raises `exists`."""
    return update(state, lambda state, now: "State saved.", root, options, must_be_new=must_be_new)


def save_checkpoint(
    state: dict[str, Any],
    stage_completed: str,
    *,
    root: StrPath | None = None,
    **options: Unpack[WriteOptions],
) -> Saved:
    """Complete a stage and move to the next. A repeat changes nothing; skipping a stage raises."""
    if stage_completed not in STAGES:
        raise PlanError("bad_value", f'"{stage_completed}" is not a stage; use {listing(STAGES, "or")}')
    position = STAGES.index(stage_completed)

    def change(state: dict[str, Any], now: str) -> str:
        done = completed_stages(state)
        skipped = [stage for stage in STAGES[:position] if stage not in done]
        if skipped and stage_completed not in done:
            raise PlanError("stage_skipped", f"{listing(skipped)} must be completed before {stage_completed}")
        _complete(state, stage_completed, now)
        if state.get("current_stage", "") not in (*STAGES[position + 1 :], None):
            state["current_stage"] = (*STAGES, None)[position + 1]
        return "✅ Stage complete. Checkpoint saved."

    return update(state, change, root, options)


def update_progress(
    state: dict[str, Any],
    updates: Mapping[str, Any],
    *,
    root: StrPath | None = None,
    **options: Unpack[WriteOptions],
) -> Saved:
    """Set the metrics given. Each of `security_issues` is added, unless an equal one is there already."""
    for key in METRICS:
        if not is_count(updates.get(key, 0)):
            raise PlanError("bad_value", f"{key} must be a non-negative integer, not {updates[key]!r}")
    issues = updates.get("security_issues", [])
    if not isinstance(issues, list):
        raise PlanError("bad_value", "security_issues must be a list")

    def change(state: dict[str, Any], now: str) -> str:
        state["last_updated"] = now
        progress = _holder(state, "progress", dict)
        known = _holder(progress, "security_issues", list)
        for issue in issues:
            if issue not in known:
                known.append(issue)
        progress.update({key: value for key, value in updates.items() if key != "security_issues"})
        metrics = ", ".join(f"{progress.get(key, 0)} {key.replace('_', ' ')}" for key in METRICS)
        return f"Progress: {metrics}, {plural(len(progress['security_issues']), 'security issue')}"

    return update(state, change, root, options)


def set_value(
    state: dict[str, Any],
    key: str,
    value: Any,
    *,
    root: StrPath | None = None,
    **options: Unpack[WriteOptions],
) -> Saved:
    """Set one value by its dotted key, such as `tech_stack.frontend`. One that breaks the schema raises."""
    *outer, last = names = key.split(".")
    if not all(names) or len(names) > 50:
        raise PlanError("bad_value", f'"{key}" is not a dotted key, such as tech_stack.frontend')
    if names[0] in ("current_stage", "completed_stages", "project_name", "last_updated"):
        raise PlanError("bad_value", f"{names[0]} is kept by the workflow; use `proto checkpoint` to move on")

    def change(state: dict[str, Any], now: str) -> str:
        known = validate_state_schema(state)
        holder = state
        for name in outer:
            holder = _holder(holder, name, dict)
        if isinstance(holder.get(last), dict) and holder[last] and not isinstance(value, dict):
            raise PlanError("bad_value", f"{key} holds other values; name one, as in {key}.NAME")
        holder[last] = value
        for problem in validate_state_schema(state):
            if problem not in known:
                raise PlanError("bad_value", f"that would make the state invalid: {problem}")
        return f"Set {key}."

    return update(state, change, root, options)


def complete_workflow(state: dict[str, Any], *, root: StrPath | None = None, **options: Unpack[WriteOptions]) -> Saved:
    """Mark all five stages complete, with a warning for any that were open, and for failing tests."""

    def change(state: dict[str, Any], now: str) -> str:
        if still_open := [stage for stage in STAGES if stage not in completed_stages(state)]:
            logger.warning("stages that were still open are now marked complete: %s", ", ".join(still_open))
        if failing := part(state, "progress").get("tests_failing"):
            logger.warning("completed with failing tests: %s", failing)
        for stage in STAGES:
            _complete(state, stage, now)
        state["current_stage"] = None
        return completion_message(state)

    return update(state, change, root, options)


def _complete(state: dict[str, Any], stage: str, now: str) -> None:
    done = _holder(state, "completed_stages", list)
    if stage not in done:
        done.append(stage)
        _holder(state, "stage_completed_at", dict)[stage] = now


def _holder(state: dict[str, Any], key: str, kind: type) -> Any:
    """The list or object at `key`, made if it is missing. Anything else there is not ours to replace."""
    if state.get(key) is None:
        state[key] = kind()
    if not isinstance(state[key], kind):
        raise PlanError("bad_value", f"{key} is not {'a list' if kind is list else 'an object'}, so it is left alone")
    return state[key]
