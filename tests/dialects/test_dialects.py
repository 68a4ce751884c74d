"""Each dialect's own rules for reading and writing."""

import pytest
from support import NOW

import planctl
from planctl import PlanEditor, PlanError


def edited(dialect, text, action):
    editor = PlanEditor(text, dialect=dialect, now=NOW)
    action(editor)
    return editor.text


def refusal(dialect, text, action):
    editor = PlanEditor(text, dialect=dialect)
    with pytest.raises(PlanError) as caught:
        action(editor)
    assert not editor.changed
    return f"{caught.value.code}: {caught.value.message}"


def ready(plan, **options):
    return [task.id or task.title for task in plan.ready(**options)]


# ---- OpenSpec

CHANGE = "## 1. Oven\n\n### Fuel\n\n- [x] 1.1 Split logs\n\n## 2. Acceptance criteria\n\n- [ ] 2.1 Bake a loaf\n"


def test_a_numbered_heading_is_a_phase_with_all_that_is_under_it():
    plan = planctl.parse(CHANGE, dialect="openspec")
    assert [(phase.number, len(phase.tasks)) for phase in plan.phases] == [("1", 1), ("2", 1)]
    assert (plan.dialect, plan.counts.total, plan.criteria) == ("openspec", 2, ())


@pytest.mark.parametrize(("before", "number"), [("", 1), (CHANGE, 3)])
def test_a_new_openspec_phase_and_task(before, number):
    after = edited("openspec", before, lambda e: (e.add_phase("Shop"), e.add_task("Sell")))
    assert after.removeprefix(before).lstrip() == f"## {number}. Shop\n\n- [ ] {number}.1 Sell\n"


def test_openspec_cannot_skip():
    assert "unsupported: " in refusal("openspec", CHANGE, lambda e: e.set_status("2.1", "skipped"))


@pytest.mark.parametrize(("log", "is_logged"), [("| Day | What |\n|--|--|\n", False), ("- 2026-03-01: Begun\n", True)])
def test_in_another_dialect_only_a_log_of_dated_entries_is_added_to(log, is_logged):
    text = f"{CHANGE}\n## Progress Log\n\n{log}"
    assert ("Completed" in edited("openspec", text, lambda e: e.mark("2.1", "completed"))) is is_logged


# ---- Kiro and spec-workflow

SPEC = """# Implementation Plan

- [x] 1. Build the oven
  - _Requirements: 1.1_

- [ ] 2. Bake
- [-] 2.1 (P) Mix
  - _Depends: 1_
- [~] 2.2. Shape
  - _Depends:_ none
- [ ]* 2.3 Score
  - [ ] Sharpen the blade

**Checkpoint**: one loaf.

- [ ] 2.4* Glaze
- [ ] 3. Sell
  - _Blocked: no licence_
- [ ]\\* 4. Advertise
  - [ ] 4.1 Print
    - _Depends: 2, 2.2_
"""


def test_kiro_ids_statuses_and_parents():
    plan = planctl.parse(SPEC, dialect="kiro")
    assert [(t.id, t.title, t.status.value, t.parent and t.parent.id, t.optional) for t in plan.tasks] == [
        ("1", "Build the oven", "completed", None, False),
        ("2", "Bake", "pending", None, False),
        ("2.1", "(P) Mix", "in_progress", "2", False),
        ("2.2", "Shape", "pending", "2", False),
        ("2.3", "Score", "pending", "2", True),
        (None, "Sharpen the blade", "pending", "2.3", True),
        ("2.4", "Glaze", "pending", "2", True),
        ("3", "Sell", "blocked", None, False),
        ("4", "Advertise", "pending", None, True),
        ("4.1", "Print", "pending", "4", True),
    ]
    assert (plan.task("2.1").tags, plan.task("4.1").depends) == ({"parallel": "P"}, ("2", "2.2"))
    assert (ready(plan), ready(plan, optional=True), plan.diagnostics) == (["2.2"], ["2.2", "2.3", "2.4"], ())


