"""Moving and renumbering tasks and phases."""

import pytest
from support import NOW, fixture

from planctl import PlanEditor, PlanError

TWO = """## Phase 1: A

- [ ] Task 1.1: a
  - Files: a.py
  - [ ] Task 1.1.1: inner
- [x] Task 1.2: b
- [ ] Task 1.3: c [depends:1.1-1.2]

## Phase 2: B

* [ ] Task 2.1: d

* [ ] Task 2.2: e
  * Depends on: Task 1.3, Phase 1
"""


def outline(plan):
    def depth(task):
        return 1 + depth(task.parent) if task.parent else 0

    return " ".join(f"{'>' * depth(task)}{task.id}={task.title}" for task in plan.tasks)


def after(text, edit, dialect=None):
    """The same with CRLF, and with no final newline."""
    results = set()
    for source in (text, text.replace("\n", "\r\n"), text.rstrip("\n")):
        editor = PlanEditor(source, dialect=dialect, now=NOW)
        edit(editor)
        assert editor.text.endswith("\n") == source.endswith("\n")
        assert editor.text.count("\r") == editor.text.count("\n") * ("\r" in source)
        results.add(editor.text.replace("\r", "") + "\n" * (not source.endswith("\n")))
    assert len(results) == 1, results
    return results.pop()


def test_a_task_takes_its_details_and_its_new_neighbours_style():
    assert after(TWO, lambda editor: editor.move("1.1", after="2.1")) == TWO.replace(
        "- [ ] Task 1.1: a\n  - Files: a.py\n  - [ ] Task 1.1.1: inner\n", ""
    ).replace("d\n", "d\n\n* [ ] Task 1.1: a\n  - Files: a.py\n  - [ ] Task 1.1.1: inner\n", 1)


@pytest.mark.parametrize(
    ("tasks", "where", "wanted"),
    [
        ("1.3", {"before": "1.1"}, "1.1=c 1.2=a >1.2.1=inner 1.3=b 2.1=d 2.2=e"),
        (["2.2", "1.2"], {"after": "1.1"}, "1.1=a >1.1.1=inner 1.2=e 1.3=b 1.4=c 2.1=d"),
        ("1.1", {"phase": 2}, "1.1=b 1.2=c 2.1=d 2.2=e 2.3=a >2.3.1=inner"),
        ("phase:1", {"before": "2.1"}, "2.1=a >2.1.1=inner 2.2=b 2.3=c 2.4=d 2.5=e"),
        ("1.2", {"parent": "1.1"}, "1.1=a >1.1.1=inner >1.1.2=b 1.2=c 2.1=d 2.2=e"),
        ("1.1", {"parent": "2.1"}, "1.1=b 1.2=c 2.1=d >2.1.1=a >>2.1.1.1=inner 2.2=e"),
        ("1.1.1", {"after": "1.1"}, "1.1=a 1.2=inner 1.3=b 1.4=c 2.1=d 2.2=e"),
        ("2.2", {"phase": 2}, "1.1=a >1.1.1=inner 1.2=b 1.3=c 2.1=d 2.2=e"),
    ],
)
def test_moving_and_renumbering(tasks, where, wanted):
    plan = PlanEditor(after(TWO, lambda editor: editor.move(tasks, **where, renumber=True))).plan
    assert outline(plan) == wanted
    assert {plan.task(name).title for name in plan.task("c").depends} == {"a", "b"}
    assert plan.task("e").depends == (plan.task("c").id, "phase:1")


def test_numbered_bullets_count_on():
    text = "## One\n\n1. [ ] a\n2. [ ] b\n   - x\n3. [ ] c\n\n## Two\n\n- [ ] d\n"
    assert after(text, lambda e: e.move("c", before="a")).startswith("## One\n\n1. [ ] c\n2. [ ] a\n3. [ ] b\n   - x\n")
    assert after(text, lambda e: e.move("b", phase="Two")).endswith("2. [ ] c\n\n## Two\n\n- [ ] d\n- [ ] b\n  - x\n")


def test_a_closing_tag_stays():
    text = "<details>\n\n- [ ] a\n- [ ] b\n</details>\n\n## Later\n\n- [ ] c\n"
    assert (
        after(text, lambda e: e.move("b", after="c"))
        == "<details>\n\n- [ ] a\n</details>\n\n## Later\n\n- [ ] c\n- [ ] b\n"
    )


