"""Find open work that is not counted as a task. On a healthy plan, this must find nothing."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from planctl.model.dependencies.references import split_letter
from planctl.model.document import Diagnostic
from planctl.model.plan.phase import is_declared_finished, says_finished
from planctl.model.plan.plan import Plan, archived, dialect_of, lacks_checkboxes, readiness, tasks_under, tasks_with_id
from planctl.model.plan.section import (
    heading_text,
    is_phase,
    lineage,
    may_hold_tasks,
    section_key,
)
from planctl.model.plan.task_text import read_wording
from planctl.model.text import (
    BLANK,
    count_line_ends,
    indent_of,
    plural,
    shorten,
    split_lines,
    width,
)
from planctl.model.tree.node import Node, child, child_text
from planctl.model.vocabulary import TASK_WORD, WORD_MARKER
from planctl.parsers.missing_checkboxes import DRAWN_CHECKBOXES, missing_checkboxes
from planctl.parsers.plan_rules import PlanRules, rules_of

_HOLDERS = ("section", "task", "criterion", "summary", "log_entry")
_EMPTY_CHECKBOXES = f"[{DRAWN_CHECKBOXES}⚪⏳🚧"
_ITEM = r"(?<![^\r\n])([ \t]*+)(?:[-*+]|\d{1,9}[.)])[ \t]++"
_NUMBERED = rf"((?:[^\w\r\n*~\[]|\[[ ~!]\])*+)((?:\*\*|\[)?(?:{TASK_WORD}\s*\d|\d|[A-Z][A-Z-]*\d)[^\r\n]*+)"
_MAY_BE_NUMBERED = r"[^\w\r\n]*+(?:[^\W\d][^\W\d-]*+(?:-[^\W\d]*+)*+[ \xa0]?)?\d"  # quicker to compile
_NEEDS_NO_TASK = r"(?i)\bno (?:[\w-]+ ){0,3}(?:tasks?|work) (?:is |are )?(?:required|needed|necessary)\b"
_EXAMPLES = ("markdown", "md", "text", "txt")


def hidden_work(plan: Plan) -> list[Diagnostic]:
    rules = rules_of(dialect_of(plan))
    found = [
        *_in_callouts(plan, rules),
        *_in_fences(plan, rules),
        *_without_checkboxes(plan, rules),
        *_empty_phases(plan),
    ]
    found += _in_colour(plan, rules)
    lines = {problem.line for problem in found}
    guesses = (*_joined_lines(plan), *missing_checkboxes(plan, rules), *dict.fromkeys(_drawn_checkboxes(plan)))
    found += (problem for problem in guesses if problem.line not in lines)
    lines = {problem.line for problem in found}
    found += (problem for problem in _other_forms(plan) if problem.line not in lines)
    doubted = {problem.line for problem in plan.diagnostics if problem.code == "unsure-task"}
    return sorted((problem for problem in found if problem.line not in doubted), key=lambda problem: problem.line)


def _other_forms(plan: Plan) -> Iterable[Diagnostic]:
    if lacks_checkboxes(plan) or not (plan.tasks or dialect_of(plan).has_milestones):
        return ()
    from planctl.parsers.task_forms.hidden import open_tasks_in_other_forms  # `count` does not pay for it

    return open_tasks_in_other_forms(plan)


def quoted_checkboxes(holder: Node, rules: PlanRules) -> Iterator[tuple[Diagnostic, bool]]:
    """Each checkbox in a block quote, and whether it is an open one in a callout."""
    fenced = in_callout = False
    for part in holder.children:
        if part.kind == "quote":
            quoted = re.sub(r"^[^>]*>[>\s]*", "", part.text)
            fenced ^= quoted.startswith(("```", "~~~"))
            in_callout |= bool(re.match(r"\\?\[![\w-]+\\?\]", quoted))
            if not fenced and rules.status_on(quoted):
                message = f"a checkbox in a {'callout' if in_callout else 'block quote'} is not counted as a task"
                found = Diagnostic("quoted-checkbox", message, part.line, len(part.text) - len(quoted) + 1)
                yield found, in_callout and _is_open_checkbox(quoted, rules)
            continue
        fenced, in_callout = False, in_callout and part.kind == "text"
        if part.kind in _HOLDERS:
            yield from quoted_checkboxes(part, rules)


def _is_open_checkbox(line: str, rules: PlanRules) -> bool:
    status = rules.status_on(line)
    return status is not None and not status.finished


def _in_callouts(plan: Plan, rules: PlanRules) -> list[Diagnostic]:
    return [found for found, is_work in quoted_checkboxes(plan.root, rules) if is_work] if "[!" in plan.text else []


def _fences(holder: Node) -> Iterator[Node]:
    for part in holder.children:
        if part.kind == "fence":
            yield part
        elif part.kind in _HOLDERS:
            yield from _fences(part)


def _in_fences(plan: Plan, rules: PlanRules) -> Iterator[Diagnostic]:
    """A fence cannot hold one like itself: the inner one's end closes it, and its own end opens another."""
    nested_at = 0
    for fence in _fences(plan.root) if "```" in plan.text or "~~~" in plan.text else ():
        first, *lines = (line.strip(BLANK) for line in split_lines(fence.text))
        opener = re.search(r"(`{3,}|~{3,})\s*(\S*)", first)
        assert opener
        inner = next((at for at, line in enumerate(lines) if re.match(rf"{opener[1]}+\s*\w", line)), None)
        is_inverted = nested_at and not opener[2]
        is_left_open = inner is not None and opener[2].lower() not in _EXAMPLES
        if inner is not None and not opener[2]:  # with no language, it may be an example; but not of these tasks
            is_left_open = any(_names_a_new_task(plan, line, rules) for line in lines[:inner])
        swallowed = lines if is_inverted else lines[:inner] if is_left_open else []
        if hidden := sum(_is_open_checkbox(line, rules) for line in swallowed):
            cause = (
                f"the example on line {nested_at} holds a fence" if is_inverted else "it is not closed before the next"
            )
            message = f"this fence hides {plural(hidden, 'open checkbox', 'open checkboxes')}, as {cause}"
            yield Diagnostic("unbalanced-fence", message, fence.line)
        nested_at = 0 if inner is None else nested_at if is_inverted else fence.line


