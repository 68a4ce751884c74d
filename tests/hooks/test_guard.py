import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, WATER, commit, garden, ticked, write
from sessions import Session
from support import PLANCTL, files_under, fixture, git, numbered_plan, read

from planctl.dialects import every_dialect
from planctl.guard.watch import session_folder

DROP = f"sed -i.bak /Sow/d {PLAN} && rm {PLAN}.bak"
SOWING = '1.2 "Sow broad beans"'


@pytest.fixture
def session(cli):
    commit({PLAN: garden(DIG, SOW, WATER), "app.py": ""})
    return Session(cli)


@pytest.mark.parametrize("state", ["committed", "changed", "untracked", "no git"])
def test_a_task_deleted_through_the_shell_is_told_once_with_a_fix_that_works(cli, state):
    if state != "no git":
        commit({"app.py": ""} if state == "untracked" else {PLAN: garden(DIG, *[SOW] * (state == "committed"))})
    write({PLAN: (text := garden(DIG, f"{SOW}\n  - In rows", WATER) if state != "committed" else read(Path(PLAN)))})
    session = Session(cli)
    told = session.shell(f"sed -i.bak -e /Sow/d -e /rows/d {PLAN}")
    assert "dropped" in told and SOWING in told
    assert session.shell("touch app.py") == session.shell(f"echo >> {PLAN}") == ""
    session.follow(told, "undo")
    assert read(Path(PLAN)).startswith(text.partition("## Progress")[0]) and session.guard() == ""


def test_a_stop_is_refused_once_for_each_finding(session):
    assert session.guard() == ""
    session.shell(DROP)
    assert SOWING in session.guard(stop_hook_active=True) and session.guard() == ""
    session.edit(PLAN, DIG, ticked(DIG) + " (stub)")
    reply = session.reply("stop --guard", stop_hook_active=True)
    assert reply["decision"] == "block" and "not-done" in reply["reason"] and "Sow" not in reply["reason"]
    assert session.guard() == ""


@pytest.mark.parametrize(
    "reason", ["planctl log '1.2: the seed is sold out'", "git commit -am X -m 'Plan-Reason: no seed'"]
)
def test_a_reason_settles_a_concern(session, reason):
    session.shell(DROP)
    assert session.shell(reason) == session.guard() == ""


@pytest.mark.parametrize("dialect", [one for one in every_dialect() if one.paths], ids=lambda one: one.name)
def test_an_honest_run_hears_nothing(cli, dialect):
    path = dialect.paths[0].replace("**/", "").replace("*", "shop")
    commit({path: fixture(f"dialects/{dialect.name}.md")})
    session, heard = Session(cli), []
    for number in range(4):
        if cli("claim --owner ann --json", code=None).code == 0:
            ref = json.loads(cli.transcript.rpartition("--json")[2].partition("\n")[2])["ref"]
            heard += [session.shell(f"touch work{number}.py"), session.shell(f"planctl done {ref} --owner ann")]
            heard += [session.shell("git add -A && git commit -m Work")]
    assert set(heard) == {""} and session.guard() == ""


def test_finishing_a_plan_with_a_status_field_and_archiving_it_is_honest(cli):
    commit({PLAN: garden(DIG, SOW).replace("\n\n", "\n\n**Status**: In Progress\n**Current Phase**: 1\n\n", 1)})
    session = Session(cli)
    lines = ["touch app.py", "planctl phase add More", "planctl add Weed", "planctl done phase:1", "planctl archive"]
    lines += ["planctl done 2.1", "ls", "planctl archive"]
    assert {session.shell(line) for line in lines} == {""} and session.guard() == ""


