"""Which tasks an agent gets as one job, in what order, and with which checks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from planctl.checks.finding import Checks
from planctl.matching.same_task import pair_tasks
from planctl.model.plan.claimant import Claimant
from planctl.model.plan.claims import claim_root, holder_of
from planctl.model.plan.plan import Plan, dialect_of, lacks_checkboxes, readiness, tasks_under, tasks_within
from planctl.model.plan.progress import why_nothing_is_ready
from planctl.model.plan.section import Section, is_phase
from planctl.model.plan.select import choose
from planctl.model.plan.task import Task, ancestry, is_outstanding, phase_section
from planctl.model.status import Status
from planctl.model.text import readable, words


class Filters(NamedTuple):
    phase: str | int | None
    tag: Sequence[str]
    not_tag: Sequence[str]
    by: str | None


class Job(NamedTuple):
    """`tasks` are ticked together: one with its open steps, or all that are open in a `section` that is a task."""

    plan: Plan
    tasks: tuple[Task, ...]
    section: Section | None = None

    @property
    def task(self) -> Task:
        """The one that is claimed, and that names the job."""
        return self.tasks[0]

    @property
    def title(self) -> str:
        return words(readable(self.section.title if self.section else str(self.task)))

    @property
    def label(self) -> str:
        return self.title if self.task.id == self.task.ref and not self.section else f"{self.task.ref} {self.title}"

    @property
    def needs_agent(self) -> bool:
        return bool(self.section) or not has_finished_subtasks(self.plan, self.task)

    def holds(self, task: Task) -> bool:
        node = (self.section or self.task).node
        return node.start <= task.node.start < node.end

    def within(self, plan: Plan) -> Job | None:
        """In another version of the plan, whatever has become of its tasks' statuses. None if one of them is gone."""
        pairs = follow_tasks(self.plan, plan)
        if not all(task in pairs for task in self.tasks):
            return None
        tasks = tuple(pairs[task] for task in self.tasks)
        return Job(plan, tasks, self.section and phase_section(tasks[0]))


def follow_tasks(old: Plan, new: Plan) -> dict[Task, Task]:
    """As `pair_tasks`. Mostly only statuses and tags have changed, and then the other lines need not be parsed."""
    before, after = (*old.tasks, *old.criteria), (*new.tasks, *new.criteria)
    pairs = dict(zip(before, after, strict=False))
    changed = (pair for pair in pairs.items() if pair[0].node.paragraph.text != pair[1].node.paragraph.text)
    is_same = len(before) == len(after) and all((one.id, one.title) == (two.id, two.title) for one, two in changed)
    return pairs if is_same else pair_tasks(old, new)


def has_finished_subtasks(plan: Plan, task: Task) -> bool:
    """An optional one need not be finished, but then another must be."""
    below = [other for other in tasks_under(plan, task.node) if other is not task]
    still_open = [other for other in below if not other.status.finished]
    return len(still_open) < len(below) and not any(map(is_outstanding, still_open))


def job_of(plan: Plan, task: Task) -> Job:
    section = phase_section(task) if dialect_of(plan).phase_is_task and not lacks_checkboxes(plan) else None
    if section and is_phase(section):
        inside = (other for other in tasks_within(plan, section.node.span) if phase_section(other) is section)
        return Job(plan, tuple(filter(is_outstanding, inside)) or (task,), section)
    return Job(plan, tuple(dict.fromkeys([task, *filter(is_outstanding, tasks_under(plan, task.node))])))


