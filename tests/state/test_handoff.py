"""fresh and resume."""

import json
from importlib.resources import files

import jsonschema
import pytest
from support import files_under, numbered_plan
from terminal import run_on_terminal

import planctl
from planctl import state

SAVED = ".devloop/next-action.json"


def test_fresh_then_resume(cli, plan, golden):
    cli("fresh")
    cli.show(SAVED)
    assert planctl.load().log[-1].text == "Fresh start initiated - state saved to next-action.json"
    cli.script("fresh\nresume --keep\ndone 2.2\nresume\nresume\nfresh --notes 'Ink is ordered' --json")
    cli.script("fresh --force --dry-run\nfresh --dismiss\nfresh --dismiss")
    golden("fresh.txt", cli.transcript)


def test_edge_cases(cli, project, golden):
    cli("fresh", code=2)
    for text in (
        "# Empty\n",
        "# Done\n- [x] a\n- [-] b\n",
        "# Unstarted\n## Phase 1: Re-roll\n- [ ] Task 1.1: Re-use dough - twice\n```\n- [x] Task 0.1: Sample\n```\n",
        "# Moved on\n**Current Phase**: Phase 1\n## Phase 1\n- [x] 1.1 a\n  - [x] b\n## Phase 2\n- [~] 2.1 c\n",
    ):
        (project / "PLAN.md").write_text(text)
        cli("fresh --force --json", code=None)
    (project / "PLAN.md").write_text(numbered_plan(500))
    cli("fresh --force")
    golden("fresh-edges.txt", cli.transcript)


@pytest.mark.parametrize("place", [".devloop/plan.md", "docs/PLAN.md", "PLAN.md"])
def test_state_matches_its_schema_wherever_the_plan_is(project, place):
    (project / place).parent.mkdir(exist_ok=True)
    (project / place).write_text(f"**Current Phase**: {'long ' * 90}\n\n- [x] {'title ' * 90}\n- [ ] b\n")
    state.fresh()
    saved = json.loads((project / SAVED).read_text())
    jsonschema.validate(saved, json.loads(files("planctl.schemas").joinpath("next-action.schema.json").read_text()))
    assert len(saved) == 10


def test_the_overwrite_prompt(plan, project):
    (project / SAVED).write_text('{"task": "older state"}')
    code, screen = run_on_terminal(["fresh"], "s\nwhat\nk\n")
    assert (code, screen.count("[o]verwrite"), "older state" in screen) == (1, 3, True)
    assert "older state" in (project / SAVED).read_text()
    assert run_on_terminal(["fresh"], "o\n")[0] == 0
    assert "fresh_start" in (project / SAVED).read_text()


