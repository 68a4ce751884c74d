"""`planctl history`, and a plan's counts over time."""

import subprocess
from pathlib import Path

import pytest
from repositories import DIG, PLAN, SOW, WATER, brief, commit, garden, ticked, write
from support import git
from terminal import run_on_terminal

import planctl
from planctl.changes import plan_sets
from planctl.changes.history import timelines

OLD, NEW = "specs/a/tasks.md", "specs/b/tasks.md"


@pytest.fixture
def history(cli):
    return lambda words="": [(e["subject"], *brief(e["changes"])) for e in cli(f"history --json {words}").json]


def test_entries_are_newest_first_after_what_is_not_committed(cli):
    first = commit({PLAN: garden(DIG, SOW)}, "Plan", "2026-03-01T09:00:00+01:00")
    commit({PLAN: garden(DIG, SOW, log=["Rain"]), "dig.py": ""}, "No task")
    commit({PLAN: garden(DIG)}, "Trim\n\nPlan-Reason: too late")
    write({PLAN: garden(DIG, WATER)})
    pending, trim, plan = cli("history --json").json
    assert (pending["commit"], brief(pending["changes"])) == (None, ["added 1.3"])
    assert [(change["concern"], change["reason"]) for change in trim["changes"]] == [("dropped", "too late")]
    assert brief(plan.pop("changes")) == ["added 1.1", "added 1.2"]
    assert plan == {"commit": first, "author": "Test", "time": "2026-03-01T09:00:00+01:00", "subject": "Plan"}


def test_since_a_date_or_a_revision(cli, history):
    commit({PLAN: garden(DIG)}, "One", "2026-03-01T23:00:00Z")
    commit({PLAN: garden(DIG, SOW)}, "Two", "2026-03-02T00:00:01Z")
    commit({PLAN: garden(DIG, SOW, WATER)}, "Three")
    assert history("--since 2026-03-02") == history("--since HEAD~2") == [("Three", "added 1.3"), ("Two", "added 1.2")]
    assert history("--since '2 hours ago'") == [("Three", "added 1.3")]
    assert history("--since HEAD") == []
    for wrong in ("soon", "--all", "2026-13-45"):
        assert cli(f"history --json --since={wrong}", code=2).json["error"] == "bad_revision"


def test_a_task_is_followed_through_renumbering_rewording_and_renames(cli, history):
    commit({OLD: "- [ ] T001 Dig\n- [ ] T002 Sow beans\n- [ ] T003 Hoe\n"}, "Plan")
    commit({OLD: "- [ ] T001 Sow beans\n- [ ] T002 Hoe\n"}, "Renumber")
    commit({OLD: None, NEW: "- [ ] T001 Sow broad beans\n- [ ] T002 Hoe\n"}, "Rename")
    commit({NEW: "- [ ] T001 Sow broad beans\n"}, "Drop")
    assert history("T001") == [("Rename", "title T001"), ("Renumber", "renumbered T001"), ("Plan", "added T002")]
    gone = [("Drop", "removed T002 dropped"), ("Renumber", "renumbered T002"), ("Plan", "added T003")]
    assert history("T002") == history("Hoe") == history("Hoe --all") == gone
    assert history("Dig") == [("Renumber", "removed T001 dropped"), ("Plan", "added T001")]
    assert cli("history --json T009", code=2).json["error"] == "no_match"


def test_a_task_that_was_put_back_is_one_and_an_id_that_was_reused_is_not(history):
    for message, tasks in enumerate([["[ ] Task 1.2: Sow peas"], [], [SOW], [], [SOW]]):
        commit({PLAN: garden(DIG, *tasks)}, str(message))
    assert history("1.2") == [("4", "added 1.2"), ("3", "removed 1.2 dropped"), ("2", "added 1.2")]


def test_all_covers_every_plan(cli, history):
    commit({OLD: "- [ ] T001 Hoe\n"}, "Spec")
    commit({PLAN: garden(DIG), OLD: None}, "Plan")
    assert history() == [("Plan", "added 1.1")]
    assert history("--all") == [("Plan", "added 1.1", "removed T001 dropped"), ("Spec", "added T001")]
    assert history("--plan a") == history(f"-f {OLD}") == [("Plan", "removed T001 dropped"), ("Spec", "added T001")]
    assert cli("history --json -f none.md", code=2).json["error"] == "no_plan"


