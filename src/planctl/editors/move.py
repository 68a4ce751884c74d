"""Move tasks, each with its details and subtasks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from planctl.editors.place import Where, place_named
from planctl.editors.renumber import check_can_renumber, renumber_tasks
from planctl.editors.session import PlanSession
from planctl.intent.places import Place, tree_of
from planctl.intent.positions import around, merge_spans
from planctl.intent.splice import Shifts, Splice, apply
from planctl.model.dependencies.readiness import Readiness
from planctl.model.dependencies.references import phase_named
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of, readiness, task_index
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task, ancestry, phase_section
from planctl.model.text import indent_of, listing, width
from planctl.model.tree.node import Span
from planctl.proof import move_effects, plan_effects
from planctl.proof.effect import Effect, together
from planctl.writers.plan import move, numbering, task_list
from planctl.writers.plan.renumber import runs_through_the_plan


class MoveResult(NamedTuple):
    """The tasks that were named, as they are now; and each new id, by the old one."""

    tasks: tuple[Task, ...]
    renamed: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return {"tasks": [task.to_dict() for task in self.tasks], "renamed": self.renamed}


def move_tasks(session: PlanSession, selectors: Sequence[str | Task], where: Where, renumber: bool) -> MoveResult:
    session.need_checkboxes("move a task")
    plan = session.plan
    if where == Where():
        raise PlanError("usage", "say where to, with `before`, `after`, `phase` or `parent`")
    if renumber:
        check_can_renumber(plan)
    named = dict.fromkeys(plan.select(*map(session.follow, selectors)))
    tasks = [task for task in named if named.keys().isdisjoint(ancestry(task)[1:])]
    place = place_named(session, where, is_new_work=not all(task.status.finished for task in tasks))
    _check(session, tasks, where)
    blocks = move.blocks_of(plan, tasks)
    for task, block in zip(tasks, blocks, strict=True):
        if place.parent and block.end > task.node.end and not dialect_of(plan).is_outline:
            message = f"the text after {task.ref} is its own but is not indented, so it cannot become a subtask"
            raise PlanError("bad_value", message, plan.path, task.line)
    session.check_is_editable()
    ids = _outline_ids(plan, tasks, place, renumber)
    counts = _counted_lists(plan, [*tasks, *filter(None, [place.after or place.before])], tasks, place)
    _move(session, move.Move(tasks, blocks, place, ids))
    for task, first in counts:
        _recount(session, task, first)
    moved = {task: session.task(task) for task in _own_tasks(plan)}
    former = {moved[task]: task.id or "" for task in ids}
    renamed = renumber_tasks(session, _touched(plan, moved, tasks), former=former) if renumber else {}
    _warn_of_lost_waits(session, plan, {task: session.task(task) for task in moved} if renumber else moved)
    return MoveResult(tuple(map(session.task, named)), renamed)


def _own_tasks(plan: Plan) -> list[Task]:
    """A phase's checkbox is a task only until the phase gets one."""
    return [task for task in plan.tasks if task.node.kind != "summary"]


def _check(session: PlanSession, tasks: Sequence[Task], where: Where) -> None:
    plan = session.plan
    for task in tasks:
        if task.node.kind != "task":
            is_checkbox = task.node.kind == "summary"
            what = (
                "sums up a phase; move that with `phase move`"
                if is_checkbox
                else "is a criterion, so it cannot be moved"
            )
            raise PlanError("bad_value", f"{task.ref} {what}", plan.path, task.line)
    for anchor in (session.task(name) for name in where[1:] if name is not None):
        if holder := next((task for task in ancestry(anchor) if task in tasks), None):
            what = "itself" if holder is anchor else f"its own subtask {anchor.ref}"
            raise PlanError("bad_value", f"{holder.ref} cannot be placed by {what}", plan.path, holder.line)


def _outline_ids(plan: Plan, tasks: Sequence[Task], place: Place, renumber: bool) -> dict[Task, str]:
    """In an outline an id says whose subtask it is, so a task may need a new one before it can stand elsewhere."""
    free, ids = numbering.TaskIds(plan), dict[Task, str]()
    leaving = [task for task in tasks if task.id and task.parent is not place.parent]
    dialect = dialect_of(plan)
    if not dialect.is_outline or not leaving:
        return ids
    if not renumber:
        column = width(indent_of(task_list.bullet_at(plan, place)))
        is_flush = place.parent and column < width(indent_of(place.parent.node.bullet.text)) + 2
        is_flush = is_flush and not all(
            (t.id or "").startswith(f"{dialect.stem_of((place.parent and place.parent.id) or '')}.") for t in leaving
        )
        above = [place.after] if place.after else []
        # A `7.1` with no parent would be taken in by 7, as soon as the two met.
        is_orphan = not place.parent and any("." in dialect.stem_of(t.id or "") for t in leaving)
        if is_flush or is_orphan or any((t.id or "").startswith(f"{other.id}.") for t in leaving for other in above):
            message = (
                f"in this list an id says whose subtask it is, so {leaving[0].ref} can go there only with `renumber`"
            )
            raise PlanError("unsupported", message, plan.path, leaving[0].line)
        return ids
    for task in (other for root in leaving for other in tree_of(plan, root) if other.id):
        parent = place.parent if task in leaving else task.parent
        stem = parent and (ids.get(parent) or parent.id)
        ids[task] = free.next(f"{dialect.stem_of(stem)}.1" if stem else f"1{dialect.parent_suffix}")
        free.take([ids[task]])
    return ids


