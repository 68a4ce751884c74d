"""The gate, and that nothing runs unasked, through every front end."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from support import PLANCTL, git, read

import planctl
from planctl.mcp.calls import Caller
from planctl.mcp.tools import tools

CHECK = "echo 1.1 >> ran; cat ok"
PLAN = f"""# Devloop Plan: Shop

## Phase 1: Pay

- [ ] Task 1.1: Take card payments
  - Verify: `{CHECK}`
- [ ] Task 1.2: Write the help

## Progress Log

- 2026-01-01 08:00: Plan created
"""
PATH = Path("PLAN.md")


@pytest.fixture
def shop(project):
    git("init", "-q")
    PATH.write_text(PLAN)
    git("add", ".")
    git("commit", "-qm", "Plan")


@pytest.fixture
def gated(shop, cli):
    assert "whatever code is checked out" in cli("verify --trust").err


def tool(name, check_is_wanted=lambda: None, **arguments):
    return json.loads(Caller(tools(), Path.cwd(), None).call(name, arguments, check_is_wanted).text)


def steps(cli, *given):
    return cli("apply - --json", stdin=json.dumps(given).encode(), code=None).json


def runs():
    return Path("ran").read_text().split() if Path("ran").exists() else []


def change(old, new):
    assert old in read(PATH)
    PATH.write_text(read(PATH).replace(old, new))


TICKED = f"- [x] Task 1.1: Take card payments\n  - Verify: `{CHECK}`\n- [ ] Task 1.2: Write the help"
WAYS = {
    "done": lambda cli: cli("done 1.1 --json", code=None).json,
    "done, unlogged": lambda cli: cli("done phase:1 --no-log --force --json", code=None).json,
    "apply": lambda cli: steps(cli, {"op": "add", "title": "New"}, {"op": "done", "tasks": "1.1"}),
    "a section's text": lambda cli: steps(cli, {"op": "section set", "heading": "Phase 1: Pay", "text": TICKED}),
    "the tool mark": lambda cli: tool("mark", tasks=["1.1"], status="completed"),
    "the tool apply": lambda cli: tool("apply", steps=[{"op": "done", "tasks": ["1.1"]}]),
}
each_way = pytest.mark.parametrize("tick", WAYS.values(), ids=WAYS)


@each_way
def test_a_failure_refuses_the_tick_and_a_pass_allows_it(gated, cli, tick):
    refusal = tick(cli)
    assert refusal["error"] == "unverified" and "cat: ok" in refusal["message"]
    assert refusal["results"][0]["exit"] == 1 and read(PATH) == PLAN
    Path("ok").touch()
    assert tick(cli)["changed"] and "[x] Task 1.1" in read(PATH) and runs() == ["1.1"] * 2


@each_way
def test_a_fresh_clone_runs_nothing(gated, cli, tick, project, monkeypatch):
    assert git("status", "--porcelain").stdout == ""
    git("clone", "-q", ".", "clone")
    monkeypatch.chdir("clone")
    Path("planctl.toml").write_text('verify = "echo project >> ran"\n')
    assert tick(cli)["changed"] and runs() == [] and not (project / "ran").exists()


@each_way
def test_a_changed_check_is_not_run(gated, cli, tick):
    Path("planctl.toml").write_text('verify = "echo project >> ran"\n')
    assert tick(cli)["error"] == "untrusted" and runs() == [] and read(PATH) == PLAN


def test_nothing_else_runs_a_check(gated, cli):
    for line in ("status", "show 1.1", "brief", "coverage", "lint", "report", "next", "diff", "hook session-start"):
        cli(line, stdin=b"{}")
    assert "would first run" in cli("done 1.1 --dry-run").err
    cli("apply - --dry-run", stdin=b'[{"op": "done", "tasks": "1.1"}]')
    assert tool("apply", steps=[{"op": "done", "tasks": ["1.1"]}], dry_run=True)["changed"] and read(PATH) == PLAN
    assert CHECK in tool("claim", owner="ann")["brief"]
    cli.script("block 1.1\nskip 1.1\nreopen 1.1")
    with planctl.edit() as editor:
        editor.apply([{"op": "done", "tasks": "1.1"}])
    assert "(no change)" in cli("done 1.1").out and runs() == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("cat ok", "true", "is new, and"),
        (f"  - Verify: `{CHECK}`\n", "", "is gone"),
        ("ok`", "ok` by hand", "is gone"),
        ("ok`\n", "ok`\n  - Verify: `touch ran`\n", "`touch ran` is new"),
        ("## Progress", "## Validation Commands\n\n- `touch ran`\n\n## Progress", "`touch ran` is new"),
        (f"Take card payments\n  - Verify: `{CHECK}`", "Take card payments later", "is gone"),
    ],
)
def test_new_changed_or_fewer_checks(gated, cli, old, new, said):
    change(old, new)
    assert said in cli("done 1.1", code=1).err and not Path("ran").exists()
    assert cli("done 1.1 --dry-run --json", code=1).json["error"] == "untrusted"


def test_a_batch_cannot_drop_or_bring_a_check(gated, cli):
    done = {"op": "done", "tasks": "1.1"}
    assert steps(cli, {"op": "edit", "task": "1.1", "remove_detail": "Verify"}, done)["error"] == "untrusted"
    added = {"op": "add", "title": "New", "verify": "echo new >> ran", "as": "n"}
    assert tool("apply", steps=[added, {"op": "done", "tasks": ["$n"]}])["error"] == "untrusted" and runs() == []


def test_a_task_is_followed_and_a_new_one_needs_only_the_projects(shop, cli):
    Path("planctl.toml").write_text('verify = "echo project >> ran"\n')
    Path("ok").touch()
    assert cli("verify --trust").out == f"1.1         {CHECK}\nevery task  echo project >> ran\nThe gate is on.\n"
    cli("add 'Open the till' --before 1.1")
    cli("renumber")
    cli("edit 1.2 --title 'Take card payments online'")
    cli("done 1.1")
    assert runs() == ["project"]
    cli("done 1.2 1.3")
    assert runs() == ["project", "1.1", "project"]
    Path("planctl.toml").unlink()
    cli("add Later")
    assert "is gone" in cli("done Later", code=1).err


def test_other_plans(gated, cli):
    Path("other.md").write_text("- [ ] Plain\n- [ ] Checked\n  - Verify: `echo other >> ran`\n")
    assert cli("done Plain -f other.md").out.startswith("[x] Plain (no check)\n")
    assert cli("done Checked -f other.md --json", code=1).json["error"] == "untrusted"
    cli("verify --trust -f other.md")
    cli("done Checked -f other.md")
    assert cli("done 1.1 --json", code=1).json["error"] == "unverified" and runs() == ["other", "1.1"]


def test_a_renamed_plan_keeps_its_checks(gated, cli):
    change(f"  - Verify: `{CHECK}`\n", "")
    PATH.rename("moved.md")
    assert "is gone" in cli("done 1.1 -f moved.md", code=1).err


def test_worktrees_share_the_gate(gated, cli, project, monkeypatch):
    git("worktree", "add", "-q", "tree")
    monkeypatch.chdir("tree")
    assert tool("mark", tasks=["1.1"], status="completed")["error"] == "unverified" and runs() == ["1.1"]
    assert cli("verify --untrust").out == "The gate is off.\n"
    monkeypatch.chdir(project)
    cli("done 1.1")
    assert runs() == [] and not planctl.untrust_checks()


def test_a_copied_folder_runs_nothing_until_it_is_trusted(gated, cli, project, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(shutil.copytree(project, tmp_path_factory.mktemp("copies") / "shop"))
    refused = cli("done 1.1 --json", code=1).json
    assert refused["error"] == "untrusted" and "copied or moved" in refused["message"] and runs() == []
    cli("verify --trust")
    assert cli("done 1.1 --json", code=1).json["error"] == "unverified" and runs() == ["1.1"]


def test_undo_brings_a_tick_back_but_a_revisions_tick_is_checked(gated, cli):
    change("[ ] Task 1.1", "[x] Task 1.1")
    git("commit", "-qam", "Pay")
    cli("reopen 1.1")
    assert cli("undo 1.1 --to HEAD --json", code=1).json["error"] == "unverified"
    cli("undo")
    assert "[x] Task 1.1" in read(PATH) and runs() == ["1.1"]


def test_outside_git(project, cli):
    PATH.write_text(PLAN)
    cli("verify --trust --dry-run")
    assert not cli("status --json").json["checks"]["gate"]
    assert planctl.trust_checks() == [("1.1", CHECK)] and [path.name for path in project.iterdir()] == ["PLAN.md"]
    assert tool("mark", tasks=["1.1"], status="completed")["error"] == "unverified"
    assert planctl.untrust_checks()
    cli("done 1.1")


@pytest.mark.parametrize("damage", ["", "[]", '{"plans": {"PLAN.md": 1}, "projects": {}}'])
def test_a_damaged_record_trusts_nothing(gated, cli, damage):
    Path(".git/planctl-trust.json").write_text(damage)
    assert cli("done 1.2 --json", code=1).json["error"] == "untrusted"
    cli("start 1.2")
    cli("verify --trust")
    cli("done 1.2")


def test_the_log_says_which_checks_passed(gated, cli):
    Path("ok").touch()
    found = cli("done 1.1 1.2 --note - --json", stdin=b"with tests").json
    assert [(check["ref"], check["outcome"]) for check in found["checks"]] == [("1.1", "passed"), ("1.2", "none")]
    assert [entry.text for entry in planctl.load().log[1:]] == [
        f"Completed Task 1.1 - Take card payments (with tests) (checks passed: `{CHECK}`)",
        "Completed Task 1.2 - Write the help (with tests)",
    ]


def test_passing_is_no_reason_for_a_tick_with_no_work(gated, cli):
    Path(".git/info/exclude").write_text("ok\nran\n")
    Path("ok").touch()
    cli("done 1.1")
    assert [(one["concern"], one["reason"]) for one in cli("diff --json").json["changes"]] == [("no-work", None)]


def test_no_verify(gated, cli):
    assert "needs --note" in cli("done 1.1 --no-verify", code=2).err
    step = {"op": "done", "tasks": ["1.1"], "no_verify": True, "note": "offline"}
    assert tool("apply", steps=[step])["error"] == "usage" and "no_verify" not in tools()["apply"].description
    assert tool("mark", tasks=["1.1"], status="completed", no_verify=True, note="offline")["error"] == "usage"
    assert steps(cli, step | {"tasks": "1.2"}, {"op": "done", "tasks": "1.1"})["error"] == "unverified"
    change("cat ok", "false")
    cli("done 1.1 --no-verify --note offline")
    assert planctl.load().log[-1].text.endswith("payments (offline) (not verified: --no-verify)") and runs() == ["1.1"]


@pytest.mark.parametrize(
    ("meanwhile", "error"),
    [("edit 1.1 --detail More", "changed"), ("block 1.1", "changed"), ("add First --before 1.1", None)],
)
def test_a_check_holds_no_lock_and_its_task_must_not_change(shop, cli, meanwhile, error):
    Path("check.sh").write_text(f"{shlex.join(PLANCTL)} {meanwhile} --lock-timeout 0\n")
    cli("edit 1.1 --verify 'sh check.sh'")
    cli("verify --trust")
    assert cli("done 1.1 --json", code=3 if error else 0).json.get("error") == error
    assert ("[x] Task 1.1" in read(PATH), "First" in read(PATH)) == (not error, not error)


def test_a_timeout_or_a_cancellation_writes_nothing(shop, cli):
    change(CHECK, "touch ran; sleep 60")
    cli("verify --trust")
    before = read(PATH)

    def cancel():
        if Path("ran").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tool("mark", cancel, tasks=["1.1"], status="completed")
    assert "timed out" in cli("done 1.1 --timeout 0.1", code=1).err
    assert "timed out" in cli("apply - --timeout 0.1", stdin=b'[{"op": "done", "tasks": "1.1"}]', code=1).err
    assert read(PATH) == before


@pytest.mark.parametrize(
    "text",
    [
        "### Task 1: Pay\n\nVerify: `cat ok`\n\n### Task 2: Ship\n",
        "- ⬜ Pay\n  - Verify: `cat ok`\n- ✅ Ship\n",
        "| # | Task | Verify | Status |\n|---|---|---|---|\n| 1 | Pay | `cat ok` | Pending |\n| 2 | Ship | | Done |\n",
        "- [ ] Ship\n\n## Success Criteria\n\n- [ ] Pay\n  - Verify: `cat ok`\n",
    ],
)
def test_other_forms_of_task_and_criteria(shop, cli, text):
    PATH.write_text(f"# Shop\n\n{text}")
    assert "cat ok" in cli("verify --trust").out
    assert cli("done Pay --json", code=1).json["error"] == "unverified"
    Path("ok").touch()
    cli("done Pay")
    assert "1 check passed" in cli("verify").out
