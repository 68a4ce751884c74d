"""PlanEditor's rules."""

from datetime import timedelta

import pytest
from support import NOW, fixture, numbered_plan

import planctl
from planctl import PlanEditor, PlanError
from planctl.editors import session


def editor_for(text):
    return PlanEditor(text, now=NOW)


def refused(editor, action, *arguments, **keywords):
    before = editor.text
    with pytest.raises(PlanError) as caught:
        getattr(editor, action)(*arguments, **keywords)
    assert editor.text == before
    return caught.value


def test_a_batch_is_proved_once(monkeypatch):
    editor = editor_for(numbered_plan(50))
    parses, reparse = [], session.reparse
    monkeypatch.setattr(session, "reparse", lambda *given, **more: parses.append(1) or reparse(*given, **more))
    for task in editor.plan.tasks:
        editor.set_status(task, "completed")
        editor.log(f"Finished {task.id}")
    assert (editor.plan.complete, len(editor.plan.log), len(parses)) == (True, 50, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2025-12-21", "2026-03-04"),
        ("2025-12-21 09:05 (by hand)", "2026-03-04 10:30 (by hand)"),
        ("2025-12-21T09:05:07.123Z", "2026-03-04T10:30:00.000Z"),
        ("2025-12-21T09:05+02:00", "2026-03-04T12:30+02:00"),
        ("2025/12/21", "2026/03/04"),
        ("21.12.2025", "04.03.2026"),
        ("12/21/2025 9:05 PM", "03/04/2026 10:30 AM"),
        ("Dec 21st, 2025", "Mar 4th, 2026"),
        ("21 December 2025", "4 March 2026"),
        ("01/02/2025", "01/02/2025"),
        ("yesterday", "yesterday"),
    ],
)
def test_updated_keeps_its_format(old, new):
    editor = editor_for(f"**updated:** {old}\n\n- [ ] a\n")
    editor.mark("a", "completed")
    assert editor.text == f"**updated:** {new}\n\n- [x] a\n"
    assert bool(editor.warnings) == (old == new)


@pytest.mark.parametrize(
    ("first", "last", "position", "warns"),
    [
        ("2026-01-01", "2026-01-02", 2, False),
        ("2026-01-02 09:00", "2026-01-02 08:00", 0, False),
        ("2026-01-02 09:00", "2026-01-02", 2, False),
        ("**Feb 1, 2026**", "**Jan 20, 2026**", 0, False),
        ("02.02.2026", "25.01.2026", 0, False),
        ("02/02/2026", "01/25/2026", 0, False),
        ("01/02/2026", "02/01/2026", 2, True),
    ],
)
def test_the_log_keeps_its_direction(first, last, position, warns):
    editor = editor_for(f"## Progress Log\n- {first}: a\n- {last}: b\n  - more\n\n### Older\n")
    editor.log("new")
    assert [entry.text for entry in editor.plan.log].index("new") == position
    assert "b\n- more" in [entry.text for entry in editor.plan.log]
    assert bool(editor.warnings) == warns


def test_a_note_creates_the_log_that_it_needs():
    editor = editor_for("- [ ] a")
    editor.mark("a", "blocked", note="no flour")
    assert editor.text == "- [!] a\n\n## Progress Log\n\n- 2026-03-04 10:30: Blocked a (no flour)"


def test_nothing_is_written_into_an_unclosed_fence():
    error = refused(editor_for("- [ ] a\n```\n"), "log", "hello")
    assert (error.code, error.line) == ("unsafe_edit", 2)


@pytest.mark.parametrize("body", ["## Out", "Out\n===", "```\nopen", "<!-- open", "<<<<<<< x"])
@pytest.mark.parametrize("heading", ["Overview", "Notes"])
def test_a_body_stays_in_its_section(heading, body):
    assert refused(editor_for(fixture("plans/bakery.md")), "set_section", heading, body).code == "unsafe_edit"


def test_a_repeated_heading_is_refused_with_a_way_to_choose():
    editor = editor_for("## Notes\na\n## Notes\nb\n")
    assert "choose one with line:1 or line:3" in refused(editor, "set_section", "notes", "c").message
    editor.set_section("line:3", "### Deeper\n- [ ] on purpose")
    assert editor.text == "## Notes\na\n## Notes\n### Deeper\n- [ ] on purpose\n"


def test_a_failed_step_undoes_the_whole_edit():
    editor = editor_for("- [ ] 1.1 a\n")
    refused(editor, "edit_task", "1.1", title="b", tags={"k": "v]"})
    refused(editor, "edit_task", "1.1", title="b [k:v]")
    refused(editor, "add_task", "b", details=["\0"])
    refused(editor, "mark", ["1.1", "1.2"], "completed")


