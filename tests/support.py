"""What the tests share."""

import io
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from planctl.cli.main import run_quietly
from planctl.cli.overview import every_command

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
GOLDEN = FIXTURES / "golden"
CORPUS = ROOT.parent / "shared" / "corpus"
NOW = datetime(2026, 3, 4, 10, 30, tzinfo=UTC)
PLANCTL = [sys.executable, "-m", "planctl"]

COMMANDS = every_command()
_TAKES_NOW = [name for name, command in COMMANDS.items() if any(p.name == "now" for p in command.parameters)]


def read(path):
    return path.read_bytes().decode()


def fixture(name):
    return read(FIXTURES / name)


def assert_lossless(document, text):
    """The leaves tile the source, and each node spans its children."""
    position = 0
    for leaf in document.root.leaves():
        assert leaf.span == (position, position + len(leaf.text))
        position = leaf.end
    assert "".join(leaf.text for leaf in document.root.leaves()) == text


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Shell:
    """Runs commands in this process, at the time NOW, and keeps a transcript."""

    def __init__(self, capture, monkeypatch):
        self._capture = capture
        self._monkeypatch = monkeypatch
        self.transcript = ""

    def __call__(self, line, *words, code=0, stdin=b""):
        argv = [*shlex.split(line), *map(str, words)]
        shown = shlex.join(argv)
        if "--now" not in argv and any(f"{shown} ".startswith(f"{name} ") for name in _TAKES_NOW):
            argv += ["--now", NOW.isoformat()]
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        result = Result(run_quietly(argv), *(part.decode(errors="replace") for part in self._capture.readouterr()))
        assert "a bug in planctl" not in result.err
        assert code in (None, result.code), result
        errors = "".join(f"! {line}\n" for line in result.err.splitlines())
        self.transcript += f"$ planctl {shown}\n{result.out}{errors}{f'[exit {result.code}]' * bool(result.code)}\n"
        self.transcript += "\n" * bool(result.code)
        return result

    def script(self, lines):
        for line in filter(None, map(str.strip, lines.split("\n"))):
            self(line, code=None)
        return self.transcript

    def show(self, path):
        self.transcript += f"$ cat {path}\n{read(Path(path))}\n"


def process(*words, **settings):
    return subprocess.run([*PLANCTL, *map(str, words)], capture_output=True, text=True, timeout=120, **settings)


def git(*words, check=True, **settings):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *words], check=check, capture_output=True, text=True, **settings)


def in_parallel(action, items, workers=16):
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(action, items))


def files_under(folder):
    """Less the record for `undo`."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.parent.name != "planctl-undo")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def numbered_plan(count, line=lambda n: ""):
    tasks = "".join(f"- [ ] Task 1.{n}: Job {n}{line(n)}\n" for n in range(1, count + 1))
    return f"# Devloop Plan: Jobs\n\n**Updated**: 2026-01-01 08:00\n\n## Phase 1: All\n\n{tasks}\n## Progress Log\n"
