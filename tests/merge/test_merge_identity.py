"""A change lands on the task that it was meant for, or is a conflict."""

import pytest
from support import NOW, fixture

import planctl
from planctl import PlanEditor, merge_text

REWORDED = [
    ("Mop", "Mop hall"),
    ("Mop the hall", "Mop the hallway, twice"),
    ("Write the unit tests for the new parser module", "Write the unit tests for the old parser module"),
    ("Mop the hall", "**HALL**: mopping"),
    ("Take card payments", "Cards"),
    ("Add login", "Implement the login page"),
    ("Recieve", "Receive"),
    ("Fix", "Fix the oven"),
    ("CI", "CI on Windows"),
    ("打扫大厅", "打扫一楼的大厅"),
    ("ホールを掃除する", "ホールの床を掃除"),
    ("복도 청소", "복도를 청소하기"),
    ("Помыть пол", "Помыть полы в зале"),
]
REPLACED = [
    ("Mop the hall", "Order flour"),
    ("Mop the hall", "Order the flour"),
    ("Mop", "Map"),
    ("Mop the hall", "Paint the hall"),
    ("Add login endpoint", "Add billing endpoint"),
    ("Enable caching", "Disable caching"),
    ("Add login", "Remove login"),
    ("Write unit tests for parser", "Write unit tests for lexer"),
    ("Fregar el suelo", "Pedir el pan"),
    ("Write login tests", "Write release notes"),
    ("Fix login", "Fix typo"),
    ("打扫大厅", "订购面粉"),
    ("ホールを掃除する", "小麦粉を注文する"),
    ("복도 청소", "밀가루 주문"),
    ("Помыть пол", "Заказать муку"),
]
EDITS = {
    "tick": "- [x] Task 1.2: {}\n",
    "claim": "- [~] Task 1.2: {} [owner:ann]\n",
    "detail": "- [ ] Task 1.2: {}\n  - Use the red one\n",
    "subtask": "- [ ] Task 1.2: {}\n  - [ ] Fetch water\n",
    "dependent": "- [ ] Task 1.2: {}\n- [ ] Task 1.3: Lock up [depends:1.2]\n",
}
PLAIN = "- [ ] Task 1.2: {}\n"


def both_ways(base, one, other):
    return merge_text(base, one, other), merge_text(base, other, one)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("old", "new"), REWORDED)
def test_a_rewording_takes_the_other_sides_edit(old, new, edit):
    for merged in both_ways(PLAIN.format(old), PLAIN.format(new), EDITS[edit].format(old)):
        assert merged[:2] == (EDITS[edit].format(new), 0)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("old", "new"), REPLACED)
def test_a_replacement_does_not(old, new, edit):
    for merged in both_ways(PLAIN.format(old), PLAIN.format(new), EDITS[edit].format(old)):
        assert merged.conflicts and old in merged.text and new in merged.text


def test_a_replacement_merges_with_edits_of_other_tasks():
    plan = "- [{}] 1.1 Bake\n- [ ] 1.2 {}\n".format
    assert merge_text(plan(" ", "Mop"), plan(" ", "Order flour"), plan("x", "Mop"))[:2] == (plan("x", "Order flour"), 0)


def test_a_tick_follows_a_task_whose_id_was_swapped():
    base, swapped = "- [ ] 1.1 Mop\n- [ ] 1.2 Bake\n", "- [ ] 1.1 Bake\n- [ ] 1.2 Mop\n"
    for merged in both_ways(base, swapped, base.replace("[ ] 1.1", "[x] 1.1")):
        assert merged[:2] == (swapped.replace("[ ] 1.2", "[x] 1.2"), 0)


