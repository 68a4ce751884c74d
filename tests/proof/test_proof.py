"""Each writer here is wrong on purpose, and the proof must refuse it."""

import pytest
from support import NOW, fixture

from planctl import PlanEditor, PlanError, WorkEditor, editors, parse
from planctl.editors.session import apply_change
from planctl.intent.splice import Splice
from planctl.model.tree.node import Span
from planctl.proof.effect import MARKDOWN, Expected, adding
from planctl.writers.plan import dependencies, fields, labels, move, progress_log, sections, task_lines, task_list
from planctl.writers.work import blocks, entries, key_events, loops

PLAN = fixture("plans/bakery.md")
WORK = fixture("work/WORK.md")
INBOX = fixture("work/INBOX.md")
TABLES = fixture("work/table-inbox.md")
ONE_LOOP = "### [LOOP-001] - Q - Status: Open\n\nProse.\n"


def find(text, piece):
    start = text.index(piece)
    return Span(start, start + len(piece))


def says(old, new):
    """Writes other text in the right place."""

    def fault(text, splices):
        assert any(old in splice.text for splice in splices)
        return [splice._replace(text=splice.text.replace(old, new)) for splice in splices]

    return fault


def at(piece):
    """Writes the right text, just before this piece."""
    return lambda text, splices: [splices[-1]._replace(span=Span(*[text.index(piece)] * 2)), *splices[:-1]]


def also(old, new):
    """Does its job, and changes something else."""
    return lambda text, splices: [*splices, Splice(find(text, old), new)]


def instead(old, new):
    return lambda text, splices: [Splice(find(text, old), new)]


def swaps(first, second):
    """Writes two items in the wrong order. The second is the last that is written."""

    def swapped(text):
        start, middle, end = text.index(first), text.index(second), len(text.rstrip()) + 1
        return text[:start] + text[middle:end] + text[start:middle] + text[end:]

    return lambda text, splices: [
        s._replace(text=swapped(s.text)) if first in s.text and second in s.text else s for s in splices
    ]


def nothing(text, splices):
    return [Splice(Span(*[splices[0].span.start] * 2), "")]


