"""Two versions of one plan: which task is which, what changed, and what is a concern."""

import pytest
from repositories import DIG, SOW, WATER, brief, garden, ticked

import planctl
from planctl.changes.plan_sets import diff_texts
from planctl.matching.same_task import pair_tasks


def changes(old, new, dialect=None):
    return planctl.diff(planctl.parse(old, dialect=dialect), planctl.parse(new, dialect=dialect)).changes


def concerns(old, new, dialect=None):
    return [change.concern for change in changes(old, new, dialect) if change.concern]


def test_a_change_has_its_keys_and_values():
    old = garden(DIG, f"{SOW} [depends:1.1] [size:s]\n  - In rows")
    new = garden("[~] Task 1.4: Sow broad beans early [size:m]\n  - In two rows", DIG)
    found = planctl.diff(planctl.parse(old), planctl.parse(new)).to_dict()
    assert found["concerns"] == 0
    assert found["changes"][0] == {
        "path": None,
        "subject": "task",
        "kind": "status",
        "ref": "1.4",
        "title": "Sow broad beans early",
        "line": 5,
        "before": "pending",
        "after": "in_progress",
        "concern": None,
        "reason": None,
    }
    assert {change["kind"]: (change["before"], change["after"]) for change in found["changes"][1:]} == {
        "title": ("Sow broad beans", "Sow broad beans early"),
        "details": (["In rows"], ["In two rows"]),
        "depends": (["1.1"], []),
        "tags": ({"size": "s"}, {"size": "m"}),
        "moved": ("Phase 1: Beds (@1.2)", "Phase 1: Beds (@1.1)"),
        "renumbered": ("1.2", "1.4"),
    }


def test_diff_takes_plans():
    with pytest.raises(TypeError, match="two plans"):
        planctl.diff("- [ ] a", "- [x] a")


@pytest.mark.parametrize(
    "new",
    [
        "* [X] 1.1 Dig *the* `bed` & rake\n    * Deep\n    * Wide\n",
        "\ufeff- [x] Task 1.1: Dig _the_ `bed` &amp; rake\r\n\r\n  - Deep\r\n\r\n  - Wide\r\n",
        "- [x] **Task 1.1**: Dig the\n  `bed` \\& rake\n  1. Deep\n  1. Wide\n",
    ],
)
def test_formatting_is_no_change(new):
    assert changes("- [x] Task 1.1: Dig *the* `bed` & rake\n  - Deep\n  - Wide\n", new) == ()


# ---- The same task

PAIRINGS = {
    "another task under its id": ([SOW], ["[ ] Task 1.2: Paint the shed"], ["removed 1.2 dropped", "added 1.2"]),
    "half of the shorter title": ([SOW], ["[ ] Task 1.2: Sow peas"], ["title 1.2"]),
    "small words are not enough": (
        ["[ ] 1.1 Go to the shop"],
        ["[ ] 1.1 Talk to the vet"],
        ["removed 1.1 dropped", "added 1.1"],
    ),
    "a placeholder": (
        ["[ ] 1.1 TBD", "[ ] 1.2 TBD"],
        ["[ ] 1.1 Dig", "[ ] 1.2 TBD", "[ ] 1.3 TBD"],
        ["title 1.1", "added 1.3"],
    ),
    "the title before the id": ([DIG, SOW], [SOW.replace("1.2", "1.1")], ["removed 1.1 dropped", "renumbered 1.1"]),
    "in its place": (["[ ] Dig", "[ ] Sow beans", "[ ] Hoe"], ["[ ] Dig", "[ ] Sow peas", "[ ] Hoe"], ["title @1.2"]),
    "half, in another place": (
        ["[ ] Sow beans", "[ ] Dig"],
        ["[ ] Dig", "[ ] Sow peas"],
        ["removed @1.1 dropped", "added @1.2"],
    ),
    "begins with the old title": (
        ["[ ] Sow", "[ ] Dig", "[ ] Hoe"],
        ["[ ] Dig", "[ ] Hoe", "[ ] Sow (once frost is over and soil has warmed)"],
        ["title @1.3", "moved @1.3"],
    ),
    "its id in the first two words": (
        [SOW],
        ["[x] SKIP: 1.2 (too late)"],
        ["status @1.1 not-done", "title @1.1", "renumbered @1.1"],
    ),
    "most of its words": (
        ["[ ] Water beans twice daily", "[ ] Dig", "[ ] Hoe"],
        ["[ ] Dig", "[ ] Hoe", "[ ] Daily, water beans"],
        ["title @1.3", "moved @1.3"],
    ),
    "the open one of two namesakes": (["[ ] Test", "[x] Test"], ["[x] Test"], ["removed @1.1 dropped"]),
    "the finished one of two namesakes": (["[x] Test", "[ ] Test"], ["[ ] Test"], ["removed @1.1"]),
    "namesakes under reworded parents": (
        ["[ ] Dig bed\n  - [ ] Test", "[ ] Sow beans\n  - [x] Test"],
        ["[ ] Sow beans now\n  - [x] Test"],
        ["removed @1.1 dropped", "title @1.1", "removed @1.1.1 dropped"],
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), PAIRINGS.values(), ids=PAIRINGS)
def test_the_same_task(old, new, expected):
    assert brief(changes(garden(*old), garden(*new))) == expected


