"""The order that a dialect keeps apart from dependencies: waves, phases in turn, and a roadmap's numbers."""

import json

import pytest

import planctl
from planctl import PlanEditor

TASKS = """# Plan

- [ ] 1. Shelves
  - [ ] 1.1 Buy wood
  - [ ] 1.2 Saw the wood
  - [ ]* 1.3 Sand it
- [ ] 2. Checkpoint
- [ ] 3. Signs

## Task Dependency Graph

```json
%s
```
"""
BLOCKS = [
    json.dumps(
        {"waves": [{"id": 0, "tasks": ["1.1", "1.3"]}, {"id": 1, "tasks": ["3"]}, {"tasks": ["1.2"]}]}, indent=2
    ),
    '{"waves": [{"wave": 1, "name": "[2]", "tasks": [1, 1.1]}, {"tasks": [3], "dependsOn": [1]}, {"tasks": [1.2, 9]}]}',
    '{"waves": [["1.1"], ["3"], ["1.2"],]}',
]


def waves_of(editor):
    return [wave["tasks"] for wave in json.loads(editor.text.split("```")[1].removeprefix("json"))["waves"]]


def with_waves(*waves):
    return PlanEditor(TASKS % json.dumps({"waves": [{"tasks": wave} for wave in waves]}), dialect="kiro")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("block", BLOCKS)
def test_tasks_are_offered_wave_by_wave(block, newline):
    editor, offered = PlanEditor((TASKS % block).replace("\n", newline), dialect="kiro"), []
    while ready := editor.plan.ready():
        assert set(editor.graph().waves[0]) == {task.ref for task in ready}
        offered.append(ready[0].id)
        editor.mark(ready[0], "completed")
    assert offered == ["1.1", "3", "1.2", "1", "2"]


def test_a_wave_is_named_as_the_reason(cli, project):
    (project / "tasks.md").write_text(TASKS % BLOCKS[0])
    cli("claim -f tasks.md --dialect kiro --owner ann")
    assert '1.2 waits on "wave 0" (1 open)' in cli("claim -f tasks.md --dialect kiro --owner bob", code=1).err
    assert cli("show 3 -f tasks.md --dialect kiro --json").json["waiting_on"] == ["1.1"]
    cli("done 3 -f tasks.md --dialect kiro --strict")


def test_renumbering_keeps_the_waves_true():
    editor = with_waves(["1.1"], ["1.2"], ["1.3", "3"])
    editor.move("1.2", before="1.1", renumber=True)
    assert waves_of(editor) == [["1.2"], ["1.1"], ["1.3", "3"]]
    editor.move("3", parent="1", renumber=True)
    assert waves_of(editor) == [["1.2"], ["1.1"], ["1.3", "1.4"]]
    assert not editor.warnings


@pytest.mark.parametrize("first", [["1.1"], ["1.1", "3"], ["3", "1.1"]])
def test_a_removed_id_leaves_its_wave_when_it_is_given_again(first):
    editor = with_waves(first, ["1.2"])
    editor.remove_task("1.1")
    editor.renumber()
    assert waves_of(editor) == [[name for name in first if name != "1.1"], ["1.1"]]


@pytest.mark.parametrize(
    ("second", "third", "is_cycle"),
    [("[ ] T002 Sell", "[ ] T003 Mop", True), ("[x] T002 Sell (depends on T003)", "[ ] T003 Mop", False)],
)
def test_a_dependency_on_a_later_phase_is_a_cycle(second, third, is_cycle):
    text = "## Phase 1: A\n\n- [ ] T001 Bake (depends on T002)\n\n"
    text += f"## Phase 2: B\n\n## Phase 3: C\n\n- {second}\n- {third}\n"
    codes = [found.code for found in planctl.lint_text(text, dialect="speckit").findings]
    assert ("dependency-cycle" in codes) is is_cycle


def test_a_move_behind_a_dependent_task_is_doubtful():
    text = "## Phase 1: A\n\n- [ ] T001 Bake\n- [ ] T002 Sell (depends on T001)\n\n## Phase 2: B\n\n- [ ] T003 Mop\n"
    editor = PlanEditor(text, dialect="speckit")
    editor.move("T001", phase=2)
    assert [doubt.code for doubt in editor.doubts] == ["dependency-cycle"]


def test_a_dependency_on_a_later_wave_is_a_cycle():
    editor = with_waves(["1.1"], ["3"])
    editor.edit_task("1.1", depends="3")
    assert [doubt.code for doubt in editor.doubts] == ["dependency-cycle"]


def test_a_roadmap_is_worked_in_the_order_of_its_numbers():
    text = (
        "## Phases\n\n- [x] **Phase 1: Base**\n- [ ] **Phase 2: Pay**\n\n### Phase 1: Base\n- [x] 01-01: Schema\n\n"
        "### Phase 2: Pay\n\n### Phase 01.10: Later\n- [ ] 01.10-01: Oil\n\n### Phase 01.2: Hot\n- [ ] 01.2-01: Mend\n"
    )
    editor = PlanEditor(text, dialect="gsd-roadmap")
    assert [task.title for task in editor.plan.ready()] == ["Mend", "Oil", "**Phase 2: Pay**"]
    assert (editor.plan.next_task.title, editor.claim("ann").title) == ("Mend", "Mend")