TICK = (PLAN, task_lines, "set_status", lambda e: e.set_status("2.2", "completed"))
RETITLE = (PLAN, task_lines, "set_title", lambda e: e.edit_task("2.2", title="Cards"))
RETAG = (PLAN, task_lines, "set_tags", lambda e: e.edit_task("2.2", tags={"size": "S"}))
DETAIL = (PLAN, task_lines, "add_details", lambda e: e.edit_task("2.2", details="Amex too"))
ADD = (PLAN, task_list, "add_tasks", lambda e: e.add_task("Tips", phase=2, depends="2.2", details="Round up"))
FIRST = ("## Phase 1\n\nGoal.\n\n## Phase 2\n\nLater.\n", task_list, "add_tasks", lambda e: e.add_task("a", phase=1))
REMOVE = (PLAN, task_list, "remove_task", lambda e: e.remove_task("1.2"))
LOG = (PLAN, progress_log, "add_entries", lambda e: e.log("Hello"))
FIELD = (PLAN, fields, "set_value", lambda e: e.set_field("Status", "Late"))
NEW_FIELD = (PLAN, fields, "add_field", lambda e: e.set_field("Owner", "ann"))
PHASE = (PLAN, sections, "add_phase", lambda e: e.add_phase("Delivery"))
BODY = (PLAN, sections, "set_body", lambda e: e.set_section("Overview", "One.\nTwo."))
APPEND = (PLAN, sections, "append_body", lambda e: e.append_section("Overview", "More."))
BLOCK = (WORK, blocks, "set_block", lambda e: e.set_block("next_action", "Bake"))
ENTRY = (WORK, entries, "add_entry", lambda e: e.log("Chosen", "DECISION", body="Why"))
LOOP = (INBOX, loops, "add_loop", lambda e: e.add_loop("Tips?", context="Asked"))
MORE = (WORK, blocks, "append_block", lambda e: e.append_block("next_action", "Bake"))
ANSWER = (INBOX, loops, "add_answer", lambda e: e.resolve_loop("2", answer="Euros"))
ANSWER_ROW = (TABLES, *ANSWER[1:3], lambda e: e.resolve_loop("1", answer="Euros"))
MOVE = (PLAN, move, "move_tasks", lambda e: e.move("2.2", before="3.3"))
GAPPED = "## Phase 1: A\n\nGoal.\n\n- [ ] Task 1.1: a\n- [ ] Task 1.5: b\n- [ ] c [depends:1.5]\n"
NEW_ID = (GAPPED, labels, "set_id", lambda e: e.renumber())
FOLLOW = (GAPPED, dependencies, "rewrite", lambda e: e.renumber())
DEPEND = (PLAN, dependencies, "extend", lambda e: e.edit_task("2.4", depends="2.3"))
SET_DETAIL = (PLAN, task_lines, "set_detail", lambda e: e.edit_task("2.2", set_details={"Files": "cards.py"}))
RENAME = (PLAN, labels, "set_title", lambda e: e.rename_phase(3, "Opening"))
TWO = (*MOVE[:3], lambda e: e.move(["2.2", "2.4"], before="3.3"))
FENCED = (*MOVE[:3], lambda e: e.move("3.2", before="1.3"))
CODE = "- [ ] a\n- [ ] b\n  ```\n  if x:\n      y\n\n  z\n  ```\n  - [ ] c  [size:S]\n- [ ] d\n"
IN_A_LIST = (CODE, *MOVE[1:3], lambda e: e.move("line:2", after="line:10"))
NESTING = (CODE, *MOVE[1:3], lambda e: e.move("line:2", parent="line:10"))
MIXED = ("- [ ] a\n- [ ] b\r\n  - c\n- [ ] d\n", *MOVE[1:3], lambda e: e.move("b", after="d"))
TO_THE_END = ("- [ ] a\n- [ ] b", *MOVE[1:3], lambda e: e.move("a", after="b"))
PHASES = "## Phase 1: A [size:S]\n\nOne.\n\n---\n\nTwo.\n\n    code\n\n- [ ] a\n- [ ] b\n\n## Phase 2: B\n\n- [ ] c\n"
MOVE_PHASE = (PHASES, sections, "move_section", lambda e: e.move_phase(1, after=2))
STATED = "## Phase 1: A\n\n- [ ] Task 1.1: a\n- [ ] Task 1.5: b\n- [ ] c\n  - Depends on: 1.5\n"
FOLLOW_DETAIL = (STATED, *FOLLOW[1:])
GAPPED_PHASES = (
    "## Phase 1: A\n\n- [ ] a\n\n## Phase 5: B\n\n- [ ] b\n\n## Phase 6: C\n\n**Depends on**: Phase 5\n\n- [ ] c\n"
)
FOLLOW_PHASE = (GAPPED_PHASES, *FOLLOW[1:3], lambda e: e.renumber(phases=True))
UNDEPEND = (PLAN, task_lines, "remove_from_line", lambda e: e.edit_task("2.2", undepend="2.1"))
LINES = (*DETAIL[:3], lambda e: e.edit_task("2.2", details="Amex\ntoo"))
ADD_TWO = (*ADD[:3], lambda e: e.apply([{"op": "add", "title": title, "phase": 2} for title in "ab"]))
LOG_TWO = (*LOG[:3], lambda e: [e.log(text) for text in ("One", "Two\nlines")] and e.text)
MATTER = "---\n# Keep this\nname: a\nsize: S\n---\n- [ ] a\n"
YAML = (MATTER, *FIELD[1:3], lambda e: e.set_field("size", "M"))
UNSET = (MATTER, fields, "remove_field", lambda e: e.remove_field("size"))
ROADMAP, NIGHTS = fixture("dialects/gsd-roadmap.md"), fixture("dialects/planning-with-files.md")
GRAPH = '{"waves": [{"id": 0, "tasks": ["1"]}, {"id": 1, "tasks": ["5"]}]}'
WAVES = f"- [ ] 1. a\n- [ ] 5. b\n\n## Task Dependency Graph\n\n```json\n{GRAPH}\n```\n"
DIALECTS = {ROADMAP: "gsd-roadmap", NIGHTS: "planning-with-files", WAVES: "kiro"}
WAVE = (WAVES, dependencies, "rewrite_waves", lambda e: e.renumber())
CHECKBOX = (ROADMAP, editors.phases, "add_phase_checkbox", lambda e: e.add_phase("Staff"))
SUMMARY = (NIGHTS, editors.session, "set_summary", lambda e: e.set_status("Draw it up", "completed") and e.text)
ROW = (TABLES, *LOOP[1:])
ROW_STATUS = (TABLES, loops, "set_loop_status", lambda e: e.set_loop_status("1", "Done"))
EVENT = (WORK, key_events, "add_event", ENTRY[3])

