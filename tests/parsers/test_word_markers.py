"""A status word between the brackets is a marker."""

import pytest

import planctl
from planctl import PlanEditor


@pytest.mark.parametrize(
    ("box", "status"),
    [
        ("[in_progress]", "in_progress"),
        ("[In Progress]", "in_progress"),
        ("\\[in\\_progress\\]", "in_progress"),
        ("[pending]", "pending"),
        ("[TODO]", "pending"),
        ("[done]", "completed"),
        ("[Completed]", "completed"),
        ("[blocked]", "blocked"),
        ("[cancelled]", "skipped"),
    ],
)
@pytest.mark.parametrize("dialect", ["devloop", "kiro", "speckit"])
def test_a_word_is_read_as_its_status(box, status, dialect):
    plan = planctl.parse(f"- {box} T001 Sow\n", dialect=dialect)
    assert [(task.id, task.title, task.status) for task in plan.tasks] == [("T001", "Sow", status)]
    assert [found.code for found in plan.diagnostics] == ["near-miss-marker"] * ("\\" in box)


@pytest.mark.parametrize("line", ["- [API] Sow", "- [done](url) Sow", "- [done][1]", "## Progress Log\n- [done] Sowed"])
def test_these_are_no_tasks(line):
    assert planctl.parse(line).tasks == ()


@pytest.mark.parametrize(
    ("before", "status", "marker"),
    [
        ("- [pending] A\n- [x] B\n", "completed", "x"),
        ("- [pending] A\n- [complete] B\n", "completed", "complete"),
        ("- [TODO] A\n", "completed", "DONE"),
        ("- [ ] A\n- [in-progress] B\n", "in_progress", "in-progress"),
        ("- [ ] A\n- [in-progress] B\n", "completed", "x"),
        ("- [done] A\n", "pending", "pending"),
    ],
)
def test_a_write_uses_the_files_own_words(before, status, marker):
    editor = PlanEditor(before)
    editor.mark("A", status)
    assert editor.text == f"- [{marker}]{before.partition(']')[2]}"


def test_a_detail_that_starts_with_such_a_word_stays_text():
    editor = PlanEditor("- [ ] Sow\n")
    assert editor.edit_task("Sow", details="[pending] a permit").details == ("[pending] a permit",)
    assert editor.plan.counts.total == 1
