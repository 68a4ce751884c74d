"""What Windows does differently, played by mocks."""

import errno
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import files_under, read

import planctl
from planctl.cli import main, output
from planctl.storage import in_use


class _WindowsSys:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)


@pytest.fixture
def clock(plan, monkeypatch):
    """Only our own modules think that they are on Windows, and their pauses take no time."""
    planctl.load(plan).ready()  # so that the grammar's cache is not what gets written
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    for module in (in_use, main, output):
        monkeypatch.setattr(module, "sys", _WindowsSys())
    monkeypatch.setattr(in_use, "time", clock)
    return clock


@pytest.fixture
def deny(monkeypatch):
    """Makes a function fail on a file, for as long as a condition holds."""

    def patch(owner, function, name, is_open):
        real = getattr(owner, function)

        def denied(*arguments, **options):
            if any(str(path).endswith(name) for path in arguments) and is_open():
                raise PermissionError(errno.EACCES, "Access is denied")
            return real(*arguments, **options)

        monkeypatch.setattr(owner, function, denied)

    return patch


def test_a_write_waits_for_a_reader_to_close_the_file(cli, plan, clock, deny):
    deny(os, "replace", "plan.md", lambda: clock.now < 4)
    cli("done 2.2")
    assert "[x] Task 2.2" in read(plan) and 4 <= clock.now < 4.1


def test_a_write_gives_up_on_a_file_that_stays_open(cli, plan, project, clock, deny):
    before = files_under(project)
    deny(os, "replace", "plan.md", lambda: True)
    assert "another program has it open" in cli("done 2.2", code=2).err
    assert files_under(project) == before and 5 <= clock.now < 5.1


def test_what_is_saved_while_a_write_waits_is_kept(cli, plan, clock, deny):
    deny(os, "replace", "plan.md", lambda: not clock.now and plan.write_text("saved by a text editor"))
    cli("done 2.2", code=3)
    assert files_under(plan.parent) == {"plan.md": b"saved by a text editor"}


def test_a_removal_waits_too(cli, plan, clock, deny):
    cli("fresh")
    deny(Path, "unlink", "next-action.json", lambda: clock.now < 1)
    cli("resume")
    assert os.listdir(plan.parent) == ["plan.md"] and clock.now >= 1


@pytest.mark.parametrize(("seconds", "code"), [(0.1, 0), (1, 2)])
def test_a_read_waits_a_moment_for_a_rename(cli, clock, deny, seconds, code):
    deny(Path, "open", "plan.md", lambda: clock.now < seconds)
    cli("count", code=code)


def test_elsewhere_a_denied_rename_fails_at_once(cli, clock, deny, monkeypatch):
    monkeypatch.setattr(in_use, "sys", SimpleNamespace(platform="linux"))
    deny(os, "replace", "plan.md", lambda: True)
    assert "Access is denied" in cli("done 2.2", code=2).err and clock.now == 0


@pytest.fixture
def run(clock, monkeypatch):
    """Runs the entry point with two pipes in Windows-1252."""

    def run(*words, out):
        err = io.BytesIO()
        streams = [io.TextIOWrapper(pipe, "cp1252") for pipe in (out, err)]
        with monkeypatch.context() as patch:
            patch.setattr(main, "gc", SimpleNamespace(set_threshold=lambda count: None, freeze=lambda: None))
            for name, value in zip(("stdout", "stderr", "argv"), (*streams, ["planctl", *words]), strict=True):
                patch.setattr(sys, name, value)
            return main.main(), out.getvalue(), err.getvalue()

    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    return run


def test_pipes_get_utf8_unless_the_user_chose_an_encoding(plan, run, monkeypatch):
    plan.write_text("- [~] Task 1.1: Хлеб\n- [ ] Task 1.2: Café\n", "utf-8")
    _, out, err = run("next", out=io.BytesIO())
    assert out.decode().strip() == "Task 1.2: Café" and "Хлеб" in err.decode()
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert b"Caf\xe9" in run("next", out=io.BytesIO())[1]


def test_a_closed_pipe_is_quiet(run):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    assert run("tasks", out=Closed()) == (141, b"", b"")
