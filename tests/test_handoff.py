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
    assert (resumed.state, bool(resumed.stale), (project / SAVED).exists()) == (saved, bool(stale), False)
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
