"""The open tasks, and what they wait on."""

from planctl.model.dependencies.graph import Graph
from planctl.model.document import Diagnostic
from planctl.model.text import listing
from planctl.operations import Context, operation
from planctl.operations.common import READS_PLAN, WithOptional


@operation("graph", READS_PLAN, "--format dot")
def graph(context: Context, *, optional: WithOptional = False) -> Graph:
    """Show what the open tasks wait on. Also which can run together, and the critical path."""
    plan = context.plan()
    found = plan.graph(optional=optional)
    missing = {node.ref for node in found.nodes if node.kind == "missing"}
    lines = {node.ref: node.line or 1 for node in found.nodes}
    cycles: dict[int, list[str]] = {}
    for node in found.nodes:
        if node.cycle:
            cycles.setdefault(node.cycle, []).append(node.ref)
    waiters: dict[str, list[str]] = {}
    for edge in found.edges:
        if edge.source in missing:
            waiters.setdefault(edge.source, []).append(edge.target)
    notes = [(refs[0], f"dependency cycle through {listing(refs)}") for refs in cycles.values()]
    notes += [(refs[0], f"{name} is found nowhere, and holds back {listing(refs)}") for name, refs in waiters.items()]
    context.warn(plan.path, [Diagnostic("", message, lines[ref]) for ref, message in notes])
    return found
