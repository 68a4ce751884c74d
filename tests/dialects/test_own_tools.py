"""After an edit, each dialect's own tool reads the plan as planctl does."""

import re

import pytest
from support import NOW

import planctl
from planctl import PlanEditor

ROADMAP = """# Roadmap

- [ ] **Phase 1: Base**

### Phase 1: Base

Plans:
- [ ] 01-01-PLAN.md — schema
"""


@pytest.mark.parametrize("first", ["in_progress", "blocked", "skipped"])
@pytest.mark.parametrize("second", ["in_progress", "blocked", "skipped", "completed", "pending"])
def test_a_roadmap_row_keeps_a_marker_that_gsd_knows(first, second):
    editor = PlanEditor(ROADMAP, dialect="gsd-roadmap")
    for status in (first, second):
        editor.mark("01-01", status)
        task = planctl.parse(editor.text, dialect="gsd-roadmap").task("01-01")
        assert (task.status, task.marker, task.title) == (status, "x" if status == "completed" else " ", "schema")
    editor.mark("01-01", "pending")
    assert editor.text == ROADMAP


def test_gsd_ticks_a_phase_and_open_work_unticks_it():
    editor = PlanEditor(ROADMAP, dialect="gsd-roadmap")
    editor.mark("01-01", "completed")
    assert "[ ] **Phase 1" in editor.text
    assert planctl.lint_text(editor.text, dialect="gsd-roadmap").findings == ()
    editor = PlanEditor(ROADMAP.replace("[ ]", "[x]"), dialect="gsd-roadmap")
    editor.mark("01-01", "pending")
    assert editor.text == ROADMAP


@pytest.mark.parametrize(
    ("field", "old", "markers", "new"),
    [
        ("---\nstatus: '{}'\n---\n", "draft", "x ", "in-progress"),
        ("---\nstatus: '{}'\n---\n", "draft", "  ", "draft"),
        ("---\nstatus: '{}'\n---\n", "in-progress", "xx", "in-review"),
        ("---\nstatus: {}\n---\n", "done", "xx", "done"),
        ("---\nstatus: {}\n---\n", "done", "  ", "ready-for-dev"),
        ("---\nstatus: {}\n---\n", "in-review", "x ", "in-progress"),
        ("**Status:** {}\n", "ready-for-dev", "xx", "review"),
        ("# Story 1.1: Rye\n\nStatus: {}\n", "ready-for-dev", "x ", "in-progress"),
        ("# Story\r\n\r\nEpic: 1\r\nstatus: {} <!-- or done -->\r\nPoints: 3\r\n", "in-progress", "xx", "review"),
    ],
)
def test_a_bmad_status_is_one_that_bmad_knows(field, old, markers, new):
    tasks = "\n## Tasks\n\n" + "".join(f"- [{marker}] Job\n" for marker in markers)
    editor = PlanEditor(field.format(old) + tasks, dialect="bmad")
    editor.sync_fields()
    assert editor.text == field.format(new) + tasks


def test_a_storys_plain_status_is_its_field():
    story = "# Story 1.1: Rye\n\n{}## Tasks\n\n- [ ] Job\n\nStatus: a remark\n"
    editor = PlanEditor(story.format("Status: draft\n\n"), dialect="bmad")
    editor.set_field("Status", "done")
    assert editor.text == story.format("Status: done\n\n")
    editor.remove_field("Status")
    assert editor.text == story.format("")


@pytest.mark.parametrize(
    ("old", "title", "new"),
    [
        ("Take cards a1b2c3d", "Pay", "Pay [by:ann] a1b2c3d"),
        ("Take cards [1234567]", "Pay", "Pay [by:ann] [1234567]"),
        ("Take cards a1b2c3d [size:s]", "Pay", "Pay a1b2c3d [size:s] [by:ann]"),
        ("Take cards a1b2c3d", "Pay 9f8e7d6", "Pay [by:ann] 9f8e7d6"),
        ("Mend what is defaced", "Pay", "Pay [by:ann]"),
        ("Serve 1000000", "Pay", "Pay [by:ann]"),
    ],
)
def test_a_conductor_task_keeps_its_commit(old, title, new):
    editor = PlanEditor(f"## Phase 1: Pay\n- [x] Task: {old}\n", dialect="conductor")
    editor.edit_task("@1.1", title=title, tags={"by": "ann"})
    assert editor.text == f"## Phase 1: Pay\n- [x] Task: {new}\n"


