"""`plans`, `status` and `tasks`, where a repository has many plans."""

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from rich.cells import cell_len
from support import NOW, git
from terminal import run_on_terminal

OPEN, DONE = "- [ ] T001 Mix\n", "- [x] T001 Mix\n"


def write(path, text=OPEN, days_ago=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    if days_ago is not None:
        os.utime(path, ((NOW - timedelta(days_ago)).timestamp(),) * 2)


def commit(days_ago):
    git("add", ".")
    git("commit", "-qm", "Plans", env=os.environ | {"GIT_COMMITTER_DATE": (NOW - timedelta(days_ago)).isoformat()})


def screen_of(line, columns, code=0):
    exit_code, screen = run_on_terminal([*line.split(), "--now", NOW.isoformat()], COLUMNS=str(columns), NO_COLOR="1")
    assert exit_code == code
    return re.sub(r"\x1b\[[\d;]*m", "", screen).splitlines()


@pytest.fixture(autouse=True)
def repository(project):
    git("init", "-q", "-b", "main")


def test_changed_is_the_last_commit_or_newer_work(cli):
    def ages():
        rows = cli("plans --json").json
        return {row["path"]: (NOW - datetime.fromisoformat(row["changed"]).astimezone(UTC)).days for row in rows}

    write("a é/TODO.md", days_ago=30)
    assert ages() == {"a é/TODO.md": 30}
    write("b/TODO.md")
    write("c/TODO.md")
    commit(9)
    write("b/TODO.md", DONE)
    commit(5)
    write("c/TODO.md", DONE, days_ago=2)
    write("d/TODO.md", days_ago=1)
    write("a é/TODO.md", days_ago=0)  # as a checkout would
    assert ages() == {"a é/TODO.md": 9, "b/TODO.md": 5, "c/TODO.md": 2, "d/TODO.md": 1}
    assert [row["path"] for row in cli("plans --open --json").json] == ["a é/TODO.md", "d/TODO.md"]


@pytest.fixture
def several():
    write(
        "specs/001-rye/tasks.md", "# Rye 黑麦面包, and a very long way of saying so\n" + DONE + "- [ ] T002 Bake\n", 40
    )
    write("specs/002-buns/tasks.md", "# Sticky buns\n- [ ] T001 " + "Roll " * 40 + "\n", 3)
    write("specs/003-tarts/tasks.md", "# Tarts\n" + DONE, 1)
    write("specs/archive/000-old/tasks.md", "# Old\n" + DONE, 0)


@pytest.mark.parametrize("columns", [20, 40, 60, 100])
def test_a_terminal_gets_one_line_a_plan(several, columns):
    write("WORK.md", "")
    heading, buns, rye, counts, work = screen_of("plans", columns)
    assert max(map(cell_len, (heading, buns, rye))) <= columns
    assert re.match(r"Stic.* 0/1 +3d", buns) and re.match(r"Rye.* 1/2 +1mo", rye)
    assert ("T002: Bake" in rye) == (columns >= 40)
    assert counts == "+ 1 finished plan and 1 archived plan; see --all." and "WORK.md" in work


def test_all_shows_finished_and_archived_plans_last(several):
    assert [line.split()[0] for line in screen_of("plans --all", 80)] == ["PLAN", "Sticky", "Rye", "Tarts", "Old"]


def test_status_shows_the_plans_to_choose_from(cli, several):
    _, buns, rye, error = screen_of("status", 100, code=2)
    assert "Sticky buns" in buns and "Rye" in rye and error.endswith("`planctl use NAME`")
    assert "1/2" in cli("status", code=2).out and cli("status --short", code=2).out == ""
    assert cli("status --json", code=2).json["plans"] == ["specs/001-rye/tasks.md", "specs/002-buns/tasks.md"]


def test_a_unique_prefix_names_a_plan(cli, several):
    for prefix in ("002", "STICK", "specs/002"):
        assert cli("status --json --plan", prefix).json["path"] == "specs/002-buns/tasks.md"
    assert cli("use t --json").json["path"] == "specs/003-tarts/tasks.md"
    assert len(cli("use 00 --json", code=2).json["plans"]) == 3
    write("specs/002/tasks.md")
    assert cli("use 002 --json").json["path"] == "specs/002/tasks.md"


@pytest.mark.parametrize("command", ["next", "next --plan rye", "next --plan scones"])
def test_an_error_lists_ten_plans_one_a_line(cli, command):
    for number in range(12):
        write(f"specs/rye-{number:02}/tasks.md")
    _, *lines, more = cli(command, code=2).err.splitlines()
    assert lines == [f"  specs/rye-{number:02}/tasks.md" for number in range(10)] and "2 more" in more


def test_status_says_that_there_are_only_archived_plans(cli):
    write("openspec/changes/archive/rye/tasks.md", DONE)
    assert "only archived plans" in cli("status", code=2).err
    assert cli("check", code=2).json["error"] == "no_plan"
    assert "1 archived plan" in cli("plans").err


@pytest.mark.parametrize(("path", "dialect"), [("specs/rye/tasks.md", "speckit"), (".kiro/specs/rye/tasks.md", "kiro")])
@pytest.mark.parametrize("choose", [False, True])
def test_a_plan_that_planctl_archived_is_listed_and_is_not_complete(cli, path, dialect, choose):
    write(path, "# Rye\n" + DONE)
    if choose:
        cli("use rye")
    cli("archive")
    (row,) = cli("plans --all --json").json
    assert (row["name"], row["dialect"], row["archived"], row["counts"]["completed"]) == ("Rye", dialect, True, 1)
    assert cli("plans --json").json == [] and "archived" in cli("status").err
    assert cli("check", code=1).json["total"] == cli("check -f", path, code=1).json["total"] == 0
    cli("add Bake", code=2)


@pytest.fixture
def staffed():
    text = "## Phase 1: Dough\n- [x] 1.1 Mix\n- [~] 1.2 Knead [owner:ann]\n- [!] 1.3 Prove [owner:bob]\n"
    write("PLAN.md", text + "- [ ] 1.4 Shape\n  - In a Tin\n- [-] 1.5 Glaze\n\n## Success Criteria\n- [ ] It rises\n")
    write("TODO.md", "- [ ] Buy tins\n")
    write("docs/plans/completed/old.md")


@pytest.mark.parametrize(
    ("flags", "titles"),
    [
        ("", "Mix Knead Prove Shape Glaze"),
        ("--status open", "Knead Prove Shape"),
        ("--status blocked,completed", "Mix Prove"),
        ("--owner ann", "Knead"),
        ("--match tin", "Shape"),
        ("--match KNE --status open", "Knead"),
        ("--criteria", "It rises"),
        ("--criteria --status completed", ""),
        ("--all --match tin", "Shape Buy tins"),
        ("--all --phase 1 --ready", "Shape"),
    ],
)
def test_tasks_are_filtered(cli, staffed, monkeypatch, flags, titles):
    monkeypatch.setenv("PLANCTL_OWNER", "bob")
    assert " ".join(task["title"] for task in cli(f"tasks --json {flags}").json) == titles


def test_the_tasks_of_all_plans_have_their_paths(cli, staffed):
    assert [task["path"] for task in cli("tasks --all --ready --json").json] == ["PLAN.md", "TODO.md"]
    assert "path" not in cli("tasks --json").json[0]
    assert cli("tasks --all").out.splitlines()[-1].startswith("TODO.md")
    assert cli("tasks --all --format csv").out.splitlines()[-1].endswith(",TODO.md")
    assert re.search(r"(?s)PLAN.md.*Knead.*TODO.md.*Buy tins", run_on_terminal(["tasks", "--all"])[1])
    assert "It rises" in run_on_terminal(["tasks", "--criteria"])[1]


@pytest.mark.parametrize("flags", ["--status open,shut", "--all -f PLAN.md", "--criteria --ready"])
def test_tasks_refuses_what_makes_no_sense(cli, staffed, flags):
    assert cli(f"tasks --json {flags}", code=2).json["error"] == "usage"
