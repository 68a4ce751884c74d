"""Changing one task: its title, tags and details."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from planctl.editors import depending
from planctl.editors.base import expect
from planctl.editors.claim import held_error
from planctl.model.dependencies.lists import key_of, lettered_ids, lists_of
from planctl.model.errors import PlanError
from planctl.model.plan.claims import owner_of
from planctl.model.plan.details import Detail
from planctl.model.plan.labelled import detail_named, has_label, new_detail, read_label
from planctl.model.plan.plan import dialect_of
from planctl.model.plan.tags import tags_of
from planctl.model.plan.task import Task, details_of
from planctl.model.text import listing, several, trim_blank_lines, words
from planctl.model.tree.node import Span
from planctl.proof import plan_effects
from planctl.proof.effect import around
from planctl.writers import style
from planctl.writers.plan import dependencies, task_lines
from planctl.writers.plan.dialect_syntax import flags_of, keeping_marks, new_task, with_flags
from planctl.writers.plan.places import as_read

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
    depends: Iterable[str] | str = (),
    undepend: Iterable[str] | str = (),
    set_details: Mapping[str, str] | None = None,
    remove_details: Iterable[str | int] | str | int = (),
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
        found = _change_details(editor, found, set_details or {}, remove_details)
        if title != found.title:
            found = _retitle(editor, found, title)
        found = editor._retag(found, None, others)
        found = _add_details(editor, found, details)
        found = _depend(editor, _undepend(editor, found, several(undepend)), several(depends))
    editor._is_restructured = True
    return found


def _retitle(editor: PlanEditor, task: Task, title: str) -> Task:
    """A commit, block link or comment at the title's end stays, unless the new title has its own."""
    old, new = (task_lines.trailer_of(text, dialect_of(editor.plan).commit_suffix) for text in (task.title, title))
    kept, is_replaced = words(title + old), new or not old
    tags = flags_of(dialect_of(editor.plan), title) | tags_of(task.node.paragraph.children)
    effect = plan_effects.task_changed(
        task, title=lambda read: words(read) == kept or (is_replaced and read == title), tags=tags
    )
    editor._apply(task_lines.set_title(task, title), effect)
    return editor.task(task)


def _change_details(
    editor: PlanEditor, task: Task, values: Mapping[str, str], going: Iterable[str | int] | str | int
) -> Task:
    """Numbers are those before the edit."""
    changes: dict[Span, tuple[Detail, str | None]] = {}
    added = []
    for key in map(str, [going] if isinstance(going, str | int) else going):
        if (detail := detail_named(task, key)) is None:
            labels = [f'"{label.key}"' for label in map(read_label, task.details) if label]
            known = f"its labels are {listing(labels)}" if labels else "give a detail's number, from 1"
            raise PlanError("no_match", f'{task.ref} has no detail labelled "{key}"; {known}', line=task.line)
        changes[detail.lines[0]] = detail, None
    for key, value in values.items():
        key, value = (
            style.one_line(str(key), "detail's label"),
            "\n".join(style.markdown_lines(value.strip(), "detail")),
        )
        if not value:
            raise PlanError("bad_text", f'the text for the detail "{key}" is empty; use `remove_detail` to drop it')
        if (detail := detail_named(task, key)) is None:
            added.append(new_detail(editor.plan, task, key, value))
            if not has_label(added[-1], key):  # or the next call would add it again
                raise PlanError("bad_text", f'"{key}" cannot be a label: use at most 60 characters, with no :, * or `')
        elif detail.lines[0] in changes:
            raise PlanError("usage", f'the detail "{key}" is named twice', line=task.line)
        elif (
            new := label.saying(value) if (label := read_label(detail.text)) and not key.isdecimal() else value
        ) != detail.text:
            changes[detail.lines[0]] = detail, new
    return _write_details(editor, task, list(changes.values()), added)


def _write_details(editor: PlanEditor, task: Task, changes: list[tuple[Detail, str | None]], added: list[str]) -> Task:
    if changes:
        text = editor.text
        splices = task_lines.remove_details(text, [detail for detail, new in changes if new is None])
        splices += [splice for detail, new in changes if new for splice in task_lines.set_detail(text, detail, new)]
        editor._apply(splices, plan_effects.details_set(text, task, changes, ()))
    return _add_details(editor, editor.task(task), added)


def _depend(editor: PlanEditor, task: Task, given: Sequence[str]) -> Task:
    plan, dialect = editor.plan, dialect_of(editor.plan)
    items, names = depending.new_names(plan, task, given)
    if not names:
        return task
    empty = [(d, label) for d in details_of(task) if (label := read_label(d.text)) and depending.says_none(label)]
    if lists := lists_of(plan, task):
        splice = dependencies.extend(lists[-1], items)
        editor._apply([splice], plan_effects.dependencies_set(task, [lists[-1].value.span], [*task.depends, *names]))
    elif empty:
        _write_details(editor, task, [(empty[0][0], empty[0][1].saying(", ".join(items)))], [])
    else:
        spelled = new_task(dialect, task.title, {"depends": ",".join(items)}, ())
        if spelled.title != task.title:
            task = _retitle(editor, task, spelled.title)
        _add_details(editor, editor._retag(task, None, spelled.tags), spelled.details)
    task = editor.task(task)
    expect({*map(str.lower, names)} <= {*map(str.lower, task.depends)}, "dependency")
    depending.check_no_cycle(editor.plan, task, names)
    return task


def _undepend(editor: PlanEditor, task: Task, given: Sequence[str]) -> Task:
    going = depending.dropped_names(editor.plan, task, given)
    # One list at a time, as taking one away may take a line with it.
    while listed := next((one for one in lists_of(editor.plan, task) if going & {*map(key_of, one.names)}), None):
        text, spans = editor.text, [listed.value.span]
        others = [
            name for one in lists_of(editor.plan, task) if one.node.span != listed.node.span for name in one.names
        ]
        kept = [name for name in listed.names if key_of(name) not in going]
        detail = next((d for d in details_of(task) if words(d.text) == words(listed.node.text)), None)
        if kept:
            splices = dependencies.rewrite(
                listed, lambda name: [name] * (key_of(name) not in going), lettered_ids(editor.plan)
            )
        elif detail:
            splices, spans = task_lines.remove_details(text, [detail]), [around(text, *span) for span in detail.lines]
        elif listed.node.end <= task.node.paragraph.end:
            splices, spans = [task_lines.remove_from_line(task, listed.node.span)], [task.node.paragraph.span]
        else:  # the detail says more
            splices = [dependencies.empty(listed)]
        editor._apply(splices, plan_effects.dependencies_set(task, spans, [*others, *kept]))
        task = editor.task(task)
    for name in going.intersection(map(key_of, editor.plan.waiting_on(task))):
        editor._warn("inherited", f"{task.ref} still waits on {name}, through its parent or phase", task.line)
    return task


def _add_details(editor: PlanEditor, task: Task, details: Iterable[str] | str) -> Task:
    if wanted := new_details(task.details, details):
        model = next((other for other in editor.plan.tasks if other.node.body), None)
        splice = task_lines.add_details(editor.text, task, wanted, model)
        editor._apply([splice], plan_effects.task_changed(task, details=[*task.details, *wanted]))
    return editor.task(task)


def new_details(present: Sequence[str], details: Iterable[str] | str) -> list[str]:
    """A detail that the task already has is not added again."""
    return [text for text in several(details) if trim_blank_lines(text).strip() not in present]
