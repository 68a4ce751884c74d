"""Read and safely edit the Markdown plans that coding agents work from.

The public API is `__all__` here, and in `planctl.state`, `planctl.state.work` and `planctl.state.prototype`.
Every other module is private.
"""

from typing import TYPE_CHECKING

from planctl import lazy as _lazy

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
    "edit",
    "edit_work",
    "install_hooks",
    "install_merge_driver",
    "lint_file",
    "lint_text",
    "load",
    "load_work",
    "merge_files",
    "merge_text",
    "parse",
    "parse_work",
    "render_report",
]

if TYPE_CHECKING:
    from planctl.documents import edit, edit_work, load, load_work, parse, parse_work
    from planctl.editors.plan import PlanEditor
    from planctl.editors.work import WorkEditor
    from planctl.errors import PlanError
    from planctl.install import install_hooks, install_merge_driver
    from planctl.lint.run import lint_file, lint_text
    from planctl.merge.driver import merge_files, merge_text
    from planctl.model.document import Diagnostic
    from planctl.model.node import Node
    from planctl.model.plan import Plan
    from planctl.model.status import Status
    from planctl.model.task import Task
    from planctl.model.work import Work
    from planctl.report.page import render_report
else:
    __getattr__ = _lazy.exporter(
        __name__,
        {
            ".documents": "edit edit_work load load_work parse parse_work",
            ".editors.plan": "PlanEditor",
            ".editors.work": "WorkEditor",
            ".errors": "PlanError",
            ".install": "install_hooks install_merge_driver",
            ".lint.run": "lint_file lint_text",
            ".merge.driver": "merge_files merge_text",
            ".model.document": "Diagnostic",
            ".model.node": "Node",
            ".model.plan": "Plan",
            ".model.status": "Status",
            ".model.task": "Task",
            ".model.work": "Work",
            ".report.page": "render_report",
        },
    )
