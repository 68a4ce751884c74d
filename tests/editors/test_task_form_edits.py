"""Editing and merging tasks that have no checkbox."""

import contextlib
from datetime import UTC, datetime

import pytest
from support import fixture, git

import planctl
from planctl import PlanEditor, PlanError

NOW = datetime(2026, 3, 4, 9, tzinfo=UTC)
each = pytest.mark.parametrize("form", ["bullets", "headings", "rows", "todos"])


def editor_of(text):
    return PlanEditor(text, dialect="cursor", now=NOW)


def sample(form):
    return fixture(f"task_forms/{form}.md")


def marked(text, *changes):
    editor = editor_of(text)
    for task, status in changes:
        editor.mark(task, status)
    return editor.text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("form", "old", "written"),
    [
        ("bullets", "⬜ Task 2", [f"{emoji} Task 2" for emoji in ("✅", "🚧", "⛔", "⏭️")]),
        ("headings", "[depends:1]", [f"[depends:1] {emoji}" for emoji in ("✅", "🚧", "⛔", "⏭️")]),
        ("rows", "Not started | 1", [f"{word} | 1" for word in ("Complete", "In progress", "Blocked", "Skipped")]),
        ("todos", "pending # soon", ["completed # soon", "in_progress # soon", None, "cancelled # soon"]),
    ],
)
def test_a_status_changes_one_marker_and_reopen_gives_the_bytes_back(form, old, written, newline):
    text = sample(form).replace("\n", newline)
    for status, new in zip(("completed", "in_progress", "blocked", "skipped"), written, strict=True):
        if new is None:
            with pytest.raises(PlanError, match="cannot say blocked") as refusal:
                marked(text, ("2", status))
            assert refusal.value.code == "unsupported"
        else:
            assert marked(text, ("2", status)) == text.replace(old, new)
            assert marked(text.replace(old, new), ("2", "pending")) == text


def rows(*cells):
    return "| Task | Status |\n|---|---|\n" + "".join(f"| T00{at} | {cell} |\n" for at, cell in enumerate(cells, 1))


@pytest.mark.parametrize(
    ("before", "status", "after"),
    [
        ("- ☐ Sow\n- ✔️ Dig\n", "completed", "- ✔️ Sow\n- ✔️ Dig\n"),
        ("- Sow ⬜\n", "completed", "- Sow ✅\n"),
        ("## [ ] Sow\n", "completed", "## [x] Sow\n"),
        ("## \\[ \\] Sow\n", "in_progress", "## \\[~\\] Sow\n"),
        ("## [TODO] Sow\n", "completed", "## [DONE] Sow\n"),
        ("## Task 1: Sow ##", "completed", "## Task 1: Sow ✅ ##"),
        ("## Dig ✅\n", "pending", "## Dig ⬜\n"),
        ("## Task 1: Dig ✅\n## Task 2: Sow ⏳\n", "pending", "## Task 1: Dig ⏳\n## Task 2: Sow ⏳\n"),
        ("## Dig - DONE (May)\n", "pending", "## Dig - PENDING (May)\n"),
        ("## Sow - TODO\n## Dig - COMPLETE\n", "completed", "## Sow - COMPLETE\n## Dig - COMPLETE\n"),
        ("## Done — Dig\n", "in_progress", "## In progress — Dig\n"),
        ("## Sow — ⏳ Pending\n", "completed", "## Sow — ✅ Done\n"),
        ("## Task 1: Sow\n\n**Status:** todo\n\nDeep.\n", "completed", "## Task 1: Sow\n\n**Status:** done\n\nDeep.\n"),
        ("## Done\n### Task 1: Dig\n", "pending", "## Done\n### Task 1: Dig ⬜\n"),
        (rows("⏳ Pending", "✅ Shipped"), "completed", rows("✅ Shipped", "✅ Shipped")),
        (rows("**Not started** (after May)"), "completed", rows("**Done** (after May)")),
        (rows("Soaking", "TODO"), "completed", rows("DONE", "TODO")),
        (rows("", "✅"), "completed", rows("✅", "✅")),
        (rows("", "[x]"), "in_progress", rows("[~]", "[x]")),
        (rows("✅ Done", "❌ Broken"), "pending", rows("⬜ Pending", "❌ Broken")),
        ("## Task 1: Dig ✅\n## Task 2: Sow ❌\n", "pending", "## Task 1: Dig\n## Task 2: Sow ❌\n"),
        (rows("[ ]"), "completed", rows("[x]")),
        (rows("not_started"), "in_progress", rows("in_progress")),
        (rows("未开始"), "completed", rows("已完成")),
        (rows("").replace("  |", ""), "completed", rows("Done")),
        (
            "---\ntodos:\n- content: Sow\n  status: 'pending'\n---\n",
            "skipped",
            "---\ntodos:\n- content: Sow\n  status: 'cancelled'\n---\n",
        ),
        ("---\ntodos:\n- content: Sow\n---\n", "completed", "---\ntodos:\n- content: Sow\n  status: completed\n---\n"),
        ("---\ntodos: [{content: Sow}]\n---\n", "completed", "---\ntodos: [{content: Sow, status: completed}]\n---\n"),
    ],
)
def test_a_write_is_in_the_files_own_words(before, status, after):
    assert marked(before, (planctl.parse(before, dialect="cursor").tasks[0].ref, status)) == after


