"""Finding the prototype to go on with."""

import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from planctl.model.dates import read_instant
from planctl.model.errors import PlanError
from planctl.project.locations import StrPath
from planctl.state.prototype.reports import artifact_path, resume_summary
from planctl.state.prototype.shape import completed_stages, is_complete
from planctl.state.prototype.store import (
    FOLDER,
    State,
    logger,
    name_of,
    read_state,
    root_of,
    state_file,
    warn_of_problems,
)


def detect_and_resume(
    *, root: StrPath | None = None, restore_context: Callable[[str], object] | None = None
) -> dict[str, Any]:
    """The project updated last, as `{found, projectName, state, summary}`, or `{"found": False}`.

    Damaged projects, missing artifacts and a failure of `restore_context(project_name)` are logged, and
    block nothing. If there are projects and all are damaged, that raises.
    """
    base = root_of(None, root)
    states, damaged = _scan(base)
    for error in list(damaged.values())[not states :]:
        logger.warning("%s", error)
    if not states:
        if damaged:
            raise next(iter(damaged.values()))
        return {"found": False}
    state = states[0]
    name = name_of(state)
    warn_of_problems(state, state_file(name, base))
    _warn_of_missing_artifacts(state, base)
    summary = resume_summary(state, base)
    if restore_context:
        try:
            context = restore_context(name)
        except Exception as error:  # the caller's code, and an optional step
            logger.warning("the context could not be restored: %s", error)
        else:
            summary += f"\nRestored context: {context}" if isinstance(context, str) and context else ""
    return {"found": True, "projectName": name, "state": state, "summary": summary}


def list_projects(*, root: StrPath | None = None) -> list[dict[str, Any]]:
    """Each project, latest first. A damaged one comes last, with its `error`."""
    states, damaged = _scan(root_of(None, root))
    rows = [(name_of(state), state, None) for state in states]
    return [
        {
            "project_name": name,
            "current_stage": state.get("current_stage"),
            "completed_stages": completed_stages(state),
            "last_updated": state.get("last_updated"),
            "complete": is_complete(state),
            "error": error,
        }
        for name, state, error in [*rows, *((name, {}, str(error)) for name, error in damaged.items())]
    ]


def unfinished_brief(root: Path) -> str:
    states, damaged = _scan(root)
    latest = next((state for state in states if not is_complete(state)), None)
    lines = [] if latest is None else [f"Unfinished prototype\n{resume_summary(latest, root)}"]
    return "\n".join([*lines, *(f"planctl could not read {error}" for error in damaged.values())])


def _scan(root: Path) -> tuple[list[State], dict[str, PlanError]]:
    states, damaged = [], {}
    for path in sorted((root / FOLDER).glob("*/state.json")):
        try:
            if (state := read_state(path.parent.name, root)) is not None:
                states.append(state)
        except PlanError as error:
            damaged[path.parent.name] = error
    never = datetime.min.replace(tzinfo=UTC)
    return sorted(states, key=lambda state: read_instant(state.get("last_updated")) or never, reverse=True), damaged


def _warn_of_missing_artifacts(state: Mapping[str, Any], root: Path) -> None:
    for key in ("worktree", "spec", "plan"):
        path = artifact_path(state, key, root)
        if path and not os.access(path, os.R_OK):
            logger.warning("%s path not found or not readable: %s", key, state["artifacts"][key])
