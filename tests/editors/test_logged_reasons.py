"""What the log says of removals, edits, archives and owners, and that its readers still read it."""

import json

import pytest
from support import NOW, files_under, git, read

import planctl

PLAN = """# Devloop Plan: Garden

## Phase 1: Beds

- [ ] Task 1.1: Dig (twice)
  - [ ] Task 1.1.1: Find a spade
- [ ] Task 1.2: Sow [depends:1.1]
- [ ] Task 1.3: Water

## Phase 2: Shed

- [ ] Task 2.1: Paint
"""
LOG = "\n## Progress Log\n\n- 2026-01-01 08:00: Plan created\n"


@pytest.fixture
def garden(plan):
    plan.write_text(PLAN + LOG)
    return plan


def logged(path):
    return [entry.text for entry in planctl.load(path).log if entry.text != "Plan created"]


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("remove 1.3", ["Removed Task 1.3 - Water"]),
        ("remove 1.3 --no-log", []),
        ("remove 1.3 2.1 --note rain", ["Removed Task 1.3 - Water (rain)", "Removed Task 2.1 - Paint (rain)"]),
        ("edit 1.3 --title Hose", []),
        ("edit 1.3 --title Hose --note quicker", ["Edited Task 1.3 - Hose (quicker)"]),
        ("edit 1.3 --title Water --note quicker", []),
        ("phase remove 2 --force", []),
        ("phase remove 2 --force --note sold", ["Removed Phase 2: Shed (sold)"]),
        ("done 1.3 --owner ann --note wet", ["Completed Task 1.3 - Water by ann (wet)"]),
        ("skip 1.3 --owner ann --force", ["Skipped Task 1.3 - Water by ann"]),
        ("start 1.3", ["Started Task 1.3 - Water"]),
    ],
)
def test_entries(cli, garden, line, entries):
    cli(line)
    assert logged(garden) == entries


def test_only_a_note_starts_a_log(cli, plan):
    plan.write_text(PLAN)
    cli("remove 1.3")
    assert read(plan) == PLAN.replace("- [ ] Task 1.3: Water\n", "")
    cli("remove 2.1 --note sold --no-log", code=2)
    cli("remove 2.1 --note sold")
    assert logged(plan) == ["Removed Task 2.1 - Paint (sold)"]


def test_several_tasks_go_together_or_not_at_all(cli, garden):
    assert cli("remove 1.3 1.1 --json", code=1).json["error"] == "has_dependents"
    cli("remove 1.3 9.9", code=2)
    assert read(garden) == PLAN + LOG
    result = cli("remove 1.1 1.1.1 1.2 --json").json
    assert (result["id"], [task["id"] for task in result["tasks"]]) == ("1.1", ["1.1", "1.1.1", "1.2"])
    assert [task.id for task in planctl.load(garden).tasks] == ["1.3", "2.1"]


@pytest.mark.parametrize("given", [{"task": "1.3"}, {"task": ["1.3"]}, {"tasks": ["1.3"]}])
def test_a_step_takes_one_task_or_a_list(cli, garden, given):
    cli("apply -", stdin=json.dumps([{"op": "remove", "note": "rain", **given}]).encode())
    assert logged(garden) == ["Removed Task 1.3 - Water (rain)"]


def test_remove_task_logs_only_a_note():
    editor = planctl.PlanEditor(PLAN + LOG, now=NOW)
    editor.remove_task("1.3")
    editor.remove_task("2.1", note="sold")
    editor.remove_tasks(["1.2"])
    assert [entry.text for entry in editor.plan.log[1:]] == [
        "Removed Task 2.1 - Paint (sold)",
        "Removed Task 1.2 - Sow",
    ]


@pytest.mark.parametrize("owner", ["", "ann", "Ann (night shift)"])
def test_a_blocked_tasks_reason_is_the_note_alone(cli, garden, monkeypatch, owner):
    monkeypatch.setenv("PLANCTL_OWNER", owner)
    cli("block 1.3")
    cli("block 1.1 --note 'frost (hard)'")
    assert [task["reason"] for task in cli("status --json").json["blocked"]] == ["frost (hard)", None]
    assert not cli("block 1.1 --note 'frost (hard)' --owner bob --json").json["changed"]
    assert len(cli("show 1.1 --json").json["log"]) == 1


def test_an_archived_phase_has_its_note_and_comes_back(cli, garden):
    cli("archive --phase 2 --force --note sold")
    assert logged(garden)[0].startswith("Archived Phase 2: Shed") and logged(garden)[0].endswith(".md (sold)")
    cli("archive restore")
    assert read(garden).startswith(PLAN)


@pytest.mark.parametrize("name", [".devloop/plan.md", "specs/001-garden/tasks.md"])
def test_an_archived_plan_takes_its_note_with_it(cli, project, name):
    (path := project / name).parent.mkdir(parents=True)
    path.write_text(PLAN + LOG)
    cli("archive --force --note", "moved\n- [ ] house")
    assert all(b"(moved" in data for data in files_under(project).values())
    cli("archive restore")
    assert logged(path) == ["Archived the plan (moved\n- [ ] house)"]
    assert planctl.load(path).counts.total == 5


@pytest.mark.parametrize("name", [".devloop/plan.md", "specs/001-garden/tasks.md"])
@pytest.mark.parametrize("line", ["archive", "archive --phase 2", "phase remove 2", "remove 1.3 2.1"])
def test_diff_takes_the_note_as_the_reason(cli, project, name, line):
    (path := project / name).parent.mkdir(parents=True)
    path.write_text(PLAN + LOG)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Plan")
    cli(line, "--force", "--note", "we moved house")
    assert {change["reason"] for change in cli("diff --check --json").json["changes"]} == {"we moved house"}
