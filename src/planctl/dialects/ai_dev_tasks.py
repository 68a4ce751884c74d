"""The task lists of ai-dev-tasks."""

from planctl.dialects.devloop import BASE

_PATHS = ("tasks/*tasks-*.md",)

DIALECT = BASE._replace(
    name="ai-dev-tasks",
    paths=_PATHS,
    secondary_paths=_PATHS,
    other_files=("tasks/prd-*.md", "tasks/*-prd-*.md", "generate-tasks*.md", "process-task-list.md", "create-prd.md"),
    first_label=("1.0", "{} "),
    is_outline=True,
    parent_suffix=".0",
)
