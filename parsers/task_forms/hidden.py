"""In a plan that has checkboxes, find the open emoji bullets, headings and rows: they are not counted there."""

import re
from collections.abc import Iterator

from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Plan, archived, dialect_of, task_index, tasks_under
from planctl.model.plan.section import (
    Section,
    heading_text,
    is_optional_section,
    is_phase,
    lineage,
    may_hold_tasks,
    phase_number,
)
from planctl.model.status import Status
from planctl.model.status_words import EMOJI
from planctl.model.text import number_key, plural, shorten
from planctl.model.tree.node import Span
from planctl.model.vocabulary import STATUS_LABEL_WORD
from planctl.parsers.plan_rules import rules_of
from planctl.parsers.task_forms.bullets import emoji_bullets, is_plainly_open
from planctl.parsers.task_forms.find import is_criterion
from planctl.parsers.task_forms.headings import may_be_a_task, task_headings
from planctl.parsers.task_forms.outline import Found, Outline, names_of
from planctl.parsers.task_forms.tables import table_rows
from planctl.parsers.task_forms.titles import read_titled

_STATUS_CELL = rf"{STATUS_LABEL_WORD}\W{{0,40}}(?:\||[\r\n][ |:]*-)"


def open_tasks_in_other_forms(plan: Plan) -> Iterator[Diagnostic]:
    """One finding stands for a list's or a table's."""
    empty = (s for s in plan.sections if not tasks_under(plan, s.node) and not is_phase(s))
    in_headings = any(may_be_a_task(heading_text(section).text, section.body) for section in empty)
    in_bullets = any(emoji in plan.text for status in Status if not status.finished for emoji in EMOJI.get(status, ""))
    if not (in_headings or in_bullets or ("|" in plan.text and re.search(_STATUS_CELL, plan.text))):
        return
    outline = Outline(plan.text, dialect_of(plan))
    found = (
        *(emoji_bullets(outline) if in_bullets else ()),
        *table_rows(outline),
        *(task_headings(outline, []) if in_headings else ()),
    )
    tasks = [task for task in found if is_plainly_open(outline, task) and not is_criterion(task)]
    sections = {section.line: section for section in plan.sections}
    known = _names_in(plan) if tasks else set()
    groups: dict[object, list[Found]] = {}
    for task in tasks:
        section = sections.get(task.under.line.number) if task.under else None
        own = sections.get(task.line.number) if task.form.name == "heading" else None
        if _is_summary(task, known) or (own and not _is_work(plan, own, task)):
            continue
        if section is None or (may_hold_tasks(section) and not is_optional_section(section)):
            groups.setdefault(own or (section, task.form.name, task.form.group), []).append(task)
    for first, *others in groups.values():
        more = f" (nor {plural(len(others), 'more like it', 'more like it')})" if others else ""
        text = shorten(outline.text_of(first.line).strip(), 50)
        yield Diagnostic(
            "missing-checkbox", f'"{text}" has no checkbox, so it is not counted as a task{more}', first.line.number
        )


def _names_in(plan: Plan) -> set[str]:
    """Of the tasks, and of the phases and sections that hold some."""
    names = {name for task in plan.tasks for name in names_of(task.id, task.title)}
    names |= {number for number, _ in task_index(plan).phase_checkboxes.values()}
    for section in plan.sections:
        if is_phase(section) or tasks_under(plan, section.node):
            titled = read_titled(section.title, Span(0, len(section.title)), rules_of(dialect_of(plan)))
            names |= names_of(phase_number(section) or titled.id, titled.title)
    return names | archived(plan).ids | archived(plan).phases


def _is_summary(task: Found, known: set[str]) -> bool:
    """It names a task or a phase that is counted elsewhere."""
    lead = re.match(r"\W*(?:\w+\s)?(\d[\w.]*?)\W*(?:\s|$)", task.title) if task.form.name == "row" else None
    return not known.isdisjoint(task.names) or bool(lead and number_key(lead[1]) in known)


def _is_work(plan: Plan, section: Section, task: Found) -> bool:
    """Above checkboxes, a heading only sums them up. A phase with none has a rule of its own."""
    is_said = task.marker.start < task.marker.end or task.form.may_be_bare
    lists_phases = any(section in lineage(checkbox.section) for checkbox in task_index(plan).phase_checkboxes)
    return is_said and not (tasks_under(plan, section.node) or lists_phases or is_phase(section))
