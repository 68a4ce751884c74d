"""archive and restore."""

from itertools import permutations

import pytest
from support import files_under, fixture, read

import planctl
from planctl.editors.session import PlanSession

DEVLOOP_ARCHIVE = """# Archived Plan: Devloop Plan: {name} - Phase 1

**Archived**: {day}
**Original Plan**: Devloop Plan: {name}

---

### Phase 1: Flour

- [x] Task 1.1: Order flour

---

## Progress Log (Phase 1)

- 2026-03-01: Ordered
"""
LATER = "# Shop\n\n**Created**: 2026-03-01\n\n## Tasks\n\n### Phase 2: Mix\n\n- [ ] Task 2.1: Mix [depends:1.1]\n"


def without_log(plan):
    return [line for line in read(plan).splitlines() if "Archived" not in line and "Restored" not in line]


def test_phase_and_plan(cli, plan, project, golden):
    cli.script("archive --phase 2\narchive --dry-run\narchive\narchive\nlint\narchive restore\narchive restore")
    assert without_log(plan) == fixture("plans/bakery.md").splitlines()
    before = plan.read_bytes()
    cli("archive --force")
    cli.show(plan.relative_to(project))
    (archived,) = (project / ".devloop" / "archive").iterdir()
    head = b"---\narchived_at: 2026-03-04T10:30:00Z\noriginal_path: .devloop/plan.md\n"
    head += b"tasks_completed: 3\ntasks_total: 10\n"
    assert (archived.name, archived.read_bytes()) == ("2026-03-04-bakery-orders.md", head + b"---\n\n" + before)
    cli.script("archive\nlint\narchive restore")
    assert files_under(project) == {".devloop/plan.md": before}
    golden("archive.txt", cli.transcript)


@pytest.mark.parametrize("order", ["123", "321", "213", "132"])
def test_phases_go_back_to_their_places(cli, plan, order):
    for phase in "231":
        cli("archive --force --phase", phase)
    for phase in order:
        cli("archive restore --phase", phase)
    assert without_log(plan) == fixture("plans/bakery.md").splitlines()


def test_archived_tasks_resolve_and_keep_their_numbers(cli, plan):
    cli("archive --force --phase 3")
    cli("archive --force --phase 2")
    assert cli("phase add More --json").json["number"] == "4"
    assert cli("add Next --depends 3.1 --json").json["id"] == "4.1"
    assert cli("next --json").json["id"] == "4.1"
    cli("section set 'Progress Log' ''")
    assert cli("next --json").json["id"] == "4.1"


def test_an_earlier_plan_of_the_same_name_satisfies_nothing(cli, project):
    for line in ("init Shop", "phase add A", "add a", "done 1.1", "archive --phase 1", "archive --force", "init Shop"):
        cli(line)
    cli("section set Tasks '- [ ] Task 2.1: b [depends:1.1]'")
    assert "found nowhere" in cli("next", code=1).err
    assert cli("archive restore --json", code=1).json["error"] == "exists"
    cli("archive --force")
    assert len(list(project.glob(".devloop/archive/2026-03-04-shop*.md"))) == 2


