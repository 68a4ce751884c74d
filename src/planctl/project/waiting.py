"""Claiming a task, and waiting for one. Nothing is locked between the attempts."""

import random
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, Unpack

from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.project.locations import StrPath
from planctl.project.plan_editing import edit
from planctl.project.workspace import WriteOptions

_Claimed = TypeVar("_Claimed")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 1.0


def claim(
    owner: str,
    task: str | None = None,
    *,
    path: StrPath | None = None,
    wait: float = 0,
    choices: Mapping[str, Any] | None = None,
    **options: Unpack[WriteOptions],
) -> Task:
    """Claim a task in one transaction, waiting up to `wait` seconds for one. `choices` are `PlanEditor.claim`'s."""

    def attempt() -> Task:
        with edit(path, **options) as editor:
            return editor.claim(owner, task, **choices or {})

    return until_ready(attempt, wait)


def until_ready(
    attempt: Callable[[], _Claimed], seconds: float, give_up: Callable[[], None] = lambda: None
) -> _Claimed:
    """Repeat the attempt while there is work that is not ready yet. `give_up` lets go of a failed one's locks."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while True:
        try:
            return attempt()
        except PlanError as error:
            # A merge that is under way leaves the plan gone or in conflict for a moment.
            is_merging = pause > _FIRST_PAUSE and error.code in ("no_plan", "conflict_markers")
            is_passing = error.data.get("work_left") or is_merging or error.code == "lock_timeout"
            if not is_passing or time.monotonic() >= deadline:
                raise
        give_up()
        time.sleep(max(min(pause * random.uniform(0.5, 1), deadline - time.monotonic()), 0))
        pause = min(pause * 1.5, _LONGEST_PAUSE)