WRONG = {
    "two moved tasks in reverse order": (TWO, swaps("- [ ] Task 2.2", "- [ ] Task 2.4")),
    "a moved fence without its indentation": (FENCED, says("  - [ ] Light", "- [ ] Light")),
    "a moved fence with another example": (FENCED, says("Light", "Clean")),
    "moved code without its indentation": (IN_A_LIST, says("      y", "  y")),
    "moved code without its blank line": (IN_A_LIST, says("y\n\n", "y\n")),
    "a moved subtask with another bullet": (IN_A_LIST, says("- [ ] c", "* [ ] c")),
    "a moved task that is respaced": (IN_A_LIST, says("c  [", "c [")),
    "code that loses depth under a new parent": (NESTING, says("        y", "    y")),
    "a move to foreign line ends": (MOVE, says("\n", "\r\n")),
    "a move that evens out line ends": (MIXED, says("\r\n", "\n")),
    "a move with a foreign blank line": (MOVE, says("py`\n", "py`\n\r\n")),
    "a move that adds a final line end": (TO_THE_END, says("] a", "] a\n")),
    "a move that does nothing": (MOVE, nothing),
    "a phase move that does nothing": (MOVE_PHASE, nothing),
    "a moved phase with its tasks reversed": (MOVE_PHASE, swaps("- [ ] a", "- [ ] b")),
    "a moved phase without its rule": (MOVE_PHASE, says("---\n\n", "")),
    "a moved phase with two paragraphs made one": (MOVE_PHASE, says("\n\n---\n\nTwo", "\nTwo")),
    "a moved phase whose code is prose": (MOVE_PHASE, says("    code", "code")),
    "a moved phase without its tag": (MOVE_PHASE, says(" [size:S]", "")),
    "a moved phase with foreign line ends": (MOVE_PHASE, says("\n", "\r\n")),
    "a word in a renumbered title": (NEW_ID, instead("1.5: ", "1.2: also ")),
    "a renumbered label that is respelled": (NEW_ID, instead("Task 1.5: ", "1.2 ")),
    "a detail reworded by a renumbering": (FOLLOW_DETAIL, says("1.2", "1.2 or not")),
    "a phase's field reworded by a renumbering": (FOLLOW_PHASE, says("2", "2 or not")),
    "a word in a renumbered heading": (FOLLOW_PHASE, also(": B", ": B too")),
    "a word after a phase's new name": (RENAME, says("Opening", "Opening soon")),
    "a word before a phase's new name": (RENAME, says("Opening", "Grand Opening")),
    "a title lost with a dependency": (UNDEPEND, instead(" payments [depends:2.1]", "")),
    "a word left for a dependency": (UNDEPEND, instead(" [depends:2.1]", " soon")),
    "words after a marker": (TICK, says("x", "x] and [more")),
    "a label respelled with the title": (RETITLE, also("Task 2.2:", "2.2")),
    "a tag written twice": (RETAG, says(" [size:S]", " [size:S] [size:S]")),
    "tags in another order": (RETAG, also("[depends:2.1] [parallel:A]", "[parallel:A] [depends:2.1]")),
    "a new task's tag written twice": (ADD, says(" [depends:2.2]", " [depends:2.2] [depends:2.2]")),
    "a detail's lines made one": (LINES, says("\n    too", " too")),
    "two new tasks in reverse order": (ADD_TWO, swaps("- [ ] Task 2.5", "- [ ] Task 2.6")),
    "a log entry's lines made one": ((*LOG[:3], lambda e: e.log("Two\nlines")), says("\n  lines", " lines")),
    "a hard line break lost": ((*BODY[:3], lambda e: e.set_section("Overview", "A  \nB")), says("A  ", "A")),
    "a comment after a YAML value": (YAML, says("M", "M # by a tool")),
    "a comment lost with a field": (UNSET, also("# Keep this\n", "")),
    "a comment left for a field": (UNSET, instead("size: S\n", "# gone\n")),
    "a field written twice": (NEW_FIELD, says("ann", "ann | **Owner**: ann")),
    "a wave left on the old id": (WAVE, nothing),
    "a new key in a wave": (WAVE, says('"2"', '"2"], "extra": ["9"')),
    "a wrong title on a phase's checkbox": (CHECKBOX, says("Staff", "Stuff")),
    "a word after a phase's status": (SUMMARY, says("complete", "complete (by a tool)")),
    "a phase that is born complete": ((NIGHTS, *PHASE[1:]), says("pending", "complete")),
    "a wrong origin on a loop": (LOOP, says("Agent", "User")),
    "a loop with a field of its own": (LOOP, says("**Context", "**Source:** a tool\n**Context")),
    "a loop's row without its context": (ROW, says("Asked", "")),
    "a word in a loop's row": (ROW, says("Tips?", "Tips? Surely")),
    "a cell lost with a loop's status": (ROW_STATUS, instead("Planning | Open", " | Done")),
    "a word in the row of an answer": (ANSWER_ROW, says("2026-03-04", "soon")),
    "a key event with another title": (EVENT, says("Chosen", "Dropped")),
    "a key event of another type": (EVENT, says("DECISION", "BLOCKER")),
    "a block under another tag": ((*BLOCK[:3], lambda e: e.set_block("risks", "Rain")), says("risks", "hopes")),
    "a moved task without its detail": (MOVE, says("  - Files: `shop/pay.py`\n", "")),
    "a moved task that is ticked": (MOVE, says("[ ]", "[x]")),
    "a moved task without its dependency": (MOVE, says(" [depends:2.1]", "")),
    "a copy for a move": (MOVE, lambda text, splices: [splice for splice in splices if splice.text]),
    "a removal for a move": (MOVE, lambda text, splices: [splice for splice in splices if not splice.text]),
    "a move to the wrong place": (MOVE, at("- [!] Task 3.1")),
    "a move that changes prose": (MOVE, also("Tuesdays", "Mondays")),
    "a wrong new id": (NEW_ID, says("2", "3")),
    "a renumbering that changes prose": (FOLLOW, also("Goal", "Aim")),
    "a dependency left on the old id": (FOLLOW, nothing),
    "a dependency on another task": (FOLLOW, says("1.2", "1.1")),
    "a wrong new dependency": (DEPEND, says("2.3", "2.1")),
    "a wrong text for a detail": (SET_DETAIL, says("cards", "cash")),
    "a wrong name for a phase": (RENAME, says("Opening", "Closing")),
    "a renamed phase with another number": (RENAME, instead("3: Launch", "4: Opening")),
    "a wrong marker": (TICK, says("x", "!")),
    "an unknown marker": (TICK, says("x", "v")),
    "no marker at all": (TICK, nothing),
    "the wrong task": (TICK, instead("[ ] Task 2.4", "[x] Task 2.4")),
    "a wrong title": (RETITLE, says("Cards", "Card")),
    "a lost tag": (RETITLE, also(" [parallel:A]", "")),
    "a changed id": (RETITLE, also("Task 2.2", "Task 2.9")),
    "a dropped prose line": (
        RETITLE,
        also("Take bread orders online, so that the morning bake matches what people want.\n", ""),
    ),
    "a changed word of prose": (RETITLE, also("Tuesdays", "Mondays")),
    "a changed line end": (RETITLE, also("\n## Notes", "\r\n## Notes")),
    "a lost detail": (RETITLE, also("  - Files: `shop/pay.py`\n", "")),
    "a lost blank line": (RETITLE, also("\n\n### Phase 3", "\n### Phase 3")),
    "a changed example": (RETITLE, also("Light the ovens", "Light the oven")),
    "a tick on the side": (RETAG, also("[ ] Task 2.2", "[x] Task 2.2")),
    "a wrong tag": (RETAG, says(":S", ":M")),
    "a tag outside the task": (RETAG, at("\n- [~] Task 2.3")),
    "a title changed by a tag": (RETAG, also("card pay", "pay")),
    "a wrong detail": (DETAIL, says("Amex", "Visa")),
    "another task's detail": (DETAIL, at("- [ ] Task 2.4")),
    "a detail that is a task": (DETAIL, says("- Amex", "- [ ] Amex")),
    "a detail that swallows the rest": (DETAIL, says("too\n", "too\n<!--\n")),
    "no task at all": (ADD, nothing),
    "a new final newline": (("- [ ] b", *FIRST[1:3], lambda e: e.add_task("a")), says("] a", "] a\n")),
    "the wrong phase": (ADD, at("- [!] Task 3.1")),
    "the wrong place in the phase": (ADD, at("- [ ] Task 2.4")),
    "the wrong empty phase": (FIRST, at("Later.")),
    "a task that is born completed": (ADD, says("[ ]", "[x]")),
    "a subtask": (ADD, says("- ", "  - ")),
    "a taken id": (ADD, says("2.5", "2.4")),
    "a lost dependency": (ADD, says(" [depends:2.2]", "")),
    "a task without its detail": (ADD, says("  - Round up\n", "")),
    "a second task": (ADD, says("up\n", "up\n- [ ] More\n")),
    "a line of its own": (ADD, says("up\n", "up\n\nAdded by a tool.\n")),
    "foreign line ends": (ADD, says("\n", "\r\n")),
    "a detail left behind": (REMOVE, instead("- [x] Task 1.2: Price each loaf [depends:1.1]\n", "")),
    "a neighbour removed too": (REMOVE, also("- [-] Task 1.3: Photograph the buns\n", "")),
    "the wrong task removed": (REMOVE, instead("- [-] Task 1.3: Photograph the buns\n", "")),
    "a wrong time": (LOG, says("10:30", "10:31")),
    "the wrong end of the log": (LOG, at("- 2026-03-01 09:00")),
    "a wrong value": (FIELD, says("Late", "Early")),
    "the wrong field": (FIELD, instead("Phase 2\n", "Late\n")),
    "a second field": (NEW_FIELD, says("ann", "ann **Due**: May")),
    "a comment after a field": (FIELD, says("Late", "Late <!-- x -->")),
    "a comment after a new field": (NEW_FIELD, says("ann", "ann <!-- x -->")),
    "a marker with a space beside it": (TICK, says("x", "x ")),
    "a tag on a new phase": (PHASE, says("Delivery", "Delivery [parallel:a]")),
    "a wrong phase number": (PHASE, says("4", "3")),
    "a phase that takes a task": (PHASE, at("- [ ] Task 3.3")),
    "a line of the body lost": (BODY, says("\nTwo.", "")),
    "old text left in the body": (BODY, lambda text, splices: [Splice(find(text, "Take bread"), splices[0].text)]),
    "the wrong section": (APPEND, at("## Progress Log")),
    "a wrong block body": (BLOCK, says("Bake", "Cake")),
    "wrong text appended": (MORE, says("Bake", "Cake")),
    "a body replaced, not added to": (MORE, instead("Write the refund test in tests/test_pay.py", "Bake")),
    "text appended to another block": (MORE, at("\n</decisions>")),
    "a wrong answer": (ANSWER, says("Euros", "Pounds")),
    "another loop's answer": (ANSWER, at("\n**Context:**")),
    "an answer with a field of its own": (ANSWER, says("Euros\n", "Euros\n**Source:** a tool\n")),
    "a wrong answer in a table": (ANSWER_ROW, says("Euros", "Pounds")),
    "an answer under another id": (ANSWER_ROW, says("LOOP-001", "LOOP-003")),
    "the wrong block": (BLOCK, instead("execution", "Bake")),
    "a wrong time on an entry": (ENTRY, says("2026-03-04", "1999-01-01")),
    "a wrong date on a loop": (LOOP, says("2026-03-04", "1999-01-01")),
    "a loop's prose lost with its status": (
        (
            ONE_LOOP,
            loops,
            "set_loop_status",
            lambda e: e.set_loop_status("1", "Done"),
        ),
        instead("Open\n\nProse.", "Done"),
    ),
    "a phase at another level": (PHASE, says("### ", "#### ")),
    "a word before a phase's title": (PHASE, says("Delivery", "junk Delivery")),
    "two paragraphs made one": ((*BODY[:3], lambda e: e.set_section("Overview", "A.\n\nB.")), says("\n\n", "\n")),
    "a comment lost with the title": (
        ("- [ ] a <!-- keep -->\n", *RETITLE[1:3], lambda e: e.edit_task("line:1", title="b")),
        also(" <!-- keep -->", ""),
    ),
    "a wrong entry type": (ENTRY, says("[DECISION]", "[EXEC]")),
    "no index row": (ENTRY, lambda text, splices: splices[1:]),
    "an entry before the last": (ENTRY, at("### [LOG-003]")),
    "a loop without its context": (LOOP, says("Asked", "")),
    "no final newline": (ENTRY, also("finished.*\n", "finished.*")),
}


