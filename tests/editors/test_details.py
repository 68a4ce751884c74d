"""Editing a task's details and dependencies, in the file's own spelling."""

import pytest

from planctl import PlanEditor, PlanError

HEAD = (
    "## Phase 1\n\n" + "".join(f"- [ ] Task 1.{n}: t{n}\n" for n in range(1, 6)) + "\n## Phase 2\n\n- [ ] Task 2.1: x"
)


def edited(rest, newline="\n", **changes):
    editor = PlanEditor((HEAD + rest).replace("\n", newline))
    editor.edit_task("2.1", **changes)
    assert editor.text.replace(newline, "\n").replace("\n", newline) == editor.text
    return editor.text.replace(newline, "\n").removeprefix(HEAD)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("\n  - Files: a\n", {"set_details": {"files": "b"}}, "\n  - Files: b\n"),
        ("\n  - **Files**: a", {"set_details": {"Files": "b"}}, "\n  - **Files**: b"),
        ("\n  * **Files:** a\n", {"set_details": {"Tests": "b"}}, "\n  * **Files:** a\n  * **Tests:** b\n"),
        ("\n  - _Requirements: 1_\n", {"set_details": {"Requirements": "2"}}, "\n  - _Requirements: 2_\n"),
        ("\n  - Files:\n    - a\n  - z\n", {"set_details": {"Files": "b"}}, "\n  - Files: b\n  - z\n"),
        ("\n  - Files: a\n", {"set_details": {"Files": "- b\n- c"}}, "\n  - Files:\n    - b\n    - c\n"),
        ("\n  - a\n  - b\n", {"set_details": {"2": "[ ] c\n## d"}}, "\n  - a\n  - \\[ ] c\n    \\## d\n"),
        ("\n  - a\n  - b\n  - c", {"remove_details": [1, "3"], "set_details": {"2": "d"}}, "\n  - d"),
        ("\n  - Note: a\n  - [ ] step\n", {"remove_details": "note"}, "\n  - [ ] step\n"),
        ("\n  wraps\n  - b\n", {"set_details": {"1": "anew"}}, "\n  anew\n  - b\n"),
        ("\n\n  Prose.\n\n  More.\n", {"remove_details": 1}, "\n\n  More.\n"),
        ("\n", {"depends": "1.1-1.3"}, " [depends:1.1-1.3]\n"),
        (" [depends:1.2] ^a1\n", {"depends": ["1.1-1.3", "@1.5"]}, " [depends:1.2,1.1,1.3,1.5] ^a1\n"),
        ("\n  - Depends on: Task 1.1\n", {"depends": "1.3"}, "\n  - Depends on: Task 1.1, Task 1.3\n"),
        ("\n  - Depends: `1.1`.\n", {"depends": "phase:1"}, "\n  - Depends: `1.1`, Phase 1.\n"),
        ("\n  - **Dependencies**: None\n", {"depends": "1.1"}, "\n  - **Dependencies**: 1.1\n"),
        (" [depends:1.1]\n", {"depends": "Task 1.1"}, " [depends:1.1]\n"),
        (" [depends:1.1-1.4]\n", {"undepend": "1.4"}, " [depends:1.1-1.3]\n"),
        (" [depends:1.1-1.4]\n", {"undepend": "1.2"}, " [depends:1.1,1.3,1.4]\n"),
        (" [depends:1.1, 9.9, 1.3]\n", {"undepend": "9.9"}, " [depends:1.1, 1.3]\n"),
        (" [depends:1.1] [a:b]\n  - Blocked by: 1.1\n", {"undepend": "1.1"}, " [a:b]\n"),
        ("\n  - Depends: Tasks 1.1 and 1.2\n", {"undepend": "1.1"}, "\n  - Depends: 1.2\n"),
        (" [depends:1.1]\n", {"undepend": "1.1", "depends": "1.2"}, " [depends:1.2]\n"),
        ("\n", {"undepend": "1.1"}, "\n"),
    ],
)
def test_only_what_is_named_changes(before, changes, after, newline):
    assert edited(before, newline, **changes) == after


@pytest.mark.parametrize(
    ("dialect", "text", "first", "second", "said"),
    [
        ("kiro", "- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c{}\n", "1", "2", "\n  - _Depends: 1, 2_"),
        (
            "gsd-roadmap",
            "- [ ] 01-01: a\n- [ ] 02-02: b\n- [ ] 02-03: c{}\n",
            "01-01",
            "02-02",
            " [depends:01-01,02-02]",
        ),
        ("speckit", "- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c{}\n", "T001", "T002", " (depends on T001, T002)"),
    ],
)
def test_dependencies_in_a_dialects_spelling(dialect, text, first, second, said):
    editor = PlanEditor(text.format(""), dialect=dialect)
    for name in (first, second):
        editor.edit_task("line:3", depends=name)
    assert editor.text == text.format(said)
    assert editor.edit_task("line:3", undepend=first).depends == (second,)
    editor.edit_task("line:3", undepend=second)
    assert editor.text == text.format("")


@pytest.mark.parametrize(
    ("task", "changes", "code", "said"),
    [
        ("1.1", {"depends": "1.9"}, "no_match", "candidates are 1.1"),
        ("1.1", {"depends": "t2"}, "no_match", "is no id"),
        ("1.1", {"depends": "1.1"}, "cycle", "itself"),
        ("1.1", {"depends": "phase:1"}, "cycle", "own phase"),
        ("1.1", {"depends": "2.1"}, "cycle", "1.1 -> 2.1 -> 1.1"),
        ("1.1", {"depends": "2.1.1"}, "cycle", "1.1 -> 2.1.1 -> 1.1"),
        ("2.1.1", {"depends": "2.1"}, "cycle", "2.1.1 -> 2.1 -> 2.1.1"),
        ("1.1", {"depends": "@2.1.2"}, "bad_value", "has no id"),
        ("2.1", {"undepend": "1.9"}, "no_match", "it depends on phase:1"),
        ("2.1", {"set_details": {"3": "x"}}, "no_match", "has 2 details"),
        ("2.1", {"set_details": {"note": "x"}}, "ambiguous", "1 or 2"),
        ("2.1", {"remove_details": "Files"}, "no_match", 'labels are "Note"'),
        ("2.1", {"set_details": {"1": " "}}, "bad_text", "empty"),
    ],
)
def test_a_refusal_changes_nothing(task, changes, code, said):
    editor = PlanEditor(HEAD + " [depends:phase:1]\n  - Note: a\n  - Note: b\n  - [ ] Task 2.1.1: y\n  - [ ] step\n")
    with pytest.raises(PlanError, match=said) as caught:
        editor.edit_task(task, title="new", **changes)
    assert caught.value.code == code and not editor.changed


def test_the_command(cli, plan):
    task = cli(
        "edit 2.2 --set-detail Files - --set-detail Size S --depends 1.1 --undepend 2.1 --json", stdin=b"a.py"
    ).json
    assert (task["details"], task["depends"]) == (["Files: a.py", "Size: S"], ["1.1"])
    assert cli("edit 2.2 --remove-detail files --json").json["details"] == ["Size: S"]


@pytest.mark.parametrize("key", ["a:b", "`a`", "a" * 70, ":"])
def test_a_label_that_could_not_be_found_again_is_refused(key):
    with pytest.raises(PlanError, match="cannot be a label"):
        PlanEditor("- [ ] a\n").edit_task("a", set_details={key: "x"})
