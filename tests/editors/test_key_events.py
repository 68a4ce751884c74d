"""The Key Events index, as rows and as bullets."""

import pytest
from support import NOW, read

from planctl import WorkEditor
from planctl.state import work as workflow

HEAD = "| Log ID | Task | Summary |\n|-|-|-|\n"


def log_with(index, *entries):
    log = "".join(f"\n### [LOG-{number:03}] - [EXEC] - Bake - Task: {task}\n" for number, task in entries)
    return f"# Work Log\n\n## Key Events\n{index}\n## Session Log\n{log}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        ("- LOG-001: Rye\n", "- LOG-002: Spelt\n", ""),
        ("* **LOG-001** - Rye,\n  wrapped\n  * a note\n", "* **LOG-002** - Spelt\n", "\n---\n"),
        ("1. [LOG-001] - [VISION] - Rye\n", "2. [LOG-002] - [DECISION] - Spelt\n", ""),
        ("- 2026-01-01: LOG-001 Rye\n", "- 2026-03-04: LOG-002 Spelt\n", ""),
        ("- **LOG-001: Rye**\n", "- LOG-002: Spelt\n", ""),
        ("- Opened the shop\n", "- LOG-002: Spelt\n", ""),
        ("### Oven Decisions\n- LOG-001: Rye\n", "- LOG-002: Spelt\n", "\n### Milestones\n- LOG-001: Open\n"),
        ("### Ovens\n- LOG-001: Rye\n\n### Tills\n- LOG-001: Open\n", "- LOG-002: Spelt\n", ""),
        ("<!--\n- LOG-001: An example\n-->\n", "\n- LOG-002: Spelt\n", ""),
    ],
)
def test_log_adds_a_bullet_like_its_neighbours(before, added, after, newline):
    editor = WorkEditor(log_with(before + after, (1, "T-1")).replace("\n", newline), now=NOW)
    editor.log("Spelt", "DECISION")
    editor.log("Not a key event", "EXEC")
    assert editor.text.startswith(log_with(before + added + after, (1, "T-1")).replace("\n", newline))


@pytest.mark.parametrize(
    ("before", "going", "after"),
    [
        (HEAD + "| LOG-001 | T-1 | Rye |\n", "| LOG-001 | T-10 | Spelt |\n", ""),
        (HEAD + "| LOG-002 | T-1 | Rye |\n", "| LOG-002 | **T-10** (oven) | Spelt |\n", ""),
        (HEAD + "| LOG-003 | T-1 | Rye |\n\n### More\n" + HEAD, "| LOG-002 | T-10 | Spelt |\n", ""),
        ("### Ovens\n", "- **LOG-002**: Spelt,\n  wrapped\n  - a note\n", "- LOG-003: See LOG-002\n"),
        ("- LOG-001: Whose?\n- LOG-001: Rye - Task: T-1\n", "- LOG-001: Spelt - Task: T-10\n", ""),
        ("- LOG-002, LOG-003: Both\n- LOG-0020: Other\n", "- LOG-002: Spelt\n", "\nA remark.\n"),
        ("- LOG-003: Rye\n", "\n- LOG-002: Spelt\n", "\n- LOG-003: Oats\n"),
    ],
)
def test_promotion_moves_its_own_events_only(work, before, going, after):
    work.write_text(log_with(before + going + after, (1, "T-1"), (1, "T-10"), (2, "T-10"), (3, "T-1")))
    copy = workflow.promote("T-10").path
    assert read(work) == log_with(before + after, (1, "T-1"), (3, "T-1"))
    assert going in read(copy)


@pytest.mark.parametrize(("other", "stays"), [("TILL", False), ("OVEN", True)])
def test_a_row_may_shorten_its_task_unless_that_names_another(work, other, stays):
    work.write_text(log_with(HEAD + "| LOG-001 | OVEN | Rye |\n", (1, "OVEN-001"), (2, other)))
    workflow.promote("OVEN-001")
    assert ("Rye" in read(work)) == stays
