"""Removing a field or a front-matter key."""

import pytest

from planctl import PlanEditor, PlanError

REST = "\n## Tasks\n\n- [ ] a\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "key", "wanted"),
    [
        ("# P\n\n**A**: 1\n**B:** 2\n**C**: 3\n", "b", "# P\n\n**A**: 1\n**C**: 3\n"),
        ("# P\n\n**A**: 1\n**B**: 2\n", "A", "# P\n\n**B**: 2\n"),
        ("# P\n\n**A**: 1\n**B**:\n", "B", "# P\n\n**A**: 1\n"),
        ("# P\n\n**A**: 1 <!-- why -->\n", "A", "# P\n"),
        ("# P\n\n**A**: 1\n**B**: 2\n**a**: 3\n", "A", "# P\n\n**B**: 2\n"),
        ("# P\n\n**A**: 1 **B**: 2 **C**: 3\n", "A", "# P\n\n**B**: 2 **C**: 3\n"),
        ("# P\n\n**A**: 1 | **B**: 2 | **C**: 3\n", "B", "# P\n\n**A**: 1 | **C**: 3\n"),
        ("# P\n\n**A**: 1 | **B**: 2\n", "B", "# P\n\n**A**: 1\n"),
        ("---\na: 1\n# note\nb: 2\n---\n", "a", "---\n# note\nb: 2\n---\n"),
        ("---\na:\n- x\n- y: 1\n  z: 2\nb: 2\n---\n", "a", "---\nb: 2\n---\n"),
        ("---\nb: 2\na: |\n  x\n\n  y\n---\n", "a", "---\nb: 2\n---\n"),
        ("---\na:\n  x: 1\n  y: 2\nb: 2\n---\n", "a", "---\nb: 2\n---\n"),
        ("---\na:\n  x: 1\n  y: 2\n---\n", "a.x", "---\na:\n  y: 2\n---\n"),
        ("---\na: 1\n---\n", "a", "---\n---\n"),
    ],
)
def test_only_that_field_goes(before, key, wanted, newline):
    editor = PlanEditor((before + REST).replace("\n", newline))
    editor.remove_field(key)
    assert editor.text == (wanted + REST).replace("\n", newline)


@pytest.mark.parametrize(
    ("matter", "key", "said"),
    [
        ("a: {x: 1, y: 2}", "a.x", "shares its line"),
        ("a: &n 1\nb: *n", "a", "alias"),
        ("a: 1", "b", "candidates are a"),
    ],
)
def test_refusals(matter, key, said):
    editor = PlanEditor(f"---\n{matter}\n---\n{REST}")
    with pytest.raises(PlanError, match=said):
        editor.remove_field(key)
    assert not editor.changed


def test_the_command_gives_the_old_value(cli, plan):
    status = cli("meta get Status --json").json["value"]
    assert cli("meta remove status --json").json["value"] == status
    assert "Status" not in cli("meta get --json").json
