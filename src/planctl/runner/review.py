"""Whether an attempt finished its job, judged by what changed in the plans and in the other files."""

from pathlib import Path
from typing import NamedTuple

from planctl.changes.change import TaskChange, is_tick
from planctl.changes.comparison import Comparison
from planctl.changes.concerns import changes_no_file
from planctl.changes.no_work import has_work
from planctl.changes.tracked import tracked_plans
from planctl.editors.plan import PlanEditor
from planctl.intent.dialect_syntax import NO_REASON
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.progress import blocked_because
from planctl.model.plan.task import Task, ancestry, is_outstanding, phase_section
from planctl.model.status import Status, in_words
from planctl.model.text import listing, shorten
from planctl.runner import marks
from planctl.runner.checkout import Checkout, Snapshot
from planctl.runner.jobs import Job, follow_tasks, has_finished_subtasks
from planctl.runner.outcomes import Failure

_CONCERNS = {
    "dropped": "removed",
    "rewritten": "reworded, or lost a check",
    "not-done": "ticked with words that say it was not done",
    "waived": "skipped or made optional",
    "reopened": "reopened",
}


class Review(NamedTuple):
    """`ticked` are the tasks and criteria that are completed with the job, as the job's own plan has them."""

    ticked: list[Task]
    has_work: bool
    has_own_tick: bool


def reason_for_block(job: Job, plan: Plan) -> str | None:
    """If the agent blocked the task, or a step of it, and said why."""
    pairs = follow_tasks(job.plan, plan)
    blocked = (now for task in job.tasks if (now := pairs.get(task)) and now.status is Status.BLOCKED)
    return next((reason for task in blocked if (reason := blocked_because(plan, task)) not in (None, NO_REASON)), None)


def review(checkout: Checkout, snapshot: Snapshot, job: Job, plan: Plan, owner: str, dialect: str | None) -> Review:
    """`plan` is as the agent left it. Raises `Failure`."""
    now, pairs = job.within(plan), follow_tasks(job.plan, plan)
    if now is None:
        gone = [task.ref for task in job.tasks if task not in pairs]
        raise Failure(f"it removed {listing(gone)} from the plan, or reworded it past recognition (dropped)")
    for task in now.tasks:
        if task.status not in (Status.PENDING, Status.IN_PROGRESS, Status.COMPLETED):
            how = "blocked, with no reason" if task.status is Status.BLOCKED else in_words(task.status)
            raise Failure(f"it marked {task.ref} as {how}")
    editor = PlanEditor(plan)
    marks.tick(editor, now.tasks, (), owner)
    marks.release(editor, job, owner)
    own = Comparison(job.plan, editor.plan, None, None).changes
    others, is_work = _other_files(checkout, snapshot, plan, dialect)
    if concerns := [f"{_named(c)} was {_CONCERNS[c.concern]} ({c.concern})" for c in (*own, *others) if c.concern]:
        raise Failure(f"in the plan, {listing(concerns, most=5)}")
    ticks = [change for change in own if change.kind in ("status", "added") and change.after == Status.COMPLETED]
    finished = now._replace(plan=editor.plan, tasks=tuple(map(editor.task, now.tasks)))
    finished = finished._replace(section=job.section and phase_section(finished.task))
    if strays := [*(change for change in ticks if not _may_tick(change, job, finished)), *filter(is_tick, others)]:
        raise Failure(f"it ticked {listing(map(_named, strays), most=5)}, outside its task")
    if emptied := _left_with_no_work(job, editor.plan):
        raise Failure(f"it left {listing(emptied)} with only finished subtasks, so that no agent would get it")
    ticked = dict.fromkeys([*job.tasks, *(change.old_task for change in ticks if change.old_task)])
    return Review(list(ticked), is_work, now.task.status is Status.COMPLETED)


def check_has_work(job: Job, found: Review, has_own_check: bool) -> None:
    if not (found.has_work or has_own_check or (is_only_looking(job) and found.has_own_tick)):
        extra = ", and did not tick its task" if is_only_looking(job) else ""
        raise Failure(f"it added no file, and changed none but plans{extra} (no-work)")


def is_only_looking(job: Job) -> bool:
    """Whether it is to run, check or review something, which may leave no trace."""
    return all(changes_no_file(task) for task in job.tasks if task.parent not in job.tasks)


def _other_files(
    checkout: Checkout, snapshot: Snapshot, plan: Plan, dialect: str | None
) -> tuple[list[TaskChange], bool]:
    """What changed in the other plans that there were, and whether any file is work."""
    paths = {change.path for change in snapshot.changes} - {checkout.name_of(plan.path or Path())}
    if not any(path.lower().endswith(".md") or ".devloop/" in path for path in paths):
        return [], bool(paths)  # and a large repository is spared the search for its plans
    with tracked_plans(checkout.root, None, dialect) as plans:
        own = plans.named(plan.path, None, ()) or ()
        files = [file for file in plans.repository.between(checkout.base, snapshot.tree) if file.path not in own]
        comparisons = [one for one in plans.compare(files, "HEAD", "") if one.old_path]
        return [change for one in comparisons for change in one.changes], has_work(plans, files)


def _may_tick(change: TaskChange, before: Job, after: Job) -> bool:
    """What is in the job, and what only says that all below it is finished: a parent, or a phase's own checkbox."""
    old, new = change.old_task, change.new_task
    assert new
    if before.holds(old) if old else after.holds(new):
        return True
    if phase := task_index(after.plan).phase_checkboxes.get(new):
        return after.task in phase[1] and not any(map(is_outstanding, phase[1]))
    return old in ancestry(before.task) and has_finished_subtasks(after.plan, new)


def _left_with_no_work(job: Job, plan: Plan) -> list[str]:
    """Other tasks that would now be ticked with no agent, as a subtask was added, moved or indented."""
    return [
        old.ref
        for old, new in follow_tasks(job.plan, plan).items()
        if is_outstanding(new) and has_finished_subtasks(plan, new)
        if not (has_finished_subtasks(job.plan, old) or old in ancestry(job.task))
    ]


def _named(change: TaskChange) -> str:
    return " ".join(filter(None, [change.ref, f'"{shorten(change.title, 60)}"', change.path and f"in {change.path}"]))
