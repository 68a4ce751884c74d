"""One entry of WORK.md's session log."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from planctl.model.plan.task_text import title_of
from planctl.model.text import BLANK, trim_blank_lines, words
from planctl.model.tree.node import Node, child, child_text, children
from planctl.model.tree.syntax import RecordNode

_LEAD = r"(?i)\s*\*\*{}(?::\*\*|\*\*:)[ \t\xa0]*([^\r\n]*)"


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """A `[LOG-001]` header, and the text under it."""

    node: RecordNode

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def id(self) -> str:
        written = child_text(self._header, "entry_id") or self._header.text.partition("[")[2].partition("]")[0]
        return written[:3].upper() + written[3:]

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(node.text.upper() for node in children(self._header, "type"))

    @property
    def title(self) -> str:
        """Raw Markdown. The older, bare header has none, so its `Summary` line stands in."""
        summary = self._lead if is_bare(self.node) else None
        return title_of(self._header.children) or (summary[1].strip(BLANK) if summary else "")

    @property
    def task(self) -> str | None:
        task = child(self._header, "task")
        return (title_of(task.children) or None) if task else None

    @property
    def timestamp(self) -> str | None:
        lead = None if is_bare(self.node) else self._lead
        return child_text(self._header, "stamp") or (lead[1].strip(BLANK) if lead else None)

    @property
    def superseded_by(self) -> str | None:
        name = child_text(child(self._header, "superseded"), "entry_id")
        return name.upper() if name else None

    @property
    def body(self) -> str:
        """The Markdown under the header, less the line that gave its timestamp or title."""
        lead = self._lead
        return trim_blank_lines(self._rest[lead.end() if lead else 0 :])

    def to_dict(self) -> dict[str, Any]:
        """The entry as `planctl work entries --json` prints it."""
        keys = ("title", "task", "timestamp", "superseded_by", "line", "body")
        return {"id": self.id, "types": list(self.types), **{key: getattr(self, key) for key in keys}}

    @property
    def _header(self) -> Node:
        return self.node.header

    @property
    def _rest(self) -> str:
        return "".join([part.text for part in self.node.body])

    @cached_property
    def _lead(self) -> re.Match[str] | None:
        first = "".join([part.text for part in self.node.body[:2]])
        return re.match(_LEAD.format("Summary" if is_bare(self.node) else "Timestamp"), first)

    def __str__(self) -> str:
        parts: list[object] = [f"[{self.id}]", self.types and f"[{'+'.join(self.types)}]", self.title]
        parts += [
            self.task and f"Task: {self.task}",
            self.superseded_by and f"superseded by {self.superseded_by}",
        ]
        return words(" - ".join(str(part) for part in parts if part))

    def __repr__(self) -> str:
        return f"<Entry {self.id} at line {self.line}>"


def is_bare(entry: RecordNode) -> bool:
    return not entry.header.text.lstrip(BLANK).startswith("#")


def belongs_to(entry: Entry, task: str) -> bool:
    name = task.strip().casefold()
    return name == (entry.task or "").casefold() or _plain_name(name) in task_names(entry.task)


def task_names(written: str | None) -> frozenset[str]:
    """The names as they are compared. A header may name several tasks, and add a remark in parentheses."""
    names = (_plain_name(name.partition(" (")[0]) for name in (written or "").casefold().split(","))
    return frozenset(filter(None, names))


def _plain_name(name: str) -> str:
    return name.strip("*`-\u2013\u2014" + BLANK)


def mentions(text: str, name: str) -> bool:
    """Whether the text holds the whole name: `T-1` is not in `T-10`, `T-1.2` or `T-1-b`."""
    return bool(re.search(rf"(?<!\w)(?<!\w[-.]){re.escape(name)}(?![-.]?\w)", text))
