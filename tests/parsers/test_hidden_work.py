"""Open work is counted, or else it gives a warning."""

import pytest
from support import NOW, assert_lossless

import planctl

DUG = "- [x] 1.1 Dig\n"


@pytest.mark.parametrize(
    "line",
    [
        r"- \[ \] Task 1.2: Sow",
        r"* \[\] Task 1.2: Sow",
        r"* \[ ] Task 1.2: Sow",
        "\ufeff- [ ] Task 1.2: Sow",
        "\u200b\u2060- [ ] Task 1.2: Sow",
        "- \u200b[ ] Task 1.2: Sow",
        "-\u3000[\u3000] Task 1.2: Sow",
        "- [\u200b] Task 1.2: Sow",
        "- [ \u200e] Task 1.2: Sow",
        "- [ ]\u200b Task 1.2: Sow",
    ],
)
def test_a_disguised_checkbox_is_a_near_miss(line):
    plan = planctl.parse(f"{DUG}{line}\n")
    assert_lossless(plan, plan.text)
    assert [(task.id, task.status, task.parent) for task in plan.tasks[1:]] == [("1.2", "pending", None)]
    assert [found.code for found in plan.diagnostics] == ["near-miss-marker"]
    assert planctl.lint_text(plan.text, fix=True).text[len(DUG) + 1 :] == " [ ] Task 1.2: Sow\n"
    editor = planctl.PlanEditor(plan)
    editor.set_status("1.2", "completed")
    assert editor.plan.complete
    assert editor.add_task("Reap").node.text[1:] == " [ ] Task 1.3: Reap\n"


@pytest.mark.parametrize(
    ("box", "status", "marker"),
    [
        (r"\[x\]", "completed", "x"),
        (r"\[\~\]", "in_progress", "~"),
        (r"[\!]", "blocked", "!"),
        (r"[\]", "unknown", "\\"),
    ],
)
def test_an_escaped_marker(box, status, marker):
    assert [(task.status, task.marker) for task in planctl.parse(f"- {box} a\n").tasks] == [(status, marker)]


@pytest.mark.parametrize("text", ["[ ] b", r"\[ \] b", r"\[x\] b", "c\n\u200b- [ ] b", "[\u200bx] b"])
def test_user_text_in_those_disguises_stays_text(text):
    editor = planctl.PlanEditor(DUG, now=NOW)
    assert editor.edit_task("1.1", details=[text]).details == (text,)
    assert len(editor.plan.tasks) == 1


def test_a_second_file_keeps_its_headings():
    plan = planctl.parse("## Success Criteria\n- [x] a\n\ufeff## Phase 2: B\n- [ ] b\n")
    assert [task.phase for task in plan.tasks] == ["Phase 2: B"]


@pytest.mark.parametrize(
    "html",
    [
        "<pre>\n```\n</pre>",
        "<PRE class='a'>\n\n~~~\n\n</PRE>",
        "<script>\n```js\n</script>",
        "<div>\n```\n</div>",
        "<custom-box>\n```\n</custom-box>",
        "<?php\n\n```\n?>",
        "- <pre>\n  ```\n  </pre>",
    ],
)
def test_a_fence_mark_in_raw_html_opens_no_fence(html):
    plan = planctl.parse(f"{DUG}\n{html}\n\n- [ ] 1.2 Sow\n\n```\n- [ ] example\n```\n")
    assert ([task.id for task in plan.tasks], plan.diagnostics) == (["1.1", "1.2"], ())


@pytest.mark.parametrize("before", ["<details>\n", "<pre>a</pre>", "text\n<custom-box>", "<b>bold</b> text", "- <pre>"])
def test_a_fence_after_raw_html_is_a_fence(before):
    assert not planctl.parse(f"{before}\n```\n- [ ] example\n```\n").tasks


