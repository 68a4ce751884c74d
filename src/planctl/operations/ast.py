"""The syntax tree."""

from planctl.model.tree.node import Node
from planctl.operations import Context, operation
from planctl.operations.common import READS_PLAN
from planctl.project.active import plan_path
from planctl.project.documents import document_from


@operation("ast", READS_PLAN, "WORK.md")
def ast(context: Context) -> Node:
    """Print the syntax tree of a plan, WORK.md or INBOX.md as JSON."""
    document = document_from(*context.read(context.file, plan_path, "no_plan"), context.dialect)
    context.warn(document.path, document.diagnostics)
    return document.root