def _move(session: PlanSession, wanted: move.Move) -> None:
    plan, place = session.plan, wanted.place
    splices = move.move_tasks(plan, wanted)
    within, section, heading = plan_effects.arrival(plan, place)
    neighbour = place.after or place.before
    run = [span for _, span in move.run_of(plan, neighbour)] if neighbour else []
    within = arrival_window(plan.text, within, wanted.blocks)
    effects = [heading, move_effects.text_moved(plan, wanted.blocks, run, within, wanted.tasks, wanted.ids)]
    carried = []
    for root, block in zip(wanted.tasks, wanted.blocks, strict=True):
        for task in tree_of(plan, root):
            depth = place.depth + ancestry(task).index(root)
            name, is_whole = wanted.ids.get(task, task.id), block.end == root.node.end
            effects.append(move_effects.task_moved(task, within, name, depth, section, is_whole))
            carried.append(task)
    parents = {task: place.parent if task in wanted.tasks else task.parent for task in _own_tasks(plan)}
    apply_move(session, splices, together(effects), carried, [])
    if wrong := next((t for t, up in parents.items() if session.task(t).parent is not (up and session.task(up))), None):
        raise PlanError("unsafe_edit", f"edit refused, as {wrong.ref} would get another parent", plan.path, wrong.line)


def arrival_window(text: str, within: Span, blocks: Sequence[Span]) -> Span:
    """What arrives next to a block that leaves may take its place."""
    spans = merge_spans(around(text, *span) for span in (within, *blocks))
    return next(span for span in spans if span.start <= within.start <= span.end)


def apply_move(
    session: PlanSession, splices: list[Splice], effect: Effect, tasks: Sequence[Task], sections: Sequence[Section]
) -> None:
    """The tasks and sections are those that the splices cut out and put back, in their new order."""
    shifts = Shifts(splices)
    if apply(session.text, splices) == session.text and move_effects.is_in_place(effect):
        return

    def relocations(new: Plan) -> dict[int, int]:
        spans = shifts.inserted()
        found: dict[int, int] = {}
        for old, nodes in ((tasks, checkboxes_of(new)), (sections, new.sections)):
            starts = [part.node.start for part in nodes if any(a <= part.node.start < b for a, b in spans)]
            found |= zip((part.node.start for part in old), starts, strict=False)
        return found

    session.apply(splices, effect, relocated=relocations)


def checkboxes_of(plan: Plan) -> list[Task]:
    return sorted({*plan.tasks, *plan.criteria, *task_index(plan).phase_checkboxes}, key=lambda task: task.node.start)


def _counted_lists(plan: Plan, members: Sequence[Task], going: Sequence[Task], place: Place) -> list[tuple[Task, int]]:
    """For each touched list whose bullets count up: a task that will be in it, and its first number."""
    found, seen = [], set[Task]()
    for member in members:
        if member not in seen and re.search(r"\d", member.node.bullet.text):
            run = [task for task, _ in move.run_of(plan, member)]
            seen.update(run)
            first = move.counted(run) if run[1:] else 1
            staying = [task for task in run if task not in going or (place.after or place.before) in run]
            found += [(staying[0], first)] if staying and first is not None else []
    return found


def _recount(session: PlanSession, member: Task, first: int) -> None:
    splices = move.recount([task for task, _ in move.run_of(session.plan, session.task(member))], first)
    effect = together(plan_effects.task_respelled(task, task.node.bullet.span) for task in splices)
    moved = Shifts(splices.values()).moved
    session.apply(
        list(splices.values()), effect, relocated=lambda new: {t.node.start: moved(t.node.start) for t in splices}
    )


def _touched(plan: Plan, moved: Mapping[Task, Task], tasks: Sequence[Task]) -> set[Task]:
    """The tasks of the phases that were left or entered; and of those between, where ids count on through them."""
    left = {phase_section(task) for task in tasks}
    entered = {phase_section(moved[task]) for task in tasks}
    scope = {new for old, new in moved.items() if phase_section(old) in left or phase_section(new) in entered}
    if runs_through_the_plan(plan):
        lines = [old.line for old, new in moved.items() if new in scope]
        scope |= {new for old, new in moved.items() if min(lines) <= old.line <= max(lines)}
        lines = [task.line for task in scope]
        scope |= {new for new in moved.values() if min(lines) <= new.line <= max(lines)}
    return scope


def _warn_of_lost_waits(session: PlanSession, plan: Plan, moved: Mapping[Task, Task]) -> None:
    """What a task has from its parent or phase, or owes to `phase:N`, belongs to the place."""
    before, after = readiness(plan), readiness(session.plan)
    awaited: dict[str, Task] = {}
    for old, new in moved.items():
        names = () if old.status.finished else before.waiting_on(old)
        awaited |= {name: new for name in names if phase_named(name) is not None}
        if names and (lost := _lost_waits(names, after.waiting_on(new), before, after, moved)):
            session.warn("wait-lost", f"{new.ref} no longer waits on {listing(lost)}, as its old place did", new.line)
    for name, waiter in awaited.items():
        still = set(after.targets(name))
        were = [moved[task] for task in before.targets(name) if task in moved]
        if gone := [t.ref for t in were if t not in still and not t.status.finished]:
            session.warn("wait-lost", f"what waits on {name} no longer waits on {listing(gone)}", waiter.line)


def _lost_waits(
    were: Sequence[str], are: Sequence[str], before: Readiness, after: Readiness, moved: Mapping[Task, Task]
) -> list[str]:
    """Tasks are compared, not their ids, which the move may have changed."""
    still = {task for name in are if phase_named(name) is None for task in after.targets(name)}
    lost = []
    for name in were:
        if phase_named(name) is None and (targets := [moved[t] for t in before.targets(name) if t in moved]):
            lost += [task.ref for task in targets if task not in still and not task.status.finished]
        elif name not in are and not after.is_met(name):
            lost.append(name)
    return lost
