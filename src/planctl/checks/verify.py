"""What `planctl verify` does, as library functions."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from planctl.checks.finding import Checks, is_criterion
from planctl.checks.running import Verified, run_checks
from planctl.checks.trust import record_trust, remove_trust
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.project.documents import as_plan
from planctl.project.locations import StrPath

Selectors = Iterable[str | Task] | str | Task


class ListedCheck(NamedTuple):
    """`ref` is None for a check that every task has."""

    ref: str | None
    command: str

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def verify(
    plan: Plan | StrPath | None = None,
    tasks: Selectors = (),
    *,
    timeout: float | timedelta | None = None,
    show: Callable[[str], object] | None = None,
) -> Verified:
    """Run the checks of these tasks, trusted or not; by default, of the completed ones. Nothing is written.

    `timeout` is for each command, and `show` gets their output as it comes.
    """
    checks = Checks(as_plan(plan))
    wanted = selected(checks.plan, tasks) or completed(checks)
    return run_checks({task: checks.of_task(task) for task in wanted}, checks.root, timeout, show=show)


def list_checks(plan: Plan | StrPath | None = None, tasks: Selectors = ()) -> list[ListedCheck]:
    """The checks of these tasks; by default, of all. None is run."""
    checks = Checks(as_plan(plan))
    return listed(checks, selected(checks.plan, tasks) or None)


def trust_checks(plan: Plan | StrPath | None = None) -> list[ListedCheck]:
    """Turn the gate on for the plan's clone and its worktrees. Returns the checks that it recorded."""
    checks = Checks(as_plan(plan))
    record_trust(checks)
    return listed(checks, None)


def untrust_checks(folder: StrPath = "") -> bool:
    """Turn the gate off for the clone that holds this folder. Returns whether it was on."""
    return remove_trust(Path(folder))


def selected(plan: Plan, tasks: Selectors) -> Sequence[Task]:
    return plan.select(*([tasks] if isinstance(tasks, str | Task) else tasks))


def completed(checks: Checks) -> list[Task]:
    """With each criterion that is met and has a check."""
    candidates = (*checks.plan.tasks, *filter(checks.own, checks.plan.criteria))
    return [task for task in candidates if task.status is Status.COMPLETED]


def listed(checks: Checks, tasks: Sequence[Task] | None) -> list[ListedCheck]:
    """None is the whole plan."""
    shared = checks.shared if tasks is None or not all(map(is_criterion, tasks)) else []
    tasks = (*checks.plan.tasks, *checks.plan.criteria) if tasks is None else tasks
    own = [ListedCheck(task.ref, command) for task in tasks for command in checks.own(task)]
    return [*own, *(ListedCheck(None, command) for command in shared)]
