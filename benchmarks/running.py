"""`run` with four workers, beside the time that its agents alone would take."""

import subprocess
import time

from repositories import git, write
from timing import PLANCTL, row

TASKS, WORKERS, SECONDS = 24, 4, 2


def four_workers(folder):
    write(folder / "PLAN.md", "## Phase 1: All\n\n" + "".join(f"- [ ] Task 1.{n + 1}: Job {n}\n" for n in range(TASKS)))
    git(folder, "init", "-b", "main")
    git(folder, "config", "user.name", "Bench")
    git(folder, "config", "user.email", "bench@example.com")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Start")
    words = [PLANCTL, "run", "--workers", str(WORKERS), "--", "sh", "-c", f'sleep {SECONDS}; touch "$PLANCTL_TASK"']
    start = time.perf_counter()
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    took, ideal = time.perf_counter() - start, TASKS * SECONDS / WORKERS
    row(
        f"run, {WORKERS} workers, {TASKS} two-second tasks",
        "the ideal",
        took / ideal,
        1.6,
        f"{took:.1f} s / {ideal:g} s",
    )
