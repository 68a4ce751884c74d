"""Reading tasks that have no checkbox: emoji bullets, headings, table rows and Cursor's todos."""

import mdformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES

import planctl
from planctl.parsers.hidden_work import hidden_work

FORMS = {name: (FIXTURES / "task_forms" / f"{name}.md").read_text("utf-8") for name in ("bullets", "headings", "rows")}
TODOS = (FIXTURES / "task_forms" / "todos.md").read_text("utf-8")
MARKS = {"pending": " ", "completed": "x", "in_progress": "~", "blocked": "!", "skipped": "-", "unknown": "?"}


def parse(text, dialect=None):
    plan = planctl.parse(text, dialect=dialect)
    assert "".join(leaf.text for leaf in plan.root.leaves()) == text
    return plan


def read(text, dialect=None):
    """Each task as `[status] id|title`, indented under its parent."""
    tasks = parse(text, dialect).tasks
    return [f"{'  ' * bool(t.parent)}[{MARKS[t.status]}] {f'{t.id}|' * bool(t.id)}{t.title}" for t in tasks]


def table(*cells, head="Task"):
    return f"| {head} | Status |\n|---|---|\n" + "".join(f"| Sow {at} | {cell} |\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize("name", [*FORMS, "todos"])
@pytest.mark.parametrize(
    "save",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: f"\ufeff{text}", str.rstrip, mdformat.text],
    ids=["clean", "crlf", "bom", "open-ended", "mdformat"],
)
def test_each_form_gives_the_same_tasks(name, save):
    if name == "todos" and save is mdformat.text:
        save = str  # without a plugin, it destroys front matter
    plan = parse(save(FORMS.get(name, TODOS)), "cursor")
    assert [(t.id, t.title, t.status, t.depends) for t in plan.tasks] == [
        ("1", "Dig the beds", "completed", ()),
        ("2", "Sow the beans", "pending", ("1",)),
        ("3", "Water them", "pending", ("2",)),
        ("4", "Build a shed", "pending", ()),
    ]
    assert [task.ref for task in plan.ready()] == ["2", "4"]
    assert not plan.complete and not plan.diagnostics and not hidden_work(plan)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- ⬜ Sow", "[ ] Sow"),
        ("* ✅ Dig", "[x] Dig"),
        ("1. ☑️ Dig", "[x] Dig"),
        ("- 🚧 1.2 Sow [owner:ann]", "[~] 1.2|Sow"),
        ("- ⛔ Sow", "[!] Sow"),
        ("- ⏭️ Sow", "[-] Sow"),
        ("- ❌ Sow", "[ ] Sow"),
        ("- ✅ Complete the form", "[x] Complete the form"),
        ("- ⬜ Open", "[ ] Open"),
        ("- Dig ✅", "[x] Dig"),
        ("- Dig — ✅ Done (May)", "[x] Dig"),
        ("- Task 2: ⏳ Sow", "[ ] 2|Sow"),
        ("- ⬜ Sow\n  the beans", "[ ] Sow"),
        ("### Task 2: Sow", "[ ] 2|Sow"),
        ("### Task 2", "[ ] 2|"),
        ("### **Task 2: Sow**", "[ ] 2|Sow"),
        ("### 🌱 Task 2.1 - Sow", "[ ] 2.1|Sow"),
        ("### TASK-006: Sow — DONE", "[x] TASK-006|Sow"),
        ("### Task 2: Mark it done", "[ ] 2|Mark it done"),
        ("### Task 2: Complete", "[ ] 2|Complete"),
        ("### Task 2: Show `✅`", "[ ] 2|Show `✅`"),
        ("### Task 2: Sow - NOT DONE", "[ ] 2|Sow"),
        ("### Task 2: [x] Sow", "[x] 2|Sow"),
        ("### Task 2: Sow ✅ (May)", "[x] 2|Sow"),
        ("### Task 2: Sow — ✅ as planned", "[x] 2|Sow"),
        ("### Task 2: Show ✅ in the list", "[ ] 2|Show ✅ in the list"),
        ("- ⬜ Show ✅ and ❌", "[ ] Show ✅ and ❌"),
        ("### 任务 2：播种 ✅", "[x] 2|播种"),  # noqa: RUF001
        ("## [ ] Sow", "[ ] Sow"),
        ("## \\[ \\] Sow", "[ ] Sow"),
        ("## [x] Task 1: Dig", "[x] 1|Dig"),
        ("## 1. [x] Dig", "[x] 1|Dig"),
        ("## [in_progress] Sow", "[~] Sow"),
        ("## Sow [ ]", "[ ] Sow"),
        ("### Dig ✅", "[x] Dig"),
        ("### ✅ Dig", "[x] Dig"),
        ("### Dig - DONE", "[x] Dig"),
        ("### Dig - **Done**", "[x] Dig"),
        ("### Dig (done)", "[x] Dig"),
        ("### Dig — IN PROGRESS 🔄", "[~] Dig"),
        ("### Done — Dig", "[x] Dig"),
        ("### Phase 2: Dig COMPLETE", "[x] 2|Dig"),
        ("Dig ✅\n---", "[x] Dig"),
        ("### Task 1: Dig\n\n**Files:** a\n**Status:** Done", "[x] 1|Dig"),
        ("### Task 1: Dig\n\n- **Status**: In limbo", "[?] 1|Dig"),
        ("## Done\n\n### Task 1: Dig", "[x] 1|Dig"),
    ],
)
def test_one_task(line, expected):
    assert read(f"# Garden\n\n{line}\n") == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "- Sow",
        "- 🌱 Sow",
        "- Tests: ✅ 41 pass",
        "- ✅ Done\n- ⬜ Not started\n- 🚧 = under way",
        "- ✅ Done | ⬜ To do | 🚧 Doing",
        "## Benefits\n\n- ✅ Fast",
        "## Option A\n\n**Pros:**\n- ✅ Fast\n\n**Cons:**\n- ❌ Dear",
        "## Progress Log\n\n- ✅ Dug the beds",
        "```\n- ⬜ Sow\n## Task 1: Dig\n```",
        "<!--\n- ⬜ Sow\n-->",
        "> - ⬜ Sow",
        "## Tasks\n\n## Done\n\n## ✅ Completed\n\n## [API] Notes\n\n## [x](url)",
        "## Task 2 was dropped\n\n## What was done\n\n## ✅ Success criteria\n\n## Status: ✅ Complete",
        "## Report\n\n**Status:** complete",
        table("200", "404", head="Path"),
        table("Open", head="Risk"),
        table("✅ PASS", head="Principle"),
        "| Status | Meaning |\n|---|---|\n| Done | It is over |\n",
        "| Task | Owner |\n|---|---|\n| Sow | Ann |\n",
        "    | Task | Status |\n    |---|---|\n    | Sow | Done |\n",
    ],
)
def test_not_tasks(text):
    plan = parse(f"# Task 1: Garden ✅\n\n{text}\n")
    assert not plan.tasks and not plan.diagnostics


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        *(
            (cell, "completed")
            for cell in ("Done", "**Complete** (May)", "✅", "✅ Verified", "`done`", "[x]", "已完成")
        ),
        *(
            (cell, "pending")
            for cell in ("", "—", "Not started", "not done", "⏳ Pending", "📋 Planned", "[ ]", "TODO")
        ),
        *(
            (cell, "in_progress")
            for cell in ("In progress", "in\\_progress", "🟡 In Progress", "✅ Partial", "🚧 Done")
        ),
        ("Blocked by 3", "blocked"),
        ("Cancelled", "skipped"),
        *((cell, "unknown") for cell in ("Soaking", "Done?", "Done except paths", "Complete rewrite", "50% done")),
        *((cell, "unknown") for cell in ("Done (partial)", "✅ 3/5", "Undone", "Half done")),
    ],
)
def test_a_status_cell(cell, status):
    plan = parse(table(cell))
    assert [task.status for task in plan.tasks] == [status]
    assert plan.complete == (status in ("completed", "skipped"))


