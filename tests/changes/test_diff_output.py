"""How a diff and a history are shown."""

import re
import shlex

import pytest
from markdown_it import MarkdownIt
from repositories import DIG, PLAN, SOW, WATER, commit, garden, ticked, write
from support import ROOT, read
from terminal import run_on_terminal

import planctl
from planctl.changes.fixes import fix_for

BEFORE = garden(
    DIG,
    SOW,
    f"{WATER}\n  - Verify: `./check-soil --all`",
    "[ ] Task 1.4: Net the beds against birds and deer",
    "[ ] Task 1.5: Build the cold frame",
    "[ ] Task 1.6: Order manure",
    "[x] Task 1.7: Sharpen the hoe",
    "[ ] Task 1.8: Label the rows",
    "[ ] Task 1.9: Paint the shed",
)
AFTER = garden(
    "[~] Task 1.8: Label the rows [owner:ann]",
    ticked(DIG),
    f"{WATER}\n  - Verify: `./check-soil`",
    "[x] Task 1.4: Net the beds against birds",
    "[x] Task 1.5: Build the cold frame (skipped: no glass)",
    "[-] Task 1.6: Order manure",
    "[ ] Task 1.7: Sharpen the hoe",
    "[ ] Task 1.10: Buy glass",
    log=["Removed Task 1.9 - Paint the shed (it is not ours)"],
)


@pytest.fixture
def night(project):
    commit({PLAN: BEFORE}, "Plan the garden", "2026-03-01T09:00:00Z")
    write({PLAN: AFTER, "beds.py": ""})


def test_each_format(night, cli, golden):
    text = cli.script("diff --check \n diff --format markdown \n diff --format github \n history 1.4")
    golden("diff.txt", re.sub(r"(?m)^[0-9a-f]{8} ", "COMMIT ", text))


def test_a_terminal_marks_words_with_colour_or_else_with_brackets(night):
    assert "\x1b[9;31mand deer\x1b[0m" in run_on_terminal(["diff"])[1]
    plain = re.sub(r"\x1b\[\d*m", "", run_on_terminal(["diff"], NO_COLOR="1", COLUMNS="50")[1])
    assert "[-and deer-]" in " ".join(plain.split())
    assert all(len(line) <= 50 for line in plain.split("\r\n") if "planctl" not in line)


def test_a_terminal_cuts_long_lists_short_but_no_concern(project):
    commit({PLAN: garden(*(f"[ ] Old{n}" for n in range(20)))})
    write({PLAN: garden(*(f"[ ] New{n}" for n in range(20)))})
    screen = run_on_terminal(["diff"])[1]
    assert "Old19" in screen and "New19" not in screen and "and 12 more" in screen


@pytest.mark.parametrize("task", ["[ ] Task 1.2: Sow", "[ ] 2. Sow", "[ ] Sow $(it's) late"])
def test_the_command_that_is_offered_gives_a_reason(cli, task):
    commit({PLAN: garden(DIG, task)})
    write({PLAN: garden(DIG)})
    found = planctl.diff_revisions()
    command = fix_for(found.changes[0], found).partition("say why: planctl ")[2]
    cli("", *shlex.split(command.replace("WHY", "no seed")))
    assert planctl.diff_revisions().passes()


HOSTILE = "<img src=x> [a](javascript:b) **c** ~~d~~ `e` &amp; | \x1b[2J %0A::error::f"


def test_text_from_a_plan_or_a_commit_stays_text(cli):
    path = "specs/`a`,b/tasks.md"
    commit({path: f"- [ ] # {HOSTILE}\n- [ ] - Sow\n"})
    commit({path: "- [ ] Hoe\n"}, f"{HOSTILE}\n\nPlan-Reason: {HOSTILE}")
    html = MarkdownIt("commonmark").enable("strikethrough").render(cli("diff HEAD~ --format markdown").out)
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "h4", "p", "ul", "li", "code"}
    assert (
        "# &lt;img src=x&gt; [a](javascript:b) **c** ~~d~~ `e` &amp;amp; |" in html and f"<code>{path}</code>" in html
    )
    lines = cli("diff HEAD~ --format github").out.splitlines()
    assert len(lines) == 2 and all(line.startswith("::notice file=specs/`a`%2Cb/tasks.md,line=") for line in lines)
    assert "%250A" in lines[0] and "\x1b" not in cli("history").out + cli("diff HEAD~").out


def test_the_manuals_example(cli):
    commit({PLAN: garden(DIG, SOW, WATER)})
    write({PLAN: garden(ticked(DIG), "[x] Task 1.3: Water daily"), "beds.py": ""})
    assert f"$ planctl diff\n{cli('diff').out}```" in read(ROOT / "docs" / "reviewing.md")


TODOS = "".join(
    f"  - id: {name}\n    content: {name} rows twice\n    status: pending\n" for name in ("dig", "sow", "hoe")
)
WITHOUT_NUMBERS = {
    "TODO.md": ("- [ ] Dig\n- [ ] Sow twice\n- [ ] Hoe\n- [ ] Pick\n", "- [x] Sow\n- [-] Hoe\n- [x] Pick\n"),
    ".cursor/plans/a.md": (f"---\ntodos:\n{TODOS}---\n", f"---\ntodos:\n{TODOS[TODOS.index('  - id: hoe') :]}---\n"),
}


@pytest.mark.parametrize("path", WITHOUT_NUMBERS)
@pytest.mark.parametrize("way", ["Put|Reopen", "Or say why"])
def test_the_commands_clear_the_concerns_of_tasks_with_no_number(project, cli, path, way):
    before, after = WITHOUT_NUMBERS[path]
    commit({path: before})
    write({path: after, "beds.py": ""})
    commands = re.findall(rf"(?m)^  (?:{way})[^:]*: planctl (.*)", cli("diff").out)
    for command in commands if "say" in way else ():
        cli(command)
    assert not planctl.diff_revisions().passes()  # WHY is no reason
    for command in commands:
        cli(command.replace("WHY", "frost came"))
    found = planctl.diff_revisions()
    assert found.passes() and not any(change.reason for change in found.changes if change.title == "Pick")
    assert "say" in way or read(project / path) == before.replace("[ ] Pick", "[x] Pick")


@pytest.mark.parametrize("is_archived", [False, True])
def test_the_remedy_brings_back_all_that_was_asked_for(cli, is_archived):
    commit({PLAN: garden(DIG, f"{SOW}\n  - In rows")})
    if is_archived:
        cli("archive --phase 1 --force")
    else:
        write({PLAN: garden(DIG, "[x] Task 1.2: Sow beans (stub)")})
    cli(re.search(r": planctl (.*)", cli("diff").out)[1])
    assert planctl.diff_revisions().changes == ()