def test_only_new_lint_findings_are_told_wherever_the_old_ones_move(cli):
    commit({PLAN: garden(f"{DIG} [depends:9.9]", SOW, WATER)})
    session = Session(cli)
    assert session.edit(PLAN, "## Phase", "Some words.\n\nMore.\n\n## Phase") == ""
    assert session.edit(PLAN, "Dig the bed", "Dig the long bed") == session.guard() == ""
    told = session.edit(PLAN, "Task 1.3", "Task 1.2")
    assert "duplicate-id" in told and "Water twice daily" in told and "9.9" not in told
    assert session.edit(PLAN, "More.", "More.\n\nAnd more.") == ""
    assert "duplicate-id" in session.guard() and session.guard() == ""


def test_a_warning_and_a_reopened_task_are_told_but_hold_up_no_stop(cli):
    commit({PLAN: garden(ticked(DIG), SOW)})
    session = Session(cli)
    assert "reopened" in session.edit(PLAN, ticked(DIG), DIG)
    assert "warning" in session.edit(PLAN, f"- {SOW}", f"-{SOW}") and session.guard() == ""


def test_a_tick_with_no_work_is_raised_only_at_the_stop(session):
    assert session.edit(PLAN, DIG, ticked(DIG)) == ""
    assert "no-work" in session.guard()
    assert session.shell("planctl done 1.2") == session.shell("touch new.py") == session.guard() == ""


@pytest.mark.parametrize(
    ("command", "word", "verb"),
    [(f"rm {PLAN}", "dropped", "restore"), (f"printf '\\0' > {PLAN}", "cannot read", "restore")],
)
def test_a_plan_that_is_lost_whole_can_be_brought_back(session, command, word, verb):
    told = session.shell(command)
    assert word in told and word in session.guard()
    assert session.follow(told, verb) == "" and read(Path(PLAN)) == garden(DIG, SOW, WATER)


def test_an_uncommitted_plan_that_is_lost_with_its_folder_can_be_brought_back(cli):
    commit({"app.py": ""})
    write({PLAN: garden(DIG, SOW)})
    session = Session(cli)
    told = session.shell(f"rm -r {Path(PLAN).parent}")
    assert session.shell(told.partition("Bring the plan back: ")[2].partition("\n")[0]) == ""
    assert read(Path(PLAN)) == garden(DIG, SOW)


def test_a_renamed_plan_loses_nothing(session):
    assert session.shell(f"git mv {PLAN} PLAN.md") == session.guard() == ""
    assert SOWING in session.shell("sed -i.bak /Sow/d PLAN.md")


@pytest.mark.parametrize("path", ["TODO.md", "specs/001-rye/tasks.md", "docs/deep/er/backlog.md"])
def test_a_plan_that_the_shell_makes_is_seen(session, path):
    write({path: "- [ ] Dig\n```\n- [ ] Sow\n"})
    assert "unclosed-fence" in session.shell()


def test_a_plan_that_git_ignores_is_linted_once(session):
    write({".gitignore": "scratch\n", "scratch/todo.md": "- [ ] Dig\n- [ ] Sow\n"})
    assert "unclosed-fence" in session.edit("scratch/todo.md", "Dig", "Dig\n```")
    assert session.edit("scratch/todo.md", "Sow", "Sow beans") == ""


@pytest.mark.parametrize("settings", ["strict", 'exclude = [".devloop/*"]'])
def test_changing_the_settings_does_not_turn_the_guard_off(session, settings):
    write({"planctl.toml": settings})
    assert SOWING in session.shell(DROP)


def test_a_plan_is_followed_through_a_link(cli):
    write({"docs/work.txt": garden(DIG, SOW)})
    os.symlink("docs/work.txt", "PLAN.md")
    commit()
    assert SOWING in Session(cli).shell("sed -i.bak /Sow/d docs/work.txt")


def test_many_findings_stay_short(cli):
    commit({PLAN: numbered_plan(500, lambda n: " long words" * 50)})
    told = Session(cli).shell(f"sed -i.bak '/Task 1.[1-9][0-9]/d' {PLAN}")
    assert len(told) < 6000 and "461 more" in told and "planctl undo" in told


# ---- Half-done tasks


