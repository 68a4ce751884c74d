"""Requirements that no task covers."""

from planctl.checks.coverage import Coverage, Requirements
from planctl.operations import Context, operation
from planctl.operations.common import READS_PLAN


@operation("coverage", READS_PLAN, "--json")
def coverage(context: Context) -> Coverage:
    """List the requirements, with the tasks that cite each. Exit 1 if one has none, or a cited one does not exist."""
    plan = context.plan()
    spec = Requirements(plan)
    context.warn(plan.path, spec.unmatched())
    return spec.coverage
