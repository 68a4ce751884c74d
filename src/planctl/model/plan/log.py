"""Progress Log entries."""

from __future__ import annotations

from typing import Any, NamedTuple

from planctl.model.escapes import unescape_line
from planctl.model.text import BLANK, dedent, split_lines, width
from planctl.model.tree.node import child_text, peek
from planctl.model.tree.syntax import LogEntryNode


class LogEntry(NamedTuple):
    """`timestamp` is as written, or None. `text` includes the entry's sub-bullets."""

    timestamp: str | None
    text: str
    line: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def read_entry(node: LogEntryNode) -> LogEntry:
    bullet, head, rest = node.bullet, peek(node.first_line), node.body
    lines = [dedent(line, width(bullet.text)) for line in split_lines("".join(part.text for part in rest))]
    text = "\n".join([child_text(head, "message") or "", *map(unescape_line, lines)])
    return LogEntry(child_text(head, "stamp"), text.strip(BLANK), node.line)
