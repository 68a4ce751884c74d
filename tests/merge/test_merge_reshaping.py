"""Random reshapings on two branches: a clean merge keeps every move, parent, detail and dependency of both.

The test follows each task through the edits itself, and so knows which is which where titles repeat.
"""

import json
import os
import random
import re
from collections import Counter
from itertools import combinations
from typing import NamedTuple

import pytest
from support import NOW

import planctl
from planctl import PlanEditor, PlanError, merge_text

EXAMPLES = int(os.environ.get("PLANCTL_EXAMPLES", "0"))
FIRST_SEED = int(os.environ.get("PLANCTL_SEED", "0"))
REPEATED = ["Write tests", "Review the open changes"]
THINGS = ["oven", "flour", "yeast", "tray", "shelf", "apron", "ledger", "window", "counter", "basket", "kettle"]
KINDS = [
    *["move", "phase move", "reparent", "renumber", "remove", "add", "subtask"],
    *["detail", "depend", "depend", "undepend", "tick", "retitle"],
]
# A phase's heading, and a task's line.
LAYOUTS = {
    "devloop": ("## Phase {phase}: {name}", "- [ ] Task {phase}.{n}: {title}"),
    "speckit": ("## Phase {phase}: {name}", "- [ ] T{serial:03} {title}"),
    "openspec": ("## {phase}. {name}", "- [ ] {phase}.{n} {title}"),
    "kiro": ("- [ ] {phase}. {name}", "  - [ ] {phase}.{n} {title}"),
}


class Facts(NamedTuple):
    """`home` and `depends` hold the test's own names: a number for a task, and a word for a phase."""

    id: str
    title: str
    is_done: bool
    home: object
    details: frozenset
    depends: frozenset
    waves: tuple


def made_up(chance):
    return "".join(chance.choices("bcdfghjklmnpqrstvwz", k=7))


def new_title(chance):
    if chance.random() < 0.35:
        return chance.choice(REPEATED)
    return f"{made_up(chance)} {chance.choice(THINGS)} {made_up(chance)}"


def first_plan(chance, dialect):
    heading, line = LAYOUTS[dialect]
    parts, serial = ["# Bakery\n"], 0
    for phase, name in enumerate(["Oven", "Shop", "Books"], 1):
        lines = [heading.format(phase=phase, name=name) + ("" if dialect == "kiro" else "\n")]
        for n in range(1, chance.randint(3, 5)):
            serial += 1
            lines.append(line.format(phase=phase, n=n, serial=serial, title=new_title(chance)))
        parts.append("\n".join(lines) + "\n")
    has_log = dialect == "devloop" and chance.random() < 0.5
    parts += ["## Progress Log\n"] * has_log
    if dialect == "kiro" and chance.random() < 0.5:
        parts.append(f"## Task Dependency Graph\n\n{waves_block([['1.1'], ['2.1', '2.2'], ['3.1']])}")
    branch = Branch("\n".join(parts), dialect, chance, "base")
    for kind in chance.choices(["detail", "depend", "subtask"], k=4):
        branch.edit(kind)
    return branch.editor.text


def waves_block(waves):
    rows = ",\n".join(json.dumps({"id": at, "tasks": ids}) for at, ids in enumerate(waves))
    return f'```json\n{{"waves": [\n{rows}\n]}}\n```\n'


def waves_in(text):
    found = re.search(r"(?s)```json\n(.*)```", text)
    return [wave["tasks"] for wave in json.loads(found[1])["waves"]] if found else []


def phase_name(title):
    return title.split()[-1]


def facts_of(plan, names):
    """By the test's name for each task, in the file's order."""
    by_id = {task.id: names[task] for task in plan.tasks}
    by_id |= {f"phase:{phase.number}": phase_name(phase.title) for phase in plan.phases}
    return {
        names[task]: Facts(
            task.id,
            bare(task.title),
            task.status.finished,
            names[task.parent] if task.parent else task.phase and phase_name(task.phase),
            frozenset(detail for detail in task.details if "Depends" not in detail),
            frozenset(by_id.get(name, f"missing {name}") for name in task.depends),
            tuple(at for at, ids in enumerate(waves_in(plan.text)) if task.id in ids),
        )
        for task in plan.tasks
    }


