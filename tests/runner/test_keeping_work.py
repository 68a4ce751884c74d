"""No work is lost: in a reset, an interruption or a kill."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, commit, garden, write
from runs import WORK, agent, assert_tidy, begin, only, out, run, statuses, trailers, until
from support import PLANCTL, git, process

import planctl
import planctl.types
from planctl.runner.processes import start_time

pytestmark = pytest.mark.usefixtures("spy")
HANG = "echo $$ $PPID > $SPY/.$$; mv $SPY/.$$ $SPY/pid-$PLANCTL_TASK; exec sleep 600"


@pytest.mark.parametrize("workers", [1, 2])
def test_every_kind_of_change_is_kept(workers, monkeypatch):
    first = begin(garden(DIG), {"gone": "", "tool": "", "hidden": "old"})
    script = """echo committed > a; git add a; git commit -qm Mine
        echo staged > README; git add README; echo unstaged > README
        rm gone; chmod +x tool; ln -s README link; mkdir -p 'new dir/é'; echo odd > 'new dir/é/*
        :x'
        git rm -q --cached hidden; echo new > hidden; echo secret > notes; printf 'notes\\nhidden\\n' > .gitignore
        touch "$(git rev-parse --git-dir)/index.lock"; exit 1"""
    monkeypatch.setattr("planctl.runner.checkout._LOCK_PATIENCE", 0.1)
    result = run(script, retries=0, workers=workers)
    (branch,) = result.kept
    files = {name: out("show", f"{branch}:{name}") for name in ("a", "README", "link", "notes", "hidden")}
    assert files == {"a": "committed", "README": "unstaged", "link": "README", "notes": "secret", "hidden": "new"}
    history = out("log", "-p", branch)
    assert all(part in history for part in ("Mine", "+staged", "new mode 100755", "deleted file", "+odd"))
    assert out("rev-parse", "HEAD") == first and Path("hidden").read_text() == "old"
    assert sorted(os.listdir()) == [".devloop", ".git", "README", "gone", "hidden", "tool"]
    assert_tidy(result)


@pytest.mark.parametrize("script", ["rm .gitignore", "rm .gitignore; exit 1", "git add -f .env build; exit 1"])
def test_a_file_that_was_ignored_is_never_committed_or_removed(script):
    begin(garden(DIG, SOW), {".gitignore": ".env\nbuild/\n"})
    write({".env": "KEY=1", "build/deep/out": "built"})
    run(f"{WORK}; {script}; true", retries=0)
    assert Path(".env").read_text() == "KEY=1" and Path("build/deep/out").exists()
    assert out("log", "--all", "--", ".env", "build") == "" and out("log", "--all", "--", "work-1.2")


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("rm README; mv src README", "README/local"),
        ("mv src/local file; rm -r src; mv file src; echo /src >> .gitignore", "src"),
        ("mv src lib; ln -s lib src; echo /x > .gitignore", "lib/local"),
    ],
)
def test_what_stands_in_a_tracked_files_place_is_kept(script, kept):
    begin(garden(DIG), {".gitignore": "local\n", "src/code": "code"})
    write({"src/local": "mine"})
    result = run(f"{script}; exit 1", retries=0)
    assert (result.stopped, out("show", f"{result.kept[0]}:{kept}")) == ("outage", "mine")
    assert_tidy(result)


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_change_that_git_is_told_to_overlook_stays(flag):
    begin(garden(DIG, SOW))
    git("update-index", flag, "README")
    write({"README": "mine"})
    assert run(only("1.1", f"{WORK}; exit 1"), retries=0).done == ["1.2"]
    assert (Path("README").read_text(), out("show", "HEAD:README")) == ("mine", "one")


def test_an_agent_that_commits_an_ignored_file_fails():
    begin(garden(DIG), {".gitignore": ".env\n"})
    write({".env": "KEY=1"})
    assert run(f"{WORK}; git add -f .env; git commit -qm Mine", retries=0).blocked == ["1.1"]
    assert Path(".env").read_text() == "KEY=1" and out("log", "--", ".env") == ""


NESTED = "git init -q inner; echo mine > inner/file"
COMMITTED = f"{NESTED}; cd inner; git add .; git -c user.name=A -c user.email=a@example.com commit -qm A; cd .."


@pytest.mark.parametrize(
    ("workers", "script"),
    [
        (1, f"{NESTED}; exit 1"),
        (1, f"{COMMITTED}; git add inner"),
        (1, "echo mine > sub/file"),
        (2, NESTED),
        (2, "echo mine > sub/file"),
    ],
)
def test_what_cannot_be_saved_is_left_as_it_is(spy, workers, script):
    git("init", "-q", spy / "library")
    git("commit", "--allow-empty", "-m", "Library", cwd=spy / "library")
    begin(garden(DIG, SOW))
    git("-c", "protocol.file.allow=always", "submodule", "add", spy / "library", "sub")
    commit()
    result = run(f"pwd > $SPY/folder; {WORK}; {script}", workers=workers, max_tasks=1)
    folder = Path((spy / "folder").read_text().strip())
    assert result.stopped == "unsaved" and str(folder) in result.message and not result.done
    assert [file.read_text() for file in folder.glob("*/file")] == ["mine\n"] and (folder / "work-1.1").exists()
    assert statuses(folder / PLAN) == ["pending", "pending"] and out("show", f"{result.kept[0]}:work-1.1")
    if workers > 1:
        assert run(WORK).stopped == "unsaved"
        shutil.rmtree(folder / "inner") if "inner" in script else (folder / "sub/file").unlink()
        assert run(WORK).complete and not folder.exists()


@pytest.mark.parametrize(("script", "stopped"), [("true", "complete"), ("git stash -u", "unsaved")])
def test_a_worktree_stays_if_only_its_submodule_has_a_commit(spy, script, stopped):
    git("init", "-q", spy / "library")
    git("commit", "--allow-empty", "-m", "Library", cwd=spy / "library")
    begin(garden(DIG))
    git("-c", "protocol.file.allow=always", "submodule", "add", spy / "library", "sub")
    commit()
    setup = "git -c protocol.file.allow=always submodule update --init"
    result = run(f"pwd > $SPY/folder; {WORK}; cd sub; touch draft; {script}; rm -f draft", workers=2, setup=setup)
    assert (result.done, result.stopped) == (["1.1"], stopped)
    assert Path((spy / "folder").read_text().strip()).exists() == (stopped == "unsaved")


def test_a_change_of_branch_stops_the_run():
    first = begin(garden(DIG, SOW))
    result = run(f"git commit -qam Claimed; git switch -qc other; {WORK}")
    assert result.stopped == "branch_changed" and out("branch", "--show-current") == "other"
    assert (
        Path("work-1.1").exists() and out("show", f"{result.kept[0]}:work-1.1") and out("rev-parse", "HEAD~") == first
    )
    commit()
    git("switch", "main")
    assert run(WORK).done == ["1.1", "1.2"]


@contextmanager
def running(spy, script, workers):
    """Gives the process, once each worker's agent has written its own id and its supervisor's."""
    words = [*PLANCTL, "run", "--json", "--workers", str(workers), "--", *agent(script)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as child:
        try:
            while len(files := sorted(spy.glob("pid-*"))) < workers or len(recorded()) < 2 * workers:
                assert child.poll() is None
                time.sleep(0.02)
            yield child, [int(pid) for file in files for pid in file.read_text().split()]
        finally:
            child.kill()


def recorded():
    return [file for file in Path(".git/planctl/runs").glob("*/*.process") if file.stat().st_size]


@pytest.mark.parametrize(("workers", "number", "code"), [(1, signal.SIGINT, 130), (2, signal.SIGTERM, 1)])
def test_an_interruption_keeps_the_work_and_gives_back_the_tasks(spy, workers, number, code):
    first = begin(garden(DIG, SOW))
    with running(spy, f"git commit -qam Mine; {WORK}; {HANG}", workers) as (child, pids):
        os.killpg(child.pid, number)
        result = planctl.types.RunResult(**json.loads(child.communicate()[0]))
    assert (child.returncode, result.stopped, len(result.kept)) == (code, "interrupted", workers)
    assert all(out("show", f"{branch}:work-{branch[-3:]}") for branch in result.kept)
    assert out("rev-parse", "HEAD") == first and not any(map(start_time, pids))
    assert_tidy(result)


@pytest.mark.parametrize("workers", [1, 2])
def test_the_next_run_clears_up_after_a_kill(spy, workers):
    """The agents outlive their supervisors, and have committed ticks. A person then commits too."""
    begin(garden(DIG, SOW))
    script = f"edit 's/\\[~\\]/[x]/'; git commit -qam Mine; echo unsaved > draft; {HANG}"
    with running(spy, script, workers) as (child, pids):
        for pid in (*pids[1::2], child.pid):
            os.kill(pid, signal.SIGSTOP)
        for pid in (*pids[1::2], child.pid):
            os.kill(pid, signal.SIGKILL)
    assert all(map(start_time, pids[::2]))
    git("commit", "--allow-empty", "-m", "By hand")
    head = out("rev-parse", "HEAD")
    result = run(WORK, workers=workers)
    assert result.complete and sorted(trailers()) == ["1.1", "1.2"] and not any(map(start_time, pids))
    assert [out("show", f"{branch}:draft") for branch in result.kept] == ["unsaved"] * workers
    assert head in out("rev-list", "HEAD") and out("log", "--all", "--format=%s").count("Mine") == workers
    assert_tidy(result)


@pytest.mark.parametrize(("message", "done"), [("Mine", ["1.1", "1.2"]), (f"Plan-Task: {PLAN}#1.1", ["1.2"])])
def test_after_a_kill_a_tick_with_no_claim_stands_only_in_the_tasks_own_commit(spy, message, done):
    begin(garden(DIG, SOW))
    with running(spy, f"edit 's/\\[~\\]/[x]/;s/ \\[owner.*//'; git commit -qam '{message}'; {HANG}", 1):
        pass
    assert run(WORK).done == done and json.loads(process("undo", "--list", "--json").stdout) == []


def test_only_that_branchs_run_clears_up_and_it_spares_another_process(spy):
    begin(garden(DIG))
    with running(spy, f'{WORK}; rm "$PLANCTL_FILE"; {HANG}', 1):
        pass
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as bystander:
        try:
            recorded()[0].with_stem(str(bystander.pid)).write_text(recorded()[0].read_text())
            git("switch", "-c", "other")
            with pytest.raises(planctl.PlanError):
                run(WORK)
            assert Path("work-1.1").exists()
            git("switch", "main")
            assert run(WORK).complete and bystander.poll() is None
        finally:
            bystander.kill()


def test_a_worktree_that_is_gone_keeps_its_commits(spy):
    begin(garden(DIG, SOW))
    with running(spy, f"{WORK}; git add -A; git commit -qm Mine; pwd >> $SPY/folders; {HANG}", 2):
        pass
    for folder in (spy / "folders").read_text().split():
        shutil.rmtree(folder)
    result = run(WORK)
    assert result.complete and out("log", "--format=%s", *result.kept).count("Mine") == 2
    assert_tidy(result)


def test_an_agent_may_wreck_its_worktree():
    begin(garden(DIG, SOW))
    wait = until("[ -f $SPY/wrecked ]")
    result = run(
        only("1.1", f"{WORK}; rm -r .git .devloop; touch $SPY/wrecked", f"{wait}; {WORK}"), workers=2, retries=0
    )
    assert (result.done, result.blocked) == (["1.2"], ["1.1"]) and out("show", f"{result.kept[0]}:work-1.1")
    assert_tidy(result)
