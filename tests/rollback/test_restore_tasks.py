"""`undo TASK... --to REV`."""

import json

import pytest
from support import fixture, git, read

import planctl

DIG = "- [ ] Task 1.1: Dig the bed\n  - Two spades deep\n"
SPADE = "  - [ ] Task 1.2.1: Buy good seed\n"
SOW = f"- [ ] Task 1.2: Sow the beans [depends:1.1]\n  - In two rows\n{SPADE}  - [ ] Task 1.2.2: Mark the rows\n"
WATER = "- [ ] Task 1.3: Water twice daily\n"
PAINT = "- [ ] Task 2.1: Paint the door\n"
SHED = f"## Phase 2: Shed\n\n**Goal**: Dry tools\n\n{PAINT}\n- [ ] Task 2.2: Oil each hinge\n\n"
CRITERIA = "## Success Criteria\n\n- [ ] Beans by late June\n- [ ] No slugs\n"
PLAN = f"# Devloop Plan: Garden\n\n## Phase 1: Beds\n\n{DIG}{SOW}{WATER}\n{SHED}{CRITERIA}"


@pytest.fixture
def garden(plan):
    plan.write_text(PLAN)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Plan")
    return plan


def edited(*pairs):
    text = PLAN
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("tasks", "changes"),
    [
        ("1.1", (DIG, "")),
        ("1.2", (SOW, "")),
        ("1.3", (WATER, "")),
        ("1.2.1", (SPADE, "")),
        ("2.1", (f"{PAINT}\n", "")),
        ("1.3 1.1 1.2", (f"{DIG}{SOW}{WATER}\n", "")),
        ("1.1-1.3", (DIG, "", WATER, "")),
        ("phase:2", (SHED, "")),
        ("1.1", (DIG, "- [x] Task 1.1: Dig the bed a bit\n")),
        ("1.2", ("  - In two rows\n", "", "[ ] Task 1.2:", "[-] Task 1.2:", " [depends:1.1]", "")),
        ("1.2 1.2.1", ("  - In two rows\n", "", "[ ] Task 1.2.1", "[x] Task 1.2.1")),
        ("1.2 1.2.1", ("  - In two rows\n", "", SPADE, "")),
        ("1.1", (DIG, "", SOW, SOW + DIG)),
        ("1.2", (DIG, "", SOW, SOW + DIG)),
        ("1.2", (SOW, "", PAINT, PAINT + SOW)),
        ("1.2.1", (SPADE, "", WATER, WATER + SPADE.lstrip())),
        ("1.3", (WATER, f"  {WATER}")),
        ("1.3", (WATER, f"<!-- {WATER.strip()} -->\n")),
        ("1.3", (WATER, f"```\n{WATER}```\n")),
        ("1.3", ("[ ] Task 1.3", "Task 1.3")),
        ("2.3", ("Task 2.2", "Task 2.3")),
        ("'Beans by late June'", ("by late June", "by June")),
        ("'No slugs'", ("- [ ] No slugs\n", "")),
        ("'No slugs' 'Beans by late June'", (f"\n{CRITERIA}", "")),
    ],
)
def test_the_tasks_come_back_byte_for_byte(cli, garden, tasks, changes, newline):
    garden.write_bytes(damaged := edited(*changes).replace("\n", newline).encode())
    cli(f"undo {tasks} --to HEAD")
    assert read(garden) == PLAN.replace("\n", newline)
    assert not cli(f"undo {tasks.replace('2.3', '2.2')} --to HEAD --json").json["changed"]
    cli("undo")
    assert garden.read_bytes() == damaged


