"""Ids and phase numbers, as people spell them, and the next ones."""

import pytest
from support import NOW

import planctl
from planctl import PlanEditor, PlanError

LANGUAGES = [
    ("Fase 2: ", "Tarea 2.1: "),
    ("FASE 2 - ", "Tarefa 2.1: "),
    ("Phase 2: ", "Tâche 2.1 : "),
    ("Phase 2: ", "Aufgabe 2.1: "),
    ("Фаза 2: ", "Задача 2.1: "),
    ("Этап 2. ", "задача 2.1. "),
    ("阶段 2\uff1a", "任务 2.1\uff1a"),
    ("第2阶段\uff1a", "任務2.1\uff1a"),
    ("フェーズ2: ", "タスク2.1: "),
    ("단계 2: ", "작업 2.1: "),
    ("2단계: ", "태스크 2.1: "),
]


@pytest.mark.parametrize(
    ("line", "task_id", "following"),
    [
        ("1. Mix", "1", "2. New"),
        (r"1\. Mix", "1", r"2\. New"),
        ("**1. Mix**", "1", "**2. New**"),
        (r"Task 1\.1: Mix", "1.1", "Task 1.2: New"),
        ("Subtask 1.1: Mix", "1.1", "Subtask 1.2: New"),
        ("Task 4A.1: Mix", "4A.1", "Task 4A.2: New"),
        ("**S02-T01**: Mix", "S02-T01", "**S02-T02**: New"),
        ("~~Task 1.1: Mix~~", "1.1", "Task 1.2: New"),
        ("~~Task 1.1~~: Mix", "1.1", "Task 1.2: New"),
        ("~~**Task 1.1: Mix**~~", "1.1", "**Task 1.2: New**"),
        ("~~**Task 1.1**: Mix~~", "1.1", "**Task 1.2**: New"),
        ("Task 1.1\uff1aMix", "1.1", "Task 1.2\uff1aNew"),
        (r"\[PR-1-1\] Mix", "PR-1-1", r"\[PR-1-2\] New"),
    ],
)
def test_an_id_and_the_next(line, task_id, following):
    editor = planctl.PlanEditor(f"- [ ] {line}\n")
    assert [(task.id, task.title) for task in editor.plan.tasks] == [(task_id, "Mix")]
    assert editor.add_task("New").node.text == f"- [ ] {following}\n"
    editor.edit_task(task_id, title="Knead")
    assert editor.text.startswith(f"- [ ] {line.replace('Mix', 'Knead')}\n")


@pytest.mark.parametrize(
    "line", ["~~Mix~~ well", "1.Mix", "Tasks for 2 people", "2024 budget", "1.5kg flour", "T100ms later"]
)
def test_no_id(line):
    assert [(task.id, task.title) for task in planctl.parse(f"- [ ] {line}").tasks] == [(None, line)]


def test_a_counted_title_still_selects_and_can_be_added():
    editor = planctl.PlanEditor("- [ ] Weigh\n")
    assert editor.add_task("2. Mix") is editor.plan.task("2. Mix")


def test_each_list_may_count_afresh():
    text = "## A\n- [ ] 1. a\n  - [ ] 1. b\n## B\n- [ ] 1. c\n"
    assert planctl.lint_text(text).findings == ()
    assert [found.code for found in planctl.lint_text(text + "- [ ] 1. d\n").findings] == ["duplicate-id"]


@pytest.mark.parametrize(("phase", "task"), LANGUAGES)
def test_other_languages(phase, task):
    editor = planctl.PlanEditor(f"# P\n\n## {phase}A\n\n### Steps\n\n- [ ] {task}a\n", now=NOW)
    assert editor.plan.phase(2).tasks == (editor.plan.task(task.rstrip(":\uff1a. ")),)
    editor.add_phase("B")
    assert editor.add_task("b").id == "3.1"
    assert editor.text.endswith(f"## {phase.replace('2', '3')}B\n\n- [ ] {task.replace('2', '3')}b\n")


@pytest.mark.parametrize(
    ("text", "phase", "task_id", "next_phase"),
    [
        ("### Phase 4A: Edge\n", "4a", "4A.1", "5"),
        ("## Phase 4: A\n- [ ] Task 4.1: a\n## Phase 4A: Edge\n", "4A", "4A.1", "5"),
        ("## Phase 01: A\n- [ ] 01.01 a\n## Phase 02: B\n", "2", "02.01", "03"),
        ("## Phase 01: A\n- [ ] 1.1 a\n## Phase 02: B\n", "Phase 002", "2.1", "03"),
    ],
)
def test_lettered_and_padded_phases(text, phase, task_id, next_phase):
    editor = planctl.PlanEditor(text)
    assert (editor.add_task("New", phase=phase).id, editor.add_phase("More").number) == (task_id, next_phase)