def test_a_steps_code_goes_with_it():
    one, two = "- [ ] Write it\n\n```py\nx\n```\n\nRun it.\n", "- [ ] Commit\n"
    text = "### Task 1: A\n\n{}\n{}"
    assert after(text.format(one, two), lambda e: e.move("@1.1", after="@1.2"), "headings") == text.format(two, one)


STEPS = "### Task 1: A\n\n- [ ] Write\n\n```py\nx\n```\n\n- [ ] Run\n\nRun it.\n\n- [ ] Commit\n\n```sh\ny\n```\n"


@pytest.mark.parametrize("where", [{"after": "Write"}, {"before": "Run"}])
def test_a_new_step_does_not_part_another_from_its_code(where):
    added = after(STEPS, lambda editor: editor.add_task("New", **where), "headings")
    assert added == STEPS.replace("- [ ] Run", "- [ ] New\n\n- [ ] Run")


def test_a_step_moved_to_another_phase_and_back_restores_the_bytes():
    text = f"{STEPS}\n### Task 2: B\n\n- [ ] Ship\n\n```sh\nz\n```\n"
    assert after(text, lambda e: (e.move("Run", after="Ship"), e.move("Run", after="Write")), "headings") == text


def test_removing_a_step_says_that_its_code_stays():
    editor = PlanEditor(STEPS, dialect="headings")
    editor.remove_task("Write")
    assert "```py" in editor.text and [warning.code for warning in editor.warnings] == ["text-kept"]


def test_an_outlines_new_task_goes_after_all_of_its_neighbours_subtasks():
    text = "- [ ] 1. a\n- [ ] 1.1 b\n\nText.\n\n- [ ] 1.2 c\n- [ ] 2. d\n"
    assert after(text, lambda e: e.add_task("New", after="1"), "kiro") == text.replace("c\n", "c\n- [ ] 3. New\n")


def test_in_an_outline_the_id_gives_the_parent():
    text = fixture("dialects/kiro.md")
    for task, where in (("3", {"after": "2.1"}), ("2.1", {"before": "1"})):
        with pytest.raises(PlanError, match="only with `renumber`"):
            PlanEditor(text, dialect="kiro").move(task, **where)
    moved = after(text, lambda editor: editor.move("1", after="2.1", renumber=True), "kiro")
    assert "- [ ] 1. Take payments\n- [-] 1.1 Take cards\n  - _Requirements: 2.1_\n- [x] 1.2 Store orders\n" in moved
    assert "1.3 Send receipts\n  - _Depends: 1.2_\n" in moved and "2. Open the shop\n  - _Depends: 1_\n" in moved
    assert "\n- [ ]* 3. Test refunds\n" in after(
        text, lambda editor: editor.move("2.3", after="2", renumber=True), "kiro"
    )


def test_only_finished_work_goes_under_completed():
    editor = PlanEditor("## High Priority\n\n- [x] a\n- [ ] b\n\n## Completed\n\n- [x] c\n", dialect="ralph")
    assert editor.move("a", phase="Completed").tasks[0].phase == "Completed"
    with pytest.raises(PlanError, match="for finished work"):
        editor.move("b", phase="Completed")


def test_an_old_task_follows_its_move():
    editor = PlanEditor(TWO)
    inner, phase = editor.task("1.1.1"), editor.phase(1)
    editor.move("1.1", phase=2, renumber=True)
    editor.move_phase(phase, after=2)
    editor.renumber(phases=True)
    assert (editor.task(inner).id, editor.phase(phase).title) == ("1.3.1", "Phase 2: A")


def test_a_wait_that_belongs_to_the_place_is_reported():
    editor = PlanEditor(TWO.replace("Phase 2: B", "Phase 2: B [depends:1.1]"))
    editor.move("2.1", phase=1)
    editor.move("1.3", phase=2)
    assert [warning.message for warning in editor.warnings] == [
        "2.1 no longer waits on 1.1, as its old place did",
        "what waits on phase:1 no longer waits on 1.3",
    ]


