"""A claim follows its task, however the plan is reshaped or moved in either worktree, and however it is merged."""

import os
import random
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from support import git, read
from worktrees import PLAN, commit, offered

import planctl
from planctl.model.plan.plan import keeps_a_log, taken_elsewhere

ROUNDS = int(os.environ.get("PLANCTL_EXAMPLES") or 6)
COMMON = ["Write tests", "Review"]
VERBS = ["Bake", "Knead", "Sell", "Wrap", "Mop", "Lock", "Paint", "Order", "Count", "Sweep", "Carry", "Polish"]
NOUNS = ["bread", "dough", "cakes", "pies", "floor", "doors", "walls", "flour", "coins", "steps", "trays", "knives"]


class Style(NamedTuple):
    path: str
    phase: str
    task: str
    ending: str = ""


LOG = "## Progress Log\n\n- 2026-01-01 10:00: Started\n"
STYLES = {
    "devloop": Style("PLAN.md", "## Phase {phase}: {name}\n", "- [ ] Task {phase}.{task}: {title}"),
    "devloop-logged": Style("PLAN.md", "## Phase {phase}: {name}\n", "- [ ] Task {phase}.{task}: {title}", LOG),
    "openspec": Style("openspec/changes/a/tasks.md", "## {phase}. {name}\n", "- [ ] {phase}.{task} {title}"),
    "openspec-logged": Style(
        "openspec/changes/a/tasks.md", "## {phase}. {name}\n", "- [ ] {phase}.{task} {title}", LOG
    ),
    "speckit": Style("specs/001-a/tasks.md", "## Phase {phase}: {name}\n", "- [ ] T{count:03} {title}"),
    "kiro": Style(".kiro/specs/a/tasks.md", "- [ ] {phase}. {name}", "  - [ ] {phase}.{task} {title}"),
    "conductor": Style("conductor/tracks/a/plan.md", "## Phase {phase}: {name}\n", "- [ ] Task: {title}"),
}


class Side:
    """One worktree. It knows each task by a number, which the plan does not hold."""

    def __init__(self, path, chance, new_title):
        self.path, self.chance, self.new_title = path, chance, new_title
        self.known = dict(enumerate(task.line for task in planctl.load(path, local=True).tasks))
        self.moved, self.renamed, self.steps = set(), set(), []

    def edit(self, action):
        with planctl.edit(self.path) as editor:
            tasks = {number: editor.task(f"line:{line}") for number, line in self.known.items()}
            action(editor, tasks)
            known = {}
            for number, task in tasks.items():
                with suppress(planctl.PlanError):  # it was removed
                    known[number] = editor.task(task).line
        self.known = known

    def reshape(self, editor, tasks, spared):
        chance = self.chance
        leaves = [number for number, task in tasks.items() if task.parent or editor.plan.dialect != "kiro"]
        (one, other), side = chance.sample(leaves, 2), chance.choice(["before", "after"])
        step = chance.choice(["renumber", "move", "phase move", "retitle", "add", "remove"])
        self.steps.append((step, str(tasks[one]), side, str(tasks[other])))
        if step == "renumber":
            editor.renumber(phases=chance.random() < 0.5)
        elif step == "move":
            editor.move(tasks[one], **{side: tasks[other]}, renumber=chance.random() < 0.3)
            self.moved.add(one)
        elif step == "phase move" and editor.plan.dialect == "kiro":
            editor.move(tasks[one].parent, **{side: tasks[other].parent})
        elif step == "phase move":
            first, second = chance.sample(editor.plan.phases, 2)
            editor.move_phase(first, **{side: second})
        elif step == "retitle":
            editor.edit_task(tasks[one], title=self.new_title())
            self.renamed.add(one)
        elif step == "add":
            number = f"new {len(self.steps)} in {self.path}"
            tasks[number] = editor.add_task(self.new_title(), **{side: tasks[other]})
            self.renamed.add(number)
        elif one != spared:
            editor.remove_task(tasks.pop(one))
            self.renamed.add(one)

    def reshape_at_random(self, count, spared):
        for _ in range(count):
            try:
                self.edit(lambda editor, tasks: self.reshape(editor, tasks, spared))
            except planctl.PlanError as error:
                assert error.code in ("unsupported", "usage", "bad_value"), error

    def tasks(self, plan):
        return {number: plan.task(f"line:{line}") for number, line in self.known.items()}


def has_a_double(side, claimed, before):
    """Whether the task and a namesake have both changed. The text may then read as if the other were the task."""
    now = side.tasks(planctl.load(side.path, local=True))
    changed = side.moved | side.renamed

    def titles(number):
        return {tasks[number].title for tasks in (before, now) if number in tasks}

    is_changed = claimed in changed or now[claimed].id != before[claimed].id
    return is_changed and any(titles(number) & titles(claimed) for number in changed - {claimed})


