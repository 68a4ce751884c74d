import json
import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, commit, garden, write
from support import files_under, git, read

import planctl
from planctl.hosts import HOSTS
from planctl.install.presence import hooks_in
from planctl.mcp.tools import tools

RELEASED = {
    "hooks": {
        "SessionStart": [
            {
                "matcher": "startup|resume|clear|compact|fork",
                "hooks": [{"type": "command", "command": "planctl hook session-start"}],
            }
        ],
        "PostToolUse": [
            {"matcher": "Edit|Write|MultiEdit", "hooks": [{"type": "command", "command": "planctl hook post-edit"}]}
        ],
        "Stop": [{"hooks": [{"type": "command", "command": "planctl hook stop"}]}],
    }
}
THEIRS = {
    ".claude/settings.json": '{\n\t"permissions": {\n\t\t"allow": [],\n\t\t"deny": ["Read"]\n\t},\n\t"hooks": {}\n}\n',
    ".mcp.json": '{"mcpServers": {}}',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}',
    ".codex/config.toml": '# Mine\nmodel = "o"  # fast\n\n[mcp_servers.other]\ncommand = "x"\n',
    ".gemini/settings.json": '{\n  // A\n  "a": "//b", /* c, d */\n  "hooks": {\n    // no\n  },\n  "e": 1.5 // f\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}\n',
    ".cursor/mcp.json": "{}\n",
    ".cursor/cli.json": '{"permissions": {"allow": ["Shell(ls)"]}}\n',
    ".github/hooks/other.json": "{}\n",
    "AGENTS.md": "Be kind.\n",
    "GEMINI.md": "Be brief.\n",
}


