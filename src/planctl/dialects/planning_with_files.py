"""planning-with-files. Its own scripts read only each phase's status, so edits keep that true."""

from planctl.dialects._pointers import PLANNING_WITH_FILES
from planctl.dialects.devloop import BASE
from planctl.model.status import Status

DIALECT = BASE._replace(
    name="planning-with-files",
    paths=("task_plan.md",),
    syntax=("phase_status",),
    rules=("phase_status",),
    first_label=("", ""),
    first_phase=(3, "Phase {}: "),
    phases_in_order=True,
    empty_phase_is_open=True,
    homes=(".planning/task_plan.md", ".planning/*/task_plan.md"),
    pointer=PLANNING_WITH_FILES,
    phase_statuses={Status.COMPLETED: "complete", Status.IN_PROGRESS: "in_progress", Status.PENDING: "pending"},
)
