"""The intent of an edit to a plan's tasks: which task, where it goes, and which lines go with one that is removed."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from planctl.intent.phase_checkboxes import checkbox_number, current_checkboxes
from planctl.intent.positions import content_end, gap_start
from planctl.intent.shared_text import SharedText, without
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, dialect_of, numbered_phases, task_index
from planctl.model.plan.section import (
    Section,
    is_optional_section,
    is_phase,
    is_title,
    is_under,
    lineage,
    phase_number,
    section_key,
)
from planctl.model.plan.task import Task, ancestry, phase_section, surroundings
from planctl.model.text import heading_key, indent_of, lines_with_ends, width
from planctl.model.tree.node import Span, child, children
from planctl.model.tree.syntax import ItemNode
from planctl.model.vocabulary import PHASE_WORD


class NewTask(NamedTuple):
    id: str | None
    title: str
    tags: Mapping[str, str]
    details: Sequence[str]


class Place(NamedTuple):
    """Where a task goes: after a sibling, as a parent's first subtask, as a section's first task, or before a list."""

    after: Task | None = None
    parent: Task | None = None
    section: Section | None = None
    before: Task | None = None
    checkbox: Task | None = None  # of a phase with no heading, whose first task this is

    @property
    def anchor(self) -> Task | None:
        return self.after or self.before or self.parent or self.checkbox

    @property
    def heading(self) -> Section | None:
        """The one that the task will stand under. `section` is its phase."""
        return self.anchor.section if self.anchor else self.section

    @property
    def depth(self) -> int:
        return len(ancestry(self.parent)) if self.parent else 0


def place_in(plan: Plan, phase: Phase) -> Place:
    top = [task for task in phase.tasks if task.parent is None and task.node.kind == "task"]
    top = [task for task in top if _takes_work(plan, task.section)] or top
    # A step's code may follow it unindented, and is not to be parted from it.
    fences = children(phase.section.node, "fence") if dialect_of(plan).empty_phase_is_open else []
    if top and fences and fences[-1].start > top[-1].node.start:
        return Place(section=phase.section)
    if top and (closing := dialect_of(plan).closing_task) and re.search(closing, top[-1].title):
        return place_before(plan, top[-1])
    return Place(top[-1], None, phase.section) if top else Place(section=phase.section)


def place_in_checkbox(plan: Plan, checkbox: Task) -> Place:
    """A phase with no heading has its tasks nested under its checkbox."""
    top = [task for task in task_index(plan).phase_checkboxes[checkbox][1] if task.parent is None]
    if top:
        return place_after(top[-1])
    if checkbox.status.finished:  # its tasks have ids, and the plan does not say which
        message = f"phase {checkbox_number(plan, checkbox)} is finished and lists no task; use `phase add` first"
        raise PlanError("bad_value", message, plan.path, checkbox.line)
    return Place(section=phase_section(checkbox), checkbox=checkbox)


def place_after(task: Task) -> Place:
    return Place(task, task.parent, phase_section(task))


def place_before(plan: Plan, task: Task) -> Place:
    previous = sibling(plan, task, -1)
    return place_after(previous) if previous else Place(None, task.parent, phase_section(task), task)


def sibling(plan: Plan, task: Task, direction: int) -> Task | None:
    """The task just before or after this one in the same list."""
    for other in beyond(plan, task, direction):
        if other.parent is task.parent:
            first, second = (task, other) if direction > 0 else (other, task)
            gap = gap_start(plan.text, second.node.start)
            return other if gap == first.node.end or gap == extent(plan, first).end else None
        if other.section is not task.section or other is task.parent:
            break
    return None


def tree_of(plan: Plan, task: Task) -> list[Task]:
    """The task and all under it, criteria too, in the file's order."""
    return [task, *(below for other in task_index(plan).subtasks.get(task, ()) for below in tree_of(plan, other))]


def extent(plan: Plan, task: Task) -> Span:
    """In an outline, subtasks may follow their parent's item; and in a plan of steps, so may a step's code."""
    end = max(other.node.end for other in tree_of(plan, task))
    if dialect_of(plan).empty_phase_is_open and task.section and not task.parent and _has_code_steps(plan):
        parts = [part for part in task.section.node.body if part.start >= end]
        own = list(takewhile(lambda part: part.kind in ("gap", "text", "fence", "quote", "comment"), parts))
        if own:
            stop = SharedText(plan).end_of(task.section.node) if own[-1].end == task.section.node.end else own[-1].end
            end = max(content_end(plan.text, stop), end)
    return Span(task.node.start, end)


def _has_code_steps(plan: Plan) -> bool:
    for section in plan.sections:
        first, fences = child(section.node, "task"), children(section.node, "fence")
        if first and fences and first.start < fences[-1].start:
            return True
    return False


def beyond(plan: Plan, task: Task, direction: int) -> Iterator[Task]:
    """The tasks on one side of this one, nearest first."""
    at = bisect_left(plan.tasks, task.node.start, key=lambda other: other.node.start)
    return map(plan.tasks.__getitem__, range(at + 1, len(plan.tasks)) if direction > 0 else range(at - 1, -1, -1))


def place_under(plan: Plan, parent: Task) -> Place:
    subtasks = [task for task in task_index(plan).subtasks.get(parent, ()) if task.node.kind == parent.node.kind]
    return Place(subtasks[-1] if subtasks else None, parent, phase_section(parent))