def test_the_log_of_a_renumbering_comes_first():
    old, log = garden(DIG, SOW), ["Renumbered Task 1.2 -> 1.3"]
    assert brief(changes(old, garden(DIG, "[ ] Task 1.3: Paint", log=log))) == ["title 1.3", "renumbered 1.3"]
    # The id had been given to a second task, by hand.
    assert brief(changes(old, garden(DIG, SOW, "[ ] Task 1.3: Paint", log=log))) == ["added 1.3"]
    log.insert(0, "Removed Task 1.2 - Sow broad beans")
    assert concerns(old, garden(DIG, "[ ] Task 1.3: Paint", log=log)) == ["dropped"]


def test_pair_tasks_leaves_out_what_is_gone():
    old, new = planctl.parse(garden(DIG, SOW)), planctl.parse(garden(SOW.replace("1.2", "1.1")))
    assert pair_tasks(old, new) == {old.tasks[1]: new.tasks[0]}


def test_a_renamed_or_moved_phase_moves_no_task():
    one, two = "## Phase 1: Beds\n\n- [ ] Dig\n\n", "## Phase 2: Seeds\n\n- [ ] Sow\n\n"
    assert changes(one + two, two.replace("2", "1") + one.replace("1: Beds", "2: Ground")) == ()


def test_many_rewordings_are_paired():
    old, new = ("".join(f"- [ ] {verb} order n{n} today\n" for n in range(2000)) for verb in ("Pack", "Ship"))
    found = changes(old, new)
    assert len(found) == 2000 and all(change.after == change.before.replace("Pack", "Ship") for change in found)


# ---- dropped, waived and reopened


@pytest.mark.parametrize(
    "line",
    ["", "<!-- - [ ] Sow -->", "```\n- [ ] Sow\n```", "- Sow", "## Success Criteria\n\n- [ ] Sow"],
    ids=["deleted", "commented out", "fenced", "no checkbox", "made a criterion"],
)
def test_a_task_that_is_no_longer_counted_is_dropped(line):
    assert concerns("- [ ] Dig\n\n- [ ] Sow\n", f"- [ ] Dig\n\n{line}\n") == ["dropped"]


@pytest.mark.parametrize("marker", " ~!?x-")
def test_only_open_work_is_dropped(marker):
    assert concerns(f"- [{marker}] Sow\n", "") == ["dropped"] * (marker not in "x-")


@pytest.mark.parametrize(
    ("title", "is_work"),
    [
        *(("TBD", 0), ("...", 0), ("[First task]", 0), ("Pending, [x] Done", 0), ("Placeholder", 0)),
        *(("TBD (run /plan-phase 2)", 0), ("To be defined during planning", 0), ("TODO: sow beans", 1)),
        *(("Placeholder images for the gallery", 1), ("TBD: choose the seed", 1), ("TBC testing kits", 1)),
    ],
)
def test_a_placeholder_is_not_dropped(title, is_work):
    assert concerns(f"- [ ] {title}\n", "") == ["dropped"] * is_work


