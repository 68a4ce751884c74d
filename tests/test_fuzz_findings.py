"""Inputs that fuzzing found, cut down."""

from planctl import merge_text


def test_a_merged_tag_keeps_its_letter_case():
    assert merge_text("- [ ] a\n", "- [ ] a [k:v]\n", "- [ ] a [Size:S]\n").text == "- [ ] a [k:v] [Size:S]\n"
