"""The task ids and phase numbers that a plan names outside its tasks' own labels: none is given out again."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence

from planctl.intent.places import required_phases
from planctl.intent.positions import merge_spans
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import PHASE_PREFIX, expand, items_of
from planctl.model.plan.fields import find_field
from planctl.model.plan.phase import says_finished
from planctl.model.plan.plan import Plan, archived, dialect_of, log_section, origin_of, task_index
from planctl.model.plan.section import is_phase, is_title
from planctl.model.plan.task import Task, label_of
from planctl.model.text import count_line_ends, split_lines
from planctl.model.tree.node import Span
from planctl.model.tree.syntax import ItemNode, children_of
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD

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
# What starts a checkbox's title and is not read as its id: `Phase 2: Sow` in an overview, or `T002_old`.
_IN_A_TITLE = rf"\W*+({_NAMED}|T\d{{3,}}(?=[-_./(+])|\d+(?:\.\d+)+(?=[-_][A-Z]))"
_IN_ANY_CHECKBOX = r"[-*+.)][ \t]*\[.?\][ \t]*(\d+(?:\.\d+)+[a-z]?)\s"
_PHASE_NUMBER = r"\d{1,3}(?:\\?\.\d+)*[a-zA-Z]?(?!\w)"
# After the singular, `Phase 2 - 10 users` and `Phase 2, 3 days` name one phase.
_PHASE_JOIN = r"(?:\\?[-–]|(?(plural)(?: [-–] |, ?|,? (?:and|to|through|&) )|(?!)))"
_PHASES = (
    rf"(?<!\w){PHASE_WORD}(?P<plural>(?<=[sSn]))?[ \t*`#]*(?P<numbers>{_PHASE_NUMBER}(?:{_PHASE_JOIN}{_PHASE_NUMBER})*)"
)
_ANY_TASKS = rf"(?<![\w.])(?:{TASK_WORD}[\s*`#]*{_NUMBER}|{_DISTINCT}){_MORE}"


def names_used(plan: Plan) -> Iterator[str]:
    """Task ids, and phases as `phase:2`, in each copy's tasks, dependencies, waves, log, lists and archives."""
    yield from _names_in(plan, plan.tasks)
    copies = origin_of(plan).siblings.copies(plan)
    ours = {task.node.text for task in plan.tasks} if copies else set()
    for copy in copies:
        yield from _names_in(copy, [task for task in copy.tasks if task.node.text not in ours])


def _names_in(plan: Plan, tasks: Sequence[Task]) -> Iterator[str]:
    yield from (task.id for task in tasks if task.id)
    inner = required_phases(plan)
    phases = (phase for phase in plan.phases if not is_title(phase.section) or not inner or phase.section in inner)
    yield from (PHASE_PREFIX + phase.number for phase in phases if phase.number)
    yield from (name for task in tasks for name in task.depends)
    yield from (name for phase in plan.phases for name in task_index(plan).dependencies_of(phase.section))
    waves = block.waves if (block := task_index(plan).waves) else []
    yield from (listed.id for wave in waves for listed in (*wave.tasks, *wave.depends_on))
    past = archived(plan)
    yield from (*past.ids, *past.to_come, *(PHASE_PREFIX + number for number in past.phases))
    log = log_section(plan)
    mentions = [found[1] or found[2] for found in re.finditer(_IN_THE_LOG, log.node.text if log else "")]
    mentions += [found[1] for text in _prose(plan) for found in re.finditer(_IN_A_LIST, text)]
    for item in items_of(", Task ".join(mentions)):
        yield (expand(item) or [item])[-1]
    yield from uncounted_names(plan)
    yield from (checkbox.id for checkbox in plan.criteria if checkbox.id and not checkbox.id.isdecimal())
    yield from (PHASE_PREFIX + number for number in _phases_in_tables(plan))
    for line, numbers in _phases_in_lines(plan):
        if numbers[1:] or says_finished(line):
            yield from (PHASE_PREFIX + number for number in numbers)


def uncounted_names(plan: Plan) -> Iterator[str]:
    """The ids and phases that checkboxes have, and that are no task's id."""
    yield from (PHASE_PREFIX + number for number, _ in task_index(plan).phase_checkboxes.values())
    for task in (*plan.tasks, *plan.criteria):
        if not task.id and (found := re.match(_IN_A_TITLE, task.title)):
            yield from items_of(found[1])
    if dialect_of(plan).ids_name_phases:  # its validator reads fences and comments too
        yield from (name for name in re.findall(_IN_ANY_CHECKBOX, plan.text) if name not in task_index(plan).by_id)


def names_in_passing(plan: Plan) -> set[str]:
    """A remark may be about another plan, so a new number avoids these but need not be above them."""
    items = (item for text in _prose(plan) for found in re.findall(_ANY_TASKS, text) for item in items_of(found))
    names = {name for item in items for name in expand(item) or [item]}
    for line, numbers in _phases_in_lines(plan):
        # A sentence such as `Phase 2 will add cards` announces the phase that is then added.
        if re.match(r"\s*(?:[#<|]|(?:[-*+]|\d+[.)])\s)", line):
            names.update(PHASE_PREFIX + number for number in numbers)
    names.update(PHASE_PREFIX + phase.number for phase in plan.phases if phase.number)
    return set(map(key_of, names))


def _phases_in_lines(plan: Plan) -> Iterator[tuple[str, list[str]]]:
    """Each phase, or run of them such as `Phases 5-8`, that a heading or the prose names, with its line."""
    headings = (f"# {section.title}" for section in plan.sections if not is_phase(section))
    for line in (*headings, *(line for text in _prose(plan) for line in split_lines(text))):
        for found in re.finditer(_PHASES, line):
            yield line, re.findall(_PHASE_NUMBER, found["numbers"].replace("\\", ""))


def _phases_in_tables(plan: Plan) -> Iterator[str]:
    """The numbers in a column that is headed Phase, and in one before it that is headed `#`."""
    for text in _prose(plan):
        columns: list[int] = []
        for line in split_lines(text):
            cells = [cell.strip(" \t*`#") for cell in line.strip().strip("|").split("|")] if "|" in line else []
            if not cells or not columns:
                columns = [at for at, cell in enumerate(cells) if re.fullmatch(PHASE_WORD, cell)]
                columns += [0] if columns == [1] and not cells[0] else []
            for cell in (cells[at] for at in columns if at < len(cells)):
                if found := re.match(rf"\W*+({_PHASE_NUMBER})(?:[-–]({_PHASE_NUMBER}))?", cell):
                    yield from (number.replace("\\", "") for number in found.groups() if number)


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
    spans, lines = merge_spans(known), list[int]()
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


def _prose(plan: Plan) -> Iterator[str]:
    """The text outside tasks and fences. A checkbox that sums up a milestone gives its first paragraph."""
    for holder in (plan.root, *(section.node for section in plan.sections)):
        yield from (part.text for part in holder.children if part.kind in ("text", "comment", "quote"))
        checkboxes = (checkbox for checkbox in children_of(holder, ItemNode) if checkbox.kind == "summary")
        yield from (checkbox.bullet.text + checkbox.paragraph.text for checkbox in checkboxes)
