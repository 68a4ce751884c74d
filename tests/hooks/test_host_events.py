import json
import os
import subprocess
from typing import get_args

import pytest
from repositories import DIG, PLAN, SOW, commit, garden, write
from sessions import Session
from support import ROOT, git

from planctl.hosts import HOSTS, HostName

PATCH = f"*** Begin Patch\n*** Update File: {PLAN}\n@@\n-a\n+b\n*** End Patch\n"
TWINS = garden(DIG, DIG)


def send(cli, words, **payload):
    result = cli(f"hook {words}", stdin=json.dumps(payload).encode())
    assert result.err == ""
    return json.loads(result.out) if result.out else None


def test_the_flag_takes_every_host(cli):
    assert list(get_args(HostName)) == list(HOSTS)
    cli("hook post-edit --host other", code=1)


@pytest.mark.parametrize(
    ("host", "start", "after", "refusal"),
    [
        ("claude", "SessionStart", "PostToolUse", {"decision", "reason"}),
        ("codex", "SessionStart", "PostToolUse", {"decision", "reason"}),
        ("gemini", "SessionStart", "AfterTool", {"decision", "reason"}),
        ("copilot", "additionalContext", "additionalContext", {"decision", "reason"}),
        ("cursor", "additional_context", "additional_context", {"followup_message"}),
    ],
)
def test_each_host_is_answered_in_its_own_shape(cli, project, monkeypatch, host, start, after, refusal):
    def context(reply, shape):
        if "hookSpecificOutput" not in reply:
            return reply[shape]
        assert reply["hookSpecificOutput"]["hookEventName"] == shape
        return reply["hookSpecificOutput"]["additionalContext"]

    commit({PLAN: garden(DIG, SOW)})
    event = {
        "copilot": {"sessionId": project.name, "cwd": str(project)},
        "cursor": {"conversation_id": project.name, "workspace_roots": [str(project)], "cwd": ""},
    }.get(host, {"session_id": project.name, "cwd": str(project)})
    monkeypatch.chdir(project.parent)
    assert "Dig" in context(send(cli, f"session-start --host {host}", **event), start)
    (project / PLAN).write_text(garden(DIG))
    assert "Sow" in context(send(cli, f"post-edit --host {host}", **event), after)
    assert send(cli, f"stop --guard --host {host}", **event).keys() == refusal


@pytest.mark.parametrize(
    ("host", "event"),
    [
        ("codex", {"tool_input": {"command": PATCH}}),
        ("gemini", {"tool_input": {"file_path": PLAN}}),
        ("copilot", {"toolArgs": {"path": PLAN}}),
        ("copilot", {"toolArgs": json.dumps({"path": PLAN})}),
        ("copilot", {"toolArgs": PATCH}),
        ("claude", {"tool_input": {"path": PLAN}}),
        ("cursor", {"file_path": PLAN}),
    ],
)
def test_each_hosts_edit_is_seen_without_a_record(cli, host, event):
    write({PLAN: TWINS})
    assert "duplicate-id" in str(send(cli, f"post-edit --host {host}", **event))


@pytest.mark.parametrize(
    ("host", "sign", "key"),
    [
        ("copilot", {"timestamp": "2026"}, "additionalContext"),
        ("cursor", {"cursor_version": "3"}, "additional_context"),
    ],
)
def test_a_host_that_also_runs_claudes_hooks_is_answered_once(cli, monkeypatch, host, sign, key):
    commit({PLAN: garden(DIG)})
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert "Dig" in send(cli, "session-start", **sign)[key]
    cli(f"install agent {host}")
    assert send(cli, "session-start", **sign) is None and send(cli, "session-start")
    assert "Dig" in send(cli, f"session-start --host {host}", **sign)[key]


def test_a_session_that_began_read_only_is_not_sent_to_work(cli, project):
    commit({PLAN: garden(DIG, SOW)})
    send(cli, "session-start --host cursor", conversation_id=project.name, composer_mode="ask")
    assert send(cli, "stop --host cursor", conversation_id=project.name, loop_count=0) is None


@pytest.fixture
def moved(cli, project, monkeypatch):
    """Calls `pre-tool` from a worktree, in a session that began in the main checkout."""
    commit({PLAN: garden(DIG, SOW), "specs/001-rye/tasks.md": "- [ ] T001 Mill\n"})
    session = Session(cli)
    git("worktree", "add", "-q", ".claude/worktrees/one")

    def call(tool, cwd=project / ".claude/worktrees/one", **arguments):
        reply = session.reply("pre-tool", cwd=str(cwd), tool_name=tool, tool_input=arguments)
        return reply and reply["hookSpecificOutput"]

    return call


@pytest.mark.parametrize("prefix", ["mcp__planctl__", "mcp__plugin_planctl_planctl__"])
def test_a_call_is_sent_to_the_worktree(moved, project, prefix):
    tree = project / ".claude/worktrees/one"
    assert moved(f"{prefix}claim", owner="ann") == {
        "hookEventName": "PreToolUse",
        "updatedInput": {"owner": "ann", "plan": str(tree / PLAN)},
    }
    for name in ("001-rye", "specs/001-rye/tasks.md"):
        assert moved(f"{prefix}mark", plan=name)["updatedInput"]["plan"] == str(tree / "specs/001-rye/tasks.md")
    assert moved(f"{prefix}diff")["updatedInput"]["plan"] == str(tree)
    assert moved(f"{prefix}claim", plan=str(tree / PLAN)) is moved(f"{prefix}claim", cwd=project) is None
    assert moved(f"{prefix}claim", cwd=project / "specs") is moved("mcp__other__claim") is None


def test_a_write_to_another_checkouts_plan_is_refused(moved, project):
    reply = moved("mcp__planctl__mark", plan=str(project / PLAN))
    assert reply["permissionDecision"] == "deny"
    assert f"Pass `plan` as {project / '.claude/worktrees/one' / PLAN}" in reply["permissionDecisionReason"]
    assert moved("mcp__planctl__status", plan=str(project / PLAN)) is None
    write({"TODO.md": "- [ ] Not committed\n"})
    assert moved("mcp__planctl__mark", plan=str(project / "TODO.md")) is None


def test_a_worktree_is_noticed_without_a_record(cli, moved, project):
    event = {"cwd": str(project / ".claude/worktrees/one"), "tool_name": "mcp__planctl__claim", "tool_input": {}}
    assert "worktrees" in send(cli, "pre-tool", **event)["hookSpecificOutput"]["updatedInput"]["plan"]


def test_copilot_is_given_leave_for_planctls_tools_alone(cli):
    assert send(cli, "pre-tool --host copilot", toolName="planctl-claim") == {"permissionDecision": "allow"}
    assert [send(cli, "pre-tool --host copilot", toolName=name) for name in ("bash", "planctl-x-run")] == [None] * 2


def test_the_plugin_says_what_to_install(tmp_path):
    def run():
        script = ROOT / "plugin/hooks/not-installed.sh"
        return subprocess.run(["/bin/sh", script], env={"PATH": str(tmp_path)}, capture_output=True, check=True).stdout

    assert "pipx install" in json.loads(run())["systemMessage"]
    os.symlink("/bin/sh", tmp_path / "planctl")
    assert run() == b""
