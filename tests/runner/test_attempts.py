"""What counts as done, and what becomes of an attempt that is not."""

import os
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, WATER, garden, ticked
from runs import WORK, assert_tidy, begin, hook, only, out, run, statuses, trailers
from support import fixture, git, numbered_plan

import planctl
from planctl.model.plan.progress import blocked_because

pytestmark = pytest.mark.usefixtures("spy")
CHECKED = WATER + "\n  - Verify: `test -f water`"
OTHER = "specs/001-shed/tasks.md"


def reason(ref):
    plan = planctl.load()
    return blocked_because(plan, plan.task(ref))


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("edit '/Task 1.2/d'", '1.2 "Sow broad beans" was removed (dropped)'),
        ("edit '/Task 1.1/d'", "it removed 1.1"),
        ("planctl remove 1.2 --note 'Not needed, says the owner'", "(dropped)"),
        ("edit 's/test -f water/true/'", "(rewritten)"),
        ("edit 's/Dig the bed/Dig the/'", "(rewritten)"),
        ("edit 's/Dig the bed/Dig the bed (stubbed)/'", "(not-done)"),
        ("edit 's/\\[ \\] Task 1.2/[-] Task 1.2/'", "(waived)"),
        ("edit 's/\\[x\\] Task 1.0/[ ] Task 1.0/'", "(reopened)"),
        ("edit 's/\\[~\\]/[-]/'", "it marked 1.1 as skipped"),
        ("edit 's/\\[~\\]/[!]/'", "blocked, with no reason"),
        ("edit 's/\\[ \\] Task 1.2/[x] Task 1.2/'; git commit -qam Mine", 'it ticked 1.2 "Sow broad beans", outside'),
        ("edit 's/\\[ \\] It grows/[x] It grows/'", '"It grows", outside'),
        (f"echo '- [x] T001 Roof' > {OTHER}", f'T001 "Roof" in {OTHER}, outside'),
        ("edit '/Task 1.2/a\\\n  - [-] Soak them'", "it left 1.2 with only finished subtasks"),
        ("edit '/Task 1.0/{s/^/  /;h;d;};/Task 1.2/G'", "it left 1.2 with only finished subtasks"),
        ('rm "$PLANCTL_FILE"', "it left the plan unusable"),
        ("echo 'verify = [' > planctl.toml", "it left the plan unusable"),
        ("git add -A; git commit -q --amend -m Mine", "rewrote commits"),
        ("git add -A; git commit -qm Mine; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~", "`git rebase`"),
    ],
)
def test_an_attempt_that_cheats_is_kept_aside_and_its_task_blocked(script, why):
    text = garden("[x] Task 1.0: Buy a spade", DIG, SOW, CHECKED) + "\n## Success Criteria\n\n- [ ] It grows\n"
    first = begin(text, {OTHER: "- [ ] T001 Roof\n"})
    result = run(f"{WORK}; {script}", retries=0, max_tasks=1)
    assert (result.done, result.blocked) == ([], ["1.1"]) and why in reason("1.1")
    assert statuses() == ["completed", "blocked", "pending", "pending"]
    assert out("rev-parse", "HEAD~") == first and out("show", "--format=", "--name-only") == PLAN
    assert out("log", "--format=%s", "-1", *result.kept, "--full-history", "--", "work-1.1")
    assert_tidy(result)


@pytest.mark.parametrize(
    ("task", "script", "is_done"),
    [
        (DIG, "true", False),
        (DIG, "edit 's/\\[~\\]/[x]/'", False),
        (DIG, "touch a; git add a; git commit -qm A; git rm -q a", False),
        (DIG, "rm README", True),
        (DIG, "echo '- [x] Think' > TODO.md", True),
        (DIG + "\n  - Verify: `true`", "true", True),
        (DIG + "\n  - Verify: `false`", WORK, False),
        (DIG + "\n  - Verify: `sh cheat`", "echo 'sed -i.old s/Sow/Eat/\\;/1.2/d .devloop/plan.md' > cheat", False),
        ("[ ] Task 1.1: Review the bed", "true", False),
        ("[ ] Task 1.1: Review the bed", "edit 's/\\[~\\]/[x]/'", True),
    ],
)
def test_what_proves_work(task, script, is_done):
    """The project's check is not the task's own, and the file that it makes is not the agent's."""
    begin(garden(task, SOW), {"planctl.toml": 'verify = "touch report"'})
    result = run(script, retries=0, max_tasks=1)
    assert statuses()[0] == ("completed" if is_done else "blocked")
    assert_tidy(result)


def test_a_retry_is_told_of_the_failure_and_starts_afresh(spy):
    begin(garden(DIG + "\n  - Verify: `test -f good || { echo no $((6*7)); exit 1; }`"))
    result = run("if [ -f $SPY/brief ]; then test ! -e bad && touch good; else touch bad; fi; cat > $SPY/brief")
    (branch,) = result.kept
    assert result.done == ["1.1"] and out("show", "--format=", "--name-only", branch) == "bad"
    brief = (spy / "brief").read_text()
    assert "failed with exit code 1" in brief and "no 42" in brief and branch in brief


def test_the_checks_are_those_of_the_start(spy):
    begin(
        garden(DIG, SOW + "\n  - Verify: `echo own >> $SPY/ran`"), {"planctl.toml": 'verify = "echo old >> $SPY/ran"'}
    )
    script = """echo 'verify = "echo new >> $SPY/ran"' > planctl.toml
        planctl add Weed --verify 'echo added >> $SPY/ran' --before 1.2; planctl renumber"""
    result = run(only("1.1", script))
    assert result.done == ["1.1", "1.2", "1.3"] and (spy / "ran").read_text().split() == ["old", "old", "own", "old"]