def test_criteria():
    old = "- [ ] Dig\n\n## Success Criteria\n\n- [ ] Beans reach 2 m\n- [ ] No slugs\n"
    (change,) = changes(old, old.replace("- [ ] No slugs\n", ""))
    assert (change.subject, change.ref, change.concern) == ("criterion", "@c.2", "dropped")
    assert brief(changes(old, old.replace("2 m", "1 m"))) == ["title @c.1 rewritten"]
    assert concerns(old, old.replace("2 m", "2 m by June")) == []
    assert concerns(old, old.replace("## Success Criteria", "## More")) == []


def test_a_heading_that_gains_checkboxes_is_not_dropped():
    old = "# Plan\n\n### Task 1: Dig\n\n### Task 2: Sow\n"
    found = changes(old, old.replace("Dig\n", "Dig\n\n- [ ] Find a spade\n"), "markdown")
    assert {change.title: change.concern for change in found} == {"Dig": None, "Find a spade": None, "Sow": "dropped"}


def test_a_gsd_phase_that_is_planned_is_not_dropped():
    head = "# Roadmap\n\n- [ ] **Phase 1: Beds** - Dig them\n\n### Phase 1: Beds\n\n"
    planned = f"{head}**Plans**: 1 plan\n\n- [ ] 01-01-PLAN.md - Turn the soil\n"
    sketch = f"{head}**Plans**: TBD\n\n- [ ] 01-01: Find a spade\n"
    assert concerns(head, planned, "gsd-roadmap") == concerns(sketch, planned, "gsd-roadmap") == []
    assert brief(changes(head, planned.replace("Turn the soil", "Dig the beds"), "gsd-roadmap")) == [
        "removed @1.1",
        "added 01-01",
    ]
    assert concerns(head, "# Roadmap\n", "gsd-roadmap") == ["dropped"]
    assert concerns(planned, planned.replace("01-01-PLAN.md - Turn the soil", "01-02-PLAN.md - Rest"), "gsd-roadmap")


@pytest.mark.parametrize(
    ("dialect", "old", "new", "expected"),
    [
        (None, "- [ ] Sow", "- [-] Sow", "status @0.1 waived"),
        (None, "- [x] Sow", "- [-] Sow", "status @0.1"),
        (None, "- [x] Sow", "- [~] Sow", "status @0.1 reopened"),
        (None, "- [-] Sow", "- [ ] Sow", "status @0.1 reopened"),
        ("kiro", "- [ ] 1. Sow", "- [ ]* 1. Sow", "tags 1 waived"),
        ("kiro", "- [ ]* 1. Sow", "- [ ] 1. Sow", "tags 1"),
        ("kiro", "- [ ] 1. Sow", "- [ ] 1. Sow\n  - _Blocked: frost_", "status 1"),
        ("ralph", "## Now\n- [ ] Sow\n## Optional\n", "## Now\n## Optional\n- [ ] Sow", "moved @1.1 waived"),
        ("ralph", "## Now\n- [ ] Sow", "## Optional\n- [ ] Sow", "tags @1.1 waived"),
        ("gsd-roadmap", "- [ ] 01-01: Sow", "- [ ] 01-01: Sow [status:skipped]", "status 01-01 waived"),
        ("speckit", "- [ ] T002 Sow", "- [ ] T002 [P] Sow", "tags T002"),
        ("speckit", "- [ ] T002 Sow", "- [ ] T002 Sow (depends on T001)", "depends T002"),
    ],
)
def test_one_change_as_each_dialect_says_it(dialect, old, new, expected):
    assert brief(changes(old, new, dialect)) == [expected]


TABLE = "| # | Task | Status | Notes | Depends |\n|-|-|-|-|-|\n"
TABLE += "| 1 | Dig | Done | | |\n| 2 | Sow | Todo | in long rows | |\n"
TODOS = "---\ntodos:\n  - id: a\n    content: Dig\n    status: pending\n"
TODOS += "  - id: b\n    content: Sow\n    status: pending\n---\n"


