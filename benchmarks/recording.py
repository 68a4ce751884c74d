"""What recording a write for `undo` adds to `done`."""

import subprocess
import sys

import inputs
from timing import best_times, command, row

import planctl

# The same program, with or without the two modules that record.
PROGRAM = """
import sys
from contextlib import nullcontext
from types import SimpleNamespace
if sys.argv.pop(1) == "without":
    sys.modules["planctl.project.recording"] = SimpleNamespace(recorded=lambda *_: nullcontext())
    change = type("Change", (), {"__init__": lambda *_, **__: None})
    sys.modules["planctl.storage.undo_log"] = SimpleNamespace(FileChange=change)
from planctl.cli.main import command
sys.exit(command())
"""


def for_undo(plan, folder):
    for name, text, rounds in (("the 35 KB plan", plan, 30), ("10,000 tasks", inputs.plan(10_000), 7)):
        path = folder / name / ".devloop" / "plan.md"
        path.parent.mkdir(parents=True)
        path.write_bytes(text.encode())
        subprocess.run(["git", "init", "-q"], cwd=folder / name, check=True)
        for number in range(500 if text is plan else 0):  # the record is as long as it gets
            with planctl.edit(path) as editor:
                editor.set_status(editor.plan.tasks[1], "pending" if number % 2 else "completed")
        task = f"line:{planctl.parse(text).tasks[0].line}"
        turns = [(verb, way) for way in ("with", "without") for verb in ("reopen", "done")]
        actions = [command(folder / name, sys.executable, "-c", PROGRAM, way, verb, task) for verb, way in turns]
        _, mine, _, peer = best_times(actions, rounds)
        row(
            f"done on {name}, recorded",
            "not recorded",
            mine / peer,
            1.1,
            f"{mine * 1000:.1f} ms / {peer * 1000:.1f} ms",
        )
