"""A clean merge changes no meaning, and ordinary changes merge cleanly."""

import json
import os
from pathlib import Path

import pytest
from support import NOW, git

import planctl
from planctl import PlanEditor, merge_text

PLAN = """# Bakery

## Phase 1: Oven

- [ ] Task 1.1: Bake bread
- [ ] Task 1.2: Knead dough

## Phase 2: Shop

- [ ] Task 2.1: Sell cakes
- [ ] Task 2.2: Wrap pies

## Phase 3: Close

- [ ] Task 3.1: Mop floor
- [ ] Task 3.2: Lock door

## Phase 4: Books

- [ ] Task 4.1: Count cash
"""
KIRO = """# Plan

- [ ] 1. Shelves
  - [ ] 1.1 Buy wood
  - [ ] 1.2 Saw the planks
- [ ] 2. Doors
  - [ ] 2.1 Fit hinges
  - [ ] 2.2 Paint the frame
"""
ROADMAP = """# Roadmap

## Phases

- [ ] **Phase 1: Oven**
- [ ] **Phase 2: Shop**

## Phase Details

### Phase 1: Oven
Plans:
- [ ] 01-01: Bake bread

### Phase 2: Shop
Plans:
- [ ] 02-01: Sell cakes

## Progress

| Phase | Plans Complete | Status | Completed |
|---|---|---|---|
| 1. Oven | 0/1 | Not started | - |
| 2. Shop | 0/1 | Not started | - |
"""


def edited(text, action, dialect=None):
    editor = PlanEditor(text, dialect=dialect, now=NOW)
    action(editor)
    return editor.text


def both_ways(base, one, other, dialect=None):
    """Each side is a text, or an edit of the base."""
    sides = [side if isinstance(side, str) else edited(base, side, dialect) for side in (one, other)]
    return [merge_text(base, *order, dialect=dialect) for order in (sides, sides[::-1])]


def assert_merges(base, one, other, wanted, dialect=None):
    assert [merged[:2] for merged in both_ways(base, one, other, dialect)] == [(wanted, 0)] * 2


def assert_conflicts(base, one, other, reason="", dialect=None):
    for merged in both_ways(base, one, other, dialect):
        assert merged.conflicts and "<<<<<<< ours\n" in merged.text
        assert reason in " ".join(merged.notes)


def move_phase(editor):
    editor.move_phase("3", before="1")


@pytest.mark.parametrize(
    "edit",
    [
        lambda e: e.add_task("Taste loaf", phase=2),
        lambda e: e.add_task("Dim lights", phase=3),
        lambda e: e.add_task("Rinse mop", parent="3.1"),
        lambda e: e.move("3.1", phase=4),
        lambda e: e.move("Count cash", before="3.2"),
        lambda e: e.remove_task("3.2"),
    ],
)
def test_a_moved_phase_takes_the_other_sides_changes_along(edit):
    assert_merges(PLAN, edit, move_phase, edited(edited(PLAN, edit), move_phase))


def test_a_task_that_becomes_a_subtask_keeps_its_new_detail():
    for merged in both_ways(
        PLAN, lambda e: e.edit_task("2.2", details="Use foil"), lambda e: e.move("2.2", parent="2.1")
    ):
        cakes, pies = planctl.parse(merged.text).tasks[2:4]
        assert (merged.conflicts, pies.parent, list(pies.details), list(cakes.details)) == (0, cakes, ["Use foil"], [])


@pytest.mark.parametrize(
    ("target", "other"),
    [
        ("1.1", lambda e: (e.remove_task("1.1"), e.renumber())),
        ("1.1", lambda e: e.move("1.1", after="1.2", renumber=True)),
        ("phase:1", lambda e: (e.move_phase("2", before="1"), e.renumber(phases=True))),
    ],
)
def test_a_new_dependency_never_ends_up_on_something_else(target, other):
    assert_conflicts(PLAN, lambda e: e.edit_task("3.2", depends=target), other, "conflict: ")


def test_a_task_that_the_sides_move_to_different_places_is_a_conflict():
    assert_conflicts(PLAN, lambda e: e.move("2.1", phase=1), lambda e: e.move("2.1", phase=4), "Sell cakes")


