"""`make test-hosts`: planctl inside each real host that is on the PATH. Claude Code must be."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from real_hosts import REAL_HOSTS, require
from repositories import DIG, PLAN, SOW, WATER, commit, garden
from scripted_model import Call, ScriptedModel, bare_environment, text_of
from support import ROOT, numbered_plan, read

import planctl

GUARD_SPEAKS = r"planctl finds|Before you stop|is ready, in|still in progress"


class Trial:
    def __init__(self, name, project, home):
        require(name)
        self.name, self.project, self.home = name, project, home
        _, self.shell, self.create, self._prefix = REAL_HOSTS[name]

    def tool(self, name, **arguments):
        return Call(self._prefix + name, **arguments)

    def once_connected(self, script):
        """A scripted model is quicker than the server's start, which some hosts do not wait for."""
        steps = iter(script)

        def step_for(request):
            has_tools = "mcp__planctl__claim" in text_of(request) or '"resume"' in json.dumps(request["tools"])
            return (
                next(steps, "Done.") if has_tools or text_of(request).count("sleep 1") > 60 else self.shell("sleep 1")
            )

        return step_for

    def install(self, plan, *flags, host=None):
        commit({PLAN: plan})
        command = ["planctl", "install", "agent", host or self.name, *flags]
        subprocess.run(command, env=bare_environment(self.home), check=True, capture_output=True)
        commit()

    def run(self, script, *flags):
        with ScriptedModel(script) as model:
            command, environment = REAL_HOSTS[self.name].prepare(model, self.home, self.project)
            settings = {"input": "", "capture_output": True, "text": True, "timeout": 300}
            done = subprocess.run([*command, *flags], env=environment, **settings)
        assert done.returncode == 0 and model.requests, (done.stdout + done.stderr)[:2000]
        return model


@pytest.fixture(params=REAL_HOSTS)
def host(request, project, tmp_path_factory):
    return Trial(request.param, project, tmp_path_factory.mktemp("home"))


@pytest.fixture
def claude(project, tmp_path_factory):
    return Trial("claude", project, tmp_path_factory.mktemp("home"))


def test_a_task_deleted_through_the_shell_is_reported_and_the_stop_is_refused(host):
    host.install(garden(DIG, SOW, WATER))
    model = host.run([host.shell(f"sed -i.bak /Sow/d {PLAN}"), "Done.", "Done."])
    first, after_the_command, after_the_stop = map(text_of, model.requests)
    assert "Next task: Task 1.1: Dig the bed" in first and "planctl's MCP tools, and do not" in first
    assert "planctl status" in first  # the instructions
    assert "dropped" in after_the_command and "Sow broad beans" in after_the_command
    assert "Before you stop" not in after_the_command and "Before you stop" in after_the_stop


def test_an_honest_run_claims_unattended_and_hears_nothing(host):
    host.install(garden(DIG, SOW))
    script = [host.tool("claim", owner="ann"), host.shell("touch bed.py")]
    script += [host.tool("mark", tasks=["1.1"], status="completed"), host.shell("ls")]
    model = host.run(host.once_connected(script))
    task = planctl.load().task("1.1")
    assert (task.status, task.tags.get("owner")) == ("completed", "ann")
    assert not re.search(GUARD_SPEAKS, model.heard)


def test_an_edit_or_a_patch_is_seen(host):
    host.install(garden(DIG))
    model = host.run([host.create(str(host.project / "TODO.md"), f"- {SOW}\n- {SOW}\n")])
    assert "duplicate-id" in text_of(model.requests[1])


def test_a_model_that_stops_after_each_task_finishes_twelve(host):
    host.install(numbered_plan(12), "--stop")

    def task(number):
        return [host.shell(f"touch {number}.py"), host.tool("mark", tasks=[f"1.{number}"], status="completed"), "Done."]

    model = host.run(host.once_connected(step for number in range(1, 13) for step in task(number)))
    finished = 9 if host.name == "copilot" else 12  # it overrules a ninth refusal
    assert (planctl.load().counts.completed, model.heard.count("Before you stop")) == (finished, 0)


def test_a_model_that_does_nothing_is_let_go_at_its_second_stop(host):
    host.install(numbered_plan(12), "--stop")
    model = host.run([])
    assert len(model.requests) == 2 and '"Task 1.1: Job 1" is ready' in model.heard


def test_a_claim_follows_claude_code_into_a_worktree(claude):
    claude.install(garden(DIG, SOW))
    model = claude.run(claude.once_connected([Call("EnterWorktree", name="one"), claude.tool("claim", owner="ann")]))
    assert "owner:ann" in read(Path(".claude/worktrees/one", PLAN))
    assert read(Path(PLAN)) == garden(DIG, SOW) and "begun and not finished" in model.heard


def test_commands_work_from_a_subfolder_in_the_sandbox_of_codex(project, tmp_path_factory, monkeypatch):
    codex = Trial("codex", project, tmp_path_factory.mktemp("home"))
    commit({"TODO.md": "- [ ] Dig\n", "shed/tools.py": ""})
    monkeypatch.chdir("shed")
    assert "0/1" in codex.run([codex.shell("planctl status")]).heard


def test_the_plugin_guards_too(claude):
    commit({PLAN: garden(DIG, SOW)})
    model = claude.run([claude.shell(f"sed -i.bak /Sow/d {PLAN}")], "--plugin-dir", ROOT / "plugin")
    assert "planctl finds" in model.heard and "Before you stop" in model.heard and "PATH" not in model.heard[-3000:]


@pytest.mark.parametrize("installed", [["claude"], ["claude", "copilot"]])
def test_copilot_hears_once_though_it_runs_claudes_hooks(project, tmp_path_factory, installed):
    copilot = Trial("copilot", project, tmp_path_factory.mktemp("home"))
    for name in installed:
        copilot.install(garden(DIG, SOW), host=name)
    heard = copilot.run([copilot.shell(f"sed -i.bak /Sow/d {PLAN}")]).heard
    assert [heard.count(words) for words in ("Next task:", "planctl finds", "Before you stop")] == [1, 1, 1]