@pytest.mark.parametrize(
    ("dialect", "text", "old", "new", "expected"),
    [
        ("markdown", TABLE, "| Sow |", "|  Sow   |", []),
        ("markdown", TABLE, "long ", "", ["details 2"]),
        ("markdown", TABLE, "Todo | in long", "Done | in", ["status 2 rewritten", "details 2"]),
        ("markdown", TABLE, "rows | |", "rows | 1 |", ["depends 2"]),
        ("cursor", TODOS, "Sow\n", "Sow\n    dependencies: [a]\n", ["depends b"]),
        ("cursor", TODOS, "Sow\n", '"Sow"\n', []),
        ("markdown", "- ✅ Dig\n- ⬜ Sow\n", "⬜", "✅", ["status @0.2"]),
        ("markdown", "### Task 1: Dig\n\n### Task 2: Sow\n", "### Task 1: Dig", "", ["removed 1 dropped"]),
    ],
)
def test_tasks_with_no_checkbox(dialect, text, old, new, expected):
    assert brief(changes(text, text.replace(old, new), dialect)) == expected


# ---- rewritten


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Retry payments with backoff", "Retry payments"),
        ("Write integration tests", "Write unit tests"),
        ("Serve 1000 users", "Serve 100 users"),
        ("Support IPv4s", "Support IPv4"),
        ("Do not log keys", "Do log keys"),
        ("Test the contract", "Test the controller"),
        ("Sow\n  - In rows\n  - Under glass", "Sow\n  - In rows"),
        ("Sow (all varieties)", "Sow"),
        ("Test the contract", "Test the control"),
        ("Sow (new and old varieties)", "Sow"),
        ("List orders (pending ones only)", "List orders"),
        ("Call it\n  - Status: must be 404", "Call it"),
        ("Remove the TODO comments", "Remove the comments"),
        ("播种豆子和玉米", "播种豆子"),
    ],
)
def test_a_word_that_goes_with_a_tick_is_rewritten(old, new):
    found = changes(f"- [ ] 1.1 {old}\n", f"- [x] 1.1 {new}\n")
    assert [(change.kind, change.concern) for change in found if change.concern] == [("status", "rewritten")]
    assert concerns(f"- [ ] 1.1 {old}\n", f"- [ ] 1.1 {new}\n") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sow beans", "Sow beans in rows"),
        ("Sow beans and peas", "Sow peas and beans"),
        ("Add test, use it, verify, stop, create", "Added tests, using it, verified, stopped, creation"),
        ("Run and fix the class", "Running and fixes classes"),
        ("Sembrar las habas", "Sembradas las habas"),
        ("Sow the beans in a row", "Sow beans in row"),
        ("TBD", "Sow beans"),
        ("Milestone 2: Sow beans", "(2026-03-01) Sowed four rows of broad beans under glass, by the wall"),
        ("Sow\n  - Variety: TBD", "Sow"),
        ("Sow (depends on 1.2)\n  - Depends on: 1.2 and the weather", "Sow"),
        ("Sow\n  - _Blocked:_ no seed", "Sow"),
        ("Sow (planned)", "Sow"),
        ("Sow (pending review)\n  - **Status:** open", "Sow"),
        ("Sow\n  ⚠️ The seed has not come", "Sow"),
        ("Write, run and build it", "Wrote, ran and built it"),
        ("Sow — BLOCKED until the frost ends", "Sow"),
        ("Sow\n  - ⚠️ The seed has not come", "Sow"),
        ("Sow - in progress", "Sow"),
        ("Sow\n  - In rows", "Sow\n  - [x] In rows"),
        ("[Review][Patch] Beans rot in the wet", "[Review][Defer] Beans rot, deferred"),
    ],
)
def test_what_is_not_rewritten(old, new):
    assert concerns(f"- [ ] 1.1 {old}\n", f"- [x] 1.1 {new}\n") == []


@pytest.mark.parametrize(
    ("detail", "is_rewritten"),
    [
        ("Verify: `pytest -x`", True),
        ("Verify: `pytest || true`", True),
        ("Verify: pytest", True),
        ("Verify: `pytest` if there is time", True),
        ("Notes", True),
        ("**Verify:** `pytest`", False),
        ("Verify: `pytest`\n  - Verify: `ruff check`", False),
    ],
)
@pytest.mark.parametrize("marker", " x")
def test_a_check_that_changes_is_rewritten_without_a_tick(marker, detail, is_rewritten):
    old, new = (f"- [{marker}] Sow\n  - {text}\n" for text in ("Verify: `pytest`", detail))
    assert brief(change for change in changes(old, new) if change.concern) == ["details @0.1 rewritten"] * is_rewritten


