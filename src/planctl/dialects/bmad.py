"""BMAD's stories. The heading is `Tasks / Subtasks`, `Tasks/Subtasks` or, in its newer specs, `Tasks & Acceptance`."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import RequirementRules
from planctl.model.status import Status

_IN_SUBFOLDERS = ("implementation-artifacts/**/*.md", "docs/stories/**/*.md")

DIALECT = BASE._replace(
    name="bmad",
    paths=("implementation-artifacts/*.md", "docs/stories/*.md", *_IN_SUBFOLDERS),
    secondary_paths=_IN_SUBFOLDERS,
    homes=("_bmad-output/implementation-artifacts/**/*.md",),
    other_files=("_bmad-output/**",),
    syntax=("plain_status",),
    rules=("plain_field",),
    ids=(*BASE.ids, r"\d{1,9}(?=\s+\(AC)"),
    first_label=("1", "Task {}: "),
    task_headings=("tasks / subtasks",),
    plan_statuses={Status.PENDING: "ready-for-dev", Status.IN_PROGRESS: "in-progress", Status.COMPLETED: "in-review"},
    requirements=RequirementRules("criteria_remark", "numbered_criterion", group="criteria_heading"),
    task_scope=("tasks",),
)