def test_optional_tasks_hold_nothing_back():
    editor = PlanEditor(SPEC, dialect="kiro")
    editor.mark(["2.1", "2.2"], "completed")
    assert ready(editor.plan) == ["2"]
    editor.mark(["2", "3"], "completed")
    assert (editor.plan.complete, editor.plan.counts.optional, editor.plan.next_task, editor.doubts) == (
        True,
        5,
        None,
        (),
    )
    assert editor.claim("ann", optional=True).id == "2.3"
    assert planctl.lint_text(editor.text, dialect="kiro", fix=True)[:2] == ((), 0)


@pytest.mark.parametrize(
    ("action", "old", "new"),
    [
        (lambda e: e.mark("2.2", "in_progress"), "[~] 2.2", "[-] 2.2"),
        (lambda e: e.mark("2.3", "completed"), "[ ]* 2.3", "[x]* 2.3"),
        (lambda e: e.mark("2", "blocked", note="no flour"), "Bake\n", "Bake\n  - _Blocked: no flour_\n"),
        (
            lambda e: e.mark("2.1", "blocked"),
            "[-] 2.1 (P) Mix\n  - _Depends: 1_\n",
            "[ ] 2.1 (P) Mix\n  - _Depends: 1_\n  - _Blocked: no reason given_\n",
        ),
        (lambda e: e.mark("3", "blocked", note="no stall"), "licence", "stall"),
        (lambda e: e.mark("3", "completed"), "[ ] 3. Sell\n  - _Blocked: no licence_\n", "[x] 3. Sell\n"),
        (lambda e: e.mark("3", "pending"), "  - _Blocked: no licence_\n", ""),
        (lambda e: e.mark("3", "in_progress"), "[ ] 3. Sell\n  - _Blocked: no licence_\n", "[-] 3. Sell\n"),
        (lambda e: e.add_task("Rest", after="2.1"), "- [~]", "- [ ] 2.5 Rest\n- [~]"),
        (lambda e: e.add_task("Dry", parent="1"), "1.1_\n", "1.1_\n- [ ] 1.1 Dry\n"),
        (lambda e: e.add_task("Shut", depends=["3", "4"]), "2.2_\n", "2.2_\n- [ ] 5. Shut\n  - _Depends: 3, 4_\n"),
        (lambda e: e.edit_task("2.1", title="Knead"), "Mix", "Knead"),
        (lambda e: e.edit_task("2.1", untag="parallel"), "(P) ", ""),
        (lambda e: e.edit_task("2.2", tags={"parallel": "yes"}), "Shape", "(P) Shape"),
        (lambda e: e.edit_task("2.3", title="Slash"), "Score", "Slash"),
    ],
)
def test_a_write_uses_kiros_spelling(action, old, new):
    assert edited("kiro", SPEC, action) == SPEC.replace(old, new)


def test_a_task_goes_with_subtasks_that_are_not_indented():
    text = "- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 1.1.1 C\n- [ ] 11. D\n"
    assert edited("kiro", text, lambda e: e.remove_task("1")) == "- [ ] 11. D\n"


def test_a_dependency_on_its_own_parent_holds_no_subtask_back():
    plan = planctl.parse("- [ ] 1. A\n- [ ] 1.1 B\n  - _Depends: 1_\n", dialect="kiro")
    assert ready(plan) == ["1.1"] and not planctl.lint_text(plan.text, dialect="kiro").findings


@pytest.mark.parametrize("dialect", ["kiro", "spec-workflow"])
def test_a_status_that_would_be_misread_is_refused(dialect):
    assert "reads [-] as in progress" in refusal(dialect, SPEC, lambda e: e.mark("2.1", "skipped"))


def test_a_dependency_that_the_dialect_cannot_write_is_refused():
    assert "would not read back" in refusal("kiro", SPEC, lambda e: e.add_task("Shut", depends="the-rest"))


