"""The three-way merge."""

from datetime import timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import NOW, fixture, git, numbered_plan

import planctl
from planctl import PlanEditor, WorkEditor, merge_text

PLAN = fixture("plans/bakery.md")
WORK = fixture("work/WORK.md")


def edited(text, *actions, minutes=0, editor=PlanEditor):
    editing = editor(text, now=NOW + timedelta(minutes=minutes))
    for action in actions:
        action(editing)
    return editing.text


CLEAN = {
    "adjacent ticks": (lambda e: e.set_status("2.3", "completed"), lambda e: e.set_status("2.4", "blocked")),
    "tick and reword": (lambda e: e.set_status("2.2", "completed"), lambda e: e.edit_task("2.2", title="Cards")),
    "tag and reword": (lambda e: e.edit_task("2.2", tags={"k": "v"}), lambda e: e.edit_task("2.2", title="Cards")),
    "tick and detail": (lambda e: e.set_status("2.2", "completed"), lambda e: e.edit_task("2.2", details="More")),
    "start and complete": (lambda e: e.set_status("2.2", "in_progress"), lambda e: e.set_status("2.2", "completed")),
    "logs and Updated": (lambda e: e.mark("2.2", "completed"), lambda e: e.mark("2.4", "skipped")),
    "adjacent removals": (lambda e: e.remove_task("1.3"), lambda e: e.remove_task("1.2")),
    "add beside removal": (lambda e: e.add_task("New", after="1.2"), lambda e: e.remove_task("1.3")),
    "subtask and task": (lambda e: e.add_task("New", phase=2), lambda e: e.add_task("Sub", parent="2.4")),
    "phase and task": (lambda e: e.add_phase("More"), lambda e: e.add_task("New", phase=3)),
    "adjacent fields": (lambda e: e.set_field("Status", "Late"), lambda e: e.set_field("Current Phase", "3")),
    "no id": (
        lambda e: e.set_status("An order takes under a minute", "completed"),
        lambda e: e.edit_task("An order takes under a minute", title="An order takes under two minutes"),
    ),
}


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_clean_merge_equals_doing_both(name, newline):
    base, (first, second) = PLAN.replace("\n", newline), CLEAN[name]
    one, other = edited(base, first), edited(base, second, minutes=5)
    for sides in ((one, other), (other, one)):
        assert merge_text(base, *sides)[:2] == (edited(one, second, minutes=5), 0)


def test_conflicts_mark_just_their_lines(golden):
    pairs = [
        (lambda e: e.edit_task("2.2", title="Cards"), lambda e: e.edit_task("2.2", title="Payments")),
        (lambda e: e.remove_task("1.3"), lambda e: e.set_status("1.3", "pending")),
        (lambda e: e.remove_task("3.3"), lambda e: e.add_task("Sweep", parent="3.3")),
        (lambda e: e.set_status("2.2", "completed"), lambda e: e.set_status("2.2", "blocked")),
        (lambda e: e.claim("one"), lambda e: e.claim("two")),
        (lambda e: e.add_task("Tips", phase=2), lambda e: e.add_task("Tax", after="2.1")),
        (lambda e: e.set_section("Overview", "Buns."), lambda e: e.set_section("Overview", "Cakes.")),
    ]
    shown = []
    for ours, theirs in pairs:
        merged = merge_text(PLAN, edited(PLAN, ours), edited(PLAN, theirs), marker_size=9)
        assert merged.conflicts == 1
        shown.append(merged.text[merged.text.index("<<<") : merged.text.index("> theirs\n") + 9])
    golden("conflicts.txt", "\n".join(shown))


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("- [ ] Buy rye\n", "- [ ] Sweep up\n", "- [x] Buy rye\n"),
        ("- [ ] a\n  - [ ] b\n", "- [~] a [owner:one]\n  - [ ] b\n", "- [ ] a\n  - [~] b [owner:two]\n"),
        ("- [ ] Buy rye\n", "- [ ] Sweep up\n", "- [ ] Call the mill\n"),
        ("## A\n- [x] a\n## B\n", "## B\n", "## A\n- [x] a\n- [ ] b\n## B\n"),
        ("a\n\nb\n\nc\n\nd\n", "<!--\na\n\nb\n\nc\n\nd\n-->\n", "a\n\nb\n- [ ] new\n\nc\n\nd\n"),
    ],
)
def test_doubt_is_a_conflict(base, ours, theirs):
    assert merge_text(base, ours, theirs).conflicts


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("", ["0", "1", "2"]),
        ("## Progress Log\n- 2026-01-02: b\n- 2027-01-01: c\n- 2026-01-03: a\n", ["b", "c", "a", "0", "1", "2"]),
        ("## Progress Log\n\n- 2026-01-02: b\n- 2026-01-01: a\n", ["2", "1", "0", "b", "a"]),
    ],
)
def test_log_entries_are_kept_once_in_time_order(log, expected):
    def logged(*minutes):
        text = base
        for minute in minutes:
            text = edited(text, lambda e, minute=minute: e.log(str(minute)), minutes=minute)
        return text

    base = f"- [ ] a\n\n{log}"
    merged = merge_text(base, logged(0, 2), logged(0, 1))
    assert [entry.text for entry in planctl.parse(merged.text).log] == expected
    assert merged.text == logged(0, 1, 2)


