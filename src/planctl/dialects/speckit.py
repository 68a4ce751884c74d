"""GitHub's Spec Kit."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import Pointer, RequirementRules

_DOCUMENTS = ("plan", "spec", "research", "data-model", "quickstart", "design", "requirements")

DIALECT = BASE._replace(
    name="speckit",
    paths=("specs/*/tasks.md",),
    other_files=(*(f"specs/*/{name}.md" for name in _DOCUMENTS), "specs/*/checklists/**", "specs/*/contracts/**"),
    syntax=("speckit",),
    rules=("depends_remark",),
    first_label=("T001", "{} "),
    not_markers="P",  # its legend has `- [P] tasks = different files`
    phases_in_order=True,
    flags={"parallel": "[P]", "story": "[{}]"},
    depends_remark="(depends on {})",
    requirements=RequirementRules("story_mark", "story_heading", ("spec.md",), prefix="US"),
    usual_id=r"T\d{3}",
    project_folder=".specify",
    pointer=Pointer(
        "{}/tasks.md",
        folders=(".specify", "specs"),
        project_variable="SPECIFY_INIT_DIR",
        variable="SPECIFY_FEATURE_DIRECTORY",
        file=".specify/feature.json",
        key="feature_directory",
        branch_variable="SPECIFY_FEATURE",
        branch_folder="specs",
    ),
)
