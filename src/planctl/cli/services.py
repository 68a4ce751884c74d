"""The commands that an agent's host runs, and that are not operations."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from planctl.cli.hook import run_hook
from planctl.cli.output import Output
from planctl.cli.parser import Command
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.operations.parameters import About, parameters_of


def _hook(name: str, summary: str) -> Command:
    return Command(f"hook {name}", summary, "", "agents", (), lambda arguments, out: run_hook(name))


def _mcp_flags(
    *,
    tools: Annotated[tuple[str, ...], About("more tools: work, proto, or both with a comma", "NAMES")] = (),
    folder: Annotated[str, About("the project's folder (default: the current one)", "DIR")] = ".",
) -> None:
    """Those of `planctl mcp`."""


def _serve(arguments: dict[str, Any], out: Output) -> int:
    from planctl.mcp.tools import WORKFLOWS
    from planctl.operations.install import NEEDS_THE_EXTRA

    workflows = " ".join(arguments.get("tools", ())).replace(",", " ").lower().split()
    if unknown := [name for name in workflows if name not in WORKFLOWS]:
        raise PlanError("usage", f'`tools`: there are no tools for "{unknown[0]}"; use {listing(WORKFLOWS, "or")}')
    if not find_spec("mcp") or not find_spec("mcp_types"):  # the second came with version 2
        raise PlanError("usage", NEEDS_THE_EXTRA)
    from planctl.mcp.server import serve, server_for

    os.chdir(arguments.get("folder", "."))
    serve(server_for(Path(), os.environ.get("PLANCTL_OWNER") or None, workflows))
    return 0


SERVICES = [
    Command(
        "mcp", "Serve MCP on standard input and output.", "--tools work", "agents", parameters_of(_mcp_flags), _serve
    ),
    _hook("session-start", "Brief Claude Code as a session starts. Never writes or fails."),
    _hook("post-edit", "Tell Claude Code what is wrong with a plan that it has just edited."),
    _hook("stop", "Keep Claude Code going while it holds a task, or one is ready."),
]