@pytest.mark.parametrize(
    ("tasks", "damage", "others"),
    [
        ("1.3", (WATER, ""), ("[ ] Task 1.1", "[x] Task 1.1", "Mark the rows\n", "Mark the rows\n    - With string\n")),
        ("1.2", ("Sow the beans", "Sow the"), ("[ ] Task 1.2.1", "[x] Task 1.2.1")),
        ("1.2", ("Sow the beans", "Sow the"), (SPADE, "")),
        ("1.3", (WATER, ""), (DIG, "", PAINT, PAINT + DIG)),
        ("1.3", (WATER, ""), ("Phase 1: Beds", "Phase 1: Raised beds")),
        (
            "2.1",
            ("## Phase 2: Shed\n\n**Goal**: Dry tools\n\n" + PAINT + "\n", ""),
            ("- [ ] Task 2.2: Oil each hinge\n\n", ""),
        ),
        (
            "1.2.2",
            ("- [ ] Task 1.2: Sow the beans [depends:1.1]\n  - In two rows\n  - [ ] Task 1.2.2: Mark the rows\n", ""),
            (SPADE, ""),
        ),
        ("1.2", (SOW.replace(":1.1", ":1.7"), ""), ("Task 1.1", "Task 1.7", ":1.1", ":1.7")),
    ],
)
def test_nothing_else_changes(cli, garden, tasks, damage, others):
    garden.write_text(edited(*others, *damage))
    cli(f"undo {tasks} --to HEAD")
    assert read(garden) == edited(*others)


def test_a_task_whose_id_is_taken_gets_a_free_one(cli, garden):
    garden.write_text(edited(WATER, "- [x] Task 1.3: Admire it\n"))
    assert "comes back as 1.4" in cli("undo 1.3 --to HEAD").err
    assert read(garden) == edited(WATER, WATER.replace("1.3", "1.4") + "- [x] Task 1.3: Admire it\n")


def test_a_renamed_plan_is_followed(garden, project):
    garden.unlink()
    (moved := project / "PLAN.md").write_text(edited(WATER, ""))
    assert [task.id for task in planctl.restore_tasks("1.3", "HEAD", moved)] == ["1.3"]
    assert read(moved) == PLAN


def test_it_is_a_step_of_apply(cli, garden):
    garden.write_text(edited(WATER, ""))
    steps = [{"op": "undo", "tasks": "1.3", "to": "HEAD", "as": "water"}, {"op": "start", "tasks": "$water"}]
    cli("apply -", stdin=json.dumps(steps).encode())
    assert read(garden) == edited("[ ] Task 1.3", "[~] Task 1.3")


@pytest.mark.parametrize(
    ("line", "code", "error"),
    [
        ("undo 1.3", 2, "usage"),
        ("undo --to HEAD", 2, "usage"),
        ("undo 1.3 --to HEAD --list", 2, "usage"),
        ("undo 1.3 --to nowhere", 2, "bad_revision"),
        ("undo 1.3 9.9 --to HEAD", 2, "no_match"),
        ("undo 1.3 Weed --to HEAD", 2, "no_match"),
        ("undo 1.3 2.1 --to HEAD", 1, "exists"),
    ],
)
def test_a_refusal_writes_nothing(cli, garden, line, code, error):
    for step in ("done 1.3", "add Weed --phase 1", "archive --phase 2 --force"):
        cli(step)
    text = read(garden)
    assert cli(line, "--json", code=code).json["error"] == error
    assert read(garden) == text


@pytest.mark.parametrize("form", ["bullets", "headings", "rows", "todos"])
def test_tasks_with_no_checkbox(cli, garden, form):
    garden.write_text(text := fixture(f"task_forms/{form}.md"))
    git("commit", "-qam", "Another form")
    flags = "--dialect cursor" if form == "todos" else "--dialect headings"
    cli(f"done 2 --no-log {flags}")
    cli(f"remove 1 4 --force {flags}")
    cli(f"undo 1 2 4 --to HEAD {flags}")
    assert read(garden) == text


def test_the_text_that_remove_left_is_not_doubled(cli, garden):
    text = "# Plan\n\n### Task 1: Dig\n\n- [ ] Mark it out\n\n```\nmark\n```\n\n- [ ] Turn it over\n\nRun: `dig`\n"
    garden.write_text(text)
    git("commit", "-qam", "Steps")
    cli("remove 'Mark it out' --dialect headings")
    cli("undo 'Mark it out' --to HEAD --dialect headings")
    assert read(garden) == text
