"""The notes on a task, and on what it depends on, with no other task's text."""

import re
from collections.abc import Iterator, Sequence

from planctl.model.plan.log import LogEntry, log_with_ids, without_verdict
from planctl.model.plan.plan import Plan, log_section, readiness, task_index, tasks_with_id
from planctl.model.plan.section import section_key
from planctl.model.plan.task import Task, ancestry
from planctl.model.plan.task_info import is_named_in
from planctl.model.text import listing, with_lf, words

_OUR_ENTRY = r"(?s)(Completed|Started|Blocked|Skipped|Reopened|Removed|Edited|Reassigned) (?:Task (\S+) - )?(.*)"
_NOTES = r"(?:\w+ ){0,2}notes\b|decisions?\b|surprises\b"
_MOST_DEPENDENCIES = 50


def notes_on(plan: Plan, tasks: Sequence[Task]) -> str:
    """A Markdown list: what these wait on, then the log's notes, then items of the plan's own notes."""
    rules, first = readiness(plan), tasks[0]
    names = [name for task in tasks for name in rules.own(task)]
    names += (name for holder in rules.holders(first) for name in rules.passed_down(holder))
    others = list(dict.fromkeys(task for name in names for task in rules.targets(name) if task not in tasks))
    lines = [f"Depends on {listing(dict.fromkeys(names), most=20)}."] * bool(names)
    if waiting := plan.waiting_on(first):
        lines.append(f"Still waits on {listing(waiting, most=20)}.")
    others = others[-_MOST_DEPENDENCIES:]
    lines += [f"{task.ref} is blocked: {why}" for task in others for _, why in task_index(plan).reasons(task.node)]
    about = [*tasks, *ancestry(first)[1:], *others]
    for task in about:
        for entry, name in log_with_ids(plan.log, task):
            is_named = (name or task.title) in entry.text and is_named_in(entry.text, name, task.title)
            if is_named and (note := _note(plan, entry, about)):
                lines.append(": ".join(filter(None, [entry.timestamp, note])))
    lines += [item for item in _items(plan) if any(task.id and is_named_in(item, task.id, "") for task in about)]
    return "\n".join("- " + line.replace("\n", "\n  ") for line in dict.fromkeys(lines))


def _note(plan: Plan, entry: LogEntry, about: Sequence[Task]) -> str | None:
    """planctl's own wording repeats a task's title, which is left out; with no note, it says nothing new."""
    if not (found := re.fullmatch(_OUR_ENTRY, without_verdict(entry.text))):
        return entry.text
    verb, name, rest = found.groups()
    candidates = (*tasks_with_id(plan, name or ""), *about)
    task = next((task for task in candidates if task.title and words(rest).startswith(words(task.title))), None)
    if task is None:
        return entry.text
    said = words(rest)[len(words(task.title)) :]
    return None if re.fullmatch(r"(?: by [^(:;,]+)?", said) else f"{verb} {task.ref}{said}"


def _items(plan: Plan) -> Iterator[str]:
    for section in plan.sections:
        if re.match(_NOTES, section_key(section)) and section is not log_section(plan):
            text = with_lf("".join(node.text for node in section.node.children if node.kind in ("text", "gap")))
            yield from (item.strip() for item in re.findall(r"(?m)^[-*+] (.*(?:\n[ \t]+\S.*)*)", text))