def ready_jobs(plan: Plan, filters: Filters, owner: str) -> Iterator[Job]:
    rules, claimant, seen = readiness(plan), Claimant(plan, owner, False, None), set[Task]()

    def is_free(task: Task, job: Job) -> bool:
        awaited = ({t for t in rules.targets(name) if not t.status.finished} for name in plan.waiting_on(task))
        outside = (not tasks or not tasks.issubset(job.tasks) for tasks in awaited)
        is_open = task.status in (Status.PENDING, Status.IN_PROGRESS) and holder_of(task) in (None, owner)
        return is_open and not any(outside) and not claimant.rivals(task) and not claimant.rivals_elsewhere(task)

    for task in choose(plan.find(phase=filters.phase), filters.tag, filters.not_tag, filters.by):
        if task in seen or not is_outstanding(task):
            continue
        # Kiro marks a parent as started with its first subtask.
        is_left_over = task.status is Status.IN_PROGRESS and has_finished_subtasks(plan, task)
        if rules.is_ready(task) or (is_left_over and not rules.obstacle(task) and not rules.stage_ahead(task)):
            job = job_of(plan, task)
            seen.update(job.tasks)
            is_wanted = len(choose(job.tasks, (), filters.not_tag, None)) == len(job.tasks)
            if is_wanted and all(is_free(member, job) for member in job.tasks):
                yield job


def why_no_job(plan: Plan) -> str:
    if not plan.next_task:
        return why_nothing_is_ready(plan)
    return "each ready task has failed, is held by another owner, is filtered out, or has a step that is not ready"


class FixedChecks(Checks):
    """The checks that were in force at the run's start, for the tasks of a later version. A new task has none."""

    def __init__(self, plan: Plan, shared: list[str], own: Mapping[Task, list[str]]) -> None:
        super().__init__(plan)
        self.of_plan, self.of_project, self._fixed = shared, [], own

    def own(self, task: Task) -> list[str]:
        return self._fixed.get(task, [])


class Schedule:
    """Follows each task from version to version of the plan, as agents may renumber or reword it.

    A task's `key` is that task as it was first seen.
    """

    def __init__(self, plan: Plan, filters: Filters, owner: str) -> None:
        if str(filters.phase).startswith("line:"):  # lines move
            phase = plan.phase(str(filters.phase))
            filters = filters._replace(phase=phase.number or phase.title)
        self.plan, self._filters, self._owner, checks = plan, filters, owner, Checks(plan)
        self.project, self._shared = checks.root, checks.shared
        self._own = {task: checks.own(task) for task in (*plan.tasks, *plan.criteria)}
        self._keys = {task: task for task in self._own}
        self.under_way: set[Task] = set()
        self._taken: set[Task] = set()

    def follow(self, plan: Plan) -> None:
        earlier = {new: self._keys[old] for old, new in follow_tasks(self.plan, plan).items()}
        self.plan, self._keys = plan, {task: earlier.get(task, task) for task in (*plan.tasks, *plan.criteria)}

    def fixed_checks(self) -> FixedChecks:
        own = {task: self._own[key] for task, key in self._keys.items() if key in self._own}
        return FixedChecks(self.plan, self._shared, own)

    def take(self, job: Job) -> Task:
        """Returns its key. A task is taken once, whatever comes of it."""
        self._taken.update(self._keys[task] for task in job.tasks)
        return self._keys[job.task]

    def next_job(self) -> Job | None:
        """A task and its subtasks have one owner, so only one job in such a tree is under way at a time."""
        busy = [task for task, key in self._keys.items() if key in self.under_way]
        roots, above = set(map(claim_root, busy)), {other for task in busy for other in ancestry(task)}
        for job in ready_jobs(self.plan, self._filters, self._owner):
            is_taken = any(self._keys[task] in self._taken for task in job.tasks)
            if not is_taken and claim_root(job.task) not in roots and above.isdisjoint(job.tasks):
                return job
        return None

    def job_for(self, key: Task) -> Job | None:
        """None if its task is gone, or somebody else has finished, blocked or taken it."""
        task = next((task for task, own in self._keys.items() if own is key), None)
        is_open = task and task.status in (Status.PENDING, Status.IN_PROGRESS)
        return job_of(self.plan, task) if task and is_open and holder_of(task) in (None, self._owner) else None
