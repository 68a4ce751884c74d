"""Load and save a prototype's state, without erasing what another process saved meanwhile."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from planctl.model.errors import PlanError, located
from planctl.parsers import json_text
from planctl.project.locations import StrPath, project_root
from planctl.project.workspace import WriteOptions, writing
from planctl.state.prototype.shape import STAGES, new_state, timestamp, validate_state_schema
from planctl.storage.paths import anchored
from planctl.storage.reading import read_text
from planctl.storage.transaction import make_folder
from planctl.writers.json_text import write_object

FOLDER = ".claude/prototypes"
logger = logging.getLogger("planctl")
_ABSENT = object()


class State(dict[str, Any]):
    """A plain dict to its users. It also remembers where it came from, and what it held then."""

    def __init__(self, values: Mapping[str, Any], name: str, root: Path) -> None:
        super().__init__(values)
        self._name = name
        self._root = Path(os.path.abspath(anchored(root)))
        self._loaded = deepcopy(dict(values))

    def copy(self) -> State:
        return copy(self)


class Saved(NamedTuple):
    """True if the state was written. A failed save does not raise: `error` says why it failed."""

    saved: bool
    state: dict[str, Any]
    message: str
    error: PlanError | None = None
    diff: str = ""

    def __bool__(self) -> bool:
        return self.saved


def root_of(state: Mapping[str, Any] | None, root: StrPath | None) -> Path:
    if root is not None:
        return Path(root)
    return state._root if isinstance(state, State) else project_root(FOLDER)


def name_of(state: Mapping[str, Any]) -> str:
    """The folder's name, which a hand edit of `project_name` does not change."""
    return state._name if isinstance(state, State) else str(state.get("project_name") or "")


def state_file(name: str, root: Path) -> Path:
    folder = root / FOLDER / name
    is_one_name = name.strip(". ") and name.isprintable() and not set(name) & set("/\\:")
    if not is_one_name or len(name.encode()) > 200:
        raise PlanError("bad_name", f"{name!r} is not a project name: it must be the name of one folder")
    if Path(os.path.realpath(anchored(folder))).parent != Path(os.path.realpath(folder.parent)):
        raise PlanError("bad_name", f"the project is a link that leaves {FOLDER}", folder)
    return folder / "state.json"


def initialize_state(project_name: str, *, root: StrPath | None = None, now: datetime | None = None) -> dict[str, Any]:
    """A new state. Its folder is created, but the state is not saved."""
    base = root_of(None, root)
    _prepare_folder(project_name, base)
    return State(new_state(project_name, now), project_name, base)


def load_state(project_name: str, *, root: StrPath | None = None) -> dict[str, Any] | None:
    """The saved state; or None, with the folder made ready for a new workflow.

    Schema problems are logged, and damaged JSON raises `bad_json`.
    """
    base = root_of(None, root)
    state = read_state(project_name, base)
    if state is None:
        _prepare_folder(project_name, base)
    else:
        warn_of_problems(state, state_file(project_name, base))
    return state


def _prepare_folder(name: str, root: Path) -> None:
    folder = state_file(name, root).parent
    with suppress(PlanError):  # the first save tries again, and reports it
        make_folder(folder)


def read_state(name: str, root: Path) -> State | None:
    path = state_file(name, root)
    if not os.path.isfile(path):
        return None
    return State(json_text.read_object(read_text(path).text, path), name, root)


def warn_of_problems(state: Mapping[str, Any], path: Path) -> None:
    for problem in validate_state_schema(state):
        logger.warning("%s: %s", path, problem)


def update(
    state: dict[str, Any],
    change: Callable[[dict[str, Any], str], str],
    root: StrPath | None,
    options: WriteOptions,
    *,
    must_be_new: bool = False,
) -> Saved:
    """Under the lock: read the file, apply the caller's changes, then `change`, and write.

    `change` gets the state and the time, and returns the message. What it raises is the caller's mistake,
    and is raised; any other failure is logged and returned.
    """
    path = state_file(name_of(state), root_of(state, root))
    refusal = None
    try:
        with located(path), writing(options) as workspace:
            if not workspace.dry_run:
                make_folder(path.parent)  # so that there is a folder to lock
            file = workspace.open(path)
            stored = json_text.read_object(file.text, path) if file.exists else None
            merged = _merged(state, stored)
            try:
                if must_be_new and file.exists:
                    raise PlanError("exists", "this prototype already exists")
                message = change(merged, timestamp(workspace.now))
            except PlanError as error:
                refusal = error
                raise
            if not _same(merged, stored):
                merged["last_updated"] = timestamp(workspace.now)
                workspace.files.write(file, write_object(merged, file.text))
            diff = workspace.diff()
    except PlanError as error:
        if error is refusal:
            raise
        logger.error("The state was not saved: %s", error)
        return Saved(False, state, f"The state was not saved: {error}", error)
    if workspace.dry_run:
        return Saved(False, merged, message, None, diff)
    _refresh(state, merged)
    if isinstance(state, State):
        state._loaded = deepcopy(merged)
    return Saved(True, state, message)


def _merged(state: dict[str, Any], stored: dict[str, Any] | None) -> dict[str, Any]:
    mine = deepcopy(dict(state))
    if stored is None:
        return mine
    merged: dict[str, Any] = _three_way(state._loaded if isinstance(state, State) else {}, mine, deepcopy(stored))
    order = (*STAGES, None)
    stages = [version["current_stage"] for version in (merged, stored) if version.get("current_stage", "") in order]
    if stages:  # a stale copy must not move the stage back
        merged["current_stage"] = max(stages, key=order.index)
    return merged


def _same(one: object, other: object) -> bool:
    """Equal as JSON, where 1 is not true."""
    return one == other and repr(one) == repr(other)


def _three_way(loaded: Any, mine: Any, stored: Any) -> Any:
    if _same(mine, loaded):
        return stored
    if isinstance(mine, dict) and isinstance(stored, dict):
        before = loaded if isinstance(loaded, dict) else {}
        values = {
            key: _three_way(before.get(key, _ABSENT), mine.get(key, _ABSENT), stored.get(key, _ABSENT))
            for key in {**stored, **mine}
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}
    if isinstance(mine, list) and isinstance(stored, list) and stored != loaded:
        known = loaded if isinstance(loaded, list) else []
        kept = [item for item in stored if item in mine or item not in known]
        return kept + [item for item in mine if item not in known and item not in stored]
    return mine


def _refresh(target: dict[str, Any], source: dict[str, Any]) -> None:
    """Make `target` equal `source` in place, so that a caller's reference to a part of it stays live."""
    old = dict(target)
    target.clear()
    for key, value in source.items():
        kept = old.get(key)
        if isinstance(kept, dict) and isinstance(value, dict):
            _refresh(kept, value)
        elif isinstance(kept, list) and isinstance(value, list):
            kept[:] = deepcopy(value)
        else:
            kept = deepcopy(value)
        target[key] = kept