def _names_a_new_task(plan: Plan, line: str, rules: PlanRules) -> bool:
    checkbox = rules.checkbox_item.match(line)
    name = read_wording(rules.as_task_text(line[checkbox.end() :])).id if checkbox else None
    series = {_split(task.id)[0] for task in plan.tasks if task.id}
    return name is not None and not tasks_with_id(plan, name) and _split(name)[0] in series


class _Candidate(NamedTuple):
    id: str
    text: str
    line: int
    is_plainly_a_task: bool


def _without_checkboxes(plan: Plan, rules: PlanRules) -> Iterator[Diagnostic]:
    if any(task.node.form and task.node.form.name == "todo" for task in plan.tasks[:1]):
        return  # the body only explains the todos
    candidates = [found for found in _candidates(plan, rules) if not says_finished(found.text)]
    if not candidates:
        return
    known = {task.id.lower() for task in plan.tasks if task.id}
    highest: dict[str, int] = {}
    for series, number in map(_split, known):
        highest[series] = max(number, highest.get(series, 0))
    for found in sorted(candidates, key=lambda candidate: candidate.line):
        series, number = _split(found.id)
        outer, group = _split(series.rstrip(".")) if series.endswith(".") else (None, 0)
        starts_next = number == 1 and (f"{outer}{group - 1}." in highest or series.rstrip(".") in known)
        if found.is_plainly_a_task:
            carries_on = series in highest or starts_next
        else:  # `2. Notes`, `1.5 kg of rye` and `1.1 Background` are numbered too
            carries_on = bool(series) and number == highest.get(series, -1) + 1
        if carries_on and found.id not in known and found.id not in archived(plan).ids:
            known.add(found.id)
            highest[series] = max(number, highest.get(series, 0))
            message = f'"{shorten(found.text, 50)}" has no checkbox, so it is not counted as a task'
            yield Diagnostic("missing-checkbox", message, found.line)


def _split(name: str) -> tuple[str, int]:
    stem = split_letter(name)[0]
    series = stem.rstrip("0123456789")
    return series, int(stem[len(series) :][:18] or 0)


def _candidates(plan: Plan, rules: PlanRules) -> Iterator[_Candidate]:
    """Headings and list items that start with an id, and have no checkbox in them."""
    yield from _items(plan.root, rules)
    for section in filter(may_hold_tasks, plan.sections):
        heading = heading_text(section).text
        if re.match(_MAY_BE_NUMBERED, heading) and not tasks_under(plan, section.node) and not is_phase(section):
            found = _candidate(re.match(_NUMBERED, heading), section.line, rules)
            yield from (candidate for candidate in found if not is_declared_finished(section))
        if not any(dialect_of(plan).is_log(section_key(outer)) for outer in lineage(section)):
            yield from _items(section.node, rules)


