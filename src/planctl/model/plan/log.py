"""Read Progress Log entries, and follow task ids through the renumberings that they record."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from planctl.model.dates import runs_newest_first
from planctl.model.escapes import unescape_line
from planctl.model.plan.task import Task
from planctl.model.text import BLANK, as_code, dedent, readable, shorten, split_lines, width, words
from planctl.model.tree.node import child_text, peek
from planctl.model.tree.syntax import LogEntryNode

PLAN_CREATED = "Plan created"
RENUMBERED = "Renumbered "
_LONGEST_CHECK = 200
CHECKS_PASSED = "checks passed: "
NOT_VERIFIED = "not verified: --no-verify"
_VERDICT = rf" \((?:{CHECKS_PASSED}`.*`|{NOT_VERIFIED})\)$"
_CHANGE = r"Task (\S+) -> ([^\s,]+)"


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


def verdict(passed: Iterable[str | None]) -> str:
    """How an entry names the checks that passed; empty for a task with none."""
    commands = [as_code(shorten(readable(command or ""), _LONGEST_CHECK)) for command in passed]
    return CHECKS_PASSED + ", ".join(commands) if commands else ""


def without_verdict(entry: str) -> str:
    """Less what planctl says there of the task's checks, which is nobody's note."""
    return re.sub(_VERDICT, "", entry)


def describe_renumbering(tasks: Iterable[tuple[str, str]], phases: Iterable[tuple[str, str]]) -> str:
    changes = [*(f"Phase {old} -> {new}" for old, new in phases), *(f"Task {old} -> {new}" for old, new in tasks)]
    return RENUMBERED + ", ".join(changes)


def renamings_in(entry: str) -> list[tuple[str, str]]:
    """Each old task id with its new one, if the entry records a renumbering."""
    return re.findall(_CHANGE, words(entry).replace("\\", "")) if entry.startswith(RENUMBERED) else []


def entries_since(earlier: Sequence[LogEntry], log: Sequence[LogEntry]) -> list[LogEntry]:
    """The entries that the log has and its earlier version has not, oldest first."""
    known, found = Counter(map(_gist, earlier)), []
    for entry in log[::-1] if runs_newest_first([entry.timestamp for entry in log]) else log:
        known[gist := _gist(entry)] -= 1
        if known[gist] < 0:
            found.append(entry)
    return found


def _gist(entry: LogEntry) -> tuple[str | None, str]:
    """The same after a formatter has been over it."""
    return entry.timestamp, re.sub(r"[\\\s*_+-]+", "", entry.text)


def renamings_since(earlier: Sequence[LogEntry], log: Sequence[LogEntry]) -> list[list[tuple[str, str]]]:
    """The renumberings among those entries, newest first."""
    found = filter(None, (renamings_in(entry.text) for entry in reversed(entries_since(earlier, log))))
    return [[(old.lower(), new.lower()) for old, new in changes] for changes in found]


def former_ids(tasks: Iterable[Task], renamings: Iterable[list[tuple[str, str]]]) -> dict[Task, str]:
    """The lower-case id that each task had before those renumberings. One that was added later may have none."""
    former = {task: task.id.lower() for task in tasks if task.id}
    for changes in renamings:
        olds, news = {old for old, _ in changes}, {new: old for old, new in changes}
        former = {task: news.get(name, name) for task, name in former.items() if name in news or name not in olds}
    return former


def log_with_ids(log: Sequence[LogEntry], task: Task) -> list[tuple[LogEntry, str | None]]:
    """Each entry that may be about the task, in the file's order, with the id that the task had then."""
    if not task.id or not any(entry.text.startswith(RENUMBERED) for entry in log):
        return [(entry, task.id) for entry in log]
    found, name = [], task.id
    for entry in log if runs_newest_first([entry.timestamp for entry in log]) else log[::-1]:
        changes = renamings_in(entry.text)
        if former := next((old for old, new in changes if new == name), None):
            name = former
        elif any(old == name for old, _ in changes):
            break  # the id was another task's until then
        found.append((entry, name))
    return sorted(found, key=lambda pair: pair[0].line)
