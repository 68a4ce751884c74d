"""What a run was asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from planctl.runner.jobs import Filters
from planctl.runner.outcomes import Stop

_LEAST_FOR_GIT = 10.0  # seconds


@dataclass
class Options:
    command: Sequence[str]
    workers: int
    setup: str | None
    retries: int
    timeout: float
    check_timeout: float
    max_tasks: int | None
    filters: Filters
    owner: str
    commit_prefix: str
    dialect: str | None
    local: bool
    now: datetime | None
    lock_timeout: float
    is_interrupted: bool = False  # every command is to end at once

    @property
    def helper_timeout(self) -> float:
        """For the setup and a commit's hooks."""
        return max(self.timeout, _LEAST_FOR_GIT)

    def check_is_wanted(self) -> None:
        if self.is_interrupted:
            raise Stop("interrupted", "it was interrupted")


class Places(NamedTuple):
    """From the root of a checkout: the plan, the project in which checks run, and the folder in which agents start."""

    plan: Path
    project: Path
    start: Path
