"""Run one command with a timeout, keep the tail of its output, and end all that it started."""

import codecs
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import IO, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.text import with_lf

TAIL = 4000  # characters
_POLL = 0.1
_LAST_WORDS = 1.0  # seconds to wait for output that something out of reach still holds open
_TERMINAL_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]"


class Finished(NamedTuple):
    """`exit` is None after a timeout. `output` is the tail of standard output and error together."""

    exit: int | None
    seconds: float
    output: str


def run_command(
    command: str | Sequence[str],
    folder: Path,
    timeout: float,
    *,
    stdin: str = "",
    variables: Mapping[str, str] | None = None,
    show: Callable[[str], object] | None = None,
    check_is_wanted: Callable[[], None] = lambda: None,
    on_start: Callable[[int], object] | None = None,
) -> Finished:
    """Text goes whole to a shell, and a list runs with none. `variables` are added to the environment.

    `show` gets the output as it comes. `check_is_wanted` is called often, and raises to stop the command.
    However this ends, so do the command and its descendants. `on_start` gets the id of each process group's leader.
    """
    decoder, tail, started = codecs.getincrementaldecoder("utf-8")("replace"), "", time.monotonic()
    chunks: Queue[bytes] = Queue(maxsize=16)

    def take(wait: float) -> bool:
        """Returns whether more may come."""
        nonlocal tail
        try:
            chunk = chunks.get(timeout=wait)
        except Empty:
            return True
        text = _plain(decoder.decode(chunk, final=not chunk))
        tail = (tail + text)[-TAIL - 1 :]
        if show and text:
            show(text)
        return bool(chunk)

    is_open = True
    try:
        with _started(command, folder, stdin, {**os.environ, **(variables or {})}, on_start) as process:
            Thread(target=_read, args=[process.stdout, chunks], daemon=True).start()
            while (code := process.poll()) is None and time.monotonic() - started < timeout:
                check_is_wanted()
                if is_open:
                    is_open = take(_POLL)
                else:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL)
            seconds = time.monotonic() - started
        deadline = time.monotonic() + _LAST_WORDS
        while is_open and time.monotonic() < deadline:
            is_open = take(_POLL)
    finally:
        while not chunks.empty():  # so that the reader can end
            chunks.get()
    if len(tail) > TAIL:  # from the start of a line, if one is near
        tail = tail[tail.find("\n", 0, 200) + 1 or 1 :]
    return Finished(code, seconds, tail)


def _read(stream: IO[bytes], chunks: Queue[bytes]) -> None:
    with stream:
        while chunk := stream.read(1 << 16):
            chunks.put(chunk)
    chunks.put(b"")


def _plain(text: str) -> str:
    return with_lf(re.sub(_TERMINAL_CODES, "", text))


@contextmanager
def _started(
    command: str | Sequence[str],
    folder: Path,
    stdin: str,
    environment: Mapping[str, str],
    on_start: Callable[[int], object] | None,
) -> Iterator[subprocess.Popen[bytes]]:
    with ExitStack() as cleanup:
        given: IO[bytes] | int = subprocess.DEVNULL
        if stdin:  # a file, as a pipe would block if the command did not read it
            given = cleanup.enter_context(tempfile.TemporaryFile())
            given.write(stdin.encode(errors="replace"))
            given.seek(0)

        def start(words: str | Sequence[str], *inherited: int) -> subprocess.Popen[bytes]:
            try:
                return subprocess.Popen(
                    words,
                    bufsize=0,
                    shell=isinstance(words, str),
                    cwd=folder,
                    env=environment,
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # so it cannot ask the terminal for input either
                    pass_fds=inherited,
                )
            except (OSError, ValueError) as error:
                raise PlanError("io_failed", f"cannot start the command: {error}") from None

        if sys.platform == "win32":
            process = start(command)
            cleanup.callback(process.wait)
            cleanup.callback(_end_on_windows, process)
        else:
            # Plans are written for bash, whose `[[` and `source` a plain sh lacks.
            words = [shutil.which("bash") or "/bin/sh", "-c", command] if isinstance(command, str) else command
            supervisor, (theirs, ours) = Path(__file__).with_name("supervisor.py"), socket.socketpair()
            lifeline = cleanup.enter_context(ours)
            with theirs:
                end = theirs.fileno()
                process = start([sys.executable, "-I", "-S", str(supervisor), str(end), *words], end)
            cleanup.callback(process.wait)
            cleanup.callback(lifeline.close)
            if on_start:
                on_start(process.pid)
                if leader := lifeline.recv(32):
                    on_start(int(leader))
        yield process


def _end_on_windows(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(OSError):
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        process.kill()
