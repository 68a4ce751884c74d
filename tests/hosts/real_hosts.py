"""Running each real host in a project, with a scripted model, a home folder of its own and a made-up key.

Each function takes the steps that `install agent` leaves to a person, and returns the command and its environment.
Each allows the shell and edits, which the script needs, and nothing of planctl's.
"""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable
from typing import NamedTuple

import pytest
from repositories import write
from scripted_model import KEY, Call, bare_environment, claude_environment


def require(name):
    """Claude Code must be there. The others are tried if they are."""
    if name != "claude" and not shutil.which(name):
        pytest.skip(f"{name} is not on the PATH")


def claude(model, home, project):
    write({home / ".claude.json": json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}})})
    return ["claude", "-p", "Go", "--allowedTools", "Bash,Write,EnterWorktree"], claude_environment(model, home)


def codex(model, home, project):
    environment = bare_environment(home) | {"SCRIPTED_KEY": KEY, "TMPDIR": str(home / "tmp")}
    (home / "tmp").mkdir(exist_ok=True)
    write({home / ".profile": f"PATH={shlex.quote(environment['PATH'])}\n"})  # it runs commands in a login shell
    settings = f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted = {{name = "scripted", base_url = "{model.url}/v1", env_key = "SCRIPTED_KEY"}}
projects.{json.dumps(str(project))}.trust_level = "trusted"
"""
    write({home / ".codex/config.toml": settings})
    hooks = _hooks_that_codex_lists(project, environment)
    settings += "".join(f'hooks.state.{json.dumps(h["key"])}.trusted_hash = "{h["currentHash"]}"\n' for h in hooks)
    write({home / ".codex/config.toml": settings})
    return ["codex", "exec", "--sandbox", "workspace-write", "Go"], environment


def _hooks_that_codex_lists(project, environment):
    """What its /hooks screen shows, and then records as trusted."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], cwd=project, env=environment, **pipes) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        answer = next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == 2)
    return answer["result"]["data"][0]["hooks"]


def gemini(model, home, project):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    write({home / ".gemini/settings.json": json.dumps(settings)})
    write({home / ".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"})})
    environment = bare_environment(home) | {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": model.url}
    return [
        "gemini",
        "-m",
        "gemini-2.5-flash",
        "--allowed-tools",
        "run_shell_command,write_file",
        "-p",
        "Go",
    ], environment


def copilot(model, home, project):
    write({home / ".copilot/config.json": json.dumps({"trustedFolders": [str(project)]})})
    return ["copilot", "--allow-tool", "shell", "--allow-tool", "write", "-p", "Go"], bare_environment(home) | {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": model.url,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "claude-sonnet-4.5",
    }


def _patch(path, text):
    added = "".join(f"+{line}\n" for line in text.splitlines())
    return Call(
        "exec_command", cmd=f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\nEND"
    )


class RealHost(NamedTuple):
    """`shell` and `create` make the calls that run a command and write a file. `prefix` is that of planctl's tools."""

    prepare: Callable
    shell: Callable
    create: Callable
    prefix: str = ""


REAL_HOSTS = {
    "claude": RealHost(
        claude,
        lambda command: Call("Bash", command=command),
        lambda path, text: Call("Write", file_path=path, content=text),
        "mcp__planctl__",
    ),
    "codex": RealHost(codex, lambda command: Call("exec_command", cmd=command), _patch),
    "gemini": RealHost(
        gemini,
        lambda command: Call("run_shell_command", command=command),
        lambda path, text: Call("write_file", file_path=path, content=text),
    ),
    "copilot": RealHost(
        copilot,
        lambda command: Call("bash", command=command, description="Work"),
        lambda path, text: Call("create", path=path, file_text=text),
    ),
}