def test_ids_follow_their_series():
    for line, expected in [
        ("T009 a", "T010 b"),
        ("TASK-007: a", "TASK-008: b"),
        ("[PR-12-1] a", "[PR-12-2] b"),
        ("**Task 2.9a: a**", "**Task 2.10: b**"),
        ("1.1 a [depends:1.2]", "1.3 b"),
        ("a", "b"),
    ]:
        editor = editor_for(f"- [x] {line}\n")
        editor.add_task("b")
        assert editor.text == f"- [x] {line}\n- [ ] {expected}\n"


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("k:\nz: 1", "v", "k: v\nz: 1"),
        ("k:   # note\nz: 1", "v", "k: v   # note\nz: 1"),
        ("k: old # note", "", 'k: "" # note'),
        ('k: "old"', "v", 'k: "v"'),
        ("k: |  # note\n  old\n\n# kept\nz: True", "a\nb", 'k: "a\\nb"  # note\n\n# kept\nz: True'),
        ("a: &x 1\nk: *x", "2", "a: &x 1\nk: 2"),
        ("k: &x old\nz: null", "no", 'k: &x "no"\nz: null'),
        ("  z: 1", "v", "  z: 1\n  k: v"),
        ("{k: a, z: b}", "c, d", '{k: "c, d", z: b}'),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_front_matter_keeps_every_other_byte(before, value, after, newline):
    editor = editor_for(f"---\n{before}\n---\n".replace("\n", newline))
    editor.set_field("k", value)
    assert editor.text == f"---\n{after}\n---\n".replace("\n", newline)
    assert editor.plan.fields["k"] == value


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("oven:\n    heat: 230\n\n# next\nz: 1", "oven.fan", "oven:\n    heat: 230\n    fan: 2\n\n# next\nz: 1"),
        (
            "Oven:\n  note: |\n    a\n\n    b",
            "oven.fan.speed",
            "Oven:\n  note: |\n    a\n\n    b\n  fan:\n    speed: 2",
        ),
        ("a:\n  oven:\n    heat: 1\n  z: 1", "a.oven.fan", "a:\n  oven:\n    heat: 1\n    fan: 2\n  z: 1"),
        ("oven: # none\nz: 1", "oven.fan", "oven: # none\n  fan: 2\nz: 1"),
        ("oven: {heat: 230}", "oven.fan.speed", "oven: {fan: {speed: 2}, heat: 230}"),
        ("oven: {}", "oven.fan", "oven: {fan: 2}"),
        ("z: 1", "node.js", "z: 1\nnode.js: 2"),
    ],
)
def test_a_new_key_goes_into_its_mapping(before, key, after):
    editor = editor_for(f"---\n{before}\n---\n".replace("\n", "\r\n"))
    editor.set_field(key, "2")
    assert editor.text == f"---\n{after}\n---\n".replace("\n", "\r\n")


@pytest.mark.parametrize("matter", ["oven: hot", "oven: [a]", "a: &x {b: c}\noven: *x"])
def test_a_new_key_needs_a_mapping(matter):
    assert refused(editor_for(f"---\n{matter}\n---\n"), "set_field", "oven.fan", "2").code == "bad_value"


def test_a_value_that_an_alias_shares_is_refused():
    assert "alias" in refused(editor_for("---\nk: &x 1\nz: *x\n---\n"), "set_field", "k", "2").message


def test_status_and_phase_fields_are_the_users():
    editor = editor_for(fixture("plans/bakery.md"))
    editor.mark(editor.plan.tasks, "completed")
    assert (editor.plan.fields["Status"], editor.plan.fields["Current Phase"]) == ("In Progress", "Phase 2")