def _items(holder: Node, rules: PlanRules, in_task: bool = False) -> Iterator[_Candidate]:
    for part, following in pairwise((*holder.children, None)):
        assert part
        if part.kind == "task":
            yield from _items(part, rules, in_task=True)
        line, counted = part.line, 0
        for item in re.finditer(_ITEM + f"(?={_MAY_BE_NUMBERED})", part.text) if part.kind == "text" else ():
            rest = split_lines(part.text[item.end() : item.end() + 2000])
            depth = width(item[1])
            is_last = all(width(indent_of(later)) > depth for later in rest[1:] if later.strip())
            if is_last and following and following.kind == "task" and width(indent_of(following.text)) > depth:
                continue  # it heads a list of tasks
            numbered = re.match(_NUMBERED, rest[0])
            line, counted = line + count_line_ends(part.text, counted, item.start()), item.start()
            yield from (found for found in _candidate(numbered, line, rules) if found.is_plainly_a_task or not in_task)


def _candidate(numbered: re.Match[str] | None, line: int, rules: PlanRules) -> Iterator[_Candidate]:
    text = rules.as_task_text(numbered[2] if numbered else "")
    if numbered and (name := read_wording(text).id):
        label = child(text, "label")
        is_labelled = (
            child(label, "task_word") and (child_text(label, "separator") or ":").strip()
        )  # not `Task 1.9 was`
        is_plain = bool(is_labelled) or not set(numbered[1]).isdisjoint(_EMPTY_CHECKBOXES)
        yield _Candidate(name.lower(), numbered[0].strip(), line, is_plain)


def _drawn_checkboxes(plan: Plan) -> Iterator[Diagnostic]:
    """`- ⬜ Sow`, in a list of tasks. In a list of its own, it may be a legend. Or `- [review] Sow`, among words."""
    has_words = "- [" in plan.text and bool(re.search(rf"- \[{WORD_MARKER}\]", plan.text))
    if not (has_words or any(checkbox in plan.text for checkbox in DRAWN_CHECKBOXES)):
        return
    marker = f"[{DRAWN_CHECKBOXES}]" + r"|\[[a-z][a-z _-]+\] " * has_words
    for section in (plan.root, *(section.node for section in plan.sections)):
        parts = [part for part in section.children if part.text.strip(BLANK + "\r\n")]
        for before, part, after in zip((None, *parts), parts, (*parts[1:], None), strict=False):
            lines = list(enumerate(split_lines(part.text), part.line)) if part.kind == "text" else []
            for neighbour, run in ((before, lines), (after, lines[::-1])):
                listed = takewhile(lambda line: re.match(rf"{_ITEM}|\s|$", line[1]), run)
                for number, line in listed if neighbour and neighbour.kind == "task" else ():
                    if (item := re.match(rf"{_ITEM}((?:{marker}).*\w.*)", line)) and not says_finished(item[2]):
                        message = f'"{shorten(item[2], 50)}" has no checkbox, so it is not counted as a task'
                        yield Diagnostic("missing-checkbox", message, number)


def _joined_lines(plan: Plan) -> Iterator[Diagnostic]:
    """`cat` runs a file's first line on from the last of one that has no final newline."""
    found = list(re.finditer(r"- \[ \] (?<=[\w.)\ufeff]- \[ \] )(?<=[^\r\n].- \[ \] )", plan.text))
    starts = [task.node.start for task in plan.tasks] if found else []
    for checkbox in found:
        task = plan.tasks[at - 1] if (at := bisect(starts, checkbox.start())) else None
        if task and checkbox.start() < task.node.paragraph.end:
            before = plan.text[task.node.paragraph.start : checkbox.start()]
            if before.count("`") % 2 == 0 and not before.endswith("\\n"):
                message = "a checkbox follows a task on its line, so it is not counted; is a line end missing?"
                yield Diagnostic("joined-lines", message, task.line + count_line_ends(before, 0, len(before)))


def _in_colour(plan: Plan, rules: PlanRules) -> Iterator[Diagnostic]:
    """A line pasted from a terminal may start with a code that nobody sees, and is then no list item."""
    if "\x1b[" not in plan.text:
        return
    quoted = {fence.line + at for fence in _fences(plan.root) for at in range(len(split_lines(fence.text.rstrip())))}
    for number, line in enumerate(split_lines(plan.text), 1):
        plain = re.sub(r"\x1b\[[\d;]*[mK]", "", line)
        if plain != line and number not in quoted and _is_open_checkbox(plain, rules) and not rules.status_on(line):
            yield Diagnostic("colour-codes", "terminal colour codes hide this checkbox, so it is not counted", number)


def _empty_phases(plan: Plan) -> Iterator[Diagnostic]:
    """In some dialects they are open, and so not hidden. Where tasks have no checkbox, they are doubts already."""
    for section in (
        () if dialect_of(plan).empty_phase_is_open or lacks_checkboxes(plan) else readiness(plan).empty_phases
    ):
        if not re.search(_NEEDS_NO_TASK, section.body[:2000]):
            yield Diagnostic("empty-phase", f"{section.title} has no task, so none of it is counted", section.line)