@pytest.mark.parametrize(
    ("setting", "variable", "optional"),
    [
        ("", "", ["Later"]),
        ('OPTIONAL_SECTIONS="low priority, Future work"  # ours\r\n', "", ["Paint", "Sweep"]),
        ("export OPTIONAL_SECTIONS=\n", "", []),
        ('OPTIONAL_SECTIONS="${OPTIONAL_SECTIONS:-Future work}"\n', "", ["Sweep"]),
        ("OPTIONAL_SECTIONS=Future\n", "Low Priority", ["Paint"]),
    ],
)
def test_ralphs_optional_sections_are_whole_titles_from_its_settings(project, monkeypatch, setting, variable, optional):
    monkeypatch.setenv("OPTIONAL_SECTIONS", variable)
    (project / ".ralph").mkdir()
    (project / ".ralphrc").write_text(setting)
    sections = "## Low Priority\n- [ ] Paint\n## Future work\n- [ ] Sweep\n## FUTURE\n### Soon\n- [ ] Later\n"
    (project / ".ralph/fix_plan.md").write_text(f"# Fix\n{sections}")
    assert [task.title for task in planctl.load().tasks if task.optional] == optional


@pytest.mark.parametrize(("bullet", "doubts"), [("-", []), ("*", ["unseen-marker"]), ("1.", ["unseen-marker"])])
def test_ralph_sees_only_a_hyphen(bullet, doubts):
    editor = PlanEditor(f"- [ ] Dig\n\n{bullet} [ ] Sow\n", dialect="ralph")
    editor.mark("Dig", "completed")
    assert [doubt.code for doubt in editor.doubts] == doubts


def test_markers_that_spec_workflow_drops_are_found_and_mended():
    text = "- [X] 1. Dig\n- [!] 2. Sow\n- [-] 3. Weed\n"
    assert [found.line for found in planctl.lint_text(text, dialect="spec-workflow").findings] == [1, 2]
    fixed = planctl.lint_text(text, dialect="spec-workflow", fix=True)
    assert (re.findall(r"\[(.)\]", fixed.text), fixed.findings) == (["x", "~", "-"], ())


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("阶段 {}\uff1a", "状态\uff1a"),
        ("階段 {}\uff1a", "狀態\uff1a"),
        ("Fase {}: ", "Estado:"),
        ("المرحلة {}: ", "الحالة:"),
    ],
)
def test_a_translated_status_label_is_kept_true(heading, label):
    first, second = (f"### {heading.format(number)}A\n" for number in (1, 2))
    text = f"# Plan\n\n{first}- [ ] Dig\n- **{label}** in_progress\n\n{second}- **{label}** complete\n"
    editor = PlanEditor(text, dialect="planning-with-files")
    editor.mark("Dig", "completed")
    assert (editor.text, editor.plan.complete) == (text.replace("[ ]", "[x]").replace("in_progress", "complete"), True)


@pytest.mark.parametrize("status", ["blocked", "skipped"])
@pytest.mark.parametrize("dialect", ["devloop", "gsd-roadmap"])
def test_a_reason_that_comes_later_is_kept_once(status, dialect):
    editor = PlanEditor("- [ ] Task 1.1: Dig\n", dialect=dialect, now=NOW)
    for note in (None, "it is frozen", "it is frozen"):
        editor.mark("1.1", status, note=note)
        text = editor.text
    assert text.count("it is frozen") == 1


def test_a_batch_logs_what_its_steps_would():
    text = "- [ ] 1.1 Bake\n\n## Progress Log\n\n| Date | Action |\n|---|---|\n| 2026-02-04 | Began |\n"
    steps = [{"op": "log", "text": "Lit"}, {"op": "done", "tasks": ["1.1"]}]
    batch, single = (PlanEditor(text, dialect="planning-with-files", now=NOW) for _ in range(2))
    batch.apply(steps)
    for step in steps:
        single.apply([step])
    assert batch.text == single.text
    assert "Completed" in batch.text