def edited(text, action):
    is_work = text in (WORK, INBOX, TABLES, ONE_LOOP)
    editor = WorkEditor(text, now=NOW) if is_work else PlanEditor(parse(text, dialect=DIALECTS.get(text)), now=NOW)
    try:
        action(editor)
        return editor.text
    except PlanError as error:
        assert (error.code, editor.text) == ("unsafe_edit", text)
        assert "overlap" not in error.message
        return None


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_writer_is_refused(monkeypatch, name):
    (text, module, writer, action), fault = WRONG[name]
    assert edited(text, action) not in (text, None)
    right = getattr(module, writer)

    def wrong(*arguments, **keywords):
        written = right(*arguments, **keywords)
        if isinstance(written, Splice):
            return fault(text, [written])[0]
        return (fault(text, written[0]), *written[1:]) if isinstance(written, tuple) else fault(text, written)

    monkeypatch.setattr(module, writer, wrong)
    assert edited(text, action) is None


@pytest.mark.parametrize(
    ("text", "action", "module", "writer", "extra"),
    [
        # Each stays inside the place that was declared, so only the facts around it show the harm.
        ("## A\n- [ ] a\n- [ ] b\n", lambda e: e.remove_task("a"), task_list, "remove_task", "  "),
        ("- [ ] a\n- [ ] b\n  - c\n\n  d\n- [ ] e", lambda e: e.remove_task("e"), task_list, "remove_task", "\n  f"),
    ],
)
def test_a_removal_leaves_nothing_in_its_place(monkeypatch, text, action, module, writer, extra):
    right = getattr(module, writer)
    monkeypatch.setattr(module, writer, lambda *given: [right(*given)[0]._replace(text=extra)])
    assert edited(text, action) is None