def play(style, seed, main, other):
    chance = random.Random(seed)
    unused = [f"{verb} {noun}" for verb, noun in zip(*(chance.sample(w, len(w)) for w in (VERBS, NOUNS)), strict=True)]
    unused += [f"Job {number}" for number in range(100, 120)]

    def new_title():
        return chance.choice(COMMON) if chance.random() < 0.35 else unused.pop(0)

    lines, count = ["# Bakery", ""], 0
    for phase, name in enumerate(["Oven", "Shop", "Yard"], 1):
        lines.append(style.phase.format(phase=phase, name=name))
        for task in range(1, chance.randint(3, 5)):
            count += 1
            lines.append(style.task.format(phase=phase, task=task, count=count, title=new_title()))
        lines.append("")
    (main / style.path).write_text("\n".join([*lines, style.ending]))
    git("commit", "-qam", "Plan", "--allow-empty", cwd=main)
    git("reset", "-q", "--hard", "main", cwd=other)

    base = planctl.load(main / style.path, local=True)
    theirs, ours = (Side(folder / style.path, chance, new_title) for folder in chance.sample([main, other], 2))
    before = ours.tasks(base)
    claimed = chance.choice([number for number, task in before.items() if task in base.ready()])
    theirs.reshape_at_random(chance.choice([0, 0, 1, 2]), claimed)
    theirs.edit(lambda editor, tasks: editor.claim("ann", tasks[claimed]))
    theirs.reshape_at_random(chance.choice([0, 0, 1, 2]), claimed)
    ours.reshape_at_random(chance.randint(0, 5), claimed)
    for folder in (main, other):
        if chance.random() < 0.3:
            git("commit", "-qam", "Work", "--allow-empty", cwd=folder)

    plan = planctl.load(ours.path)
    taken = taken_elsewhere(plan)
    assert taken.keys().isdisjoint(plan.ready())
    withheld = {number for number, task in ours.tasks(plan).items() if task in taken}
    story = f"seed {seed}: {theirs.steps} {ours.steps}\n{base.text}\n{read(theirs.path)}\n{plan.text}"
    if any(has_a_double(side, claimed, before) for side in (theirs, ours)):
        return False
    if keeps_a_log(base):
        assert withheld == {claimed}, story
        return True
    assert claimed in withheld, story
    # Where the text cannot tell, a namesake or a task with a new title is withheld too, and no other.
    renamed, titles = ours.renamed | theirs.renamed, {number: task.title for number, task in before.items()}
    doubtful = {titles[number] for number in renamed | {claimed} if number in titles}
    doubtful |= {task.title for number, task in ours.tasks(plan).items() if number in renamed}
    assert all(number in renamed or titles[number] in doubtful for number in withheld), story
    return withheld == {claimed}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_claimed_task_is_never_offered_and_the_others_are(trees, project, style):
    trees("a", path=style.path)
    exact = [play(style, seed, project / "main", project / "a tree") for seed in range(ROUNDS)]
    assert sum(exact) >= 0.5 * len(exact)


TWINS = "## Phase 1: Oven\n\n- [ ] Task 1.1: Test\n\n## Phase 2: Shop\n\n- [ ] Task 2.1: Test\n"


@pytest.mark.parametrize("log", ["", f"\n{LOG}"])
def test_a_claim_follows_one_of_two_namesakes_when_their_phases_are_swapped(cli, trees, log):
    enter = trees("a", text=TWINS + log)
    cli("claim --owner ann")
    enter("a")
    cli.script("phase move 2 --before 1\nrenumber --phases")
    assert [(task.id, task.phase) for task in planctl.load().ready()] == [("1.1", "Phase 1: Shop")]


def test_where_the_text_cannot_tell_each_candidate_is_withheld_and_says_so(cli, trees):
    enter = trees("a", text="- [ ] Mop the hall\n- [ ] Sweep\n")
    cli("claim --owner ann")
    enter("a")
    Path("PLAN.md").write_text("- [ ] Buy rye\n- [ ] Wash floors\n- [ ] Sweep\n- [ ] Lock up\n")
    assert offered() == ["Sweep", "Lock up"]
    assert "may be the task that is in progress, held by ann" in cli("claim 'Buy rye' --owner bob", code=1).err
    cli("claim 'Buy rye' --owner bob --force")
    cli("done 'Buy rye' --owner bob")


@pytest.mark.parametrize("mover", ["main", "a", "both"])
@pytest.mark.parametrize("how", ["plain", "staged", "committed"])
@pytest.mark.parametrize("place", ["specs/002-loaf", "specs/archive/001-rye"])
def test_a_claim_holds_when_the_plans_folder_is_moved(cli, trees, mover, how, place):
    enter, folders = trees("a", path="specs/001-rye/tasks.md"), {}
    for name in ("main", "a"):
        enter(name)
        folders[name] = f"{place}-{name}" if mover in (name, "both") else "specs/001-rye"
        if name == "main":
            cli.script("claim --owner ann\ndone 1.4\nadd Sweep")
        if mover in (name, "both"):
            os.renames("specs/001-rye", folders[name])
            if how != "plain":
                git("add", ".") if how == "staged" else commit()
    path = f"{folders['a']}/tasks.md"
    assert [task.id for task in planctl.load(path).ready()] == ["1.3"]
    assert cli("add Mop --json -f", path).json["id"] == "1.6"