def place_at_end(plan: Plan) -> Place:
    """In the last phase, or else after the last task, or else under a Tasks heading; never among optional ones."""
    unnumbered = [p for p in plan.phases if re.match(rf"(?:final )?{PHASE_WORD}\b", section_key(p.section))]
    if dialect_of(plan).phases_in_order and unnumbered and not unnumbered[-1].number:  # such as `Phase N: Polish`
        return place_in(plan, unnumbered[-1])
    if phases := required_phases(plan):
        last_phase = plan.phase(f"line:{phases[-1].line}")
        while not last_phase.tasks and (inner := _inner_phases(plan, last_phase.section)):
            last_phase = plan.phase(f"line:{inner[-1].line}")
        return place_in(plan, last_phase)
    if checkboxes := current_checkboxes(plan) or [
        checkbox for checkbox in task_index(plan).phase_checkboxes if not checkbox.optional
    ]:
        return place_in_checkbox(plan, checkboxes[-1])
    if last := next(
        (task for task in reversed(plan.tasks) if _takes_work(plan, task.section) and task.node.kind == "task"), None
    ):
        return place_after(ancestry(last)[-1])
    return Place(section=home_of_tasks(plan, dialect_of(plan).task_headings[:1]))


def required_phases(plan: Plan) -> list[Section]:
    """The phases that new work goes in, or after."""
    phases = [section for section in numbered_phases(plan) if _takes_work(plan, section)]
    if len(phases) == 1 and is_title(phases[0]):
        # A title may name a phase of a larger plan. `Phase 9.1` under `Phase 9` is a part of it all the same.
        inner, part = _inner_phases(plan, phases[0]), rf"{re.escape(phase_number(phases[0]) or '')}\D"
        if any(not re.match(part, phase_number(section) or "") for section in inner):
            return inner
    return phases


def _inner_phases(plan: Plan, outer: Section) -> list[Section]:
    """The `Phase N` headings just inside it that take work."""
    phases = (section for section in plan.sections if is_phase(section) and _takes_work(plan, section))
    return [section for section in phases if next(filter(is_phase, lineage(section.parent)), None) is outer]


def _takes_work(plan: Plan, section: Section | None) -> bool:
    return not is_optional_section(section) and not is_under(section, dialect_of(plan).closed_headings)


def check_is_open(plan: Plan, place: Place, is_new_work: bool) -> None:
    anchor, section = place.anchor, place.heading
    if anchor and anchor.node.kind == "summary" and not place.checkbox:
        raise PlanError("bad_value", f"{anchor.ref} sums up a phase; add to that with `phase`", plan.path, anchor.line)
    if anchor and anchor.node.kind == "criterion":
        raise PlanError("bad_value", f"{anchor.ref} is a criterion, so no task can go there", plan.path, anchor.line)
    if is_new_work and section and is_under(section, dialect_of(plan).closed_headings):
        raise PlanError(
            "bad_value", f'"{section.title}" is for finished work; name another place', plan.path, section.line
        )


def home_of_tasks(plan: Plan, headings: tuple[str, ...]) -> Section | None:
    scope = dialect_of(plan).task_scope
    return next((s for s in plan.sections if section_key(s) in headings or is_under(s, scope)), None)


def details_end(task: Task) -> int:
    """Where a new detail goes. In an outline, a subtask may stand as far left as its parent, so details go first."""
    if not surroundings(task).dialect.is_outline:
        return task.node.end
    own = list(takewhile(lambda node: not isinstance(node, ItemNode), task.node.body))
    return next((node.end for node in reversed(own) if node.kind != "gap"), task.node.paragraph.end)


def as_read(tags: Mapping[str, str | None]) -> dict[str, str]:
    lowered = {key.lower(): value for key, value in tags.items()}
    return {key: value.strip() for key, value in lowered.items() if value is not None}


def removed_lines(plan: Plan, task: Task) -> list[Span]:
    """The task with its details and subtasks, less what the rest of the plan needs."""
    # What stays loses its indentation, or it would be a detail of the task above.
    kept = [Span(start + len(indent_of(plan.text[start:end])), end) for start, end in SharedText(plan).kept(task.node)]
    return without(Span(task.node.start, task.node.end - _run_on_text(task)), kept)


def _run_on_text(task: Task) -> int:
    """The length of the unindented lines that end the task. Markdown gives them to it; their writer may not have."""
    if task.node.form and task.node.form.name != "bullet":  # a heading's or a todo's lines need no indentation
        return 0
    column = width(indent_of(task.node.bullet.text))
    last = task.node
    while last.body and isinstance(last.body[-1], ItemNode):
        last = last.body[-1]
    lines = lines_with_ends(last.text)[1:]
    size = sum(map(len, takewhile(lambda line: line.strip() and width(indent_of(line)) <= column, reversed(lines))))
    above, run_on = last.text[: len(last.text) - size], last.text[len(last.text) - size :]
    # Lines that close the emphasis of a detail such as `_Prompt: ..._` are plainly that detail's.
    closes = any(_open_emphasis(above, mark) > 0 > _open_emphasis(run_on, mark) for mark in ("_", r"\*"))
    return 0 if closes else size


def _open_emphasis(text: str, mark: str) -> int:
    """How many more of these marks open than close."""
    opening = re.findall(rf"(?<!\S){mark}(?![\s_*])", text)
    return len(opening) - len(re.findall(rf"(?<![\s_*]){mark}(?![\w*])", text))


def opened_by(plan: Plan, title: str) -> Section | None:
    """The section that a new one goes above, if its title says that it introduces the plan."""
    is_opening = heading_key(title) in ("overview", "goal", "goals")
    return next((section for section in plan.sections if section.level == 2), None) if is_opening else None
