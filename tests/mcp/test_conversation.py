"""What the server does with what earlier calls told it."""

from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, commit, garden, write
from support import git, read
from test_mcp import agent, connected  # noqa: F401

from planctl.mcp.server import server_for

RYE, OAT = "specs/001-rye/tasks.md", "specs/002-oat/tasks.md"
PLANS = {RYE: "- [ ] T001 Mill\n- [ ] T002 Bake\n", OAT: "- [ ] T001 Roll\n"}


@pytest.fixture
def call(agent):  # noqa: F811
    return agent


def test_mark_returns_the_next_task_and_the_counts(call):
    write({PLAN: garden(DIG, SOW)})
    result = call("mark", tasks=["1.1"], status="completed")
    assert result["next"]["ref"] == "1.2" and result["counts"] == call("status")["counts"]
    assert call("mark", tasks=["1.2"], status="completed")["next"] is None


@pytest.mark.parametrize("marker", [" ", "~"])
def test_a_parent_is_offered_for_closing(call, marker):
    write({PLAN: garden(DIG, f"[{marker}] Task 1.2: Sow\n  - [ ] Task 1.2.1: Soak\n  - [ ] Task 1.2.2: Drill")})
    assert "advice" not in call("mark", tasks=["1.2.1"], status="completed")
    result = call("mark", tasks=["1.2.2"], status="completed")
    assert result["next"]["ref"] == "1.2" and "1.2" in result["advice"]


@pytest.mark.parametrize("status", ["completed", "skipped"])
def test_mark_without_an_owner_finishes_only_its_own_claims(call, cli, status):
    write({PLAN: garden(DIG, SOW, "[ ] Task 1.3: Hoe", "[ ] Task 1.4: Reap")})
    cli("claim --owner bob")
    call("claim", owner="ann")
    assert "say so with `owner`" in call.fails("mark", tasks=["1.1"], status=status)
    call("mark", tasks=["1.2"], status=status)
    call("mark", tasks=["1.3"], status=status)
    call("mark", tasks=["1.1"], status=status, owner="bob")


@pytest.mark.parametrize("op", ["done", "skip"])
def test_nor_does_a_step_without_an_owner_finish_anothers_task(call, cli, op):
    write({PLAN: garden(DIG, SOW)})
    cli("claim --owner bob")
    assert "say so with `owner`" in call.fails("apply", steps=[{"op": op, "tasks": ["1.1"]}])
    call("apply", steps=[{"op": "claim", "owner": "ann"}, {"op": op, "tasks": ["1.2"]}])
    call("apply", steps=[{"op": op, "tasks": ["1.1"], "force": True}])
    assert cli("check").code == 0


def test_among_several_plans_the_one_that_was_named_is_meant(call):
    commit(PLANS)
    assert call.fails("status").startswith("several_plans")
    call("claim", plan="001-rye", owner="ann")
    call("status", plan="002-oat")
    assert call("mark", tasks=["T001"], status="completed")["path"] == RYE and "[ ]" in read(Path(OAT))
    assert len(call("plans")["result"]) == 2
    call("claim", plan="002-oat", owner="ann")
    assert call.fails("mark", tasks=["T001"], status="completed").startswith("several_plans")


@pytest.mark.parametrize("save", [commit, write])
def test_a_claim_can_choose_its_plan(call, cli, save):
    save(PLANS | {PLAN: garden(DIG)})
    call("claim", plan=OAT, owner="ann")
    assert call("status")["next"]["ref"] == "1.1"
    call("claim", plan=RYE, owner="ann", use=True)
    assert call("mark", tasks=["T001"], status="completed")["next"]["title"] == "Bake"
    assert ("Bake" in cli("next").out) == (save is commit)


def test_a_call_that_names_a_worktree_works_there(project):
    commit({PLAN: garden(DIG, SOW)})
    git("worktree", "add", "-q", tree := project / ".claude/worktrees/one")
    with connected(server_for(Path())) as call:
        call("mark", plan=str(tree), tasks=["1.1"], status="skipped")
        call("claim", plan=str(tree / PLAN), owner="ann")
        assert call("diff", plan=str(tree))["concerns"] == 1 and call("diff")["changes"] == []
    assert read(Path(PLAN)) == garden(DIG, SOW) and "owner:ann" in read(tree / PLAN)