@pytest.mark.parametrize(
    ("saved", "stale"),
    [
        ({"task": "Task 2.2: Take card payments", "phase": "2", "notes": "n", "saved_at": "2026-03-03"}, ""),
        ({"task": "2.3"}, ""),
        ({"task": "Tidy up"}, ""),
        ({"task": "Task 1.1: List the loaves"}, "is now completed"),
        ({"task": "Task 7.7: Gone"}, "no longer in the plan"),
        ({"plan": "Other", "next_pending": None}, 'for the plan "Other"'),
        ({"next_pending": "Task 2.4: Send receipts"}, "next pending task is now Task 2.2"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_resume_reads_both_schemas_and_names_stale_state(plan, project, saved, stale, encoding):
    (project / SAVED).write_text(json.dumps(saved), encoding)
    (project / SAVED).chmod(0o444)
    resumed = state.resume()
    assert (resumed.state, bool(resumed.stale), (project / SAVED).exists()) == (
        saved,
        bool(stale),
        "Other" in str(saved),
    )
    assert stale in resumed.message


@pytest.mark.parametrize("damage", ['{"task": ', "[]", "{}", ""])
def test_damaged_state_is_reported_and_kept(cli, plan, project, damage):
    (project / SAVED).write_text(damage)
    before = files_under(project)
    assert cli("resume --json", code=2).json["error"] == "bad_json"
    cli("fresh", code=1)
    assert files_under(project) == before


def test_state_is_kept_if_it_could_not_be_shown(plan, project):
    state.fresh()
    with pytest.raises(ZeroDivisionError):
        state.resume(show=lambda resumed: 1 / 0)
    assert (project / SAVED).exists()


@pytest.mark.parametrize("title", ["# Other", "# Devloop Plan: Bakery orders", ""])
@pytest.mark.parametrize("saved", [None, '{"task": "Task 2.2: Take card payments", "saved_at": "2026-03-04"}'])
def test_another_plans_state_is_kept(cli, plan, project, title, saved):
    (project / "other.md").write_text(f"{title}\n\n- [ ] Task 2.2: Sweep\n")
    state = plan.with_name("next-action.json")
    cli("fresh")
    state.write_text(saved or state.read_text())
    assert "is kept, as it was saved for" in cli("resume -f other.md").out and state.exists()
    assert cli("resume --json").json["found"] and not state.exists()


def test_a_plan_elsewhere_resumes_its_own_state(cli, plan, project):
    (project / "other.md").write_text("- [ ] Sweep\n")
    cli("fresh -f other.md")
    assert "is kept" in cli("resume").out
    assert cli("resume -f other.md --json").json["found"] and not plan.with_name("next-action.json").exists()


def test_fresh_has_the_tip_and_both_names_of_the_command(cli, plan):
    shown = cli("fresh").out
    assert "**Tip**" in shown
    for text in (shown, cli("hook session-start").out):
        assert "/devloop:run" in text and "/devloop:continue" in text


def test_devloops_scripts_find_the_phases_of_a_new_plan(cli, project):
    cli.script("init Shop\nphase add Dough\nadd Mix\nphase add Oven")
    lines = (project / ".devloop" / "plan.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("## Phase")] == ["## Phase 1: Dough", "## Phase 2: Oven"]


EPIC = """# Epic: Shop

## Phase Details

### Phase 1: Dough
- [ ] Task 1.1: Mix
### Phase 2: Oven
- [ ] Task 2.1: Bake [depends:1.1]
### Phase 3: Sell
- [ ] Task 3.1: Open
"""
PROMOTED = "# Devloop Plan: Phase 2 -- Oven\n\n**Epic**: .devloop/epic.json\n\n## Phase 2: Oven\n\n"


def test_one_phase_of_an_epic(cli, plan):
    def statuses(*words):
        phases = [{"number": number, "status": word} for number, word in enumerate(words, 1)]
        plan.with_name("epic.json").write_text(json.dumps({"title": "Shop", "phases": phases}))

    plan.with_name("epic.md").write_text(EPIC)
    plan.write_text(f"{PROMOTED}- [ ] Task 2.1: Bake [depends:1.1,phase:1]\n")
    statuses("pending", "in_progress", "pending")
    assert "1.1 (in an unfinished phase of the epic)" in cli("next", code=1).err and cli("lint").out == ""
    statuses("complete", "in_progress", "pending")
    assert cli("next --json").json["id"] == "2.1"
    assert cli("done 2.1 --strict").err == ""
    cli("check")  # devloop promotes the next phase only if this passes
    for text in (cli("hook session-start").out, cli("status").out, cli("fresh", code=1).err):
        assert "1 of its 3 phases to go" in text and "the plan is complete" not in text
    statuses("complete", "in_progress", "complete")
    assert "the plan is complete" in cli("status").out


def test_each_owner_has_a_handoff_but_only_by_the_flag(cli, plan, monkeypatch):
    monkeypatch.setenv("PLANCTL_OWNER", "ann")
    for line in ("--notes shared", "--owner ann --notes hers", "--owner '../b b' --notes his"):
        cli(f"fresh {line}")
    names = sorted(path.name for path in plan.parent.glob("*.json"))
    assert names == ["next-action...%2Fb%20b.json", "next-action.ann.json", "next-action.json"]
    assert [cli(f"resume --json {flag}").json["state"]["notes"] for flag in ("--owner ann", "")] == ["hers", "shared"]
    assert cli("fresh --dismiss --owner '../b b' --json").json["dismissed"]
