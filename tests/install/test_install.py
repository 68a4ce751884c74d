import json

import pytest
from support import ROOT, files_under, git, read

import planctl


def test_install_keeps_other_settings(cli, project):
    settings = project / ".claude" / "settings.json"
    settings.parent.mkdir()
    theirs = {
        "model": "é",
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}], "Stop": []},
    }
    settings.write_text(json.dumps(theirs, indent=4))
    assert [cli("install hooks --json").json["changed"] for _ in range(2)] == [True, False]
    hook = {"type": "command", "command": "planctl hook session-start"}
    theirs["hooks"]["SessionStart"].append({"matcher": "startup|resume|clear|compact|fork", "hooks": [hook]})
    theirs["hooks"] |= json.loads(f"{{{OTHERS}}}")
    assert settings.read_text() == json.dumps(theirs, indent=4)
    settings.write_text("{,}")
    cli("install hooks", code=2)
    assert settings.read_text() == "{,}"


OTHERS = (
    '"PostToolUse":[{"matcher":"Edit|Write|MultiEdit|Bash|PowerShell",'
    '"hooks":[{"type":"command","command":"planctl hook post-edit"}]}],'
    '"PreToolUse":[{"matcher":"mcp__(plugin_planctl_)?planctl__.*",'
    '"hooks":[{"type":"command","command":"planctl hook pre-tool"}]}],'
    '"Stop":[{"hooks":[{"type":"command","command":"planctl hook stop --guard"}]}]'
)
HOOK = '{"type":"command","command":"planctl hook session-start"}'
GROUP = '{"matcher":"startup|resume|clear|compact|fork","hooks":[HOOK]}'
OUTDATED = '{"matcher":"startup|resume|clear|compact","hooks":[HOOK]}'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "GROUP"),
        ("OUTDATED", "GROUP"),
        (OUTDATED.replace("HOOK", '{"timeout":1.50},HOOK'), OUTDATED.replace("HOOK", '{"timeout":1.50}') + ",GROUP"),
        ('{"matcher":"clear","hooks":[HOOK]}', '{"matcher":"clear","hooks":[HOOK]}'),
    ],
)
def test_install_changes_only_its_own_hook(cli, project, before, after):
    def text(groups):
        groups = groups.replace("OUTDATED", OUTDATED).replace("GROUP", GROUP).replace("HOOK", HOOK)
        hooks = f'{OTHERS},"SessionStart":[{groups}]'
        return '{"rate":1.50,"big":1e3,"name":"\\u00e9\\/","hooks":{' + hooks + "}}"

    settings = project / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.write_text(text(before))
    assert [cli("install hooks --json").json["changed"] for _ in range(2)] == [before != after, False]
    assert settings.read_text() == text(after)


@pytest.mark.parametrize("variable", ["HOME", "CLAUDE_CONFIG_DIR"])
@pytest.mark.parametrize("has_settings", [True, False])
def test_install_never_reaches_the_users_settings(cli, project, monkeypatch, variable, has_settings):
    monkeypatch.setenv(variable, str(project if variable == "HOME" else project / ".claude"))
    for name in (".git", "code/shop", "linked", *[".claude"] * has_settings):
        (project / name).mkdir(parents=True)
    (project / "linked" / ".claude").symlink_to(project / ".claude")
    for folder, code in ((".", 2), ("linked", 2), ("code/shop", 0)):
        monkeypatch.chdir(project / folder)
        cli("install hooks", code=code)
    assert list(files_under(project)) == ["code/shop/.claude/settings.json"]


def test_install_from_a_subfolder_uses_the_repositorys_root(cli, project, monkeypatch):
    for name in (".git", "src"):
        (project / name).mkdir()
    monkeypatch.chdir("src")
    cli("install hooks")
    assert list(files_under(project)) == [".claude/settings.json"]


THEIRS = {
    "hooks --stop": (".claude/settings.json", '{\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"command": "a"}]}]\n\t}\n}'),
    "mcp": (".mcp.json", '{\n  "mcpServers": {\n    "other": {"command": "b", "timeout": 1.50}\n  }\n}'),
    "instructions": ("AGENTS.md", "# Rules\n\n```\n<!-- planctl:start -->\n```\n\n- [ ] Be kind"),
    "merge-driver": (".gitattributes", "# *.md merge=planctl\n*.png binary"),
}


@pytest.mark.parametrize("what", THEIRS)
@pytest.mark.parametrize("saved", ["{}\n", "{}", "{}\n\n", "\ufeff{}\r\n", None])
def test_removing_restores_the_project(cli, project, what, saved):
    git("init", "-q")
    name, text = THEIRS[what]
    if saved:
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_bytes(saved.format(text.replace("\n", "\r\n") if "\r" in saved else text).encode())
    before, removal = files_under(project), f"install {what.split()[0]} --remove"
    cli(f"install {what} --dry-run")
    assert files_under(project) == before
    assert [cli(f"install {what} --json").json["changed"] for _ in range(2)] == [True, False]
    assert read(project / name).count("planctl") > text.count("planctl")
    assert [cli(f"{removal} --json").json["changed"] for _ in range(2)] == [True, False]
    assert files_under(project) == before and "planctl" not in read(project / ".git/config")


