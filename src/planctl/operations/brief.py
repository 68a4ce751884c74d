"""One task, with all that is needed to do it."""

from typing import Annotated

from planctl.checks.brief import DEFAULT_MAX_CHARS, TaskBrief, brief_for
from planctl.checks.finding import Checks
from planctl.operations import About, Context, operation
from planctl.operations.common import READS_PLAN


@operation("brief", READS_PLAN, "2.2 --max-chars 4000")
def brief(
    context: Context,
    task: Annotated[str | None, About("an id, a ref, an exact title or line:N (default: the next)", "TASK")] = None,
    *,
    max_chars: Annotated[int, About("cut all but the task to fit (default: 6000)", "N")] = DEFAULT_MAX_CHARS,
) -> TaskBrief:
    """Print all that an agent needs for one task. That is its text, goal, requirements, notes and checks."""
    return brief_for(Checks(context.plan(), context.folder), task, max_chars)
