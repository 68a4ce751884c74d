"""How each family's own tool chooses among its plans."""

from planctl.model.pointer import Pointer

SPECKIT = Pointer(".specify/feature.json", "feature_directory", "{}/tasks.md", follows_branch=True)
PLANNING_WITH_FILES = Pointer(".planning/.active_plan", "", ".planning/{}/task_plan.md")
GSD = Pointer(".planning/active-workstream", "", ".planning/workstreams/{}/ROADMAP.md")
