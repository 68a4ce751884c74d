"""What a plan's tasks say about where it stands, in words."""

from __future__ import annotations

from planctl.model.claims import holder_of
from planctl.model.plan import Phase, Plan, is_doubtful, tasks_with_id
from planctl.model.status import Status
from planctl.model.task import Task, selector_of
from planctl.model.text import listing


def in_words(status: Status) -> str:
    return status.value.replace("_", " ")


def with_owner(task: Task) -> str:
    owner = holder_of(task)
    return f"{task} (held by {owner})" if owner else str(task)


def headline(plan: Plan) -> str:
    counts = plan.counts
    return f"{plan.name or 'Plan'}: {counts.completed}/{counts.total} tasks ({counts.percent}%)"


def phase_progress(phase: Phase) -> str:
    counts = phase.counts
    return f"{phase.title}: {counts.completed}/{counts.total}"


def dependency_state(plan: Plan, name: str) -> str:
    open_tasks = [task for task in tasks_with_id(plan, name) if not task.status.finished]
    return f"{name} ({in_words(open_tasks[0].status) if open_tasks else 'found nowhere'})"


def missing_dependencies(plan: Plan, task: Task) -> list[str]:
    return [name for name in plan.waiting_on(task) if not tasks_with_id(plan, name)]


def why_nothing_is_ready(plan: Plan) -> str:
    counts = plan.counts
    if plan.complete:
        return "the plan is complete"
    if counts.total == counts.done:
        return "part of the plan cannot be read" if is_doubtful(plan) else "the plan has no tasks"
    pending = plan.find(status=Status.PENDING)
    reasons = [
        f"{selector_of(task)} waits on {listing(dependency_state(plan, name) for name in plan.waiting_on(task))}"
        for task in pending[:5]
    ]
    if len(pending) > 5:
        reasons.append(f"{len(pending) - 5} more wait")
    for status in (Status.IN_PROGRESS, Status.BLOCKED, Status.UNKNOWN):
        if number := getattr(counts, status.value):
            reasons.append(f"{number} {in_words(status)}")
    return "; ".join(reasons)
