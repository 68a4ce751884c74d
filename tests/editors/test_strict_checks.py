"""Doubtful writes warn; strict ones are refused."""

import pytest
from support import files_under

import planctl

DOUBTFUL = {
    "done 2.4": "waits on 2.2",
    "done 2.4 --no-log": "waits on 2.2",
    "remove 2.3 --force": "held by agent-1",
    "remove 2.2 --force": "2.4 waits on 2.2, found nowhere",
    "section set 'Phase 1' '- [x] Task 1.1: Other\n- [ ] 1.7 Price each loaf\n- [ ] New'": "drops 1 task: Task 1.3",
    "section append Notes '- [ ] Task 1.1: Again'": "already used",
    "add New --depends 9.9": "found nowhere",
    "add New --detail 'Depends: Phase 9'": "found nowhere",
    "edit 2.2 --tag depends:3.3": "cycle",
    "edit 2.2 --tag depends:2.2": "itself",
}


@pytest.mark.parametrize("line", DOUBTFUL)
def test_a_doubtful_write(cli, plan, project, line):
    before = files_under(project)
    refused = cli(line, "--strict", "--json", code=1).json
    assert (refused["error"], files_under(project)) == ("doubtful", before)
    cli(line, "--strict", "-f", "-", stdin=plan.read_bytes(), code=1)
    assert DOUBTFUL[line] in refused["message"] and DOUBTFUL[line] in cli(line).err
    assert files_under(project) != before


def test_an_open_subtask_is_a_doubt_unless_it_is_ticked_too(cli, plan):
    plan.write_text("- [ ] 1.1 a [depends:1.2]\n  - [ ] b\n- [ ] 1.2 c\n")
    assert "1 subtask open" in cli("done 1.1 1.2 --strict", code=1).err
    assert cli("done 1.1 b 1.2 --strict").err == ""


def test_old_faults_are_not_blamed_on_a_write(cli, plan):
    plan.write_text("- [ ] 1.1 a [depends:1.2,9.9]\n- [ ] 1.2 b [depends:1.1]\n- [ ] 1.3 c\n- [ ] 1.3 d\n")
    for line in ("add New", "edit 1.1 --title A", "skip 1.1", "log Hello", "meta set K v", "fresh", "resume"):
        assert cli(line, "--strict").err == ""


def test_strict_in_the_library(plan):
    with pytest.raises(planctl.PlanError) as caught, planctl.edit(plan, strict=True) as editor:
        editor.set_status("2.4", "completed")
    assert (caught.value.code, caught.value.path) == ("doubtful", plan)
    assert [(doubt.code, doubt.line) for doubt in editor.doubts] == [("open-dependency", 27)]
    assert planctl.load(plan).task("2.4").status == "pending"


RALPH = "# Fix\n\n## High\n\n- [x] Bake\n- [ ] Test\n\n## Medium\n\n- [ ] Sell\n\n## Future\n\n- [ ] Test\n"
NESTED = "# Fix\n\n## Now\n\n### Oven\n\n- [ ] Bake\n\n## Optional\n\n### Van\n\n- [ ] Drive\n"
KIRO = "- [ ] 1. Cart\n  - [ ] Add\n- [ ]* 2. Polish\n  - [ ] Wax\n"
CRITERIA = "## Phase 1: Pay\n\n- [x] 1.1 Charge\n\n### Acceptance Criteria\n\n- [ ] Refunds\n  - [ ] In part\n"
GROUPS = "## 1. Cart\n\n- [ ] 1.1 Add\n- [ ] 1.2 Total\n\n## 2. Pay\n\n- [ ] 2.1 Charge\n"
RENAME = {"op": "phase rename", "phase": "Medium", "title": "Optional"}
REMOVE_PHASE = {"op": "phase remove", "phase": "1"}
MOVE = {"op": "move", "tasks": ["1.2"], "phase": "2"}


def section_set(heading, text):
    return {"op": "section set", "heading": heading, "text": text}