@pytest.mark.parametrize(
    ("text", "action", "reason"),
    [
        ("## A\n\n## B\n- [ ] b\n\n-->\n", lambda e: e.set_section("A", "<!--"), "change the heading"),
        ("## A\n- [ ] a\n", lambda e: e.append_section("A", "  More"), "new task's details"),
        ("## A\n- [ ] a\n  - b\n", lambda e: e.append_section("A", "  More"), "change the task's details"),
        ("## A\n\nx\n", lambda e: e.append_section("A", "```"), "new unclosed fence"),
    ],
)
def test_markdown_may_not_reach_outside_itself(text, action, reason):
    with pytest.raises(PlanError, match=reason):
        action(PlanEditor(text))


@pytest.mark.parametrize(
    ("text", "inserted", "reason"),
    [("## A\n\n- [ ] a\n", "### B\n", "change the task"), ("## A\n\n> Quoted\n-->\n", "<!--\n", "change the quote")],
)
def test_text_in_its_declared_place_may_not_take_over_what_follows(text, inserted, reason):
    place = Span(6, 6)
    effect = adding(Expected(MARKDOWN, place, {"source": inserted}, allows=("heading",)))
    with pytest.raises(PlanError, match=reason):
        apply_change(PlanEditor(text), [Splice(place, inserted)], effect)