def test_incoming_entries_get_the_next_free_ids():
    def theirs(first):
        return [
            lambda e: e.log("Theirs", "DECISION"),
            lambda e: e.log("Follow-up", "EXEC", body=f"See {first}, and LOG-001."),
            lambda e: e.set_block("next_action", f"Read {first}"),
        ]

    ours = edited(WORK, lambda e: e.log("Ours", "VISION"), lambda e: e.set_block("blockers", "Ink"), editor=WorkEditor)
    merged = merge_text(WORK, ours, edited(WORK, *theirs("LOG-004"), editor=WorkEditor))
    assert merged.text == edited(ours, *theirs("LOG-005"), editor=WorkEditor)
    assert [note.partition(";")[0] for note in merged.notes] == [
        "the incoming LOG-004 is now LOG-005",
        "the incoming LOG-005 is now LOG-006",
    ]


@pytest.mark.parametrize("prefix", ["log", "Log"])
def test_ids_are_renumbered_in_any_letter_case(prefix):
    def entry(name, title):
        return f"\n### [{name}] - [EXEC] - {title}\nSee {name}.\n"

    merged = merge_text(WORK, WORK + entry("LOG-004", "Ours"), WORK + entry(f"{prefix}-004", "Theirs"))
    assert merged.text == WORK + entry("LOG-004", "Ours") + entry(f"{prefix}-005", "Theirs")
    assert [note.partition(";")[0] for note in merged.notes] == ["the incoming LOG-004 is now LOG-005"]


def test_no_renumbering_is_reported_that_was_not_done():
    header = "\n### [LOG-004] - [EXEC] - Same\n"
    base = f"{WORK}{header}One.\n"
    merged = merge_text(base, base.replace("One.", "One!"), f"{base}{header}Two.\n")
    assert "Two." in merged.text and ("LOG-005" in merged.text) == bool(merged.notes)


def test_incoming_loops_get_the_next_free_ids():
    base = fixture("work/INBOX.md")
    ours, theirs = (edited(base, lambda e, t=title: e.add_loop(t), editor=WorkEditor) for title in "AB")
    assert merge_text(base, ours, theirs).text == edited(ours, lambda e: e.add_loop("B"), editor=WorkEditor)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (
            "- [ ] a\n  - [ ] b\n",
            "- [ ] a\n  - [ ] b\n- [ ] c\n",
            "- [ ] a\n  - [ ] b\n  - note\n",
            "- [ ] a\n  - [ ] b\n  - note\n- [ ] c\n",
        ),
        ("- [ ] 1.1 a\n", "- [ ] 1.1 new\n- [ ] 1.2 a\n", "- [x] 1.1 a\n", "- [ ] 1.1 new\n- [x] 1.2 a\n"),
        ("- [!] a\n", "- [~] a\n", "- [x] a\n", "- [x] a\n"),
        ("a\n", "a\n\n## Progress Log\n- b\n", "a\n\n## Phase 2\n", "a\n\n## Phase 2\n\n## Progress Log\n- b\n"),
        tuple(
            "".join(f"- [{mark * (n == 3) or ' '}] {word} {n}\n" for n in range(25))
            for mark, word in [("", "step"), ("", "Step"), ("x", "step"), ("x", "Step")]
        ),
    ],
)
def test_each_change_lands_on_its_own_task(base, ours, theirs, merged):
    assert merge_text(base, ours, theirs)[:2] == merge_text(base, theirs, ours)[:2] == (merged, 0)


