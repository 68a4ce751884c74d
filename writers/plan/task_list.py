"""Adding and removing tasks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, starmap

from planctl.intent.phase_checkboxes import checkbox_number
from planctl.intent.places import NewTask, Place, beyond, extent, removed_lines, sibling
from planctl.intent.positions import content_end, gap_start, line_at
from planctl.intent.shared_text import SharedText
from planctl.intent.splice import Splice
from planctl.model.plan.compatibility import group_number
from planctl.model.plan.plan import Plan, dialect_of, tasks_under
from planctl.model.plan.section import Section, is_phase, own_end, phase_number
from planctl.model.plan.task import Task, ancestry, label_of, phase_section
from planctl.model.plan.task_text import open_marks
from planctl.model.status import Status
from planctl.model.text import BLANK, number_key, seen, split_lines
from planctl.model.tree.node import Span, child, child_text, children
from planctl.parsers.plan_rules import rules_of
from planctl.writers import style
from planctl.writers.plan import sections
from planctl.writers.plan.numbering import TaskIds
from planctl.writers.plan.task_lines import detail_bullet, detail_lines, format_tag


def add_tasks(plan: Plan, place: Place, tasks: Sequence[NewTask]) -> Splice:
    """Several must follow a sibling. Each one's id is the one to put before its title, if any."""
    bullet, gap = bullet_at(plan, place), [""] * len(gap_at(plan, place))
    nested = detail_bullet(bullet, next((other for other in plan.tasks if other.node.body), None))
    lines: list[str] = []
    for task in tasks:
        words = [_labelled(plan, place, task.id, task.title), *starmap(format_tag, task.tags.items())]
        lines += gap if lines else []
        lines.append(f"{bullet}[{dialect_of(plan).marker(Status.PENDING)}] {' '.join(words)}")
        lines += detail_lines(nested, task.details)
    return insert_tasks(plan, place, lines, gap)


def insert_tasks(plan: Plan, place: Place, lines: Sequence[str], gap: Sequence[str]) -> Splice:
    if place.after:
        return style.insert_item(plan.text, extent(plan, place.after).end, [*gap, *lines])
    if place.before:
        return style.insert_lines(plan.text, place.before.node.start, [*lines, *gap])
    if holder := place.parent or place.checkbox:
        return style.insert_item(plan.text, holder.node.end, lines)
    if place.section and (status := child(place.section.node, "phase_status")) and status.text.startswith("-"):
        return style.insert_lines(plan.text, status.start, lines)
    if place.section:
        at = content_end(plan.text, min(own_end(place.section), SharedText(plan).end_of(place.section.node)))
        return style.insert_lines(plan.text, at, [*_opening_gap(plan, place.section, at), *lines])
    return sections.add_section(plan, dialect_of(plan).task_headings[0].title(), lines, before_log=True)


def remove_task(plan: Plan, task: Task) -> list[Splice]:
    """Remove the task with its details and subtasks, and one of the two gaps that would then meet."""
    text, (first, *others) = plan.text, removed_lines(plan, task)
    start, end = first
    gap = gap_start(text, start)
    if first != task.node.span:  # what stays must not run on from the text above
        return [Splice(first, style.newline_at(text, start) * (gap == start > 0)), *style.delete_lines(text, others)]
    follows_task = any(other.node.end == gap for other in plan.tasks)
    precedes_task = any(other.node.start == end for other in plan.tasks)
    following = line_at(text, end).strip(BLANK)
    keeps_gap = precedes_task or (following and not following.startswith("#") and not follows_task)
    return style.delete_lines(text, [Span(start if keeps_gap else gap, end)])


def _nearest(plan: Plan, place: Place, candidates: Sequence[Task]) -> Task | None:
    anchor = place.anchor or place.section
    before = [task for task in candidates if anchor is None or task.line <= anchor.line]
    return before[-1] if before else next(iter(candidates), None)


def next_id(plan: Plan, place: Place, ids: TaskIds) -> str | None:
    """Tasks among neighbours that have no ids get none, unless the dialect counts no such task."""
    model, siblings, peers = _neighbours(plan, place)
    dialect, parent = dialect_of(plan), place.parent
    group = None if any(task.id for task in siblings) or not place.section else phase_number(place.section)
    if place.checkbox:
        return ids.next(dialect.first_label[0], checkbox_number(plan, place.checkbox).upper())
    required = group_number(place.heading) if dialect.ids_name_phases and not parent else None
    if required and model and number_key((model.id or "").partition(".")[0]) != number_key(required):
        group = required  # the neighbour was moved here, and has its old group's id
    if model and model.id:
        return ids.next(model.id, number_key(group).upper() if group and _drops_padding(model) else group)
    if parent and parent.id and not peers and not re.fullmatch(r"\d.*-\d+", parent.id):
        return ids.next(f"{dialect.stem_of(parent.id)}.1" if parent.id[0].isdigit() else parent.id)
    first = dialect.first_label[0]
    return None if peers or parent or not first else ids.next(first, group)