@pytest.mark.parametrize(
    ("text", "task_id", "phase"),
    [
        ("- [ ] 1.2 b [depends:1.7]", "1.8", "2"),
        ("  - Blocked by: Task 1.4, Phase 3", "1.5", "4"),
        ("## Progress Log\n- 2026-01-02: Completed Task 1.5 - Gone", "1.6", "2"),
        ("## Progress Log\n- 2026-01-02: Dropped 1.3, 1.4 and 2.1", "1.5", "3"),
        ("## Progress Log\n- Split tasks 1.2-1.6\n  - Phase 4 is cancelled", "1.7", "5"),
        ("## Overview\n1. **Phase 2**: Oven\n2. Phase 3: Shop\n\n| Task 1.9 | Later |", "1.10", "4"),
        ("## Progress Log\n- Removed Task **1.3**, then dropped `1.4` and task #1.7", "1.8", "2"),
        ("## Progress Log\n- Bumped rust 1.70 -> 1.80; version: 1.90", "1.2", "2"),
        ("<!--\n- [ ] Task 1.3: Maybe\n-->", "1.4", "2"),
        ("## Progress Log\n- 2026-01-02: Python 1.11 takes 3.5 s, in v1.9.0\n## Notes\n- 1.5 kg of rye", "1.2", "2"),
        ("  - Prepares for Phase 2\n\n```\n- [ ] Task 1.9: Example\n```", "1.2", "2"),
    ],
)
def test_a_new_number_is_above_every_one_that_the_plan_names(text, task_id, phase):
    editor = planctl.PlanEditor(f"## Phase 1: A\n- [x] 1.1 a\n{text}\n")
    assert (editor.add_task("New").id, editor.add_phase("More").number) == (task_id, phase)


def test_a_removed_id_that_the_log_names_is_not_given_again(cli, plan):
    plan.write_text("- [ ] T001 a\n- [ ] T002 b\n\n## Progress Log\n")
    cli.script("skip T002\nremove T002")
    assert cli("add c --json").json["id"] == "T003"


@pytest.mark.parametrize(
    ("dialect", "first", "title", "line"),
    [
        (None, "Task 1.1: a", "Task 1.2: Mop", "Task 1.2: Mop"),
        (None, "Task 1.1: a", "1.2 Mop", "Task 1.2: Mop"),
        (None, "Task 1.1: a", "Task 1.7: Mop", "Task 1.7: Mop"),
        (None, "Task 1.1: a", "Task 1.1: Mop", "Task 1.2: Mop"),
        (None, "Task 1.1: a", "1.5 million rows", "Task 1.2: 1.5 million rows"),
        (None, "Task 1.1: a", "TASK-007: Mop", "Task 1.2: TASK-007: Mop"),
        ("openspec", "1.1 a", "2.0 release notes", "1.2 2.0 release notes"),
        ("speckit", "T001 a", "T002 [P] Mop", "T002 [P] Mop"),
        ("kiro", "1. a", "2. Mop", "2. Mop"),
        ("kiro", "1. a", "404: not found", "2. 404: not found"),
        ("spec-workflow", "1. a", "404 page", "2. 404 page"),
        ("spec-workflow", "1. a", "2 More shelves", "2. 2 More shelves"),
        ("openspec", "1.1 a", "1.5 million rows", "1.2 1.5 million rows"),
        (None, "Task 1.1: a", "1.2 million rows", "Task 1.2: 1.2 million rows"),
    ],
)
def test_a_title_with_its_own_id_is_not_numbered_twice(dialect, first, title, line):
    editor = planctl.PlanEditor(f"- [ ] {first}\n", dialect=dialect)
    editor.add_task(title)
    assert editor.text == f"- [ ] {first}\n- [ ] {line}\n"


@pytest.mark.parametrize("gap", ["", "\n"])
def test_adding_before_a_task(gap):
    editor = planctl.PlanEditor(f"## Phase 1\n\n* [ ] Task 1.1: a\n  * [ ] Task 1.1.1: step\n{gap}* [ ] Task 1.2: b\n")
    for title, before in (("first", "1.1"), ("second", "1.2"), ("inner", "1.1.1")):
        editor.add_task(title, before=before, depends="@1.1" * (title == "second"))
    tasks = [
        "1.3: first\n",
        "1.1: a\n  * [ ] Task 1.1.2: inner\n  * [ ] Task 1.1.1: step\n",
        "1.4: second [depends:1.3]\n",
    ]
    assert editor.text == "## Phase 1\n\n" + gap.join(f"* [ ] Task {task}" for task in [*tasks, "1.2: b\n"])


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("- [ ] **Phase 1: Dig**\n- [ ] **Phase 2: Sow**", "3"),
        ("- ✅ **v1.0** - Phases 1-4 (shipped 2026-01-10)\n- ✅ **v1.1** - Phases 5\u20138 (shipped)", "9"),
        ("- [x] **v1.0 Opening** - Phases 2-6", "7"),
        ("<details>\n<summary>v1.0 (Phases 2, 3 and 4)</summary>\n</details>", "5"),
        ("### v1.1 (Phases 5 to 8)", "9"),
        ("> v1.1 was Phase 5 (shipped)", "6"),
        ("| Phase | Plans |\n|---|---|\n| 1. Dig | 30 |\n| **4. Sow** | 20 |", "5"),
        ("| # | Phase |\n|---|---|\n| 3 | Sow |", "4"),
        ("| Milestone | Phases |\n|---|---|\n| v1 | 2-7 |\n\n| Size | Cost |\n|---|---|\n| 30 | 40 |", "8"),
        ("- Cards wait for Phase 2\n- As in the shop's Phase 40", "3"),
        ("- Phase 2 - 10 users", "3"),
        ("Phase 2 will add cards.", "2"),
    ],
)
@pytest.mark.parametrize("dialect", ["devloop", "gsd-roadmap"])
def test_a_new_phase_repeats_no_number(dialect, text, number):
    if dialect == "devloop" and text.startswith("- [x]"):
        text = text.replace("[x] ", "")
    editor = planctl.PlanEditor(f"# P\n\n## Overview\n\n{text}\n\n## Phase 1: Dig\n\n- [ ] a\n", dialect=dialect)
    assert editor.add_phase("New").number == number


