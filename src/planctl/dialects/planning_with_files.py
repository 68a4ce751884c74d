"""planning-with-files. Its own scripts read only each phase's status, so edits keep that true."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import Pointer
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
    phase_statuses={Status.COMPLETED: "complete", Status.IN_PROGRESS: "in_progress", Status.PENDING: "pending"},
    spec_files=("findings.md", "progress.md"),
    project_folder=".planning",
    attestations=(".attestation", ".plan-attestation"),
    pointer=Pointer(
        ".planning/{}/task_plan.md",
        folders=(".planning",),
        project_variable="PWF_PLAN_ROOT",
        variable="PLAN_ID",
        variable_must_exist=False,
        file=".planning/.active_plan",
        takes_newest=True,
    ),
)