def test_spec_workflow_counts_only_numbered_checkboxes_and_blocks_by_marker():
    text = "- [~] 1. Mix\n  - [ ] Check the scales\n- [-] 2 Bake\n  - _Blocked: once_\n"
    plan = planctl.parse(text, dialect="spec-workflow")
    assert [(t.id, t.status.value) for t in plan.tasks] == [("1", "blocked"), ("2", "in_progress")]
    assert [criterion.title for criterion in plan.criteria] == ["Check the scales"]
    blocked = edited("spec-workflow", text, lambda e: e.mark("2", "blocked", note="cold"))
    assert blocked.endswith("- [~] 2 Bake\n  - _Blocked: cold_\n")
    assert PlanEditor(text, dialect="spec-workflow").add_task("Weigh", parent="1").id == "1.1"


@pytest.mark.parametrize("text", ["- [ ]* 1. Mix\n", "- [x]\\* 1. Mix\n", "- [ ] 1. Mix\n  - _Requirements: 1.1_\n"])
def test_another_dialects_syntax_is_named_and_left_alone(text):
    linted = planctl.lint_text(text, fix=True)
    assert linted.text == text and ["--dialect" in found.message for found in linted.findings] == [True]
    assert not planctl.parse(text, dialect="devloop").diagnostics
    assert not planctl.parse(f"- [ ] **Quote** it\n\n```\n{text}```\n").diagnostics


# ---- Spec Kit and Conductor

FEATURE = """# Tasks: Rye

## Phase 1: Setup

- [X] T001 Buy a tin
- [ ] **T002** [P] [US1] Bake (depends on T003-T004)
- [ ] T003 [US2] Read [P](notes.md) and `(depends on T009)`
- [ ] T004a Mix (depends on the weather)
- [ ] T004 Weigh

## Phase 2: Shop

- [ ] T005 Sell

## Notes

- [P] tasks = different files
"""


def test_spec_kit_ids_flags_and_dependencies():
    plan = planctl.parse(FEATURE, dialect="speckit")
    assert [(task.id, dict(task.tags), task.depends) for task in plan.tasks[1:]] == [
        ("T002", {"parallel": "P", "story": "US1"}, ("T003", "T004")),
        ("T003", {"story": "US2"}, ()),
        *((name, {}, ()) for name in ("T004a", "T004", "T005")),
    ]
    assert plan.task("T002").title == "[P] [US1] Bake (depends on T003-T004)"
    assert (ready(plan), ready(plan, tag="story:US2"), plan.diagnostics) == (["T003", "T004a", "T004"], ["T003"], ())


def test_a_phase_waits_for_work_in_progress_above_it(cli):
    text = edited("speckit", FEATURE, lambda e: (e.mark("phase:1", "completed"), e.mark("T003", "in_progress")))
    assert 'T005 waits on "Phase 1: Setup" (1 open)' in cli("next - --dialect speckit", stdin=text.encode(), code=1).err
    assert PlanEditor(text, dialect="speckit").claim("ann", "T005").id == "T005"
    assert ready(planctl.parse(text.replace("[~]", "[x]"), dialect="speckit")) == ["T005"]


@pytest.mark.parametrize(
    ("action", "old", "new"),
    [
        (
            lambda e: e.add_task("Wrap", depends="T004,T005", tags={"story": "US3", "parallel": "true", "size": "S"}),
            "Sell\n",
            "Sell\n- [ ] T006 [P] [US3] Wrap (depends on T004, T005) [size:S]\n",
        ),
        (lambda e: e.add_task("Count", parent="T005"), "Sell\n", "Sell\n  - [ ] T006 Count\n"),
        (lambda e: e.edit_task("T002", title="Toast"), "Bake", "Toast"),
        (lambda e: e.edit_task("T002", tags={"story": "US4"}), "US1", "US4"),
        (lambda e: e.edit_task("T002", untag="parallel"), "[P] [US1]", "[US1]"),
        (lambda e: e.edit_task("T005", tags={"story": "shop"}), "Sell", "Sell [story:shop]"),
    ],
)
def test_a_write_uses_spec_kits_spelling(action, old, new):
    assert edited("speckit", FEATURE, action) == FEATURE.replace(old, new)