@pytest.mark.parametrize(
    ("text", "dialect", "task", "where", "expected"),
    [
        (
            "## Phase 1\n- [ ] 1.1 Dig\n## Phase 2 [depends:1.1]\n- [ ] 2.1 Sow\n- [ ] 2.2 Reap\n",
            None,
            "2.1",
            {"before": "1.1"},
            ["1.1 no longer waits on 1.2, as its old place did"],
        ),
        (
            "- [ ] 1. Dig\n- [ ] 2. Sow [depends:1]\n  - [ ] 2.1 Rye\n  - [ ] 2.2 Oats\n",
            "kiro",
            "2.1",
            {"before": "1"},
            ["1 no longer waits on 2, as its old place did"],
        ),
        ("- [ ] 1. Dig\n  - [ ] 1.1 Bed\n- [ ] 2. Sow [depends:1.1]\n", "kiro", "1.1", {"before": "1"}, []),
    ],
)
def test_a_lost_wait_is_reported_by_the_ids_after_renumbering(text, dialect, task, where, expected):
    editor = PlanEditor(text, dialect=dialect)
    editor.move(task, **where, renumber=True)
    assert [warning.message for warning in editor.warnings if warning.code == "wait-lost"] == expected


@pytest.mark.parametrize(
    ("dialect", "before", "wanted"),
    [
        (None, "1.2: a|1.2a: b|1.5: c [depends:1.2-1.2a]", "1.1: a|1.2: b|1.3: c [depends:1.1-1.2]"),
        (None, "1.1: a|1.4: b|1.2: c|1.3: d [depends:1.1-1.2]", "1.1: a|1.2: b|1.3: c|1.4: d [depends:1.1,1.3]"),
        (None, "1.1: a|1.1: b|1.2: c [depends:1.1]", "1.1: a|1.2: b|1.3: c [depends:1.1,1.2]"),
        (None, "1.1: a [depends:1.2]|1.3: b|1.5: c", "1.1: a [depends:1.2]|1.3: b|1.4: c"),
        (None, "1\\.3: a|1\\.4: b \\[depends:1\\.3\\]", "1.1: a|1.2: b \\[depends:1.1\\]"),
        (None, "**Task 1.10**: a|~~Task 1.1: b~~ [depends:1.10]", "**Task 1.1**: a|~~Task 1.2: b~~ [depends:1.1]"),
        (None, "[PROJ-7] a|1.4: b [depends:PROJ-7]", "[PROJ-7] a|1.1: b [depends:PROJ-7]"),
        ("speckit", "T009 a|T002 b (depends on T009, see above)", "T001 a|T002 b (depends on T001, see above)"),
        ("kiro", "2. a|2.2 b|5. c\n  - _Depends: 2.2_", "1. a|1.1 b|2. c\n  - _Depends: 1.1_"),
    ],
)
def test_renumbering(dialect, before, wanted):
    before, wanted = (
        "## Phase 1\n\n" + "".join(f"- [ ] {t}\n" for t in tasks.split("|")) for tasks in (before, wanted)
    )
    assert after(before, lambda editor: editor.renumber(), dialect) == wanted
    assert PlanEditor(wanted, dialect=dialect).renumber() == {}


def test_one_phase_leaves_the_ids_that_others_hold():
    editor = PlanEditor(TWO)
    editor.move("1.2", phase=2)
    editor.move("2.1", before="1.3")
    assert editor.renumber(phase=1) == {"2.1": "1.3", "1.3": "1.4"}


def test_the_log_stays_as_written_and_archived_ids_stay_used(cli, plan):
    cli("archive --phase 1")
    cli("block 3.3 --note rain")
    log = cli("log --json").json
    cli("move 3.3 --before 3.1")
    cli("phase move 3 --before 2")
    result = cli("renumber --phases --json")
    assert result.json["renamed"]["3.3"] == "2.1" and result.json["renamed"]["phase:2"] == "phase:3"
    *old, new = (entry["text"] for entry in cli("log --json").json)
    assert old == [entry["text"] for entry in log] and "Task 3.3 -> 2.1" in new
    assert "2.3 is held by agent-1, and is now 3.3" in result.err
    assert cli("meta get 'Current Phase'").out == "Phase 3\n"
    assert cli("status --json").json["blocked"][0]["reason"] == "rain"
    assert [entry["text"][:8] for entry in cli("show 2.1 --json").json["log"]] == ["Blocked ", "Renumber"]
    assert not [entry for entry in cli("show 3.3 --json").json["log"] if "rain" in entry["text"]]


