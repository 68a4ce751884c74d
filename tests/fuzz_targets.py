"""What must hold for any input. `fuzz.py` searches for a counter-example; `test_fuzz_findings.py` keeps those found."""

import json
import re
import string
from contextlib import suppress
from functools import cache

from support import NOW, assert_lossless, fixture

from planctl import parse
from planctl.dialects import every_dialect
from planctl.editors.plan import PlanEditor
from planctl.editors.work import WorkEditor
from planctl.lint.run import lint_document
from planctl.merge.driver import merge_text
from planctl.model.errors import PlanError
from planctl.operations.registry import step_names
from planctl.operations.step_schema import parameters_of_step, step_named
from planctl.parsers.lexer import scan
from planctl.parsers.work import parse_work
from planctl.state.work.sticky_note import standing_of

DIALECTS = [dialect.name for dialect in every_dialect()]
FRAGMENTS = [
    *["\n- [ ] ", "\n- [x] ", "\n  - [~] ", "\n1. ", "Task 1.1: ", "**Task 1.2**", "T001 ", "[depends:1.1-1.3]", "[a:"],
    *["\n# ", "\n## ", "\n### ", "Phase 1", "Success Criteria", "\n## Progress Log\n", "\n- 2026-01-02 10:00: "],
    *["01/02/2026", "Jan 5, 2026", "\n**Updated**: ", "\n---\n", "---\n", "k: ", "&a ", "*a", "\n===\n", "```", "~~~"],
    *["<!--", "-->", "\n<<<<<<< ", "\n>>>>>>> ", "\n<vision>", "</vision>\n", "\n<current_state>", "</current_state>"],
    *["\n## Current Understanding\n", "\n## Key Events\n", "\n### [LOG-001]", "\n[LOG-002] - [", " - [EXEC]"],
    *[" - Task: X", " - SUPERSEDED BY LOG-3", "\n### LOOP-1: ", "\n### [LOOP-2]", " - Status: ", "**Status:**"],
    *["\n| ID | Loop | Status |\n|-|-|-|\n", "| LOOP-3 | a |", "\r\n", "\n\n", "    ", "\xa0", "\ufeff", "\u2028", "é"],
    *["\n- [-] ", "\n- [ ]* ", "\n  - ", "1. ", "1.1 ", "2.1* ", "_Depends: 1.1_", "_Blocked: x_", "(P) ", "[P] "],
    *["[US1] ", "(depends on T001)", "T002-T004", "Task: ", "Task 2: ", "**Step 1: a**", "01-02", "01-01-PLAN.md: "],
    *["**Phase 2: B**", "\n**Depends on**: Phase 1", "\nPlans:", "\n- **Status:** ", "complete", " [in_progress]"],
    *["\n## Tasks\n", "\n## Progress\n", "\n## Optional\n", "\n## Completed\n", "(AC: 1)", "phase:1", "Phase 2.1"],
    *["[owner:a]", "[claimed:2026-01-02T10:00:00Z]", "\n<details>", "</details>", "\n> ", "Files: ", "⬜", "999.1"],
    *["\n", "\n", "\n", "٣", "²", "İ", *string.printable],
]


def text_of(data):
    return "".join(FRAGMENTS[byte % len(FRAGMENTS)] for byte in data)


def attempt(*edits):
    for edit in edits:
        with suppress(PlanError):
            edit()


def check_lexer(text):
    with suppress(PlanError):
        assert "".join(text[line.start : line.end] for line in scan(text)) == text


def check_plan(text, dialect="devloop"):
    with suppress(PlanError):
        plan = parse(text, dialect=dialect)
        assert_lossless(plan, text)
        assert len([task.to_dict() for task in plan.tasks]) == plan.counts.total
        lint_document(plan, fix=True)
        plan.graph().to_dict()
        assert not (plan.complete and plan.next_task)
        editor = PlanEditor(plan, now=NOW)
        attempt(
            lambda: (editor.mark(plan.tasks[:1], "blocked", note="a\nb"), editor.text),
            lambda: editor.add_task("new", details="d"),
            lambda: editor.add_phase("p"),
            lambda: editor.claim("ann"),
            lambda: [editor.move(task, before=plan.tasks[0]) for task in plan.tasks[1:2]],
            lambda: editor.renumber(phases=True),
            lambda: editor.set_field("k", "v"),
            lambda: [editor.edit_task(task, title="t", tags={"a": "b"}) for task in editor.plan.tasks[:1]],
            lambda: [editor.remove_task(task) for task in editor.plan.tasks[:1]],
            lambda: [editor.set_section(f"line:{section.line}", "x") for section in editor.plan.sections[:1]],
        )


