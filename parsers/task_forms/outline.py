"""A document's lines and headings, and what the finders of each form report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.errors import task_limit, too_many_tasks
from planctl.model.text import heading_key, name_key, number_key, shorten
from planctl.model.tree.node import Span
from planctl.model.tree.syntax import Form
from planctl.parsers.lexer import Line, scan

# Under these, a tick or a cross gives an opinion or a result, and is no work.
NOT_WORK = (
    r"(?:(?:key|main|expected|status|design|core|technical|functional) )?"
    r"(?:.*legend|key|status|pros?|cons?|pros (?:and|&) cons|benefits?|(?:dis)?advantages|trade ?offs"
    r"|strengths|weaknesses|(?:non )?goals?|(?:in |out of |not in )?scope|expected|outcomes?|results?|behaviou?r"
    r"|(?:success )?metrics|(?:alternatives|options)(?: considered)?|what went well|what worked|best practices"
    r"|do|dos|don.?ts?|do not"
    r"|anti ?patterns|risks|principles|constraints|rules|guardrails|constitution check|prerequisites|rationale|why"
    r"|verdict|verification|validation|checklist)(?: ?\(.*\))?\W*"
)


@dataclass(eq=False)
class Heading:
    """`first` and `last` bound the lines under it, as a slice does."""

    line: Line
    key: str
    parent: Heading | None
    first: int
    last: int
    is_log: bool
    is_criteria: bool


@dataclass(eq=False)
class Found:
    """A task with no checkbox. `own` is its own lines, and `end` is where a heading's details end."""

    form: Form
    line: Line
    own: Span
    text: Span
    marker: Span
    under: Heading | None
    title: str
    id: str | None
    has_label: bool = False  # its id is outside `text`, which is then all title
    end: int = 0
    status_line: Line | None = None

    @property
    def names(self) -> set[str]:
        """How a summary elsewhere in the file may call it."""
        return names_of(self.id, self.title)


def holders_of(tasks: Sequence[Found]) -> set[Heading]:
    """The headings that have a task somewhere under them."""
    holders = set()
    for task in tasks:
        holder = task.under
        while holder and holder not in holders:
            holders.add(holder)
            holder = holder.parent
    return holders


def names_of(name: str | None, title: str) -> set[str]:
    bare = re.sub(r"\\?\[\w+:[^\[\]]*\]|[*`~]", "", title)
    return set(filter(None, [name and number_key(name), name_key(bare)]))


@dataclass
class Outline:
    text: str
    dialect: Dialect
    lines: list[Line] = field(init=False)
    headings: list[Heading] = field(default_factory=list)
    above: list[Heading | None] = field(default_factory=list)  # for each line
    unsure: list[Diagnostic] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.lines = list(scan(self.text, self.dialect))
        current: Heading | None = None
        for at, line in enumerate(self.lines):
            if line.kind == "HEADING":
                while current and current.line.level >= line.level:
                    current.last, current = at, current.parent
                key = heading_key(self.text[slice(*line.inner)])
                is_log = self.dialect.is_log(key) or bool(current and current.is_log)
                is_criteria = key.startswith(self.dialect.criteria_headings) or bool(current and current.is_criteria)
                current = Heading(line, key, current, at + 1, len(self.lines), is_log, is_criteria)
                self.headings.append(current)
            self.above.append(current)

    def text_of(self, line: Line) -> str:
        return self.text[line.start : line.end]

    def own_text(self, heading: Heading) -> str:
        """What is under it, above any subheading."""
        lines = (self.lines[at] for at in range(heading.first, heading.last))
        return "".join(map(self.text_of, takewhile(lambda line: line.kind != "HEADING", lines)))

    def check_limit(self, lines: Sequence[Line]) -> None:
        """Before these are read as tasks, which would take long."""
        if len(lines) > (limit := task_limit(self.text)):
            raise too_many_tasks(limit, lines[limit].number)

    def doubt(self, line: Line, reason: str) -> None:
        """Note what may be open work, and is not counted."""
        message = f'"{shorten(self.text_of(line).strip(), 50)}" {reason}'
        self.unsure.append(Diagnostic("unsure-task", message, line.number))
