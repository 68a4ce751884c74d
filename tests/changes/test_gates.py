"""The GitHub Action's script and the pre-commit hook, run as their hosts run them."""

import os
import shlex
import subprocess

import pytest
from repositories import DIG, PLAN, SOW, WATER, commit, garden, write
from ruamel.yaml import YAML
from support import PLANCTL, ROOT, git


@pytest.fixture
def pull_request(project, tmp_path_factory):
    """Runs the action in a shallow clone of the branch `topic`, which has dropped a task while main gained one."""

    def run(message="Trim", base=None, strict="false"):
        commit({PLAN: garden(DIG, SOW)})
        git("checkout", "-qb", "topic")
        commit({PLAN: garden(DIG)}, message)
        commit({"dig.py": ""})
        git("checkout", "-q", "main")
        tip = commit({PLAN: garden(DIG, SOW, WATER)})
        runner = tmp_path_factory.mktemp("runner")
        git("clone", "-q", "--depth=1", "--branch=topic", project.as_uri(), runner / "checkout")
        script = (
            f'planctl() {{ {shlex.join(PLANCTL)} "$@"; }}\n'
            + YAML().load(ROOT / "action.yml")["runs"]["steps"][-1]["run"]
        )
        summary = runner / "summary.md"
        summary.touch()
        names = {"BASE": tip if base is None else base, "STRICT": strict}
        names |= {"RUNNER_TEMP": str(runner), "GITHUB_STEP_SUMMARY": str(summary)}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=runner / "checkout",
            env=os.environ | names,
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout, summary.read_text()

    return run


@pytest.mark.parametrize("base", [None, "main"])
def test_the_action_fails_on_what_the_branch_dropped(pull_request, base):
    code, printed, summary = pull_request(base=base)
    assert (code, printed.count("::error file=.devloop/plan.md")) == (1, 1)
    assert "Sow broad beans" in summary and "Water" not in summary


@pytest.mark.parametrize(("strict", "wanted"), [("false", 0), ("true", 1)])
def test_a_reason_in_an_earlier_commit_lets_it_pass(pull_request, strict, wanted):
    code, _, summary = pull_request("Trim\n\nPlan-Reason: no seed", strict=strict)
    assert (code, "no seed" in summary) == (wanted, True)


@pytest.mark.parametrize("base", ["", "0" * 40])
def test_with_no_base_it_only_lints(pull_request, base):
    code, printed, summary = pull_request(base=base)
    assert (code, "no base" in printed, summary) == (0, True, "")


def test_the_pre_commit_hook_judges_what_is_staged(cli):
    (hook,) = (hook for hook in YAML().load(ROOT / ".pre-commit-hooks.yaml") if hook["id"] == "planctl-diff")
    command = hook["entry"].removeprefix("planctl ")
    commit({PLAN: garden(DIG, SOW)})
    write({PLAN: None})
    cli(command)
    git("add", "-A")
    assert "Sow broad beans" in cli(command, code=1).out
