"""Runs planctl on a pseudo-terminal."""

import os
import pty
import subprocess
from contextlib import suppress

from support import PLANCTL


def run_on_terminal(words, typed="", **variables):
    """The exit code, and everything that the terminal showed."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"} | variables
    child = subprocess.Popen([*PLANCTL, *words], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    os.write(ours, typed.encode())
    screen = b""
    with suppress(OSError):  # Linux's way of saying that the other end has closed
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    return child.wait(), screen.decode()