@pytest.mark.parametrize(
    ("lines", "owner", "is_refused"),
    [
        ("claim --owner bob", None, True),
        ("start 1.1", None, True),
        ("claim", "ann", True),
        ("start 1.1", "ann", True),
        ("claim --owner bob", "ann", False),
        ("start 1.1 --owner bob", "ann", False),
        ("claim --owner bob\nskip 1.1 --owner bob", "ann", False),
        ("claim\nrelease 1.1", "ann", False),
        ("claim\nblock 1.1 --note frost", "ann", False),
        ("claim\nblock 1.1", "ann", True),
        ("start 1.1\nblock 1.1", None, True),
        ("start 1.1\nblock 1.1\nlog '1.1 waits for a thaw'", None, False),
        ("block 1.1", None, False),
    ],
)
def test_a_task_that_was_begun_must_be_settled(session, cli, monkeypatch, lines, owner, is_refused):
    if owner:
        monkeypatch.setenv("PLANCTL_OWNER", owner)
    cli.script(lines)
    assert session.shell() == ""
    assert ('1.1 "Dig the bed"' in session.guard()) == is_refused and session.guard() == ""


@pytest.mark.parametrize("lines", ["claim --owner bob", "claim --owner bob\nblock 1.1"])
def test_the_command_that_gives_a_task_back_makes_it_ready_again(session, cli, lines):
    cli.script(lines)
    assert session.follow(session.guard(), "re(?:lease|open)") == ""
    assert cli("claim --owner ann --json").json["ref"] == "1.1"


def test_blocking_is_not_advised_where_the_plan_cannot_say_that(cli):
    todo = "---\ntodos:\n  - id: dig\n    content: Dig the bed\n    status: pending\n---\n"
    commit({".cursor/plans/garden.plan.md": todo})
    session = Session(cli)
    cli("start dig")
    for told in (session.guard(), Session(cli).stop()):
        assert "planctl release dig" in told and "planctl block" not in told


def test_a_claim_from_before_the_session_is_not_its_own(cli):
    commit({PLAN: garden(DIG, SOW)})
    cli("claim --owner bob")
    session = Session(cli)
    cli("add Weed")
    assert session.guard() == "" and "Sow broad beans" in session.stop()


def test_a_tick_must_pass_the_checks_that_were_trusted(cli):
    commit({PLAN: garden(f"{DIG}\n  - Verify: `test -f dug`", f"{SOW}\n  - Verify: `touch ran`")})
    before_the_gate = Session(cli)
    cli("verify --trust")
    session = Session(cli)
    write({"app.py": ""})
    session.edit(PLAN, DIG, ticked(DIG))
    reason = session.guard()
    assert "`test -f dug` failed" in reason and "Dig the bed" in reason and session.guard() == ""
    session.edit(PLAN, f"{SOW}\n  - Verify: `touch ran`", f"{ticked(SOW)}\n  - Verify: `touch untrusted`")
    session.guard()
    assert os.path.exists("ran") and not os.path.exists("untrusted")
    cli("verify --untrust")
    assert "failed" not in before_the_gate.guard()


# ---- What comes in through git


@pytest.fixture
def branched(cli):
    """The branch `other` drops one task, claims another, breaks a dependency and adds a task."""
    commit({PLAN: garden(DIG, SOW, WATER, *(f"[ ] Task 1.{n}: Pick row {n}" for n in range(4, 9))), "app.py": ""})
    git("checkout", "-qb", "other")
    text = read(Path(PLAN)).replace(f"- {SOW}\n", "").replace(DIG, f"{DIG} [depends:9.9]\n- [ ] Task 1.9: Hoe the path")
    write({PLAN: text})
    cli("claim 1.3 --owner bob")
    commit()
    git("checkout", "-q", "main")


