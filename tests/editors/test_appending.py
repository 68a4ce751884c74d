"""Adding to a block, and keeping a loop's answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CORPUS, NOW, fixture, read

from planctl import PlanError, WorkEditor, parse_work

LOOP = "### [LOOP-001] - Q - Status: Resolved\n"
TABLE = "| ID | Loop | Status |\n|--|--|--|\n| LOOP-001 | Q | Resolved |\n"
COLUMN = "| ID | Loop | Status | Resolution |\n|--|--|--|--|\n| LOOP-001 | Q | Resolved | {} |\n"
ANSWERS = "\n## Resolved Loops\n\n| ID | Resolution | Date |\n|----|------------|------|\n"
ROW = "| LOOP-001 | Yes<br>\\| so | 2026-03-04 |\n"
PIECES = ["a", " ", "\n", "\n\n", "- ", "### ", "```", "|", "\\", "<", "---", "</vision>", "**Status:** x", "<br>"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def test_the_commands(cli, work):
    before = read(work)
    assert cli("work append decisions -", stdin=b"- No tips\n").out == "Updated <decisions>\n"
    assert read(work) == before.replace("card number\n", "card number\n- No tips\n")
    loop = cli("inbox resolve 1 --answer 'Within a day' --json").json
    assert (loop["status"], loop["answer"], loop["context"]) == ("Resolved", "Within a day", "Two customers asked.")
    assert not cli("inbox resolve 1 --answer 'Within a day' --json").json["changed"]
    assert [loop["answer"] for loop in cli("inbox list --json").json] == ["Within a day", None]
    for line in ("work append vision ' '", "inbox resolve 2 --answer ''"):
        assert cli(f"{line} --json", code=2).json["error"] == "bad_text"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<vision>\n  a  \n\n</vision>", "<vision>\n  a  \n  b\nc\n\n</vision>"),
        ("<vision>a</vision>", "<vision>\na\n  b\nc\n</vision>"),
        ("<vision>\na</vision>", "<vision>\na\n  b\nc\n</vision>"),
        ("<VISION>\n```\na\n```\n</VISION>", "<VISION>\n```\na\n```\n  b\nc\n</VISION>"),
        ("<vision>\n</vision>", "<vision>\n  b\nc\n</vision>"),
        ("<x>a</x>\n", "<x>a</x>\n\n<vision>\n  b\nc\n</vision>\n"),
    ],
)
def test_appending(before, after, newline):
    editor = WorkEditor(f"## Current Understanding\n{before}".replace("\n", newline))
    editor.append_block("vision", "  b\nc\n")
    assert editor.text == f"## Current Understanding\n{after}".replace("\n", newline)


@given(TEXT)
def test_appended_text_reads_back_or_is_refused(text):
    editor = WorkEditor(before := fixture("work/WORK.md"))
    old = dict(editor.work.understanding)
    try:
        editor.append_block("vision", text)
    except PlanError as error:
        assert error.code in ("bad_text", "unsafe_edit") and editor.text == before
    else:
        new = dict(editor.work.understanding)
        assert new.pop("vision").removeprefix(old.pop("vision")).strip() == text.strip() and new == old


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (LOOP.strip(), f"{LOOP}**Resolution:** Yes\n\\| so"),
        (f"{LOOP}- **Context:** c\n", f"{LOOP}- **Context:** c\n- **Resolution:** Yes\n\\| so\n"),
        (f"{LOOP}\nProse.\n\n---\n", f"{LOOP}\nProse.\n\n**Resolution:** Yes\n\\| so\n\n---\n"),
        (f"{LOOP}**Resolution:** _(pending)_\n\n---\n", f"{LOOP}**Resolution:** Yes\n\\| so\n\n---\n"),
        (f"{LOOP}**Resolution:**\n", f"{LOOP}**Resolution:** Yes\n\\| so\n"),
        (
            f"{LOOP}**Resolution:**\nNo\n**Origin:** User\n",
            f"{LOOP}**Resolution:**\nNo\n\nYes\n\\| so\n**Origin:** User\n",
        ),
        (COLUMN.format("-"), COLUMN.format("Yes<br>\\| so")),
        (COLUMN.format("No"), COLUMN.format("No<br><br>Yes<br>\\| so")),
        (TABLE, TABLE + ANSWERS + ROW),
        (TABLE + ANSWERS, TABLE + ANSWERS + ROW),
        (f"{ANSWERS}| LOOP-001 | No | |\n", f"{ANSWERS}| LOOP-001 | No<br><br>Yes<br>\\| so | |\n"),
    ],
)
def test_where_the_answer_goes(before, after, newline):
    editor = WorkEditor(f"# Inbox\n{before}".replace("\n", newline), now=NOW)
    for _ in range(2):
        assert editor.resolve_loop("1", answer="Yes\n| so").answer == "No\n\n" * ("No" in before) + "Yes\n| so"
        assert editor.text == f"# Inbox\n{after}".replace("\n", newline)


@given(st.sampled_from(["work/INBOX.md", "work/table-inbox.md"]), TEXT, st.booleans())
def test_an_answer_reads_back_or_nothing_changes(name, text, is_second):
    editor = WorkEditor(fixture(name), now=NOW)
    if is_second:
        editor.resolve_loop("1", answer="First")
    before = editor.text
    try:
        loop = editor.resolve_loop("1", answer=text)
    except PlanError as error:
        assert error.code in ("bad_text", "unsafe_edit") and editor.text == before
        assert error.code == "bad_text" or any(piece in text for piece in ("**", "<br>", "\\|"))
    else:
        assert (loop.status, loop.answer) == ("Resolved", "First\n\n" * is_second + text.strip())
        assert len(editor.work.loops) == 2


@pytest.mark.parametrize("path", sorted(CORPUS.glob("inbox/*.md")), ids=lambda path: path.name)
def test_real_inboxes(path):
    for loop in parse_work(read(path)).loops:
        assert WorkEditor(read(path)).resolve_loop(f"line:{loop.line}", answer="Yes").answer.endswith("Yes")


@pytest.mark.parametrize("path", sorted(CORPUS.glob("work/*.md")), ids=lambda path: path.name)
def test_real_blocks(path):
    editor = WorkEditor(read(path))
    for tag, body in list(editor.work.understanding.items())[:3]:
        editor.append_block(tag, "- More")
        assert editor.work.understanding[tag].removeprefix(body).strip() == "- More"


@pytest.mark.parametrize(
    "before", [f"{LOOP}**Resolution:** _(pending)_\n\nSee the till.\n", COLUMN.format("-<br>See the till.")]
)
def test_notes_under_a_placeholder_stay(before):
    answer = WorkEditor(before).resolve_loop("1", answer="Yes").answer
    assert "Yes" in answer and "See the till." in answer
