"""Cursor's plans. The tasks are the `todos` in the front matter; a plan with none reads by the general rules."""

from planctl.dialects.devloop import BASE
from planctl.model.status import Status

_PATHS = (".cursor/plans/*.md", ".cursor/plans/**/*.md")

DIALECT = BASE._replace(
    name="cursor",
    paths=_PATHS,
    secondary_paths=_PATHS,
    first_label=("", ""),
    todo_statuses={
        Status.PENDING: "pending",
        Status.IN_PROGRESS: "in_progress",
        Status.COMPLETED: "completed",
        Status.SKIPPED: "cancelled",
    },
)