@pytest.mark.parametrize(
    ("name", "day", "ready"),
    [("Shop", "2026-03-02", True), ("Cafe", "2026-03-02", False), ("Shop", "2025-01-01", False)],
)
def test_devloops_own_archives(cli, plan, name, day, ready):
    plan.write_text(LATER)
    archived = plan.parent / "archive" / "shop_phase_1.md"
    archived.parent.mkdir()
    archived.write_text(DEVLOOP_ARCHIVE.format(name=name, day=day))
    assert bool(planctl.load(plan).next_task) == ready
    cli("archive restore", code=0 if ready else 1)
    assert [task.id for task in planctl.load(plan).tasks] == ["1.1", "2.1"][not ready :]
    assert archived.exists()  # it holds log entries that were not restored
    cli("archive restore", code=1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_round_trip_keeps_the_bytes(cli, plan, encoding):
    data = fixture("plans/bakery.md").replace("Rye", "Épeautre").replace("\n", "\r\n").encode(encoding)
    plan.write_bytes(data)
    cli("archive --force")
    cli("archive restore")
    assert plan.read_bytes() == data
    cli("archive")
    cli("archive restore")
    assert "Épeautre costs more after the **March** delivery\r\n" in plan.read_bytes().decode(encoding)


def test_a_plan_without_fields_is_archived_phase_by_phase(cli, plan):
    plan.write_text("# P\n\n## Phase 1: A\n- [x] 1.1 a\n\n## Phase 2: B\n- [ ] 2.1 b [depends:1.1]\n")
    cli("archive")
    cli("section set 'Progress Log' '- trimmed'")
    assert cli("next --json").json["id"] == "2.1"
    assert "with 1 unfinished task" in cli("archive --phase 2 --force").out
    assert "Archived the plan" in cli("archive").out


@pytest.mark.parametrize("line", ["init Next", "archive restore"])
def test_what_is_logged_while_there_is_no_plan_goes_into_the_next(cli, plan, line):
    cli("archive --force")
    cli("log First")
    cli("log", "Second\n- [ ] not a task")
    cli("archive", code=1)
    cli(line)
    texts = [entry.text for entry in planctl.load(plan).log]
    assert (texts[:2] if line == "init Next" else texts[-2:]) == ["First", "Second\n- [ ] not a task"]
    assert not any("Archived" in text for text in texts)


def test_a_note_with_more_in_it_is_a_plan(cli, plan):
    cli("archive --force")
    cli("section set Ideas Buns --create")
    cli("init Next", code=1)


@pytest.mark.parametrize("first", ["archive", "archive --force"])
@pytest.mark.parametrize("again", ["archive", "archive --force --now 2026-03-09T08:00"])
@pytest.mark.parametrize("edit", ["log Hello", "edit 1.1 --detail More", "edit 1.2 --title Other", "done 1.3"])
def test_an_interrupted_archive_leaves_one_copy(cli, plan, first, again, edit):
    before = plan.read_bytes()
    cli(first)
    plan.write_bytes(before)  # as if the command had stopped before its last write
    cli(edit)
    phase = planctl.load(plan).phase(1).section.node.text
    cli(again)
    (archived,) = plan.with_name("archive").iterdir()
    assert phase in read(archived)


@pytest.mark.parametrize("line", ["archive", "archive --phase 1"])
@pytest.mark.parametrize(
    "form", ["**Created**: 2026-03-0{}", "## Phase 1: A\n\nWeek {}", "## Phase 1: A\n- [x] Week {0}\n- [x] Also {0}"]
)
def test_last_weeks_checklist_is_no_leftover(cli, plan, line, form):
    for week in (1, 2):
        head = form.format(week)
        plan.write_text(f"# Weekly\n\n{head}\n\n{'## Phase 1: A' * ('Phase' not in head)}\n- [x] Sweep\n")
        cli(line)
    assert len(list(plan.with_name("archive").iterdir())) == 2


def test_archiving_a_claim_or_restoring_a_taken_id_is_doubtful(cli, plan):
    cli("archive --force --strict", code=1)
    cli("archive --force --phase 2 --strict", code=1)
    assert "was held by agent-1" in cli("archive --force --phase 2").err
    cli("section append Notes '- [ ] Task 2.1: Other'")
    cli("archive restore --strict", code=1)
    assert "the id 2.1 is already used" in cli("archive restore").err


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_archiving_the_end_of_a_file_that_has_no_final_newline(cli, project, newline):
    path = project / "PLAN.md"
    text = "## Phase 1: A\n- [ ] Task 1.1: a\n\n## Phase 2: B\n- [x] Task 2.1: b"
    path.write_bytes(text.replace("\n", newline).encode())
    cli("archive")
    assert cli("count --json").json["total"] == 1 and not path.read_bytes().endswith(b"\n")
    cli("archive restore")
    assert [task["id"] for task in cli("tasks --json").json] == ["1.1", "2.1"]


def finished_phases(form, count, tail="## Open\n\n- [ ] More\n\n"):
    phases = "".join(form.format(n=n) for n in range(1, count + 1))
    return f"# Shop\n\n{phases}{tail}## Progress Log\n\n- 2026-03-01 09:00: Plan created\n"


PHASES = {
    "numbered": "## Phase {n}: A\n\n- [x] {n}.1 a\n  - b\n\n",
    "every other": "## Phase {n}a\n\n- [x] a\n\n## Phase {n}b\n\n- [ ] b\n\n",
    "namesakes": "## Feature {n}\n\n### Tasks\n\n- [x] 1. Build\n\n",
    "neighbouring namesakes": "## Tasks\n\n- [x] Build {n}\n\n",
    "namesakes after namesakes": "## Feature {n}\n\n### Notes\n\n### Tasks\n\n- [x] Build {n}\n\n",
    "two levels": "## Feature {n}\n\n### Phase {n}a\n\n- [x] a\n\n## Phase {n}b\n\n- [x] b\n\n",
    "folded": "<details>\n<summary>Done</summary>\n\n## Phase {n}\n\n- [x] a\n\n</details>\n\n",
}


@pytest.mark.parametrize("shape", PHASES)
def test_many_phases_go_and_come_back_in_a_few_parses(cli, plan, shape, monkeypatch):
    text, parses, parse = finished_phases(PHASES[shape], 80), [], PlanSession._parse
    plan.write_text(text)
    monkeypatch.setattr(PlanSession, "_parse", lambda *arguments: parses.append(1) or parse(*arguments))
    cli("archive")
    assert planctl.load(plan).counts.completed == 0
    cli("archive restore")
    assert without_log(plan) == text.splitlines()
    assert len(parses) <= 5 and not list(plan.with_name("archive").iterdir())


def test_a_phase_that_left_nothing_behind_stays_before_one_that_did(cli, plan):
    text = finished_phases(PHASES["numbered"], 2, "[menu]: menu.md\n\n## Open\n\n- [ ] Print the [menu]\n\n")
    plan.write_text(text)
    cli.script("archive\narchive restore")
    assert without_log(plan) == text.splitlines()


@pytest.mark.parametrize("order", list(permutations("1234")))
def test_phases_archived_in_turn_within_a_second_come_back_together(cli, plan, order):
    plan.write_text(text := finished_phases(PHASES["numbered"], 4))
    for phase in order:
        cli("archive --phase", phase)
    cli("archive restore")
    assert without_log(plan) == text.splitlines()


def test_an_interrupted_archive_keeps_each_of_the_phases_that_read_alike(cli, plan):
    text = finished_phases(PHASES["namesakes"], 3)
    for now in ("2026-03-04T10:00", "2026-03-04T10:05"):
        plan.write_text(text)
        cli("archive --now", now)
    assert len(list(plan.with_name("archive").iterdir())) == 3
    cli("archive restore")
    assert without_log(plan) == text.splitlines()