def test_numbered_headings_stay_tasks_when_all_are_reopened():
    editor = editor_of("## 1. Dig ✅\n## 2. Sow ✅\n## 3. Reap\n")
    editor.mark(["1", "2"], "pending")
    assert editor.text == "## 1. Dig ⬜\n## 2. Sow\n## 3. Reap\n"


def test_a_status_that_a_yaml_anchor_shares_is_not_changed():
    text = "---\ntodos:\n- id: a\n  status: &open pending\n- id: b\n  status: *open\n---\n"
    with pytest.raises(PlanError) as refusal:
        marked(text, ("a", "completed"))
    assert refusal.value.code == "unsupported"


@each
@pytest.mark.parametrize("owner", ["ann", "o'brien", 'a"b|c'])
def test_claim_and_release(form, owner):
    editor = editor_of(sample(form))
    tasks = [editor.claim(owner), editor.claim("bob"), editor.release("4"), editor.claim(owner)]
    assert [(task.ref, task.status, task.tags.get("owner")) for task in tasks] == [
        ("2", "in_progress", owner),
        ("4", "in_progress", "bob"),
        ("4", "pending", None),
        ("4", "in_progress", owner),
    ]
    with pytest.raises(PlanError, match="held"):
        editor.claim("eve", "2")
    editor.release("2")
    editor.release("4")
    assert editor.text == sample(form)


@each
def test_a_title_and_a_removal(form):
    editor = editor_of(sample(form))
    assert editor.edit_task("4", title="Build a barn").title == "Build a barn"
    assert editor.text == sample(form).replace("shed", "barn")
    editor.remove_task("3")
    assert [task.id for task in editor.plan.tasks] == ["1", "2", "4"]
    assert "Water" not in editor.text and "Task 2\n" not in editor.text


@each
@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.add_task("Weed"),
        lambda editor: editor.add_phase("Autumn"),
        lambda editor: editor.move("4", before="2"),
        lambda editor: editor.renumber(),
        lambda editor: editor.edit_task("2", details="Deep"),
        lambda editor: editor.edit_task("4", depends="2"),
        lambda editor: editor.edit_task("3", undepend="2"),
        lambda editor: editor.edit_task("2", title="Sow: a | b ✅"),
        lambda editor: editor.edit_task("2", tags={"size": "a: b"}),
        lambda editor: editor.append_section("Garden", "- [ ] Weed"),
        lambda editor: editor.set_field("Owner", "ann"),
        lambda editor: editor.mark("2", "completed", note="early"),
        lambda editor: editor.remove_task("1", force=True),
        lambda editor: editor.sync_fields(),
    ],
)
def test_any_other_edit_works_or_is_unsupported(form, edit):
    editor = editor_of(sample(form))
    try:
        edit(editor)
        assert editor.plan
    except PlanError as error:
        assert (error.code, editor.text) == ("unsupported", sample(form))
    else:
        assert {"2", "3", "4"} <= {task.id for task in planctl.parse(editor.text, dialect="cursor").tasks}


def test_a_checkbox_can_still_be_added_under_a_heading_that_is_its_dialects_phase():
    editor = PlanEditor("# Garden\n\n### Task 1: Dig ✅\n\n### Task 2: Sow\n", dialect="headings")
    editor.add_task("Soak the beans", phase=2)
    assert editor.text.endswith("### Task 2: Sow\n\n- [ ] Soak the beans\n") and not editor.doubts