def test_renumbering_a_claimed_task_is_doubtful(cli, plan):
    before = plan.read_bytes()
    assert cli("move 2.3 --before 2.1 --renumber --strict --json", code=1).json["error"] == "doubtful"
    assert plan.read_bytes() == before


def test_prose_that_names_an_old_id_is_reported():
    editor = PlanEditor("## Phase 1\n\n- [ ] Task 1.2: a\n\nDo Task 1.2 on Python 1.2.\nAnd Task 1.20.\n")
    editor.renumber()
    assert [warning.message for warning in editor.warnings] == [
        "the text on line 5 names an old id, and was left as written"
    ]


@pytest.mark.parametrize("prose", ["Depends on: 1.2 (the schema)", "Do it after 1.2 is in"])
def test_a_dependency_in_prose_that_is_now_stale_is_reported(prose):
    editor = PlanEditor(f"## Phase 1\n\n- [ ] Task 1.2: a\n- [ ] Task 1.3: b [depends:1.2]\n  - {prose}\n")
    editor.renumber()
    assert [(warning.code, warning.line) for warning in editor.warnings] == [("old-id", 5)]


RULED = "# P\n\n**Current Phase**: 2 (Two)\n\n{}\n\n## Notes\n\nText.\n"
PHASES = {
    1: "## Phase 1: One\n\n- [x] Task 1.1: a",
    2: "## Phase 2 - Two [depends:phase:1]\n\nGoal.\n\n- [ ] Task 2.1: b\n\n### Risks\n\nSome.",
    3: "## Phase 3: Three\n\n- [ ] Task 3.1: c [depends:2.1]",
    4: "## Phase 4: New",
}


def ruled(order):
    return RULED.format("\n\n---\n\n".join(PHASES[int(number)] for number in order))


@pytest.mark.parametrize(
    ("edit", "order"),
    [
        (lambda editor: editor.move_phase(1, after=3), "231"),
        (lambda editor: editor.move_phase(3, before="One"), "312"),
        (lambda editor: editor.move_phase(2, after=1), "123"),
        (lambda editor: editor.add_phase("New", before=1), "4123"),
        (lambda editor: editor.add_phase("New", after=1), "1423"),
        (lambda editor: editor.add_phase("New", after=3), "1234"),
        (lambda editor: editor.remove_phase(1, force=True), "23"),
        (lambda editor: editor.remove_phase(2, force=True), "13"),
        (lambda editor: editor.remove_phase(3, force=True), "12"),
    ],
)
def test_phases_keep_their_separators(edit, order):
    assert after(ruled("123"), edit) == ruled(order)


def test_renumbering_phases_follows_through():
    text = after(ruled("231"), lambda editor: editor.renumber(phases=True))
    for piece in ("**: 1 (Two)", "## Phase 1 - Two [depends:phase:3]", "Task 2.1: c [depends:1.1]", "Task 3.1: a"):
        assert piece in text


@pytest.mark.parametrize(
    ("dialect", "before", "wanted"),
    [
        (None, "Phase 2 - Two [depends:1.1]", "Phase 2 - New [depends:1.1]"),
        (None, "Phase 2", "Phase 2: New"),
        (None, "**Phase 2: Two** <!-- x -->", "**Phase 2: New** <!-- x -->"),
        (None, "2. Two", "2. New"),
        (None, "Two", "New"),
        ("openspec", "2. Two", "2. New"),
        ("planning-with-files", "Phase 2: Two [pending]", "Phase 2: New [pending]"),
    ],
)
def test_renaming_a_phase(dialect, before, wanted):
    text = "# P\n\n**Current Phase**: {}\n\n## {}\n\n- [ ] a\n"
    renamed = after(text.format("Phase 2: Two", before), lambda editor: editor.rename_phase("line:5", "New"), dialect)
    assert renamed == text.format("Phase 2: New" if "2" in before and "Two" in before else "Phase 2: Two", wanted)