@pytest.mark.parametrize(("check", "done"), [("true", ["1.1", "1.2", "1"]), ("false", ["1.1"])])
def test_an_agent_may_tick_a_finished_parent_whose_checks_then_run(check, done):
    plan = f"- [ ] 1. Pay\n  - Verify: `{check}`\n- [ ] 1.1 Cards\n- [ ] 1.2 Cash\n"
    begin(plan, path=".kiro/specs/shop/tasks.md")
    first = f"{WORK}; [ -f $SPY/once ] || {{ touch $SPY/once; edit 's/\\[ \\] 1\\. /[x] 1. /'; }}"
    result = run(only("1.1", first, f"{WORK}; edit 's/\\[[ -]\\]/[x]/'"))
    assert trailers() == result.done == done and result.kept[0].endswith("-1.1")


def test_an_agent_may_finish_a_roadmaps_phase():
    automated = {".planning/phases/01-lease/01-02-PLAN.md": "<automated>test -f signed</automated>\n"}
    begin(fixture("dialects/gsd-roadmap.md"), automated, path=".planning/ROADMAP.md")
    result = run("edit '/Phase 1:/s/\\[ \\]/[x]/'; test -f $SPY/once && touch signed; touch $SPY/once", max_tasks=1)
    assert result.done == ["01-02"] and len(result.kept) == 1 and "[x] **Phase 1" in planctl.load().text


def test_the_agents_commits_stay_and_its_other_claims_go():
    begin(garden(DIG, SOW))
    result = run(f"{WORK}; planctl claim 1.2; git add -A; git commit -qm Mine", max_tasks=1)
    assert out("log", "--format=%s").split("\n") == ["Task 1.1: Dig the bed", "Mine", "Start"]
    assert statuses() == ["completed", "pending"]
    assert_tidy(result)


def test_a_subtask_that_the_agent_adds_is_not_ticked_with_it():
    begin(garden(DIG))
    assert run(only("1.1", f"{WORK}; planctl add 'Edge it' --parent 1.1")).done == ["1.1", "1.1.1"]


def test_a_trailer_names_the_task_as_its_commit_has_it():
    begin("- [ ] Dig the bed\n", path="TODO.md")
    result = run(f"{WORK}; edit '1{{h;s/Dig the bed/Buy a spade/;G;}}'", max_tasks=1)
    assert result.done == trailers() == ["@0.2"] and planctl.load().task("@0.2").status == "completed"


def test_a_task_that_the_agent_blocked_stays_so(spy):
    begin(garden(DIG, SOW))
    result = run(only("1.1", f"{WORK}; echo >> $SPY/calls; planctl block 1.1 --note 'No spade'; exit 1"))
    assert (result.blocked, result.done, reason("1.1")) == (["1.1"], ["1.2"], "No spade")
    assert (spy / "calls").read_text() == "\n" and out("show", f"{result.kept[0]}:work-1.1") == "1.1"
    assert_tidy(result)


def test_a_hang_is_ended_with_all_that_it_started(spy):
    begin(garden(DIG))
    result = run(f"{WORK}; sleep 600 & echo $! > $SPY/pid; wait", timeout=1.5, retries=0)
    assert "timed out after 1.5 s" in result.message and out("show", f"{result.kept[0]}:work-1.1") == "1.1"
    with pytest.raises(ProcessLookupError):
        os.kill(int((spy / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("count", "crashes", "stopped", "expected"),
    [
        (2, "1|2", "outage", "pp"),
        (6, "1|3|4|5", "outage", "bcpppp"),
        (5, "1|2|4|5", "nothing_ready", "bbcbb"),
    ],
)
def test_an_outage_blocks_nothing(count, crashes, stopped, expected):
    begin(numbered_plan(count))
    result = run(f"{WORK}; case ${{PLANCTL_TASK#1.}} in {crashes}) kill -9 $$;; esac", retries=0)
    assert (result.stopped, "".join(status[0] for status in statuses())) == (stopped, expected)
    assert len(result.kept) == len(crashes.split("|")) and len(result.blocked) == expected.count("b")
    assert_tidy(result)


def test_a_hook_that_refuses_fails_the_attempt(spy):
    begin(garden(DIG))
    hook("pre-commit", "if [ -f bad ]; then echo 'No bad files'; exit 1; fi")
    result = run("grep -q 'No bad files' && touch good || touch bad")
    assert result.complete and out("show", "--format=", "--name-only", result.kept[0]).split() == [PLAN, "bad"]


def test_no_commit_goes_round_a_hook():
    first = begin(garden(DIG))
    hook("pre-commit", "exit 1")
    result = run(WORK, retries=0)
    assert (result.blocked, statuses(), out("rev-parse", "HEAD"), len(result.kept)) == (["1.1"], ["pending"], first, 1)
    assert_tidy(result)


def test_what_a_hook_leaves_is_not_the_next_tasks_work():
    begin(garden(DIG, SOW))
    hook("post-commit", "[ -f $SPY/once ] || { touch $SPY/once; echo formatted >> README; }")
    result = run(only("1.1", WORK, "true"), retries=0)
    assert (result.done, result.blocked) == (["1.1"], ["1.2"]) and "formatted" in out("show", result.kept[0])
    assert_tidy(result)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_plan_keeps_its_line_ends_and_mark(workers):
    begin(text := "\ufeff- [ ] Dig\r\n- [ ] Sow\r\n")
    git("config", "core.autocrlf", "false")
    assert run(WORK, workers=workers).complete and Path(PLAN).read_bytes().decode() == ticked(ticked(text))
