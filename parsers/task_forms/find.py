"""Decide which of a file's bullets, rows and headings are its tasks, and what else may be open work."""

import re
from collections.abc import Iterator

from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.plan.phase import says_finished
from planctl.model.status import Status
from planctl.model.text import listing, plural
from planctl.parsers.missing_checkboxes import NOTHING, REMAINING
from planctl.parsers.task_forms.bullets import emoji_bullets, is_plainly_open
from planctl.parsers.task_forms.headings import may_be_a_task, task_headings
from planctl.parsers.task_forms.left_over import doubt_what_is_left
from planctl.parsers.task_forms.outline import Found, Outline, holders_of
from planctl.parsers.task_forms.tables import table_rows


def find_tasks(outline: Outline) -> list[Found]:
    """In source order, with the criteria. What is doubtful is left in `outline.unsure`."""
    others = sorted([*emoji_bullets(outline), *table_rows(outline)], key=_start)
    criteria = [task for task in others if is_criterion(task)]
    others = [task for task in others if not is_criterion(task)]
    if not others and not any(
        may_be_a_task(outline.text_of(one.line), outline.own_text(one)) for one in outline.headings
    ):
        return []
    headings = task_headings(outline, others)
    tasks = sorted([*headings, *_less_summaries(outline, others, headings)], key=_start)
    if not tasks:
        return []
    _doubt_plain_lists(outline, tasks)
    if not outline.unsure:
        doubt_what_is_left(outline, tasks)
    return sorted([*tasks, *criteria], key=_start)


def is_criterion(task: Found) -> bool:
    return bool(task.under and task.under.is_criteria)


def _start(task: Found) -> int:
    return task.own.start


def _less_summaries(outline: Outline, others: list[Found], headings: list[Found]) -> Iterator[Found]:
    """A row that repeats a heading is the same task, which counts once."""
    by_name = {name: task for task in headings for name in task.names}
    for task in others:
        twin = next((by_name[name] for name in sorted(task.names) if name in by_name), None)
        if task.form.name != "row" or not twin or twin.own.start < task.own.start < twin.end:
            yield task
        elif twin.id and task.id and twin.id.isdecimal() and not _share_a_word(task, twin):
            yield task  # two lists that each count from 1
        elif twin.form.status.finished and not task.form.status.finished:
            outline.doubt(task.line, f"is open, but the same task is finished on line {twin.line.number}")


def _share_a_word(one: Found, other: Found) -> bool:
    first, second = (set(re.findall(r"\w{3,}", task.title.casefold())) for task in (one, other))
    return not first or not second or not first.isdisjoint(second)


def _doubt_plain_lists(outline: Outline, tasks: list[Found]) -> None:
    """Plain bullets under a heading such as Remaining, which has no task."""
    holders = holders_of(tasks)
    for heading in outline.headings:
        if heading not in holders and not heading.is_log and re.fullmatch(f"{REMAINING}|backlog|planned", heading.key):
            under = outline.lines[heading.first : heading.last]
            texts = ((line, outline.text[slice(*line.inner)]) for line in under if line.kind in ("ITEM", "HEADING"))
            left = (line for line, text in texts if not says_finished(text) and not re.match(NOTHING, text))
            if line := next(left, None):
                outline.doubt(line, "has no status, so it is not counted")


def hidden_by_colours(outline: Outline, tasks: list[Found]) -> Iterator[Diagnostic]:
    """A line pasted from a terminal may hold codes that nobody sees."""
    if "\x1b[" in outline.text:
        plain = Outline(re.sub(r"\x1b\[[\d;]*[mK]", "", outline.text), outline.dialect)
        counted = {task.line.number for task in tasks}
        for task in find_tasks(plain):
            if task.line.number not in counted and not task.form.status.finished:
                message = "terminal colour codes hide this task, so it is not counted"
                yield Diagnostic("unsure-task", message, task.line.number)


def hidden_by_unclosed(outline: Outline) -> Iterator[Diagnostic]:
    """A fence or comment that is never closed takes in the rest of the file."""
    for line in outline.lines:
        if line.kind.startswith("UNCLOSED_"):
            inner = Outline(re.sub(r"```|~~~|<!--", "", outline.text_of(line)), outline.dialect)
            if hidden := sum(is_plainly_open(inner, task) for task in find_tasks(inner)):
                what = line.kind.removeprefix("UNCLOSED_").lower()
                message = f"this {what} is never closed, and hides {plural(hidden, 'open task')}"
                yield Diagnostic(f"unclosed-{what}", message, line.number, line.indent + 1, "error")


def without_checkbox_rules(dialect: Dialect, has_todos: bool) -> Dialect:
    """What a dialect says of its tool's checkboxes does not hold where there are none."""
    reason = f"a todo is {listing(dialect.todo_statuses.values(), 'or')}"
    return dialect._replace(
        unwritten={status: reason for status in Status if has_todos and status not in dialect.todo_statuses},
        reason_detail="",
        reason_blocks=False,
        claim_keeps_checkbox=False,
        has_status_tag=False,
        unseen_markers="",
        ends_without_open_checkbox=None,
        task_scope=(),
        usual_id="",
        foreign_syntax={},
        empty_phase_is_open=False,
        ids_name_phases=False,
    )