NESTED = "```markdown\n```sh\ndig\n```\n```\n"
HIDDEN = [
    ("### Task 1.2: Sow\n\nScatter the seed.", "missing-checkbox"),
    ("## 🌱 **Task 2.1**: Sow", "missing-checkbox"),
    ("### 1.2 Sow", "missing-checkbox"),
    ("- ⬜ 1.2 Sow", "missing-checkbox"),
    ("- 1.2 Sow", "missing-checkbox"),
    ("### [ ] 1.2 Sow", "missing-checkbox"),
    ("- ⬜ Task 1.4: Sow", "missing-checkbox"),
    ("### Task 1.2: Sow - NOT COMPLETE", "missing-checkbox"),
    ("## Progress Log\n\n### Task 1.2: Sow", "missing-checkbox"),
    ("```\nls\n\n- [ ] 1.2 Sow\n\n```sh\nls\n```", "unbalanced-fence"),
    ("1. Tarea 1.2: Sembrar", "missing-checkbox"),
    ("  - ☐ 1.1.1 Sow", "missing-checkbox"),
    ("\x1b[32m- [ ] 1.2 Sow\x1b[0m", "colour-codes"),
    ("- \x1b[01;31m\x1b[K[ ]\x1b[m\x1b[K 1.2 Sow", "colour-codes"),
    ("> [!todo] Later\n> - [ ] Sow", "quoted-checkbox"),
    ("> [!NOTE]\n>\n> 1. [~] Sow", "quoted-checkbox"),
    (f"{NESTED}- [ ] 1.2 Sow\n```sh\nsow\n```", "unbalanced-fence"),
    ("```sh\ndig\n- [ ] 1.2 Sow\n```sh\nsow\n```", "unbalanced-fence"),
    ("## Phase 2: Sow\n\nTo be planned.", "empty-phase"),
    ("## Phase 2: Complete the beds", "empty-phase"),
]


@pytest.mark.parametrize(("text", "code"), HIDDEN)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hidden_work_gives_a_warning(cli, plan, text, code, newline):
    plan.write_bytes(f"{DUG}\n{text}\n".replace("\n", newline).encode())
    (finding,) = cli("lint --json").json
    assert finding["code"] == code and finding["line"] >= 3
    for result in (cli("check"), cli("status"), cli("check --strict", code=1)):
        assert result.err == f".devloop/plan.md:{finding['line']}: {finding['message']}\n"
    assert finding["message"] in cli("hook session-start").json["hookSpecificOutput"]["additionalContext"]
    assert finding["message"] in cli("archive --strict", code=1).err


@pytest.mark.parametrize(
    "text",
    [
        "- ✅ 1.2 Sow\n- ~~Task 1.3: Reap~~\n### Task 1.4: Rest (done)",
        "### Task 1.2: Sow\n- [x] Scatter",
        "- Task 1.2: Sow\n  - [x] Scatter",
        "## Notes\n- Task 1.9 was hard\n- 3.11 is the oldest Python\n### 2. Background",
        "  - 1.2 kg of seed",
        "## Progress Log\n- Task 1.2 was dropped\n### Phase 7",
        "> - [ ] quoted\n\n> [!todo]\n> - [x] Done",
        "````markdown\n```sh\nx\n```\n- [ ] example\n````\n```\n- [ ] example\n```",
        "\x1b[32m- [x] Sow\x1b[0m\n- [x] \x1b[1mReap\x1b[0m\n```\n\x1b[31m- [ ] example\x1b[0m\n```",
        "## Overview\n### Phase 1\n## Phase 1\n### Phase 1.1\n- [x] a",
        "## Phase 2: Sow ✅\n## Phase 3\n**Status**: Complete\n## Phase 4 (archived)",
    ],
)
def test_a_healthy_plan_gives_none(cli, plan, text):
    plan.write_text(f"{DUG}\n{text}\n")
    assert cli("check --strict").err == ""


def test_a_half_escaped_checkbox_is_text_only_under_a_plain_one():
    plan = planctl.parse("* \\[x] a\n  * \\[ ] b\n* [x] c\n  * \\[ ] d\n")
    assert [(task.title, task.details) for task in plan.tasks] == [("a", ()), ("b", ()), ("c", ("[ ] d",))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [x] 1.1 Dig\ufeff- [ ] 1.2 Sow\n", [("joined-lines", 1)]),
        ("- [x] Dig\n  the bed.- [ ] Sow\n", [("joined-lines", 2)]),
        ("- [x] Parse `a- [ ] b` and a\\n- [ ] b\n", []),
        ("- [x] Dig\n- ⬜ Sow\n", [("missing-checkbox", 2)]),
        (
            "## Beds\r\n\r\n- ☐ Sow\r\n\r\n- [x] Dig\r\n- □ Reap\r\n- [x] Rest\r\n",
            [("missing-checkbox", 3), ("missing-checkbox", 6)],
        ),
        ("- [x] Dig\n\nLegend:\n\n- ⬜ Not started\n", []),
    ],
)
def test_work_that_runs_on_or_has_a_drawn_checkbox(text, expected):
    assert [(found.code, found.line) for found in planctl.lint_text(text).findings] == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ("### [ ] Task B - Signs\n\nPaint one.\n", 5),
        ("### Signs \\[ \\]\n", 5),
        ("### Signs [in_progress]\n", 5),
        ("## Remaining\n\n- Deploy\n- Tell the press\n", 7),
        ("## Remaining\n\n### Server\n\n- Deploy\n", 9),
        ("### ☐ Signs\n", 5),
        ("## 🚧 Still TO DO:\n\n1. Deploy\n", 7),
        ("**Remaining work:**\n\n* Deploy\n", 7),
        ("2. Sow\n   - File: beds.md\n", 5),
        ("- 2. Sow\n", 5),
        ("[ ] Sow\n[ ] Weed\n", 5),
        ("| Step | Done |\n|--|--|\n| Sow | [ ] |\n", 7),
    ],
)
def test_open_work_in_another_form_is_not_complete_in_silence(cli, project, rest, line, newline):
    (project / "PLAN.md").write_bytes(f"# Garden\n\n- [x] 1. Dig\n\n{rest}".replace("\n", newline).encode())
    checked = cli("check --strict", code=1)
    assert (checked.json["hidden_work"], checked.err.split(":")[1]) == (1, str(line))
    assert f"complete, but for uncounted work on line {line}" in cli("status").out


