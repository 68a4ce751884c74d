"""How many tasks there are."""

from planctl.operations import Context, operation
from planctl.operations.common import READS_PLAN
from planctl.operations.results import Counted


@operation("count", READS_PLAN, "--json")
def count(context: Context) -> Counted:
    """Count the tasks by status."""
    return Counted(context.plan())