def test_a_tables_columns():
    text = (
        "Owner | Status | Task | Notes\n--- | --- | --- | ---\nAnn | Done | Dig \\| rake | `a.py`\n\n"
        "| Phase | Plans | Status |\n|---|---|---|\n| **Spring** | | |\n"
        "| 1. Sow | 0/2 | Pending |\n\n| 2. Reap | 0/1 |\n"
    )
    assert read(text) == ["[x] Dig \\| rake", "[ ] 1|Sow", "[ ] 2|Reap"]
    assert parse(text).tasks[0].details == ("Owner: Ann", "Notes: `a.py`")


def test_nesting_and_details():
    text = (
        "# Garden\n\n## Overview\n\nBeans.\n\n## Task 1: Dig\n\nDeep.\n\n"
        "### Tools\n\n- ✅ Spade\n\n### Task 1.1: Rake\n\n"
        "---\n\n## Phase 2: Later 🚧\n\n- Beds\n  - ⬜ Sow\n    - Files: a\n    - Soak ✅\n\n"
        "## Success Criteria\n\n- ⬜ Beans\n"
    )
    assert read(text) == ["[ ] 1|Dig", "  [x] Spade", "  [ ] 1.1|Rake", "[ ] Sow", "  [x] Soak"]
    plan = parse(text)
    assert [task.details for task in plan.tasks] == [("Deep.", "### Tools"), (), (), ("Files: a",), ()]
    assert [task.phase for task in plan.tasks[2:4]] == [None, "Phase 2: Later 🚧"]
    assert [criterion.title for criterion in plan.criteria] == ["Beans"]


