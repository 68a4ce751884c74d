"""WORK.md and INBOX.md."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, NOW, files_under, fixture, in_parallel, process, read

import planctl
from planctl import PlanError, WorkEditor
from planctl.state import work as workflow

WORK = fixture("work/WORK.md")


def test_reading_and_editing(cli, work, project, golden):
    for name in ("bare-log.md", "table-inbox.md"):
        shutil.copyfile(FIXTURES / "work" / name, name)
    before = files_under(project)
    script = """
        work show --json
        work entries
        work entries 2 --json
        work entries --type exec --task shop-002 --last 1
        work status
        work status -f bare-log.md
        work resume
        work resume --max-chars 560
        work set current_mode planning --dry-run
        work set blockers "No test cards" --dry-run
        work set risks "Fraud" --dry-run
        work log "Refunds | partial" --type DISCOVERY --task SHOP-002 --body "They take a day." --dry-run
        work log "Three fields do" --type decision -f bare-log.md --dry-run
        work checkpoint --current-state "Task: SHOP-003 - Receipts" --blockers "" --loop "Paper too?" --dry-run
        work promote --task SHOP-002 --dry-run
        work promote --task SHOP-9
        inbox list --json
        inbox defer 1 --dry-run
        inbox list -f table-inbox.md
        inbox add "Tips?" --context "At the till" --waiting-on "the owner" -f table-inbox.md --dry-run
        inbox resolve LOOP-001 -f table-inbox.md --dry-run
    """
    golden("work.txt", cli.script(script))
    assert files_under(project) == before


def test_timeline_keeps_every_entry(cli, project, golden):
    cli("work init")
    logged = []

    def checkpoint(flags):
        cli(f"work checkpoint {flags}")
        logged.append(planctl.load_work().entries[-1].node.text)

    checkpoint(
        "--current-state 'PHASE-001 (Ordering), 1/3 tasks complete\nTask: TASK-001 - Order form' "
        "--vision 'Quick orders' "
        "--decisions 'One page' --blockers '' --next-action 'Add the quantity field' --log 'One page it is' "
        "--type DECISION --task TASK-001 --loop 'Allergy notes?' --now 2026-03-02T17:00"
    )
    cli("work resume")
    checkpoint("--next-action 'continue task' --log 'Till linked' --task TASK-002 --now 2026-03-03T17:00")
    checkpoint("--next-action 'Open the pull request' --log 'Form done' --task TASK-001 --body 'Two fields.'")
    cli.script("work promote --task TASK-001\nwork log Next --type EXEC\ninbox resolve LOOP-001\nwork init")
    for name in files_under(project):
        cli.show(name)
    golden("timeline.txt", cli.transcript)
    kept = read(project / "WORK.md") + read(project / "HISTORY" / "2026-03-04-TASK-001.md")
    assert [kept.count(text) for text in logged] == [1, 1, 1]
    assert [entry.id for entry in planctl.load_work().entries] == ["LOG-002", "LOG-004"]


@pytest.mark.parametrize(
    ("header", "types", "title", "task", "superseded"),
    [
        ("- [FIX+FEAT] - a - b - Task: X-1, X-2", ("FIX", "FEAT"), "a - b", "X-1, X-2", None),
        ("- [BUG] [EXEC] - [WIP] a", ("BUG", "EXEC"), "[WIP] a", None, None),
        ("- [DEV-EXP] - ~~a~~ [SUPERSEDED BY LOG-045] - Task: X", ("DEV-EXP",), "~~a~~", "X", "LOG-045"),
        ("- [PLAN] - ~~a~~ (SUPERSEDED by LOG-024)", ("PLAN",), "~~a~~", None, "LOG-024"),
        ("— [exec] — Task: X", ("EXEC",), "", "X", None),
        ("Just a title", (), "Just a title", None, None),
    ],
)
def test_log_headers(header, types, title, task, superseded):
    (entry,) = planctl.parse_work(f"### [LOG-012] {header}\n").entries
    assert (entry.id, entry.types, entry.title, entry.task, entry.superseded_by) == (
        "LOG-012",
        types,
        title,
        task,
        superseded,
    )


def test_without_a_section_the_first_of_each_name_counts():
    work = planctl.parse_work("<a>1</a><b>\n2\n</b>\n### [LOG-1] - x\n<a>3</a>\n</a>\n")
    assert (work.understanding, work.diagnostics) == ({"a": "1", "b": "2"}, ())


@pytest.mark.parametrize(
    "blocks",
    ["<vision>\na\n", "<vision>a</vision>\nb\n</vision>\n", "<vision>\n<blockers>b</blockers>\n</vision>\n"],
)
def test_an_edit_that_a_stray_tag_makes_unsafe_is_refused(blocks):
    editor = WorkEditor(f"## Current Understanding\n{blocks}<next_action>x</next_action>\n## Session Log\n</vision>\n")
    with pytest.raises(PlanError, match="vision"):
        editor.set_block("vision", "new")
    editor.set_block("next_action", "y")
    assert editor.work.understanding["next_action"] == "y"


PARTS = [
    "a",
    "\n",
    "\n",
    " ",
    "</vision>",
    "<vision>",
    "<b>",
    "### [LOG-009] - [X] - t",
    "## H",
    "```",
    "<!--",
    "---",
    "|",
]
PARTS += ["**Status:** x", " - Task: T", "### LOOP-009: t", "\\", "- [ ] "]


@given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), st.sampled_from(["\n", "\r\n"]), st.integers(0, 4))
def test_text_reads_back_or_is_refused(text, newline, choice):
    source = fixture("work/INBOX.md") if choice > 2 else WORK
    editor = WorkEditor(source.replace("\n", newline), now=NOW)
    old = editor.work
    edit, read_back = [
        (lambda: editor.set_block("vision", text), lambda work: work.understanding["vision"]),
        (lambda: editor.log("t", "EXEC", body=text), lambda work: work.entries[-1].body),
        (lambda: editor.log(text, "VISION"), lambda work: work.entries[-1].title),
        (lambda: editor.add_loop("t", context=text), lambda work: work.loops[1].context or ""),
        (lambda: editor.add_loop(text), lambda work: work.loops[1].title),
    ][choice]
    try:
        edit()
    except PlanError:
        assert not editor.changed
        return
    new = planctl.parse_work(editor.text)
    assert read_back(new).strip() == text.strip()
    assert {**new.understanding, "vision": ""} == {**old.understanding, "vision": ""}
    assert [entry.body for entry in new.entries[:3]] == [entry.body for entry in old.entries]
    assert len(new.entries + new.loops) == len(old.entries + old.loops) + bool(choice)


@pytest.mark.parametrize("words", [("work", "log", "--type", "EXEC"), ("inbox", "add")])
def test_parallel_writers_get_distinct_ids(work, words):
    work.with_name("INBOX.md").unlink()
    results = in_parallel(lambda n: process(*words, f"Title {n}", "--json"), range(16))
    assert len({json.loads(result.stdout)["id"] for result in results}) == 16
    assert len(planctl.load_work().entries) + len(workflow.resume().loops) == 3 + 16


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "c.json",
            '{"understanding": {"vision": "1.10"}, "log": {"title": "T", "task": null}, "loops": [{"title": "L"}]}',
        ),
        ("c.yaml", "understanding:\n  vision: 1.10\nlog: {title: T, task: null}\nloops:\n  - title: L\n"),
    ],
)
def test_checkpoint_from_a_file_and_its_repeat(cli, work, project, name, text):
    (project / name).write_text(text)
    first = cli("work checkpoint --json --from", name).json
    assert (first["entry"]["task"], first["loops"][0]["id"]) == (None, "LOOP-003")
    assert planctl.load_work().understanding["vision"] == "1.10"
    after = files_under(project)
    assert "UPDATED: nothing" in cli("work checkpoint --from", name).out
    assert files_under(project) == after


def test_checkpoint_validates_before_it_writes(cli, work, project):
    before = files_under(project)
    cli("work checkpoint --loop Fine --next-action 'a\n</next_action>\nb'", code=2)
    cli("work checkpoint --next-action Fine --loop 'two\nlines'", code=2)
    work.chmod(0o444)
    cli("work checkpoint --next-action Fine --loop Fine", code=2)
    assert files_under(project) == before


@pytest.mark.parametrize("limit", [1, 30, 100, 300, 500, 700])
def test_resume_is_bounded(cli, work, limit):
    printed = cli("work resume --max-chars", limit).out
    assert len(printed) <= limit and ("Cut to fit" in printed or limit < 30)


def test_a_log_without_ids(cli, work):
    work.write_text("# Log\n\n## Session Log\n\n**[2026-01-02 10:00]** - [EXEC] Lit the oven\n\n---\n*Footer.*\n")
    assert cli("work entries --json").json == []
    assert "Lit the oven" in cli("work resume").out
    assert cli("work status --json").json["percent"] is None
    cli("work log New --type EXEC")
    assert read(work).endswith(
        "oven\n\n### [LOG-001] - [EXEC] - New\n**Timestamp:** 2026-03-04 10:30\n\n---\n*Footer.*\n"
    )


@pytest.mark.parametrize(
    ("state", "task", "percent"),
    [
        ("Cut costs by a 91% margin in src/1/2, open 24/7", None, None),
        ("Task: Fix HTTP 401/403. Due 3/15.", "Fix HTTP 401/403. Due 3/15.", None),
        ("TASK-002 - Raise coverage to 80%", "TASK-002 - Raise coverage to 80%", None),
        ("Phase 1/3: Form\nNow on TASK-002, 70% complete, tests passing: 12/12", "TASK-002", 70),
        ("Completed TASK-001, now on TASK-002\n**Progress:** 3/4", "TASK-002", 75),
        ("TASK-001 done\nTask: Render {{user.name}}\n(40%)", "Render {{user.name}}", 40),
    ],
)
def test_status_invents_nothing(state, task, percent):
    standing = workflow.status(planctl.parse_work(f"<current_state>\n{state}\n</current_state>")).standing
    assert (standing["task"], standing["percent"]) == (task, percent)


@pytest.mark.parametrize(
    "line",
    ["One connection per chat", "Users see the chat", "JWT, as discussed in LOG-012", "Example: a till", "${{ a }}"],
)
def test_handoff_checks_leave_ordinary_words_alone(line):
    findings = planctl.lint_text(f"<vision>\nQuick.\n{line}\n</vision>").findings
    assert {finding.code for finding in findings} == {"missing-block"}


def test_a_title_may_come_back_later_in_the_day(cli, work):
    for title in ("Ran tests", "Fixed it", "Ran tests"):
        cli("work checkpoint --type FIX+FEAT --log", title)
    assert len(cli("work entries --type fix+feat --json").json) == 3


def test_promotion_takes_nothing_that_is_anothers(cli, work):
    work.write_text(WORK.replace("| **LOG-003** | DECISION | SHOP-002", "| LOG-003 | DECISION | OTHER"))
    work.with_name("HISTORY.md").write_text("| Date | Task | Summary |\n|-|-|-|\n")
    cli("work promote --task SHOP-002")
    assert "| OTHER |" in read(work)
    assert "| 2026-03-04 | SHOP-002 | Hosted payment page; 2 entries" in read(work.with_name("HISTORY.md"))
    work.write_text("### [LOG-009] - [EXEC] - a - Task: T\n<next_action>Live</next_action>\n")
    assert "<next_action> is inside LOG-009" in cli("work promote --task T", code=2).err


def test_history_keeps_its_headings(cli, work):
    history = work.with_name("HISTORY.md")
    history.write_text("# History\n\n## Done\n\n### OLD-1: Signs\nPainted.\n\n## How to use\n")
    cli("work promote --task SHOP-001")
    assert "Painted.\n\n### SHOP-001: Orders in under a minute\n**Completed:** 2026-03-04\n" in read(history)


def test_promotion_trims_only_after_its_text_is_shown(work):
    with pytest.raises(ZeroDivisionError):
        workflow.promote("SHOP-001", show=lambda promotion: 1 / 0)
    assert read(work) == WORK


def test_a_task_name_cannot_leave_the_history_folder(cli, work):
    cli("work log T --type EXEC --task ../../x")
    assert cli("work promote --json --task ../../x").json["path"] == "HISTORY/2026-03-04-x.md"


@pytest.mark.parametrize("folder", ["gsd-lite", ".gsd-lite"])
@pytest.mark.parametrize("held", [[], ["INBOX.md"], ["PROTOCOL.md"]])
def test_init_uses_the_existing_folder_from_a_subfolder(cli, project, monkeypatch, folder, held):
    for name in (".git", folder, "src"):
        (project / name).mkdir()
    for name in held:
        (project / folder / name).write_text("Mine\n")
    monkeypatch.chdir("src")
    cli("work init")
    assert set(files_under(project)) == {f"{folder}/{name}" for name in ("WORK.md", "INBOX.md", "HISTORY.md", *held)}
    assert all(read(project / folder / name) == "Mine\n" for name in held)


def test_init_prefers_the_folder_that_is_in_use(cli, project):
    for name in ("gsd-lite", ".gsd-lite"):
        (project / name).mkdir()
    (project / ".gsd-lite/INBOX.md").write_text("# Inbox\n")
    assert cli("work init --json").json["created"] == [".gsd-lite/WORK.md", ".gsd-lite/HISTORY.md"]


def test_a_loop_about_another_task_is_not_a_repeat(work):
    for task in ("T-10", "T-1"):
        assert workflow.checkpoint(loops=[{"title": "Who signs?", "waiting_on": task}]).loops


@pytest.mark.parametrize(
    ("state", "position", "bar", "phase_percent", "task_percent"),
    [
        (
            "Phase 1.2: Ovens\nTask: TASK-003 - Fan (70% complete)",
            "Phase 1.2, TASK-003 (70% complete)",
            "Phase 1.2 unknown",
            None,
            70,
        ),
        ("PHASE-001, TASK-002 (60% complete)", "PHASE-001, TASK-002 (60% complete)", "PHASE-001 unknown", None, 60),
        (
            "Task: T-2 (60%)\nPhase: PHASE-001 - 1/3 tasks complete",
            "PHASE-001, T-2 (60% complete)",
            "PHASE-001 [███░░░░░░░] 33%",
            33,
            60,
        ),
        (
            "**Phase:** 2 - Tills (40%)\n**Task:** T-2",
            "Phase 2 (40% complete), T-2",
            "Phase 2 [████░░░░░░] 40%",
            40,
            None,
        ),
        (
            "Phase: 2\nTask: T-2\nProgress: 2/4 tasks",
            "Phase 2 (50% complete), T-2",
            "Phase 2 [█████░░░░░] 50%",
            50,
            None,
        ),
        ("Phase: 2\nTask: T-2\n- [x] Draw\n- [x] Code", "Phase 2, T-2 (100% complete)", "Phase 2 unknown", None, 100),
        (
            "Phase: 2\nTask: T-2\n- [x] T-1\n- [ ] T-2",
            "Phase 2 (50% complete), T-2",
            "Phase 2 [█████░░░░░] 50%",
            50,
            None,
        ),
        (
            "PHASE-002\nFinished TASK-001 (100%), now TASK-002 (30%)",
            "PHASE-002, TASK-002 (30% complete)",
            "PHASE-002 unknown",
            None,
            30,
        ),
        ("Task: T-2 - Fan\nProgress: 1/2", "T-2 (50% complete)", "T-2 [█████░░░░░] 50%", None, 50),
    ],
)
def test_the_phases_progress_and_the_tasks_stay_apart(work, state, position, bar, phase_percent, task_percent):
    result = workflow.checkpoint(understanding={"current_state": state})
    assert f"Current Understanding updated: {position}\n" in result.message
    assert f"PROGRESS: {bar}" in result.sticky_note
    assert ("Phase actions: /complete-phase (when ready)" in result.sticky_note) == ("phase" in state.lower())
    standing = workflow.status().standing
    assert (standing["phase_percent"], standing["task_percent"]) == (phase_percent, task_percent)


@pytest.mark.parametrize("name", ["PROTOCOL.md", "template/PROTOCOL.md"])
def test_the_next_session_is_sent_to_the_protocol_if_there_is_one(cli, work, project, name):
    assert "PROTOCOL" not in cli("work resume").out + cli("work checkpoint").out
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_text("# Rules\n")
    assert f"Read {name}" in cli("work resume --max-chars 500").out
    assert f"Next session: Read {name}" in cli("work checkpoint").out
    assert cli("work resume --json").json["protocol"] == name