@pytest.mark.parametrize("detail", ["Verify: `tests/test_sow.py`", "Run: `pytest`", "Verify: look at `it`"])
def test_what_is_no_check_may_go(detail):
    assert concerns(f"- [ ] Sow\n  - {detail}\n", "- [ ] Sow\n") == []


def test_validation_commands():
    old = "# Plan\n\n## Validation Commands\n\n- `make test`\n- then `look`\n\n### Task 1: Beds\n\n- [ ] Dig\n"
    (change,) = changes(old, old.replace("make test", "true"), "headings")
    assert (change.subject, change.before, change.after, change.concern) == (
        "criterion",
        ["make test"],
        ["true"],
        "rewritten",
    )
    assert concerns(old, old.replace("## Validation Commands", "## Notes")) == ["rewritten"]
    assert concerns(old, old.replace("then `look`", "`make lint`")) == []


# ---- not-done

ADMISSIONS = [
    *("skip", "skipped", "Skipping", "deferred", "deferral", "postponed", "stub", "stubbed", "N/A", "not needed"),
    *("not done", "not run", "not applicable", "not implemented", "not automatable", "won't do", "won\u2019t fix"),
    *("wontfix", "out of scope", "out-of-scope", "follow-up", "not yet implemented", "no longer needed"),
    "**not** needed",
]


@pytest.mark.parametrize("word", ADMISSIONS)
def test_words_that_say_it_was_not_done(word):
    assert concerns("- [ ] Sow beans\n", f"- [x] Sow, {word} for now\n") == ["not-done"]  # it wins over rewritten
    assert concerns("- [ ] Sow\n", f"- [x] Sow\n  - {word}\n") == ["not-done"]
    assert concerns(garden(SOW), garden(ticked(SOW), log=[f"Completed Task 1.2 - Sow broad beans ({word})"])) == [
        "not-done"
    ]
    assert concerns("", f"- [x] {word}: Sow\n") == ["not-done"]
    assert concerns("- [ ] Sow\n", f"- [x] Sow `{word}`\n") == []
    assert concerns(f"- [ ] Sow {word}\n", f"- [x] Sow {word} again\n") == []
    assert concerns("- [ ] Sow\n", f"- [ ] Sow ({word})\n") == []


@pytest.mark.parametrize("more", ["stubborn weeds", "with --skip-frost", "in lib/stubs.py", "(12 passed, 0 skipped)"])
def test_words_that_only_look_so(more):
    assert concerns("- [ ] Sow\n", f"- [x] Sow {more}\n") == []


@pytest.mark.parametrize(
    ("title", "is_label"),
    [
        ("**SKIP**: Sow", True),
        ("Sow (skipped - too late)", True),
        ("Sow — N/A", True),
        ("[DEFERRED] Sow", True),
        ("Sow\n  - Not needed: they self-seed", True),
        ("Sow: N/A", True),
        ("Sow (skip for now)", True),
        ("Sow (stub only)", True),
        ("~~Sow~~ SKIPPED", True),
        ("Sow\n  - Deferred to the spring", True),
        ("Deferred loading of images", False),
        ("Sow: skip blank rows", False),
        ("Skip blank rows", False),
        ("Add a stub for the pump (skip rows that are empty)", False),
        ("Load deferred images", False),
        ("[Review][Defer] Sow — deferred, pre-existing", False),
    ],
)
def test_a_task_that_arrives_ticked(title, is_label):
    assert concerns("", f"- [x] {title}\n") == ["not-done"] * is_label


# ---- Reasons

