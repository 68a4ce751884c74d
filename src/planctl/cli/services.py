"""The commands that an agent's host runs, and that are not operations."""

from __future__ import annotations

from planctl.cli.arguments import Command
from planctl.cli.hook import run_hook


def _hook(name: str, summary: str) -> Command:
    return Command(f"hook {name}", summary, "", "agents", (), lambda arguments, out: run_hook(name))


SERVICES = [
    _hook("session-start", "Brief Claude Code as a session starts. Never writes or fails."),
    _hook("post-edit", "Tell Claude Code what is wrong with a plan that it has just edited."),
    _hook("stop", "Keep Claude Code going while it holds a task, or one is ready."),
]