def bare(title):
    return re.sub(r" \(depends on .*\)", "", title)


class Branch:
    def __init__(self, text, dialect, chance, label):
        self.editor, self.chance, self.label = PlanEditor(text, dialect=dialect, now=NOW), chance, label
        self.names = {task: at for at, task in enumerate(self.editor.plan.tasks)}
        self.added = 0

    def edit(self, kind):
        try:
            new = self._edit(kind)
        except PlanError:
            return
        names = {}
        for task, name in self.names.items():
            try:
                names[self.editor.task(task)] = name
            except PlanError:  # it was removed
                continue
        if new:
            self.added += 1
            names[self.editor.task(new)] = (self.label, self.added)
        self.names = names

    def _edit(self, kind):
        editor, chance = self.editor, self.chance
        if len(editor.plan.tasks) < 2:
            return None
        task, other = chance.sample(editor.plan.tasks, 2)
        phases = [phase for phase in editor.plan.phases if phase.number]
        side, renumber = chance.choice(["before", "after"]), chance.random() < 0.4
        if kind == "phase move" and phases:
            phase, neighbour = chance.sample(phases, 2)
            editor.move_phase(phase, **{side: neighbour})
        elif kind in ("move", "phase move"):
            editor.move(task, renumber=renumber, **{side: other})
        elif kind == "reparent":
            editor.move(task, parent=other, renumber=renumber)
        elif kind == "renumber":
            editor.renumber(phases=chance.random() < 0.5)
        elif kind == "remove":
            editor.remove_task(task)
        elif kind in ("add", "subtask"):
            return editor.add_task(new_title(chance), **{side if kind == "add" else "parent": task})
        elif kind == "detail":
            editor.edit_task(task, details=f"Use {made_up(chance)}")
        elif kind == "depend":
            target = f"phase:{chance.choice(phases).number}" if phases and chance.random() < 0.2 else other.id
            editor.edit_task(task, depends=target or ())
        elif kind == "undepend" and (waiting := [one for one in editor.plan.tasks if one.depends]):
            task = chance.choice(waiting)
            editor.edit_task(task, undepend=chance.choice(task.depends))
        elif kind == "tick":
            editor.set_status(task, "completed")
        elif kind == "retitle":
            editor.edit_task(task, title=f"{bare(task.title)} {made_up(chance)}")
        elif kind == "wave" and task.id and (waves := waves_in(editor.text)):
            moved = [[name for name in ids if name != task.id] for ids in waves]
            chance.choice(moved).append(task.id)
            self.editor = PlanEditor(
                editor.text.replace(waves_block(waves), waves_block(moved)), dialect="kiro", now=NOW
            )
            self.names = dict(zip(self.editor.plan.tasks, map(self.names.get, editor.plan.tasks), strict=True))
        return None

    @property
    def facts(self):
        return facts_of(self.editor.plan, self.names)


def one_change(base, ours, theirs):
    assert ours == theirs or base in (ours, theirs), "the two sides disagree, so this is a conflict"
    return theirs if ours == base else ours


def implied(base, ours, theirs):
    """The tasks that a clean merge must have."""
    tasks = {name: facts for side in (ours, theirs) for name, facts in side.items() if name not in base}
    for name in base.keys() & ours.keys() & theirs.keys():
        tasks[name] = Facts(
            *(
                (mine & yours) | ((mine | yours) - old) if isinstance(old, frozenset) else one_change(old, mine, yours)
                for old, mine, yours in zip(base[name], ours[name], theirs[name], strict=True)
            )
        )
    return tasks