@pytest.fixture(autouse=True)
def repository(project, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for host in HOSTS.values():
        monkeypatch.delenv(host.home_variable or "NONE", raising=False)
    commit({PLAN: garden(DIG, SOW)})


def tree(project):
    paths = (path for path in project.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("saved", [None, "as it is", "crlf", "open-ended"])
def test_removing_restores_every_byte(cli, project, host, saved):
    spelled = {"crlf": lambda text: text.replace("\n", "\r\n"), "open-ended": str.rstrip}.get(saved, str)
    write({name: spelled(text) for name, text in THEIRS.items() if saved})
    before = tree(project)
    assert "planctl hook" in cli(f"install agent {host} --dry-run").out and tree(project) == before
    assert [cli(f"install agent {host} --stop --json").json["changed"] for _ in range(2)] == [True, False]
    assert cli("doctor --json").json
    assert [cli(f"install agent {host} --remove --json").json["changed"] for _ in range(2)] == [True, False]
    assert tree(project) == before


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_each_hook_that_is_written_runs_and_no_shell_command_is_permitted(cli, project, host):
    done = planctl.install_agent(host.name)
    hooks = list(hooks_in(done.path))
    assert [event for event, *_ in hooks] == [hook.event for hook in host.hooks.values()]
    for *_, words in hooks:
        assert cli("hook", *shlex.split(words), stdin=b"{}").err == ""
    written = "".join(map(read, done.files))
    assert "planctl:start" in written and not re.search(r"(?i)(bash|shell)\(", written)
    assert all(step in cli(f"install agent {host.name}").out for step in host.steps)


def test_each_host_may_call_the_tools_unattended(cli):
    cli.script("\n".join(f"install agent {host}" for host in HOSTS))
    claude, gemini, cursor = (json.loads(read(Path(f))) for f in THEIRS if re.search("settings|cli", f))
    assert (claude["permissions"], claude["enabledMcpjsonServers"]) == ({"allow": ["mcp__planctl"]}, ["planctl"])
    assert gemini["mcpServers"]["planctl"]["trust"] and cursor["permissions"]["allow"] == ["Mcp(planctl:*)"]
    codex = tomllib.loads(read(Path(".codex/config.toml")))["mcp_servers"]["planctl"]
    assert codex["default_tools_approval_mode"] == "approve" and "PLANCTL_OWNER" in codex["env_vars"]


@pytest.mark.parametrize("order", [list(HOSTS), list(HOSTS)[::-1]])
def test_removing_keeps_what_another_host_uses(cli, project, order):
    before = tree(project)
    cli.script("\n".join(f"install agent {host}" for host in HOSTS))
    for at, host in enumerate(order):
        cli(f"install agent {host} --remove")
        assert not [other for other in order[at + 1 :] if cli(f"install agent {other} --json").json["changed"]]
    assert tree(project) == before


def test_the_gate_comes_and_goes_alone(cli, project):
    cli("install agent cursor")
    before = tree(project)
    cli("install agent cursor --stop")
    assert "--guard" not in read(project / ".cursor/hooks.json")
    cli("install agent cursor --stop --remove")
    assert tree(project) == before


@pytest.mark.parametrize("command", ["install hooks", "install agent claude"])
def test_an_installation_of_the_release_is_upgraded_by_repeating_it(cli, project, command):
    write({".claude/settings.json": json.dumps(RELEASED, indent=2)})
    assert "`planctl install agent claude` adds that" in cli("doctor").out
    cli(command)
    hooks = list(hooks_in(project / ".claude/settings.json"))
    assert [words for *_, words in hooks] == ["session-start", "post-edit", "stop", "pre-tool"]
    assert "Bash" in hooks[1][1]
    cli(f"{command} --remove")
    assert not (project / ".claude/settings.json").exists()


def test_what_the_user_wrote_is_kept(cli, project):
    write({".claude/settings.json": '{"permissions": {"allow": ["mcp__planctl"]}}'})
    write({".codex/config.toml": '[mcp_servers.planctl]\ncommand = "planctl"\nargs = ["mcp"]\n'})
    before = tree(project)
    cli.script("install agent claude\ninstall agent claude\ninstall agent claude --remove")
    assert "default_tools_approval_mode" in cli("install agent codex").err
    assert "written by hand" in cli("install agent codex --remove").err and tree(project) == before


def test_a_table_that_was_added_later_stays(cli):
    write({".codex/config.toml": "a = 1\n"})
    cli("install agent codex")
    write({".codex/config.toml": read(Path(".codex/config.toml")) + "\n[b]\nc = 2\n"})
    cli("install agent codex --remove")
    assert read(Path(".codex/config.toml")) == "a = 1\n\n[b]\nc = 2\n"


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("codex", ".codex/config.toml", "a = "),
        ("codex", ".codex/config.toml", "mcp_servers = {other = {command = 'x'}}"),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
        ("claude", ".mcp.json", "{,}"),
        ("claude", ".claude/settings.json", '{"permissions": {"allow": "all"}}'),
        ("gemini", ".gemini/settings.json", "[]"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_stops_all_writing(cli, project, host, name, text):
    write({name: text})
    before = files_under(project)
    assert name in cli(f"install agent {host}", code=2).err and files_under(project) == before


@pytest.mark.parametrize(
    ("present", "chosen"),
    [
        ({}, "CLAUDE.md"),
        ({"AGENTS.md": "A\n"}, "AGENTS.md"),
        ({"AGENTS.md": "A\n", "CLAUDE.md": "B\n"}, "CLAUDE.md"),
        ({"AGENTS.md": "A\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
    ],
)
def test_the_instructions_go_where_the_host_reads(cli, present, chosen):
    write(present)
    assert [name for name in cli("install agent claude --json").json["files"] if ".md" in name] == [chosen]


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_own_settings_are_never_written(cli, project, monkeypatch, host):
    monkeypatch.setenv("HOME", str(project))
    assert "your own" in cli(f"install agent {host}", code=2).err


# ---- doctor


def failures(cli, code):
    rows = cli("doctor --json", code=code).json
    assert all(list(row) == ["name", "ok", "message"] for row in rows)
    assert len(cli("doctor", code=code).out.splitlines()) == len(rows)
    return {row["name"]: row["message"] for row in rows if not row["ok"]}


@pytest.mark.parametrize("host", HOSTS)
def test_only_the_host_that_was_installed_is_said_to_be(cli, host):
    cli(f"install agent {host}")
    assert [row.name for row in planctl.doctor() if row.message.startswith("installed,")] == [host]


def test_a_sound_set_up_passes(cli):
    assert failures(cli, 0) == {}
    cli.script("\n".join(f"install agent {host}" for host in HOSTS) + "\ninstall merge-driver")
    assert [found for found in planctl.doctor() if not found.ok] == []


def test_what_is_missing_fails_only_once_something_needs_it(cli, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    os.symlink(shutil.which("git"), folder / "git")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("planctl.install.presence.find_spec", lambda name: None)
    assert failures(cli, 0).keys() == {"PATH", "MCP extra"}
    assert cli("install agent gemini").err.count("install '.[mcp]'") == 2
    assert all("install '.[mcp]'" in message for message in failures(cli, 1).values())


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        ({".gitattributes": "*.md merge=planctl\n"}, "merge driver", "planctl install merge-driver"),
        ({".cursor/hooks.json": '{"planctl hook'}, "cursor", "damaged JSON"),
        ({".codex/config.toml": "[mcp_servers.planctl]\ncommand = 'gone'"}, "codex", "gone, is not there"),
        ({".gemini/settings.json": json.dumps(RELEASED).replace("hook stop", "hook stp")}, "gemini", "no hook stp"),
        ({".claude/settings.json": json.dumps(RELEASED | {"disableAllHooks": True})}, "claude", "disableAllHooks"),
        ({".claude/settings.json": json.dumps(RELEASED | {"enabledPlugins": {"planctl@a": True}})}, "hooks", "twice"),
        (
            dict.fromkeys([".claude/settings.json", ".claude/settings.local.json"], json.dumps(RELEASED)),
            "hooks",
            "twice",
        ),
        ({PLAN: "\0"}, "plan", "binary"),
    ],
)
def test_what_is_broken_is_named_with_its_fix(cli, files, name, words):
    write(files)
    (message,) = (found := failures(cli, 1)).values()
    assert name in found and words in message


def test_a_claim_that_is_a_day_old_is_named_with_its_release(cli):
    cli.script("claim --owner ann --now 2026-03-03T10:00Z\nclaim --owner bob --now 2026-03-04T01:00Z")
    message = failures(cli, 0)["claims"]
    assert "ann" in message and "bob" not in message
    cli(re.search("`planctl (.*)`", message)[1])
    git("rm", "-qf", PLAN)
    assert failures(cli, 0).keys() == {"plan"}


def test_a_file_that_was_cut_short_is_named_in_a_whole_sentence(cli):
    write({".codex/hooks.json": '{"planctl'})
    assert "column 2: Unterminated string; mend it by hand" in cli("install agent codex", code=2).err


def test_cursors_list_of_tools_has_every_one():
    matcher = HOSTS["cursor"].hooks["pre-tool"].matcher
    assert [name for name in tools() if not re.match(matcher, f"MCP:{name}")] == []