@pytest.mark.parametrize(
    ("merged", "own"),
    [
        ([ticked(DIG), ticked(SOW), WATER], None),
        ([ticked(DIG), ticked(SOW), ticked(WATER)], "status 1.3"),
        ([ticked(DIG), WATER], "removed 1.2 dropped"),
        ([ticked(DIG), ticked(SOW)], "removed 1.3 dropped"),
    ],
)
def test_a_merge_has_only_the_changes_that_it_made(history, merged, own):
    commit({PLAN: garden(DIG, SOW, "[x] 1.9 Buy")}, "Plan")
    git("switch", "-qc", "side")
    commit({PLAN: garden(DIG, ticked(SOW), WATER), "sow.py": ""}, "Side")
    git("switch", "-q", "main")
    commit({PLAN: garden(ticked(DIG), SOW, "[x] 1.9 Buy"), "dig.py": ""}, "Main")
    git("merge", "--no-commit", "side", check=False)
    commit({PLAN: garden(*merged)}, "Merge")
    found = {subject: changes for subject, *changes in history()}
    assert found.pop("Merge", [None]) == [own]
    assert found["Main"] == ["status 1.1"]
    assert sorted(found["Side"]) == ["added 1.3", "removed 1.9", "status 1.2"]
    assert [entry[0] for entry in history("1.1")] == ["Main", "Plan"]


def test_a_version_that_cannot_be_read_is_named(cli):
    broken = commit({PLAN: b"\0"})
    commit({PLAN: garden(DIG)})
    assert f"{broken[:8]}:{PLAN}: " in cli("history", code=2).err


def long_history(count):
    """Made by one process."""
    git("init", "-q", "-b", "main")
    texts = (garden(*(f"[{' x'[n < at]}] Job {n}" for n in range(count))) for at in range(count))
    head = "commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n"
    git("fast-import", input="".join(f"{head}M 644 inline {PLAN}\ndata {len(text)}\n{text}\n" for text in texts))
    git("checkout", "-q", "main", ".")


def test_each_version_is_parsed_once_by_a_fixed_number_of_processes(project, monkeypatch):
    long_history(60)
    parsed, started, parse, start = [], [], plan_sets.parse_plan, subprocess.Popen
    monkeypatch.setattr(plan_sets, "parse_plan", lambda text, *rest: parsed.append(text) or parse(text, *rest))
    monkeypatch.setattr(subprocess, "Popen", lambda words, **rest: started.append(words) or start(words, **rest))
    assert len(planctl.history()) == 60
    assert len(parsed) == len(set(parsed))
    assert len(started) < 10 and sum("log" in words or "cat-file" in words for words in started) == 2


def test_progress_shows_only_on_a_terminal(cli):
    long_history(60)
    assert "30/60\r" in run_on_terminal(["history", "Job 0"])[1]
    assert cli("history").err == ""


def test_counts_over_time_follow_renames(project):
    first = commit({OLD: "- [ ] T001 Dig\n"}, time="2026-03-01T09:00:00Z")
    commit({"dig.py": ""})
    second = commit({OLD: None, NEW: "- [x] T001 Dig\n- [ ] T002 Sow\n"})
    write({NEW: "- [x] T001 Dig\n- [-] T002 Sow\n"})
    points = timelines([Path(NEW)])[0].counts
    assert [(p.commit, p.counts.done, p.counts.total) for p in points] == [(first, 0, 1), (second, 1, 2), (None, 2, 2)]
    assert points[0].time.isoformat() == "2026-03-01T09:00:00+00:00"


@pytest.mark.parametrize("name", ["1.2", "Sow broad beans", "Sow broad beans early", "1.7"])
def test_any_former_name_gives_the_whole_history(project, name):
    commit({PLAN: garden(DIG, SOW)})
    commit({PLAN: garden(DIG, "[ ] Task 1.7: Sow broad beans")})
    commit({PLAN: garden(ticked(DIG), "[ ] Task 1.7: Sow broad beans early")})
    commit({PLAN: None, "TODO.md": garden(ticked(DIG), "[ ] Task 1.7: Sow broad beans early")})
    write({"TODO.md": garden(ticked(DIG))})
    found = [brief(entry.changes) for entry in planctl.history(name, path="TODO.md")]
    assert found == [["removed 1.7 dropped"], ["title 1.7"], ["renumbered 1.7"], ["added 1.2"]]
