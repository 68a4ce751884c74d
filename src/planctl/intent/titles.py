"""Where the number and the title are in a phase's heading, and what must stay after any title."""

from __future__ import annotations

import re

from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section, heading_text, is_phase, phase_number
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import BLANK, split_lines
from planctl.model.tree.node import Span, child, children

TITLE_SEPARATOR = r"(?:\*\*)?\s*(?:\\?[-–—:.)\uff1a]+(?:\*\*)?\s*|\s+)"
_LONGEST_TRAILER = 2000
_ENDING = r"[ \t]+\^[A-Za-z0-9-]+|[ \t]*<!--(?:(?!-->).)*+-->|[ \t]+%%(?:(?!%%).)*+%%"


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


def name_of(plan: Plan, section: Section) -> str:
    """A phase's title, less its number."""
    span = title_span(section)
    separator = re.compile(TITLE_SEPARATOR).match(plan.text, *span) if phase_number(section) else None
    return plan.text[separator.end() if separator else span.start : span.end]


def checkbox_number_end(plan: Plan, checkbox: Task) -> int:
    """In the checkbox's own text."""
    number = child(
        task_index(plan).reader.read("summary_text", split_lines(checkbox.node.paragraph.text)[0]), "phase_number"
    )
    return number.end if number else 0


def trailer_of(line: str, commit_suffix: str = "") -> str:
    """What must stay last on a line, with the space before it: a commit, a block link, comments, or a line break."""
    parts = filter(None, [commit_suffix, _ENDING])
    found = re.search(rf"(?:{'|'.join(parts)})*+(?:(?<!\\)\\)?$", line.rstrip(BLANK)[-_LONGEST_TRAILER:])
    return found[0] if found else ""
