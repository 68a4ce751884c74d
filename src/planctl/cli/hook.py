"""`planctl hook`, which Claude Code runs."""

from __future__ import annotations

import os

from planctl.cli.command import Args, command
from planctl.cli.output import Output, harmless
from planctl.state.brief import session_brief


@command("hook session-start", "")
def session_start(args: Args, out: Output) -> None:
    """Print a brief for Claude Code's SessionStart hook. Never writes, reads standard input or fails."""
    try:
        project = os.environ.get("CLAUDE_PROJECT_DIR")
        if brief := session_brief() or (project and session_brief(project)):
            out.json(
                {
                    "hookSpecificOutput": {
                        "hookEventName": "SessionStart",
                        "additionalContext": harmless(brief),
                    }
                }
            )
    except Exception as error:  # whatever went wrong, the session must start
        out.note(f"planctl: no brief: {error}")
