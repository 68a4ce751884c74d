"""The first text of new files."""

from __future__ import annotations

from datetime import datetime

from planctl.dialects.devloop import DEVLOOP
from planctl.model.dates import format_stamp
from planctl.model.dialect import Dialect
from planctl.model.plan.log import PLAN_CREATED
from planctl.model.work.work import SPEC_BLOCKS

LOG_HEADING = f"## {DEVLOOP.log_heading.title()}"
PLAN_LEFT = "Archived the plan"
PLAN_ARCHIVED = f"{PLAN_LEFT} to "
NOTE_TITLES = (f"# {DEVLOOP.title_prefix}", "# Archived")
NO_ACTIVE_PLAN = "No active plan"

WORK = (
    "# Work Log\n\n## 1. Current Understanding\n\n"
    + "".join(f"<{tag}>\n</{tag}>\n\n" for tag in SPEC_BLOCKS)
    + "## 2. Key Events Index\n\n| Log ID | Type | Task | Summary |\n|--------|------|------|---------|\n\n"
    + "## 3. Session Log\n"
)
INBOX = "# Inbox\n\n## User Loops\n\n## Agent Loops (Discovery)\n"
HISTORY = (
    "# History\n\n## Completed Phases\n\n| ID | Name | Completed | Outcome |\n|----|------|-----------|---------|\n"
)


def new_plan(dialect: Dialect, name: str, now: datetime) -> str:
    if not dialect.has_workflow:
        return f"# {name}\n"
    stamp = format_stamp(now)
    return (
        f"# {DEVLOOP.title_prefix}: {name}\n\n**Created**: {now.date()}\n**Updated**: {stamp}\n**Status**: Active\n\n"
        f"## {DEVLOOP.task_headings[0].title()}\n\n{LOG_HEADING}\n\n- {stamp}: {PLAN_CREATED}\n"
    )


def placeholder_plan(dialect: Dialect, log_line: str) -> str:
    """What stays where an archived plan was, as in devloop."""
    return f"{NOTE_TITLES[not dialect.has_workflow]}\n\n**Status**: {NO_ACTIVE_PLAN}\n\n{LOG_HEADING}\n\n- {log_line}\n"
