"""Parsing is total and lossless, and agrees with markdown-it-py about fences and headings."""

import re

from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import assert_lossless

import planctl
from planctl.model.escapes import escape_line, unescape_line
from planctl.model.text import split_lines
from planctl.parsers.lexer import scan

PIECES = [
    *["\n", "\n", "\n", "\r\n", "\r", " ", "  ", "\t", "\xa0", "\x0c", "\u2028", "\ufeff", "\\", "|", "|---|", "é"],
    *["- ", "* ", "1. ", "[ ]", "[x]", "[]", "- [ ] ", "Task 1.1", ": ", "**", "`", "```", "~~~", "[a:b]", "[", "]"],
    *["# ", "## ", "### ", "Phase 1", "Success Criteria", "Progress Log", "---", "===", "> ", "<!--", "-->", "k: v"],
    *["<<<<<<< ", "2026-01-02", "<vision>", "</vision>", "<a>", "</a>", "Current Understanding", "Key Events"],
    *["[LOG-1]", " - ", "[EXEC]", "Task: X", "LOOP-2", "Status: Open", "SUPERSEDED BY LOG-2", "[depends:1-3]"],
]
documents = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=50).map("".join)


@given(documents)
def test_plans_are_lossless(text):
    plan = planctl.parse(text)
    assert_lossless(plan, text)
    lines = split_lines(text)
    for task in (*plan.tasks, *plan.criteria):
        shown = task.to_dict()
        assert shown["marker"].strip() in lines[shown["line"] - 1] and plan.task(shown["ref"]) is task
        assert all(word in lines[shown["line"] - 1] for word in re.findall(r"\w", shown["title"]))
    assert all(entry.text.partition("\n")[0].strip() in lines[entry.line - 1] for entry in plan.log if entry.timestamp)
    assert all(plan.section(f"line:{phase.section.line}") is phase.section for phase in plan.phases)


@given(documents)
def test_work_files_are_lossless(text):
    work = planctl.parse_work(text)
    assert_lossless(work, text)
    assert all(entry.to_dict()["id"].startswith("LOG-") for entry in work.entries)
    assert all(loop.status for loop in work.loops) and None not in work.understanding


@given(documents)
def test_escapes_are_reversible(line):
    assert unescape_line(escape_line(line)) == line


LINES = ["", "", "text", "# One", "## Two ##", "#no", "```", "```py", "````", "``` a`b", "~~~", "---", "===", "***"]
LINES += ["- item", "1. item", "2) item", "-", "- ```", "-   wide", "- - deep", "> quote"]
INDENTS = ["", "", "", " ", "  ", "   ", "    ", "      ", "\t"]


@given(st.lists(st.builds(str.__add__, st.sampled_from(INDENTS), st.sampled_from(LINES)), max_size=14))
def test_fences_and_headings_match_commonmark(lines):
    # markdown-it-py departs from CommonMark twice: it goes on with a quote that is indented as code,
    # and it can start indented code straight after a paragraph.
    lines = [line.strip() if ">" in line else line for line in lines]
    text = "".join(f"{line}\n" for line in ["start", "", *lines])
    tokens = MarkdownIt().parse(text)
    paragraph_ends = {token.map[1] for token in tokens if token.type == "paragraph_open"}
    assume(not any(token.type == "code_block" and token.map[0] in paragraph_ends for token in tokens))
    mine = list(scan(text))
    assert [line.number for line in mine if "FENCE" in line.kind] == [t.map[0] + 1 for t in tokens if t.type == "fence"]
    fenced = {n for t in tokens if t.type == "fence" for n in range(t.map[0] + 1, t.map[1] + 1)}
    assert not any(line.number in fenced for line in mine if "FENCE" not in line.kind and line.kind != "BLANK")
    headings = [(t.map[0] + 1, int(t.tag[1])) for t in tokens if t.type == "heading_open" and t.level == 0]
    assert [(section.line, section.level) for section in planctl.parse(text).sections] == headings


CHECKBOXES = ["- [ ] a", "1. [x] b", "* [ ] c", "> - [ ] quoted", "<pre>", "end</pre>"]


@given(
    st.lists(
        st.builds(str.__add__, st.sampled_from(INDENTS[:6]), st.sampled_from([*LINES, *CHECKBOXES * 3])), max_size=14
    )
)
def test_every_checkbox_that_commonmark_shows_is_a_task(lines):
    text = "".join(f"{line}\n" for line in ["start", "", *lines])
    tokens, shown = MarkdownIt().parse(text), {}
    for item, inline in zip(tokens, tokens[2:], strict=False):
        if item.type == "list_item_open" and inline.content[:4] in ("[ ] ", "[x] ") and inline.map[0] == item.map[0]:
            shown[item.map[0] + 1] = inline.content[1]
    found = {task.line: task.marker for task in planctl.parse(text).tasks}
    assert {line: marker for line, marker in shown.items() if ">" not in lines[line - 3]}.items() <= found.items()
