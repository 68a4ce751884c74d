"""Removing tasks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from planctl.model.claims import owner_of
from planctl.model.errors import PlanError
from planctl.model.plan import tasks_under, tasks_with_id
from planctl.model.task import Task
from planctl.model.text import listing
from planctl.writers import plan_effects, task_list

if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor


def remove_task(editor: PlanEditor, task: str | Task, *, force: bool = False) -> Task:
    plan = editor.plan
    found = editor.task(task)
    going = set(tasks_under(plan, found.node))
    lost = {t.id.lower() for t in going if t.id and going.issuperset(tasks_with_id(plan, t.id))}
    dependents = [t for t in plan.tasks if t not in going and lost.intersection(map(str.lower, t.depends))]
    names = listing(task.ref for task in dependents)
    if dependents and not force:
        message = f"{found.ref} is a dependency of {names}; use `force` to remove it anyway"
        raise PlanError("has_dependents", message, plan.path, found.line)
    with editor._all_or_nothing():
        _warn_of_claims(editor, tasks_under(plan, found.node))
        editor._apply(task_list.remove_task(plan, found), plan_effects.task_removed(plan, found))
    editor._is_restructured = True
    return found


def _warn_of_claims(editor: PlanEditor, going: Iterable[Task]) -> None:
    for task in going:
        if owner_of(task) and not task.status.finished:
            editor._warn("claimed-task-removed", f"{task} was held by {owner_of(task)}", task.line)
