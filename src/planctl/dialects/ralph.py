"""The Ralph loop's lists."""

from planctl.dialects.devloop import BASE

DIALECT = BASE._replace(
    name="ralph",
    paths=("fix_plan.md", "@fix_plan.md", "IMPLEMENTATION_PLAN.md"),
    homes=(".ralph/fix_plan.md", ".ralph/@fix_plan.md"),
    first_label=("", ""),
    task_headings=("high priority", "tasks"),
    optional_headings=("optional", "future", "future enhancements", "nice to have"),
    optional_setting=(".ralphrc", "OPTIONAL_SECTIONS"),
    closed_headings=("completed",),
    claim_keeps_checkbox=True,
    open_checkbox="- [ ]",
    ends_without_open_checkbox="plan",
)