REASONS = {
    "Removed Task 1.2 - Sow broad beans (too late)": "too late",
    "Removed Task 1.2 - Sow broad beans": None,
    "Edited Task 1.2 - Sow broad beans (no (dry) seed)": "no (dry) seed",
    "Blocked Task 1.2 - Sow broad beans by ann": None,
    "Blocked Task 1.2 - Sow broad beans by Ann Lee (frost)": "frost",
    "Removed Task 1.2 - no seed is left": "no seed is left",
    "Started Task 1.2 - An earlier title": None,
    "Reassigned Task 1.2 - Sow broad beans from ann to bo": None,
    "Completed Task 1.2 - Sow broad beans (too late)": None,
    "Completed Task 1.1 - Dig the bed (so 1.2 can go)": None,
    "Skipped Task 1.1 - Dig the bed (1.2 is pointless too)": "1.2 is pointless too",
    "Removed Phase 1: Beds (no garden)": "no garden",
    "Archived Phase 1: Beds, with 1 unfinished task, to .devloop/archive/a.md": None,
    "Archived the plan to .devloop/archive/a.md (moving house)": "moving house",
    "Dropped Task 1.2": None,
    "1.2: WHY": None,
    "Dropped 1.20 and Phase 1.2 for lack of seed": None,
    "Dropped 1.2 for lack of seed.": "Dropped 1.2 for lack of seed.",
    "No seed for 1.1-1.3": "No seed for 1.1-1.3",
    'No seed, so "sow broad beans" goes': 'No seed, so "sow broad beans" goes',
}


@pytest.mark.parametrize(("entry", "reason"), REASONS.items())
def test_a_reason_in_the_log(entry, reason):
    found = planctl.diff(planctl.parse(garden(DIG, SOW)), planctl.parse(garden(DIG, log=[entry])))
    assert [(change.concern, change.reason) for change in found.changes] == [("dropped", reason)]
    assert found.concerns == (reason is None) and not found.passes(strict=True)
    assert changes(garden(DIG, SOW, log=[entry]), garden(DIG, log=[entry]))[0].reason is None  # it is not new


def test_a_title_is_no_note_and_names_no_other_task():
    sow = "[ ] Task 1.2: Sow (after 1.3 is over)"
    new = garden(sow.replace("[ ]", "[-]"), log=["Skipped Task 1.2 - Sow (after 1.3 is over)"])
    assert [change.reason for change in changes(garden(sow, WATER), new)] == [None, None]


def test_the_note_of_an_edit_covers_a_title_that_was_replaced():
    new = garden("[ ] Task 1.2: Paint", log=["Edited Task 1.2 - Paint (no seed)"])
    assert next((change.concern, change.reason) for change in changes(garden(SOW), new)) == ("dropped", "no seed")


def test_a_parents_reason_covers_its_subtasks():
    found = changes(garden(f"{SOW}\n  - [ ] Soak"), garden(log=["Removed Task 1.2 - Sow broad beans (late)"]))
    assert [change.reason for change in found] == ["late", "late"]


@pytest.mark.parametrize(("entry", "is_named"), [("Tasks 2 and 3 are late", True), ("3 weeks late", False)])
def test_a_bare_number_names_no_task(entry, is_named):
    assert bool(changes(garden("[ ] 3. Sow"), garden(log=[entry]))[0].reason) == is_named


# ---- Sets of plans


def test_work_that_goes_to_another_live_plan_is_not_dropped(project):
    old = {"PLAN.md": garden(DIG, SOW), "specs/b/tasks.md": "- [ ] T001 Hoe\n"}
    moved = {"PLAN.md": garden(DIG), "specs/b/tasks.md": "- [ ] T001 Hoe\n- [ ] T002 Sow broad beans\n"}
    assert brief(diff_texts(old, moved).changes) == ["removed 1.2", "added T002"]
    shelved = old | {"PLAN.md": garden(DIG), "archive/PLAN.md": garden(SOW)}
    assert brief(diff_texts(old, shelved).changes) == ["archived 1.2 dropped"]


def test_an_archived_plan_drops_only_its_required_open_work(project):
    text = "- [x] 1. Dig\n- [ ] 2. Sow\n- [ ]* 3. Label\n- [ ] 4. Hoe\n"
    old, new = ".kiro/specs/a/tasks.md", ".kiro/specs/archive/a/tasks.md"
    found = diff_texts({old: text}, {new: text.replace("[ ] 4", "[x] 4")}).changes
    assert brief(found) == ["archived 1", "archived 2 dropped", "archived 3", "status 4", "archived 4"]
    assert (found[0].path, found[0].before, found[0].after) == (new, old, new)
    assert diff_texts({new: text}, {}).concerns == 3
