"""Promoting phases and several tasks, and repeating a promotion that was interrupted."""

import re
from datetime import timedelta

import pytest
from support import NOW, files_under, read

import planctl
from planctl.state import work as workflow


def write_log(work, state, *tasks, parked=""):
    log = "".join(f"\n### [LOG-{n:03}] - [EXEC] - Step {n} - Task: {task}\n" for n, task in enumerate(tasks, 1))
    blocks = f"<current_state>\n{state}\n</current_state>\n<parked_tasks>{parked}</parked_tasks>"
    work.write_text(f"## Current Understanding\n{blocks}\n\n## Session Log\n{log}")


def promoted(project):
    return [entry for path in sorted(project.glob("HISTORY/*")) for entry in planctl.load_work(path).entries]


def links(project):
    return sorted(re.findall(r"\[log\]\((.*?)\)", read(project / "HISTORY.md")))


def interrupt(tasks):
    with pytest.raises(ZeroDivisionError):
        workflow.promote(tasks, show=lambda promotion: 1 / 0, now=NOW)


@pytest.mark.parametrize(
    ("state", "tasks", "flags", "label", "numbers"),
    [
        ("", ["PHASE-001", "PHASE-010", "T-1", "Phase 1.2", "phase-001"], "--phase 1", "phase-001", [1, 5]),
        ("", ["T-1", "T-1, PHASE-002", "T-2", "T-1, PHASE-003"], "--phase phase-2", "PHASE-002", [1, 2]),
        ("", ["T-1\n**Phase:** 2 - Tills", "T-2\n**Phase:** 3", "T-1"], "--phase 2", "Phase 2", [1, 3]),
        ("", ["T-1\n\n## Phase 2: Tills", "T-2\n\n## Phase 3", "T-3"], "--phase 2", "Phase 2", [2]),
        ("Phase: PHASE-002", ["T-0", "PHASE-001", "T-1", "T-9", "T-2"], "--phase 2", "PHASE-002", [3, 5]),
        ("PHASE-002\nTask: T-10", ["T-1", "PHASE-002", "T-10"], "--phase 2", "PHASE-002", [2, 3]),
        ("", ["PHASE-001", "T-1", "T-2"], "--phase 1 --task T-2", "PHASE-001", [1, 3]),
        ("", ["T-1", "T-10", "T-2", "T-1, T-2"], "--task T-2 --task T-1", "T-2, T-1", [1, 3, 4]),
    ],
)
def test_what_a_promotion_takes(cli, work, project, state, tasks, flags, label, numbers):
    write_log(work, state, *tasks, parked="T-9")
    result = cli(f"work promote --json {flags}").json
    assert (result["task"], result["entries"]) == (label, [f"LOG-{n:03}" for n in numbers])
    assert [entry.id for entry in promoted(project)] == result["entries"]
    assert len(planctl.load_work().entries) == len(tasks) - len(numbers)
    assert links(project) == [result["path"]]
    cli(f"work promote {flags}", code=2)


def test_a_phase_is_recorded_under_its_name(work, project):
    write_log(work, "Phase: PHASE-001 (Ordering) - 2/2 tasks complete", "T-1", "T-2")
    assert workflow.promote(phase=1).pull_request.startswith("# PHASE-001: Ordering\n")
    assert "| PHASE-001 | Ordering |" in read(project / "HISTORY.md")


@pytest.mark.parametrize(
    ("flags", "message"),
    [("", "--phase"), ("--phase 2", "names PHASE-001"), ("--task T-1 --task T-2", 'task "T-2"')],
)
def test_a_wrong_choice_moves_nothing(cli, work, project, flags, message):
    write_log(work, "PHASE-001", "T-1")
    before = files_under(project)
    assert message in cli(f"work promote {flags}", code=2).err
    assert files_under(project) == before