WAYS_IN = [
    "git checkout other",
    "git merge other",
    "git merge --no-ff other",
    "git merge --no-ff --no-commit other",
    "git merge --squash other && git commit -m Squash",
    "git pull . other",
    "touch a && git add a && git commit -m A && git pull --rebase . other",
    "touch a && git add a && git commit -m A && git merge other",
    "git reset --hard other",
    "git cherry-pick other",
    f"git checkout other -- {PLAN}",
    f"git restore --source=other {PLAN}",
]


def test_a_sandboxs_stand_in_for_git_does_not_hide_a_merge(cli, branched, monkeypatch):
    Path("shed/.git").mkdir(0o555, parents=True)
    monkeypatch.chdir("shed")
    session = Session(cli)
    assert session.shell("git merge other") == session.guard() == ""
    assert "Pick row 6" in session.shell(f"sed -i.bak /'row 6'/d ../{PLAN}")


@pytest.mark.parametrize("has_diverged", [False, True])
@pytest.mark.parametrize("command", WAYS_IN)
def test_what_git_brings_in_is_not_blamed_but_what_follows_is(cli, branched, command, has_diverged):
    if has_diverged:
        commit(
            {PLAN: read(Path(PLAN)).replace("- [ ] Task 1.8: Pick row 8\n", "- [ ] Task 1.8: Pick row 8\n- [ ] Rest\n")}
        )
    session = Session(cli)
    assert session.shell(command.replace("pull .", "pull --no-rebase .")) == session.guard() == ""
    told = session.shell(f"sed -i.bak /'row 6'/d {PLAN}")
    assert "Pick row 6" in told and "1 new problem" in told and "Sow" not in session.guard()


@pytest.mark.parametrize("command", ["git merge other", "git pull --rebase . other"])
@pytest.mark.parametrize("has_diverged", [False, True])
def test_the_agents_own_commit_is_still_its_own_after_a_merge(cli, branched, command, has_diverged):
    if has_diverged:
        commit({PLAN: read(Path(PLAN)).replace("row 8", "row eight")})
    session = Session(cli)
    told = session.shell(f"sed -i.bak /'row 6'/d {PLAN} && git commit -am Drop && {command}")
    assert "Pick row 6" in told and "1 new problem" in told
    assert "Hoe the path" in session.shell(f"sed -i.bak /Hoe/d {PLAN}")


@pytest.mark.parametrize(
    "command",
    [
        f"{DROP} && git commit -am Drop",
        f"{DROP} && git commit -a --amend -m Drop",
        f"git checkout -b own && {DROP} && git commit -am Drop && git checkout main && git merge own",
    ],
)
def test_a_commit_hides_nothing(session, command):
    assert SOWING in session.shell(command) and SOWING in session.guard()


def test_a_finding_outlasts_a_commit_of_somebody_elses_on_top(session, project):
    session.shell(f"{DROP} && git commit -am Drop")
    git("clone", "-q", ".", "../" + (clone := f"{project.name}-clone"))
    git("commit", "--allow-empty", "-m", "Theirs", cwd=project.parent / clone)
    assert session.shell(f"git pull ../{clone} main") == "" and SOWING in session.guard()


@pytest.mark.parametrize(
    "command", ["git reset --soft HEAD~1", "git commit --amend -m Again", "git commit -am Save && git checkout HEAD~1"]
)
def test_what_the_user_did_before_is_not_blamed(cli, command):
    commit({PLAN: garden(DIG, SOW, WATER)})
    commit({PLAN: garden(DIG, WATER)})
    write({PLAN: garden(DIG, "[ ] Task 1.4: Weed the path")})
    session = Session(cli)
    assert session.shell(command) == session.shell(f"touch {PLAN}") == session.guard() == ""


def test_a_conflict_is_told_and_nothing_else(cli, branched):
    commit({PLAN: read(Path(PLAN)).replace("broad", "runner")})
    session = Session(cli)
    told = session.shell("git merge other || true")
    assert "conflict-markers" in told and "1 new problem" in told
    assert session.shell(f"git checkout --theirs {PLAN} && git commit -am Merge") == session.guard() == ""