def test_a_spec_kit_path_without_its_ids_is_doubted(cli, project):
    (project / "specs/rye").mkdir(parents=True)
    (project / "specs/rye/tasks.md").write_text("- [ ] 1. Mix\n")
    assert "no id is like T001" in cli("count specs/rye/tasks.md").err


def test_conductors_label_is_no_part_of_the_title():
    text = "## Phase 1: Oven [checkpoint: 1a]\n- [x] Task: Build\n    - [x] Dig\n\n## Phase 2: Bread\n- [ ] Task: Mix\n"
    editor = PlanEditor(text, dialect="conductor")
    assert editor.plan.task("Task: Mix") is editor.plan.task("Mix") is editor.plan.next_task
    assert [editor.add_task(title).title for title in ("Bake", "Task: Cool")] == ["Bake", "Cool"]
    editor.add_task("Weigh", parent="Mix")
    assert editor.text == f"{text}    - [ ] Weigh\n- [ ] Task: Bake\n- [ ] Task: Cool\n"


# ---- BMAD and ExecPlans


@pytest.mark.parametrize("heading", ["Tasks / Subtasks", "TASKS/SUBTASKS", "📋 Tasks & Acceptance"])
def test_only_a_storys_tasks_are_tasks(heading):
    text = (
        f"# Tasks of story 1.2\n\n- [ ] Agreed\n\n## {heading}\n\n- [x] **Task 1: Mix** (AC: #1)\n"
        "  - [x] Subtask 1.1: Weigh\n"
        "\n### Review\n\n- [x] Task 2: Taste\n\n## Dev Notes\n\n### Phase 1: Ideas\n\n"
        "### Task 3: Later\n\n- [ ] Task 4: Lint\n"
    )
    plan = planctl.parse(text, dialect="bmad")
    assert ([task.id for task in plan.tasks], len(plan.criteria), plan.complete) == (["1", "1.1", "2"], 2, True)
    assert not planctl.lint_text(text, dialect="bmad").findings
    added = edited("bmad", text, lambda e: (e.add_task("Smell", parent="2"), e.add_task("Sell")))
    assert added == text.replace("Taste\n", "Taste\n  - [ ] Subtask 2.1: Smell\n- [ ] Task 3: Sell\n")


@pytest.mark.parametrize("before", ["# Progress bars\n", "# Progress bars\n\n## Progress\n"])
def test_an_execplans_first_task_and_phase_go_under_progress(before):
    assert edited("execplan", before, lambda e: e.add_task("Mix")) == "# Progress bars\n\n## Progress\n\n- [ ] Mix\n"
    assert edited("execplan", before, lambda e: e.add_phase("Oven")).endswith("## Progress\n\n### Phase 1: Oven\n")


# ---- Ralph, and headings as tasks

FIXES = """# Future plan

## High Priority
- [ ] Mix
- [ ] Bake

## NICE TO HAVE
### Looks
- [ ] Glaze

## Completed
- [x] Dig
"""


def test_ralphs_optional_headings():
    plan = planctl.parse(FIXES, dialect="ralph")
    assert ([task.title for task in plan.tasks if task.optional], ready(plan)) == (["Glaze"], ["Mix", "Bake"])


def test_ralph_gets_no_task_under_completed():
    assert edited("ralph", FIXES, lambda e: e.add_task("Cool")) == FIXES.replace("Bake\n", "Bake\n- [ ] Cool\n")
    assert "for finished work" in refusal("ralph", FIXES, lambda e: e.add_task("Cool", after="Dig"))
    assert "\n## High Priority\n\n- [ ] Cool" in edited(
        "ralph", "## Completed\n- [x] Dig\n", lambda e: e.add_task("Cool")
    )


@pytest.mark.parametrize("status", ["in_progress", "blocked", "completed"])
def test_a_write_that_would_end_ralphs_loop_early_is_doubtful(status):
    editor = PlanEditor(FIXES, dialect="ralph")
    editor.mark("Mix", "in_progress")
    assert (editor.text, editor.warnings) == (FIXES.replace("[ ] Mix", "[~] Mix"), ())
    editor.mark("Bake", status)
    assert [doubt.code for doubt in editor.doubts] == ["unseen-marker"]


