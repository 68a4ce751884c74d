"""The plan that a command means, and what is said when that is in doubt."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

import pytest
from support import files_under, git, read

import planctl

LOANS, FINES = "specs/001-loans/tasks.md", "specs/002-fines/tasks.md"
OLD, NEW = ".kiro/specs/old/tasks.md", ".kiro/specs/new/tasks.md"
ROADMAP, WORKSTREAM = ".planning/ROADMAP.md", ".planning/workstreams/loans/ROADMAP.md"
OPEN, DONE = "## Phase 1: Desk\n\n- [ ] 1.1 Lend\n- [ ] 1.2 Fine\n", "## Phase 1: Desk\n\n- [x] 1.1 Lend\n"


def write(*paths, text=OPEN):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def point_at(feature, project="."):
    write(f"{project}/.specify/feature.json", text=json.dumps({"feature_directory": feature}))


def commit():
    git("add", "-A")
    git("commit", "-qm", "Plans", "--allow-empty")


@pytest.fixture(autouse=True)
def repository(project):
    git("init", "-q", "-b", "main")


@pytest.fixture
def active(project):
    return lambda: planctl.load().path.resolve().relative_to(project).as_posix()


@pytest.mark.parametrize(
    "place", [LOANS, NEW, ROADMAP, "openspec/changes/a/tasks.md", "task_plan.md", "PLAN.md", ".ralph/fix_plan.md"]
)
@pytest.mark.parametrize("outer", [".devloop/plan.md", FINES])
def test_the_nearest_project_wins(cli, active, monkeypatch, place, outer):
    write(outer, f"apps/kiosk/{place}", "apps/kiosk/src/notes.md")
    point_at("specs/002-fines")
    assert active() == outer
    monkeypatch.chdir("apps/kiosk/src")
    assert active() == f"apps/kiosk/{place}"
    cli("done 1.1 --strict")
    assert "[x]" in read(Path("..", place)) and read(Path("../../..", outer)) == OPEN


def test_a_project_with_no_plan_does_not_take_the_roots(cli, project, monkeypatch):
    write(LOANS, "apps/kiosk/.specify/memory/rules.md")
    monkeypatch.chdir("apps/kiosk")
    assert "in the project apps/kiosk" in cli("done 1.1", code=2).err
    cli("init Kiosk")
    assert (project / "apps/kiosk/.devloop/plan.md").exists()


def test_each_project_has_its_own_settings_and_choice(cli, active, monkeypatch):
    write(LOANS, FINES, "app/todo.md", f"app/{NEW}")
    write("app/planctl.toml", text='plan = "todo.md"\n')
    cli("use 001-loans")
    monkeypatch.chdir("app")
    assert active() == "app/todo.md"
    cli("use new")
    assert active() == f"app/{NEW}"


@pytest.mark.parametrize(
    "value", ["specs\\002-fines", "./specs/002-fines/", "{}/specs/002-fines", "C:\\other\\specs\\002-fines"]
)
def test_a_pointer_is_read_however_its_path_is_written(active, project, value):
    write(LOANS)
    write(FINES, text=DONE)
    point_at(value.format(project))
    assert active() == FINES


@pytest.mark.parametrize(
    ("plans", "pointer", "text", "variable", "value"),
    [
        (
            (LOANS, FINES),
            ".specify/feature.json",
            '{"feature_directory": "specs/001-loans"}',
            "SPECIFY_FEATURE_DIRECTORY",
            "specs/002-fines",
        ),
        (
            (".planning/a/task_plan.md", ".planning/b/task_plan.md"),
            ".planning/.active_plan",
            "\ufeffa\r\n",
            "PLAN_ID",
            "b",
        ),
        (
            (WORKSTREAM, ".planning/workstreams/b/ROADMAP.md"),
            ".planning/active-workstream",
            "loans\n",
            "GSD_WORKSTREAM",
            "b",
        ),
        ((WORKSTREAM, ".planning/shop/ROADMAP.md"), ".planning/active-workstream", "loans\n", "GSD_PROJECT", "shop"),
        ((LOANS, f"app/{FINES}"), "app/.specify/rules.md", "", "SPECIFY_INIT_DIR", "app"),
        (("task_plan.md", "app/.planning/a/task_plan.md"), "app/.planning/.active_plan", "a", "PWF_PLAN_ROOT", "app"),
    ],
)
def test_a_tools_variable_outranks_its_file(cli, active, monkeypatch, plans, pointer, text, variable, value):
    write(*plans)
    write(pointer, text=text)
    assert active() == plans[0]
    monkeypatch.setenv(variable, value)
    assert cli("done 1.1 --strict --json").json["path"] == plans[1]
    assert read(Path(plans[0])) == OPEN


def test_a_variable_that_names_nothing_is_an_error_or_a_doubt_as_in_its_tool(cli, monkeypatch):
    write(".planning/a/task_plan.md")
    monkeypatch.setenv("SPECIFY_FEATURE_DIRECTORY", "specs/009-gone")
    cli("done 1.1 --strict")  # it is another project's
    monkeypatch.setenv("PLAN_ID", "gone")
    assert "PLAN_ID names gone" in cli("done 1.2 --strict", code=1).err
    write(LOANS)
    assert "009-gone" in cli("done 1.2", code=2).err


def test_the_newest_folder_is_planning_with_files_last_resort(cli, active):
    write(".planning/a/task_plan.md", ".planning/b/task_plan.md")
    os.utime(".planning/a", (1, 1))
    assert active() == ".planning/b/task_plan.md"
    assert "only newer than" in cli("done 1.1 --strict", code=1).err


def test_a_sessions_own_workstream_outranks_the_shared_one(active, project, monkeypatch):
    write(ROADMAP, WORKSTREAM, ".planning/workstreams/b/ROADMAP.md")
    assert active() == ROADMAP
    write(".planning/active-workstream", text="b")
    key = hashlib.sha1(os.fsencode(project / ".planning")).hexdigest()[:16]
    write(f"tmp/gsd-workstream-sessions/{key}/gsd-session-key-a_1", text="loans\n")
    monkeypatch.setattr(tempfile, "tempdir", str(project / "tmp"))
    monkeypatch.setenv("GSD_SESSION_KEY", "a/1")
    assert active() == WORKSTREAM


@pytest.mark.parametrize(
    ("whole", "part"), [(ROADMAP, WORKSTREAM), ("openspec/changes/a/tasks.md", "openspec/changes/a/server/tasks.md")]
)
def test_a_finished_plan_names_its_unfinished_parts(cli, whole, part):
    write(whole, text=DONE)
    write(part)
    assert part in cli("plans").out
    assert f"{part} is unfinished" in cli("check", code=None).err


@pytest.mark.parametrize(("branch", "folder"), [("002-fines",) * 2, ("001-fines",) * 2, ("ann/002-more", "002-fines")])
def test_a_branch_whose_feature_has_no_plan_gets_no_other(cli, branch, folder):
    write(LOANS, f"specs/{folder}/spec.md")
    git("checkout", "-qb", branch)
    assert "has no plan yet" in cli("claim --owner ann", code=2).err
    assert read(Path(LOANS)) == OPEN


@pytest.mark.parametrize("choose", [lambda cli: cli("use 001-loans"), lambda cli: point_at("specs/001-loans")])
def test_an_old_choice_against_the_branch_is_doubtful(cli, choose):
    write(LOANS, FINES)
    choose(cli)
    git("checkout", "-qb", "002-fines")
    for command in ("done 1.1", "add More", "archive --force", "fresh", "lint --fix"):
        assert LOANS in (said := cli(f"{command} --strict", code=1).err) and "002-fines" in said
    with pytest.raises(planctl.PlanError, match="002-fines"), planctl.edit(strict=True):
        pass
    assert read(Path(LOANS)) == OPEN
    assert "may not be the plan" in cli("done 1.1").err
    cli("done 1.2 --strict --plan 001-loans")
    cli("use 001-loans")  # now it is meant to override the branch
    cli("reopen 1.2 --strict")


@pytest.mark.parametrize("command", ["done 1.1", "add More", "claim --owner ann", "log Hello", "phase add Later"])
def test_a_write_names_its_file_only_among_several(cli, command):
    write(NEW)
    assert NEW not in cli(command).out
    write(NEW)
    write(OLD, text=DONE)
    assert NEW in cli(command).out
    write(NEW)
    assert cli(f"{command} --json").json["path"] == NEW


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_a_plan_that_was_just_finished_is_still_meant(cli, active, is_by_hand):
    write(OLD, text=DONE)
    write(NEW)
    commit()
    write(NEW, text=DONE) if is_by_hand else cli("done 1.1 1.2")
    cli("check")
    commit()
    assert active() == NEW
    write(later := ".kiro/specs/later/tasks.md")
    assert active() == later


@pytest.mark.parametrize("command", ["lint --all", "plans", "next", "status --plan loans"])
def test_a_failure_of_git_is_an_error(cli, monkeypatch, command):
    write(f"app/{LOANS}")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert cli(f"{command} --json", code=2).json["error"] == "git_failed"


def test_linting_no_plan_says_so(cli):
    assert "No plans found" in cli("lint --all").err
    cli("lint --all --strict", code=1)


@pytest.mark.parametrize("place", [".devloop/plan.md", NEW])
def test_a_worktree_names_the_ignored_plan_of_the_main_checkout(cli, project, monkeypatch, place):
    write(".gitignore", text=".devloop/\n.kiro/\ntrees/\n")
    commit()
    write(place)
    git("worktree", "add", "-q", "trees/x")
    monkeypatch.chdir("trees/x")
    assert str(project / place) in cli("next", code=2).err and str(project / place) in cli("plans").err


@pytest.mark.parametrize(
    "place", [NEW, LOANS, "task_plan.md", ".ralph/fix_plan.md", "docs/stories/1.md", ".agent/plans/a.md", "a/todo.md"]
)
@pytest.mark.parametrize("flags", ["", "-f {}"])
def test_archiving_leaves_nothing_of_devloops(cli, project, place, flags):
    write("planctl.toml", text='[plans]\n"*/todo.md" = "kiro"\n')
    write(place)
    before = files_under(project)
    cli("archive --force")
    (archive,) = Path(place).with_name("archive").iterdir()
    assert read(archive).endswith(OPEN) and not Path(place).exists() and not Path(".devloop").exists()
    assert "only archived plans" in cli("next", code=1).err
    cli(f"archive restore {flags.format(place)}")
    assert files_under(project) == before and not archive.parent.exists()


def test_two_stories_that_read_alike_keep_an_archive_each(cli):
    write(*(stories := ["docs/stories/1.md", "docs/stories/2.md"]), text="# Story\n" + OPEN)
    for command in ("archive --force -f", "archive restore -f"):
        for story in stories:
            cli(command, story)
    assert [read(Path(story)) for story in stories] == ["# Story\n" + OPEN] * 2


@pytest.mark.parametrize("how", ["", "--plan old", "*-old.md", ".kiro/specs/old/archive/2026-03-04-old.md"])
def test_a_plan_is_restored_where_it_came_from(cli, how):
    write(OLD, text=DONE)
    write(NEW)
    cli("use new")
    cli("archive --plan old")
    cli(f"archive restore {how}")
    assert (read(Path(OLD)), read(Path(NEW))) == (DONE, OPEN)


def test_a_phase_is_restored_to_its_own_plan_or_not_at_all(cli):
    write(OLD, text=f"{DONE}\n## Phase 2: Shop\n\n- [ ] 2.1 Sell\n")
    write(NEW, text=(other := "## Phase 3: Yard\n\n- [ ] 3.1 Sweep\n"))
    cli("use new")
    cli("archive --plan old")
    cli("archive --plan old --force")
    assert "restore that first" in cli("archive restore old_phase_1*", code=2).err
    cli("archive restore")
    cli("archive restore old_phase_1*")
    assert "1.1 Lend" in read(Path(OLD)) and read(Path(NEW)) == other


def test_an_archive_that_an_earlier_version_made_is_restored(cli):
    write(OLD, text=DONE)
    write(NEW)
    cli("archive --plan old")
    Path(".devloop").mkdir()
    Path(OLD).with_name("archive").rename(".devloop/archive")
    write(OLD, text="# Archived\n\n**Status**: No active plan\n\n## Progress Log\n")
    cli("archive restore .devloop/archive/2026-03-04-old.md")
    assert (read(Path(OLD)), read(Path(NEW))) == (DONE, OPEN)


def test_a_plan_that_is_archived_in_another_worktree_is_not_offered(cli, monkeypatch):
    write(NEW)
    commit()
    git("worktree", "add", "-q", ".git/other")
    cli(f"done 1.1 1.2 -f .git/other/{NEW}")
    monkeypatch.chdir(".git/other")
    cli("archive")
    for _ in ("before it is committed", "and after"):
        cli(f"next -f ../../{NEW}", code=1)
        commit()


@pytest.mark.parametrize("place", [NEW, ".ralph/fix_plan.md", "docs/stories/1.md"])
def test_a_new_task_is_not_merged_into_the_archive(cli, place):
    write(place, text="## Tasks\n\n" + "".join(f"- [x] {n}. Lend the book on shelf {n}\n" for n in range(1, 30)))
    cli("install merge-driver")
    commit()
    git("checkout", "-qb", "other")
    cli("add More")
    commit()
    git("checkout", "-q", "main")
    cli("archive")
    commit()
    assert git("merge", "other", check=False).returncode


@pytest.mark.parametrize(
    ("plan", "record"), [("task_plan.md", ".plan-attestation"), (".planning/a/task_plan.md", ".attestation")]
)
def test_an_edit_to_an_attested_plan_warns(cli, plan, record):
    write(plan)
    write(Path(plan).with_name(record), text=hashlib.sha256(OPEN.encode()).hexdigest() + "\n")
    assert "attested" in cli("done 1.1 --strict", code=1).err and read(Path(plan)) == OPEN
    with planctl.edit() as editor:
        editor.mark("1.1", "completed")
    assert [warning.code for warning in editor.warnings] == ["attested-plan"]
    assert "attested" in cli("done 1.2 --strict").err
    assert not cli("done 1.2").err  # nothing changes


@pytest.mark.parametrize("command", ["plans", "fresh", "archive"])
def test_complete_is_never_said_alone(cli, command):
    write("PLAN.md", text=f"{DONE}- [-] 1.2 Fine\n\n## Success Criteria\n\n- [ ] It works\n")
    said = cli(command, code=None)
    assert "complete, but for 1 skipped task and 1 open criterion" in said.out + said.err