def test_an_exception_writes_nothing(plan):
    before = plan.read_bytes()
    with pytest.raises(PlanError) as caught, planctl.edit(plan) as editor:
        editor.set_status("2.2", "completed")
        editor.set_status("2.4", "finished")
    assert (plan.read_bytes(), caught.value.path) == (before, plan)


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("## A\n- [ ] a\n- [ ] b\n  - c\nNote\n", lambda e: e.remove_task("b"), "## A\n- [ ] a\n\nNote\n"),
        ("- [ ] a\n  ```\n  ```\nNote", lambda e: e.add_task("b"), "- [ ] a\n  ```\n  ```\n- [ ] b\n\nNote"),
        ("- [ ] a\n\t- [ ] b\n", lambda e: e.edit_task("a", details="c"), "- [ ] a\n\t- [ ] b\n  - c\n"),
        ("**K**: a <!-- a | b -->", lambda e: e.set_field("k", "b"), "**K**: b <!-- a | b -->"),
        ("**K**: <!-- c -->", lambda e: e.set_field("k", "b"), "**K**: b <!-- c -->"),
        ("**J**: a | **K:** b | **L**: c", lambda e: e.set_field("k", "x | y"), "**J**: a | **K:** x | y | **L**: c"),
        (
            "**Updated**: 2025-01-01 10:00 PST\n- [ ] a",
            lambda e: e.mark("a", "skipped"),
            "**Updated**: 2025-01-01 10:00 PST\n- [-] a",
        ),
        ("## Phase 1: A\n", lambda e: e.add_phase("Phase 9 — B"), "## Phase 1: A\n\n## Phase 9: B\n"),
        (
            "## Progress Log\n### 2026-01-01\n- a\n### 2026-01-02\n- b\n",
            lambda e: e.log("c"),
            "## Progress Log\n### 2026-01-01\n- a\n### 2026-01-02\n- b\n- 2026-03-04 10:30: c\n",
        ),
    ],
)
def test_what_stands_beside_an_edit_is_kept(before, edit, after):
    editor = editor_for(before)
    edit(editor)
    assert editor.text == after


@pytest.mark.parametrize(
    "stamp",
    [
        *["2026-03-02", "2026/3/2 9:05", "02.03.2026", "3-24-26", "march 2, 2026", "MAR 2 2026", "2nd March 2026"],
        *["Sept. 2, 2025 at 9:05 pm", "2026-03-02 09:05 GMT", "2026-03-02T09:05:00+02", "2026-03-02 09:05 +0200"],
    ],
)
def test_a_date_is_read_alike_everywhere(stamp):
    claim = f"- [~] a [owner:one] [claimed:{stamp}]"
    editor = editor_for(f"**Updated**: {stamp}\n\n{claim}\n\n## Progress Log\n- 2027-01-01: b\n- {stamp}: c\n")
    assert editor.plan.log[1][:2] == (stamp, "c")
    assert editor_for(editor.text).claim("two", steal_after=timedelta(days=-30)).tags["owner"] == "two"
    editor.mark("a", "completed")
    assert editor.plan.fields["Updated"] != stamp and editor.plan.log[0].text == "Completed a"


@pytest.mark.parametrize("text", ["Room 12, 2026 guests", "3 Marbles 2026"])
def test_words_that_only_look_like_a_date(text):
    assert planctl.parse(f"## Progress Log\n- {text}\n").log[0][:2] == (None, text)


def test_the_first_date_is_the_one_that_is_refreshed():
    editor = editor_for("**Updated**: 21 December 2025 (due 2026-12-01)\n\n- [ ] a\n")
    editor.mark("a", "completed")
    assert editor.plan.fields["Updated"] == "4 March 2026 (due 2026-12-01)"


@pytest.mark.parametrize("checkbox", ["- [ ]\n  ", "- [ ]\n", "- [ ] \r\n  "])
def test_a_title_may_start_on_the_line_after_its_checkbox(checkbox):
    plan = planctl.parse(f"{checkbox}Task 1.1: Mix [size:S]\n  well\n- [ ] Bake\n")
    assert [(t.id, t.title, t.details) for t in plan.tasks] == [("1.1", "Mix", ("well",)), (None, "Bake", ())]
    assert planctl.parse(f"{checkbox}Mix\n").tasks[0].title == "Mix"


def test_a_detail_after_an_unindented_wrapped_line():
    editor = editor_for("- [ ] Task 1.1: Mix\nby hand\n")
    assert editor.edit_task("1.1", details="Rest it").details == ("by hand", "Rest it")


@pytest.mark.parametrize(
    ("key", "markers", "old", "new"),
    [
        ("Current Phase", "x ", "Phase 1", "Phase 2"),
        ("Current Phase", "x ", "1 of 2", "2 of 2"),
        ("current_phase", "x ", "Phase 1 - The oven", "Phase 2 - Bread"),
        ("Current Phase", "x ", "1 (Oven)", "2 (Bread)"),
        ("Current Phase", "x ", "Planning", "Phase 2: Bread"),
        ("Current Phase", " ~", "Phase 1", "Phase 2"),
        ("Current Phase", "x ", "Phase 2 (nearly)", None),
        ("Current Phase", "xx", "Complete", None),
        ("Status", "xx", "In Progress", "Complete"),
        ("Status", "x-", "ACTIVE", "COMPLETE"),
        ("Status", "~ ", "not_started", "in_progress"),
        ("Status", "x ", "✅ Complete", "In Progress"),
        ("Status", "x ", "Review", None),
        ("Status", "xx", "Done", None),
    ],
)
def test_fields_are_synced_in_their_own_spelling(key, markers, old, new):
    text = "**{}**: {}\n\n## Phase 1: Oven\n- [{}] Dig\n\n## Phase 2: Bread\n- [{}] Mix\n"
    editor = editor_for(text.format(key, old, *markers))
    assert editor.sync_fields() == ({key: new} if new else {})
    assert editor.text == text.format(key, new or old, *markers)


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ("  - _Prompt: build it\n**Instructions**: then mark it_\n", ""),
        ("  - _Prompt: build_it\nand then\nmark it_\n", ""),
        ("  - _Prompt: build it_\n**Owner**: Ann\n", "**Owner**: Ann\n\n"),
        ("**Owner**: _Ann_\nsaid so\n**Due**: May\n", "**Owner**: _Ann_\nsaid so\n**Due**: May\n\n"),
    ],
)
def test_removing_a_task_whose_last_lines_are_not_indented(lines, left):
    editor = planctl.PlanEditor(f"# Tasks\n\n- [ ] 1. Cart\n{lines}\n- [ ] 2. Pay\n", dialect="spec-workflow")
    editor.remove_task("1")
    assert editor.text == f"# Tasks\n\n{left}- [ ] 2. Pay\n"


