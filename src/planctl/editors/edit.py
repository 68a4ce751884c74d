"""Edit one task's title, tags, details and dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from planctl.editors.session import PlanSession, expect, unsupported
from planctl.editors.status import as_logged, log, note_suffix, set_tags
from planctl.intent.dialect_syntax import flags_of, keeping_marks, new_task, with_flags
from planctl.intent.places import as_read
from planctl.intent.titles import trailer_of
from planctl.model.dependencies.cycles import cycle_through, describe_cycle
from planctl.model.dependencies.lists import key_of, lettered_ids, lists_of
from planctl.model.dependencies.references import items_of
from planctl.model.errors import PlanError
from planctl.model.plan.checks import check_details, check_in, task_checks, verify_details
from planctl.model.plan.claimant import held_error
from planctl.model.plan.claims import owner_of
from planctl.model.plan.details import Detail, Labelled, has_label, read_label
from planctl.model.plan.plan import Plan, dialect_of, readiness, task_index
from planctl.model.plan.task import Task, detail_named, details_of, new_detail
from planctl.model.plan.task_text import tags_of
from planctl.model.text import listing, several, trim_blank_lines, words
from planctl.model.tree.node import Span
from planctl.proof import plan_effects
from planctl.writers import style
from planctl.writers.plan import dependencies, task_lines


def edit_task(
    session: PlanSession,
    task: str | Task,
    title: str | None,
    tags: Mapping[str, str] | None,
    untag: Iterable[str] | str,
    details: Iterable[str] | str,
    depends: Iterable[str] | str,
    undepend: Iterable[str] | str,
    set_details: Mapping[str, str] | None,
    remove_details: Iterable[str | int] | str | int,
    force: bool,
    note: str | None,
    verify: Iterable[str] | str,
) -> Task:
    found, before, suffix = session.task(task), session.text, note_suffix(note)
    if (form := found.node.form) and form.name != "bullet":
        if several(details) or set_details or remove_details:
            raise unsupported(found, "change details")
        if (several(depends) or several(undepend)) and (form.name == "todo" or form.depends):
            raise unsupported(found, "change these dependencies")
    holder = owner_of(found)
    if holder and not force and as_read(tags or {}).get("owner", holder) != holder:
        raise held_error(found)
    dialect = dialect_of(session.plan)
    title = found.title if title is None else keeping_marks(dialect, found.title, style.one_line(title, "title"))
    title, others = with_flags(dialect, title, {**dict.fromkeys(several(untag)), **(tags or {})})
    found = _change_details(session, found, set_details or {}, remove_details)
    if title != found.title:
        found = _retitle(session, found, title)
    found = set_tags(session, found, others)
    found = _set_checks(session, _add_details(session, found, details), check_details(verify))
    found = _depend(session, _undepend(session, found, several(undepend)), several(depends))
    if suffix and session.text == before:
        session.warn("note-unused", "the task is the same, so the note was not logged", found.line)
    elif suffix:
        log(session, f"Edited {as_logged(found)}{suffix}")
        session.flush()
    return session.task(found)


def _retitle(session: PlanSession, task: Task, title: str) -> Task:
    """A commit, block link or comment at the title's end stays, unless the new title has its own."""
    old, new = (trailer_of(text, dialect_of(session.plan).commit_suffix) for text in (task.title, title))
    kept, is_replaced = words(title + old), new or not old
    tags = flags_of(dialect_of(session.plan), title) | tags_of(task.node.paragraph.children)
    effect = plan_effects.task_changed(
        task, title=lambda read: words(read) == kept or (is_replaced and read == title), tags=tags
    )
    session.apply(task_lines.set_title(task, title), effect)
    return session.task(task)


