"""Run checks, each distinct command once, and say how each task fared."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from planctl.checks.process import Finished, run_command
from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.model.text import as_code

DEFAULT_TIMEOUT = 600.0
_UNDER_WAY = "PLANCTL_CHECKS"  # a digest of each check that this process descends from


class CheckResult(NamedTuple):
    """One check of one task. For a task with no check, `outcome` is `none` and `command` is None."""

    ref: str
    command: str | None
    outcome: Literal["passed", "failed", "timeout", "none"]
    exit: int | None = None
    seconds: float = 0.0
    output: str = ""

    @property
    def is_failure(self) -> bool:
        return self.outcome in ("failed", "timeout")

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


class Verified(NamedTuple):
    results: Sequence[CheckResult]

    @property
    def passed(self) -> bool:
        """Whether no check failed. A task with no check is no failure."""
        return not any(result.is_failure for result in self.results)

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "results": [result.to_dict() for result in self.results]}


def run_checks(
    commands: Mapping[Task, Iterable[str]],
    root: Path,
    timeout: float | timedelta | None = None,
    *,
    stops_at_a_failure: bool = False,
    show: Callable[[str], object] | None = None,
    check_is_wanted: Callable[[], None] = lambda: None,
    on_start: Callable[[int], object] | None = None,
) -> Verified:
    """The caller holds no lock, and has the right to run these. `timeout` is for each command."""
    seconds, results, finished = seconds_in(timeout), [], dict[str, Finished]()
    for task, own in commands.items():
        if not (own := list(own)):
            results.append(CheckResult(task.ref, None, "none"))
        for command in own:
            if command not in finished:
                finished[command] = _run(command, root, seconds, show, check_is_wanted, on_start)
            code, took, output = finished[command]
            outcome: Any = "timeout" if code is None else "failed" if code else "passed"
            results.append(CheckResult(task.ref, command, outcome, code, round(took, 3), output))
            if stops_at_a_failure and results[-1].is_failure:
                return Verified(results)
    return Verified(results)


def seconds_in(timeout: float | timedelta | None) -> float:
    seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    if seconds is not None and not seconds > 0:
        raise PlanError("usage", "`timeout` must be more than 0")
    return seconds or DEFAULT_TIMEOUT


def how_it_failed(result: CheckResult) -> str:
    return f"timed out after {result.seconds:.1f} s" if result.exit is None else f"failed with exit code {result.exit}"


def _run(
    command: str,
    root: Path,
    timeout: float,
    show: Callable[[str], object] | None,
    check_is_wanted: Callable[[], None],
    on_start: Callable[[int], object] | None,
) -> Finished:
    digest = hashlib.blake2b(os.fsencode(f"{os.path.realpath(root)}\n{command}"), digest_size=8).hexdigest()
    if digest in (above := os.environ.get(_UNDER_WAY, "").split()):
        raise PlanError("cycle", f"the check {as_code(command)} starts itself through planctl, so it would never end")
    variables = {_UNDER_WAY: " ".join([*above, digest])}
    if show:
        show(f"$ {command}\n")
        variables["PYTHONUNBUFFERED"] = "1"  # or a script would hold its output back, as it writes to a pipe
    finished = run_command(
        command, root, timeout, variables=variables, show=show, check_is_wanted=check_is_wanted, on_start=on_start
    )
    if show and finished.output[-1:] not in ("", "\n"):
        show("\n")
    return finished