@pytest.mark.parametrize(
    ("base", "one", "other"),
    [
        ("[ ] 1.1 Mop|[ ] 1.2 Bake", "[ ] 1.2 Bake|[ ] 1.1 Order flour", "[x] 1.1 Mop|[ ] 1.2 Bake"),
        (
            "[ ] 1.1 Mop hall|[ ] 1.2 Mop stairs",
            "[ ] 1.1 Mop stairs well|[ ] 1.2 Mop hall well",
            "[x] 1.1 Mop hall|[ ] 1.2 Mop stairs",
        ),
        ("[ ] 1.1 Mop", "[ ] 1.1 Bake|[ ] 1.2 Mop", "[ ] 1.1 Mop|[ ] 2.1 Lock up [depends:1.1]"),
        ("[ ] Write login tests", "[ ] Write release notes", "[x] Write login tests"),
    ],
    ids=["removed and added", "swapped and reworded", "renumbered and depended on", "no id"],
)
def test_other_ways_to_take_a_tasks_place(base, one, other):
    plans = ("".join(f"- {task}\n" for task in tasks.split("|")) for tasks in (base, one, other))
    assert all(merged.conflicts for merged in both_ways(*plans))


@pytest.mark.parametrize(
    ("start", "record"),
    [
        (fixture("work/WORK.md"), "\n### [LOG-004] - [EXEC] - {}\n\n{}\n\nState:\n\n{}\n"),
        ("# Inbox\n", "\n### LOOP-001: {}\n**Context**: {}\n**Waiting on**: Ann\n**Status**: {}\n"),
    ],
    ids=["entry", "loop"],
)
def test_a_record_is_told_by_its_title_and_body(start, record):
    def file(title="Oven", body="It runs ten degrees too hot.", status="Open"):
        return start + record.format(title, body, status)

    assert merge_text(file(), file("Heat"), file(status="Resolved"))[:2] == (file("Heat", status="Resolved"), 0)
    assert merge_text(file(), file("Flour", "Which mill sells rye?"), file(status="Resolved")).conflicts


def after(text, *actions, dialect="devloop"):
    editor = PlanEditor(text, dialect=dialect, now=NOW)
    for action in actions:
        action(editor)
    return editor.text


