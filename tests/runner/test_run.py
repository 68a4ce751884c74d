"""A run's start, its tasks and its end."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, WATER, commit, garden, ticked, write
from runs import WORK, agent, assert_tidy, begin, hook, only, out, run, statuses, trailers
from support import NOW, fixture, git, numbered_plan, process
from terminal import run_on_terminal

import planctl
from planctl.dialects import dialect_named, every_dialect

pytestmark = pytest.mark.usefixtures("spy")
KIRO = ".kiro/specs/shop/tasks.md"


def test_each_task_gets_a_process_and_a_commit(spy, project):
    begin(garden(DIG + " [depends:1.2]", SOW + "\n  - Verify: `test -f work-1.2`"))
    script = f'cat > $SPY/$PLANCTL_TASK; cp "$PLANCTL_FILE" $SPY/plan; echo "$PLANCTL_OWNER $PLANCTL_FILE"; {WORK}'
    result = run(script, now=NOW, commit_prefix="feat: ")
    assert (result.complete, result.stopped, result.done, result.kept) == (True, "complete", ["1.2", "1.1"], [])
    assert out("log", "-1", "--format=%B", "--name-only") == (
        f"feat: Task 1.1: Dig the bed\n\nPlan-Task: {PLAN}#1.1\n\n\n{PLAN}\nwork-1.1"
    )
    assert "- [~] Task 1.1: Dig the bed [depends:1.2] [owner:run]" in (spy / "plan").read_text()
    brief = (spy / "1.2").read_text()
    assert "Sow broad beans" in brief and "even with a reason" in brief and "Dig the bed" not in brief
    assert (result.logs / "1.1-attempt-1.log").read_text() == f"run {project / PLAN}\n"
    assert not result.logs.is_relative_to(project)
    assert "Sow broad beans by run (checks passed: `test -f work-1.2`)" in planctl.load().log[1].text
    assert planctl.diff_revisions("HEAD~2", "HEAD").passes(strict=True)
    assert_tidy(result)


def path_of(dialect):
    return dialect_named(dialect).paths[0].replace("**/", "").replace("*", "one")


SAMPLES = [(f"dialects/{one.name}.md", path_of(one.name)) for one in every_dialect()]
SAMPLES += [(f"task_forms/{name}.md", "PLAN.md") for name in ("bullets", "headings", "rows")]
SAMPLES += [("task_forms/todos.md", path_of("cursor"))]


@pytest.mark.parametrize(("sample", "path"), SAMPLES)
def test_every_dialect(sample, path):
    """The first task is done. The agent does nothing for the second, where there is one."""
    first = begin(fixture(sample), path=path)
    one, *others = run("", path, dry_run=True, max_tasks=2).order
    result, plan = run(only(one, WORK, "true"), path, max_tasks=2, retries=0), planctl.load(path)
    assert trailers()[0] == one and plan.task(one).status == "completed" and result.kept == []
    assert [*result.done, *result.blocked] == [one, *others]
    assert all(
        plan.task(ref).status == ("pending" if plan.dialect == "cursor" else "blocked") for ref in result.blocked
    )
    assert planctl.diff_revisions(first, "HEAD", path=path).passes(strict=True)
    assert_tidy(result, path)


def test_steps_go_with_their_parent_and_a_finished_parent_needs_no_agent(spy):
    plan = "- [-] 1. Pay\n  - Verify: `echo parent >> $SPY/calls`\n- [ ] 1.1 Cards\n  - [ ] Visa\n- [ ]* 1.2 Test it\n"
    begin(plan + "- [ ] 2. Open\n  - [ ]* 2.1 Test it\n", path=KIRO)
    result = run(f"echo $PLANCTL_TASK >> $SPY/calls; {WORK}")
    assert result.complete and trailers() == result.done == ["1.1", "1", "2"]
    assert (spy / "calls").read_text().split() == ["1.1", "parent", "2"]
    assert statuses() == ["completed", "completed", "completed", "pending", "completed", "pending"]


def test_a_parent_whose_check_fails_is_blocked_with_no_agent():
    begin("- [ ] 1. Pay\n  - Verify: `exit 3`\n- [x] 1.1 Cards\n", path=KIRO)
    result = run(WORK)
    assert (result.done, result.blocked, result.kept) == ([], ["1"], [])
    assert "_Blocked: the check `exit 3` failed with exit code 3_" in Path(KIRO).read_text()


def test_a_task_section_is_one_job(spy):
    path = "docs/plans/labels.md"
    begin(fixture("dialects/headings.md") + "\n## Validation Commands\n\n- `echo >> $SPY/checks`\n", path=path)
    result = run(f"cat > $SPY/$PLANCTL_TASK; {WORK}")
    assert result.complete and trailers() == result.done == ["@1.2", "@2.1"]
    assert out("log", "-1", "--format=%s", "HEAD~") == "Task 1: List the allergens"
    assert re.search(r"(?s)Ask the miller.*Write the list", (spy / "@1.2").read_text())
    assert (spy / "checks").read_text() == "\n\n"


def test_the_brief_has_all_of_a_task_section():
    section = (
        "### Task 1: Dig\n\nFirst.\n\n- [x] Mark\n- [ ] Cut\n\nNot deep.\n\n#### Tools\n\nA spade.\n\n- [ ] Turn\n"
    )
    begin(f"# Bed\n\n{section}\n### Task 2: Sow\n\n- [ ] Beans\n", path="docs/plans/bed.md")
    brief = run("", dry_run=True).brief
    assert f"## Task\n\n{section}\n## Rules" in brief and brief.count("First.") == 1


def test_a_section_with_a_blocked_step_is_not_taken():
    begin(fixture("dialects/headings.md").replace("[ ] Ask", "[!] Ask"), path="docs/plans/labels.md")
    with pytest.raises(planctl.PlanError, match="no task is ready"):
        run(WORK)


@pytest.mark.parametrize(
    ("options", "order"),
    [
        ({"tag": "area:b"}, ["1.2", "1.3"]),
        ({"not_tag": "manual"}, ["1.1", "1.3"]),
        ({"by": "priority", "max_tasks": 2}, ["1.3", "1.1"]),
        ({"phase": "1", "owner": "ann"}, ["1.1", "1.2", "1.3", "1.4"]),
    ],
)
def test_which_tasks_are_taken(options, order):
    tasks = DIG, f"{SOW} [area:b]\n  - [ ] By hand [manual:yes]", f"{WATER} [area:b] [priority:high]"
    first = begin(garden(*tasks, "[ ] Task 1.4: Weed [owner:ann]"))
    assert list(run(WORK, dry_run=True, **options).order) == order and out("rev-parse", "HEAD") == first


def test_a_task_that_was_given_to_the_owner_is_taken_and_stays_theirs():
    begin(garden(f"{DIG} [owner:bob]", f"{SOW} [owner:ann]", f"{WATER} [area:b]"))
    assert run(WORK, owner="ann", not_tag="area", workers=2).done == ["1.2"]
    assert planctl.load().task("1.2").tags == {"owner": "ann"}


def test_a_task_that_another_worktree_holds_is_left(project, tmp_path_factory):
    begin(garden(DIG, SOW))
    git("worktree", "add", "-b", "ann", other := tmp_path_factory.mktemp("ann"))
    planctl.claim("ann", path=other / PLAN)
    result = run(WORK, workers=2)
    assert (result.done, result.stopped) == (["1.2"], "nothing_ready") and "branch ann" in result.message


def test_the_agent_starts_in_the_callers_folder_and_checks_at_the_root(spy, monkeypatch):
    begin(garden(DIG + "\n  - Verify: `test -f src/made`"), {"src/a": "", ".gitignore": "agent\n"})
    hook("agent", 'echo "$@" > made', "src")
    monkeypatch.chdir("src")
    done = process("run", "--workers", "2", "--json", "--", "./agent", "-", "--", "-", "$HOME", "--json")
    assert (done.returncode, Path("made").read_text()) == (0, "- -- - $HOME --json\n")
    assert {*json.loads(done.stdout)} == {"complete", "done", "blocked", "kept", "stopped", "logs", "message"}


@pytest.mark.parametrize(
    ("change", "command", "code", "error", "said"),
    [
        (lambda: write({"README": "two"}), "true", 1, "dirty", "README"),
        (lambda: write({"new/file": ""}), "true", 1, "dirty", "new/file"),
        (lambda: shutil.rmtree(".git"), "true", 1, "dirty", "not in a git repository"),
        (lambda: git("rm", "--cached", PLAN) and commit({".gitignore": "*.md"}), "true", 1, "dirty", "git tracks"),
        (lambda: git("switch", "--detach"), "true", 1, "dirty", "detached"),
        (lambda: write({".git/MERGE_HEAD": out("rev-parse", "HEAD")}), "true", 1, "dirty", "git merge"),
        (lambda: commit({PLAN: garden(DIG.replace("[ ]", "[!]"))}), "true", 1, "nothing_ready", "1 blocked"),
        (lambda: git("config", "user.name", ""), "true", 2, "git_failed", "git config user.name"),
        (lambda: git("branch", "planctl"), "true", 2, "git_failed", "rename it"),
        (lambda: None, "'claude -p'", 2, "no_command", "no shell"),
        (lambda: None, "./README", 2, "no_command", "not executable"),
        (lambda: None, "", 2, "usage", "after `--`"),
    ],
)
def test_what_is_refused_before_any_claim(cli, change, command, code, error, said):
    begin(garden(DIG))
    change()
    before = Path(PLAN).read_bytes()
    found = cli(f"run --now 2026-03-04 --json -- {command}", code=code).json
    assert found["error"] == error and said in found["message"] and Path(PLAN).read_bytes() == before


def test_a_second_run_is_refused(spy):
    begin(garden(DIG))
    assert run(f"planctl run --json -- true > $SPY/second; echo $? > $SPY/code; {WORK}").complete
    assert (json.loads((spy / "second").read_text())["error"], (spy / "code").read_text()) == ("running", "1\n")


def test_exit_codes_and_text(cli):
    begin(garden(DIG, SOW, WATER))
    limited = cli("run --now 2026-03-04 --max-tasks 1 --", *agent(WORK))
    assert "belongs to the run" in limited.err and "done    Task 1.1: Dig the bed" in limited.err
    assert limited.out.endswith("It reached its limit of 1 task.\n")
    failed = cli("run --now 2026-03-04 --retries 0 --", *agent(only("1.2", "echo >> README; exit 4")), code=1)
    assert re.match(
        r"Done: 1 task.\nBlocked: 1.2.\nUnfinished work is kept on:\n  planctl/failed/\S+\nLogs", failed.out
    )
    commit({PLAN: garden(ticked(DIG))})
    assert cli("run --now 2026-03-04 -- false").out == "The plan is complete.\n"


def test_a_dry_run_runs_and_writes_nothing(cli, spy):
    begin(garden(DIG + " [depends:1.2]\n  - Verify: `touch $SPY/ran`", SOW, WATER + " [depends:9.9]"))
    write({"notes": ""})
    shown = cli("run --now 2026-03-04 --dry-run -- touch", spy / "ran")
    assert shown.out.startswith(
        "   1. Task 1.2: Sow broad beans\n   2. Task 1.1: Dig the bed\nIt would do 2 tasks, and"
    )
    assert "## Rules" in shown.out and "warning: a run needs a clean checkout" in shown.err
    assert cli("run --dry-run --json").json["order"] == ["1.2", "1.1"]
    assert not (os.listdir(spy) or Path(".git/planctl").exists()) and out("status", "--porcelain") == "?? notes"


def test_a_terminal_shows_the_workers_and_then_the_diff():
    begin(numbered_plan(2, lambda n: " [bold]"))
    code, screen = run_on_terminal(["run", "--workers", "2", "--", *agent(f"sleep 0.6; {WORK}")], NO_COLOR="1")
    plain = re.sub(r"\x1b\[[0-9;?]*\w", "", screen)
    assert code == 0 and re.search(r"░ 0/2  0:0\d\s+run-1 +0:0\d +Task 1.\d: Job \d \[bold\] +\r\n +run-2", plain)
    assert re.search(r"(?s)Finished \(2\).*The plan is complete", plain)
