"""Archiving, replacing or removing a part leaves what the rest of the plan needs."""

import pytest
from support import NOW, read

import planctl

LOG = "# P\n\n## Progress Log\n\n- 2026-01-01: See [the mill][Mill] and the note[^1]\n\n"
OPEN = "## Phase 9: Z\n\n- [ ] 9.1 z\n\n"
PHASE = "## Phase 1: A\n\n- [x] 1.1 a\n\n"
# What stands before the phase, what ends its section and must stay, and what follows.
AROUND = {
    "a closing tag": ("<details>\n<summary>Old</summary>\n\n", "</details>\n\nLater words.\n\n", OPEN),
    "the next block's opening": ("", "<details>\n<summary>Next</summary>\n\n", f"{OPEN}</details>\n"),
    "a tag in a sentence": ("Old: <details>\n\n", "</details>\n\n", OPEN),
    "both": ('<DIV class="a">\n\n', "</div>\n<details>\n\n", f"{OPEN}</details>\n"),
    "a generated region": ("<!-- plan:start -->\n", "<!-- plan:end -->\n\n", OPEN),
    "link definitions": ("", "[mill]: https://example.com\n[^1]: A note\n    that goes on.\n\n", OPEN),
    "a footer": (OPEN, "---\n\nWritten for the bakery.\n", ""),
    "an italic footer": (OPEN, "*Last reviewed in March*", ""),
}


@pytest.mark.parametrize("name", AROUND)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_archive_and_restore(cli, plan, name, newline):
    before, kept, after = AROUND[name]

    def text():
        lines = read(plan).replace(newline, "\n").split("\n")
        return "\n".join(line for line in lines if "Archived" not in line and "Restored" not in line)

    plan.write_bytes((LOG + before + PHASE + kept + after).replace("\n", newline).encode())
    cli("archive")
    assert text() == LOG + before + kept + after
    cli("archive restore")
    assert text() == LOG + before + PHASE + kept + after


@pytest.mark.parametrize("name", AROUND)
def test_section_edits(name):
    before, kept, after = AROUND[name]
    editor = planctl.PlanEditor(LOG + before + PHASE + kept + after, now=NOW)
    editor.set_section("1", editor.plan.section("1").body.replace("1.1 a", "1.1 b"))
    assert editor.text == LOG + before + PHASE.replace("1.1 a", "1.1 b") + kept + after
    editor.set_section("1", "New.")
    assert editor.text == f"{LOG}{before}## Phase 1: A\n\nNew.\n\n{kept}{after}"
    assert "text-kept" in [warning.code for warning in editor.warnings]
    if name != "link definitions":
        editor.append_section("1", "More.")
        editor.add_task("c", phase=1)
        assert editor.text.endswith(f"New.\n\nMore.\n\n- [ ] 1.1 c\n\n{kept}{after}")


def test_what_only_the_part_needs_goes_with_it():
    editor = planctl.PlanEditor(f"## A\n<details>\n\n- [x] [a]\n\n</details>\n\n[a]: x\n\n---\n\nEnd.\n{OPEN}")
    editor.set_section("A", "New.")
    assert editor.text == f"## A\nNew.\n{OPEN}"


def test_a_last_remark_in_italics_is_no_footer():
    editor = planctl.PlanEditor("## Notes\n\nOld\n\n*Waiting for the mill.*\n")
    assert editor.set_section("Notes", "New").body == "New"


def test_shared_lines_between_tasks_stay():
    editor = planctl.PlanEditor("<div>\n\n## A\n- [x] a\n\n</div>\n\n- [x] b\n\n[m]: x\n\n- [x] c\n\n## B\n[m]\n")
    editor.set_section("A", "New.")
    assert editor.text == "<div>\n\n## A\nNew.\n\n</div>\n\n[m]: x\n\n## B\n[m]\n"


def test_a_removed_task_leaves_a_definition_in_use():
    editor = planctl.PlanEditor("- [ ] b\n- [ ] a\n\n  [m]: https://example.com\n\nSee [m].\n")
    editor.remove_task("a")
    assert editor.text == "- [ ] b\n\n[m]: https://example.com\n\nSee [m].\n"


def test_new_sections_go_above_the_footer():
    editor = planctl.PlanEditor(f"{OPEN}---\n*The end*\n", now=NOW)
    editor.add_phase("More")
    editor.add_task("y")
    editor.log("Hello")
    log = "## Progress Log\n\n- 2026-03-04 10:30: Hello\n\n"
    assert editor.text == f"{OPEN}## Phase 10: More\n\n- [ ] 10.1 y\n\n{log}---\n*The end*\n"
