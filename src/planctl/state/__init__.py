"""The devloop workflow: starting a plan, handing it over, and archiving it."""

from typing import TYPE_CHECKING

from planctl import _exporter

__all__ = ["archive", "dismiss", "fresh", "init_plan", "restore", "resume", "session_brief"]

if TYPE_CHECKING:
    from planctl.archive.archive import archive
    from planctl.archive.restore import restore
    from planctl.state.brief import session_brief
    from planctl.state.devloop.handoff import dismiss, fresh, resume
    from planctl.state.devloop.start import init_plan
else:
    __getattr__ = _exporter(
        __name__,
        {
            "planctl.archive.archive": "archive",
            ".devloop.start": "init_plan",
            "planctl.archive.restore": "restore",
            ".brief": "session_brief",
            ".devloop.handoff": "dismiss fresh resume",
        },
    )
