"""A small program that runs one command, and ends all that it started. `process.py` starts it.

Its arguments are a socket's descriptor and the command, whose process id it sends there. The socket closes when planctl
is done with the command or dies, even by SIGKILL. It runs by its path, so it imports nothing from planctl.
"""

import os
import select
import signal
import sys
import time
from contextlib import suppress

_GRACE = 2.0  # seconds between SIGTERM and SIGKILL
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, command: list[str]) -> int:
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":  # adopt orphans, so that one which left the process group is found too
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    try:
        ignored = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python
        leader = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=ignored)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    with suppress(OSError):
        os.write(lifeline, b"%d" % leader)
    codes: dict[int, int] = {}
    while _reap(codes) and leader not in codes:
        if lifeline in select.select([lifeline, signals], [], [])[0] or signal.SIGTERM in os.read(signals, 1024):
            break
    _end_all(leader, codes)
    code = codes.get(leader, -signal.SIGKILL)
    return code if code >= 0 else 128 - code


def _reap(codes: dict[int, int]) -> bool:
    """Note the exit code of each child that has ended. Returns whether any is left."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
        return True
    return False


def _end_all(leader: int, codes: dict[int, int]) -> None:
    """It gives up on a process that it may not signal."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline, told = time.monotonic() + _GRACE, set[int]()
        while time.monotonic() < deadline:
            has_children = _reap(codes)
            for target in {-leader, *(_children() if has_children else ())} - told:
                told.add(target)
                _send(target, number)
            if not has_children and not _send(-leader, 0):
                return
            time.sleep(0.02)


def _send(target: int, number: int) -> bool:
    with suppress(OSError):
        os.kill(target, number)
        return True
    return False


def _children() -> list[int]:
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc") if sys.platform == "linux" else ()):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