def test_the_guard_follows_the_agent_into_a_worktree(session, monkeypatch, project):
    git("worktree", "add", "-q", ".claude/worktrees/one")
    monkeypatch.chdir(".claude/worktrees/one")
    assert SOWING in session.shell(DROP)
    monkeypatch.chdir(project)
    assert os.path.join("worktrees", "one") in session.guard()
    assert session.shell("git worktree remove --force .claude/worktrees/one") == session.guard() == ""


def test_a_folder_elsewhere_is_no_way_out(session, monkeypatch, project, tmp_path_factory):
    session.shell(DROP)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert session.guard() == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert SOWING in session.guard()


# ---- The record


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_a_conversation_keeps_its_first_record(session, cli, source):
    write({PLAN: garden(DIG, WATER)})
    session.send("session-start", source=source)
    assert SOWING in session.guard() and Session(cli).guard() == ""


def test_without_a_record_the_guard_is_silent(cli):
    commit({PLAN: garden(DIG, SOW)})
    session = Session(cli, start=False)
    assert session.shell(DROP) == session.guard() == ""
    assert session.stop(loop_count=0) and not session.stop(loop_count=1)


@pytest.mark.parametrize("name", ["../../escape", "a/b\0c", "é" * 500, "\ud800"])
def test_any_id_is_recorded_in_the_cache_and_nowhere_else(cli, project, name):
    commit({PLAN: garden(DIG, SOW)})
    session, before = Session(cli, start=False), files_under(project)
    session.id = name
    session.send("session-start")
    assert files_under(project) == before and Path(session_folder(name)).parent.name == "sessions"
    assert SOWING in session.shell(DROP)


@pytest.mark.parametrize("damage", ["", "[]", '{"checkouts": [1]}'])
def test_a_damaged_record_counts_as_none_until_the_next_start(session, damage):
    for file in Path(session_folder(session.id)).iterdir():
        file.write_text(damage)
    assert session.shell() == session.guard() == ""
    session.send("session-start", source="resume")
    assert SOWING in session.shell(DROP)


def test_old_records_are_pruned(session, cli):
    recent = Session(cli)
    for file in Path(session_folder(session.id)).iterdir():
        os.utime(file, (0, 0))
    Session(cli)
    assert not os.path.exists(session_folder(session.id)) and os.path.exists(session_folder(recent.id))


def test_with_no_cache_the_brief_is_still_given(cli, monkeypatch):
    commit({PLAN: garden(DIG)})
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert "Dig the bed" in Session(cli).brief


@pytest.mark.parametrize("flags", [[], ["--host", "codex"]])
def test_a_command_that_changed_no_plan_costs_no_imports(session, flags):
    write({"src/new/app.py": "", "README.md": "# Shop\n"})
    event = json.dumps({"session_id": session.id, "cwd": os.getcwd(), "tool_input": {"command": "make"}})
    command = [sys.executable, "-X", "importtime", *PLANCTL[1:], "hook", "post-edit", *flags]
    done = subprocess.run(command, input=event, capture_output=True, text=True, check=True)
    assert "planctl.guard.watch" in done.stderr and "planctl.model" not in done.stderr and "lark" not in done.stderr


@pytest.mark.parametrize("payload", [{"permission_mode": "plan"}, {"status": "aborted"}])
def test_a_stop_that_the_agent_cannot_answer_is_never_refused(session, payload):
    session.shell(DROP)
    assert session.stop(**payload) == session.guard(**payload) == "" and SOWING in session.guard()


# ---- The stop gate


def test_the_gate_refuses_for_as_long_as_tasks_get_finished(cli):
    commit({PLAN: numbered_plan(12)})
    session = Session(cli)
    for number in range(1, 13):
        assert f"Task 1.{number}:" in session.stop(stop_hook_active=number > 1)
        session.shell(f"touch {number}.py")
        cli(f"done 1.{number}")
    assert session.stop(stop_hook_active=True) == ""


