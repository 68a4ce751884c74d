"""A crash between any two file writes loses nothing, and the same command finishes the job."""

import shutil
from itertools import count

import pytest
from support import files_under

from planctl.storage import atomic

SCENARIOS = {
    "fresh": ([], "fresh"),
    "archive phases": (["done 2.2 2.3 2.4"], "archive"),
    "archive plan": ([], "archive --force"),
    "restore phases": (["done 2.2 2.3 2.4", "archive"], "archive restore"),
    "restore plan": (["archive --force"], "archive restore"),
    "checkpoint": ([], "work checkpoint --next-action 'Test refunds' --log Paused --loop 'Tips?' --loop 'Tax?'"),
    "promote": ([], "work promote --task SHOP-002"),
    "promote phase": (["work set active_task 'Phase: 1'"], "work promote --phase 1"),
}


def lines_in(files):
    return {line for data in files.values() for line in data.splitlines()}


@pytest.mark.parametrize("name", SCENARIOS)
def test_crash_and_repeat(cli, plan, work, project, monkeypatch, tmp_path_factory, name):
    preparation, line = SCENARIOS[name]
    for step in ["count", "work show", *preparation]:
        cli(step)
    start, before = shutil.copytree(project, tmp_path_factory.mktemp("start") / "p"), files_under(project)
    cli(line)
    finished = files_under(project)
    for survivors in count():
        for path in files_under(project):
            (project / path).unlink()
        shutil.copytree(start, project, dirs_exist_ok=True)
        calls = count()

        def crashing(real, calls=calls, survivors=survivors):
            def write(*arguments):
                if next(calls) == survivors:
                    raise KeyboardInterrupt
                real(*arguments)

            return write

        with monkeypatch.context() as patch:
            patch.setattr(atomic, "replace", crashing(atomic.replace))
            patch.setattr(atomic, "remove", crashing(atomic.remove))
            if cli(line, code=None).code == 0:
                break
        assert lines_in(before) & lines_in(finished) <= lines_in(files_under(project))
        cli(line)
        assert files_under(project) == finished
    assert survivors >= 2