def test_a_rebase_follows_an_entry_that_it_renumbered():
    def logged(text, title, body):
        return edited(text, lambda e: e.log(title, "EXEC", body=body), editor=WorkEditor)

    main, first = logged(WORK, "Checkpoint", "On main."), logged(WORK, "Checkpoint", "On the branch.")
    second = logged(first.replace("- Checkpoint", "- Retitled"), "More", "After LOG-004.")
    rebased = merge_text(first, merge_text(WORK, main, first).text, second)
    assert rebased[:2] == (logged(logged(main, "Retitled", "On the branch."), "More", "After LOG-005."), 0)


def test_line_ends_merge_on_their_own():
    ticked = edited(PLAN, lambda e: e.set_status("2.2", "completed"))
    assert merge_text(PLAN, PLAN.replace("\n", "\r\n").rstrip(), ticked).text == ticked.replace("\n", "\r\n").rstrip()


SMALL = (
    "# P\n\n## Phase 1: A\n\n" + "".join(f"- [ ] Task 1.{n}: Job {n}\n" for n in range(1, 6)) + "\n## Notes\n\nText.\n"
)
kinds = st.sampled_from(["tick", "title", "tag", "detail", "add", "subtask", "remove", "log", "notes"])
changes = st.lists(st.tuples(kinds, st.integers(1, 5)), max_size=4, unique_by=lambda change: change[1])


def side(changes, name):
    """The edited plan, words that must survive a merge, and the ids that it removed."""
    editor, words, removed = PlanEditor(SMALL, now=NOW), [], []
    for kind, number in changes:
        task, word = f"1.{number}", f"{name}{number}"
        {
            "tick": lambda task, word: editor.set_status(task, "completed"),
            "title": lambda task, word: editor.edit_task(task, title=word),
            "tag": lambda task, word: editor.edit_task(task, tags={name: word}),
            "detail": lambda task, word: editor.edit_task(task, details=word),
            "add": lambda task, word: editor.add_task(word, after=task),
            "subtask": lambda task, word: editor.add_task(word, parent=task),
            "remove": lambda task, word: removed.append(editor.remove_task(task).title),
            "log": lambda task, word: editor.log(word),
            "notes": lambda task, word: editor.append_section("Notes", word),
        }[kind](task, word)
        words += {"tick": [f"[x] Task {task}"], "remove": []}.get(kind, [word])
    return editor.text, words, removed


@given(changes, changes)
@example([("subtask", 5)], [("remove", 5), ("add", 1)])
def test_no_change_is_lost(mine, yours):
    (ours, our_words, our_removals), (theirs, their_words, their_removals) = side(mine, "ours"), side(yours, "theirs")
    assert merge_text(SMALL, ours, SMALL).text == merge_text(SMALL, SMALL, ours).text == ours
    merged = merge_text(SMALL, ours, theirs)
    assert all(word in merged.text for word in our_words + their_words)
    if not merged.conflicts:
        assert not any(title in merged.text for title in our_removals + their_removals)
        assert all(merged.text.count(word) == 1 for word in our_words + their_words)
        for task in planctl.parse(merged.text).tasks:
            assert task.parent is None or task.parent.id == f"1.{task.title[-1]}"


lines = st.lists(
    st.sampled_from(["- [ ] a", "- [x] a", "- [ ] b", "  - [ ] c", "  d", "", "## H", "text", "```"]), max_size=7
)


