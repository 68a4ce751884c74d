"""Where a plan stands, in full and in one line."""

from datetime import datetime, timedelta
from typing import Annotated

from planctl.cli.render import Outcome, Output, renders
from planctl.cli.render.plans import print_table
from planctl.model.errors import PlanError
from planctl.model.plan.claims import claim_age, holder_of
from planctl.model.plan.plan import Plan
from planctl.model.plan.progress import (
    blocked_because,
    caveats,
    headline,
    next_or_why_not,
    open_criteria,
    percentage,
    phase_progress,
    with_owner,
)
from planctl.model.plan.task import Task, with_ref
from planctl.model.status import Status
from planctl.model.text import as_code, listing, plural, shorten
from planctl.operations import About, Context
from planctl.operations.status import Overview, choices_in


def _show_the_choices(error: PlanError, context: Context, out: Output, *, short: bool = False) -> None:
    """Where several plans may be meant, their table takes the place of the error's list."""
    if error.code == "several_plans" and not short and (rows := choices_in(error, context)):
        print_table(rows, context.now, out)
        error.message = error.message.partition(":\n")[0]


@renders("status", takes_path=True, explain=_show_the_choices)
def status(
    done: Outcome[Overview], out: Output, *, short: Annotated[bool, About("one line, for a status bar")] = False
) -> str:
    plan, now = done.result.plan, done.result.now
    if short:
        return _one_line(plan)
    if plan.path and not plan.path.exists():  # it is archived, as a warning has said
        return ""
    if others := done.result.count_other_open():
        out.note_if_written(
            f"{plural(others, 'other plan is', 'other plans are')} unfinished; see `planctl plans --open`."
        )
    out.text(headline(plan))
    if out.is_terminal:
        _draw_phases(plan)
    elif plan.phases:
        out.text("\n".join(f"  {phase_progress(phase)} ({percentage(phase.counts)})" for phase in plan.phases))
    groups = {
        "In progress": plan.find(status=Status.IN_PROGRESS),
        "Blocked": plan.find(status=Status.BLOCKED),
        "Assigned": tuple(filter(holder_of, plan.find(status=Status.PENDING))),
    }
    lines = [f"{label}: {_described(plan, task, now)}" for label, tasks in groups.items() for task in tasks]
    lines += [
        f"Elsewhere: {taken}{_since(now - taken.claimed, taken.status) if taken.claimed else ''}"
        + f": {taken.reason}" * bool(taken.reason)
        for taken in plan.elsewhere
    ]
    if plan.complete and (criteria := open_criteria(plan)):
        lines += [f"Open criterion: {with_ref(criterion)}" for criterion in criteria]
    return "\n".join([*lines, *_checks(**done.result.checks), f"Next: {next_or_why_not(plan)}"])


def _checks(tasks: list[str], every_task: list[str], gate: bool) -> list[str]:
    parts = [f"for {listing(tasks)}"] * bool(tasks)
    parts += [f"for every task, {listing(map(as_code, every_task), most=3)}"] * bool(every_task)
    return [f"Checks: {'; '.join(parts) or 'none'} (the gate is {'on' if gate else 'off'})"] if parts or gate else []


def _described(plan: Plan, task: Task, now: datetime) -> str:
    reason = blocked_because(plan, task) if task.status is Status.BLOCKED else None
    return with_owner(task) + _since(claim_age(task, now), task.status) + f": {reason}" * bool(reason)


def _since(age: timedelta | None, status: Status) -> str:
    if age is None or status.finished:
        return ""
    minutes = max(int(age.total_seconds()), 0) // 60
    said = f"{minutes}m" if minutes < 120 else f"{minutes // 60}h" if minutes < 48 * 60 else f"{age.days}d"
    return f", claimed {said} ago"


def _one_line(plan: Plan) -> str:
    counts, task = plan.counts, plan.next_task
    parts = [
        f"{shorten(plan.name or 'Plan', 30)} {counts.completed}/{counts.total} ({percentage(counts)})",
        counts.in_progress and f"{counts.in_progress} in progress",
        counts.blocked and f"{counts.blocked} blocked",
        task and f"next: {shorten(with_ref(task).removeprefix('Task '), 40)}",
        plan.complete and f"complete{caveats(plan)}",
    ]
    return " | ".join(str(part) for part in parts if part)


def _draw_phases(plan: Plan) -> None:
    from planctl.cli.screen import Screen

    screen = Screen()
    table = screen.table("", "", "")
    bars, numbers, _ = table.columns
    bars.no_wrap, bars.min_width = True, 20
    numbers.no_wrap, numbers.min_width, numbers.justify = True, 3, "right"
    for phase in plan.phases:
        counts = phase.counts
        table.add_row(screen.bar(counts, 20), f"{counts.completed}/{counts.total}", screen.text(phase.title))
    screen.print(table)
