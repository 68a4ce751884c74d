"""The task to do next."""

from typing import Annotated

from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import readiness, taken_elsewhere
from planctl.model.plan.progress import why_nothing_is_ready, with_owner
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import listing
from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import READS_PLAN, Order, WithOptional, WithoutTags, WithTags
from planctl.parsers.hidden_work import hidden_work


@operation("next", READS_PLAN, "--all")
def next_task(
    context: Context,
    *,
    all: Annotated[bool, About("list every task that can run now, by parallel group")] = False,
    tag: WithTags = (),
    not_tag: WithoutTags = (),
    by: Order = None,
    optional: WithOptional = False,
) -> Task | Listed[Task]:
    """Show the first ready task."""
    plan = context.plan()
    is_plain = not (all or tag or not_tag or by or optional)
    ready = (
        list(filter(None, [plan.next_task]))
        if is_plain
        else plan.ready(tag=tag, not_tag=not_tag, by=by, optional=optional)
    )
    notes = [Diagnostic("", f"in progress: {with_owner(t)}", t.line) for t in plan.find(status=Status.IN_PROGRESS)]
    for task in plan.find(status=Status.PENDING) if ready else ():
        if task is ready[0] and not all:
            break
        if missing := list(filter(readiness(plan).is_missing, plan.waiting_on(task))):
            notes.append(Diagnostic("", f"{task.ref} waits on {listing(missing)}, found nowhere", task.line))
        if task in taken_elsewhere(plan):
            notes.append(Diagnostic("", str(taken_elsewhere(plan)[task]), task.line))
    context.warn(plan.path, hidden_work(plan) if plan.complete else notes)
    if not ready:
        reason = "the tags leave out each one that is" if plan.next_task else why_nothing_is_ready(plan)
        raise PlanError("nothing_ready", f"no task is ready: {reason}", plan.path)
    return Listed(ready) if all else ready[0]
