"""What is ready, what it waits on, and how it is selected and chosen."""

import pytest

import planctl


def ready(text, **choice):
    return [task.ref for task in planctl.parse(text).ready(**choice)]


def codes(text):
    return [found.code for found in planctl.lint_text(text).findings]


READY = {
    "a parent's dependency": ("- [ ] 1.1 a\n- [ ] 1.2 b [depends:1.1]\n  - [ ] 1.2.1 c\n", ["1.1"]),
    "a phase's dependency": ("## Phase 1\n- [ ] 1.1 a\n## Phase 2 [depends:1.1]\n### More\n- [ ] 2.1 b\n", ["1.1"]),
    "an outer phase's": ("## Phase 1\n- [ ] 1.1 a\n## Phase 2 [depends:1.1]\n### Phase 2.1\n- [ ] 2.1 b\n", ["1.1"]),
    "a phase": ("## Phase 1\n- [ ] 1.1 a [depends:phase:02]\n## Phase 2\n- [x] 2.1 b\n- [ ] 2.2 c\n", ["2.2"]),
    "a finished phase": ("## Phase 1\n- [-] 1.1 a\n## Phase 2 [depends:phase:1]\n- [ ] 2.1 b\n", ["2.1"]),
    "an empty phase": ("## Phase 1\n## Phase 2 [depends:phase:1]\n- [ ] 2.1 b\n", []),
    "one that says it is done": ("## Phase 1: A ✅\n## Phase 2 [depends:phase:1]\n- [ ] 2.1 b\n", ["2.1"]),
    "a phase's field": ("## Phase 1\n- [ ] 1.1 a\n## Phase 2\n**Goal**: x **Depends on**: Phase 1\n- [ ] b\n", ["1.1"]),
    "subtasks with ids": ("- [ ] 1.1 a\n  - [x] 1.1.1 b\n  - [ ] 1.1.2 c\n  - [ ] 1.1.3 d\n", ["1.1.2", "1.1.3"]),
    "finished subtasks": ("- [ ] 1.1 a\n  - [x] 1.1.1 b\n", ["1.1"]),
    "a started subtask": ("- [ ] 1.1 a\n  - [~] 1.1.1 b\n", []),
    "an id under a step": ("- [ ] 1.1 a\n  - [ ] b\n    - [ ] 1.1.1 c\n", ["1.1.1"]),
    "steps": ("- [ ] 1.1 a\n  - [ ] b\n- [~] 1.2 c\n  - [ ] d\n", ["1.1"]),
    "steps left over": ("- [x] 1.1 a\n  - [ ] b\n    - [ ] c\n", ["@0.1.1"]),
    "stopped ancestors": ("- [!] 1.1 a\n  - [~] 1.2 b\n    - [ ] 1.3 c\n- [-] 1.4 d\n  - [ ] e\n", []),
    "a parent on its own subtasks": ("- [ ] 1. a [depends:1.1,1.2]\n  - [ ] 1.1 b\n  - [x] 1.2 c\n", ["1.1"]),
    "a counted id": ("- [ ] 1. a\n- [ ] 2. b\n  - Depends: 1\n", ["1"]),
    "a lettered id": ("- [x] 1.1 a\n- [x] 1.2 b\n- [ ] 1.2a c\n- [x] 1.3 d\n- [ ] 1.4 e [depends:1.1-1.3]\n", ["1.2a"]),
}


@pytest.mark.parametrize("name", READY)
def test_every_command_offers_the_same_task(cli, plan, name):
    text, expected = READY[name]
    plan.write_text(text)
    assert ready(text) == [task["ref"] for task in cli("tasks --ready --json").json] == expected
    offers = [cli("status --json").json["next"] or {}, cli("resume --json").json["next"] or {}]
    offers += [cli(line, code=int(not expected)).json for line in ("next --json", "claim --owner a --json")]
    assert {offer.get("ref") for offer in offers} == set(expected[:1] or [None])


