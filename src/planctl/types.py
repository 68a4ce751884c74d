"""The types that public functions return, for annotations and `isinstance`.

Their attributes are promised, and not their constructors.
"""

from planctl.archive.plan_file import ArchiveResult
from planctl.changes.change import Diff, TaskChange
from planctl.changes.history import History, HistoryEntry
from planctl.checks.brief import TaskBrief
from planctl.checks.coverage import Coverage, Requirement
from planctl.checks.running import CheckResult, Verified
from planctl.checks.verify import ListedCheck
from planctl.editors.move import MoveResult
from planctl.install.agent import InstalledAgent
from planctl.install.doctor import Diagnosis
from planctl.install.result import Installed
from planctl.lint.run import Linted
from planctl.merge.driver import Merged
from planctl.model.dependencies.graph import Graph, GraphEdge, GraphNode
from planctl.model.document import Fix
from planctl.model.plan.log import LogEntry
from planctl.model.plan.phase import Phase
from planctl.model.plan.section import Section
from planctl.model.plan.task import Link
from planctl.model.plan.task_info import TaskInfo
from planctl.model.plan.worktree_claims import WorktreeClaim
from planctl.model.status import Counts
from planctl.model.tree.node import Span
from planctl.model.work.entry import Entry
from planctl.model.work.loop import Loop
from planctl.project.listing import FoundPlan
from planctl.project.workspace import WriteOptions
from planctl.rollback.writes import RecordedWrite, Undone
from planctl.runner.outcomes import RunEvent, RunResult
from planctl.state.devloop.handoff import Dismissed, Fresh, Resumed
from planctl.state.prototype.store import Saved
from planctl.state.work.briefs import Brief, WorkStatus
from planctl.state.work.checkpoints import Checkpoint, Created
from planctl.state.work.promotion import Promotion

__all__ = [
    "ArchiveResult",
    "Brief",
    "CheckResult",
    "Checkpoint",
    "Counts",
    "Coverage",
    "Created",
    "Diagnosis",
    "Diff",
    "Dismissed",
    "Entry",
    "Fix",
    "FoundPlan",
    "Fresh",
    "Graph",
    "GraphEdge",
    "GraphNode",
    "History",
    "HistoryEntry",
    "Installed",
    "InstalledAgent",
    "Link",
    "Linted",
    "ListedCheck",
    "LogEntry",
    "Loop",
    "Merged",
    "MoveResult",
    "Phase",
    "Promotion",
    "RecordedWrite",
    "Requirement",
    "Resumed",
    "RunEvent",
    "RunResult",
    "Saved",
    "Section",
    "Span",
    "TaskBrief",
    "TaskChange",
    "TaskInfo",
    "Undone",
    "Verified",
    "WorkStatus",
    "WorktreeClaim",
    "WriteOptions",
]
