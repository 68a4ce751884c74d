"""spec-workflow-mcp's specs. Its parser knows four markers, and passes over a checkbox with no number."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import RequirementRules
from planctl.model.status import Status

DIALECT = BASE._replace(
    name="spec-workflow",
    paths=(".spec-workflow/specs/*/tasks.md",),
    other_files=(".spec-workflow/**",),
    project_folder=".spec-workflow",
    markers={Status.PENDING: " ", Status.COMPLETED: "xX", Status.IN_PROGRESS: "-", Status.BLOCKED: "~!"},
    ids=(*BASE.ids, r"\d{1,9}(?=\s)"),
    syntax=("blocked",),
    rules=("blocked_detail",),
    first_label=("1", "{}. "),
    is_outline=True,
    needs_number=True,
    depends_detail="_Depends: {}_",
    reason_detail="_Blocked: {}_",
    requirements=RequirementRules(
        "requirements_detail", "numbered_criterion", ("requirements.md",), group="requirement_heading"
    ),
    foreign_syntax={"]*": "kiro", "]\\*": "kiro"},
    unseen_markers="X!",
    unwritten={Status.SKIPPED: "spec-workflow reads [-] as in progress; tick the task or remove it"},
    archive_step="archive the spec in its dashboard",
)
