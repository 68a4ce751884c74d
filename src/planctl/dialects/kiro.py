"""Kiro's and cc-sdd's specs."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import RequirementRules
from planctl.model.status import Status

DIALECT = BASE._replace(
    name="kiro",
    paths=(".kiro/specs/*/tasks.md",),
    other_files=(".kiro/specs/*/design.md", ".kiro/specs/*/requirements.md", ".kiro/settings/**"),
    project_folder=".kiro/specs",
    markers={Status.PENDING: " ~", Status.COMPLETED: "xX", Status.IN_PROGRESS: "-", Status.BLOCKED: "!"},
    syntax=("blocked", "kiro"),
    rules=("blocked_detail",),
    first_label=("1", "{}. "),
    is_outline=True,
    has_waves=True,
    has_optional_mark=True,
    flags={"parallel": "(P)"},
    depends_detail="_Depends: {}_",
    reason_detail="_Blocked: {}_",
    reason_blocks=True,
    requirements=RequirementRules(
        "requirements_detail", "numbered_criterion", ("requirements.md",), group="requirement_heading"
    ),
    foreign_syntax={},
    unwritten={Status.SKIPPED: "Kiro reads [-] as in progress; tick the task or remove it"},
)
