"""The gate: with it on, a task is ticked only once its trusted checks have passed.

A check holds no lock, so a write is tried twice. The first try finds what it ticks, and writes nothing. The checks
run, and the second try must then tick the very same tasks.
"""

from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from planctl.checks.finding import Checks
from planctl.checks.running import CheckResult, how_it_failed, run_checks
from planctl.checks.trust import trust_of
from planctl.editors.session import PlanSession
from planctl.matching.same_task import pair_tasks
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import as_code, listing


class Ticks(NamedTuple):
    """The tasks that a write completes, with their checks. `states` is what each said before the write."""

    checks: Checks
    commands: dict[Task, list[str]]
    states: list[object]

    def check_are_trusted(self) -> None:
        if self.commands and (trust := trust_of(self.checks)):
            for task in self.commands:
                trust.check(task)

    def check_are_same(self, later: "Ticks") -> None:
        if (self.states, [*self.commands.values()]) != (later.states, [*later.commands.values()]):
            refs = listing((task.ref for task in self.commands), "or")
            message = f"{refs} changed while the checks ran, so nothing was written; read it, and try again"
            raise PlanError("changed", message, self.checks.plan.path)

    def dry_run_notes(self) -> list[str]:
        commands = dict.fromkeys(command for own in self.commands.values() for command in own)
        return [f"would first run {as_code(command)}" for command in commands]

    def run(
        self, timeout: timedelta | None, show: Callable[[str], object] | None, check_is_wanted: Callable[[], None]
    ) -> "Passed":
        """Raises `unverified` at the first failure."""
        verified = run_checks(
            self.commands,
            self.checks.root,
            timeout,
            stops_at_a_failure=True,
            show=show,
            check_is_wanted=check_is_wanted,
        )
        if not verified.passed:
            last = verified.results[-1]
            message = (
                f"{last.ref} is not done, so nothing was written: {as_code(last.command or '')} {how_it_failed(last)}"
            )
            output = "" if show else f"\n{last.output}".rstrip()
            raise PlanError("unverified", message + output, self.checks.plan.path).adding(results=[last.to_dict()])
        return Passed(self, verified.results)


class Passed:
    """The checks that have passed for a write."""

    def __init__(self, ticks: Ticks, results: Sequence[CheckResult]) -> None:
        self.ticks = ticks
        self._results = {result.command: result for result in results}
        self._checks = ticks.checks

    def results_for(self, plan: Plan, task: Task) -> list[CheckResult]:
        """For a task of any version of the plan; empty if it has no check."""
        self._checks = self._checks if self._checks.plan is plan else Checks(plan)
        return [self._results[command] for command in self._checks.of_task(task) if command in self._results]


def ticks_in(session: PlanSession, excused: Collection[Task]) -> Ticks:
    """By what the edits did, and not by which they were: a section's new text can tick a task too."""
    old, new = session.original, session.flush()
    before = {session.task_from(task.node.start, 0): task for task in (*old.tasks, *old.criteria)}
    completed = [task for task in (*new.tasks, *new.criteria) if task.status is Status.COMPLETED]
    if any(task not in before for task in completed):
        before = {**{now: was for was, now in pair_tasks(old, new).items()}, **before}
    passed_over = {_now(session, task) for task in excused}
    ticked = [
        task
        for task in completed
        if task not in passed_over and (task not in before or before[task].status is not Status.COMPLETED)
    ]
    checks = Checks(new)
    states = [_state(before.get(task, task)) for task in ticked]
    return Ticks(checks, {task: checks.of_task(task) for task in ticked}, states)


def _now(session: PlanSession, task: Task) -> Task | None:
    try:
        return session.task(task)
    except PlanError:  # a later step removed it
        return None


def _state(task: Task) -> object:
    """Not its subtasks, or where it stands: others may work on those meanwhile."""
    return task.status, task.id, task.title, dict(task.tags), task.details