def test_numbered_headings_are_tasks_beside_one_with_a_status():
    assert read("## 1. Dig — DONE\n## 2. Sow\n## Notes\n") == ["[x] 1|Dig", "[ ] 2|Sow"]
    assert read("## P2 — Sow\n## Done — Dig\n") == ["[ ] P2 — Sow", "[x] Dig"]
    assert read("## 1. Dig\n## 2. Sow\n") == []


def test_a_task_in_a_table_and_a_heading_counts_once():
    rows = "| # | Task | Status |\n|---|---|---|\n| 1 | Dig | Done |\n| 2 | Sow | Pending |\n\n"
    assert read(f"{rows}## Task 1: Dig\n## Task 2: Sow\n## Task 3: Reap\n") == ["[x] 1|Dig", "[ ] 2|Sow", "[ ] 3|Reap"]
    assert read(f"{rows}## Task 1: Dig ✅\n## Task 2: Sow 🚧\n") == ["[x] 1|Dig", "[~] 2|Sow"]


def test_a_phase_that_is_a_task_can_be_waited_on():
    plan = parse(
        "## Phase 1: Dig ✅\n## Phase 2: Sow\n**Depends on**: Phase 1\n## Phase 3: Reap\nDepends on: Phase 2\n"
    )
    assert [task.ref for task in plan.ready()] == ["2"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("- ✅ Dig\n- Sow\n", 2),
        ("- ✅ Dig\n- 📋 Sow\n", 2),
        ("## Dig ✅\n## Sow\n", 2),
        ("## Task 1: Dig ✅\n## 2. Sow\n", 2),
        ("- ✅ Dig\n## Phase 2: Sow\n", 2),
        ("- ✅ Dig\n## Remaining\n- Sow\n", 3),
        ("- ✅ Dig\n## Goals\n- ⬜ Sow\n", 3),
        ("- ✅ Dig\n\n\x1b[32m- ⬜ Sow\x1b[0m\n", 3),
        ("## Beds 🚧\n- ✅ Dig\n", 1),
        ("- ✅ Dig\n- Nine beds\n- Sowing planned 📋\n", 3),
        ("- ✅ Dig\n## Next steps\n1. Sow\n", 3),
        ("- ✅ Dig\n## Later — not yet scheduled\n- Sow\n", 3),
        ("- ✅ Dig\n## Future work\n### Sow\n", 3),
        ("- ✅ Dig\n\nTODO:\n- Sow\n", 4),
        ("## v1\n- ✅ Dig\n## v2\n- Sow\n", 3),
        ("- ✅ Dig\n## To do\n| Task | Size |\n|---|---|\n| Sow | Big |\n", 5),
        ("- ✅ Dig\n\n| Task | State |\n|---|---|\n| Sow | todo |\n", 5),
        ("- ✅ Dig\n\n⬜ Sow\n", 3),
        ("- ✅ Dig\n  - Edges (TODO)\n", 2),
        ("- ✅ Dig (partially)\n", 1),
        ("### Task 1: Dig ✅ (3/5)\n", 1),
        ("### Task 1: Dig (80% COMPLETE)\n", 1),
        ("### Task 1: Dig ✅\nStatus: in progress\n", 1),
        (table("Done (beds only; paths pending)"), 3),
        ("- ✅ Dig\n\n" + table("Soaking", head="Bed"), 5),
        ("- ✅ Dig\n\n" + table("Pending", head="Check"), 5),
        ("| # | Task | Status |\n|---|---|---|\n| 1 | Dig | Pending |\n## Task 1: Dig ✅\n", 3),
        ("- ✅ Dig\n\n```\n- ⬜ Sow\n", 3),
    ],
)
def test_what_is_unsure_is_not_counted_and_keeps_the_plan_open(text, line):
    plan = parse(text)
    assert (plan.counts.total, plan.counts.completed, plan.complete) == (1, 1, False)
    assert [found.line for found in plan.diagnostics] == [line]


