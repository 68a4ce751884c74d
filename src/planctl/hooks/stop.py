"""The gate that keeps an agent going while it has work."""

from __future__ import annotations

from typing import Any

from planctl.hooks.event import Event, for_the_model
from planctl.state.guarding import reason_to_go_on


def reply(event: Event) -> dict[str, Any] | None:
    # Claude Code sets this once a stop has been refused: refusing again might never end.
    reason = "" if event.payload.get("stop_hook_active") else reason_to_go_on(event.folder, event.owner)
    return {"decision": "block", "reason": for_the_model(reason)} if reason else None
