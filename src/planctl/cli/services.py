"""The commands that an agent's host runs, and that are not operations."""

import os
from pathlib import Path
from typing import Annotated, Any

from planctl.cli.hook import run_hook
from planctl.cli.output import Output
from planctl.cli.parser import Command
from planctl.hosts import HostName
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.operations.parameters import About, parameters_of


def _hook_flags(
    *,
    host: Annotated[HostName, About("whose events and replies these are (default: claude)")] = "claude",
    guard: Annotated[bool, About("only refuse over findings; offer no next task")] = False,
) -> None:
    """Those of `planctl hook`. Only `stop` takes the second."""


def _hook(name: str, summary: str) -> Command:
    flags = parameters_of(_hook_flags)[: 2 if name == "stop" else 1]

    def run(arguments: dict[str, Any], out: Output) -> int:
        return run_hook(name, **{flag.name: arguments[flag.name] for flag in flags if flag.name in arguments})

    return Command(f"hook {name}", summary, "", "agents", flags, run)


def _mcp_flags(
    *,
    tools: Annotated[tuple[str, ...], About("more tools: work, proto, or both with a comma", "NAMES")] = (),
    folder: Annotated[str, About("the project's folder (default: the current one)", "DIR")] = ".",
) -> None:
    """Those of `planctl mcp`."""


def _serve(arguments: dict[str, Any], out: Output) -> int:
    from planctl.install.presence import NEEDS_THE_EXTRA, has_the_extra
    from planctl.mcp.tools import WORKFLOWS

    workflows = " ".join(arguments.get("tools", ())).replace(",", " ").lower().split()
    if unknown := [name for name in workflows if name not in WORKFLOWS]:
        raise PlanError("usage", f'`tools`: there are no tools for "{unknown[0]}"; use {listing(WORKFLOWS, "or")}')
    if not has_the_extra():
        raise PlanError("usage", NEEDS_THE_EXTRA)
    from planctl.mcp.server import serve, server_for

    os.chdir(arguments.get("folder", "."))
    serve(server_for(Path(), os.environ.get("PLANCTL_OWNER") or None, workflows))
    return 0


SERVICES = [
    Command(
        "mcp", "Serve MCP on standard input and output.", "--tools work", "agents", parameters_of(_mcp_flags), _serve
    ),
    _hook("session-start", "Record how the plans stand, and brief the agent. Never fails."),
    _hook("post-edit", "Tell the agent what its edit or command has done to a plan."),
    _hook("pre-tool", "Send a call of an MCP tool to the worktree that the agent is in."),
    _hook("stop", "Refuse a stop over lost or half-done work, and while a task is ready."),
]
