"""Random moves, renumberings and batches. Each task's title is unique, and says which task it is."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import NOW

import planctl
from planctl import PlanEditor, PlanError

LABELS = {"devloop": "Task {phase}.{at}: ", "openspec": "{phase}.{at} ", "speckit": "T{count:03} ", "kiro": "{count}. "}
JOBS = [(1, "Dig"), (2, "Sow")]
numbers = st.integers(0, 40)


@st.composite
def plans(draw, same_titles=False):
    dialect, gap = draw(st.sampled_from(sorted(LABELS))), draw(st.sampled_from(["", "\n"]))
    bullet, ids, phases = draw(st.sampled_from("-*")), [], []
    for phase in range(1, draw(st.integers(2, 3)) + 1):
        tasks = []
        for at in range(1, draw(st.integers(3, 4)) + 1):
            label = LABELS[dialect].format(phase=phase, at=at, count=len(ids) + 1)
            name, title = label.removeprefix("Task ").rstrip(":. "), "Test" if same_titles else f"Job{len(ids)}"
            earlier = [other for other in ids if other[0] == name[0]][-3:]
            depends = draw(st.sampled_from(["", *ids[-4:], *([f"{earlier[0]}-{earlier[-1]}"] if earlier[1:] else [])]))
            text = f"{bullet} [ ] {label}{title}" + f" [depends:{depends}]" * bool(depends) + "\n"
            text += f"  - Of: {len(ids)}\n" + draw(st.sampled_from(["", "    more\n", "\n  ```\n  - [ ] x\n  ```\n"]))
            if "." in label and draw(st.booleans()):
                text += f"  {bullet} [ ] {label.replace(name, f'{name}.1').replace('. ', ' ')}Part{len(ids)}\n"
            tasks.append(text)
            ids.append(name)
        phases.append(f"## Phase {phase}: Stage{phase}\n\n{gap.join(tasks)}")
    text = "# Plan\n\n" + draw(st.sampled_from(["\n", "\n---\n\n"])).join(phases)
    text = text.rstrip("\n") if draw(st.booleans()) else text
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))), dialect


def essence(plan):
    return {t.title: (t.status, t.details, {plan.task(name).title for name in t.depends}) for t in plan.tasks}


def rearrange(editor, how, one, other, renumber):
    plan = editor.plan
    task, anchor = (plan.tasks[at % len(plan.tasks)] for at in (one, other))
    phase, beside = (plan.phases[at % len(plan.phases)] for at in (one, other))
    try:
        if how == "renumber":
            editor.renumber(**[{}, {"phases": True}, {"phase": phase}][other % 3])
        elif how == "phase move":
            editor.move_phase(phase, **{"after" if renumber else "before": beside})
        else:
            editor.move(task, **{how: beside if how == "phase" else anchor}, renumber=renumber)
    except PlanError as error:
        assert "cannot be placed by" in error.message or "only with `renumber`" in error.message
        assert editor.plan is plan


arrangements = st.tuples(
    st.sampled_from(["before", "after", "parent", "phase", "renumber", "phase move"]), numbers, numbers, st.booleans()
)


@given(plans(), st.lists(arrangements, min_size=1, max_size=5))
def test_every_task_keeps_its_details_and_dependencies(source, steps):
    editor = PlanEditor(source[0], dialect=source[1])
    before = essence(editor.plan)
    for step in steps:
        rearrange(editor, *step)
        assert essence(editor.plan) == before
        assert len({task.id for task in editor.plan.tasks}) == len(before)


@given(plans(), numbers, numbers, st.sampled_from(["before", "after"]))
def test_a_move_and_its_inverse_restore_the_bytes(source, one, other, side):
    editor = PlanEditor(source[0], dialect=source[1])
    tasks, phases = [task for task in editor.plan.tasks if not task.parent], editor.plan.phases
    for items, move in ((tasks, editor.move), (phases, editor.move_phase)):
        item = items[one % len(items)]
        anchor = [rest for rest in items if rest is not item][other % (len(items) - 1)]
        peers = [peer for peer in items if items is phases or peer.section is item.section]
        at = peers.index(item)
        move(item, **{side: anchor})
        move(item, **({"after": peers[at - 1]} if at else {"before": peers[1]}))
        assert editor.text == source[0]


@given(plans(), st.lists(st.tuples(st.integers(0, 11), numbers, numbers), max_size=12))
def test_a_batch_gives_what_its_steps_give_one_by_one(source, choices):
    single, steps, named = PlanEditor(source[0], dialect=source[1], now=NOW), [], {}
    for kind, one, other in choices:
        task, anchor = (single.plan.tasks[at % len(single.plan.tasks)] for at in (one, other))
        title, name = f"New{len(steps)}", list(named)[-1] if named else None
        step = [
            {"op": "add", "title": title},
            {"op": "add", "title": title, "phase": one % 2 + 1, "depends": anchor.ref},
            {"op": "add", "title": title, "after": task.ref, "detail": "Files: a"},
            {"op": "add", "title": title, "after": name, "depends": name},
            {"op": "add", "title": title, "parent": task.ref},
            {"op": "add", "title": title, "before": task.ref},
            {"op": "add", "title": title, "after": f"line:{task.line}"},
            {"op": "done", "tasks": task.ref, "note": "ok"},
            {"op": "start", "tasks": f"line:{task.line}"},
            {"op": "edit", "task": name or task.ref, "set_detail": {"Of": title}},
            {"op": "move", "tasks": task.ref, "after": anchor.ref, "renumber": True},
            {"op": "phase add", "title": title},
        ][kind]
        with suppress(PlanError):
            plain = {
                key: single.task(named[name]).ref if name and value == name else value for key, value in step.items()
            }
            (result,) = single.apply([plain])
            steps.append(step | ({"as": title} if step["op"] == "add" else {}))
            named |= {f"${title}": single.task(result["ref"])} if step["op"] == "add" else {}
    batch = PlanEditor(source[0], dialect=source[1], now=NOW)
    batch.apply(steps)
    assert batch.text == single.text


@given(
    st.one_of(plans(), plans(same_titles=True)), st.lists(arrangements, min_size=1, max_size=2), numbers, st.booleans()
)
def test_a_merge_ticks_the_right_task_or_conflicts(source, steps, ticked, swap):
    base, dialect = source
    ours, theirs = PlanEditor(base, dialect=dialect), PlanEditor(base, dialect=dialect)
    task = ours.plan.tasks[ticked % len(ours.plan.tasks)]
    theirs.set_status(f"line:{task.line}", "completed")
    for step in steps:
        rearrange(ours, *step)
    merged = planctl.merge_text(base, *[ours.text, theirs.text][:: -1 if swap else 1], dialect=dialect)
    ours.set_status(task, "completed")
    if not merged.conflicts:
        assert [t.to_dict() | {"line": 0} for t in planctl.parse(merged.text, dialect=dialect).tasks] == [
            t.to_dict() | {"line": 0} for t in ours.plan.tasks
        ]


@pytest.mark.parametrize("detail", ["", "    - Run pytest\n"])
@pytest.mark.parametrize("label", ["", "Task {}.1: "])
@pytest.mark.parametrize("swap", ["tasks", "phases"])
def test_a_tick_stays_with_the_namesake_whose_parent_or_phase_moved(swap, label, detail):
    if swap == "tasks":
        items = [f"- [ ] Task 1.{n}: {job}\n  - [ ] {label.format(f'1.{n}')}Test\n{detail}" for n, job in JOBS]
        base = "## Phase 1: Beds\n\n" + "".join(items)
    else:
        base = "\n".join(f"## Phase {n}: {job}\n\n- [ ] {label.format(n)}Test\n{detail}" for n, job in JOBS)
    ours, theirs = PlanEditor(base), PlanEditor(base)
    first = next(task for task in ours.plan.tasks if task.title == "Test")
    theirs.set_status(f"line:{first.line}", "completed")
    ours.move("1.1", after="1.2") if swap == "tasks" else ours.move_phase("1", after="2")
    ours.renumber(phases=True)
    merged = planctl.merge_text(base, ours.text, theirs.text)
    ticks = [task.marker for task in planctl.parse(merged.text).tasks if task.title == "Test"]
    assert merged.conflicts or ticks == [" ", "x"]
