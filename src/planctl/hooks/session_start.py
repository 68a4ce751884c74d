"""Record how the plans stand as a session starts, and brief the agent."""

import sys
from contextlib import suppress

from planctl.guard.checkouts import begin
from planctl.guard.record import open_session, prune_sessions
from planctl.hooks.event import Event
from planctl.hooks.replies import with_context
from planctl.hosts.host import Json
from planctl.install.presence import NEEDS_THE_EXTRA, has_server, has_the_extra
from planctl.model.errors import PlanError
from planctl.state.brief import brief_for_agent


def reply(event: Event) -> Json | None:
    try:
        _record(event)
    except (PlanError, OSError) as error:  # the brief is still of use
        print(f"planctl: hook session-start: the guard is off, as no record was saved: {error}", file=sys.stderr)
    has_tools = event.is_from_plugin or has_server(event.host, event.project or event.folder)
    lacks_the_extra = has_tools and not has_the_extra()
    brief = ""
    for folder in (event.folder, *filter(None, [event.project])):
        with suppress(PlanError):  # the folder may have been deleted
            brief = brief or brief_for_agent(folder, has_tools=has_tools and not lacks_the_extra, task=event.task)
    if not lacks_the_extra:
        return with_context(event, "session-start", brief)
    told = with_context(event, "session-start", f"Tell the user that {NEEDS_THE_EXTRA}\n\n{brief}".strip())
    return (told or {}) | event.host.notice(f"planctl: {NEEDS_THE_EXTRA}")


def _record(event: Event) -> None:
    """A conversation that is resumed or compacted keeps its first record."""
    with open_session(event.session, create=True) as session:
        if session and begin(session, event.folder, event.project):
            session.record.began_read_only = event.is_read_only
    if session:
        prune_sessions()