@pytest.mark.parametrize(
    ("dialect", "text", "task_id"),
    [
        ("speckit", "- [ ] T001 a\n- [ ] T002-MIN b\n", "T003"),
        ("speckit", "- [ ] T001 a\n- [ ] T007_old b\n", "T008"),
        ("speckit", "The first release had T002-T005; see T900.\n\n- [ ] T001 a\n", "T006"),
        ("openspec", "## 1. A\n\n```\n- [ ] 1.2 Example\n```\n\n- [ ] 1.1 a\n", "1.3"),
        ("kiro", '- [ ] 1. a\n\n## Order\n\n```json\n{"waves": [{"id": 7, "tasks": ["1", "2"]}]}\n```\n', "3"),
        ("kiro", '- [ ] 1. a\n\n## Order\n\n```json\n{"waves": [["1"], ["3.1"]]}\n```\n', "4"),
    ],
)
def test_a_new_task_repeats_no_id(dialect, text, task_id):
    assert planctl.PlanEditor(text, dialect=dialect).add_task("New").id == task_id


@pytest.mark.parametrize("second", ["T002-MIN", "T002_old"])
def test_renumbering_gives_no_two_tasks_one_number(second):
    editor = planctl.PlanEditor(f"- [ ] T001 a\n- [ ] {second} b\n- [ ] T009 c\n", dialect="speckit")
    assert editor.renumber() == {"T009": "T003"}


@pytest.mark.parametrize(
    ("outer", "first", "second", "following"),
    [
        ("# Phase 9", "## Phase 1", "## Phase 2", "## Phase 3"),
        ("# Phase 3", "## Phase 1", "## Phase 2", "## Phase 4"),
        ("# Phase 9", "## Phase 9.1", "## Phase 9.2", "# Phase 10"),
        ("# P\n\n## Phase 1", "### Phase 1A", "### Phase 1B", "## Phase 2"),
    ],
)
def test_new_work_goes_in_the_last_of_the_inner_phases(outer, first, second, following):
    text = f"{outer}: All\n\n{first}: A\n\n- [ ] a\n\n{second}: B\n\n- [ ] b\n"
    editor = planctl.PlanEditor(text)
    editor.add_task("New")
    editor.add_phase("More")
    assert editor.text == f"{text}- [ ] New\n\n{following}: More\n"


def test_a_closing_task_stays_last():
    closing = "- [ ] Task: Phase Verification & Checkpoint (see the workflow)\n"
    editor = planctl.PlanEditor(f"## Phase 1: Pay\n- [x] Task: Cart\n{closing}", dialect="conductor")
    editor.add_task("Refund")
    assert editor.text.endswith(f"- [ ] Task: Refund\n{closing}")


@pytest.mark.parametrize("heading", ["{}. Phase {}: Work", "{}. Phase {}", "{}. **Phase {}** - Work"])
def test_an_openspec_group_has_its_own_number(heading):
    text = f"## {heading.format(1, 0)}\n\n- [ ] 1.1 a\n\n## {heading.format(2, 1)}\n\n- [ ] 2.1 b\n"
    editor = planctl.PlanEditor(text, dialect="openspec")
    assert editor.renumber(phases=True) == {}
    assert editor.add_task("c", phase="1").id == "1.2"
    assert editor.add_phase("More").number == "3"


def test_a_new_row_does_not_copy_its_neighbours_slug():
    text = "### Phase 1: Shelves\n\n- [ ] 01-01-oak-boards-PLAN.md — Saw\n"
    editor = planctl.PlanEditor(text, dialect="gsd-roadmap")
    editor.add_task("Sand")
    assert editor.text == f"{text}- [ ] 01-02-PLAN.md — Sand\n"


def test_one_of_two_tasks_with_an_awaited_id_can_be_removed():
    editor = PlanEditor("- [ ] 1.1 a\n- [ ] 1.1 b\n- [ ] 1.2 c [depends:1.1]\n")
    editor.remove_task("line:2")
    assert editor.text == "- [ ] 1.1 a\n- [ ] 1.2 c [depends:1.1]\n"
    with pytest.raises(PlanError, match=r"is a dependency of 1\.2"):
        editor.remove_task("1.1")