@pytest.mark.parametrize("dialect", ["devloop", "kiro", "ralph"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_never_credits_the_wrong_owner(dialect, order):
    def merged(base, *sides):
        texts = [after(base, *actions, dialect=dialect) for actions in sides]
        return planctl.merge_text(base, *texts[::order], dialect=dialect)

    def claim(owner):
        return lambda e: e.claim(owner, "Mix", force=True)

    def done(e):
        e.set_status("Mix", "completed")

    free = "- [ ] 1. Mix\n- [ ] 2. Bake\n"
    held = after(free, claim("ann"), dialect=dialect)
    assert merged(free, [claim("ann"), done], [claim("bob")]).conflicts
    assert merged(held, [done], [claim("bob")]).conflicts
    assert merged(held, [done], [claim("bob"), done]).conflicts
    assert merged(held, [done], [lambda e: e.release("Mix")]).conflicts
    assert merged(free, [done], [claim("bob")])[:2] == (free.replace("[ ] 1", "[x] 1"), 0)


@pytest.mark.parametrize("tail", ["", "\n## Notes\n"])
@pytest.mark.parametrize("order", [1, -1])
def test_phases_that_the_two_sides_added_are_both_kept(tail, order):
    base = f"## Phase 1: A\n\n- [ ] Task 1.1: a\n{tail}"
    sides = [(lambda e, n=n: e.add_phase(f"Phase {n}: P{n}"), lambda e, n=n: e.add_task(f"t{n}")) for n in (2, 3)]
    merged = planctl.merge_text(base, *[after(base, *actions) for actions in sides][::order])
    assert merged[:2] == (after(base, *sides[0], *sides[1]), 0)


def listed(tasks, log=""):
    """`|` parts the lines, `>` indents one, and `#` starts a heading."""
    lines = (
        f"\n## {line[1:]}\n" if line[0] == "#" else f"{'  ' * line.count('>')}- [ ] {line.lstrip('>')}\n"
        for line in tasks.split("|")
    )
    return "".join(lines) + log


LOG = "\n## Progress Log\n\n- 2026-01-01 10:00: Begun\n"


def tick_against(base, ticked, *steps):
    """The two merges, and the tasks that they should give."""
    one = PlanEditor(base, now=NOW)
    task = one.plan.tasks[ticked]
    one.apply(steps)
    merges = both_ways(base, one.text, after(base, lambda e: e.set_status(f"line:{task.line}", "completed")))
    one.set_status(task, "completed")
    return merges, one.text


@pytest.mark.parametrize(
    ("tasks", "ticked", "step"),
    [
        ("A|>Review|B|>Review", 3, {"tasks": "@1.2.1", "before": "@1.1.1"}),
        ("#One|A|Test|#Two|B|Test", 1, {"tasks": "@1.2", "before": "B"}),
        ("#One|Test|A|Test|#Two|B", 0, {"tasks": "@1.1", "after": "B"}),
        ("#One|1.1 Test|1.2 Test|#Two|2.1 A", 0, {"tasks": "2.1", "before": "1.1", "renumber": True}),
        ("#One|1.1 Test|1.2 Test|1.3 A", 0, {"tasks": "1.1", "after": "1.3", "renumber": True}),
        ("#One|1.1 Test|>Read|1.2 Test|>Read|1.3 A", 1, {"tasks": "1.1", "after": "1.3", "renumber": True}),
    ],
)
def test_namesakes_that_changed_places_conflict(tasks, ticked, step):
    text = listed(tasks if tasks[0] == "#" else f"#One|{tasks}")
    merges, _ = tick_against(text, ticked, {"op": "move", **step})
    assert all(merged.conflicts for merged in merges)


@pytest.mark.parametrize(
    ("tasks", "log", "ticked"),
    [
        ("1.1 Mop|1.2 Bake|#Phase 2: Two|2.1 Sell", LOG, 0),
        ("1.1 Test|1.2 Test|#Phase 2: Two|2.1 Test", LOG, 0),
        ("1.1 Test|1.2 Test|#Phase 2: Two|2.1 Test", LOG, 1),
        ("1.1 Test|>Read|1.2 Test|>Read|#Phase 2: Two|2.1 Test", LOG, 1),
        ("1.1 Mop the back hall|1.2 Bake|#Phase 2: Two|2.1 Sell", "", 0),
        ("1.1 Mop|1.2 Test|#Phase 2: Two|2.1 Test", "", 1),
        ("1.1 Mop|1.2 Bake|>Read|#Phase 2: Two|2.1 Sell|>Read", "", 2),
    ],
)
def test_a_tick_follows_a_move_to_another_phase(tasks, log, ticked):
    move = {"op": "move", "tasks": "1.1", "before": "2.1", "renumber": True}
    merges, wanted = tick_against(listed(f"#Phase 1: One|{tasks}", log), ticked, move)
    assert [merged[:2] for merged in merges] == [(wanted, 0)] * 2


def test_a_tick_follows_several_logged_renumberings():
    steps = [{"op": "move", "tasks": "1.1", "after": name, "renumber": True} for name in ("1.3", "1.2")]
    for ticked in range(3):
        merges, wanted = tick_against(listed("#Phase 1: One|1.1 Test|1.2 Test|1.3 Test", LOG), ticked, *steps)
        assert [merged[:2] for merged in merges] == [(wanted, 0)] * 2


def test_namesakes_in_a_renamed_phase_are_not_in_doubt():
    rename = {"op": "phase rename", "phase": "One", "title": "First"}
    merges, wanted = tick_against(listed("#One|A|Test|Test|#Two|Test"), 1, rename)
    assert [merged[:2] for merged in merges] == [(wanted, 0)] * 2


def test_a_title_that_is_given_again_after_its_phase_went_takes_no_tick():
    base = listed("#Phase 1: One|1.1 Run the whole suite|#Phase 2: Two|2.1 Bake")
    one = listed("#Phase 2: Two|2.1 Bake|2.2 Run the whole suite")
    assert all(merged.conflicts for merged in both_ways(base, one, base.replace("[ ] 1.1", "[x] 1.1")))