@pytest.mark.parametrize("history", ["table", "headings", "not yet written"])
@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("Less to audit.\n", "Less to audit.\n\n### [LOG-004] - [EXEC] - More - Task: SHOP-002\n", [2, 3, 4]),
        ("Less to audit.", "Cheaper.", [2, 3]),
        ("- Hosted payment page - Task", "- Their page - Task", [2, 3]),
        ("page - Task: SHOP-002\n**Timestamp:** 2026-03-02 15:30", "form - Task: SHOP-002", [2, 3]),
        ("page - Task: SHOP-002", "page - Task: SHOP-003", [2]),
        ("### [LOG-003] - [DECISION+EXEC] - Hosted payment page - Task: SHOP-002", "## Notes", [3, 2]),
    ],
)
def test_a_repeat_after_an_edit_leaves_one_copy(work, project, history, old, new, ids):
    if history == "headings":
        (project / "HISTORY.md").write_text("# History\n")
    interrupt("SHOP-002")
    if history == "not yet written":
        (project / "HISTORY.md").unlink()
    work.write_text(read(work).replace(old, new))
    going = planctl.load_work().find(task="SHOP-002")
    copy = workflow.promote("SHOP-002", now=NOW + timedelta(days=1)).path
    assert [entry.id for entry in promoted(project)] == [f"LOG-{n:03}" for n in ids]
    assert all(entry.node.text in read(copy) for entry in going)
    assert "Less to audit." in read(copy) + read(work)
    assert links(project) == [str(copy)]
    assert f"| {len(ids)} entr" in read(project / "HISTORY.md").replace("**Outcome:**", "|")


def test_a_repeat_keeps_what_was_added_to_the_copy(work, project):
    interrupt("SHOP-002")
    (copy,) = project.glob("HISTORY/*")
    copy.write_text(read(copy) + "Merged on Friday.\n")
    interrupt("SHOP-002")
    workflow.promote("SHOP-002")
    assert read(copy).count("\n> Merged on Friday.\n") == 1 and len(promoted(project)) == 2


@pytest.mark.parametrize("history", ["", "# History\n\n## OLD-1: Signs\nPainted.\n\n---\n*Footer.*\n"])
@pytest.mark.parametrize(
    ("first", "then", "count"),
    [(["SHOP-001", "SHOP-002"], ["SHOP-001"], 1), (["SHOP-001"], ["SHOP-002", "SHOP-001"], 3)],
)
def test_a_repeat_with_other_tasks_replaces_the_copy(work, project, history, first, then, count):
    (project / "HISTORY.md").write_text(history)
    interrupt(first)
    copy = workflow.promote(then).path
    assert (len(promoted(project)), len(planctl.load_work().entries)) == (count, 3 - count)
    assert links(project) == [str(copy)] and "Earlier wording" not in read(copy)


@pytest.mark.parametrize(
    "second",
    ["Ran tests - Task: T-1\n**Timestamp:** 2026-03-02 09:00", "Other - Task: T-1", "Other - Task: T-10"],
)
def test_an_id_that_is_used_again_is_another_entry(work, project, second):
    for entry in ("Ran tests - Task: T-1\n**Timestamp:** 2026-03-01 09:00", second):
        work.write_text(f"### [LOG-001] - [EXEC] - {entry}\n")
        workflow.promote(planctl.load_work().entries[0].task, now=NOW)
    assert len(promoted(project)) == len(links(project)) == 2


def test_another_tasks_file_is_not_taken_for_the_copy(work, project):
    write_log(work, "", "T-1, T-10")
    interrupt("T-10")
    assert workflow.promote("T-1", now=NOW).path.name == "2026-03-04-T-1.md"
    assert links(project) == ["HISTORY/2026-03-04-T-1.md"] and len(promoted(project)) == 1


def test_another_tasks_entry_with_the_same_id_is_not_an_edit(work, project):
    entry = "### [LOG-001] - [EXEC] - Done - Task: {}\n**Timestamp:** 2026-03-01 09:00\n\n"
    work.write_text(entry.format("T-1") + entry.format("T-10"))
    for task in ("T-1", "T-10"):
        workflow.promote(task)
    assert {entry.task for entry in promoted(project)} == {"T-1", "T-10"} and len(links(project)) == 2
