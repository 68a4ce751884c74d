"""The commands that must work within 1 GiB on a plan just under the limits, and the refusal of one past them."""

import os
import resource
import subprocess
from concurrent.futures import ProcessPoolExecutor

import inputs
from timing import PLANCTL

GIB = 1 << 30


def write_plans(folder):
    plans = {**dict(inputs.at_the_limits()), "470,000 tasks": inputs.plan(470_000)}
    for name, text in plans.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    return list(plans)


def capped(path, line):
    """The exit code, the processor's seconds, and the peak resident size in MiB."""
    child = subprocess.Popen(
        [PLANCTL, *line.split(), "-f", path],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB)),
    )
    _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def within_a_gibibyte(folder):
    folder.mkdir()
    with ProcessPoolExecutor(1) as other:  # a child's peak starts from that of the process that forked it
        *names, past = other.submit(write_plans, folder).result()
    for name in names:
        path = folder / f"{name}.md"
        figures = []
        for line in ("count", "next", "lint", "done 0.1"):
            code, seconds, peak = capped(path, line)
            figures.append(f"{line} {peak} MiB, {seconds:.1f} s{' FAILED' * (code not in (0, 1))}")
        print(f"{name:<25} {path.stat().st_size / (1 << 20):4.1f} MiB  {'; '.join(figures)}", flush=True)
    code, seconds, _ = capped(folder / f"{past}.md", "done 1.1")
    print(f"{past:<25} refused in {seconds:.1f} s  {'ok' if code == 2 and seconds < 5 else 'MISSED'} (under 5 s)")
