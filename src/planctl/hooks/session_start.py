"""A brief for the start of a session."""

from contextlib import suppress
from typing import Any

from planctl.hooks.event import Event
from planctl.hooks.replies import with_context
from planctl.model.errors import PlanError
from planctl.state.brief import session_brief


def reply(event: Event) -> dict[str, Any] | None:
    brief = ""
    with suppress(PlanError):  # the folder may have been deleted
        brief = session_brief(event.folder)
    brief = brief or (session_brief(event.project) if event.project else "")
    return with_context("SessionStart", brief) if brief else None
