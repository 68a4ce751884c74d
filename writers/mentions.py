"""The task ids and phase numbers that a plan names outside its tasks' own labels: none is given out again."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence

from planctl.model.dependency_lists import key_of
from planctl.model.fields import find_field
from planctl.model.node import Node, Span
from planctl.model.plan import Plan, archived, log_section, origin_of, roster
from planctl.model.references import PHASE_PREFIX, expand, items_of
from planctl.model.section import is_phase
from planctl.model.task import Task, label_of
from planctl.model.text import count_line_ends
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD
from planctl.writers.style import merged

_DISTINCT = r"(?:T\d{3,}|[A-Z][A-Z\d]*(?:-[A-Z]+)*(?:-T?\d+)+)"
_NUMBER = rf"(?:\d+[a-zA-Z]?(?:\\?\.\d+)*[a-z]?|{_DISTINCT})(?!\w)"
_NAMED = rf"(?:{TASK_WORD}|{PHASE_WORD})[\s*`#]*{_NUMBER}"
_DOTTED = r"\d+[A-Z]?(?:\.\d+)+[a-z]?(?![\w%]|\.\d)"
# `Dropped 1.7` names a task. `Python 3.11` and `2.5 s` do not, and a bare number elsewhere in a sentence may not.
_VERB = r"(?i:completed?|finished|started|done|did|added|removed|dropped|deleted|cancell?ed|blocked|skipped|reopened)"
_MORE = rf"(?:(?:,\s*|\s*[-–]\s*|,?\s(?:and|to|through)\s)(?=\d+[A-Z]?\.\d|{_DISTINCT}){_NUMBER})*"
_IN_THE_LOG = rf"(?<![\w.])((?:{_NAMED}|{_DISTINCT}){_MORE})|(?:{_VERB}:?\s|:\d\d:\s)[*`]*({_DOTTED}{_MORE})"
_ITEM_OR_ROW = r"(?:^|(?<=[\r\n]))[ \t]*+(?:[-*+|]|\d{1,9}[.)])(?:\[.\]|[^\w\r\n])*+"
_SAYS_IT_WAITS = r"(?i)\b(?:depend(?:s|ent|ency|encies)|blocked by|blocks|after|before)\b[^\r\n]*"
_MOST_LINES = 50
_IN_A_LIST = rf"{_ITEM_OR_ROW}({_NAMED}|{_DISTINCT}|{_DOTTED}(?=[:*\s]+[A-Z|]))"


def names_used(plan: Plan) -> Iterator[str]:
    """Task ids, and phases as `phase:2`, in the tasks, dependencies, log, overview lists and archives of every copy."""
    yield from _names_in(plan, plan.tasks)
    copies = origin_of(plan).siblings.copies(plan)
    ours = {task.node.text for task in plan.tasks} if copies else set()
    for copy in copies:
        yield from _names_in(copy, [task for task in copy.tasks if task.node.text not in ours])


def _names_in(plan: Plan, tasks: Sequence[Task]) -> Iterator[str]:
    yield from (task.id for task in tasks if task.id)
    yield from (PHASE_PREFIX + phase.number for phase in plan.phases if phase.number)
    yield from (name for task in tasks for name in task.depends)
    yield from (name for phase in plan.phases for name in roster(plan).dependencies_of(phase.section))
    past = archived(plan)
    yield from (*past.ids, *past.to_come, *(PHASE_PREFIX + number for number in past.phases))
    log = log_section(plan)
    mentions = [found[1] or found[2] for found in re.finditer(_IN_THE_LOG, log.node.text if log else "")]
    for holder in (plan.root, *(section.node for section in plan.sections)):
        mentions += [found[1] for text in _prose(holder) for found in re.finditer(_IN_A_LIST, text)]
    for item in items_of(", Task ".join(mentions)):
        yield (expand(item) or [item])[-1]


def lines_naming(plan: Plan, names: Container[str], skipped: Iterable[Span]) -> list[int]:
    """Where the text, less the log, the labels and `skipped`, plainly names one of these tasks or phases."""
    log, text = log_section(plan), plan.text
    known = [
        *skipped,
        *(label.span for task in plan.tasks if (label := label_of(task))),
        *([log.node.span] if log else []),
    ]
    known += [section.node.heading.span for section in plan.sections if is_phase(section)]
    known += [field.span for field in [find_field(plan.fields, "Current Phase")] if field]
    spans, lines = merged(known), list[int]()
    for found in _plain_mentions(text):
        at = bisect_right(spans, (found.end(), 0)) - 1
        is_known = at >= 0 and found.start() < spans[at].end
        if not is_known and len(lines) < _MOST_LINES and any(key_of(item) in names for item in items_of(found[0])):
            lines.append(1 + count_line_ends(text, 0, found.start()))
    return list(dict.fromkeys(lines))


def _plain_mentions(text: str) -> list[re.Match[str]]:
    """A bare `1.2` is one only in quotes, or after words such as `depends on`."""
    found = list(re.finditer(rf'(?<![\w.])(?:{_NAMED}|{_DISTINCT}(?!\w)|(?<="){_DOTTED}(?="))', text))
    bare = re.compile(rf"(?<![\w.]){_DOTTED}")
    found += [one for clause in re.finditer(_SAYS_IT_WAITS, text) for one in bare.finditer(text, *clause.span())]
    return sorted(found, key=lambda one: one.start())


def _prose(holder: Node) -> Iterator[str]:
    return (part.text for part in holder.children if part.kind in ("text", "comment"))
