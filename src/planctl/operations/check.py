"""Whether the plan is complete."""

from typing import Annotated, Any, NamedTuple

from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Plan, readiness
from planctl.model.plan.progress import open_criteria
from planctl.model.text import plural
from planctl.operations import About, Context, operation
from planctl.operations.common import READS_PLAN
from planctl.parsers.hidden_work import hidden_work


class Checked(NamedTuple):
    plan: Plan
    passes: bool
    hidden: int

    def to_dict(self) -> dict[str, Any]:
        counts = self.plan.counts
        tally = {"total": counts.total, "done": counts.done, "pending": counts.total - counts.done}
        return {
            "complete": self.plan.complete,
            **tally,
            "partial": counts.in_progress,
            "blocked": counts.blocked,
            "skipped": counts.skipped,
            "open_criteria": len(open_criteria(self.plan)),
            "hidden_work": self.hidden,
        }


@operation("check", READS_PLAN, "--strict")
def check(
    context: Context, *, strict: Annotated[bool, About("open criteria or hidden work also fail")] = False
) -> Checked:
    """Exit 0 if the plan is complete, and 1 if not. Always prints JSON."""
    plan = context.plan()
    hidden = hidden_work(plan)
    doubts = hidden + [
        Diagnostic("", f"{s.title} is open, and has no task", s.line) for s in readiness(plan).open_phases
    ]
    if unmet := open_criteria(plan):
        doubts.append(Diagnostic("", f"{plural(len(unmet), 'criterion is', 'criteria are')} still open", unmet[0].line))
    context.warn(plan.path, doubts)
    return Checked(plan, plan.complete and not (doubts and strict), len(hidden))