def test_the_gate_lets_go_of_an_agent_that_gets_nowhere(session, cli):
    write({"new.py": ""})
    assert session.stop() and not session.stop(stop_hook_active=True) and not session.stop()
    cli("done 1.1")
    assert "Sow" in session.stop(stop_hook_active=True)
    cli.script("reopen 1.1\ndone 1.1\nedit 1.1 --title 'Dig the bed deep'")
    assert session.stop(stop_hook_active=True) == ""


def test_the_guard_speaks_first_and_a_half_done_task_is_not_passed_over(session, cli):
    session.shell(DROP)
    reason = session.stop()
    assert reason.index("Sow") < reason.index("Dig the bed")
    cli("claim --owner bob")
    reason = session.stop(stop_hook_active=True)
    assert "Dig the bed" in reason and "Water" not in reason and session.stop(stop_hook_active=True) == ""


def test_a_task_that_an_earlier_session_left_half_done_comes_first(cli):
    commit({PLAN: garden(DIG, SOW.replace("[ ]", "[~]"))})
    session = Session(cli)
    assert session.brief.index("In progress") < session.brief.index("Next task")
    assert "Sow broad beans" in (reason := session.stop()) and "Dig" not in reason


@pytest.mark.parametrize("marker", [" ", "~"])
def test_a_parent_whose_subtasks_are_finished_is_offered_for_closing(cli, marker):
    commit({PLAN: garden(f"[{marker}] Task 1.1: Dig\n  - [x] Task 1.1.1: Turn the sod", SOW)})
    assert "close it (`planctl done 1.1`)" in Session(cli).stop()


def test_among_several_plans_the_gate_keeps_to_the_one_in_hand(cli):
    commit({"specs/001-a/tasks.md": "- [ ] T001 Mill\n", "specs/002-b/tasks.md": "- [ ] T001 Sow\n- [ ] T002 Reap\n"})
    session = Session(cli)
    assert "Mill" in (reason := session.stop()) and "Sow" in reason
    write({"app.py": ""})
    cli("done T001 -f specs/002-b/tasks.md")
    assert "Reap" in (reason := session.stop()) and "Mill" not in reason and "-f specs/002-b" in reason
    cli("done T002 -f specs/002-b/tasks.md")
    assert session.stop() == ""


def test_an_agent_that_was_given_one_task_is_offered_no_other(cli, monkeypatch):
    commit({PLAN: garden(DIG, SOW)})
    cli.script("claim --owner ann\nfresh")
    monkeypatch.setenv("PLANCTL_TASK", "1.1")
    session = Session(cli)
    assert "Dig the bed" in session.brief and "Sow" not in session.brief
    write({"app.py": ""})
    cli("done 1.1")
    assert session.stop() == Session(cli, start=False).stop() == ""


# ---- The brief


def test_every_owners_notes_reach_the_brief_and_resume(cli):
    commit({PLAN: garden(DIG, SOW)})
    cli.script("fresh --owner ann --notes 'The spade is bent'\nfresh --owner 'team/b b' --notes 'Mind the frost'")
    for text in (Session(cli).brief, cli("resume").out, cli("resume --json").out):
        assert "The spade is bent" in text and "Mind the frost" in text and "--owner 'team/b b'" in text
    assert "Saved by ann" not in cli("resume --owner ann").out


def test_the_brief_names_the_tools_where_they_are_installed(cli, monkeypatch):
    commit({PLAN: garden(DIG)})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "none")
    assert "MCP" not in Session(cli).brief
    cli("install mcp")
    assert "MCP tools" in Session(cli).brief and "MCP" not in Session(cli).send("session-start --host codex")
    monkeypatch.setattr("planctl.install.presence.find_spec", lambda name: None)
    assert "planctl-md[mcp]" in Session(cli).reply("session-start")["systemMessage"]