def test_another_plan_is_not_taken_for_one_that_was_deleted_or_copied(cli, trees):
    enter = trees("a", path="specs/001-rye/tasks.md")
    shutil.copytree("specs/001-rye", "specs/002-copy")
    cli("done 1.1 -f specs/002-copy/tasks.md")
    enter("a")
    assert offered() == ["1.1", "1.3", "1.4"]
    enter("main")
    shutil.rmtree("specs/001-rye")
    Path("specs/002-copy/tasks.md").write_text("- [x] Task 1.1: Job 1\n- [ ] Task 1.2: Order flour\n")
    enter("a")
    assert offered() == ["1.1", "1.3", "1.4"]


@pytest.mark.parametrize("join", ["merge --squash a", "cherry-pick a", "cherry-pick -n main..a"])
@pytest.mark.parametrize("work", ["claim --owner ann\ndone 1.1", "done 1.1", "claim --owner ann"])
def test_work_that_came_without_a_merge_is_free_once_reopened(cli, trees, join, work):
    enter = trees("a")
    cli("edit 1.4 --title Sweep")
    commit()
    enter("a")
    cli.script(work)
    commit()
    cli("claim 1.3 --owner ann")
    enter("main")
    git(*join.split())
    git("commit", "-qm", "Join", "--allow-empty")
    cli.script("reopen 1.1\nedit 1.1 --title 'Mop the hall'")
    assert offered() == ["1.1", "1.4"]
    enter("a")
    cli("block 1.1")
    enter("main")
    assert offered() == ["1.4"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_task_that_was_once_done_here_may_be_done_again_there(cli, trees, is_committed):
    enter = trees("a")
    for line in ("done 1.1", "reopen 1.1"):
        cli(line)
        commit(env=os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T10:00Z"})
    enter("a")
    cli("done 1.1")
    if is_committed:
        commit()
    enter("main")
    assert offered() == ["1.3", "1.4"]


def test_two_agents_with_one_name_get_two_tasks(cli, trees):
    enter = trees("a")
    cli("claim --owner ann --resume --now 2026-03-04T08:00Z")
    enter("a")
    result = cli("claim --owner ann --resume --json")
    assert result.json["id"] == "1.3" and "planctl claim 1.1 --resume" in result.err
    assert cli("claim --owner ann --resume --json").json["id"] == "1.3"
    cli("claim 1.1 --owner ann --resume")
    enter("main")
    assert cli("claim --owner ann --resume --json").json["id"] == "1.4"


def test_the_parts_of_a_task_that_is_claimed_there_are_not_for_its_owners_namesake(cli, trees):
    enter = trees("a")
    cli("claim --owner ann")
    enter("a")
    cli("add 'Task 1.1.1: Mix' --parent 1.1")
    assert cli("claim --owner ann --json").json["id"] == "1.3"


@pytest.mark.parametrize(
    ("path", "text", "parent"),
    [(".kiro/specs/a/tasks.md", "- [ ] 1. Cart\n- [ ] 2. Pay\n", "1"), ("PLAN.md", PLAN, "1.1")],
)
def test_resume_goes_through_the_parts_of_a_task_that_was_split(cli, trees, path, text, parent):
    trees(text=text, path=path)
    cli("claim --owner ann")
    for number, title in enumerate(["Mix", "Bake"], 1):
        cli("add", f"Task {parent}.{number}: {title}" if path == "PLAN.md" else title, "--parent", parent)
    for title in ("Mix", "Bake"):
        assert [cli("claim --owner ann --resume --json").json["title"] for _ in range(2)] == [title, title]
        assert "held by ann" in cli("done", title, "--owner", "bob", code=1).err
        cli("done", title, "--owner", "ann")
    assert cli("claim --owner ann --resume --json").json["id"] == parent


@pytest.mark.parametrize(
    ("now", "free"),
    [
        ("- [ ] 1.1 Bake\n- [ ] 1.2 Wrap\n- [ ] 2.2 Test\n\n## 2. Shop\n\n- [ ] 2.1 Sell\n", ["1.1", "2.1"]),
        ("- [ ] 1.1 Bake\n- [ ] 1.2 Sell\n\n## 2. Shop\n\n- [ ] 2.2 Test\n", ["1.1", "2.2"]),
    ],
    ids=["a namesake moves beside it", "it takes the title of a removed task"],
)
def test_a_retitled_claim_is_not_mistaken_for_another_task(cli, trees, now, free):
    before = "- [ ] 1.1 Bake\n- [ ] 1.2 Test\n\n## 2. Shop\n\n- [ ] 2.1 Sell\n- [ ] 2.2 Test\n"
    enter = trees("a", text=f"## 1. Oven\n\n{before}", path=(path := "openspec/changes/a/tasks.md"))
    cli("claim 1.2 --owner ann")
    enter("a")
    Path(path).write_text(f"## 1. Oven\n\n{now}")
    assert offered() == free
