"""Find open work that has no task checkbox: one in a heading, one without a bullet, or a plain list."""

import re
from collections.abc import Iterator
from itertools import pairwise

from planctl.model.document import Diagnostic
from planctl.model.plan.phase import says_finished
from planctl.model.plan.plan import Plan, dialect_of, readiness, task_index, tasks_under
from planctl.model.plan.roadmap import mentions
from planctl.model.plan.section import Section, heading_text, is_optional_section, lineage, may_hold_tasks, section_key
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import heading_key, listing, plural, shorten, split_lines
from planctl.model.tree.node import Node
from planctl.parsers.plan_rules import PlanRules

DRAWN_CHECKBOXES = "⬜☐◻□🔲🔳"
REMAINING = (
    r"(?:(?:remaining|outstanding|pending|open|unfinished|incomplete)(?: (?:work|tasks?|items?|steps?|to ?dos?))?"
    r"|(?:work|tasks?|items?|steps?) (?:remaining|left)|(?:still |left )?to ?dos?|not (?:yet )?(?:done|started)"
    r"|in progress|what(?:.s| is) left|what remains)(?: ?\(.*\))?\W*"
)
_BULLET = r" ?(?:[-*+]|\d{1,9}[.)])[ \t]+(\S.*)"
NOTHING = r"(?i)\W*(?:none|nothing|n/a|no\b|all\b|$)"
_CHECKBOX = r"\\?\[[^\[\]]{1,14}\]"


def missing_checkboxes(plan: Plan, rules: PlanRules) -> Iterator[Diagnostic]:
    yield from _next_numbers(plan, plan.root)
    yield from _bare_checkboxes(plan.root)
    for section in (section for section in plan.sections if _holds_work(plan, section)):
        yield from _checkbox_in_heading(plan, section, rules)
        yield from _next_numbers(plan, section.node)
        yield from _bare_checkboxes(section.node)
        yield from _remaining(plan, section)
    if dialect_of(plan).has_milestones:
        yield from _phases_only_mentioned(plan)


def _holds_work(plan: Plan, section: Section) -> bool:
    dialect = dialect_of(plan)
    keys = [section_key(outer) for outer in lineage(section)]
    is_record = any(dialect.is_log(key) or key.startswith(dialect.criteria_headings) for key in keys)
    return may_hold_tasks(section) and not is_optional_section(section) and not is_record


def _is_open(checkbox: str, rules: PlanRules) -> bool:
    status = rules.status_on(f"- {checkbox} ")
    return status not in (None, Status.UNKNOWN) and not (status and status.finished)


def _uncounted(text: str, reason: str, line: int) -> Diagnostic:
    return Diagnostic(
        "missing-checkbox", f'"{shorten(text.strip(), 50)}" {reason}, so it is not counted as a task', line
    )


def _checkbox_in_heading(plan: Plan, section: Section, rules: PlanRules) -> Iterator[Diagnostic]:
    """Above tasks, the checkbox only sums them up."""
    text = heading_text(section).text
    is_drawn = text.lstrip("* ").startswith(tuple(DRAWN_CHECKBOXES)) and not says_finished(text)
    may_have_one = is_drawn or "[" in text
    if may_have_one and not tasks_under(plan, section.node) and section not in readiness(plan).empty_phases:
        checkboxes = re.findall(rf"(?<![^\s*]){_CHECKBOX}(?![^\s*:])", re.sub(r"`[^`]*`", "", text))
        if is_drawn or any(_is_open(checkbox, rules) for checkbox in checkboxes):
            yield _uncounted(text, "has its checkbox in a heading", section.line)


def _lines(holder: Node) -> Iterator[tuple[int, str]]:
    for run in holder.children:
        if run.kind in ("text", "field"):
            yield from enumerate(split_lines(run.text), run.line)


def _bare_checkboxes(holder: Node) -> Iterator[Diagnostic]:
    """At the start of a line with no bullet, or alone in a table's cell. One finding stands for a section's."""
    found = [
        (line, text)
        for line, text in _lines(holder)
        if "[ " in text and re.match(r" {0,3}(?:\\?\[ \\?\] +\w|\|(?:.*\|)?\s*\\?\[ \\?\]\s*\|)", text[:2000])
    ]
    for line, text in found[:1]:
        more = f" (as on {plural(len(found) - 1, 'more line')})" if found[1:] else ""
        yield _uncounted(text, f"has a checkbox outside a list item{more}", line)


def _remaining(plan: Plan, section: Section) -> Iterator[Diagnostic]:
    """Plain bullets under a heading such as Remaining or its subheadings, or straight under a label that says so."""
    is_named = any(
        re.fullmatch(REMAINING, section_key(outer)) and not tasks_under(plan, outer.node) for outer in lineage(section)
    )
    label, left = section.title if is_named else "", dict[str, list[int]]()
    for line, text in _lines(section.node):
        if item := re.match(_BULLET, text):
            if label and not says_finished(item[1]) and not re.match(NOTHING, item[1]):
                left.setdefault(label, []).append(line)
        elif text.strip() and not text[0].isspace() and not is_named:
            is_label = len(text) < 60 and text.rstrip().endswith((":", "**")) and not _has_open_task(plan, section)
            label = text.strip("*_: ") if is_label and re.fullmatch(REMAINING, heading_key(text)) else ""
    for name, lines in left.items() if plan.tasks else ():
        message = f'"{name}" lists {plural(len(lines), "item")} with no checkbox, and none is counted as a task'
        yield Diagnostic("missing-checkbox", message, lines[0])


def _has_open_task(plan: Plan, section: Section) -> bool:
    return any(not task.status.finished for task in tasks_under(plan, section.node))


def _next_numbers(plan: Plan, holder: Node) -> Iterator[Diagnostic]:
    """`2. Sow` straight after task 1, whether the number is its id or its bullet."""
    parts = [part for part in holder.children if part.kind != "gap"]
    for before, part in pairwise(parts):
        item = re.match(r" ?(?:[-*+] +)?\**(\d{1,9})\\?[.)]\** +([^\r\n]+)", part.text) if part.kind == "text" else None
        if item and before.kind == "task" and not says_finished(item[2]):
            number, task = int(item[1]), tasks_under(plan, before)[0]
            if (
                number - 1 in _numbers_of(task)
                and not task_index(plan).with_id(str(number))
                and not _heads_tasks(plan, part)
            ):
                yield _uncounted(item[0], "has no checkbox", part.line)


def _numbers_of(task: Task) -> list[int]:
    written = (task.id or "", task.node.bullet.text.strip(" .)\t"))
    return [int(number) for number in written if number.isdecimal() and len(number) < 10]


def _heads_tasks(plan: Plan, run: Node) -> bool:
    following = next((task for task in plan.tasks if task.node.start >= run.end), None)
    is_next = following and not plan.text[run.end : following.node.start].strip()
    return bool(following and is_next and following.node.bullet.text[0].isspace())


def _phases_only_mentioned(plan: Plan) -> Iterator[Diagnostic]:
    known = {*task_index(plan).by_phase_number, *(number for number, _ in task_index(plan).phase_checkboxes.values())}
    missing: dict[int, list[str]] = {}
    for number, is_closed, line in mentions(task_index(plan)):
        is_backlog = re.fullmatch(dialect_of(plan).optional_phases, number)
        if not is_closed and not is_backlog and number not in known:
            known.add(number)
            missing.setdefault(line, []).append(number)
    for line, numbers in missing.items():
        message = f"phase {listing(numbers)} is unfinished here, but has no heading or checkbox, so it is not counted"
        yield Diagnostic("empty-phase", message, line)
