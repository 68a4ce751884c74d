"""The id in a task's line, and the number and title in a phase's heading or box."""

from __future__ import annotations

import re

from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section, heading_text, is_phase, phase_number
from planctl.model.plan.task import Task, label_of
from planctl.model.status import Status
from planctl.model.text import split_lines
from planctl.model.tree.node import Span, child, children
from planctl.writers.plan.task_lines import trailer_of
from planctl.writers.splice import Splice

_SEPARATOR = r"(?:\*\*)?\s*(?:\\?[-–—:.)\uff1a]+(?:\*\*)?\s*|\s+)"


def set_id(task: Task, name: str) -> Splice:
    """`3. Title` becomes `2.1 Title`, and the other way about."""
    label = label_of(task)
    old = child(label, "id")
    assert label and old
    rest = label.text[old.end - label.start :]
    if child(label, "task_word") or name.isdecimal() == old.text.isdecimal():
        return Splice(old.span, name)
    if name.isdecimal():
        return Splice(old.span, name + "." * rest[:1].isspace())
    dot = re.match(r"(?:\\?\.(?=\s))?", rest)
    return Splice(Span(old.start, old.end + len(dot[0] if dot else "")), name)


def number_span(section: Section) -> Span:
    text = heading_text(section)
    if number := child(child(text, "phase_label") if is_phase(section) else None, "phase_number"):
        return number.span
    found = re.match(r"\s*(\d+(?:\\?\.\d+)*)", text.text) if phase_number(section) else None
    return Span(text.start + found.start(1), text.start + found.end(1)) if found else Span(text.start, text.start)


def title_span(section: Section) -> Span:
    """What follows the label, up to the first tag, status or closing emphasis. The span includes the separator."""
    text, number = heading_text(section), number_span(section)
    label = child(text, "phase_label") if is_phase(section) else None
    start = label.end if label else number.end
    marks = [mark for title in children(text, "title") for mark in title.children if mark.kind in tuple(Status)]
    end = min((part.start for part in (*children(text, "tag"), *marks) if label), default=text.end)
    written = text.text[start - text.start : end - text.start].rstrip()
    written = written.removesuffix(trailer_of(written))
    return Span(start, start + len(written.removesuffix("**" * (text.text[: start - text.start].count("**") % 2))))


def set_title(text: str, span: Span, title: str, is_labelled: bool) -> Splice:
    """After the separator that is there, or a colon."""
    separator = re.compile(_SEPARATOR).match(text, *span) if is_labelled else None
    if separator and separator.end() < span.end:
        return Splice(Span(separator.end(), span.end), title)
    return Splice(span, f"{separator[0] + ' ' if separator else ': ' * is_labelled}{title}")


def name_of(plan: Plan, section: Section) -> str:
    """A phase's title, less its number."""
    span = title_span(section)
    separator = re.compile(_SEPARATOR).match(plan.text, *span) if phase_number(section) else None
    return plan.text[separator.end() if separator else span.start : span.end]


def checkbox_number_end(plan: Plan, box: Task) -> int:
    """In the box's own text."""
    number = child(
        task_index(plan).reader.read("summary_text", split_lines(box.node.paragraph.text)[0]), "phase_number"
    )
    return number.end if number else 0