def test_log_entries_in_the_wrong_order_are_refused_and_then_written_one_by_one(monkeypatch):
    (text, module, writer, action), first, second = LOG_TWO, "- 2026-03-04 10:30: One", "- 2026-03-04 10:30: Two"
    wanted, right, swapped = edited(text, action), getattr(module, writer), []

    def wrong(*arguments, **keywords):
        written = right(*arguments, **keywords)
        if first in written.text and second in written.text:
            swapped.extend(swaps(first, second)(text, [written]))
            return swapped[-1]
        return written

    monkeypatch.setattr(module, writer, wrong)
    assert edited(text, action) == wanted and swapped


def test_a_gap_keeps_its_line_end_when_the_phases_around_it_change_places():
    a, b, c = (f"## Phase {number}\n- [ ] Job\n" for number in (1, 2, 3))
    assert edited(f"{a}\n{b}\r\n{c}", lambda e: e.move_phase(3, before=1)) == f"{c}\n{a}\r\n{b}"


def test_a_move_that_changes_no_text_is_no_fault():
    text = "- [ ] a\n- [ ] a\n- [ ] b\n"
    assert edited(text, lambda e: e.move("line:3", after="line:2")) == text
    assert edited(text, lambda e: e.move("line:1", after="line:2")) == text


def test_splices_that_overlap_change_nothing(monkeypatch):
    editor = PlanEditor("- [ ] abc\n")
    monkeypatch.setattr(task_lines, "set_title", lambda *given: [Splice(Span(6, 8), "d"), Splice(Span(7, 9), "")])
    with pytest.raises(PlanError, match="overlap"):
        editor.edit_task("abc", title="d")
    assert not editor.changed
