"""Each writer here is wrong on purpose, and the proof must refuse it."""

import pytest
from support import NOW, fixture

from planctl import PlanEditor, PlanError, WorkEditor
from planctl.editors.session import apply_change
from planctl.intent.splice import Splice
from planctl.model.tree.node import Span
from planctl.proof.effect import MARKDOWN, Expected, adding
from planctl.writers.plan import dependencies, fields, labels, move, progress_log, sections, task_lines, task_list
from planctl.writers.work import blocks, entries, loops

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

WRONG = {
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
    editor = (WorkEditor if text in (WORK, INBOX, TABLES, ONE_LOOP) else PlanEditor)(text, now=NOW)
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
        splices = fault(text, [written] if isinstance(written, Splice) else written)
        return splices[0] if isinstance(written, Splice) else splices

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


def test_splices_that_overlap_change_nothing(monkeypatch):
    editor = PlanEditor("- [ ] abc\n")
    monkeypatch.setattr(task_lines, "set_title", lambda *given: [Splice(Span(6, 8), "d"), Splice(Span(7, 9), "")])
    with pytest.raises(PlanError, match="overlap"):
        editor.edit_task("abc", title="d")
    assert not editor.changed
