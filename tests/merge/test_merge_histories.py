"""Random histories, merged by real git and the installed driver.

A title's first word is made up for that task alone, and names it however it is reworded or renumbered.
"""

import os
import random
import re
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import pytest
from support import NOW, git

import planctl

PLAN = Path("PLAN.md")
# A history costs about as much as 25 examples of another property test.
EXAMPLES = int(os.environ.get("PLANCTL_EXAMPLES", "0"))
SEEDS = random.sample(range(10**6), EXAMPLES // 25 + 1) if EXAMPLES else [1, 11]
CONFLICT = r"(?ms)^<{7} ours\n(.*?)^(?:\|{7} base\n.*?^)?={7}\n(.*?)^>{7} theirs\n"


class Commit(NamedTuple):
    sha: str
    text: str
    removed: frozenset  # by anybody, in this commit or an ancestor


def name_of(task):
    return task.title.split()[0]


def names(text, status=None):
    return {name_of(task) for task in planctl.parse(text).find(status=status)}


class History:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.outcomes = Counter()

    def word(self):
        return "".join(self.random.choices(ascii_lowercase, k=10))

    def start(self):
        phases = [
            f"## Phase {phase}: Work\n\n" + "".join(f"- [ ] Task {phase}.{n}: {self.word()}\n" for n in (1, 2, 3))
            for phase in (1, 2)
        ]
        text = "\n".join(["# Plan\n", *phases, f"## Extras\n\n- [ ] {self.word()}\n", "## Progress Log\n"])
        return self.commit(text, [])

    def commit(self, text, parents):
        PLAN.write_text(text)
        git("add", ".")
        git("commit", "--allow-empty", "-m", self.word())
        had = set().union(*(names(parent.text) | parent.removed for parent in parents))
        removed = frozenset(had - names(text)).union(*(parent.removed for parent in parents))
        return Commit(git("rev-parse", "HEAD").stdout.strip(), text, removed)

    def edit(self, parent):
        git("checkout", "--detach", parent.sha)
        text = parent.text
        for _ in range(self.random.randint(1, 2)):
            text = self.edited(text)
        return self.commit(text, [parent])

    def edited(self, text):
        editor = planctl.PlanEditor(text, now=NOW.replace(minute=self.random.randrange(60)))
        tasks = editor.plan.tasks
        if len(tasks) < 2:
            return text
        # Favour the first tasks, so that the two sides often meet.
        task, other = self.random.choice(tasks[: self.random.choice([1, 2, len(tasks)])]), self.random.choice(tasks)
        kind = self.random.choice(
            ["tick", *["reword"] * 3, "detail", "add", "subtask", "remove", "replace", "swap", "move"]
        )
        if kind == "tick":
            editor.mark(task, "completed")
        elif kind == "reword":
            editor.edit_task(task, title=f"{name_of(task)} {self.word()}")
        elif kind == "detail":
            editor.edit_task(task, details=self.word())
        elif kind in ("add", "subtask"):
            editor.add_task(self.word(), **{"after" if kind == "add" else "parent": task})
        elif kind == "remove":
            editor.remove_task(task)
        elif kind == "replace":
            editor.edit_task(task, title=self.word())
            editor.set_status(f"line:{task.line}", "pending")
        elif kind == "swap" and task.id and other.id:
            ids = {f" {task.id}:": f" {other.id}:", f" {other.id}:": f" {task.id}:"}
            return re.sub(r" [\d.]+:", lambda found: ids.get(found[0], found[0]), text)
        elif kind == "move" and task is not other and not task.parent and not other.parent:
            return text.replace(task.node.text, "").replace(other.node.text, task.node.text + other.node.text)
        return editor.text

    def merge(self, ours, theirs):
        git("checkout", "--detach", ours.sha)
        bases = len(git("merge-base", "--all", ours.sha, theirs.sha).stdout.split())
        done = git("merge", "--no-commit", "--no-ff", theirs.sha, check=False)
        text = PLAN.read_text()
        assert done.returncode in (0, 1) and "error" not in done.stderr, done
        assert bool(done.returncode) == bool(re.search(CONFLICT, text))
        self.outcomes["criss-cross" if bases > 1 else "plain", "conflict" if done.returncode else "clean"] += 1
        if done.returncode:
            assert [name for name in to_keep(ours, theirs) if name not in text] == []
            return self.commit(self.resolved(text, ours), [ours, theirs])
        check_clean_merge(ours, theirs, text)
        # Two branches can each restore a task that has no id, in different words. Both stay, until somebody tidies.
        return self.commit(ours.text if repeats(text) else text, [ours, theirs])

    def resolved(self, text, ours):
        """As people do it: mostly for their own side, and sometimes by keeping their whole file."""
        text = re.sub(CONFLICT, lambda found: found[self.random.choice([1, 1, 1, 2])], text)
        return ours.text if repeats(text) or self.random.random() < 0.2 else text


def repeats(text):
    tasks = planctl.parse(text).tasks
    counts = Counter([*map(name_of, tasks), *(task.id for task in tasks if task.id)])
    return [name for name, count in counts.items() if count > 1]


def to_keep(ours, theirs):
    mine, yours = names(ours.text), names(theirs.text)
    return (mine & yours) | ((mine | yours) - ours.removed - theirs.removed)


def check_clean_merge(ours, theirs, text):
    assert to_keep(ours, theirs) <= names(text) <= names(ours.text) | names(theirs.text)
    ids = [task.id for task in planctl.parse(text).tasks if task.id]
    assert len(ids) == len(set(ids))
    assert names(text, "completed") <= names(ours.text, "completed") | names(theirs.text, "completed")


@pytest.mark.parametrize("recursive", ["as installed", "unset"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_merge_conflicts_or_keeps_every_task(cli, record_property, seed, recursive):
    git("init")
    cli("install merge-driver")
    if recursive == "unset":
        git("config", "--unset", "merge.planctl.recursive", check=False)
    history = History(seed)
    git("config", "merge.conflictStyle", history.random.choice(["merge", "diff3"]))
    tips = [history.start()] * (history.random.choice([2, 3]) if EXAMPLES else 2)
    for _ in range(4 if EXAMPLES else 2):
        tips = [history.edit(tip) for tip in tips]
        # Each branch merges another as it was before that one merged: this is what crosses them.
        tips = [history.merge(tip, history.random.choice([t for t in tips if t is not tip])) for tip in tips]
    record_property("merges", dict(history.outcomes))
    assert len(tips) > 2 or any(kind == "criss-cross" for kind, _ in history.outcomes)
