"""Every command on 10,000 tasks, beside the same on 1,000.

They run in this process, because Python's start-up would hide most of the smaller plan's cost.
"""

import gc
import json
import os
import re
import shlex
import shutil
import subprocess
import time
import tracemalloc
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import inputs
from timing import row

from planctl.cli.main import run_quietly
from planctl.parsers.collector import paused

LIMIT = 12
ROUNDS = 5
# What comes before a semicolon prepares for the command that is measured. N is the last phase, which is open.
COMMANDS = [
    *("count", "check", "check --strict", "status", "tasks", "tasks --json", "next", "next --all", "show N.2"),
    *("plans", "graph", "graph --format json", "ast", "lint", "lint --fix", "report -o report.html"),
    *("brief", "verify --list"),
    *("log", "section list", "section get 'Progress Log'", "meta get", "hook session-start"),
    *("done N.1", "done phase:N", "start N.1", "block N.1", "skip N.1", "reopen 1.1", "log Note"),
    *("add New --phase 2", "edit N.2 --title New --depends 1.1", "remove N.3", "move N.3 --phase 2 --renumber"),
    "phase move N --before 1; renumber --phases",
    *("phase add New", "phase rename N New", "phase move N --before 1", "phase remove 1"),
    *("section set Notes Text --create", "section append Notes Text --create", "meta set Owner me", "meta sync"),
    *("apply steps.json", "merge base.md .devloop/plan.md theirs.md"),
    *("claim --owner me", "claim N.1 --owner me; release N.1 --owner me", "fresh", "fresh; resume"),
    *("archive", "archive; archive restore", "archive; next", "archive --force", "archive --force; archive restore"),
]


def planctl(line):
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere), paused():
        code = run_quietly(shlex.split(line))
    assert code == line.startswith("check"), f"planctl {line} gave {code}"


def prepare(folder, tasks, line):
    """A project of its own. Wherever a command has a choice, its work grows with the plan."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / ".devloop").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", folder], check=True)
    text = inputs.plan(tasks, details=1, logged=True)
    files = {
        ".devloop/plan.md": text.replace("[ ] Task", "[] Task") if "--fix" in line else text,
        "base.md": text.replace("0 for delivery", "0"),
        "theirs.md": text.replace("0 for delivery", "0").replace("5 for delivery", "5 for pickup"),
        "steps.json": json.dumps(inputs.steps(tasks // 10)),
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    *before, measured = re.sub(r"\bN\b", str(tasks // 100), line).split("; ")
    with chdir(folder):
        for earlier in before:
            planctl(earlier)
    gc.collect()
    return measured


def processor_time(line):
    start = time.process_time()
    planctl(line)
    return time.process_time() - start


def peak_allocated(line):
    tracemalloc.start()
    planctl(line)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def every_command(folder: Path, words=None):
    def once(measure, line, tasks):
        measured = prepare(folder, tasks, line)
        with chdir(folder):
            return measure(measured)

    def typical(measure, line, rounds):
        """The pair with the median ratio. A shared machine has slow spells, which two runs in a row mostly share."""
        pairs = [(once(measure, line, 10_000), once(measure, line, 1000)) for _ in range(rounds)]
        return sorted(pairs, key=lambda pair: pair[0] / pair[1])[rounds // 2]

    for line in (line for line in COMMANDS if (words or "") in line):
        large, small = typical(processor_time, line, ROUNDS)
        row(f"{line}, time", "1,000 tasks", large / small, LIMIT, f"{large * 1000:.0f} ms / {small * 1000:.1f} ms")
        large, small = typical(peak_allocated, line, 1)
        row(f"{line}, memory", "1,000 tasks", large / small, LIMIT, f"{large / 1e6:.1f} MB / {small / 1e6:.1f} MB")
