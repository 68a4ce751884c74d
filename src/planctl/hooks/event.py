"""What a hook is told. `post-edit` runs after every edit, so this imports nothing else of planctl."""

import json
import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

_CHECKBOX = rb"[-*+.)][ \t]*\[.?\]"
_ENOUGH_BYTES = 1 << 20
# `make golden` writes this from the dialects, which take longer to import than all the rest of an idle hook.
_PLAN_PATHS = os.path.join(os.path.dirname(__file__), "plan_paths.txt")


class Event:
    """`folder` is where the agent works, which in a worktree is not `project`, where it was started."""

    def __init__(self, given: bytes, environment: Mapping[str, str]) -> None:
        payload = json.loads(given) if given.strip() else {}
        if not isinstance(payload, dict):
            raise ValueError("it is not an object")
        self.payload: dict[str, Any] = payload
        self.folder = folder if isinstance(folder := payload.get("cwd"), str) else ""
        self.project = environment.get("CLAUDE_PROJECT_DIR") or None
        self.owner = environment.get("PLANCTL_OWNER") or None

    @property
    def edited_file(self) -> str | None:
        given = self.payload.get("tool_input")
        name = given.get("file_path") if isinstance(given, dict) else None
        return os.path.join(self.folder, name) if isinstance(name, str) else None


def may_be_a_plan(path: str | None) -> bool:
    """A quick guess: by its path, or else by a checkbox, as the settings may name any file."""
    if not path or not os.path.isfile(path):
        return False
    name = _within_project(os.path.abspath(path)).lower().replace(os.sep, "/")
    if name.endswith(".md"):
        with open(_PLAN_PATHS, encoding="utf-8") as patterns:
            if any(fnmatchcase(name, pattern.strip()) for pattern in patterns):
                return True
    with open(path, "rb") as file:
        start = file.read(_ENOUGH_BYTES).replace(b"\0", b"")  # UTF-16
    return (b"[ ]" in start or b"[x]" in start or name.endswith(".md")) and bool(re.search(_CHECKBOX, start))


def _within_project(path: str) -> str:
    """The path below its repository or the current folder, as the folders above say nothing of a file."""
    folder, here = os.path.dirname(path), os.getcwd()
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return path.removeprefix(here + os.sep)
        folder = os.path.dirname(folder)
    return path.removeprefix(folder)
