"""`make test-hosts`: the manual's line for each real agent finishes a plan through `planctl run`."""

import json
import re
import shlex
import subprocess

import pytest
from real_hosts import REAL_HOSTS, require
from repositories import DIG, SOW, WATER, commit, garden
from runs import begin, out, statuses, trailers
from scripted_model import ScriptedModel, bare_environment, text_of
from support import ROOT, read

LINES = re.findall(r"(?m)^\| [\w ]+ \| `planctl run -- (.*)` \|$", read(ROOT / "docs/running.md"))


def run_with(line, workers, project, home, step_for):
    """`step_for` gives the one tool call of a task's session, from its ref and the folder of its checkout."""
    name, *flags = shlex.split(line)
    require(name)
    answered = set()

    def script(request):
        ref, folder = re.search(r": task (\S+) \((.*)/\.devloop/plan\.md", text_of(request)).groups()
        is_new = ref not in answered
        answered.add(ref)
        return step_for(name, ref, folder) if is_new else "Done."

    with ScriptedModel(script) as model:
        _, environment = REAL_HOSTS[name].prepare(model, home, project)
        environment["GEMINI_MODEL"] = "gemini-2.5-flash"  # or it would ask the script to choose one
        words = ["planctl", "run", "--json", "--retries", "0", "--workers", str(workers), "--", name, *flags]
        done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=900)
    return json.loads(done.stdout), done.stderr + model.heard[-1500:]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])
def test_three_tasks_are_finished(line, workers, project, tmp_path_factory):
    begin(garden(DIG, f"{SOW} [depends:1.1]", f"{WATER}\n  - Verify: `test -f work-1.3`"))
    home = tmp_path_factory.mktemp("home")

    def write(name, ref, folder):
        return REAL_HOSTS[name].create(f"{folder}/work-{ref}", "done\n")

    result, said = run_with(line, workers, project, home, write)
    assert result["complete"] and sorted(trailers()) == ["1.1", "1.2", "1.3"], said
    assert (result["kept"], out("status", "--porcelain"), read(project / "work-1.2")) == ([], "", "done\n")


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])
def test_the_agent_may_tick_or_block_as_the_brief_says(line, project, tmp_path_factory):
    """With planctl's hooks installed, which must offer it no other task."""
    begin(garden("[ ] Task 1.1: Review the bed", SOW))
    commands = {"1.1": "planctl done 1.1", "1.2": 'planctl block 1.2 --note "No seeds"'}
    home = tmp_path_factory.mktemp("home")
    subprocess.run(["planctl", "install", "agent", line.split()[0], "--stop"], env=bare_environment(home), check=True)
    commit()
    _, said = run_with(line, 2, project, home, lambda name, ref, folder: REAL_HOSTS[name].shell(commands[ref]))
    assert statuses() == ["completed", "blocked"] and "No seeds" in out("log", "--format=%b"), said
