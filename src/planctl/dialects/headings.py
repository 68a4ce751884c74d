"""The plans of superpowers and ralphex, in which a heading is a task and its checkboxes are the steps."""

from planctl.dialects.devloop import DEVLOOP

_IN_SUBFOLDERS = ("docs/superpowers/plans/**/*.md", "docs/plans/**/*.md")
_PLAIN = DEVLOOP._replace(
    name="headings",
    paths=("docs/superpowers/plans/*.md", "docs/plans/*.md", *_IN_SUBFOLDERS),
    secondary_paths=_IN_SUBFOLDERS,
    other_files=("docs/superpowers/specs/**",),
)

DIALECT = _PLAIN._replace(
    syntax=("task_headings",),
    first_label=("", ""),
    first_phase=(3, "Task {}: "),
    phase_word=r"(?i:task|iteration)\s+\d",
    phase_is_task=True,
    phases_in_order=True,
    empty_phase_is_open=True,
    otherwise=_PLAIN,
    claim_keeps_checkbox=True,
    ends_without_open_checkbox="phase",
    has_workflow=False,
    archive_step="move the file to a `completed` folder beside it, as ralphex does after its run",
)
