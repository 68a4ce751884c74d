"""Copying a task from an earlier version of its plan."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from planctl.intent.places import extent
from planctl.intent.positions import gap_end, gap_start, line_end_before, merge_spans
from planctl.intent.splice import Splice, apply, insertion
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.task import Task
from planctl.model.text import LINE_END, is_open_ended, lines_with_ends
from planctl.model.tree.node import Span
from planctl.writers import style
from planctl.writers.plan.move import with_bullet


def copy(old: Plan, span: Span, splices: Iterable[Splice]) -> str:
    """That part of the text with these splices, as whole lines."""
    shifted = [Splice(Span(start - span.start, end - span.start), text) for (start, end), text in splices]
    return _whole(apply(old.text[span.start : span.end], shifted), old)


def leave_out(old: Plan, spans: Iterable[Span]) -> list[Splice]:
    """Each with the gap above it."""
    return [Splice(span, "") for span in merge_spans(Span(gap_start(old.text, start), end) for start, end in spans)]


def keep_subtasks(old: Plan, was: Task, plan: Plan, task: Task) -> list[Splice]:
    """Splices of the earlier version, which put today's subtasks in place of those that the task had."""
    olds, news = _subtasks(old, was), _subtasks(plan, task)
    is_shifted = _style_of(was) != _style_of(task)

    def as_placed(span: Span) -> str:
        text = _whole(plan.text[span.start : span.end], plan)
        first = f"{task.node.bullet.text}\n"
        return with_bullet(first + text, first[:-1], was.node.bullet.text).partition("\n")[2] if is_shifted else text

    if len(olds) == len(news):
        return [Splice(one, as_placed(other)) for one, other in zip(olds, news, strict=True)]
    text = "".join(as_placed(Span(gap_start(plan.text, start), end)) for start, end in news)
    end = extent(old, was).end
    if not olds:
        return [insertion(end, style.newline_at(old.text, end) * is_open_ended(old.text[:end]) + text)]
    first, *others = leave_out(old, olds)
    return [Splice(first.span, text), *others]


def beside(text: str, was: Task, neighbour: Task | None) -> str:
    """The task's text with the indentation and kind of bullet that its list has now."""
    if neighbour is None or _style_of(neighbour) == _style_of(was):
        return text
    return with_bullet(text, was.node.bullet.text, neighbour.node.bullet.text)


def paste(plan: Plan, span: Span, text: str) -> Splice:
    """Whole lines in place of the span. They keep their line ends if the plan still has those."""
    newline = style.newline_at(plan.text, span.start)
    if not set(LINE_END.findall(text)) <= set(LINE_END.findall(plan.text)):
        text = LINE_END.sub(newline, text)
    if span.end == len(plan.text) and is_open_ended(plan.text):
        text = newline * (span.start == span.end) + text[: line_end_before(text, len(text))]
    return Splice(span, text)


def in_gap(old: Plan, span: Span, plan: Plan, position: int, text: str, goes_first: bool) -> tuple[Span, str]:
    """A place in the gap at `position`, and the text with the blank lines that `span` had and the gap lacks.

    If it `goes_first`, the gap is the next line's own; or else it is that of the line before.
    """
    above = lines_with_ends(old.text[gap_start(old.text, span.start) : span.start])
    below = lines_with_ends(old.text[span.end : gap_end(old.text, span.end)])
    start = position if position == len(plan.text) and is_open_ended(plan.text) else gap_start(plan.text, position)
    gap = lines_with_ends(plan.text[start : gap_end(plan.text, position)])
    if goes_first:
        # A heading keeps its gap, if the lines that came between are still missing.
        is_heading_next = plan.text.startswith("#", gap_end(plan.text, position))
        left = len(below) or int(is_heading_next and not old.text.startswith("#", span.end))
        taken = min(max(len(gap) - left, 0), len(above))
        text = "".join(above[taken:]) + text
    else:
        taken = max(min(len(gap), len(above)), len(gap) - len(below))
        text += "".join(below[len(gap) - taken :])
    position = start + sum(map(len, gap[:taken]))
    return Span(position, position), text


def _subtasks(plan: Plan, task: Task) -> Sequence[Span]:
    return [extent(plan, subtask) for subtask in task_index(plan).subtasks.get(task, ())]


def _style_of(task: Task) -> str:
    """A list item's bullet, less its number; nothing for a task that is no list item."""
    bullet = task.node.bullet.text
    return re.sub(r"\d+", "", bullet) if re.fullmatch(r"\s*(?:[-*+]|\d+[.)])\s+", bullet) else ""


def _whole(text: str, plan: Plan) -> str:
    return text + style.newline_at(plan.text, len(plan.text)) * is_open_ended(text)
