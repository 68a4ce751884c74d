"""The gate that keeps an agent going while it has work."""

from __future__ import annotations

from typing import Any

from planctl.hooks.event import Event, for_the_model
from planctl.state.guarding import reason_to_go_on


def reply(event: Event) -> dict[str, Any] | None:
    # Refusing a second time might never end, and in plan mode the agent cannot do the work.
    if event.payload.get("stop_hook_active") or event.payload.get("permission_mode") == "plan":
        return None
    reason = reason_to_go_on(event.folder, event.owner)
    return {"decision": "block", "reason": for_the_model(reason)} if reason else None