def test_namesakes_are_not_mixed_up_when_only_their_dependencies_change():
    def plan(*depends):
        titles = ["Review", "Review", "Bake", "Sell"]
        tags = [f" [depends:{name}]" if name else "" for name in depends]
        return "".join(f"- [ ] 1.{at + 1} {title}{tags[at]}\n" for at, title in enumerate(titles))

    for merged in both_ways(plan("", "", "1.1", ""), plan("", "1.3", "", ""), plan("1.4", "", "1.1", "")):
        assert merged.conflicts or merged.text == plan("1.4", "1.3", "", "")


def test_a_subtask_does_not_keep_another_parents_number():
    one, other = (lambda e: e.add_task("Sand the edges", parent="1")), (lambda e: e.move("1", after="2", renumber=True))
    assert_conflicts(KIRO, one, other, dialect="kiro")


@pytest.mark.parametrize(
    ("dialect", "line", "lists"),
    [
        ("devloop", "1.4 Open [depends:{}]", ["1.1,1.2", "1.2", "1.1,1.2,1.3", "1.2,1.3"]),
        ("devloop", "1.4 Open [files:{}]", ["a.py,b.py", "b.py", "a.py,b.py,c.py", "b.py,c.py"]),
        ("speckit", "T004 Open (depends on {})", ["T001, T002", "T002", "T001, T002, T003", "T002, T003"]),
        ("kiro", "4. Open\n  - _Requirements: {}_", ["1.1, 1.2", "1.2", "1.1, 1.2, 1.3", "1.2, 1.3"]),
    ],
)
def test_a_list_merges_item_by_item(dialect, line, lists):
    assert_merges(*(f"- [ ] {line.format(items)}\n" for items in lists), dialect)


@pytest.mark.parametrize("values", [["1,000", "2,000", "1,500"], ["red", "green", "blue"], ["a,b", "a,c", "a,d"]])
def test_a_value_that_both_sides_replaced_is_a_conflict(values):
    assert_conflicts(*(f"- [ ] 1.1 Open [note:{value}]\n" for value in values))


def test_neighbouring_phases_of_a_roadmap_are_finished_on_two_branches():
    one, other = (lambda e: e.mark("01-01", "completed")), (lambda e: e.mark("02-01", "completed"))
    wanted = edited(edited(ROADMAP, one, "gsd-roadmap"), other, "gsd-roadmap")
    assert_merges(ROADMAP, one, other, wanted, "gsd-roadmap")
    ticked = [ROADMAP.replace(f"[ ] **Phase {number}", f"[x] **Phase {number}") for number in (1, 2, "")]
    assert_merges(ROADMAP, *ticked, "gsd-roadmap")


@pytest.mark.parametrize(
    "lines",
    [
        ("[pending] 1.1 Mop", "[in_progress] 1.1 Mop", "[done] 1.1 Mop", "[done] 1.1 Mop"),
        ("[pending] 1.1 Mop", "[in_progress] 1.1 Mop", "[pending] 1.1 Mop up", "[in_progress] 1.1 Mop up"),
        ("[todo] 1.1 Mop", "[ ] 1.1 Mop", "[done] 1.1 Mop", "[done] 1.1 Mop"),
        ("[in_progress] 1.1 Mop", "[~] 1.1 Mop", "[blocked] 1.1 Mop", "[blocked] 1.1 Mop"),
    ],
)
def test_a_status_word_merges_as_a_marker(lines):
    assert_merges(*(f"- {line}\n" for line in lines))


def test_two_spellings_of_a_status_agree_and_two_statuses_do_not():
    merges = both_ways("- [ ] 1.1 Mop\n", "- [done] 1.1 Mop\n", "- [x] 1.1 Mop\n")
    assert [merged.text for merged in merges] == ["- [done] 1.1 Mop\n", "- [x] 1.1 Mop\n"]
    assert_conflicts("- [todo] 1.1 Mop\n", "- [done] 1.1 Mop\n", "- [blocked] 1.1 Mop\n")


def test_a_roadmaps_status_tag_goes_with_the_checkbox():
    started, blocked, done = (
        edited(ROADMAP, lambda e, status=status: e.set_status("01-01", status), "gsd-roadmap")
        for status in ("in_progress", "blocked", "completed")
    )
    assert "[status:in_progress]" in started
    assert_merges(ROADMAP, started, done, done, "gsd-roadmap")
    assert_conflicts(ROADMAP, blocked, done, dialect="gsd-roadmap")
    assert_conflicts(started, blocked, done, dialect="gsd-roadmap")


