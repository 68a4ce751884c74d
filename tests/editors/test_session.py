"""What an editor keeps between calls: earlier edits, the identity of tasks, and the lines of warnings."""

import pytest
from support import NOW

import planctl
from planctl import PlanEditor, PlanError
from planctl.writers import style


@pytest.mark.parametrize("log", ["## Progress Log\n```\n", "## Progress Log\n<!--\n", "```\n"])
@pytest.mark.parametrize("refused", [lambda e: e.log("y"), lambda e: e.mark("1.2", "blocked", note="y")])
def test_a_refused_edit_loses_nothing_before_it(log, refused):
    editor = PlanEditor(f"- [ ] Task 1.1: a\n- [ ] Task 1.2: b\n\n{log}", now=NOW)
    editor.set_status("1.1", "completed")
    with pytest.raises(PlanError, match="unclosed"):
        refused(editor)
    assert editor.text == f"- [x] Task 1.1: a\n- [ ] Task 1.2: b\n\n{log}"


def test_a_queued_call_that_is_refused_late_takes_no_other_with_it(monkeypatch):
    editor, real = PlanEditor("- [ ] a\n- [ ] b\n\n## Progress Log\n", now=NOW), style.inert_lines
    monkeypatch.setattr(style, "inert_lines", lambda text, what: [*real(text, what), *["- [ ] c"] * ("!" in text)])
    editor.mark("a", "completed")
    editor.log("bad!")
    editor.set_status("b", "blocked")
    with pytest.raises(PlanError):
        editor.diff()
    assert editor.text == "- [x] a\n- [!] b\n\n## Progress Log\n\n- 2026-03-04 10:30: Completed a\n"


def test_a_task_from_before_an_edit_selects_itself():
    editor = PlanEditor("- [ ] Test\n- [ ] Test\n- [ ] Test\n")
    first, second, third = editor.plan.tasks
    editor.remove_task(first)
    editor.add_task("Test")
    editor.set_status(second, "completed")
    editor.edit_task(third, title="Ship")
    editor.set_status(third, "blocked")
    assert editor.text == "- [x] Test\n- [!] Ship\n- [ ] Test\n"
    for edit in (editor.remove_task, editor.release, lambda task: editor.mark(task, "skipped")):
        with pytest.raises(PlanError, match="was removed"):
            edit(first)


def test_a_removed_task_is_not_the_new_one_with_its_id():
    editor = PlanEditor("- [ ] 1.1 a\n- [ ] 1.2 b\n")
    removed = editor.remove_task("1.2")
    assert editor.add_task("c").id == "1.2"
    with pytest.raises(PlanError):
        editor.set_status(removed, "completed")


def test_a_task_from_another_reading_is_found_only_beyond_doubt():
    one, two, three, four = planctl.parse("## A\n- [ ] Test\n## B\n- [ ] Test\n- [ ] x\n- [ ] x\n").tasks
    later = planctl.parse("## B\n- [ ] Test\n- [ ] x\n")
    assert later.task(two).line == 2
    for task in (one, three, four):
        with pytest.raises(PlanError):
            later.task(task)


def test_warnings_name_the_lines_of_the_edited_text(cli, plan):
    plan.write_text("- [?] 1.1 a\n  - detail\n-[ ] 1.2 b [depends:1.1]\n")
    assert [line.split(":")[1] for line in cli("remove 1.1 --force").err.splitlines()] == ["1", "1"]
