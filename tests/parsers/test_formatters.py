"""A plan that a formatter has rewritten reads, and is edited, as it was before."""

import mdformat
import pytest
from support import CORPUS, NOW, assert_lossless, fixture, read

import planctl

STYLES = [(wrap, extensions) for wrap in ("keep", "no", 60) for extensions in ((), ("gfm",))]
WORDY = r"""# Plan

**Status**: Open until the last of the winter deliveries has been weighed and put away
**Current Phase**: Phase 2
**Glob**: src/*.py and `a\*b`
**Owner:** ann <!-- ask first -->
**Folder**: C:\bread

## Phase 1: Dough

- [x] Task 1.1: Weigh the flour, the salt and the starter twice [note:scale is off by 2*3 g] [owner:a_ b_]
- [~] Task 1.2: Mix them in the large bowl until smooth [depends: 1.1, 1.3] then `rest [it:not] at all`
- [ ] **Task 1.3: Fold the dough four times, turning the bowl each time** [parallel:A]
- [!] 4. Shape
"""


def meaning(plan):
    return [(t.id, t.status, t.depends, dict(t.tags)) for t in (*plan.tasks, *plan.criteria)], dict(plan.fields)


def formatted(text, wrap, extensions):
    return mdformat.text(text, options={"wrap": wrap}, extensions=extensions)


@pytest.mark.parametrize(("wrap", "extensions"), [*STYLES, (40, ()), (47, ("gfm",))])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [WORDY, fixture("plans/bakery.md")], ids=["wordy", "bakery"])
def test_mdformat_changes_no_meaning(text, wrap, extensions, newline):
    before, after = (
        planctl.PlanEditor(version.replace("\n", newline), now=NOW)
        for version in (text, formatted(text, wrap, extensions))
    )
    assert_lossless(after.plan, after.text)
    assert meaning(after.plan) == meaning(before.plan)
    for editor in (before, after):
        editor.set_field("Status", "Late")
        editor.set_field("New", "C:\\_x\\")
        for task in editor.plan.tasks:
            editor.edit_task(task.id, tags={"k": "a\\_b"}, untag="depends")
    assert meaning(after.plan) == meaning(before.plan)


def test_joined_fields_are_set_one_by_one():
    editor = planctl.PlanEditor("**Status**: Open **Owner**: ann **Empty**: **Last:** a\\\n**Next**: b\n")
    for key in ("Status", "Empty", "Last"):
        editor.set_field(key, "X")
    assert editor.text == "**Status**: X **Owner**: ann **Empty**: X **Last:** X\\\n**Next**: b\n"


@pytest.mark.parametrize("value", ["Open", "Phase 1: Foundations and the model of the data"])
@pytest.mark.parametrize(
    "after", ["\nDo not deploy yet.", "\nowner: ann", "\nhttps://example.com/4", "<br>**Owner**: ann"]
)
def test_what_follows_a_field_is_not_its_value(value, after):
    editor = planctl.PlanEditor(f"**Size**: S\n**Status**: {value}{after}\n")
    editor.set_field("Status", "Late")
    assert editor.text == f"**Size**: S\n**Status**: Late{after}\n"


def test_a_new_date_keeps_the_wrapping():
    editor = planctl.PlanEditor(
        "**Created**: the 1st of March, before the thaw **Updated**:\n2026-03-01\n\n- [ ] a\n", now=NOW
    )
    editor.mark("a", "completed")
    assert "**Updated**:\n2026-03-04\n" in editor.text


def test_a_wrapped_task():
    text = "- [ ] 1.3 Sow the [depends: 1.1,\n      1.2] long bed\n      \\[a:b\\]\n  - Rake\n"
    (task,) = planctl.parse(text).tasks
    assert (task.title, task.details, task.depends) == ("Sow the", ("long bed", "Rake"), ("1.1", "1.2"))
    assert task.tags["a"] == "b"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Weigh ^a1b2", "Sift [k:v] ^a1b2"),
        ("Weigh <!-- id:7 --> ^a1b2  ", "Sift [k:v] <!-- id:7 --> ^a1b2  "),
        ("Weigh [a:b] %% why %%", "Sift [a:b] [k:v] %% why %%"),
        ("Weigh 2^8", "Sift [k:v]"),
        ("Weigh\\\n  twice", "Sift [k:v]\\\n  twice"),
        ("Weigh\n  it [a:b] ^a1b2", "Sift\n  it [a:b] [k:v] ^a1b2"),
    ],
)
def test_what_ends_a_line_stays_last(before, after):
    editor = planctl.PlanEditor(f"- [ ] Task 1.1: {before}\n")
    editor.edit_task("1.1", title="Sift", tags={"k": "v"})
    assert editor.text == f"- [ ] Task 1.1: {after}\n"


@pytest.mark.parametrize("text", ["Run `a\n  b`", "Read [the\n  manual](x)"])
def test_a_new_tag_breaks_nothing_that_is_wrapped(text):
    editor = planctl.PlanEditor(f"- [ ] 1.1 {text}\n")
    editor.edit_task("1.1", tags={"k": "v"})
    assert editor.text == f"- [ ] 1.1 {text} [k:v]\n"


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus beside the checkout")
@pytest.mark.parametrize(("wrap", "extensions"), [("no", ()), (60, ("gfm",))])
def test_real_plans(wrap, extensions):
    for text in map(read, sorted((CORPUS / "plan").iterdir())):
        assert meaning(planctl.parse(formatted(text, wrap, extensions))) == meaning(planctl.parse(text))