def test_the_last_checkbox_can_be_removed_beside_a_table():
    editor = editor_of(f"- [ ] Weed\n\n{rows('Done')}")
    editor.remove_task("Weed")
    assert editor.text.strip() == rows("Done").strip()


@pytest.mark.parametrize("dialect", ["kiro", "gsd-roadmap", "ralph", "headings", "openspec", "execplan", "bmad"])
def test_a_dialects_rules_for_checkboxes_do_not_apply(dialect):
    editor = PlanEditor(sample("rows"), dialect=dialect, now=NOW)
    with contextlib.nullcontext() if dialect != "gsd-roadmap" else pytest.raises(PlanError):
        editor.claim("ann", "2")
        editor.mark("3", "blocked", note="no rain")
        editor.mark("4", "skipped")
        assert [task.status for task in editor.plan.tasks] == ["completed", "in_progress", "blocked", "skipped"]
        assert "no rain" in editor.text and not editor.warnings


def edited(text, edit):
    editor = editor_of(text)
    edit(editor)
    return editor.text


@each
def test_merging(form):
    base = sample(form)

    def merged(ours, theirs):
        return planctl.merge_text(base, ours, theirs, dialect="cursor")

    done, renamed = marked(base, ("2", "completed")), base.replace("Sow the beans", "Sow the beans early")
    assert merged(done, marked(base, ("3", "completed"))).text == marked(done, ("3", "completed"))
    assert merged(done, renamed).text == marked(renamed, ("2", "completed"))
    assert merged(done, marked(base, ("2", "in_progress"))).text == done
    assert merged(edited(base, lambda editor: editor.claim("ann")), done).text == done
    assert merged(*(edited(base, lambda editor, name=name: editor.claim(name)) for name in ("ann", "bob"))).conflicts
    assert merged(done, marked(base, ("2", "skipped"))).conflicts
    assert merged(edited(base, lambda editor: editor.remove_task("4")), marked(base, ("4", "completed"))).conflicts


@pytest.mark.parametrize(
    ("form", "after", "new"),
    [
        ("bullets", "Build a shed\n", "- ⬜ Task {}: {}\n"),
        ("headings", "Build a shed\n", "\n### Task {}: {}\n"),
        ("rows", "the weather | |\n", "| {} | {} | Not started | | |\n"),
        ("todos", "shed'\n    status: pending\n", '  - id: "{}"\n    content: {}\n    status: pending\n'),
    ],
)
def test_both_sides_add_a_task(form, after, new):
    base, weed, paint = sample(form), new.format(5, "Weed"), new.format(6, "Paint")
    result = planctl.merge_text(base, *(base.replace(after, after + one) for one in (weed, paint)), dialect="cursor")
    assert (result.conflicts, result.text) == (0, base.replace(after, after + weed + paint))


def test_a_rows_status_and_its_other_cells_merge_apart():
    base = sample("rows")
    noted = base.replace("| 1 | |", "| 1 | Soak first |")
    assert planctl.merge_text(base, noted, marked(base, ("2", "completed"))).text == marked(noted, ("2", "completed"))


@each
def test_a_claim_in_another_worktree_is_seen(cli, project, form):
    main, other, name = project / "main", project / "other", ".cursor/plans/garden.plan.md"
    (main / name).parent.mkdir(parents=True)
    (main / name).write_bytes(sample(form).encode())
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm plan", f"worktree add -q {other}"):
        git("-C", str(main), *command.split())
    claims = [cli(f"claim --owner {who} --json -f {tree / name}").json for who, tree in (("ann", other), ("bob", main))]
    assert [claim["ref"] for claim in claims] == ["2", "4"]


@pytest.mark.parametrize("second", ["- ✅ Task 2.1: Sow", "### Task 2.1: Sow ✅\n\nDeep.", rows("Done").strip()])
def test_archived_phases_come_back(cli, plan, second):
    text = f"# Garden\n\n## Phase 1: Beds\n\n- ✅ Task 1.1: Dig\n\n## Phase 2: Beans\n\n{second}\n"
    plan.write_bytes(text.encode())
    cli("archive --phase 1")
    cli("archive --phase 2")
    for archive in sorted((plan.parent / "archive").iterdir(), reverse=True):
        cli(f"archive restore {archive}")
    assert plan.read_bytes().decode().startswith(text)
