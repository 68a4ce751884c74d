"""Read which phases a GSD roadmap calls finished, in its milestones and its Progress table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planctl.model.dependencies.references import expand
from planctl.model.plan.section import Section, is_phase, is_title, lineage, phase_number
from planctl.model.plan.task_index import TaskIndex
from planctl.model.text import number_key, split_lines
from planctl.model.tree.node import children

_CLOSED = r"(?i)\b(?:closed|archived|abandoned|shipped|completed?|done|skipped|cancell?ed|deferred)\b|[✅✔✓🗄]"
_OPEN = r"(?i)\b(?:started|active|wip|planned|pending|in\s+progress)\b|[🚧🔄📋]"
_NUMBER = r"\d+(?:-\d\d)?[A-Za-z]?(?:\\?\.\d+)*"
_ROW = rf"\s*\|[\s*]*(?:(?i:phase)\s+)?({_NUMBER})(?:\\?[.:]\s[^|]*|[\s*]*)\|(.*)"
_MILESTONE = r"(?:\s*[-*+]\s|.*<summary>).*?\bv\d.*?\bPhases?\s+(\d+(?:\s?[-–]\s?\d+)?)"
_ALL_PLANS_DONE = r"(?im)^\W*plans\W*([1-9]\d*)/\1\b"


class Mention(NamedTuple):
    number: str
    is_closed: bool
    line: int


def mentions(task_index: TaskIndex) -> Iterator[Mention]:
    """Each phase that a table row or a milestone's line plainly calls finished or unfinished."""
    for section in task_index.sections:
        for run in (*children(section.node, "text"), *children(section.node, "summary")):
            for line, text in enumerate(split_lines(run.text), run.line):
                row = re.match(_ROW, text[:500]) if "progress" in section.title.lower() else None
                if row:
                    numbers, said = [row[1].replace("\\", "")], row[2]
                elif milestone := re.match(_MILESTONE, text[:500]):
                    numbers, said = expand(re.sub(r"\s", "", milestone[1])) or [], text
                else:
                    continue
                if re.search(_OPEN, said) or re.search(_CLOSED, said):
                    yield from (Mention(number_key(number), _is_closed(said), line) for number in numbers)


def closed_phases(task_index: TaskIndex) -> set[Section]:
    """Those that are finished by a mention, by their milestone's heading or summary, or by a count of their plans."""
    numbers = {mention.number for mention in mentions(task_index) if mention.is_closed}
    closed, is_folded = set(), False
    for section in task_index.sections:
        milestones = (outer.title for outer in lineage(section.parent) if not is_title(outer))
        if is_phase(section) and (
            is_folded
            or number_key(phase_number(section) or "") in numbers
            or any(map(_is_closed, milestones))
            or re.search(_ALL_PLANS_DONE, section.body[:4000])
        ):
            closed.add(section)
        for run in children(section.node, "text"):
            for tag in re.finditer(r"(?is)<summary>(.{0,300}?)</summary>|</details>", run.text):
                is_folded = _is_closed(tag[1] or "")
    return closed


def _is_closed(text: str) -> bool:
    return bool(re.search(_CLOSED, text)) and not re.search(_OPEN, text)