def check_work(text):
    with suppress(PlanError):
        work = parse_work(text)
        assert_lossless(work, text)
        assert all(record.to_dict()["id"] for record in (*work.entries, *work.loops))
        standing_of(work, work.loops)
        lint_document(work, fix=False)
        editor = WorkEditor(work, now=NOW)
        attempt(
            lambda: editor.set_block("vision", "a\nb"),
            lambda: editor.log("t", "VISION", body="b"),
            lambda: [editor.set_loop_status(loop.id, "Resolved") for loop in work.loops[:1]],
            lambda: editor.add_loop("t", context="c"),
        )


def check_merge(base, ours, theirs, dialect="devloop"):
    """Each side gets a word of its own, which no merge may lose; but of two times, it keeps one."""
    ours, theirs = (
        f"{text[: len(text) // 2]}{word}{text[len(text) // 2 :]}" for text, word in ((ours, "Ω"), (theirs, "Ж"))
    )
    with suppress(PlanError):
        merged = merge_text(base, ours, theirs, dialect=dialect).text
        assert re.search("Updated|claimed", base + ours + theirs) or ("Ω" in merged and "Ж" in merged)


def versions_of(data):
    """A base, and two edits of it."""
    base, ours, theirs, *_ = [*data.split(b"\xff"), b"", b""]

    def edit(patch):
        start = patch[0] % (len(base) + 1) if patch else 0
        return base[:start] + patch[2:] + base[start + (patch[1] % 4 if patch[1:] else 0) :]

    return map(text_of, (base, edit(ours), edit(theirs)))


def check_apply(text, steps, dialect="devloop"):
    """A batch is refused whole, or gives what its steps give one by one."""
    batch, single = (PlanEditor(text, dialect=dialect, now=NOW) for _ in range(2))
    try:
        json.dumps(batch.apply(steps))
    except PlanError as error:
        assert batch.text == text and 0 <= error.data["index"] < len(steps)
        return
    if "$" not in repr(steps):
        for step in steps:
            single.apply([step])
        assert batch.text == single.text


def batch_of(data):
    """A dialect's sample plan, and steps whose values are mostly of the right kind."""
    numbers = iter(data)

    def pick(choices):
        return choices[next(numbers, 0) % len(choices)]

    dialect = pick(DIALECTS)
    text, plan = sample(dialect)
    refs = [task.ref for task in plan.tasks]
    words = {"TASK": [*refs, "$a", "@1.1", "line:9"], "N": ["1", "2", "3", "$a"], "K:V": ["k:v", "owner:b"]}
    words |= {"IDS": [*refs, "phase:1", f"{refs[0]}-{refs[1]}", "$a"], "M": words["N"], "KEY": ["1", "Files", "Status"]}
    words |= {"HEADING": [section.title for section in plan.sections]}

    def value(parameter):
        if pick(range(32)) == 31:
            return pick([None, [], {}, 1.5, -1, [[]], {"a": 1}, True, ""])
        if parameter.kind is bool:
            return True
        if parameter.kind is tuple:
            return {pick(words["KEY"]): pick(FRAGMENTS)}
        usual = words.get(parameter.about.metavar)
        return pick(usual) if usual else "".join(pick(FRAGMENTS) for _ in range(pick([1, 1, 2, 4])))

    steps = []
    for name in (step_names()[1:][number % len(step_names()[1:])] for number in numbers):
        parameters = parameters_of_step(step_named(name))
        chosen = [p for p in parameters if p.is_required] + [pick(parameters) for _ in parameters[: pick(range(3))]]
        steps.append({"op": name, **{p.key: value(p) for p in chosen}, **pick([{}, {}, {}, {"as": "a"}])})
    return text, steps[:8], dialect


@cache
def sample(dialect):
    text = fixture("plans/bakery.md" if dialect == "devloop" else f"dialects/{dialect}.md")
    return text, parse(text, dialect=dialect)


TARGETS = {
    "lexer": lambda data: check_lexer(text_of(data)),
    **{name: lambda data, name=name: check_plan(text_of(data), name) for name in DIALECTS},
    "apply": lambda data: check_apply(*batch_of(data)),
    "work": lambda data: check_work(text_of(data)),
    "merge": lambda data: check_merge(*versions_of(data[1:]), DIALECTS[sum(data[:1]) % len(DIALECTS)]),
}
