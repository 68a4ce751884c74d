"""Run a hook. Whatever goes wrong, the agent must be able to go on."""

import os
import sys
from importlib import import_module
from select import select

from planctl.hooks.event import Event, may_be_a_plan

_PATIENCE = 0.5


def run_hook(name: str) -> int:
    event, problems = None, []
    try:
        event = Event(_input(waits=name != "session-start"), os.environ)
        if name == "post-edit" and not may_be_a_plan(event.edited_file):
            return 0
    except ValueError as error:
        problems.append(f"standard input is not an event's JSON: {error}")
        event = Event(b"", os.environ) if name == "session-start" else None
    except Exception as error:
        event, problems = None, [str(error)]
    from planctl.cli.output import Output  # only now, as an idle hook has nothing to print

    out = Output(as_json=True)
    try:
        if event and (reply := import_module(f"planctl.hooks.{name.replace('-', '_')}").reply(event)):
            out.json(reply)
    except Exception as error:
        problems.append(str(error))
    for problem in problems:
        out.note(f"planctl: hook {name}: {problem}")
    return 0


def _input(waits: bool) -> bytes:
    """A script may ask for the brief with its own standard input open, and nothing on it."""
    if not sys.stdin or sys.stdin.isatty():
        return b""
    return sys.stdin.buffer.read() if waits or _has_input() else b""


def _has_input() -> bool:
    try:
        return bool(select([sys.stdin], [], [], _PATIENCE)[0])
    except OSError:  # Windows cannot wait on a pipe
        return True