@pytest.mark.parametrize(
    ("detail", "depends"),
    [
        ("- Depends: Task 1.2, 1.4", ("1.2", "1.4")),
        ("- **Depends on**: Tasks 1.1 to 1.3.", ("1.1", "1.2", "1.3")),
        ("- **Blocked by:** `T001` and T003", ("T001", "T003")),
        ("- _DEPENDS: 1.2_", ("1.2",)),
        ("- Dependencies: Phases 1, 2; Task 3.1", ("phase:1", "phase:2", "3.1")),
        ("- Dependencies: Phase 1, 2.3", ("phase:1", "2.3")),
        ("- Depends on: Phase 1-2", ("phase:1", "phase:2")),
        ("- Depends: Task 1.2,\n    Task 1.4\n  - Files: a", ("1.2", "1.4")),
        ("- Depends:\n    - Task 1.2\n    - 1.4\n  - 1.5", ("1.2", "1.4")),
        ("Depends: 1.2\n  Files: a", ("1.2",)),
        ("**Files**: a **Depends**: 1\\.2 **Size**: S", ("1.2",)),
        ("[depends:phase:1,3,Phase 4]", ("phase:1", "3", "phase:4")),
        ("**Depends on**: Phase 1\n  Build the API.", ("phase:1",)),
        ("more words Depends on: Task 1.1 Size: S", ("1.1",)),
        ("- Blocked by: #12", ()),
        ("- Dependencies: 0", ()),
        ("- Dependencies: 2026-01-02", ()),
        ("- Depends: none", ()),
        ("- Depends on: Task 1.2 being reviewed", ()),
        ("- Dependencies: Python 3.11", ()),
        ("- Dependencies: Phase 1\n    complete", ()),
        ("- Blocked by: JIRA-12", ()),
        ("- Update dependencies: 1.2", ()),
        ("```\n  Depends: 1.2\n  ```", ()),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dependencies_in_details(detail, depends, newline):
    assert planctl.parse(f"- [ ] 9.1 a\n  {detail}\n".replace("\n", newline)).tasks[0].depends == depends


@pytest.mark.parametrize(
    ("ids", "written", "covered"),
    [
        ("1.1 1.2 1.2a 1.3 1.3a", "1.1-1.3", "1.1 1.2 1.2a 1.3"),
        ("1.1 1.2a 1.2b 1.3a", "1.1-1.3", "1.1 1.2a 1.2b 1.3a"),
        ("1.1 1.1a 1.1b 1.2 1.2a 1.2b", "1.1b-1.2a", "1.1b 1.2 1.2a"),
        ("1.1a 1.1b 1.1c 1.1d", "1.1a-1.1c", "1.1a 1.1b 1.1c"),
    ],
)
def test_a_range_covers_lettered_ids(ids, written, covered):
    plan = planctl.parse("".join(f"- [ ] {name} a\n" for name in ids.split()) + f"- [ ] b [depends:{written}]\n")
    assert list(plan.tasks[-1].depends) == [task.id for task in plan.select(written)] == covered.split()


@pytest.mark.parametrize(
    "text",
    [
        "## Phase 1 [depends:phase:2]\n- [ ] a\n## Phase 2\n- Depends: Phase 1\n- [ ] b\n",
        "- [ ] 1.1 a [depends:1.2]\n  - [ ] 1.1.1 b\n- [ ] 1.2 c [depends:1.1.1]\n",
        "- [ ] 1.1 a\n  - [ ] 1.1.1 b [depends:1.1]\n",
        "## Phase 1\n- [ ] a [depends:phase:1]\n",
    ],
)
def test_every_deadlock_is_a_cycle(text):
    assert (ready(text), codes(text)) == ([], ["dependency-cycle"])


def test_a_phase_may_name_what_is_missing():
    assert codes("## Phase 1 [depends:phase:7]\n- [ ] a\n- [ ] b\n") == ["missing-dependency"]


def test_the_reason_names_the_obstacle(cli, plan):
    plan.write_text("- [ ] 1.1 a\n  - [!] 1.1.1 b\n    - [ ] c\n")
    assert "1.1 waits on its subtask 1.1.1 (blocked); @0.1.1.1 is under 1.1.1 (blocked)" in cli("next", code=1).err
    assert cli("claim 1.1 --owner a --json").json["status"] == "in_progress"


def test_a_ref_always_selects(cli, plan):
    tasks = "- [ ] 1.1 a\n- [ ] 1.2 a\n- [ ] 1.1 a\n  - [ ] a\n"
    plan.write_text(f"- [ ] a\n## Phase 5\n## B\n{tasks}## Success Criteria\n- [ ] 1.2 a\n")
    loaded = planctl.load(plan)
    everything = (*loaded.tasks, *loaded.criteria)
    assert [task.ref for task in everything] == ["@0.1", "@2.1", "1.2", "@2.3", "@2.3.1", "@c.1"]
    assert tuple(loaded.task(task.ref) for task in everything) == everything
    assert (cli("next").out, cli("next --json").json["id"]) == ("@0.1 a\n", None)
    assert [task["line"] for task in cli("done @2.2 @2.3.1 --json").json["tasks"]] == [5, 7]


def test_ranges_and_phases_select_several(cli, plan):
    def marked(line, code=0):
        return [task["id"] for task in cli(line, "--json", code=code).json.get("tasks", [])]

    cli("remove 2.3 --force")
    assert marked("done 2.1-2.4") == ["2.1", "2.2", "2.4"]
    assert marked("skip phase:3 3.1") == ["3.1", "3.2", "3.3"]
    for line in ("reopen 2.1-2.9", "reopen phase:9", "show phase:1", "edit 1.1-1.2 --title a"):
        assert marked(line, code=2) == []


CHOICES = """## Phase 1
- [ ] 1.1 a [priority:low] [parallel:A]
- [ ] 1.2 b [area:shop]
- [ ] 1.3 c [priority:High] [who:human]
  - [ ] 1.3.1 d
## Phase 2
- [ ] 2.1 e [priority:0] [parallel:A] [area:oven]
- [ ] 2.2 f [priority:10] [parallel:A]
"""


def test_choosing(cli, plan):
    assert ready(CHOICES, by="priority") == ["2.1", "1.3.1", "1.2", "1.1", "2.2"]
    assert ready(CHOICES, not_tag=["who:human", "parallel"]) == ["1.2"]
    assert ready(CHOICES, tag="who") == ["1.3.1"]
    plan.write_text(CHOICES)
    for command in ("next", "claim --owner a"):
        assert cli(command, "--json", "--by", "priority", "--not-tag", "area:oven").json["id"] == "1.3.1"
        cli(command, "--tag", "area:shop", "--tag", "parallel:A", code=1)


def test_parallel_groups_are_per_phase(cli, plan):
    plan.write_text(CHOICES)
    assert cli("next --all --tag parallel").out.splitlines() == [
        *["[parallel:A] Phase 1", "  Task 1.1: a"],
        *["[parallel:A] Phase 2", "  Task 2.1: e", "  Task 2.2: f"],
    ]


def test_show(cli, plan):
    plan.write_text(
        "## Phase 1\n- [ ] 1.1 a [depends:9.9]\n  - [ ] step\n- [x] 1.10 b\n## Phase 2 [depends:phase:1]\n- [ ] c\n"
        "## Progress Log\n- 2026-01-01: Started Task 1.1.\n- Completed Task 1.10\n"
    )
    shown = cli("show 1.1 --json").json
    assert [shown[key] for key in ("waiting_on", "blocks", "subtasks")] == [["9.9"], ["@2.1"], ["@1.1.1"]]
    assert ([entry["line"] for entry in shown["log"]], shown["text"]) == (
        [8],
        "- [ ] 1.1 a [depends:9.9]\n  - [ ] step\n",
    )
    assert cli("show c").out == "@2.1 c\nStatus: pending\nPhase: Phase 2\nLine: 6\nWaiting on: 1.1, @1.1.1\n"