@pytest.mark.parametrize(
    "rest",
    [
        "- All checks passed\n",
        "- ✅ Water the pending seedlings (5/5)\n",
        "## Next steps\n- None\n",
        "## Later (optional)\n- Paint\n",
        "## See also\n- The almanac\n",
        "## Legend\n⬜ Nobody has begun\n",
        "## Files\n| File | Change |\n|---|---|\n| beds.txt | New |\n",
    ],
)
def test_a_finished_plan_may_have_other_lists(rest):
    assert parse(f"# Garden\n\n## Beds\n- ✅ Dig\n{rest}").complete


def test_what_is_left_over_gives_no_warning_until_the_last_task_is_done():
    assert not parse("- ⬜ Dig\n## Later\n- Sow\n").diagnostics


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Dig - PARTIALLY DONE", "[~] 1|Dig"),
        ("Dig - NOT YET COMPLETE", "[ ] 1|Dig"),
        ("Mark beds as COMPLETED", "[ ] 1|Mark beds as COMPLETED"),
    ],
)
def test_a_word_for_finished_may_not_mean_it(heading, expected):
    assert read(f"### Task 1: {heading}\n") == [expected]


def test_an_unknown_word_among_status_words_is_hidden_work():
    assert [found.line for found in hidden_work(parse("- [done] Dig\n- [review] Sow\n- [API] Reap\n"))] == [2]


def test_the_body_of_a_plan_with_todos_may_name_them():
    text = "---\ntodos:\n  - id: TASK-1\n    content: Dig\n    status: pending\n---\n\n- **TASK-2**: Sow, unchanged\n"
    assert not hidden_work(parse(text, "cursor"))


@pytest.mark.parametrize(("body", "is_hidden"), [("No setup tasks are required.", False), ("No tasks yet.", True)])
def test_a_phase_may_say_that_it_needs_no_task(body, is_hidden):
    assert bool(hidden_work(parse(f"## Phase 1\n\n{body}\n\n## Phase 2\n\n- [ ] Dig\n"))) == is_hidden