@pytest.mark.parametrize("undo", [lambda e: e.release("Mix"), lambda e: e.mark("Mix", "pending")])
def test_a_claim_keeps_the_checkbox_that_ralph_looks_for(undo):
    editor = PlanEditor(FIXES, dialect="ralph", now=NOW)
    claims = [editor.claim(owner) for owner in ("ann", "bob")]
    assert [(task.title, task.marker, task.status) for task in claims] == [
        (t, " ", "in_progress") for t in ("Mix", "Bake")
    ]
    undo(editor)
    editor.mark("Bake", "completed")
    editor.mark("Bake", "pending")
    assert editor.text == FIXES


STEPS = """# Oven

## Phase 1: Building

### Task 1: Dig
- [x] **Step 1:** Mark the ground

#### Iteration 2 - Think
Words alone.

### Task 3: Lay bricks
- [ ] Buy them
"""


def test_a_task_heading_is_a_phase_and_one_with_no_checkbox_is_open(cli):
    plan = planctl.parse(STEPS, dialect="headings")
    assert [(phase.number, len(phase.tasks)) for phase in plan.phases] == [("1", 1), ("2", 0), ("3", 1)]
    assert plan.phase("Task 3") is plan.phase(3) and not planctl.lint_text(STEPS, dialect="headings").findings
    for text in (STEPS, STEPS.replace("[ ]", "[x]")):
        assert '"Iteration 2 - Think"' in cli("next - --dialect headings", stdin=text.encode(), code=1).err
        assert "Iteration 2" in cli("check - --dialect headings", stdin=text.encode(), code=1).err
    grown = edited("headings", STEPS, lambda e: (e.add_phase("Fire"), e.add_task("Light it")))
    assert grown == f"{STEPS}\n### Task 4: Fire\n- [ ] Light it\n"


def test_a_file_with_no_task_heading_reads_as_devloop():
    text = "## Phase 1: A\n- [ ] Task 1.1: Dig\n\n## Phase 2: B\n- [ ] Task 2.1: Lay\n\n## Progress Log\n"
    assert ready(planctl.parse(text, dialect="headings")) == ["1.1", "2.1"]
    assert edited("headings", text, lambda e: e.claim("ann")) == edited("devloop", text, lambda e: e.claim("ann"))


# ---- Phases that say where they stand


@pytest.mark.parametrize(
    "phase",
    [
        "### Phase 1: Dig\n- [A] Mark\n- [B] Dig\n- **Status:** STATE\n",
        "### Phase 1: Dig\n- [A] Mark\n- [B] Dig\n**Status:** STATE\n",
        "### Phase 1: Dig\n**Status**: `STATE` (since May)\n\n- [A] Mark\n- [B] Dig\n",
        "### Phase 1: Dig [STATE]\n\n- [A] Mark\n- [B] Dig\n",
        "### Phase 1: Dig\n#### Steps\n- [A] Mark\n- [B] Dig\n\n**Status:** [STATE]\n",
    ],
)
def test_edits_keep_a_phases_status_true(phase):
    def plan(markers, state):
        return "# Oven\n\n" + phase.replace("[A", f"[{markers[0]}").replace("[B", f"[{markers[1]}").replace(
            "STATE", state
        )

    editor = PlanEditor(plan("  ", "pending"), dialect="planning-with-files")
    for task, status, markers, state in [
        ("Mark", "in_progress", "~ ", "in_progress"),
        ("Mark", "completed", "x ", "in_progress"),
        ("Dig", "completed", "xx", "complete"),
    ]:
        editor.set_status(task, status)
        assert editor.text == plan(markers, state)
    added = editor.add_task("Rake")
    assert editor.text == plan("xx", "in_progress").replace("] Dig\n", "] Dig\n- [ ] Rake\n")
    editor.remove_task(added)
    assert editor.text == plan("xx", "complete")
    editor.mark("phase:1", "pending")
    assert editor.text == plan("  ", "pending")


