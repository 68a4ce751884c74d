"""The id in a task's line, and the number and title in a phase's heading or checkbox."""

from __future__ import annotations

import re

from planctl.intent.splice import Splice
from planctl.intent.titles import TITLE_SEPARATOR
from planctl.model.plan.task import Task, label_of
from planctl.model.tree.node import Span, child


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


def set_title(text: str, span: Span, title: str, is_labelled: bool) -> Splice:
    """After the separator that is there, or a colon."""
    separator = re.compile(TITLE_SEPARATOR).match(text, *span) if is_labelled else None
    if separator and separator.end() < span.end:
        return Splice(Span(separator.end(), span.end), title)
    return Splice(span, f"{separator[0] + ' ' if separator else ': ' * is_labelled}{title}")
