"""Seeded properties of `diff`, in every dialect."""

import random
from contextlib import suppress

import mdformat
import pytest
from support import FIXTURES, NOW, read

import planctl

DIALECTS = sorted(path.stem for path in (FIXTURES / "dialects").glob("*.md"))
WORDS = [
    f"{one}{other}" for one in ("ba", "ko", "mu", "zi", "fe", "pa", "tu") for other in ("nk", "rt", "lb", "mp", "ft")
]


def plan_of(dialect):
    return planctl.parse(read(FIXTURES / "dialects" / f"{dialect}.md"), dialect=dialect)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_plan_has_no_changes_against_itself_or_a_formatters_output(dialect):
    plan = plan_of(dialect)
    styles = [("keep", ("gfm",)), ("no", ()), (random.Random(dialect).randrange(45, 80), ("gfm",))]
    # mdformat alone takes front matter for a heading.
    matter = plan.root.children[0].text if plan.root.children[0].kind == "front_matter" else ""
    body = plan.text[len(matter) :]
    texts = [matter + mdformat.text(body, options={"wrap": wrap}, extensions=more) for wrap, more in styles]
    for text in (plan.text, "\ufeff" + plan.text.replace("\n", "\r\n"), *texts):
        assert planctl.diff(plan, planctl.parse(text, dialect=dialect)).changes == ()


class Edits:
    """Random edits, and the changes that they should show. The editor itself follows each task."""

    def __init__(self, plan, seed):
        self.random, self.editor = random.Random(seed), planctl.PlanEditor(plan, now=NOW)
        self.words = self.random.sample(WORDS, len(WORDS))
        self.edited = set()
        self.now = {task: task for task in plan.tasks}

    def step(self):
        editor, word = self.editor, self.words.pop()
        old = self.random.choice(list(self.now))
        task, other = self.now[old], self.random.choice(editor.plan.tasks)
        status = self.random.choice(["completed", "pending", "skipped", "in_progress", "blocked"])
        kind, edit = self.random.choice(
            [
                (None, lambda: editor.mark(task, status)),
                ("title", lambda: editor.edit_task(task, title=f"{task.title} {word}")),
                ("details", lambda: editor.edit_task(task, details=[word])),
                ("tags", lambda: editor.edit_task(task, tags={"size": word})),
                (
                    "depends",
                    lambda: other.id and other.id not in task.depends and editor.edit_task(task, depends=[other.id]),
                ),
                ("moved", lambda: other.section is not task.section and editor.move(task, after=other)),
                (None, lambda: editor.add_task(word, after=other)),
                (None, lambda: editor.remove_task(task)),
                (None, lambda: editor.renumber()),
            ]
        )
        before = editor.text
        if task.node.kind == "task" and other.node.kind == "task" and (old, kind) not in self.edited:
            with suppress(planctl.PlanError):  # the dialect cannot say it, or it makes a cycle
                edit()
        if kind and editor.text != before:
            self.edited.add((old, kind))
        for old, task in list(self.now.items()):
            try:
                self.now[old] = editor.task(task)
            except planctl.PlanError:
                del self.now[old]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", range(6))
def test_diff_gives_exactly_the_edits(dialect, seed):
    plan = plan_of(dialect)
    edits = Edits(plan, f"{dialect}{seed}")
    for _ in range(8):
        if edits.now:
            edits.step()
    new, now = edits.editor.plan, edits.now
    found = [change for change in planctl.diff(plan, new).changes if change.subject == "task"]

    def kinds(*names):
        return {(change.old_task, change.kind) for change in found if change.kind in names}

    assert all(now.get(change.old_task) is change.new_task for change in found if change.old_task)
    assert {change.new_task for change in found if change.kind == "added"} == set(new.tasks) - set(now.values())
    assert kinds("removed") == {(task, "removed") for task in plan.tasks if task not in now}
    assert kinds("status") == {(old, "status") for old, task in now.items() if old.status != task.status}
    assert kinds("renumbered") == {(old, "renumbered") for old, task in now.items() if old.id != task.id}
    wording = ("title", "details", "tags", "depends")
    assert kinds(*wording) == {(old, kind) for old, kind in edits.edited if old in now and kind in wording}
    # A task that was moved twice may be back where it was.
    assert kinds("moved") <= edits.edited
    assert kinds("moved") >= {
        (old, "moved") for old, task in now.items() if (old, "moved") in edits.edited and old.phase != task.phase
    }
    for change in found:
        if change.kind == "removed" and change.old_task.node.kind == "task" and "TBD" not in change.title:
            assert (change.concern == "dropped") == (not change.old_task.status.finished)
            assert change.reason is None
