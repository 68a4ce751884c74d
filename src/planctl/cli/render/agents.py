"""The commands for several agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli.render import Outcome, Output, renders
from planctl.model.plan.claims import owner_of
from planctl.model.plan.task import Task, with_ref
from planctl.operations import JsonObject

if TYPE_CHECKING:
    from planctl.operations.install import SetUp


@renders("claim")
def claim(done: Outcome[Task], out: Output) -> str:
    return f"{owner_of(done.result)} claimed {with_ref(done.result)}"


@renders("release")
def release(done: Outcome[Task], out: Output) -> str:
    return f"Released {done.result}" if done.changed else f"{done.result} was not claimed"


@renders("merge", exit_code=lambda result: int(bool(result["conflicts"])))
def merge(done: Outcome[JsonObject], out: Output) -> None:
    """git shows the notes, which are on standard error."""


@renders("install merge-driver", "install mcp", "install instructions", "install hooks")
def install(done: Outcome[SetUp], out: Output) -> str:
    changed, path, is_removal, what = done.result
    if not changed:
        return "Not installed." if is_removal else "Already installed."
    if is_removal:
        return f"Removed {what} from {path}."
    if what == "the merge driver":
        return f"Installed {what}. Commit {path}, and run this once in each other clone."
    return f"Installed {what} in {path}."
