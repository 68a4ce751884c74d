"""Codex's ExecPlans."""

from planctl.dialects.devloop import BASE

_SECONDARY = (".agent/plans/**/*.md", ".agent/execplans/**/*.md", ".agent/*_PLAN.md", "*execplan*.md")

DIALECT = BASE._replace(
    name="execplan",
    paths=(".agent/plans/*.md", ".agent/execplans/*.md", *_SECONDARY),
    secondary_paths=_SECONDARY,
    other_files=(".agent/PLANS.md",),
    first_label=("", ""),
    task_headings=("progress",),
    task_scope=("progress",),
)
