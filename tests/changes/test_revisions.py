"""`planctl diff` in a repository."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, WATER, brief, commit, garden, ticked, write
from support import PLANCTL, git

import planctl

SPEC = "specs/a/tasks.md"
TASKS = "- [ ] T001 Dig\n- [ ] T002 Sow\n"


@pytest.fixture
def diff(cli):
    return lambda arguments="": brief(cli(f"diff --json {arguments}").json["changes"])


def test_revisions_are_as_in_git_diff(diff):
    commit({PLAN: garden(DIG)})
    git("switch", "-qc", "side")
    commit({PLAN: garden(DIG, SOW)}, "Plan the sowing")
    git("switch", "-q", "main")
    commit({PLAN: garden(DIG, WATER)})
    write({PLAN: garden(DIG, WATER, "[ ] 1.4 Hoe")})
    git("add", PLAN)
    write({PLAN: garden(DIG, WATER, "[ ] 1.4 Hoe", "[ ] 1.5 Pick")})
    assert diff() == ["added 1.4", "added 1.5"]
    assert diff("--staged") == ["added 1.4"]
    assert diff("--staged HEAD~") == ["added 1.3", "added 1.4"]
    assert diff("HEAD~") == diff("--merge-base side") == diff("HEAD~^{tree}") == ["added 1.3", "added 1.4", "added 1.5"]
    assert diff("main side") == diff("..side") == ["removed 1.3 dropped", "added 1.2"]
    assert diff("main...side") == diff("--merge-base main side") == diff("side^!") == ["added 1.2"]
    assert diff("side^-") == diff("side^-1") == ["added 1.2"]
    assert diff("side~ ':/Plan the sowing'") == ["added 1.2"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("nowhere", "bad_revision", '"nowhere"'),
        ("HEAD...nowhere", "bad_revision", '"nowhere"'),
        ("-- --output=x", "bad_revision", '"--output=x"'),
        ("'@{upstream}'", "git_failed", "upstream"),
        (PLAN, "bad_revision", "with -f"),
        ("a b c", "usage", "two revisions"),
        ("--staged HEAD HEAD", "usage", "--staged"),
        ("--merge-base", "usage", "--merge-base"),
        ("--files a.md", "usage", "OLD and NEW"),
        (f"--files {PLAN} b.md", "no_file", "b.md"),
        ("-f b.md", "no_plan", "b.md"),
        ("--plan b", "no_plan", '"b"'),
    ],
)
def test_bad_arguments(cli, arguments, code, said):
    commit({PLAN: garden(DIG)})
    failure = cli(f"diff --json {arguments}", code=2).json
    assert failure["error"] == code and said in failure["message"]
    assert not Path("x").exists()


def test_a_revision_may_start_with_a_hyphen(diff):
    git("update-ref", "refs/tags/-old", commit({PLAN: garden(DIG)}))
    commit({PLAN: garden(DIG, SOW)})
    assert diff("-- -old") == diff("-- -old...HEAD") == ["added 1.2"]


def test_outside_a_repository_and_before_the_first_commit(cli, diff):
    write({PLAN: garden(DIG)})
    assert cli("diff --json", code=2).json["error"] == "no_repository"
    git("init", "-q")
    assert (diff(), diff("--staged")) == (["added 1.1"], [])


def test_two_files_need_no_git_and_share_a_dialect(cli, diff):
    write({"saved.txt": "- [-] 1. Dig\n", ".kiro/specs/a/tasks.md": "- [x] 1. Dig\n"})
    (change,) = cli("diff --json --files saved.txt .kiro/specs/a/tasks.md").json["changes"]
    assert (change["path"], change["before"], change["concern"]) == (".kiro/specs/a/tasks.md", "in_progress", None)
    assert cli("diff --check --files - saved.txt", stdin=b"- [ ] 1. Dig\n", code=1)


def test_check_and_strict(cli):
    commit({PLAN: garden(DIG, ticked(SOW))})
    for text, codes in [
        (garden(DIG, ticked(SOW), WATER), (0, 0, 0)),
        (garden(DIG, SOW), (0, 0, 1)),
        (garden(ticked(SOW)), (0, 1, 1)),
        (garden(ticked(SOW), log=["1.1 was dug last year"]), (0, 0, 1)),
    ]:
        write({PLAN: text})
        assert tuple(cli(f"diff {flags}", code=None).code for flags in ("", "--check", "--check --strict")) == codes


def test_every_plan_on_either_side_unless_one_is_named(diff, monkeypatch):
    commit({PLAN: garden(DIG), SPEC: TASKS, "notes.md": "- [ ] Call\n"})
    write({PLAN: garden(DIG, WATER), SPEC: None, "fix_plan.md": "- [ ] Hoe\n", "notes.md": ""})
    gone = ["removed T001 dropped", "removed T002 dropped"]
    assert diff() == ["added 1.3", "added @0.1", *gone]
    assert diff("--plan a") == diff(f"-f {SPEC}") == gone
    assert diff("-f notes.md") == ["removed @0.1 dropped"]
    monkeypatch.chdir(".devloop")
    assert diff("-f plan.md") == diff("--plan Garden") == ["added 1.3"]
    assert planctl.diff_revisions(path="plan.md").changes[0].path == PLAN


def test_a_plan_that_only_the_old_settings_name_is_covered(diff):
    commit({"planctl.toml": '[plans]\n"jobs.txt" = "devloop"\n', "jobs.txt": "- [ ] Dig\n- [ ] Sow\n"})
    write({"planctl.toml": "", "jobs.txt": "- [ ] Dig\n"})
    assert diff() == ["removed @0.2 dropped"]


def test_a_plan_that_is_a_link(diff):
    os.symlink("jobs.md", "PLAN.md")
    commit({"jobs.md": garden(DIG, SOW)})
    write({"jobs.md": garden(DIG)})
    assert diff() == diff("-f PLAN.md") == ["removed 1.2 dropped"]


def test_a_plan_that_git_ignores_is_said_to_be(cli):
    commit({".gitignore": ".devloop\n", PLAN: garden(DIG)})
    assert f"git ignores {PLAN}" in cli("diff").err


def test_a_renamed_plan_is_followed_though_it_is_not_staged(diff):
    commit({SPEC: TASKS})
    write({SPEC: None, "specs/b/tasks.md": TASKS.replace("[ ] T001", "[~] T001"), "fix_plan.md": "- [ ] Hoe\n"})
    assert diff("--plan b") == diff(f"-f {SPEC}") == ["status T001"]


def test_a_plan_that_is_put_out_of_sight_is_archived(diff):
    commit({SPEC: TASKS})
    write({SPEC: None, "old/a.md": TASKS.replace("[ ] T001", "[-] T001")})
    assert diff() == ["status T001 waived", "archived T001", "archived T002 dropped"]


@pytest.mark.parametrize("what", ["--phase 1", ""])
def test_planctls_own_archives(cli, diff, what):
    commit({PLAN: garden(DIG, SOW)})
    cli("done 1.1")
    cli(f"archive --force {what}")
    assert diff() == ["status 1.1 no-work", "archived 1.1", "archived 1.2 dropped"]


def test_a_task_that_went_to_another_plan_is_not_dropped_from_the_named_one(diff):
    commit({PLAN: garden(DIG, SOW), SPEC: "- [ ] T001 Hoe\n"})
    write({PLAN: garden(DIG), SPEC: "- [ ] T001 Hoe\n- [ ] T002 Sow broad beans\n"})
    assert diff(f"-f {PLAN}") == ["removed 1.2"]


def test_a_side_that_cannot_be_read_is_named(cli):
    commit({PLAN: b"- [ ] a\0"})
    commit({PLAN: garden(DIG).encode("utf-16")})
    assert f"HEAD~:{PLAN}: " in cli("diff HEAD~", code=2).err
    write({PLAN: garden(DIG)})
    assert cli("diff").out == "No task changed.\n"
    write({PLAN: b"\0"})
    assert cli("diff", code=2).err.startswith(f"{PLAN}: error: ")


def test_shallow_and_partial_clones(cli, diff, project, monkeypatch):
    origin = project / "origin"
    origin.mkdir()
    monkeypatch.chdir(origin)
    commit({PLAN: garden(DIG, SOW)})
    commit({PLAN: garden(DIG)})
    git("config", "uploadpack.allowFilter", "true")
    for name, flag in (("shallow", "--depth=1"), ("partial", "--filter=blob:none"), ("cut", "--filter=blob:none")):
        git("clone", "-q", flag, origin.as_uri(), project / name)
    monkeypatch.chdir(project / "shallow")
    assert "shallow" in cli("diff HEAD~", code=2).err
    assert "shallow" in (found := cli("history --json")).err and found.json == []
    monkeypatch.chdir(project / "partial")
    assert diff("HEAD~") == ["removed 1.2 dropped"]
    monkeypatch.chdir(project / "cut")
    origin.rename(project / "gone")
    assert f"HEAD~:{PLAN}: " in cli("diff HEAD~", code=2).err


def test_staged_sees_what_a_hook_of_commit_all_is_committing(project):
    commit({PLAN: garden(DIG, SOW)})
    write({".git/hooks/pre-commit": f"#!/bin/sh\n{shlex.join(PLANCTL)} diff --staged --check\n", PLAN: garden(DIG)})
    os.chmod(".git/hooks/pre-commit", 0o755)
    assert "dropped" in git("commit", "-am", "Tidy", check=False).stderr
    assert git("rev-list", "--count", "HEAD").stdout == "1\n"


def test_a_trailer_is_the_reason_for_its_own_commits_changes(cli):
    start = commit({PLAN: garden(DIG, SOW, WATER, "[ ] 1.4 Hoe all weeds", "[ ] 1.5 Pick")})
    commit({PLAN: garden(SOW + " early", WATER, "[ ] 1.4 Hoe all weeds", "[ ] 1.5 Pick")})
    commit({PLAN: garden(WATER, "[ ] 1.4 Hoe weeds", "[ ] 1.5 Pick")}, "Trim\n\nplan-reason: too\n late")
    commit({PLAN: garden("[x] 1.4 Hoe weeds", "[ ] 1.5 Pick")}, "Trim more")
    write({PLAN: garden("[x] 1.4 Hoe weeds")})
    found = cli(f"diff --json {start}").json
    reasons = {change["ref"]: change["reason"] for change in found["changes"] if change["concern"]}
    assert reasons == {"1.1": None, "1.2": "too late", "1.3": None, "1.4": "too late", "1.5": None}
    assert found["concerns"] == 3


# ---- no-work

TICKED = {PLAN: garden(ticked(DIG), SOW)}
STARTED = {PLAN: garden(DIG.replace("[ ]", "[~]"), SOW)}
CODE = {"dig.py": "deep"}


@pytest.mark.parametrize(
    ("commits", "beside_the_tick", "is_idle"),
    [
        ([], {}, True),
        ([], CODE, False),
        ([], {"new.py": ""}, False),
        ([], {"fix_plan.md": "- [ ] Hoe\n"}, False),
        ([], {SPEC: TASKS + "- [ ] T003 Hoe\n"}, True),
        ([], {".devloop/next-action.json": "{}"}, True),
        ([], {"docs/plans/design.md": "Wider beds"}, False),
        ([CODE], {}, False),
        ([CODE, {SPEC: TASKS + "- [ ] T003 Hoe\n"}], {}, False),
        ([CODE | {PLAN: garden(DIG, SOW, log=["Rain"])}], {}, True),
        ([CODE | STARTED], {}, False),
        ([STARTED], {}, True),
        ([STARTED, CODE | {PLAN: STARTED[PLAN] + "\n"}], {}, True),
    ],
)
def test_no_work(cli, commits, beside_the_tick, is_idle):
    for files in [{PLAN: garden(DIG, SOW), SPEC: TASKS, "dig.py": "", "docs/plans/design.md": "Beds"}, *commits]:
        commit(files)
    write(TICKED | beside_the_tick)
    expected = "status 1.1" + " no-work" * is_idle
    assert brief(planctl.diff_revisions(path=PLAN).changes) == [expected]
    commit()
    assert brief(planctl.diff_revisions("HEAD^!", path=PLAN).changes) == [expected]
    assert brief(planctl.history()[0].changes) == [expected]


def test_no_work_looks_through_a_merge(diff):
    commit({PLAN: garden(DIG, SOW)})
    git("switch", "-qc", "side")
    commit(TICKED | CODE)
    git("switch", "-q", "main")
    git("merge", "--no-ff", "side")
    write({PLAN: garden(ticked(DIG), ticked(SOW))})
    assert diff() == ["status 1.2 no-work"]


def test_what_needs_no_work(diff):
    text = "- [ ] T001 [P] **Run** it\n- [ ] T002 Checkout page\n\n## Verification\n\n- [ ] T003 Taste\n"
    commit({SPEC: text + "\n## Success Criteria\n\n- [ ] Tasty\n"})
    write({SPEC: Path(SPEC).read_text().replace("[ ]", "[x]")})
    assert diff() == ["status T001", "status T002 no-work", "status T003", "status @c.1"]


def test_the_note_of_done_is_a_reason_only_for_no_work(cli):
    commit({PLAN: garden(DIG, SOW)})
    cli("edit 1.2 --title 'Sow beans'")
    cli("done 1.1 1.2 --note 'by hand'")
    found = [(c["concern"], c["reason"]) for c in cli("diff --json").json["changes"] if c["concern"]]
    assert found == [("no-work", "by hand"), ("rewritten", None)]


def test_a_users_git_settings_change_nothing(diff, monkeypatch):
    commit({PLAN: garden(DIG, SOW)})
    commit(TICKED)
    settings = {"log.showRoot": "false", "color.ui": "always", "diff.renames": "copies", "log.diffMerges": "cc"}
    for key, value in (settings | {"core.abbrev": "5", "diff.autoRefreshIndex": "false"}).items():
        git("config", key, value)
    assert [brief(entry.changes) for entry in planctl.history()] == [["status 1.1 no-work"], ["added 1.1", "added 1.2"]]


def test_git_is_left_running_by_nothing(project, monkeypatch):
    commit({PLAN: garden(DIG)})
    started, real = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(real(*a, **k)) or started[-1])
    with pytest.raises(planctl.PlanError):
        planctl.diff_revisions("nowhere")
    assert started and all(process.returncode is not None for process in started)


def test_a_loose_plan_is_covered_if_either_side_has_a_task(diff):
    commit({"TODO.md": TASKS, "docs/test-plan.md": "## Success Criteria\n- [ ] It grows\n", "skills/todo.md": TASKS})
    git("rm", "-q", "docs/test-plan.md", "skills/todo.md")
    write({"TODO.md": "Nothing is left.\n"})
    assert diff() == ["removed T001 dropped", "removed T002 dropped"]
