"""What a hook is told, and what it may say."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_MOST_CHARS = 9500  # past 10,000, Claude Code gives the model a file's name in place of the text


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


def for_the_model(text: str) -> str:
    from planctl.model.text import harmless, shorten

    # JavaScript counts an emoji as two.
    text = harmless(text)
    fitting = text.encode("utf-16-le", "replace")[: 2 * _MOST_CHARS].decode("utf-16-le", "ignore")
    return shorten(text, len(fitting))


def with_context(event_name: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": for_the_model(text)}}