def test_a_roadmaps_overview_follows_its_phases():
    def edit(editor):
        editor.add_phase("Permit", after=1)
        editor.rename_phase(2, "Ovens")
        editor.move_phase(2, before=1)
        editor.remove_phase(1, force=True)

    text = after(fixture("dialects/gsd-roadmap.md"), edit, "gsd-roadmap")
    assert "\n\n- [ ] **Phase 2: Ovens** - Ovens and counter\n- [ ] **Phase 1.1: Permit**\n\n" in text
    assert text.endswith("### Phase 2: Ovens\n**Depends on**: Phase 1\n\n### Phase 1.1: Permit\n")


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("move 2.2", 2, "say where to"),
        ("move 2.2 --after 2.2", 2, "by itself"),
        ("move 2.2 --after 2.1 --before 2.4", 2, "not both"),
        ("move 2.2 --after 2.1 --phase 3", 2, "is not in phase"),
        ("move @c.1 --phase 2", 2, "is a criterion"),
        ("renumber --phase 1 --phases", 2, "--phases numbers the whole plan"),
        ("renumber --dialect gsd-roadmap", 2, "named by those numbers"),
        ("phase move 1 --after 1", 2, "by itself"),
        ("phase rename 1 'Phase 7: Seven'", 2, "numbers change with"),
        ("phase rename 1 'A [b:c]'", 2, "backticks"),
        ("phase remove 3", 1, "3 tasks open"),
    ],
)
def test_refusals(cli, plan, line, code, said):
    before = plan.read_bytes()
    assert said in cli(line, code=code).err and plan.read_bytes() == before


def test_a_finished_phase_that_others_wait_on_needs_force():
    with pytest.raises(PlanError, match='dependency of "Phase 2 - Two"'):
        PlanEditor(ruled("123")).remove_phase(1)


@pytest.mark.parametrize("line", ["**Depends on**: Phase {}, Task {}.1", "- Dependencies: Phase {}, Task {}.1"])
@pytest.mark.parametrize("level", ["## Tasks\n\n###", "##", "###"])
def test_renumbering_follows_a_phases_own_line_of_dependencies(level, line):
    def plan(first, second):
        mark, stated = level.split()[-1], line.format(first, first)
        one = f"{level} Phase {first}: A\n\n- [ ] Task {first}.1: a\n"
        return f"# P\n\n{one}\n{mark} Phase {second}: B\n{stated}\n\n- [ ] Task {second}.1: b\n"

    assert after(plan(5, 3), lambda editor: editor.renumber(phases=True)) == plan(1, 2)


@pytest.mark.parametrize(("dialect", "heading"), [("bmad", "Tasks / Subtasks"), ("execplan", "Progress")])
def test_the_heading_that_makes_checkboxes_tasks_says_why_it_stays(dialect, heading):
    editor = PlanEditor(f"# P\n\n## {heading}\n\n- [ ] a\n", dialect=dialect)
    for edit in (lambda: editor.rename_phase(heading, "New"), lambda: editor.add_phase("New", after=heading)):
        with pytest.raises(PlanError, match=f'only the checkboxes under "{heading}" are tasks'):
            edit()
    editor.add_phase("Second", before=editor.add_phase("First"))
    assert editor.rename_phase(1, "Last").title == "Phase 1: Last"


def test_a_roadmaps_empty_phase_takes_a_task_and_gives_it_back():
    text = (
        "# Roadmap\n\n- [ ] **Phase 1: A**\n- [ ] **Phase 2: B**\n- [ ] **Phase 3: C**\n\n### Phase 1: A\n\n"
        "- [ ] 01-01: a\n- [ ] 01-02: b\n\n### Phase 2: B\n\n"
        "### Phase 3: C\n**Depends on**: Phase 2\n\n- [ ] 03-01: c\n"
    )
    editor = PlanEditor(text, dialect="gsd-roadmap")
    assert editor.move("01-02", phase=2).tasks[0].phase == "Phase 2: B"
    editor.move("01-02", after="01-01")
    assert editor.text == text


def test_a_move_keeps_the_spaces_on_a_lists_blank_lines():
    text = "- [ ] 1. a\n  - [ ] 1.1 b\n  \n  - [ ] 1.2 c\n\n- [ ] 2. d\n  - [ ] 2.1 e\n  \n  - [ ] 2.2 f\n"
    assert after(text, lambda e: (e.move("1.2", after="2.1"), e.move("1.2", after="1.1")), "kiro") == text
