"""Printing. Text from a file cannot drive the terminal, and any encoding gets something readable."""

import codecs
import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError, place
from planctl.model.status import progress_bar
from planctl.model.text import harmless

_ASCII = {
    "✅": "[x]",
    "⏳": "[~]",
    "⚪": "[ ]",
    "🎉": "*",
    "📋": "*",
    "📊": "*",
    "█": "#",
    "░": "-",
    "✓": "OK",
    "→": "->",
}
_MOST_WARNINGS = 20
_LONG_JOB = 50  # steps


def _to_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    chars = error.object[error.start : error.end]
    return "".join(_ASCII.get(char) or ascii(char)[1:-1] for char in chars), error.end


codecs.register_error("planctl-ascii", _to_ascii)


class CannotPrint(OSError):
    """The stream is closed or full."""


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.last_notes: list[str] = []
        self.saved: Sequence[Path] = ()
        self._has_printed = False

    @property
    def is_terminal(self) -> bool:
        return bool(sys.stdout and sys.stdout.isatty())

    @property
    def shows_running_output(self) -> bool:
        return bool(sys.stderr and sys.stderr.isatty()) and not self.as_json

    @property
    def may_ask(self) -> bool:
        return self.is_terminal and bool(sys.stdin and sys.stdin.isatty()) and not self.as_json

    def text(self, text: str) -> None:
        _write(sys.stdout, f"{harmless(text)}\n")

    def json(self, value: Any) -> None:
        is_utf8 = bool(sys.stdout) and codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
        dumped = json.dumps(value, ensure_ascii=not is_utf8, indent=2 if self.is_terminal else None, default=str)
        self._has_printed = True
        _write(sys.stdout, harmless(dumped, "\\u{:04x}") + "\n")

    def document(self, text: str, encoding: str = "utf-8") -> None:
        """A document or diff: byte for byte in a pipe, and harmless on a terminal."""
        if self.is_terminal:
            _write(sys.stdout, harmless(text.replace("\r\n", "\n")))
        elif sys.stdout:
            with _printing(sys.stdout):
                sys.stdout.buffer.write(text.encode(encoding, "surrogateescape"))

    def note(self, message: str) -> None:
        with suppress(CannotPrint):  # there is nowhere to say so, and the result may still get through
            _write(sys.stderr, f"{harmless(message)}\n")

    def progress(self, done: int, total: int) -> None:
        """On a terminal, a line that the next one overwrites. It is wiped at the end."""
        if (
            total >= _LONG_JOB
            and sys.stderr
            and sys.stderr.isatty()
            and (done == total or not done % (total // _LONG_JOB))
        ):
            line = f"{progress_bar(done * 100 // total, 20)} {done}/{total}"
            with suppress(CannotPrint):
                _write(sys.stderr, f"{' ' * len(line) if done == total else line}\r")

    def running_output(self, text: str) -> None:
        """Part of a running command's output."""
        with suppress(CannotPrint):
            _write(sys.stderr, harmless(text))

    def note_if_written(self, message: str) -> None:
        """For a renderer that prints before the write."""
        self.last_notes.append(message)

    def warn(self, path: Path | None, diagnostics: Iterable[Diagnostic]) -> None:
        found = list(diagnostics)
        for diagnostic in found[:_MOST_WARNINGS]:
            self.note(place(path or Path("<stdin>"), diagnostic.line) + diagnostic.message)
        if len(found) > _MOST_WARNINGS:
            self.note(f"{place(path, None)}{len(found) - _MOST_WARNINGS} more warnings; `planctl lint` lists them")

    def fail(self, error: PlanError) -> None:
        self.note(f"{place(error.path, error.line) or 'planctl: '}error: {error.message}")
        if self.as_json and not self._has_printed:
            self.json({"error": error.code, "message": str(error), **error.data})

    def flush(self) -> None:
        _write(sys.stdout, "")


def _write(stream: TextIO | None, text: str) -> None:
    if stream:
        encoding = stream.encoding or "utf-8"
        with _printing(stream):
            stream.write(text.encode(encoding, "planctl-ascii").decode(encoding))


@contextmanager
def _printing(stream: TextIO) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError as error:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # or Python would try again as it exits
            os.dup2(nowhere.fileno(), stream.fileno())
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a closed pipe
            raise CannotPrint(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise CannotPrint(error.errno, error.strerror) from None