def _change_details(
    session: PlanSession, task: Task, values: Mapping[str, str], going: Iterable[str | int] | str | int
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
            added.append(new_detail(session.plan.tasks, task, key, value))
            if not has_label(added[-1], key):  # or the next call would add it again
                raise PlanError("bad_text", f'"{key}" cannot be a label: use at most 60 characters, with no :, * or `')
        elif detail.lines[0] in changes:
            raise PlanError("usage", f'the detail "{key}" is named twice', line=task.line)
        elif (
            new := label.saying(value) if (label := read_label(detail.text)) and not key.isdecimal() else value
        ) != detail.text:
            changes[detail.lines[0]] = detail, new
    return _write_details(session, task, list(changes.values()), added)


def _set_checks(session: PlanSession, task: Task, details: Sequence[str]) -> Task:
    """A `Verify:` that is prose stays, and so does the spelling of a check that is kept."""
    wanted = {check_in(text): text for text in details}
    present = [(detail, command) for detail in verify_details(task) if wanted and (command := check_in(detail.text))]
    going = [detail for detail, command in present if command not in wanted]
    new = [text for command, text in wanted.items() if command not in {kept for _, kept in present}]
    task = _write_details(session, task, list(zip_longest(going, new[: len(going)])), new[len(going) :])
    expect(wanted.keys() <= set(task_checks(task)), "check")
    return task


def _write_details(
    session: PlanSession, task: Task, changes: list[tuple[Detail, str | None]], added: list[str]
) -> Task:
    if changes:
        text = session.text
        splices = task_lines.remove_details(text, [detail for detail, new in changes if new is None])
        splices += [splice for detail, new in changes if new for splice in task_lines.set_detail(text, detail, new)]
        session.apply(splices, plan_effects.details_set(text, task, changes, ()))
    return _add_details(session, session.task(task), added)


def _depend(session: PlanSession, task: Task, given: Sequence[str]) -> Task:
    plan, dialect = session.plan, dialect_of(session.plan)
    items, names = _new_names(plan, task, given)
    if not names:
        return task
    empty = [(d, label) for d in details_of(task) if (label := read_label(d.text)) and _says_none(label)]
    if lists := lists_of(plan, task):
        splice = dependencies.extend(lists[-1], items)
        session.apply([splice], plan_effects.dependencies_set(task, lists[-1:], [*task.depends, *names]))
    elif empty:
        _write_details(session, task, [(empty[0][0], empty[0][1].saying(", ".join(items)))], [])
    else:
        spelled = new_task(dialect, task.title, {"depends": ",".join(items)}, ())
        if spelled.title != task.title:
            task = _retitle(session, task, spelled.title)
        _add_details(session, set_tags(session, task, spelled.tags), spelled.details)
    task = session.task(task)
    expect({*map(str.lower, names)} <= {*map(str.lower, task.depends)}, "dependency")
    _check_no_cycle(session.plan, task, names)
    return task


def _undepend(session: PlanSession, task: Task, given: Sequence[str]) -> Task:
    going = _dropped_names(session.plan, task, given)
    # One list at a time, as taking one away may take a line with it.
    while listed := next((one for one in lists_of(session.plan, task) if going & {*map(key_of, one.names)}), None):
        text = session.text
        others = [
            name for one in lists_of(session.plan, task) if one.node.span != listed.node.span for name in one.names
        ]
        kept = [name for name in listed.names if key_of(name) not in going]
        detail = next((d for d in details_of(task) if words(d.text) == words(listed.node.text)), None)
        effect = plan_effects.dependencies_set(task, [listed], [*others, *kept])
        if kept:
            splices = dependencies.rewrite(
                listed, lambda name: [name] * (key_of(name) not in going), lettered_ids(session.plan)
            )
        elif detail:
            splices = task_lines.remove_details(text, [detail])
            effect = plan_effects.dependency_list_removed(text, task, detail.lines, others)
        elif listed.node.end <= task.node.paragraph.end:
            splices = [task_lines.remove_from_line(task, listed.node.span)]
            effect = plan_effects.dependency_list_removed(text, task, [listed.node.span], others)
        else:  # the detail says more
            splices = [dependencies.empty(listed)]
        session.apply(splices, effect)
        task = session.task(task)
    for name in going.intersection(map(key_of, session.plan.waiting_on(task))):
        session.warn("inherited", f"{task.ref} still waits on {name}, through its parent or phase", task.line)
    return task


def _add_details(session: PlanSession, task: Task, details: Iterable[str] | str) -> Task:
    if wanted := new_details(task.details, details):
        model = next((other for other in session.plan.tasks if other.node.body), None)
        splice = task_lines.add_details(session.text, task, wanted, model)
        session.apply([splice], plan_effects.task_changed(task, details=[*task.details, *wanted]))
    return session.task(task)


def new_details(present: Sequence[str], details: Iterable[str] | str) -> list[str]:
    """A detail that the task already has is not added again."""
    return [text for text in several(details) if trim_blank_lines(text).strip() not in present]


def as_ids(plan: Plan, names: Iterable[str]) -> list[str]:
    """A ref or a line names a task only until the plan changes, so its id is what is written."""

    def id_of(found: re.Match[str]) -> str:
        task = plan.task(found[0])
        if task.id is None:
            message = f"{task.ref} has no id, so nothing can depend on it; depend on its phase, as phase:N"
            raise PlanError("bad_value", message, plan.path, task.line)
        return task.id

    return [re.sub(r"(?<![^\s,])(?:@\w+(?:\.\d+)+|line:\d+)(?![^\s,])", id_of, name) for name in names]


def _new_names(plan: Plan, task: Task, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to write, with ranges kept if they are wholly new, and each name in that. Each must be known."""
    items: list[str] = []
    names: dict[str, str] = {}
    present = set(map(key_of, task.depends))
    for item in items_of(",".join(as_ids(plan, given))):
        named = task_index(plan).names_in(item, (task.id or "").lower())
        new = [name for name in named if key_of(name) not in present and key_of(name) not in names]
        for name in filter(readiness(plan).is_missing, new):
            plan.select(name)  # which has the candidates
            raise PlanError("no_match", f'"{name}" is no id; name a dependency by its id', plan.path)
        items += [item] if new == named else new
        names |= {key_of(name): name for name in new}
    return items, list(names.values())


def _dropped_names(plan: Plan, task: Task, given: Sequence[str]) -> set[str]:
    """Dropping one that is gone already changes nothing, but a slip of the keys is refused."""
    names = {
        key_of(name) for item in items_of(",".join(as_ids(plan, given))) for name in task_index(plan).names_in(item)
    }
    if unknown := sorted(filter(readiness(plan).is_missing, names.difference(map(key_of, task.depends)))):
        own = f"it depends on {listing(task.depends)}" if task.depends else "it has none"
        raise PlanError("no_match", f"{listing(unknown)} is no dependency of {task.ref}; {own}", plan.path, task.line)
    return names


def _says_none(label: Labelled) -> bool:
    is_ours = re.fullmatch(r"(?i)depends(?: on)?|dependenc(?:y|ies)|blocked by", label.key)
    return bool(is_ours and re.fullmatch(r"(?i)\W*(?:none|n/a|nothing)?\W*", label.value))


def _check_no_cycle(plan: Plan, task: Task, names: Sequence[str]) -> None:
    """Whether the task, or a subtask of it, would now wait on itself through one of these."""
    if any(task in readiness(plan).targets(name) for name in names):
        raise PlanError("cycle", f"{task.ref} cannot depend on itself, or on its own phase", plan.path, task.line)
    if cycle := cycle_through(plan, task, names):
        raise PlanError("cycle", f"that would make a {describe_cycle(cycle)}", plan.path, task.line)
