"""Diagnostics for parsed tasks: bad markers, ranges that are too wide, and another dialect's syntax."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from planctl.model.dependencies.references import MAX_RANGE, wide_ranges
from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic, Fix, spanning
from planctl.model.plan.fields import Field
from planctl.model.plan.task import Task, own_text
from planctl.model.status import Status
from planctl.model.text import BLANK, SPACES, UNSEEN, seen, shorten, split_lines, tidy_bullet
from planctl.model.tree.node import Span

_STARS = ("* ", "\\* ", *(f"*{digit}" for digit in range(10)))


def _mended(task: Task) -> Fix:
    """The checkbox, spelled in the usual way."""
    bullet, checkbox, rest = task.node.bullet, task.node.checkbox, task.node.paragraph.text
    odd = len(rest) - len(rest.lstrip("\xa0" + UNSEEN))
    space = "" if rest[odd : odd + 1] in " \t\r\n" or rest.startswith(_STARS) else " "
    return Fix(Span(bullet.start, checkbox.end + odd), f"{tidy_bullet(bullet.text)}[{task.marker}]{space}")


def _has_near_miss(task: Task) -> bool:
    node = task.node
    rest = node.paragraph.text
    is_starred = rest[:1] != " " and rest.startswith(_STARS)  # Kiro's mark, which a space would spoil
    return _is_near_miss(node.bullet.text + node.checkbox.text + (" " if is_starred else rest[:1]))


@lru_cache(maxsize=512)
def _is_near_miss(spelled: str) -> bool:
    return seen(spelled) != spelled or not re.fullmatch(
        r"[^\xa0\[]*[ \t]\[(?: |\S\ufe0f?|[A-Za-z][\w -]+)\][ \t\r\n]?", spelled
    )


def _near_miss_cause(spelled: str) -> str:
    if unseen := next((char for char in spelled if not seen(char)), None):
        return f"the invisible character U+{ord(unseen):04X}"
    return "a no-break space" if "\xa0" in spelled else "a backslash" if "\\" in spelled else "spacing"


def _unknown_marker(task: Task) -> Diagnostic:
    checkbox = task.node.checkbox
    what = f'status "{shorten(task.marker, 50)}"' if task.node.form else f"marker [{task.marker}]"
    column = len(split_lines(task.node.text[: checkbox.start - task.node.start])[-1]) + 1
    found = Diagnostic("unknown-marker", f"unknown {what}; it counts as unfinished", checkbox.line, column)
    return spanning(found, len(checkbox.text))


def marker_problems(items: list[Task]) -> Iterator[Diagnostic]:
    for task in items:
        if task.status is Status.UNKNOWN:
            yield _unknown_marker(task)
        if _has_near_miss(task) and not task.node.form:
            bullet, checkbox = task.node.bullet.text, task.node.checkbox.text
            cause = _near_miss_cause(bullet + checkbox + task.node.paragraph.text[:1])
            meant = f"{seen(bullet).strip(BLANK)} [{task.marker}] "
            message = f'near miss ({cause}) in "{seen(bullet).lstrip(SPACES)}{seen(checkbox)}"; read as "{meant}"'
            yield spanning(
                Diagnostic("near-miss-marker", message, task.line, len(bullet) + 1), len(checkbox), _mended(task)
            )


def range_problems(items: list[Task], text: str) -> Iterator[Diagnostic]:
    # Only a long number can end a wide range, so most task lines need not be parsed to rule one out.
    long_number = re.compile(r"\[[Dd][Ee][Pp][Ee][Nn][Dd][Ss]:(?=[^\[\]]*?\d{4})[^\[\]]*?(?:[-–]|to|through)")
    if not long_number.search(text):
        return
    for task in items:
        if long_number.search(task.node.paragraph.text):
            for wide in wide_ranges(task.tags.get("depends", "")):
                message = f"the range {wide} is wider than the limit of {MAX_RANGE:,} ids, and is kept as written"
                yield Diagnostic("wide-range", message, task.line)


def foreign_syntax(items: list[Task], text: str, dialect: Dialect) -> Iterator[Diagnostic]:
    """The first sign that the file is another dialect's. A sign is at a task's checkbox, or starts one of its lines."""
    signs = {sign: name for sign, name in dialect.foreign_syntax.items() if sign in text}
    for task in items if signs else ():
        rest = task.node.paragraph.text
        starts = ["]" + rest * rest.startswith(_STARS), *(line.lstrip() for line in split_lines(own_text(task.node)))]
        if sign := next((sign for sign in signs for start in starts if start.startswith(sign)), None):
            shown = "[ " * sign.startswith("]") + sign.removeprefix("- ")
            yield _foreign(f'"{shown}" is {signs[sign]} syntax, but the file is read as {dialect.name}', task.line)
            return
    if dialect.usual_id and items and not re.search(dialect.usual_id, text):
        yield _foreign(f"no id is like {dialect.first_label[0]}, but the file is read as {dialect.name}", items[0].line)


def foreign_todos(fields: Iterable[Field], dialect: Dialect) -> Iterator[Diagnostic]:
    for field in fields:
        todos = field.value if field.key == "todos" else ()
        if any(isinstance(todo, dict) and todo.get("status") in ("pending", "in_progress") for todo in todos):
            reason = f"the open `todos` are cursor syntax, and are not counted, as the file is read as {dialect.name}"
            yield _foreign(reason, field.line)


def _foreign(reason: str, line: int) -> Diagnostic:
    return Diagnostic("other-dialect", f"{reason}; choose with --dialect, or in planctl.toml", line)
