"""Trials of `planctl run` that are too long for the suite. It uses the `planctl` that is beside this Python.

python tests/run_trials.py large|kiro|mischief|kills [SEED]
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import planctl
from planctl.model.plan.progress import blocked_because

RUN = [str(Path(sys.executable).with_name("planctl")), "run", "--json"]
WORK = 'echo "$PLANCTL_TASK" >> "$TRIAL/calls"; echo "$PLANCTL_TASK" > "work-$PLANCTL_TASK"'


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout.strip()


def begin(text, path="PLAN.md"):
    """Goes into a new repository, and returns the folder around it."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["TRIALS"]))
    os.environ |= {"TRIAL": str(folder), "XDG_CACHE_HOME": str(folder.parent / "cache")}
    (folder / "repository" / path).parent.mkdir(parents=True)
    os.chdir(folder / "repository")
    Path(path).write_text(text)
    Path("shared").write_text("start\n")
    git("init", "-b", "main")
    git("config", "user.name", "Trial")
    git("config", "user.email", "trial@example.com")
    git("add", "-A")
    git("commit", "-m", "Start")
    return folder


def run(script, *flags):
    done = subprocess.run([*RUN, *flags, "--", "sh", "-c", script], capture_output=True, text=True)
    return json.loads(done.stdout)