@pytest.mark.parametrize(("said", "is_finished"), [("complete", True), ("✅ Complete", True), ("in_progress", False)])
def test_a_phase_with_no_checkbox_is_open_unless_it_says_complete(said, is_finished):
    text = f"### Phase 1: Think\n- **Status:** {said}\n\n### Phase 2: Dig\n- [ ] Mark\n- **Status:** complete\n"
    plan = planctl.parse(text, dialect="planning-with-files")
    assert (ready(plan), plan.counts.total, plan.complete) == (["Mark"] * is_finished, 1, False)
    assert planctl.parse(text.replace("[ ]", "[x]"), dialect="planning-with-files").complete is is_finished


def test_a_new_phase_gets_a_status_with_its_tasks_above_it():
    text = edited("planning-with-files", "# Oven\n", lambda e: (e.add_phase("Dig"), e.add_task("Mark")))
    assert text == "# Oven\n\n### Phase 1: Dig\n\n- [ ] Mark\n- **Status:** pending\n"


ROADMAP = """# Roadmap: Oven

## Milestones

- [x] **v0.5 Plot** - Phases 1-3
  - [x] Phase 3: Fence (2/2 plans)
- [ ] **v1.0 Bread**

## Phases

- [ ] **Phase 4: Build** - Walls
- [ ] **Phase 5: Bake** - Loaves
- [ ] **Phase 999.1: Pizza**

## Phase Details

### Phase 4: Build
**Depends on**: Phase 3 (for its 12 posts), and Phases 1, 2

Plans:
- [x] 04-01-PLAN.md — Dig
- [ ] 04-02: Lay bricks [depends:04-01]

### Phase 5: Bake
**Depends on:** The walls of Phase 4
**Plans**: TBD

### Phase 999.1: Pizza
"""


def test_a_phases_checkbox_is_a_task_only_if_the_phase_has_none():
    plan = planctl.parse(ROADMAP, dialect="gsd-roadmap")
    assert [(task.line, task.id, task.phase, task.optional) for task in plan.tasks] == [
        (6, None, "Milestones", False),
        (12, None, "Phase 5: Bake", False),
        (13, None, "Phase 999.1: Pizza", True),
        (21, "04-01", "Phase 4: Build", False),
        (22, "04-02", "Phase 4: Build", False),
    ]
    assert (plan.task("04-01").title, ready(plan), plan.waiting_on(plan.task("line:12"))) == (
        "Dig",
        ["04-02"],
        ("phase:4",),
    )
    assert not planctl.lint_text(ROADMAP, dialect="gsd-roadmap").findings


def test_edits_keep_a_phases_checkbox_true():
    editor = PlanEditor(ROADMAP, dialect="gsd-roadmap")
    editor.mark("04-02", "completed")
    assert editor.text == ROADMAP.replace("[ ] 04-02", "[x] 04-02")  # GSD ticks the phase, once it is verified
    assert editor.plan.next_task.line == 12
    editor.mark("04-02", "pending")
    added = editor.add_task("Mix")
    assert (added.id, added.phase, editor.plan.counts.total) == ("05-01", "Phase 5: Bake", 5)
    editor.remove_task(added)
    assert editor.text == ROADMAP
    editor.add_phase("Sell")
    assert editor.text == ROADMAP.replace("Loaves\n", "Loaves\n- [ ] **Phase 6: Sell**\n").replace(
        "TBD\n", "TBD\n\n### Phase 6: Sell\n"
    )
    ticked = ROADMAP.replace("[ ] **Phase 4", "[x] **Phase 4")
    assert [found.code for found in planctl.lint_text(ticked, dialect="gsd-roadmap").findings] == ["summary-mismatch"]


