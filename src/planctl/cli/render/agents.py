"""The commands for several agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli.output import Output
from planctl.cli.render import renders
from planctl.model.plan.claims import owner_of
from planctl.model.plan.task import Task, with_ref
from planctl.operations.running import Outcome

if TYPE_CHECKING:
    from planctl.operations.install import SetUp
    from planctl.operations.merge import MergeResult


@renders("claim")
def claim(done: Outcome[Task], out: Output) -> str:
    return f"{owner_of(done.result)} claimed {with_ref(done.result)}"


@renders("release")
def release(done: Outcome[Task], out: Output) -> str:
    return f"Released {done.result}" if done.changed else f"{done.result} was not claimed"


@renders("merge", exit_code=lambda result: int(bool(result.merged.conflicts)))
def merge(done: Outcome[MergeResult], out: Output) -> None:
    """git shows the notes, which are on standard error."""


@renders("install merge-driver")
def merge_driver(done: Outcome[SetUp], out: Output) -> str:
    commit = f"Commit {done.result.path}, and run this once in each other clone."
    return _set_up(done.result, "the merge driver", f"Installed the merge driver. {commit}")


@renders("install mcp")
def mcp(done: Outcome[SetUp], out: Output) -> str:
    return _set_up(done.result, "the server")


@renders("install instructions")
def instructions(done: Outcome[SetUp], out: Output) -> str:
    return _set_up(done.result, "the instructions")


@renders("install hooks")
def hooks(done: Outcome[SetUp], out: Output) -> str:
    return _set_up(done.result, "the hooks")


def _set_up(result: SetUp, what: str, installed: str = "") -> str:
    if result.is_removal:
        return f"Removed {what} from {result.path}." if result.changed else "Not installed."
    return (installed or f"Installed {what} in {result.path}.") if result.changed else "Already installed."
