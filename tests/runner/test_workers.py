"""Several workers, each in a worktree."""

from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, commit, garden, write
from runs import WORK, assert_tidy, begin, hook, only, out, run, statuses, trailers, until
from support import git, numbered_plan

import planctl

pytestmark = pytest.mark.usefixtures("spy")
# 1.2 starts from the first commit, and ends once 1.1 has joined the branch.
AFTER_THE_FIRST = until("git log main | grep -q 'Plan-Task.*#1.1'")


def in_turn(first, second):
    return only("1.1", f"{until('[ -f $SPY/second ]')}; {first}", f"touch $SPY/second; {AFTER_THE_FIRST}; {second}")


def test_each_task_is_one_commit_after_its_dependencies(spy):
    begin(numbered_plan(6, lambda n: " [depends:1.1-1.3]" * (n > 3)))
    together = "touch $SPY/$PLANCTL_OWNER; " + until("[ $(ls $SPY | wc -l) = 3 ]")
    needs = "case $PLANCTL_TASK in 1.[456]) cat work-1.1 work-1.2 work-1.3 || exit;; esac"
    result = run(f"{together}; {needs}; {WORK}", workers=3, retries=0)
    assert result.complete and trailers() == result.done and out("rev-list", "--count", "HEAD") == "7"
    assert sorted(path.name for path in spy.iterdir()) == ["run-1", "run-2", "run-3"]
    assert len(planctl.load().log) == 6 and result.kept == []
    assert_tidy(result)


def test_plans_are_merged_without_the_driver_and_the_agents_commits_stay(spy):
    begin(garden(DIG, SOW), {".gitattributes": "*.md merge=planctl\n"})
    script = f"{WORK}; planctl done $PLANCTL_TASK; git switch -qc own$$; git add -A; git commit -qm Mine"
    script += "; git rev-parse HEAD >> $SPY/ids"
    result = run(in_turn(script, script), workers=2, retries=0)
    assert result.complete and trailers() == ["1.1", "1.2"] and len(planctl.load().log) == 3
    ids = (spy / "ids").read_text().split()
    assert set(ids) < set(out("rev-list", "HEAD").split()) and set(ids) == set(
        out("rev-parse", "--branches=own*").split()
    )
    assert_tidy(result)


def test_a_conflict_is_retried_from_the_new_code():
    begin(garden(DIG, SOW))
    result = run(in_turn("echo first > README", 'echo "$(cat README) second" > README'), workers=2)
    assert result.complete and Path("README").read_text() == "first second\n"
    assert [out("show", f"{branch}:README") for branch in result.kept] == ["one second"]
    assert_tidy(result)


def test_two_changes_to_one_task_conflict():
    begin(garden(DIG, SOW, "[!] Task 1.3: Water it"))
    scripts = (f"{WORK}; edit 's/Water it/Water it {when}/'" for when in ("daily", "weekly"))
    result = run(in_turn(*scripts), workers=2, retries=0)
    assert result.blocked == ["1.2"] and f"its changes to {PLAN} conflict" in planctl.load().text
    assert_tidy(result)


def test_the_checks_must_pass_on_the_joined_code():
    begin(garden(DIG, SOW), {"planctl.toml": 'verify = "! ls work-1.1 work-1.2"'})
    result = run(in_turn(WORK, WORK), workers=2, retries=0)
    assert statuses() == ["completed", "blocked"] and not Path("work-1.2").exists()
    assert [out("show", f"{branch}:work-1.2") for branch in result.kept] == ["1.2"]
    assert_tidy(result)


def test_subtasks_with_one_owner_take_turns():
    begin(garden(f"{DIG}\n  - [ ] Task 1.1.1: Left\n  - [ ] Task 1.1.2: Right"))
    result = run(only("1.1.2", f"cat work-1.1.1 && {WORK}"), workers=2, retries=0)
    assert result.done == ["1.1.1", "1.1.2", "1.1"]


def test_what_the_setup_makes_is_no_work():
    begin(garden(DIG, SOW), {".gitignore": ".env\n"})
    write({".env": "KEY=1"})
    setup = 'cp "$PLANCTL_CHECKOUT/.env" . && touch prepared'
    result = run("cat .env prepared || exit; " + only("1.1", WORK, "true"), workers=2, setup=setup)
    assert (result.done, result.blocked, result.kept) == (["1.1"], ["1.2"], [])
    assert out("log", "--all", "--", ".env", "prepared") == ""
    assert_tidy(result)


def test_a_setup_that_fails_starts_no_task():
    begin(garden(DIG, SOW))
    result = run(WORK, workers=2, setup="echo no network; exit 7")
    assert (result.stopped, result.done) == ("error", []) and "exited with 7" in result.message
    assert "no network" in result.message
    assert_tidy(result)


def test_hooks_in_an_ignored_folder_run_in_a_worktree():
    begin(garden(DIG), {".gitignore": "hooks/\n"})
    hook("pre-commit", "test ! -f work-1.1", "hooks")
    git("config", "core.hooksPath", "hooks")
    assert run(WORK, workers=2, retries=0).blocked == ["1.1"]


def test_a_person_may_commit_and_switch_meanwhile(project):
    check = f"[ -f $SPY/once ] || {{ touch $SPY/once; cd {project}; git commit -qam Hand; git switch -qc other; }}"
    begin(garden(f"{DIG}\n  - Verify: `{check}`"))
    result = run(f"{WORK}; echo two > {project}/README", workers=2, retries=0)
    assert result.complete and out("log", "--format=%s", "main").split("\n") == [
        "Task 1.1: Dig the bed",
        "Hand",
        "Start",
    ]
    assert out("log", "-1", "--format=%s%d") == "Hand (HEAD -> other)" and result.kept == []


@pytest.mark.parametrize("name", ["README", "ignored"])
def test_a_persons_file_is_never_overwritten(project, name):
    begin(garden(DIG))
    first = commit({".gitignore": "ignored\n"})
    result = run(f"echo agent > {name}; git add -f {name}; echo person > {project}/{name}", workers=2)
    assert (result.stopped, result.done, out("rev-parse", "HEAD")) == ("error", [], first) and name in result.message
    assert (Path(name).read_text(), out("show", f"{result.kept[0]}:{name}")) == ("person\n", "agent")