def processes(folder):
    """Those that this trial started."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found += [int(entry.name)] * (f"TRIAL={folder}\0".encode() in (entry / "environ").read_bytes())
    return found


def check_is_finished(folder, result):
    """Each task has one commit, after those of its dependencies and subtasks, and nothing is left behind."""
    plan = planctl.load()
    listed = git("log", "--reverse", "--topo-order", "--format=%(trailers:key=Plan-Task,valueonly)").split()
    order = [line.partition("#")[2] for line in listed]
    assert result.get("complete"), result
    assert sorted(order) == sorted(task.ref for task in plan.tasks if not task.optional), order
    for task in (task for task in plan.tasks if not task.optional):
        assert all(order.index(name) < order.index(task.ref) for name in task.depends)
        assert not task.parent or order.index(task.ref) < order.index(task.parent.ref)
    check_is_tidy(folder)
    return order


def check_is_tidy(folder):
    assert not git("status", "--porcelain") and "\n" not in git("worktree", "list")
    assert not list(Path(".git").glob("worktrees/*")) and not list(folder.parent.glob("cache/planctl/worktrees/*"))
    assert "claimed" not in planctl.load().text and not processes(folder) and not os.listdir(".git/planctl/runs")


def numbered(count, extra=lambda number: ""):
    tasks = "".join(f"- [ ] Task 1.{number}: Job {number}{extra(number)}\n" for number in range(1, count + 1))
    return f"# Jobs\n\n## Phase 1: All\n\n{tasks}\n## Progress Log\n"


def once_each(folder, script, agents):
    started = time.monotonic()
    order = check_is_finished(folder, run(script, "--workers", "4", "--retries", "0"))
    calls = Counter((folder / "calls").read_text().split())
    assert (
        set(calls.values()) == {1}
        and len(calls) == agents
        and int(git("rev-list", "--count", "HEAD")) == len(order) + 1
    )
    print(f"{len(order)} tasks in as many commits, {len(calls)} agents, {time.monotonic() - started:.0f} s")


def large(chance):
    needs = {n: chance.sample(range(max(n - 30, 1), n), min(n - 1, chance.randrange(4))) for n in range(1, 201)}
    folder = begin(numbered(200, lambda n: f" [depends:{','.join(f'1.{m}' for m in needs[n])}]" * bool(needs[n])))
    for number, others in needs.items():
        (folder / f"needs-1.{number}").write_text(" ".join(f"work-1.{other}" for other in others))
    once_each(folder, f'cat /dev/null $(cat "$TRIAL/needs-$PLANCTL_TASK") && {{ {WORK}; }}', 200)


def kiro(chance):
    text = "# Implementation Plan\n\n"
    for n in range(1, 7):
        text += f"- [ ] {n}. Build part {n}\n" + f"  - _Depends: {n - 2}_\n" * (n > 2)
        for m in range(1, 4):
            text += f"- [ ] {n}.{m} Write piece {m} of part {n}\n  - Verify: `test -f work-{n}.{m}`\n"
        text += f"- [ ]* {n}.4 Write more tests for part {n}\n\n"
    once_each(begin(text, ".kiro/specs/parts/tasks.md"), WORK, 18)


def mischief(chance):
    edit = 'sed -i "{}" "$PLANCTL_FILE"'.format
    scripts = {
        2: "sleep 600 & sleep 600",
        4: "kill -SEGV $$",
        5: edit("/Task 1.12:/d"),
        6: edit("s/test -f missing/true/"),
        7: edit(r"s/\[ \] Task 1.12/[x] Task 1.12/"),
        8: 'touch "$TRIAL/eight"; until [ -f "$TRIAL/nine" ]; do sleep 0.1; done; echo eight > shared',
        9: 'touch "$TRIAL/nine"; until [ -f "$TRIAL/eight" ]; do sleep 0.1; done; echo nine > shared',
    }
    extras = {6: "\n  - Verify: `test -f missing`", 12: " [depends:1.1]"}
    folder = begin(numbered(12, lambda number: extras.get(number, "")))
    cases = "".join(f"1.{number}) {script};;\n" for number, script in scripts.items())
    script = f'[ "$PLANCTL_TASK" = 1.1 ] && exit; {WORK}; case "$PLANCTL_TASK" in {cases} esac'
    result = run(script, "--workers", "4", "--retries", "0", "--timeout", "15")
    plan, (loser,) = planctl.load(), {"1.8", "1.9"}.difference(result["done"])
    for task in plan.tasks:
        print(f"{task.ref:5} {task.status:10} {blocked_because(plan, task) or ''}")
    assert {task.ref for task in plan.find(status="completed")} == {"1.3", "1.8", "1.9", "1.10", "1.11"} - {loser}
    kept = {branch.rpartition("-")[2]: branch for branch in result["kept"]}
    assert set(kept) == {"1.2", "1.4", "1.5", "1.6", "1.7", loser} and len(plan.tasks) == 12
    assert all(git("show", f"{branch}:work-{ref}") == ref for ref, branch in kept.items())
    check_is_tidy(folder)


def kills(chance):
    """Each file that an agent had finished writing must be on a branch. Every third kill takes every process."""
    script = """name=file-$PLANCTL_TASK-$$; echo work > $name; echo $name >> "$TRIAL/written"; sleep 0.2
        case $PLANCTL_TASK in 1.[25]) sed -i 's/\\[~\\]/[x]/' "$PLANCTL_FILE"
        git add -A; git commit -qm Mine; sleep 0.1; esac"""
    text, lengths, kept, number = numbered(6, lambda n: f" [depends:1.{n - 3}]" * (n > 3)), {}, 0, 0
    while number < 30:
        folder, workers = begin(text), ("1", "3")[number % 2]
        started = time.monotonic()
        words = [*RUN, "--workers", workers, "--", "sh", "-c", script]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            with suppress(subprocess.TimeoutExpired):
                child.wait(chance.uniform(0.1, 1) * lengths[workers] if workers in lengths else None)
            if child.returncode is not None:  # too late, but it tells how long a run takes
                lengths[workers] = time.monotonic() - started
                continue
            for sent in (signal.SIGSTOP, signal.SIGSTOP, signal.SIGKILL) if number % 3 == 2 else ():
                for pid in processes(folder):
                    with suppress(ProcessLookupError):
                        os.kill(pid, sent)
            child.kill()
        moment, before = time.monotonic() - started, git("rev-parse", "main")
        result = run(script, "--workers", workers)
        check_is_finished(folder, result)
        saved = set(git("log", "--branches", "-m", "--format=", "--name-only").split())
        assert set((folder / "written").read_text().split()) <= saved and before in git("rev-list", "main")
        number, kept = number + 1, kept + len(result["kept"])
        print(f"{number:2}: {workers} workers, killed at {moment:.2f} s; then {len(result['done'])} done", flush=True)
    print(f"30 of 30 finished with nothing lost or left behind; {kept} branches were kept")


if __name__ == "__main__":
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "TRIALS": tempfile.mkdtemp(prefix="planctl-trials-")}
    print(f"in {os.environ['TRIALS']}")
    trial = {"large": large, "kiro": kiro, "mischief": mischief, "kills": kills}[sys.argv[1]]
    trial(random.Random(sys.argv[2] if sys.argv[2:] else 1))
