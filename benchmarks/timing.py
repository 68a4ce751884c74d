"""Timing work beside its peer."""

import gc
import subprocess
import sys
import time
from pathlib import Path

PLANCTL = str(Path(sys.executable).with_name("planctl"))


def best_times(actions, rounds):
    times = [[] for _ in actions]
    for _ in range(rounds):
        for action, taken in zip(actions, times, strict=True):
            gc.collect()
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def row(work, against, ratio, limit, note):
    verdict = "" if limit is None else f"{'ok' if ratio <= limit else 'MISSED'} (at most {limit})"
    print(f"{work:<52} {ratio:6.2f}x {against:<15} {verdict:<20} {note}", flush=True)


def compare(work, action, peers, limit, rounds):
    """The limit is about the first peer."""
    mine, *others = best_times([action, *peers.values()], rounds)
    for index, (name, other) in enumerate(zip(peers, others, strict=True)):
        row(work, name, mine / other, None if index else limit, f"{mine * 1000:.1f} ms / {other * 1000:.1f} ms")


def command(folder, *words, **settings):
    def run():
        done = subprocess.run(words, cwd=folder, capture_output=True, **settings)
        assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr

    return run