@pytest.mark.parametrize(
    ("text", "is_hidden"),
    [
        ("- ⬜ Sow", True),
        ("- 🚧 Sow", True),
        ("### Task 7: Sow", True),
        ("### Sow - TODO", True),
        ("### Sow 🚧", True),
        (table("In progress"), True),
        (table("Soaking"), True),
        ("- ✅ Sow\n- ❌ No slugs\n\n### Reap ✅\n\n" + table("Done"), False),
        ("| # | Task | Status |\n|---|---|---|\n| 1 | Digging | Pending |\n", False),
        ("| Phase | Plans | Status |\n|---|---|---|\n| 3. Beds | 0/1 | Pending |\n", False),
        ("### Task 1: Dig\n\nHow to.", False),
        ("### Legend\n\n- ⬜ Nobody has begun", False),
    ],
)
def test_beside_checkboxes_an_open_one_is_hidden_work(text, is_hidden):
    plan = parse(f"# Garden\n\n## Phase 3: Beds\n\n- [x] Task 1: Dig\n\n## More\n\n{text}\n")
    assert (plan.counts.total, len(hidden_work(plan))) == (1, is_hidden)


def test_a_gsd_roadmap_has_none():
    plan = parse(f"# Roadmap\n\n{table('Pending')}", "gsd-roadmap")
    assert not plan.tasks and hidden_work(plan)


@pytest.mark.parametrize(
    ("todos", "expected"),
    [
        ("- status: in-progress\n  content: 'It''s: sown'\n  id: a-1", "[~] a-1|It's: sown"),
        ('- {id: a, content: "1. Sow \\"x\\"", status: cancelled}', '[-] a|1. Sow "x"'),
        ("- id: a\n  content: >-\n    Sow the\n    beans\n  status: error", "[?] a|Sow the beans"),
        ("- id: a\n  content: Sow", "[ ] a|Sow"),
        ("-\n  content: Sow\n  status:\n  dependencies: []", "[ ] Sow"),
        ("- Sow", "[ ] Sow"),
    ],
)
def test_a_todo(todos, expected):
    assert read(f"---\ntodos:\n{todos}\nname: Garden\n---\n", "cursor") == [expected]


def test_with_todos_the_checkboxes_are_criteria_and_with_none_they_are_tasks():
    plan = parse(f"{TODOS}\n- [ ] Sow\n", "cursor")
    assert (plan.counts.total, len(plan.criteria), plan.fields["name"]) == (4, 1, "Garden")
    assert read("---\ntodos: []\n---\n- [ ] Sow\n", "cursor") == ["[ ] Sow"]


def test_todos_that_are_not_read_do_not_vanish_in_silence():
    broken = parse(TODOS.replace("Water them", "Water: them") + "\n- [x] Dig\n", "cursor")
    assert not broken.complete and "hidden-tasks" in [found.code for found in broken.diagnostics]
    assert [found.code for found in parse(TODOS).diagnostics] == ["other-dialect"]


_LINES = [
    *(
        "# A",
        "## B ✅",
        "### Task 1: C",
        "#### Task 1.1",
        "## [ ] D",
        "##### Progress Log",
        "## Success Criteria",
        "E ✅",
    ),
    *(
        "- ⬜ F",
        "  - G ✅",
        "- H",
        "  I",
        "- [ ] J",
        "**Status:** done",
        "- **Status**: ✅",
        "| Task | Status |",
        "|-|-|",
    ),
    *("| K | Done |", "| L |", "||", "  | M | |", "", "", "---", "```", "<!--", "<<<<<<< a", "- - ✅ N", "## ✅", "-"),
]


@given(st.lists(st.sampled_from(_LINES), max_size=14), st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_mix_gives_a_tree_that_tiles_it(lines, newline):
    starts = [task.node.start for task in parse(newline.join(lines)).tasks]
    assert starts == sorted(starts)