@given(lines, lines, lines, st.integers(0, 7), st.integers(0, 7))
@example(["- [ ] a", "## H", "  d"], ["  d"], ["- [ ] a", "```", "  d"], 1, 1)
def test_new_lines_survive_any_merge(base, ours, theirs, here, there):
    ours, theirs = [*ours[:here], "- [ ] ours", *ours[here:]], [*theirs[:there], "theirs!", *theirs[there:]]
    merged = merge_text(*("\n".join(version) for version in (base, ours, theirs))).text
    assert "] ours" in merged and "theirs!" in merged


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_eight_branches_with_real_git(cli, plan, how):
    plan.write_text(numbered_plan(8))
    git("init", "-b", "main")
    assert [cli("install merge-driver --json").json["changed"] for _ in range(2)] == [True, False]
    git("add", ".")
    git("commit", "-m", "Plan")
    for number in range(1, 9):
        git("checkout", "-b", f"b{number}", "main")
        cli(f"done 1.{number} --now 2026-03-04T1{number}:00")
        git("commit", "-am", "Tick")
    git("checkout", "main")
    for number in (3, 1, 8, 2, 5, 4, 7, 6):
        if how == "rebase":
            git("rebase", "main", f"b{number}")
            git("checkout", "main")
        git("merge", "--no-edit", f"b{number}")
    merged = planctl.load(plan)
    assert (merged.counts.completed, merged.fields["Updated"]) == (8, "2026-03-04 18:00")
    assert [entry.text[-1] for entry in merged.log] == list("12345678")


def test_the_driver_contract(cli, project):
    for name, marker in (("base", " "), ("ours", "x"), ("theirs", "!")):
        (project / name).write_bytes(f"- [{marker}] é\n".encode("utf-16"))
    cli("merge base ours theirs --marker-size 8", code=1)
    assert (project / "ours").read_text("utf-16") == "<<<<<<<< ours\n- [x] é\n========\n- [!] é\n>>>>>>>> theirs\n"


@pytest.mark.parametrize(
    "versions",
    [
        ("- [ ] 1.1 a\n  b c\n", "- [ ] 1.1 a\n  b d\n", "- [~] 1.1 a [k:v]\n  b c\n", "- [~] 1.1 a [k:v]\n  b d\n"),
        tuple(f"**Created**: 2026-01-01 **Updated**: 2026-01-0{day} **Status**: Open\n" for day in (1, 3, 2, 3)),
    ],
)
def test_wrapped_and_joined_lines_merge(versions):
    base, ours, theirs, merged = versions
    assert merge_text(base, ours, theirs)[:2] == merge_text(base, theirs, ours)[:2] == (merged, 0)


def test_a_cycle_that_neither_side_had_is_a_doubt(cli, project):
    for name, tags in (("base", ("", "")), ("ours", (" [depends:1.2]", "")), ("theirs", ("", " [depends:1.1]"))):
        (project / name).write_text("- [ ] 1.1 a{}\n- [ ] 1.2 b{}\n".format(*tags))
    before = (project / "ours").read_text()
    cli("merge base ours theirs --strict", code=1)
    assert (project / "ours").read_text() == before
    assert "dependency cycle" in cli("merge base ours theirs").err


def test_a_claim_that_was_reopened_is_not_credited_with_the_other_sides_start():
    base = numbered_plan(2)
    reopened = edited(base, lambda e: e.claim("ann"), lambda e: e.set_status("1.1", "pending"))
    started = edited(base, lambda e: e.set_status("1.1", "in_progress"))
    assert merge_text(base, reopened, started).text == merge_text(base, started, reopened).text == started


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("[x] Task: Pack box a1b2c3d", "[ ] Task: Pack the big box", "[x] Task: Pack the big box a1b2c3d"),
        ("[ ] Task: Pack the big box", "[x] Task: Pack box [a1b2c3d]", "[x] Task: Pack the big box [a1b2c3d]"),
        ("[x] Task: Pack box a1b2c3d", "[ ] Task: Pack box [size:s]", "[x] Task: Pack box [size:s] a1b2c3d"),
        ("[x] Task: Pack box a1b2c3d", "[x] Task: Pack box e4f5a6b", None),
    ],
)
def test_a_conductor_commit_merges_apart_from_the_title(ours, theirs, merged):
    plan = "## Phase 1: Ship\n\n- {}\n".format
    result = merge_text(plan("[ ] Task: Pack box"), plan(ours), plan(theirs), dialect="conductor")
    assert (None if result.conflicts else result.text) == (merged and plan(merged))