@pytest.mark.parametrize(
    ("dialect", "text", "steps", "codes"),
    [
        ("ralph", RALPH, [RENAME], "made-optional"),
        ("ralph", RALPH, [RENAME, {"op": "done", "tasks": ["Sell"]}], ""),
        ("ralph", RALPH, [RENAME, {**RENAME, "phase": "Optional", "title": "Low"}], ""),
        ("ralph", RALPH, [{"op": "move", "tasks": ["@1.2"], "phase": "Future"}], "made-optional"),
        ("ralph", RALPH, [{"op": "move", "tasks": ["Bake"], "phase": "Future"}], ""),
        ("ralph", RALPH, [{"op": "move", "tasks": ["@3.1"], "before": "Bake"}], ""),
        ("ralph", RALPH, [{"op": "remove", "task": "@1.2"}], ""),
        ("ralph", RALPH, [{"op": "add", "title": "Sell", "phase": "Future"}], ""),
        ("ralph", RALPH, [{"op": "edit", "task": "Sell", "title": "Vend"}, RENAME], "made-optional"),
        ("ralph", RALPH, [section_set("Medium", "### Nice to have\n\n- [ ] Sell")], "made-optional"),
        ("ralph", NESTED, [{"op": "phase move", "phase": "Oven", "after": "Van"}], "made-optional"),
        ("kiro", KIRO, [{"op": "move", "tasks": ["Add"], "parent": "2"}], "made-optional"),
        (None, RALPH, [section_set("Medium", "### Success Criteria\n\n- [ ] Sell")], "made-criterion"),
        (None, RALPH, [section_set("Medium", "<!--\n- [ ] Sell\n-->")], "tasks-removed"),
        (None, CRITERIA, [REMOVE_PHASE], "criteria-removed"),
        (None, CRITERIA, [{"op": "done", "tasks": ["In part", "Refunds"]}, REMOVE_PHASE], ""),
        (None, CRITERIA, [{"op": "remove", "task": "Refunds"}], "criteria-removed"),
        (None, CRITERIA, [{"op": "remove", "task": "In part"}, {"op": "remove", "task": "Refunds"}], ""),
        (None, CRITERIA, [section_set("Acceptance Criteria", "- [ ] Refunds")], "criteria-removed"),
        (None, CRITERIA, [section_set("Acceptance Criteria", "- [x] In part\n- [ ] Refunds")], ""),
        ("spec-workflow", "- [x] 1. Cart\n  - [ ] Sums\n", [{"op": "remove", "task": "1"}], "criteria-removed"),
        ("openspec", GROUPS, [MOVE], "misplaced-id"),
        ("openspec", GROUPS, [{**MOVE, "renumber": True}], ""),
        ("openspec", GROUPS, [MOVE, {"op": "renumber"}], ""),
        ("openspec", GROUPS, [{"op": "add", "title": "1.7: Refund"}], "misplaced-id"),
        ("openspec", GROUPS + "- [ ] 1.3 Moved\n", [{"op": "add", "title": "Refund"}], ""),
        ("openspec", GROUPS.replace("2. Pay", "Later"), [{**MOVE, "phase": "Later"}], ""),
        ("openspec", "## 1. A\n\n- [ ] 1.1 a\n\n## Notes\n\n- b\n", [{"op": "remove", "task": "1.1"}], "no-task-left"),
        (None, GROUPS, [MOVE], ""),
    ],
)
def test_the_plan_is_compared_before_and_after(dialect, text, steps, codes):
    editor = planctl.PlanEditor(text, dialect=dialect)
    editor.apply(steps)
    assert [doubt.code for doubt in editor.doubts] == codes.split()


def test_a_rename_cannot_turn_tasks_into_criteria():
    editor = planctl.PlanEditor(RALPH)
    with pytest.raises(planctl.PlanError):
        editor.rename_phase("Medium", "Acceptance Criteria")
    assert editor.text == RALPH


def test_a_move_that_makes_a_cycle_is_doubtful(cli, plan, project):
    plan.write_text(
        "## Phase 1: A\n\n- [ ] 1.1 a\n\n## Phase 2: B [depends:phase:1]\n\n- [ ] 2.1 b\n- [ ] 2.2 c [depends:2.1]\n"
    )
    before = files_under(project)
    refused = cli("move 2.2 --phase 1 --strict --json", code=1).json
    assert (refused["error"], files_under(project)) == ("doubtful", before)
    assert "cycle" in refused["message"] and "cycle" in cli("move 2.2 --phase 1").err
