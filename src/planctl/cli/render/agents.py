"""The commands for several agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli.render import Outcome, Output, renders
from planctl.model.plan.claims import owner_of
from planctl.model.plan.task import Task, with_ref
from planctl.model.text import listing, words
from planctl.operations import JsonObject, Listed

if TYPE_CHECKING:
    from planctl.install.doctor import Diagnosis
    from planctl.operations.install import AgentSetUp, SetUp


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


@renders("install agent")
def install_agent(done: Outcome[AgentSetUp], out: Output) -> str:
    installed, title, is_removal, is_only_the_gate = done.result
    what = f"{'the stop gate' if is_only_the_gate else 'planctl'} for {title}"
    if installed.changed:
        head = f"Removed {what} from" if is_removal else f"Installed {what} in"
        lines = [f"{head} {listing(sorted(installed.files))}."]
    else:
        lines = ["Not installed." if is_removal else "Already installed."]
    lines += [f"{title} leaves this to you:", *(f"  - {step}" for step in installed.steps)] if installed.steps else []
    return "\n".join(lines)


@renders("doctor", exit_code=lambda result: int(any(found.is_broken for found in result.items)))
def doctor(done: Outcome[Listed[Diagnosis]], out: Output) -> str:
    width = max(len(found.name) for found in done.result.items)
    return "\n".join(f"{_verdict(one):<4}  {one.name:<{width}}  {words(one.message)}" for one in done.result.items)


def _verdict(found: Diagnosis) -> str:
    return "ok" if found.ok else "FAIL" if found.is_broken else "note"
