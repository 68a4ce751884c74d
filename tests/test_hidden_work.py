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


def test_a_half_escaped_box_is_text_only_under_a_plain_one():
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
def test_work_that_runs_on_or_has_a_drawn_box(text, expected):
    assert [(found.code, found.line) for found in planctl.lint_text(text).findings] == expected