def with_waves(*waves, tasks=KIRO, indent=None):
    rows = ",\n".join(json.dumps({"id": at, "tasks": wave.split()}, indent=indent) for at, wave in enumerate(waves))
    return f'{tasks}\n## Task Dependency Graph\n\n```json\n{{"waves": [\n{rows}\n]}}\n```\n'


@pytest.mark.parametrize("indent", [None, 2])
def test_changes_to_different_waves_merge(indent):
    waves = [("1.1", "2.1"), ("1.1 1.2", "2.1"), ("1.1", "2.1 2.2"), ("1.1 1.2", "2.1 2.2")]
    assert_merges(*(with_waves(*two, indent=indent) for two in waves), "kiro")


def swap(editor):
    editor.move("1.1", after="1.2", renumber=True)


def test_renumbered_waves_merge_with_a_tick():
    base = with_waves("1.1", "1.2", "2.1")
    ticked = base.replace("[ ] 2.1", "[x] 2.1")
    assert_merges(
        base,
        ticked,
        swap,
        with_waves("1.2", "1.1", "2.1", tasks=edited(KIRO, swap, "kiro")).replace("[ ] 2.1", "[x] 2.1"),
        "kiro",
    )


@pytest.mark.parametrize("indent", [None, 2])
def test_no_task_gets_anothers_wave_or_two_waves(indent):
    def plan(*waves):
        return with_waves(*waves, indent=indent)

    base = plan("1.1", "2.1", "2.2")
    assert_conflicts(base, plan("1.1", "2.1", "2.2 1.2"), swap, "waves", "kiro")
    assert_conflicts(base, plan("1.1", "2.1", "2.2 1.2"), plan("1.1 1.2", "2.1", "2.2"), "different waves", "kiro")


def merge_in_git(cli, theirs, ours):
    git("init", "-b", "main")
    cli("install merge-driver")
    for branch, command in ((["-b", "side"], theirs), (["main"], ours), (None, None)):
        git("add", "-A")
        git("commit", "-m", "Edit")
        if branch:
            git("checkout", *branch)
            command() if callable(command) else cli(command)
    return git("merge", "--no-edit", "side", check=False)


@pytest.mark.parametrize("commands", [('add "Sell pies"', "archive"), ("archive", 'add "Sell pies"')])
def test_no_task_lands_in_an_archived_plan(cli, commands):
    Path("PLAN.md").write_text(PLAN[: PLAN.index("\n## Phase 2")].replace("[ ]", "[x]"))
    merged = merge_in_git(cli, *commands)
    assert merged.returncode == 1
    assert "Sell pies" in merged.stderr and "archived" in merged.stderr


@pytest.mark.parametrize(
    ("plan", "archived"),
    [
        ("openspec/changes/pies/tasks.md", "openspec/changes/archive/2026-03-04-pies/tasks.md"),
        ("conductor/tracks/pies/plan.md", "conductor/archive/pies/plan.md"),
        ("docs/plans/pies.md", "docs/plans/completed/pies.md"),
    ],
)
def test_no_task_follows_a_plan_that_its_own_tool_archived(cli, plan, archived):
    def archive():
        Path(plan).write_text(Path(plan).read_text().replace("[ ]", "[x]"))
        os.renames(plan, archived)

    Path(plan).parent.mkdir(parents=True)
    Path(plan).write_text(PLAN.replace("[ ]", "[x]", 6))
    merged = merge_in_git(cli, 'add "Sell pies" --phase 1', archive)
    assert merged.returncode == 1
    assert "Sell pies" in merged.stderr and "archived" in merged.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize(
    ("link", "target", "real"), [("PLAN.md", "docs/work.md", "docs/work.md"), (".devloop", "docs", "docs/plan.md")]
)
def test_the_driver_covers_the_file_that_a_link_leads_to(cli, link, target, real):
    Path("docs").mkdir()
    Path(real).write_text(PLAN)
    Path(link).symlink_to(target)
    assert merge_in_git(cli, "done 1.1", "done 1.2").returncode == 0
    assert [task.id for task in planctl.parse(Path(real).read_text()).find(status="completed")] == ["1.1", "1.2"]
