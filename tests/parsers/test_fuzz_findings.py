"""Inputs that fuzzing found, cut down."""

import random

import pytest
from fuzz_targets import TARGETS

from planctl import PlanEditor, PlanError, merge_text, parse


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_holds_for_a_few_seeded_inputs(name):
    source = random.Random(name)
    for _ in range(20):
        TARGETS[name](source.randbytes(source.randrange(40)))


def test_a_merged_tag_keeps_its_letter_case():
    assert merge_text("- [ ] a\n", "- [ ] a [k:v]\n", "- [ ] a [Size:S]\n").text == "- [ ] a [k:v] [Size:S]\n"


@pytest.mark.parametrize("end", ["```\n", "<!--\n"])
@pytest.mark.parametrize("body", ["", "Text"])
def test_no_section_is_added_inside_an_open_fence(end, body):
    editor = PlanEditor(f"## A\n\n{end}")
    with pytest.raises(PlanError, match="ends inside a fence"):
        editor.set_section("B", body, create=True)
    assert not editor.changed


@pytest.mark.parametrize("blank", ["\ufeff", "\xa0", "\u200b"])
def test_a_title_that_starts_on_the_line_after_an_invisible_character(blank):
    (task,) = parse(f"- [ ] {blank}\n  Dig\n").tasks
    assert (task.title, task.details) == ("Dig", ())