def test_the_stop_gate_comes_and_goes_on_request(cli, project):
    def command(line):
        cli(f"install hooks {line}")
        ((hook,),) = (group["hooks"] for group in json.loads(read(project / ".claude/settings.json"))["hooks"]["Stop"])
        return hook["command"].removeprefix("planctl hook ")

    lines = ("", "--stop", "", "--stop --remove")
    assert list(map(command, lines)) == ["stop --guard", "stop", "stop", "stop --guard"]


@pytest.mark.parametrize(
    "changes",
    [
        {"command": '"$HOME/bin/planctl" hook stop'},
        {"command": "uv run planctl hook stop"},
        {"command": "make && planctl hook stop"},
        {"timeout": 5},
    ],
)
def test_a_hook_that_was_written_by_hand_is_neither_doubled_nor_removed(cli, project, changes):
    (project / ".claude").mkdir()
    hook = {"type": "command", "command": "planctl hook stop"} | changes
    (settings := project / ".claude/settings.json").write_text(
        text := json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    )
    cli("install hooks --stop")
    assert read(settings).count("hook stop") == 1
    assert "written by hand" in cli("install hooks --remove").err
    assert read(settings) == text


@pytest.mark.parametrize(
    "changes", [{"command": "/opt/planctl"}, {"args": ["mcp", "--tools", "work"]}, {"env": {"A": "b"}}]
)
def test_a_server_entry_that_was_written_by_hand_is_not_removed(cli, project, changes):
    cli("install mcp")
    assert not cli("install mcp --remove --dry-run").err and not cli("install mcp --remove").err
    text = json.dumps({"mcpServers": {"planctl": {"command": "planctl", "args": ["mcp"]} | changes}})
    (project / ".mcp.json").write_text(text)
    cli("install mcp")
    assert "written by hand" in cli("install mcp --remove").err
    assert read(project / ".mcp.json") == text


@pytest.mark.parametrize("what", ["hooks", "mcp"])
@pytest.mark.parametrize(
    ("enabled", "is_told"),
    [
        ({}, False),
        ({".claude/settings.json": True}, True),
        ({".claude/settings.local.json": True}, True),
        ({"user/settings.json": True}, True),
        ({"user/settings.json": True, ".claude/settings.json": False}, False),
        ({".claude/settings.json": True, ".claude/settings.local.json": False}, False),
    ],
)
def test_the_user_is_told_what_the_plugin_brings_already(cli, project, monkeypatch, what, enabled, is_told):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(project / "user"))
    for name, is_on in enabled.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(json.dumps({"enabledPlugins": {"planctl@team": is_on, "other@team": True}}))
    assert ("will run twice" in cli(f"install {what}").err) == is_told


def test_a_server_entry_is_added_once_and_then_left_to_the_user(cli, project):
    cli("install mcp")
    assert json.loads(read(project / ".mcp.json")) == {
        "mcpServers": {"planctl": {"command": "planctl", "args": ["mcp"]}}
    }
    (project / ".mcp.json").write_text('{"mcpServers": {"planctl": {"command": "uvx"}}}')
    assert cli("install mcp").out == "Already installed.\n"
    (project / ".mcp.json").write_text('{"mcpServers": []}')
    assert '"mcpServers" is not an object' in cli("install mcp", code=2).err


@pytest.mark.parametrize(
    ("present", "chosen"), [([], "AGENTS.md"), (["CLAUDE.md"], "CLAUDE.md"), (["AGENTS.md", "CLAUDE.md"], "AGENTS.md")]
)
def test_where_the_instructions_go(cli, project, present, chosen):
    for name in present:
        (project / name).write_text("Be kind.\n")
    assert cli("install instructions --json").json["path"] == chosen
    (project / "AGENTS.md").touch()
    assert not cli("install instructions --json").json["changed"]


def test_instructions_are_updated_in_place_and_through_a_link(cli, project):
    (project / "CLAUDE.md").write_bytes(b"A\r\n\r\n<!-- planctl:start -->\r\nOld\r\n<!-- planctl:end -->\r\n\r\nB\r\n")
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    cli("install instructions")
    text = (project / "CLAUDE.md").read_bytes()
    assert b"Old" not in text and b"planctl status" in text and text.count(b"\n") == text.count(b"\r\n")
    cli("install instructions --remove")
    assert (project / "AGENTS.md").read_bytes() == b"A\r\n\r\nB\r\n"


@pytest.mark.parametrize("text", ["<!-- planctl:start -->\nMine\n", "<!-- planctl:end -->\n", "```\nMine\n"])
def test_instructions_never_guess_where_the_block_is(cli, project, text):
    (project / "AGENTS.md").write_text(text)
    assert "AGENTS.md" in cli("install instructions", code=2).err and read(project / "AGENTS.md") == text


def test_the_plugin_sets_up_what_install_does(cli, project):
    def loaded(path):
        return json.loads(path.read_text())

    (entry,) = loaded(ROOT / ".claude-plugin/marketplace.json")["plugins"]
    plugin = ROOT / entry["source"]
    cli.script("install hooks\ninstall mcp")
    assert loaded(plugin / "hooks/hooks.json") == loaded(project / ".claude/settings.json")
    assert loaded(plugin / ".mcp.json") == loaded(project / ".mcp.json")
    manifest = loaded(plugin / ".claude-plugin/plugin.json")
    assert (manifest["name"], manifest["version"]) == (entry["name"], planctl.__version__)
