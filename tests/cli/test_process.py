"""The command in awkward surroundings: a subfolder, a deleted folder, output that cannot be written."""

import os
import subprocess

import pytest
from support import PLANCTL, files_under, process

import planctl


@pytest.mark.parametrize("marker", [".git", "GITHUB_WORKSPACE"])
def test_annotations_name_the_file_from_the_repositorys_root(cli, project, monkeypatch, marker):
    (project / "docs" / "deep").mkdir(parents=True)
    (project / "docs" / "PLAN.md").write_text("- [?] a\n")
    if marker == ".git":
        (project / marker).mkdir()
    else:
        monkeypatch.setenv(marker, str(project))
    monkeypatch.chdir("docs/deep")
    for name in ("../PLAN.md", project / "docs" / "PLAN.md"):
        assert " file=docs/PLAN.md,line=1," in cli("lint --format github", name).out
    assert cli("lint ../PLAN.md").out.startswith("../PLAN.md:1:")


@pytest.fixture
def deleted(plan, monkeypatch):
    os.mkdir("gone")
    monkeypatch.chdir("gone")
    os.rmdir("../gone")


@pytest.mark.parametrize(
    "line",
    ["status", "done 1.1", "done 1.1 -f a.md", "init X", "work init", "proto list", "resume", "install merge-driver"],
)
def test_a_deleted_folder_is_named(cli, deleted, line):
    assert "the current folder no longer exists" in cli(line, code=2).err


def test_a_report_cannot_go_into_a_deleted_folder(cli, deleted, plan):
    assert "the current folder no longer exists" in cli("report -o plan.html", plan, code=2).err


def test_a_deleted_folder_in_the_library(deleted, plan):
    for call in (planctl.load, planctl.load_work, planctl.install_hooks, planctl.edit("a.md").__enter__):
        with pytest.raises(planctl.PlanError, match="the current folder no longer exists"):
            call()
    with pytest.warns(RuntimeWarning, match="undo"), planctl.edit(plan) as editor:
        editor.log("Still here")
    assert planctl.load(plan).log[-1].text == "Still here"


def test_a_hook_in_a_deleted_folder_briefs_on_the_project(deleted, project, monkeypatch):
    assert process("hook", "session-start").returncode == 0
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert "Next task" in process("hook", "session-start").stdout


def test_json_after_two_hyphens_is_text(cli, plan):
    assert not cli("log --now 2026-03-04 -- --json").out.startswith("{")
    assert planctl.load(plan).log[-1].text == "--json"
    assert cli("done --now 2026-03-04 -- --json", code=2).out == ""
    assert cli("log --json --now 2026-03-05 -- --json").json["changed"]
    assert cli("done --bad --json", code=2).json["error"] == "usage"


@pytest.fixture(params=["full", "closed"])
def unprintable(request, monkeypatch):
    """Runs a command whose standard output is a full disk, or a pipe that nobody reads."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    if request.param == "full":
        sink = os.open("/dev/full", os.O_WRONLY)
    else:
        unread, sink = os.pipe()
        os.close(unread)

    def run(line, stderr=subprocess.PIPE):
        return subprocess.run([*PLANCTL, *line.split()], stdout=sink, stderr=stderr, text=True)

    yield run
    os.close(sink)


@pytest.mark.parametrize("line", ["claim --owner ann", "claim --owner ann --json", "add Tips", "proto init shop"])
def test_a_write_that_cannot_print_says_that_it_was_saved(plan, project, unprintable, line):
    before = files_under(project)
    done = unprintable(line)
    (changed,) = [name for name, data in files_under(project).items() if before.get(name) != data]
    assert done.returncode in (2, 141) and done.stderr.endswith(f"{changed} was saved\n")


@pytest.mark.parametrize("line", ["claim --owner ann --dry-run", "done 1.1", "log"])
def test_nothing_is_called_saved_that_was_not(plan, unprintable, line):
    done = unprintable(line)
    assert done.returncode in (2, 141) and "saved" not in done.stderr and "Exception" not in done.stderr


@pytest.mark.parametrize("line", ["hook", "hook nope", "hook session-start --bad", "--bad hook session-start --json"])
def test_a_misused_hook_does_not_block(cli, line):
    assert "error" in cli(line, code=1).err


def test_only_hooks_are_spared_exit_2(cli, plan):
    cli("done hook", code=2)
    cli("-f hook count", code=2)


def test_a_hook_that_cannot_print_does_not_block(plan, unprintable):
    assert unprintable("hook session-start").returncode == 0
    assert unprintable("hook session-start", subprocess.STDOUT).returncode == 0
    assert unprintable("hook nope --json").returncode in (1, 141)
