"""One loop of INBOX.md: a heading with fields under it, or a table row."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from planctl.model.escapes import unescape_line
from planctl.model.plan.section import Section, lineage, section_key
from planctl.model.plan.task_text import title_of
from planctl.model.text import BLANK, name_key, split_lines
from planctl.model.tree.node import Node, child_text, children
from planctl.model.tree.syntax import RecordNode
from planctl.model.work.table import Table, rows_of

LoopReader = Callable[[Node], Sequence[Node]]  # splits a run of a loop's text into keys and values
_CLOSED = ("resolved", "deferred", "closed", "done")


class Loop(NamedTuple):
    id: str
    title: str
    status: str
    date: str | None
    origin: str | None
    context: str | None
    waiting_on: str | None
    node: Node
    answer: str | None = None

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def open(self) -> bool:
        """Neither resolved nor deferred."""
        return not re.sub(r"^\W+", "", self.status).lower().startswith(_CLOSED)

    def to_dict(self) -> dict[str, Any]:
        """The loop as `planctl inbox list --json` prints it."""
        keys = ("id", "title", "status", "date", "origin", "context", "waiting_on", "answer", "line")
        return {key: getattr(self, key) for key in keys}


class Value(NamedTuple):
    start: int
    text: str


def loop_fields(node: Node, read: LoopReader) -> dict[str, Value]:
    """The first value of each `**Key:**` outside fences and comments."""
    fields: dict[str, Value] = {}
    for run in children(node, "text"):
        for key, following in pairwise([*read(run), run]):
            if key.kind == "loop_key":
                value = following.text.rstrip(BLANK) if following.kind == "loop_value" else ""
                lead = len(value) - len(value.lstrip(BLANK))
                fields.setdefault(name_key(key.text.strip(" |-*:")), Value(key.end + lead, value[lead:]))
    return fields


def read_loop(node: RecordNode, section: Section | None, read: LoopReader) -> Loop:
    header = node.header
    values = {
        key: "\n".join(unescape_line(line) if at else line for at, line in enumerate(split_lines(value.text)))
        for key, value in loop_fields(node, read).items()
    }
    values["date"] = values.get("created") or values.get("discovered", "")
    values["status"] = child_text(header, "status") or values.get("status", "")
    name = child_text(header, "loop_id") or header.text.strip("#[" + BLANK).split()[0].rstrip("]:")
    return _loop(name.upper(), title_of(header.children), values, node, section)


def is_placeholder(line: str) -> bool:
    """What GSD-Lite's templates put where the answer will go, such as `_(pending)_`."""
    return re.fullmatch(r"(?i)([*_])\(.*\)\1|\[how resolved.*\]|[-–—]", line.strip()) is not None


def with_resolution(loop: Loop, rows: Sequence[Loop]) -> Loop:
    """With the answers that a table of resolutions has for it. One in the loop itself goes first."""
    return loop._replace(answer=loop.answer or "\n\n".join(row.answer for row in rows if row.answer) or None)


def read_loop_rows(table: Table) -> Iterator[Loop]:
    for row, values in rows_of(table):
        name = values.get("id", "").strip("*[]").upper()
        title = values.get("title") or values.get("outcome", "")
        # The first inboxes numbered loops U1 and A1, and their templates left a row of placeholders.
        is_early = re.fullmatch(r"[UA]\d+", name) and not re.fullmatch(r"(\[.*\])?", title)
        if is_early or re.fullmatch(r"LOOP-\d+", name):
            yield _loop(name, title, values, row, table.section)


def _loop(name: str, title: str, values: dict[str, str], node: Node, section: Section | None) -> Loop:
    headings = " ".join(section_key(outer) for outer in lineage(section) if outer.level > 1).split()
    implied = next((word.title() for word in headings if word in _CLOSED), "Open")
    is_resolution = node.kind == "table_row" and "title" not in values
    status = values.get("status", "").partition("\n")[0].strip("* ") or ("Resolved" if is_resolution else implied)
    origins = [*values.get("origin", "").lower().split()[:1], *headings]
    origin = next((word for word in origins if word in ("user", "agent")), None)
    date = values.get("date", "").partition("\n")[0].partition(" (")[0] or None
    answer = values.get("resolution") or values.get("outcome", "")
    return Loop(
        name,
        title,
        status,
        date,
        origin,
        values.get("context") or None,
        values.get("waiting on") or None,
        node,
        None if is_placeholder(answer if node.kind == "table_row" else answer.partition("\n")[0]) else answer or None,
    )
