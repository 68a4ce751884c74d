"""Adding tasks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from planctl.editors.changing import new_details
from planctl.model.errors import PlanError
from planctl.model.node import child
from planctl.model.plan import dialect_of, roster
from planctl.model.references import items_of
from planctl.model.task import Task
from planctl.model.text import several
from planctl.model.wording import read_wording
from planctl.parsers.plan_rules import rules_of
from planctl.writers import places, plan_effects, style, task_list
from planctl.writers.spelling import new_task

if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor


def add_task(
    editor: PlanEditor,
    title: str,
    *,
    phase: str | int | None = None,
    after: str | Task | None = None,
    parent: str | Task | None = None,
    depends: Iterable[str] | str = (),
    tags: Mapping[str, str] | None = None,
    details: Iterable[str] | str = (),
) -> Task:
    plan, title = editor.plan, style.one_line(title, "title")
    new_tags = dict(tags or {})
    if names := ",".join(filter(None, [new_tags.get("depends"), *several(depends)])):
        new_tags["depends"] = names
    editor._siblings.reserve()
    place = _place(editor, phase, after, parent)
    places.check_is_open(plan, place)
    new_id = task_list.next_id(plan, place)
    written = meant = new_task(dialect_of(plan), title, new_tags, new_details((), details))._replace(id=new_id)
    if new_id is None:  # among tasks without ids, `2. Mix` brings its own
        text = rules_of(dialect_of(plan)).as_task_text(written.title)
        own = read_wording(text)
        meant = written._replace(id=own.id, title=own.title) if child(text, "label") else written
    awaited = [name for item in items_of(names) for name in roster(plan).names_in(item)[:1]]
    splice = task_list.add_task(plan, place, new_id, written)
    new = editor._apply([splice], plan_effects.task_added(plan, place, meant, awaited))
    task = next(task for task in new.tasks if task.node.start >= splice.span.start)
    editor._is_restructured = True
    return editor.task(task)


def _place(
    editor: PlanEditor, phase: str | int | None, after: str | Task | None, parent: str | Task | None
) -> places.Place:
    plan = editor.plan
    if after is None and parent is None:
        return places.place_at_end(plan) if phase is None else places.place_in(plan, plan.phase(phase))
    anchor = editor.task(after if after is not None else parent or "")
    if phase is not None and anchor not in plan.find(phase=phase):
        raise PlanError("bad_value", f'{anchor.ref} is not in phase "{phase}"', plan.path, anchor.line)
    if after is None:
        return places.place_under(plan, anchor)
    if parent is not None and anchor.parent is not editor.task(parent):
        raise PlanError("bad_value", f'{anchor.ref} is not under "{parent}"', plan.path, anchor.line)
    return places.place_after(anchor)
