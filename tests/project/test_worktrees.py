"""The copies of a plan in several worktrees are one plan for handing out work."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import fixture, git, in_parallel, numbered_plan, process, read
from worktrees import PLAN, commit, offered

import planctl
from planctl.dialects import every_dialect
from planctl.project import siblings
from planctl.project.worktrees import Worktrees
from planctl.storage.lock import is_busy


@contextmanager
def holding_the_lock(folder):
    """A process that has claimed a task, and writes that once it is given a line."""
    script = "import planctl\nwith planctl.edit() as e:\n    print(e.claim('ann').id, flush=True)\n    input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, **pipes) as worker:
        assert worker.stdout.readline() == "1.1\n"
        yield worker


@pytest.mark.parametrize("line", ["claim --owner ann", "start 1.1", "block 1.1", "done 1.1", "skip 1.1"])
@pytest.mark.parametrize("is_committed", [False, True])
def test_what_a_sibling_has_taken_is_not_offered(cli, trees, project, line, is_committed):
    enter = trees("a", "b")
    enter("a")
    cli(line)
    if is_committed:
        commit()
    enter("b")
    assert offered() == ["1.3", "1.4"] and planctl.load(local=True).next_task.id == "1.1"
    assert f"on branch a ({project / 'a tree'})" in cli("claim 1.1 --owner bob", code=1).err
    (row,) = cli("status --json").json["elsewhere"]
    assert (row["ref"], row["owner"], row["branch"]) == ("1.1", "ann" if "ann" in line else None, "a")
    assert cli("claim --owner bob --json").json["id"] == "1.3"
    assert cli("claim --owner cy --json --local").json["id"] == "1.1"


def test_a_dependency_is_met_only_once_it_is_merged_and_a_reopened_task_is_free(cli, trees):
    enter = trees("a", "b")
    enter("a")
    cli("done 1.1 1.3 1.4")
    commit()
    enter("b")
    assert "1.2 waits on 1.1 (completed on branch a; merge that)" in cli("next", code=1).err
    git("merge", "a")
    assert offered() == ["1.2"]
    cli("reopen 1.3")
    enter("a")
    cli("edit 1.3 --title 'Job 3, done well'")
    enter("b")
    assert offered() == ["1.2", "1.3"]


@pytest.mark.parametrize("remove", [lambda path: git("worktree", "remove", "-f", path), shutil.rmtree])
def test_a_removed_worktree_holds_nothing(cli, trees, project, remove):
    enter = trees("a", "b")
    enter("a")
    cli("claim --owner ann")
    commit()
    enter("b")
    remove(project / "a tree")
    assert (cli("next --json").json["id"], cli("next").err) == ("1.1", "")


@pytest.mark.parametrize(
    ("damage", "warning"),
    [
        (lambda path: (git("worktree", "lock", path.parent), shutil.rmtree(path.parent)), ""),
        (lambda path: path.unlink(), ""),
        (lambda path: path.write_bytes(b"\0"), "cannot be read"),
        (lambda path: path.write_text(f"<<<<<<< a\n{read(path)}=======\n{PLAN}>>>>>>> b\n"), "merge conflict"),
    ],
)
def test_a_damaged_sibling_still_holds_what_it_committed(cli, trees, project, damage, warning):
    enter = trees("a")
    enter("a")
    cli("claim --owner ann")
    commit()
    enter("main")
    damage(project / "a tree" / "PLAN.md")
    for line in ("next", "claim --owner bob"):
        result = cli(line, "--json")
        assert result.json["id"] == "1.3" and warning in result.err


def test_a_sibling_in_the_middle_of_a_rebase_still_holds_its_work(cli, trees):
    enter = trees("a", "b")
    for name in ("main", "a"):
        enter(name)
        Path("notes").write_text(name)
        commit()
    cli("done 1.1")
    commit()
    assert git("rebase", "main", check=False).returncode and planctl.load().counts.completed == 0
    enter("b")
    assert offered() == ["1.3", "1.4"]


def test_a_bare_repository_a_detached_head_and_an_unrelated_history(cli, trees, project, monkeypatch):
    trees()
    git("clone", "-q", "--bare", ".", "../bare.git")
    for name in ("a tree", "b tree", "c tree"):
        git("worktree", "add", "-q", "--detach", f"../{name}", cwd="../bare.git")
    monkeypatch.chdir("../a tree")
    cli("claim --owner ann")
    monkeypatch.chdir("../b tree")
    git("checkout", "-q", "--orphan", "other")
    Path("PLAN.md").write_text("- [x] Task 1.3: Job 3\n- [x] Task 1.4: Something else\n")
    for is_born in (False, True):
        monkeypatch.chdir("../b tree")
        if is_born:
            commit()
        monkeypatch.chdir("../c tree")
        assert [(row["ref"], row["branch"]) for row in cli("status --json").json["elsewhere"]] == [
            ("1.1", None),
            ("1.3", "other"),
        ]


def test_the_worktrees_of_a_submodule(cli, trees, project, monkeypatch):
    trees()
    git("init", "-q", "../outer")
    git("-c", "protocol.file.allow=always", "submodule", "-q", "add", project / "main", "inner", cwd="../outer")
    monkeypatch.chdir("../outer/inner")
    git("worktree", "add", "-qb", "a", project / "a tree")
    assert cli("claim --owner ann --json").json["id"] == "1.1"
    monkeypatch.chdir(project / "a tree")
    assert cli("claim --owner bob --json").json["id"] == "1.3"


def test_a_hooks_variables_do_not_mislead_it(cli, trees, monkeypatch):
    enter = trees("a")
    cli("claim --owner ann")
    enter("a")
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, "nowhere")
    assert cli("claim --owner bob --json").json["id"] == "1.3"


def test_with_one_worktree_git_is_not_run_and_with_more_it_is_needed(cli, trees, monkeypatch):
    trees()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert (cli("claim --owner ann").err, cli("add Sweep").err) == ("", "")
    git("worktree", "add", "-q", "../a")
    monkeypatch.setenv("PATH", "")
    assert "other worktrees are not counted" in cli("next").err
    assert "--local" in cli("claim --owner bob", code=2).err


@pytest.mark.parametrize("line", ["claim --owner ann", "add Sweep", "phase add Tidy"])
def test_nothing_is_handed_out_if_the_common_folder_cannot_be_written(cli, trees, project, line):
    trees("a")("a")
    (project / "main/.git").chmod(0o555)
    assert "--local" in cli(line, code=2).err and read(Path("PLAN.md")) == PLAN
    cli(line, "--local")
    cli("done 1.4")
    (project / "main/.git").chmod(0o755)


@pytest.mark.parametrize("line", ["claim --owner ann", "add Sweep", "phase add Tidy"])
def test_nothing_is_handed_out_in_a_sandbox_that_hides_the_common_folder(cli, trees, project, line):
    trees("a")("a")
    (project / "main").rename(project / "hidden")
    assert "other worktrees are not counted" in cli("next").err
    assert "--local" in cli(line, code=2).err and read(Path("PLAN.md")) == PLAN
    cli(line, "--local")
    cli("done 1.4")


@pytest.mark.parametrize("is_main", [False, True])
def test_a_worktree_that_the_others_cannot_find_takes_nothing_until_it_is_mended(
    cli, trees, project, monkeypatch, is_main
):
    enter = trees("a", "b")
    if is_main:
        git("init", "-q", "--separate-git-dir", "../store")
    else:
        monkeypatch.chdir((project / "a tree").rename(project / "moved tree"))
    remedy = re.search(r"run: git (.*)\); use --local", cli("claim --owner ann", code=2).err)[1]
    git(*shlex.split(remedy))
    assert cli("claim --owner ann --json").json["id"] == "1.1"
    enter("b")
    assert offered() == ["1.3", "1.4"]


def test_a_git_too_old_to_list_worktrees_with_z(cli, trees, project, monkeypatch):
    enter = trees("a")
    old = project / "bin" / "git"
    old.parent.mkdir()
    old.write_text(f'#!/bin/sh\ncase "$*" in worktree*-z) exit 129;; esac\nexec "{shutil.which("git")}" "$@"\n')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(old.parent))
    enter("a")
    cli("claim --owner ann")
    enter("main")
    assert cli("claim --owner bob --json").json["id"] == "1.3"


@pytest.mark.parametrize("join", ["rebase", "merge"])
def test_a_claim_that_git_has_stashed_for_a_while_still_holds(cli, trees, join):
    enter = trees("a", "b")
    for name in ("main", "a"):
        enter(name)
        Path("notes").write_text(name)
        commit()
    cli("claim --owner ann")
    assert git(join, "--autostash", "main", check=False).returncode and read(Path("PLAN.md")) == PLAN
    enter("b")
    assert offered() == ["1.3", "1.4"]


@pytest.mark.parametrize("label", ["Task {}: ", ""])
@pytest.mark.parametrize(("finished", "left"), [("phase:1", ["Bake"]), ("phase:1 phase:2", [])])
def test_what_a_sibling_has_finished_and_archived_is_not_offered(cli, trees, label, finished, left):
    mix, bake = label.format(1.1), label.format(2.1)
    enter = trees("a", text=f"# Rye\n\n## Phase 1: A\n\n- [ ] {mix}Mix\n\n## Phase 2: B\n\n- [ ] {bake}Bake\n")
    cli(f"done {finished}")
    cli("archive")
    enter("a")
    assert [task.title for task in planctl.load().ready()] == left


def test_a_siblings_archive_of_an_earlier_plan_holds_nothing(cli, trees):
    enter = trees("a")
    cli("done 1.1-1.4")
    cli("archive")
    Path("PLAN.md").write_text(PLAN + "\nAgain.\n")
    enter("a")
    assert offered() == ["1.1", "1.3", "1.4"]


def test_a_claimed_task_with_a_wholly_new_title_is_still_held(cli, trees):
    enter = trees("a")
    cli("claim --owner ann")
    cli("edit 1.1 --title 'Handle null sessions'")
    enter("a")
    assert offered() == ["1.3", "1.4"]
    Path("PLAN.md").write_text("- [ ] Task 1.1: Order flour\n")  # another plan, with the same ids
    assert offered() == ["1.1"]


@pytest.mark.parametrize("command", ["start", "done", "skip --no-log"])
def test_marking_a_task_that_another_worktree_holds_warns(cli, trees, command):
    enter = trees("a")
    cli("claim --owner ann")
    enter("a")
    assert "held by" not in cli(f"{command} 1.3").err
    assert cli(f"{command} 1.1").err.count("1.1 is in progress, held by ann, on branch main") == 1


def test_a_release_sees_the_claims_of_other_worktrees(cli, trees):
    enter = trees("a")
    cli("claim --owner ann --now 2026-03-04T08:00Z")
    enter("a")
    assert "held by ann, on branch main" in cli("release 1.1 --owner bob", code=1).err
    assert "only a release there" in cli("release 1.1").err
    cli("claim --owner bob --steal-after 2h")
    enter("main")
    assert "held by bob, on branch a" in cli("release 1.1 --owner ann", code=1).err
    cli("release 1.1 --owner ann --force")


@pytest.mark.parametrize("line", ["remove 1.3", "phase remove 1 --force", "archive --phase 1 --force"])
def test_removing_what_a_sibling_has_claimed_is_doubtful(cli, trees, line):
    enter = trees("a")
    enter("a")
    cli("claim 1.3 --owner ann")
    enter("main")
    assert "1.3 is in progress, held by ann, on branch a" in cli(f"{line} --strict", code=1).err
    assert read(Path("PLAN.md")) == PLAN
    assert "held by ann" in cli(line).err


def test_saved_state_does_not_point_to_a_siblings_task(cli, trees):
    enter = trees("a")
    enter("a")
    cli("claim --owner ann")
    cli("start 1.2")
    enter("main")
    cli("fresh")
    assert json.loads(read(Path(".devloop/next-action.json")))["next_pending"].startswith("Task 1.3")
    enter("a")
    cli("claim --owner ann")
    enter("main")
    assert "1.3 is in progress, held by ann, on branch a" in cli("resume").out


def test_show_and_status_say_what_became_of_a_task_elsewhere(cli, trees):
    enter = trees("a")
    enter("a")
    cli("block 1.3 --note 'no key'")
    enter("main")
    assert "1.3 is blocked on branch a" in cli("show 1.3").err and not cli("show 1.4").err
    assert re.search(r"Elsewhere: 1.3 is blocked on branch a .*: no key\n", cli("status").out)


def test_a_locked_worktree_that_is_away_gives_a_warning(cli, trees, project):
    trees("a")
    git("worktree", "lock", "../a tree")
    shutil.rmtree(project / "a tree")
    assert "out of reach, so only what it has committed counts" in cli("claim --owner bob").err


@pytest.mark.parametrize(("line", "expected"), [("claim --owner me", "1.4"), ("add Mine", "1.7")])
def test_copies_are_read_before_the_lock_and_those_that_change_are_read_again(
    cli, trees, project, monkeypatch, line, expected
):
    trees("a", "b")
    parse, under_the_lock = siblings.parse_plan, []

    def work_in(name):
        for words in (["claim", "--owner", name], ["add", f"Job of {name}"]):
            assert process(*words, cwd=project / f"{name} tree").returncode == 0

    def parse_and_note(text, origin, *rest):
        is_held = in_parallel(is_busy, [project / "main/.git/planctl"])[0]
        under_the_lock.append((origin.path.parent.name, is_held))
        if len(under_the_lock) == 1:
            work_in("b")
        return parse(text, origin, *rest)

    work_in("a")
    monkeypatch.setattr(siblings, "parse_plan", parse_and_note)
    assert cli(f"{line} --json").json["id"] == expected
    assert under_the_lock == [("a tree", False), ("b tree", True)]


def test_a_claim_waits_out_a_busy_lock(cli, trees, project, monkeypatch):
    trees("a")
    with holding_the_lock(project / "a tree") as worker:
        monkeypatch.setattr("time.sleep", lambda seconds: worker.stdin.closed or worker.communicate("\n"))
        assert cli("claim --owner bob --lock-timeout 0 --wait 60 --json").json["id"] == "1.3"


def test_a_task_and_its_subtasks_have_one_owner_across_worktrees(cli, trees):
    enter = trees("a", text="- [ ] 1.1 A\n  - [ ] 1.1.1 B\n  - [ ] 1.1.2 C\n- [ ] 1.2 D\n")
    cli("claim --owner ann")
    enter("a")
    assert [cli("claim --json --owner", owner).json["id"] for owner in ("bob", "ann")] == ["1.2", "1.1.2"]


def test_tasks_are_matched_as_the_merge_driver_matches_them(cli, trees):
    enter = trees("a", text="## One\n- [ ] Mop the hall\n- [ ] Test\n\n## Two\n- [ ] Test\n- [ ] Sweep\n")
    Path("PLAN.md").write_text(
        "## One\n- [ ] Dust\n- [~] Mop the big hall\n- [ ] Test\n\n## Two\n- [x] Test\n- [x] Buy rye\n"
    )
    enter("a")
    assert [task.ref for task in planctl.load().ready()] == ["@1.2", "@2.2"]


@pytest.mark.parametrize("dialect", every_dialect(), ids=lambda dialect: dialect.name)
def test_two_worktrees_in_every_dialect(cli, trees, dialect):
    enter = trees("a", text=fixture(f"dialects/{dialect.name}.md"), path=dialect.paths[0].replace("*", "rye"))
    total, results = planctl.load().counts.total, []
    for name in ("main", "a"):
        enter(name)
        results.append(
            [cli(f"claim --owner {name} --json", code=None).json.get("line"), cli(f"add {name} --json").json["id"]]
        )
        commit()
    assert all(mine is None or mine != theirs for mine, theirs in zip(*results, strict=True))
    git("merge", "main", "-m", "Both")
    assert {"main", "a"} < {task.title for task in planctl.load().tasks} and planctl.load().counts.total > total


@pytest.mark.parametrize("join", [("merge", "-m", "Join"), ("rebase",)])
def test_worktrees_that_claim_and_add_at_once(trees, project, join):
    names = list("abcd")
    trees(*names, text=numbered_plan(4))

    def work(name):
        lines = (["claim", "--owner", name], ["add", name, "--phase", "1"], ["phase", "add", name])
        results = [json.loads(process(*words, "--json", cwd=project / f"{name} tree").stdout) for words in lines]
        commit(cwd=project / f"{name} tree")
        return [result.get("id") or result["number"] for result in results]

    assert len({name for found in in_parallel(work, names) for name in found}) == 12
    for name in names:
        git(*join, "main", cwd=project / f"{name} tree")
        git("merge", "--ff-only", name)
    plan = planctl.load()
    assert (plan.counts.total, plan.counts.in_progress, len(plan.phases)) == (8, 4, 5)


def test_a_worker_that_is_killed_with_the_lock_blocks_nobody(cli, trees, project):
    trees("a")
    with holding_the_lock(project / "a tree") as worker:
        cli("claim --owner bob --lock-timeout 0.1", code=3)
        os.kill(worker.pid, signal.SIGKILL)
    assert cli("claim --owner bob --json").json["id"] == "1.1"
    assert git("status", "--porcelain", "--ignored").stdout == " M PLAN.md\n"


def test_an_owner_cannot_mark_a_task_that_somebody_else_now_holds(cli, trees, monkeypatch):
    enter = trees("a")
    monkeypatch.setenv("PLANCTL_OWNER", "ann")
    cli("claim --now 2026-03-04T08:00Z")
    assert "held by ann" in cli("done 1.1 --owner bob", code=1).err
    enter("a")
    assert "held by ann, on branch main" in cli("skip 1.1 --owner bob", code=1).err
    assert cli("claim --owner bob --steal-after 2h --json").json["id"] == "1.1"
    assert planctl.load().log[-1].text == "Reassigned Task 1.1 - Job 1 from ann to bob"
    cli("done 1.1 --owner bob")
    enter("main")
    for command in ("done", "start", "block", "skip"):
        assert "by bob, on branch a" in cli(command, "1.1", code=1).err
    cli("done 1.1 --force")


def test_resume_returns_the_owners_own_task(cli, trees):
    enter = trees("a")
    assert [cli("claim --owner ann --resume --json").json[key] for key in ("changed", "changed")] == [True, False]
    enter("a")
    assert cli("claim 1.1 --owner ann --resume --json").json["id"] == "1.1"
    cli("done 1.1")
    assert cli("claim --owner ann --resume --json").json["id"] == "1.2"


def test_renumbering_heeds_a_siblings_claims_and_new_ids(cli, trees):
    enter = trees("a", text=PLAN.replace("1.3", "1.7").replace("1.4", "1.9"))
    enter("a")
    cli("claim 1.9 --owner ann")
    cli("add 'Task 1.3: Theirs'")
    enter("main")
    before = read(Path("PLAN.md"))
    assert "ann" in cli("renumber --strict", code=1).err and read(Path("PLAN.md")) == before
    assert json.loads(cli("renumber --json").out)["renamed"] == {"1.7": "1.4", "1.9": "1.5"}
    assert offered() == ["1.1", "1.4"]


def test_a_claim_waits_only_while_there_is_work_left(cli, trees, monkeypatch):
    trees(text=numbered_plan(2, lambda n: " [depends:1.1]" * (n == 2)))
    cli("claim --owner ann")
    assert cli("claim --owner bob --wait 0.2 --json", code=1).json["work_left"]

    def finish(seconds):
        with planctl.edit(lock_timeout=0) as editor:
            assert editor.set_status("1.1", "completed")

    monkeypatch.setattr("time.sleep", finish)
    assert cli("claim --owner bob --wait 600 --json").json["id"] == "1.2"
    with pytest.raises(planctl.PlanError) as caught:
        planctl.claim("cy", wait=600)
    assert caught.value.data == {"work_left": False}


def test_a_file_that_git_failed_to_give_is_asked_for_again(trees, monkeypatch):
    trees("one")
    worktrees = Worktrees(Path())
    place = worktrees.head, "PLAN.md"
    with monkeypatch.context() as patch:
        patch.setenv("GIT_OBJECT_DIRECTORY", "missing")
        assert worktrees.files([place]) == {place: b""}
    assert worktrees.files([place]) == {place: PLAN.encode()}
