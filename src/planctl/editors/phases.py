"""Adding phases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from planctl.model.errors import PlanError
from planctl.model.node import Span, child, child_text
from planctl.model.phase import Phase
from planctl.model.plan import archived, dialect_of, roster
from planctl.model.text import number_key
from planctl.parsers.plan_rules import rules_of
from planctl.writers import numbering, plan_effects, sections, style
from planctl.writers.places import home_of_tasks
from planctl.writers.summaries import add_phase_box

if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor


def add_phase(editor: PlanEditor, title: str) -> Phase:
    plan, title = editor.plan, style.one_line(title, "title")
    editor._siblings.reserve()
    dialect, number = dialect_of(plan), numbering.next_phase_number(plan)
    if dialect.task_scope and not home_of_tasks(plan, ()):
        with editor._all_or_nothing():
            editor.append_section(dialect.task_headings[0].title(), "", create=True)
            return editor.add_phase(title)
    label = child(rules_of(dialect_of(plan)).as_heading_text(title), "phase_label")
    if label and (rest := re.fullmatch(r"(?:(?:[:.]| [-–—]) +(.+))?", title[label.end :])):
        number = child_text(label, "phase_number") or number
        title = style.one_line(rest[1] or "", "title after the phase's number")
        phases = [phase for copy in (plan, *editor._siblings.copies(plan)) for phase in copy.phases]
        if number_key(number) in {*archived(plan).phases, *(number_key(p.number or "") for p in phases)}:
            raise PlanError("bad_value", f"the phase number {number} is already used", plan.path)
    splice, end = sections.add_phase(plan, number, title), sections.end_of_phases(plan)
    effect = plan_effects.phase_added(plan, Span(end, end), sections.phase_level(plan), number, title)
    with editor._all_or_nothing():
        new = editor._apply([splice], effect)
        at = next(at for at, phase in enumerate(new.phases) if phase.section.node.start >= splice.span.start)
        if boxes := [box for box in roster(new).phase_boxes if not box.optional]:
            box = add_phase_box(new, boxes[-1], number, title)
            return editor._apply([box], plan_effects.phase_box_added(boxes[-1], number)).phase(number)
    return new.phases[at]