def test_the_numbered_subtasks_of_an_outline_may_have_different_owners():
    editor = PlanEditor("- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 1.2 C\n- [ ] 2. D\n- [ ] 2.1 E\n- [ ] 3. F\n", dialect="kiro")
    editor.claim("dee", "2")
    assert [editor.claim(owner).id for owner in ("ann", "bob", "cy")] == ["1.1", "1.2", "3"]
    assert "held by ann" in refusal("kiro", editor.text, lambda e: e.claim("cy", "1"))


@pytest.mark.parametrize("more", [" and keep this", "\n    - see the memo"])
def test_unblocking_keeps_a_reason_that_holds_more(more):
    text = f"- [ ] 1. A\n  - _Blocked: legal said no_{more}\n- [ ] 2. B\n  - _Blocked: none_\n"
    assert edited("kiro", text, lambda e: e.mark("1", "pending")) == text.replace("Blocked", "Was blocked", 1)
    assert ready(planctl.parse(text, dialect="kiro")) == ["2"]


@pytest.mark.parametrize(
    ("dialect", "text", "wanted"),
    [
        ("gsd-roadmap", "### Phase 1: A\n**Depends on**: Nothing (unlike Phase 2)\n- [ ] 01-01: a\n", ["01-01"]),
        ("speckit", "- [ ] T001 a (depends on T002 for its table)\n- [ ] T002 b\n", ["T002"]),
        ("speckit", "- [x] T001 a\n- [x] T002 b\n- [ ] T003 c (depends on T001 through\n  T002)\n", ["T003"]),
        ("conductor", "- [ ] **Task:** a\n- [ ] **Task: b**\n- [ ] **Task**: c\n", ["a", "b", "c"]),
        ("bmad", "## Tasks\n- [ ] Task 3 (AC: #3)\n", ["3"]),
        ("openspec", "## **1. A**\n- [ ] 1.1 a\n## 2. B\n- [ ] 2.1 b [depends:phase:1]\n- [ ] 2.2 c\n", ["1.1", "2.2"]),
        ("ralph", "## Optional chaining\n- [ ] a\n## Future-proof it\n- [ ] b\n## Future\n- [ ] c\n", ["a", "b"]),
    ],
)
def test_other_real_spellings(dialect, text, wanted):
    assert ready(planctl.parse(text, dialect=dialect)) == wanted


@pytest.mark.parametrize(
    ("dialect", "text", "added"),
    [
        ("speckit", "## Phase 1: A\n- [ ] T001 a\n\n## Phase N: Polish\n- [ ] T002 b\n", "- [ ] T003 New\n"),
        ("headings", "### Task 1: A\n- [ ] Run\n\n```\nmake\n```\n", "\n- [ ] New\n"),
        ("gsd-roadmap", "### Phase 1: A\n- [x] 01-01: a\n### Phase 2.1: B\n- [ ] TBD\n", "- [ ] 02.1-01: New\n"),
    ],
)
def test_where_a_new_task_goes(dialect, text, added):
    assert edited(dialect, text, lambda e: e.add_task("New")) == text + added


def test_a_blocked_phase_stays_so_until_it_is_finished():
    text = "### Phase 1: A\n- [ ] a\n- [ ] b\n- **Status:** blocked\n"
    for tasks, said in (("a", "blocked"), ("phase:1", "complete")):
        assert edited("planning-with-files", text, lambda e, t=tasks: e.mark(t, "completed")).endswith(f" {said}\n")


@pytest.mark.parametrize(
    ("dialect", "base", "sides"),
    [
        ("gsd-roadmap", ROADMAP, [lambda e: e.mark("04-02", "completed"), lambda e: e.add_task("Roof", phase=4)]),
        (
            "planning-with-files",
            "### Phase 1: A\n- [ ] a\n- [ ] b\n- **Status:** pending\n",
            [lambda e: e.mark("a", "completed"), lambda e: e.mark("phase:1", "completed")],
        ),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_keeps_summaries_true(dialect, base, sides, order):
    merged = planctl.merge_text(base, *[edited(dialect, base, side) for side in sides][::order], dialect=dialect)
    assert merged[:2] == (edited(dialect, base, lambda e: [side(e) for side in sides]), 0)