@pytest.mark.parametrize(("other", "gap"), [("", "\n"), ("- [ ] c\n  - [ ] c1\n  - [ ] c2\n", "")])
def test_a_wide_gap_is_not_copied(other, gap):
    wide = "\n" * 6
    text = (
        f"## Phase 1: A\n\n{other}{wide}## Phase 2: B\n\n- [ ] a\n  - [ ] a1\n{wide}  - [ ] a2\n- [ ] b\n  - [ ] b1\n"
    )
    editor = planctl.PlanEditor(text)
    editor.add_task("b2", parent="b")
    editor.add_phase("C")
    assert editor.text == f"{text}{gap}  - [ ] b2\n\n## Phase 3: C\n"


LISTED = (
    "# Roadmap\n\n## Phases\n\n- [x] **Phase 7: Shelves**\n- [ ] **Phase 7.1: Brackets**\n- [ ] **Phase 8: Loans**\n"
)


@pytest.mark.parametrize(
    ("where", "number", "line"), [({"after": "7"}, "7.2", 6), ({"before": "Phase 8"}, "7.2", 7), ({}, "9", 8)]
)
def test_a_roadmap_of_checkboxes_gets_another_checkbox(where, number, line):
    editor, lines = planctl.PlanEditor(LISTED, dialect="gsd-roadmap"), LISTED.splitlines(keepends=True)
    adds = [{"op": "add", "title": title, "phase": "$new"} for title in ("Sand", "Coat")]
    results = editor.apply([{"op": "phase add", "title": "Paint", "as": "new", **where}, *adds])
    assert results[0] == {"title": f"Phase {number}: Paint", "number": number, "line": line}
    lines.insert(line - 1, f"- [ ] **Phase {number}: Paint**\n  - [ ] 0{number}-01: Sand\n  - [ ] 0{number}-02: Coat\n")
    assert editor.text == "".join(lines)


def test_a_task_goes_under_the_last_checkbox_unless_that_is_finished():
    assert planctl.PlanEditor(LISTED, dialect="gsd-roadmap").add_task("Lend").id == "08-01"
    with pytest.raises(planctl.PlanError, match="phase 8 is finished"):
        planctl.PlanEditor(LISTED.replace("[ ]", "[x]"), dialect="gsd-roadmap").add_task("Lend")


def test_a_phase_with_no_heading_is_not_taken_for_its_list():
    editor = planctl.PlanEditor(LISTED, dialect="gsd-roadmap")
    with pytest.raises(planctl.PlanError, match='no phase matches "9"'):
        editor.remove_phase(editor.add_phase("Paint"), force=True)


def test_a_listed_phase_gets_its_heading_and_no_second_checkbox():
    editor = planctl.PlanEditor(LISTED, dialect="gsd-roadmap")
    editor.add_phase("Phase 8: Loans")
    assert editor.text == f"{LISTED}\n### Phase 8: Loans\n"


def test_a_new_phase_stays_out_of_a_shipped_milestone():
    text = "# Roadmap\n\n## Phases\n\n<details>\n\n- [x] Phase 1: Base\n\n</details>\n"
    editor = planctl.PlanEditor(text, dialect="gsd-roadmap")
    editor.add_phase("Pay")
    assert editor.text == f"{text}\n### Phase 2: Pay\n"


def test_the_first_phase_replaces_an_empty_tasks_heading(cli, project):
    cli.script("init Shop\nphase add Cart")
    assert "Active\n\n## Phase 1: Cart\n\n## Progress Log\n" in (project / ".devloop/plan.md").read_text()
