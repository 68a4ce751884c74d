"""Changing one task: its title, tags and details."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from planctl.editors.claiming import held_error
from planctl.model.claims import owner_of
from planctl.model.plan import dialect_of
from planctl.model.tags import tags_of
from planctl.model.task import Task
from planctl.model.text import several, trim_blank_lines, words
from planctl.writers import plan_effects, style, task_lines
from planctl.writers.places import as_read
from planctl.writers.spelling import flags_of, keeping_marks, with_flags

if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor


def edit_task(
    editor: PlanEditor,
    task: str | Task,
    *,
    title: str | None = None,
    tags: Mapping[str, str] | None = None,
    untag: Iterable[str] | str = (),
    details: Iterable[str] | str = (),
    force: bool = False,
) -> Task:
    found = editor.task(task)
    holder = owner_of(found)
    if holder and not force and as_read(tags or {}).get("owner", holder) != holder:
        raise held_error(found)
    dialect = dialect_of(editor.plan)
    title = found.title if title is None else keeping_marks(dialect, found.title, style.one_line(title, "title"))
    title, others = with_flags(dialect, title, {**dict.fromkeys(several(untag)), **(tags or {})})
    with editor._all_or_nothing():
        if title != found.title:
            found = _retitle(editor, found, title)
        found = editor._retag(found, None, others)
        found = _add_details(editor, found, details)
    editor._is_restructured = True
    return found


def _retitle(editor: PlanEditor, task: Task, title: str) -> Task:
    """A block link or comment at the title's end stays, unless the new title has its own."""
    kept = words(title + task_lines.trailer_of(task.title))
    is_replaced = task_lines.trailer_of(title) or not task_lines.trailer_of(task.title)
    tags = flags_of(dialect_of(editor.plan), title) | tags_of(task.node.paragraph.children)
    effect = plan_effects.task_changed(
        task, title=lambda read: words(read) == kept or (is_replaced and read == title), tags=tags
    )
    editor._apply(task_lines.set_title(task, title), effect)
    return editor.task(task)


def _add_details(editor: PlanEditor, task: Task, details: Iterable[str] | str) -> Task:
    if wanted := new_details(task.details, details):
        model = next((other for other in editor.plan.tasks if other.node.body), None)
        splice = task_lines.add_details(editor.text, task, wanted, model)
        editor._apply([splice], plan_effects.task_changed(task, details=[*task.details, *wanted]))
    return editor.task(task)


def new_details(present: Sequence[str], details: Iterable[str] | str) -> list[str]:
    """A detail that the task already has is not added again."""
    return [text for text in several(details) if trim_blank_lines(text).strip() not in present]
