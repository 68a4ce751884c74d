"""Ending what a killed run left running. An id alone may since have gone to another process."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_GRACE = 5.0  # seconds; longer than a supervisor takes to end its command


def start_time(pid: int) -> str | None:
    """A text that only this process with this id has. None if it has ended, or if the system does not say."""
    with suppress(OSError, IndexError):
        if sys.platform == "linux":
            state, *others = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
            started = f"{others[18]} {Path('/proc/sys/kernel/random/boot_id').read_text().strip()}"
        elif sys.platform == "win32":
            return None
        else:
            words, plain = ["ps", "-o", "stat=", "-o", "lstart=", "-p", str(pid)], {"LC_ALL": "C", "TZ": "UTC"}
            listed = subprocess.run(words, capture_output=True, text=True, env=os.environ | plain).stdout
            state, started = listed.split()[0], " ".join(listed.split()[1:])
        return None if state.startswith("Z") else started
    return None


def end_processes(started: Mapping[int, str]) -> None:
    """Each leads a process group, which is ended with it."""

    def alive() -> list[int]:
        return [pid for pid, when in started.items() if start_time(pid) == when]

    groups = alive()
    for number in (signal.SIGTERM, signal.SIGKILL) if groups else ():
        for group in groups:
            with suppress(OSError):
                os.killpg(group, number)
        deadline = time.monotonic() + _GRACE
        while alive() and time.monotonic() < deadline:
            time.sleep(0.02)