def check_order(found, versions, are_siblings=lambda first, second: True):
    places = [{name: at for at, name in enumerate(version)} for version in versions]
    for first, second in combinations([name for name in found if all(name in place for place in places)], 2):
        if are_siblings(first, second):
            assert one_change(*(place[first] < place[second] for place in places)), f"{first} is before {second}"


def misnumbered(version):
    """The subtasks whose id does not begin with their parent's."""
    subtasks = {name: facts for name, facts in version.items() if facts.home in version and facts.id}
    return {name for name, facts in subtasks.items() if not facts.id.startswith(f"{version[facts.home].id}.")}


def check_clean_merge(branches, text, dialect):
    versions = [branch.facts for branch in branches]
    wanted, plan = implied(*versions), planctl.parse(text, dialect=dialect)

    def looks(name):
        facts = wanted[name]
        return facts.id, facts.title, facts.home, facts.is_done, facts.details

    # Each task of the result is one that is wanted: by its id, or for a step, by all else that shows.
    names, left = {}, list(wanted)
    for task in plan.tasks:
        home = names[task.parent] if task.parent else task.phase and phase_name(task.phase)
        details = frozenset(detail for detail in task.details if "Depends" not in detail)
        own = task.id, bare(task.title), home, task.status.finished, details
        same = [name for name in left if looks(name) == own]
        assert same, f"no side meant {own}"
        names[task] = same[0]
        left.remove(same[0])
    found = facts_of(plan, names)
    assert found == wanted
    check_order(found, versions, lambda a, b: len({v[n].home for v in (*versions, found) for n in (a, b)}) == 1)
    plans = [plan, *(branch.editor.plan for branch in branches)]
    phases, *before = ([phase_name(phase.title) for phase in one.phases] for one in plans)
    check_order(phases, before)
    assert misnumbered(found) <= misnumbered(versions[1]) | misnumbered(versions[2])


def is_beyond_telling(base, ours, theirs):
    """Whether the texts hide what was done: a task that looks just like another has taken its id or place."""

    def looks(version):
        return {(facts.id or facts.home, facts.title): name for name, facts in version.items()}

    steps = [Counter((f.home, f.title) for f in version.values() if not f.id) for version in (base, ours, theirs)]
    both_added = [{look for look, name in looks(side).items() if name not in base} for side in (ours, theirs)]
    return (
        any(count > 1 for counts in steps for count in counts.values())
        or bool(both_added[0] & both_added[1])
        or any(
            name not in side and look in looks(side) and looks(side)[look] not in base
            for side in (ours, theirs)
            for look, name in looks(base).items()
        )
    )


def reshaped(seed, dialect):
    chance = random.Random(f"{dialect} {seed}")
    text = first_plan(chance, dialect)
    branches = [Branch(text, dialect, chance, label) for label in ("base", "ours", "theirs")]
    for branch in branches[1:]:
        for kind in chance.choices(KINDS + ["wave"] * len(waves_in(text)), k=chance.randint(1, 3)):
            branch.edit(kind)
    return branches


@pytest.mark.parametrize("dialect", LAYOUTS)
def test_a_clean_merge_keeps_what_both_sides_meant(dialect, record_property):
    outcomes = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + (EXAMPLES or 25)):
        branches = reshaped(seed, dialect)
        texts = [branch.editor.text for branch in branches]
        if len(set(texts)) < 3:
            continue
        if is_beyond_telling(*(branch.facts for branch in branches)):
            outcomes["beyond telling"] += 1
            continue
        merged = merge_text(*texts, dialect=dialect)
        outcomes["conflict" if merged.conflicts else "clean"] += 1
        assert bool(merged.conflicts) == ("<<<<<<< ours\n" in merged.text), f"seed {seed}"
        try:
            if not merged.conflicts:
                check_clean_merge(branches, merged.text, dialect)
        except AssertionError as error:
            error.add_note("\n".join([f"seed {seed}", *texts, merged.text]))
            raise
    record_property("merges", dict(outcomes))
    assert outcomes["clean"] > outcomes["conflict"] > 0
