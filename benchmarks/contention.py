"""Many agents on one plan at once. As a script, it measures another installation: `contention.py PATH/TO/planctl`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inputs
from repositories import git, write
from timing import PLANCTL, row

WORKERS = 16


def work(program, folder, owner, rounds):
    """Claim and finish tasks without a pause. Gives their ids, and the time of each command."""
    ids, times = [], []

    def run(*words):
        start = time.perf_counter()
        done = subprocess.run([program, *words, "--lock-timeout", "300"], cwd=folder, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
        return done.stdout

    for _ in range(rounds):
        ids.append(json.loads(run("claim", "--owner", owner, "--json"))["id"])
        run("done", ids[-1])
    return ids, times


def crowd(name, program, folders, rounds):
    """A turn is the whole time over the number of commands. In a fair queue, the slowest takes about 16 turns.

    In worktrees it is twice that, as only the claims queue.
    """
    work(program, folders[0], "first", 1)
    start = time.perf_counter()
    with ThreadPoolExecutor(WORKERS) as pool:
        results = list(pool.map(lambda n: work(program, folders[n], f"agent-{n}", rounds), range(WORKERS)))
    whole = time.perf_counter() - start
    assert len({task for ids, _ in results for task in ids}) == WORKERS * rounds
    times = [taken for _, each in results for taken in each]
    note = f"{max(times):.1f} s; median {statistics.median(times):.1f} s; {len(times)} commands in {whole:.0f} s"
    row(f"slowest command, {name}", "one turn", max(times) / (whole / len(times)), None, note)


def one_checkout(folder, program=PLANCTL):
    write(folder / "PLAN.md", inputs.plan(1000, done=0))
    crowd("16 workers", program, [folder] * WORKERS, 5)


def worktrees(folder, program=PLANCTL):
    main = folder / "0"
    write(main / "PLAN.md", inputs.plan(1000, done=0))
    git(main, "init")
    git(main, "add", ".")
    git(main, "commit", "-m", "Plan")
    for index in range(1, WORKERS):
        git(main, "worktree", "add", f"../{index}")
        work(program, folder / str(index), f"agent-{index}", 1)
    crowd("16 worktrees", program, [folder / str(index) for index in range(WORKERS)], 3)


def both(folder, program=PLANCTL):
    one_checkout(folder / "one", program)
    worktrees(folder / "many", program)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        both(Path(scratch), sys.argv[1])
