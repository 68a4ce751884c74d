"""GitHub's Spec Kit."""

from planctl.dialects._pointers import SPECKIT
from planctl.dialects.devloop import BASE

DIALECT = BASE._replace(
    name="speckit",
    paths=("specs/*/tasks.md",),
    syntax=("speckit",),
    rules=("depends_remark",),
    first_label=("T001", "{} "),
    not_markers="P",  # its legend has `- [P] tasks = different files`
    phases_in_order=True,
    flags={"parallel": "[P]", "story": "[{}]"},
    depends_remark="(depends on {})",
    pointer=SPECKIT,
    usual_id=r"T\d{3}",
)
