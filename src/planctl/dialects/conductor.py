"""Conductor's tracks."""

from planctl.dialects.devloop import BASE

DIALECT = BASE._replace(
    name="conductor",
    paths=("conductor/tracks/*/plan.md", "conductor/archive/*/plan.md"),
    other_files=("conductor/tracks/**", "conductor/archive/**"),
    project_folder="conductor/tracks",
    syntax=("conductor",),
    first_label=("", "Task: "),
    closing_task=r"(?i)user manual verification|phase verification\W+(?:and\s+)?checkpoint",
    commit_suffix=r"[ \t]+[\[(`]?(?:(?i:commit):? )?(?=[a-f]*\d)(?!\d{8}|\d*000\b)[0-9a-f]{7,40}[\])`]?",
    phases_in_order=True,
    archive_step="/conductor:review offers to, and also updates conductor/tracks.md",
)
