"""Run a hook. Whatever goes wrong, the agent must be able to go on."""

import os
import sys
from importlib import import_module
from select import select

from planctl.hooks.event import Event, changed_no_plan
from planctl.hosts import DEFAULT_HOST, HOSTS

_PATIENCE = 0.5


def run_hook(name: str, host: str = DEFAULT_HOST.name, **flags: bool) -> int:
    event, problems = None, []
    try:
        event = Event(_input(waits=name != "session-start"), os.environ, HOSTS[host])
        if name == "post-edit" and changed_no_plan(event):
            return 0
    except ValueError as error:
        problems.append(f"standard input is not an event's JSON: {error}")
        event = Event(b"", os.environ, HOSTS[host]) if name == "session-start" else None
    except Exception as error:
        event, problems = None, [str(error)]
    from planctl.cli.output import Output  # only now, as an idle hook has nothing to print

    out = Output(as_json=True)
    try:
        if event and not _would_run_twice(event, name):
            module = import_module(f"planctl.hooks.{name.replace('-', '_')}")
            if reply := module.reply(event, **flags):
                out.json(reply)
    except Exception as error:
        problems.append(str(error))
    for problem in problems:
        out.note(f"planctl: hook {name}: {problem}")
    return 0


def _would_run_twice(event: Event, name: str) -> bool:
    """A host that has the hook in its own file is answered there."""
    from planctl.install.presence import has_hook

    return event.is_guest and has_hook(event.host, name, event.project or event.folder)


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