def _neighbours(plan: Plan, place: Place) -> tuple[Task | None, list[Task], list[Task]]:
    """The task whose label to copy; the tasks of the same list; and those, or else all under the same parent."""

    def among(tasks: Sequence[Task]) -> list[Task]:
        return [task for task in tasks if task.parent is place.parent and task.node.kind == "task"]

    near = among(tasks_under(plan, place.section.node) if place.section else plan.tasks)
    siblings = [task for task in near if phase_section(task) is place.section]
    # A roadmap's `TBD` holds a place, and sets no style.
    siblings = [task for task in siblings if task.id or "-" not in dialect_of(plan).first_label[0]]
    peers = siblings or among(plan.tasks)
    return _nearest(plan, place, [task for task in peers if task.id]), siblings, peers


def _cousin(plan: Plan, place: Place) -> Task | None:
    """For a first subtask, the nearest task as deep as it will be."""
    subtasks = [task for task in plan.tasks if task.parent] if place.parent else []
    return _nearest(plan, place, [task for task in subtasks if len(ancestry(task)) == place.depth + 1])


def _labelled(plan: Plan, place: Place, new_id: str | None, title: str) -> str:
    if new_id is None:
        return _bare_label(plan, place, title) + title
    neighbour = place.after if place.after and place.after.id else _neighbours(plan, place)[0]
    models = [neighbour] if neighbour else filter(None, [_cousin(plan, place), place.parent])
    label = next((label_of(model) for model in models if model.id), None)
    if label is None:
        return dialect_of(plan).first_label[1].format(new_id) + title
    parts = [part for part in label.children if part.kind not in ("strike", "optional", "slug")]
    spelled = "".join(new_id if part.kind == "id" else part.text for part in parts)
    # `1.` is followed by `1.1`, and `1*` by `2.`.
    if (child_text(label, "id") or "").isdecimal() and (child(label, "optional") or not new_id.isdecimal()):
        spelled = re.sub(r"^([\d.]*\d)\\?\.?\s*$", r"\1. " if new_id.isdecimal() else r"\1 ", spelled)
    spelled += "" if spelled[-1] in BLANK + "\uff1a" else " "
    return spelled + title + "**" * ("**" in open_marks(label))


def _bare_label(plan: Plan, place: Place, title: str) -> str:
    """Such as `Task: `, where the neighbours have one and the title has none."""
    dialect = dialect_of(plan)
    if dialect.first_label[0] or child(rules_of(dialect).as_task_text(title), "label"):
        return ""
    model = _nearest(plan, place, _neighbours(plan, place)[2]) or _cousin(plan, place)
    if model is None:
        return "" if place.parent else dialect.first_label[1]
    label = label_of(model)
    return label.text if label and not model.id else ""


def _drops_padding(task: Task) -> bool:
    """Whether it is as `Task 2.1` is under `Phase 02`."""
    section = phase_section(task)
    return bool(section and (phase_number(section) or "").startswith("0") and not (task.id or "").startswith("0"))


def bullet_at(plan: Plan, place: Place) -> str:
    if place.before:
        return style.next_bullet(place.before.node.bullet.text, step=0)
    if place.after:
        bullet = place.after.node.bullet.text
        before = sibling(plan, place.after, -1)
        return style.next_bullet(bullet, step=0 if before and before.node.bullet.text == bullet else 1)
    if place.checkbox:
        return detail_bullet(place.checkbox.node.bullet.text, place.checkbox)
    if place.parent:
        cousin = _cousin(plan, place)
        is_alike = cousin and cousin.parent and cousin.parent.node.bullet.text == place.parent.node.bullet.text
        if cousin and is_alike and not dialect_of(plan).has_workflow and (cousin.id or not place.parent.id):
            return style.next_bullet(cousin.node.bullet.text, step=0)
        return detail_bullet(place.parent.node.bullet.text, place.parent)
    model = _nearest(plan, place, [task for task in plan.tasks if task.parent is None])
    mark = seen(model.node.bullet.text).strip(BLANK) if model else "-"
    return f"1{mark[-1]} " if mark[0].isdigit() else f"{mark[0]} "


def gap_at(plan: Plan, place: Place) -> list[str]:
    """The blank lines, as written, between this list's tasks, or between those of the nearest list that has two."""
    anchor = place.after or place.before
    if anchor is None:
        return []
    nearby = chain([sibling(plan, anchor, 1), anchor], beyond(plan, anchor, -1), beyond(plan, anchor, 1))
    peers = (task for task in nearby if task and (task.parent is None) == (anchor.parent is None))
    gap: list[str] = []
    for model in (task for task in peers if sibling(plan, task, -1)):
        written = split_lines(plan.text[gap_start(plan.text, model.node.start) : model.node.start])[:-1]
        if (gap := style.usual_gap(written)) == written:
            break
    return gap


def _opening_gap(plan: Plan, section: Section, position: int) -> list[str]:
    """No gap only if this is the section's first line, and other phases' lists follow their headings so."""
    if position == section.node.heading.end:
        for other in plan.sections:
            if is_phase(other) and (tasks := children(other.node, "task")):
                return [""] * (tasks[0].start > other.node.heading.end)
    return [""]
