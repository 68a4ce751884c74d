"""Measures each piece of work beside its peer, in turn, and prints the ratio of their best times."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import changes
import contention
import inputs
import limits
import mistletoe
import recording
import repositories
import running
import scaling
from markdown_it import MarkdownIt
from timing import PLANCTL, best_times, command, compare, row

import planctl

PEAK = """
import sys, planctl
if sys.argv[2] == "plan":
    [task.title for task in planctl.load(sys.argv[1]).tasks]
else:
    [entry.to_dict() for entry in planctl.load_work(sys.argv[1]).entries]
"""


def processes(plan, folder):
    path = folder / ".devloop" / "plan.md"
    path.parent.mkdir()
    path.write_bytes(plan.encode())

    lark = command(folder, sys.executable, "-c", "import lark")
    bare = command(folder, sys.executable, "-c", "pass")
    compare("planctl --version", command(folder, PLANCTL, "--version"), {"python -c pass": bare}, 3, 30)
    for line in ("count", "next", "check", "status --short", "hook session-start"):
        limit = 1.4 if line == "count" else 1.6
        compare(f"planctl {line}", command(folder, PLANCTL, *line.split()), {"import lark": lark}, limit, 30)
    task = f"line:{planctl.parse(plan).tasks[0].line}"
    reopen, done, peer = best_times(
        [command(folder, PLANCTL, "reopen", task), command(folder, PLANCTL, "done", task), lark], 30
    )
    for name, mine in (("done", done), ("reopen", reopen)):
        row(f"planctl {name}", "import lark", mine / peer, 1.8, f"{mine * 1000:.1f} ms / {peer * 1000:.1f} ms")


def briefs(folder):
    """On a Kiro spec, where both read the requirements too."""
    spec = folder / ".kiro" / "specs" / "orders"
    spec.mkdir(parents=True)
    (spec / "tasks.md").write_text(inputs.kiro_tasks(45))
    (spec / "requirements.md").write_text(inputs.kiro_requirements(15))
    for name in ("brief", "coverage"):
        compare(f"planctl {name}", command(folder, PLANCTL, name), {"count": command(folder, PLANCTL, "count")}, 2, 30)


def parsing(plan, work):
    def peers(text):
        return {"mistletoe": lambda: mistletoe.Document(text), "markdown-it-py": lambda: MarkdownIt().parse(text)}

    def titles(text):
        return lambda: [task.title for task in planctl.parse(text).tasks]

    large = inputs.plan(10_000)
    compare("parse plan, read titles", titles(plan), peers(plan), 0.2, 30)
    compare("parse 10,000 tasks, read titles", titles(large), peers(large), 0.7, 7)
    listing = lambda: [entry.to_dict() for entry in planctl.parse_work(work).entries]  # noqa: E731
    compare("parse WORK.md, list entries", listing, peers(work), 0.2, 7)
    compare("parse and count 10,000 tasks", lambda: planctl.parse(large).counts, peers(large), 0.4, 7)


def batching(folder):
    text = inputs.plan(10_000, done=0)

    def edit(calls):
        editor = planctl.PlanEditor(text)
        for index in range(calls):
            editor.set_status(f"{index // 100 + 1}.{index % 100 + 1}", "completed")
        assert editor.plan.counts.completed == calls

    compare("1,000 set_status calls", lambda: edit(1000), {"one call": lambda: edit(1)}, 3, 3)

    def adding(count):
        steps = [{"op": "add", "title": f"New {n}", "phase": n % 10 + 1, "depends": "1.1"} for n in range(count)]
        (folder / f"{count}.json").write_text(json.dumps(steps))
        return command(folder, PLANCTL, "apply", f"{count}.json", "--dry-run")

    folder.mkdir()
    (folder / "PLAN.md").write_text(inputs.plan(1000))
    one = command(folder, PLANCTL, "add", "New", "--phase", "1", "--depends", "1.1", "--dry-run")
    compare("100 adds in a batch, 1,000 tasks", adding(100), {"one add": one}, 3, 7)


def peak_memory(folder):
    for kind, text in (("plan", inputs.plan(162_000)), ("WORK.md", inputs.work(1200))):
        path = folder / "large.md"
        path.write_text(text)
        child = subprocess.Popen([sys.executable, "-c", PEAK, path, kind])
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        row(
            f"peak memory, {kind}", "file size", peak / len(text), 60, f"{peak / 1e6:.0f} MB / {len(text) / 1e6:.1f} MB"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plan", type=Path, help="a plan to use in place of the generated 35 KB one")
    parser.add_argument("--work", type=Path, help="a WORK.md to use in place of the generated 600 KB one")
    parser.add_argument("--only", help="one group of rows, as they are named in this file")
    parser.add_argument("--command", help="in the scaling group, only the commands with this in them")
    args = parser.parse_args()
    plan = args.plan.read_bytes().decode() if args.plan else inputs.plan(45, details=12, per_phase=5)
    work = args.work.read_bytes().decode() if args.work else inputs.work(72)
    with tempfile.TemporaryDirectory() as folder:
        # Memory goes first: a child's peak starts from that of the process that forked it.
        groups = {
            "memory": lambda: peak_memory(Path(folder)),
            "limits": lambda: limits.within_a_gibibyte(Path(folder, "limits")),
            "processes": lambda: processes(plan, Path(folder)),
            "briefs": lambda: briefs(Path(folder, "briefs")),
            "recording": lambda: recording.for_undo(plan, Path(folder, "undo")),
            "parsing": lambda: parsing(plan, work),
            "scaling": lambda: scaling.every_command(Path(folder, "scaling"), args.command),
            "batching": lambda: batching(Path(folder, "batch")),
            "worktrees": lambda: repositories.worktrees(Path(folder, "trees")),
            "contention": lambda: contention.both(Path(folder, "crowd")),
            "running": lambda: running.four_workers(Path(folder, "running")),
            "changes": lambda: changes.diff_and_history(plan, Path(folder, "changes")),
            "plans": lambda: repositories.many_plans(Path(folder, "many")),
            # Imported last: the SDK's objects would slow every collection in the rows above.
            "guard": lambda: import_module("agents").after_a_command(plan, Path(folder, "guard")),
            "agents": lambda: import_module("agents").inside_an_agent(plan, Path(folder, "agent")),
        }
        for name, group in groups.items():
            if args.only in (None, name):
                group()


if __name__ == "__main__":
    main()
