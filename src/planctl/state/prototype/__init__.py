"""The prototype workflow's state, in `.claude/prototypes/NAME/state.json`.

Warnings and failed saves go to the `planctl` logger.
"""

from planctl.state.prototype.reports import format_progress_summary
from planctl.state.prototype.resuming import detect_and_resume, list_projects
from planctl.state.prototype.shape import validate_state_schema
from planctl.state.prototype.store import initialize_state, load_state
from planctl.state.prototype.workflow import (
    complete_workflow,
    save_checkpoint,
    save_state,
    set_value,
    update_progress,
)

__all__ = [
    "complete_workflow",
    "detect_and_resume",
    "format_progress_summary",
    "initialize_state",
    "list_projects",
    "load_state",
    "save_checkpoint",
    "save_state",
    "set_value",
    "update_progress",
    "validate_state_schema",
]
