"""The damage that a direct edit did to a plan."""

from __future__ import annotations

import os
import re

from planctl.hooks.event import Event, with_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each family's files or folders end in one of these;
# loading the families to ask would double the time of an ordinary edit.
_SIGNS = ("plan.md", "tasks.md", "roadmap.md", "plans", "stories", "artifacts")
_CHECKBOX = rb"[-*+.)][ \t]*\[.?\]"
_ENOUGH_BYTES = 1 << 20


def reply(event: Event) -> dict[str, Any] | None:
    path = event.edited_file
    if not path or not may_be_a_plan(path):
        return None
    from planctl.state.guarding import damage_to

    damage = damage_to(path, event.folder)
    return with_context("PostToolUse", damage) if damage else None


def may_be_a_plan(path: str) -> bool:
    """By its path, or else by a checkbox, as the settings may name any file."""
    if not os.path.isfile(path):
        return False
    above, name = os.path.split(path.lower())
    if name.endswith(".md") and (name.endswith(_SIGNS) or above.endswith(_SIGNS)):
        return True
    with open(path, "rb") as file:
        start = file.read(_ENOUGH_BYTES).replace(b"\0", b"")  # UTF-16
    return (b"[ ]" in start or b"[x]" in start or name.endswith(".md")) and bool(re.search(_CHECKBOX, start))
