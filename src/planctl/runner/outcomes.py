"""What a run reports as it goes and at its end, and the two ways in which work is cut short."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from planctl.model.status import Counts

Stopped = Literal[
    "complete", "max_tasks", "nothing_ready", "outage", "interrupted", "branch_changed", "unsaved", "error", "dry_run"
]


EventKind = Literal["note", "progress", "started", "checking", "done", "failed", "blocked", "kept"]


class RunEvent(NamedTuple):
    """`text` says it in words. `counts` are the plan's, as the run last read it; `progress` brings only those."""

    kind: EventKind
    text: str
    worker: str | None = None
    counts: Counts | None = None


@dataclass
class RunResult:
    """`done` and `blocked` are refs, `kept` are branches, and `logs` is the folder of the agents' output.

    `start` and `end` are the commits before and after, in the checkout at `root`.
    Only a dry run has `order` and `brief`.
    """

    complete: bool = False
    done: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    stopped: Stopped = "nothing_ready"
    logs: Path | None = None
    message: str = ""
    root: Path | None = None
    start: str | None = None
    end: str | None = None
    order: dict[str, str] = field(default_factory=dict)  # each ref with its title
    brief: str | None = None
    signal: int | None = None  # the one that interrupted it

    def to_dict(self) -> dict[str, Any]:
        keys = ("complete", "done", "blocked", "kept", "stopped", "logs", "message")
        value = {key: getattr(self, key) for key in keys} | {"logs": self.logs and str(self.logs)}
        return value | ({"order": list(self.order), "brief": self.brief} if self.stopped == "dry_run" else {})


class Reporter:
    """Passes on the events of all workers, one at a time, and gathers the result."""

    def __init__(self, on_event: Callable[[RunEvent], object] | None) -> None:
        self.result = RunResult()
        self._on_event, self._lock = on_event, threading.Lock()
        self._counts: Counts | None = None

    def say(self, kind: EventKind, text: str, worker: str | None = None) -> None:
        with self._lock:
            if self._on_event:
                self._on_event(RunEvent(kind, text, worker, self._counts))

    def count(self, counts: Counts) -> None:
        if counts != self._counts:
            self._counts = counts
            self.say("progress", f"{counts.completed}/{counts.total}")

    def kept(self, what: str, branch: str, worker: str | None = None) -> None:
        self.result.kept.append(branch)
        self.say("kept", f"{what}: kept on branch {branch}", worker)


class Failure(Exception):
    """One attempt at a task has failed. `is_command` means that the command itself did, and `is_final` bars a retry."""

    def __init__(self, reason: str, output: str = "", *, is_command: bool = False, is_final: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.output, self.is_command, self.is_final = reason, output, is_command, is_final
        self.branch: str | None = None  # where its work was kept


class Stop(Exception):
    """The whole run must end."""

    def __init__(self, why: Stopped, message: str) -> None:
        super().__init__(message)
        self.why, self.message = why, message
