"""Read and safely edit the Markdown plans that coding agents work from.

The public API is `__all__` here, and in `planctl.types`, `planctl.state`, `planctl.state.work` and
`planctl.state.prototype`. Every other module is private.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Diagnostic",
    "Node",
    "Plan",
    "PlanEditor",
    "PlanError",
    "Status",
    "Task",
    "Work",
    "WorkEditor",
    "brief",
    "claim",
    "coverage",
    "diff",
    "diff_revisions",
    "doctor",
    "edit",
    "edit_work",
    "find_plans",
    "history",
    "install_agent",
    "install_hooks",
    "install_merge_driver",
    "lint_file",
    "lint_text",
    "list_checks",
    "list_writes",
    "load",
    "load_work",
    "merge_files",
    "merge_text",
    "parse",
    "parse_work",
    "render_report",
    "restore_tasks",
    "run",
    "trust_checks",
    "undo",
    "untrust_checks",
    "use_plan",
    "verify",
]


def _exporter(package: str, names_by_module: dict[str, str]) -> Callable[[str], object]:
    """A module `__getattr__` that imports on first use, so that a command pays only for what it runs."""

    def find(name: str) -> object:
        for module, names in names_by_module.items():
            if name in names.split():
                return getattr(import_module(module, package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find


if TYPE_CHECKING:
    from planctl.changes.comparison import diff
    from planctl.changes.history import history
    from planctl.changes.revisions import diff_revisions
    from planctl.checks.brief import brief
    from planctl.checks.coverage import coverage
    from planctl.checks.verify import list_checks, trust_checks, untrust_checks, verify
    from planctl.editors.plan import PlanEditor
    from planctl.editors.work import WorkEditor
    from planctl.install.agent import install_agent
    from planctl.install.doctor import doctor
    from planctl.install.hooks import install_hooks
    from planctl.install.merge_driver import install_merge_driver
    from planctl.lint.run import lint_file, lint_text
    from planctl.merge.driver import merge_files, merge_text
    from planctl.model.document import Diagnostic
    from planctl.model.errors import PlanError
    from planctl.model.plan.plan import Plan
    from planctl.model.plan.task import Task
    from planctl.model.status import Status
    from planctl.model.tree.node import Node
    from planctl.model.work.work import Work
    from planctl.project.documents import load, load_work, parse, parse_work
    from planctl.project.listing import find_plans, use_plan
    from planctl.project.plan_editing import edit
    from planctl.project.waiting import claim
    from planctl.project.work_editing import edit_work
    from planctl.report.page import render_report
    from planctl.rollback.tasks import restore_tasks
    from planctl.rollback.writes import list_writes, undo
    from planctl.runner.run import run
else:
    __getattr__ = _exporter(
        __name__,
        {
            ".project.plan_editing": "edit",
            ".project.work_editing": "edit_work",
            ".project.documents": "load load_work parse parse_work",
            ".project.listing": "find_plans use_plan",
            ".project.waiting": "claim",
            ".changes.comparison": "diff",
            ".changes.revisions": "diff_revisions",
            ".changes.history": "history",
            ".checks.brief": "brief",
            ".checks.coverage": "coverage",
            ".checks.verify": "list_checks trust_checks untrust_checks verify",
            ".editors.plan": "PlanEditor",
            ".editors.work": "WorkEditor",
            ".model.errors": "PlanError",
            ".install.agent": "install_agent",
            ".install.doctor": "doctor",
            ".install.hooks": "install_hooks",
            ".install.merge_driver": "install_merge_driver",
            ".lint.run": "lint_file lint_text",
            ".merge.driver": "merge_files merge_text",
            ".model.document": "Diagnostic",
            ".model.tree.node": "Node",
            ".model.plan.plan": "Plan",
            ".model.status": "Status",
            ".model.plan.task": "Task",
            ".model.work.work": "Work",
            ".rollback.tasks": "restore_tasks",
            ".rollback.writes": "list_writes undo",
            ".report.page": "render_report",
            ".runner.run": "run",
        },
    )
