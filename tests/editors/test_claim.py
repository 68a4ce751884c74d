import json
from contextlib import suppress

import pytest
from support import in_parallel, numbered_plan, process, read

import planctl


def test_parallel_claims_get_different_tasks(plan):
    plan.write_text(numbered_plan(20))
    results = in_parallel(lambda n: process("claim", "--owner", f"agent-{n}", "--json"), range(16))
    assert len({json.loads(result.stdout)["id"] for result in results}) == 16


def test_workers_finish_a_plan_in_a_valid_order(plan):
    plan.write_text(numbered_plan(60, lambda n: f" [depends:1.{n // 2}]" * (n > 1)))

    def work(name):
        finished = []
        while not planctl.load(plan).complete:
            task = None
            with suppress(planctl.PlanError), planctl.edit(plan) as editor:
                task = editor.claim(name)
            if task:
                with planctl.edit(plan) as editor:
                    finished += editor.mark(task.id, "completed")
        return finished

    assert sum(map(len, in_parallel(work, map(str, range(8))))) == 60
    order = [int(entry.text.split()[-1]) for entry in planctl.load(plan).log]
    assert sorted(order) == list(range(1, 61))
    assert all(order.index(n // 2) < order.index(n) for n in range(2, 61))


def test_a_task_and_its_subtasks_have_one_owner(cli, plan):
    plan.write_text("- [ ] 1.1 a\n  - [ ] 1.1.1 b\n- [ ] 1.2 c\n")
    assert [cli("claim --json --owner", *words).json["id"] for words in (["one", "1.1"], ["two"])] == ["1.1", "1.2"]
    cli("done 1.1")
    cli("claim --owner two", code=1)
    assert "Assigned: Task 1.1.1: b (held by one)" in cli("status").out
    assert cli("claim --json --owner one").json["id"] == "1.1.1"


def test_a_held_task_changes_hands_only_on_purpose(cli, plan):
    for line in ("claim 2.3 --owner two", "release 2.3 --owner two", "edit 2.3 --tag owner:two"):
        assert cli(line, "--json", code=1).json["error"] == "held"
    cli("claim 2.3 --owner two --steal-after 1d", code=1)
    cli("done 2.2 2.4")
    stolen = cli("claim --owner two --steal-after 12h --json").json
    assert (stolen["id"], stolen["tags"]) == ("2.3", {"owner": "two", "claimed": "2026-03-04T10:30:00Z"})
    assert cli("claim 2.3 --owner three --force --json").json["tags"]["owner"] == "three"
    cli("release 2.3")
    assert "- [ ] Task 2.3: Add same-day pick-up\n" in plan.read_text()


def test_filters_and_bad_owners(cli, plan):
    assert cli("claim --owner one --phase 3 --tag parallel:A --json").json["id"] == "3.2"
    cli("claim --owner one --phase 3", code=1)
    cli("claim --owner 'x] [depends:1'", code=2)


def test_status_gives_each_claims_age_and_each_blockers_reason(cli, project):
    (project / "PLAN.md").write_text(
        "- [ ] 1.1 Mix (by hand)\n- [!] 1.2 Bake\n  - **Reason**: no gas\n- [!] 1.3 Sell\n"
    )
    cli("claim --owner ann --now 2026-03-01T10:00Z")
    for line in ("block 1.1 --note wet", "start 1.1", "block 1.1 --note 'no flour (rye)'"):
        cli(line)
    status = cli("status --json").json
    assert [task["reason"] for task in status["blocked"]] == ["no flour (rye)", "no gas", None]
    assert status["claims"][0]["age_seconds"] == 3 * 86400 + 1800
    assert "(held by ann), claimed 3d ago: no flour (rye)" in cli("status").out


@pytest.mark.parametrize("first", ["", "start 01-01", "block 01-01"])
def test_a_claim_in_a_roadmap_needs_no_status_tag(cli, project, first):
    text = "# Roadmap\n\n### Phase 1: Oven\n\n- [ ] 01-01-PLAN.md — Bake\n"
    (project / ".planning").mkdir()
    (path := project / ".planning/ROADMAP.md").write_text(text)
    cli.script(f"{first}\nclaim 01-01 --owner ann --force --now 2026-03-04T08:00Z".strip())
    assert read(path) == text.replace("Bake", "Bake [owner:ann] [claimed:2026-03-04T08:00:00Z]")
    assert planctl.load().tasks[0].status == "in_progress"
    cli("release 01-01")
    assert read(path) == text


@pytest.mark.parametrize(
    ("line", "is_told"),
    [
        ("block 2.2 'no keys for v2'", True),
        ("skip 2.2 not needed", True),
        ("done 2.2 9.9", False),
        ("block nope", False),
    ],
)
def test_a_reason_in_place_of_a_task_points_to_the_note(cli, plan, line, is_told):
    assert ("--note" in cli(line, code=2).err) == is_told


def test_a_forced_claim_leaves_finished_tasks_their_owner():
    editor = planctl.PlanEditor("- [ ] 1.1 a\n  - [x] 1.1.1 b [owner:ann]\n  - [ ] 1.1.2 c\n")
    editor.claim("bob", "1.1.2", force=True)
    assert [task.tags.get("owner") for task in editor.plan.tasks] == [None, "ann", "bob"]