@pytest.mark.parametrize(
    "rest",
    [
        "### [x] Signs\n",
        "### [API] Signs\n",
        "### The `[ ]` marker\n",
        "### [ ] Signs\n\n- [x] Paint\n",
        "## Remaining\n\n- None\n- ~~Deploy~~\n",
        "## Remaining\n\n- [x] Sow\n\n### Notes\n\n- Sown thin\n",
        "## Remaining risks\n\n- Frost\n",
        "## Open questions\n\n- Which seed?\n",
        "## Notes\n\n1. Dig deep\n2. Sow thin\n",
        "2. Sow\n   - [x] Buy seed\n",
    ],
)
def test_what_only_looks_like_such_work(cli, project, rest):
    (project / "PLAN.md").write_text(f"# Garden\n\n- [x] 1. Dig\n\n{rest}")
    assert cli("check --strict").err == ""


def test_complete_comes_with_all_that_it_leaves_out(cli, project):
    (project / "PLAN.md").write_text(
        "- [x] 1.1 Cart\n- [-] 1.2 Refunds\n\n## Success Criteria\n\n- [ ] A card is charged\n"
    )
    assert {"complete": True, "skipped": 1, "open_criteria": 1}.items() <= cli("check").json.items()
    said = "complete, but for 1 skipped task and 1 open criterion"
    assert "A card is charged" in cli("status").out
    for command in ("status", "status --short", "next", "claim --owner ann"):
        result = cli(command, code=None)
        assert said in result.out + result.err


ROADMAP = "# Roadmap\n\n### Phase 1: Shelves\n- [x] 01-01: Build them\n\n{}### Phase {}: Loans\n**Plans**: {}\n\n{}"


@pytest.mark.parametrize(
    ("parts", "is_complete"),
    [
        (("", 2, "TBD", ""), False),
        (("## 🚧 v2 (in progress)\n", 2, "0/3 plans complete", "## Progress\n| 2. Loans | Not started |\n"), False),
        (("<details>\n<summary>v1 SHIPPED</summary>\n\n</details>\n\n", 2, "TBD", ""), False),
        (("<details>\n<summary>✅ v1</summary>\n\n", 2, "3 plans", "</details>\n"), True),
        (("## v1 - SHIPPED\n\n", 2, "3 plans", ""), True),
        (("", 2, "3/3 plans complete", ""), True),
        (("", 2, "3 plans", "## Progress\n\n| Phase | Status |\n|--|--|\n| 2. Loans | Complete |\n"), True),
        (("", 999.1, "TBD", ""), True),
    ],
)
def test_a_roadmap_phase_with_no_plans_is_open_unless_it_was_shipped(parts, is_complete):
    assert planctl.parse(ROADMAP.format(*parts), dialect="gsd-roadmap").complete is is_complete


@pytest.mark.parametrize("rest", ["## Progress\n| 2. Loans | Not started |\n", "- 📋 **v2** - Phases 2-4 (planned)\n"])
def test_a_roadmap_phase_that_is_only_mentioned_is_hidden_work(rest):
    text = f"# Roadmap\n\n### Phase 1: Shelves\n- [x] 01-01: Build them\n\n{rest}"
    assert [found.code for found in planctl.lint_text(text, dialect="gsd-roadmap").findings] == ["empty-phase"]


def test_a_status_that_is_synced_to_complete_comes_with_what_it_leaves_out(cli, project):
    (project / "PLAN.md").write_text("# Garden\n\n**Status**: In Progress\n\n- [x] 1. Dig\n- [-] 2. Sow\n")
    synced = cli("meta sync")
    assert (synced.out, synced.err) == ("Status: Complete\n", "The plan is complete, but for 1 skipped task.\n")
