"""`count`, apart from its group so that it imports nothing that the others need."""

from planctl.cli.output import Output
from planctl.cli.render import renders
from planctl.model.status import Status, in_words
from planctl.model.text import plural
from planctl.operations.results import Counted
from planctl.operations.running import Outcome


@renders("count", takes_path=True)
def count(done: Outcome[Counted], out: Output) -> str:
    counts, criteria = done.result.plan.counts, done.result.plan.criteria_counts
    parts = [f"{counts.completed} of {plural(counts.total, 'task')} completed ({counts.percent}%)"]
    parts += [f"{n} {in_words(s)}" for s in Status if s is not Status.COMPLETED and (n := getattr(counts, s))]
    parts += [f"{counts.optional} optional and open"] * bool(counts.optional)
    met = f"; {criteria.completed} of {plural(criteria.total, 'criterion', 'criteria')} met" if criteria.total else ""
    return ", ".join(parts) + met
