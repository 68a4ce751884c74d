"""Running one of Claude Code's hooks. Whatever goes wrong, the agent must be able to go on."""

from __future__ import annotations

import os
import sys
from importlib import import_module

from planctl.hooks.event import Event

_PATIENCE = 0.5


def run_hook(name: str) -> int:
    try:
        try:
            event = Event(_input(waits=name != "session-start"), os.environ)
        except ValueError as error:
            _say(f"planctl: hook {name}: standard input is not an event's JSON: {error}")
            if name != "session-start":
                return 0
            event = Event(b"", os.environ)
        if reply := import_module(f"planctl.hooks.{name.replace('-', '_')}").reply(event):
            from planctl.cli.output import Output

            Output(as_json=True).json(reply)
    except Exception as error:
        _say(f"planctl: hook {name}: {error}")
    return 0


def _say(message: str) -> None:
    from planctl.cli.output import Output

    Output(as_json=False).note(message)


def _input(waits: bool) -> bytes:
    """A script may ask for the brief with its own standard input open, and nothing on it."""
    if not sys.stdin or sys.stdin.isatty():
        return b""
    return sys.stdin.buffer.read() if waits or _has_input() else b""


def _has_input() -> bool:
    from select import select

    try:
        return bool(select([sys.stdin], [], [], _PATIENCE)[0])
    except OSError:  # Windows cannot wait on a pipe
        return True
