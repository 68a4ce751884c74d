"""TaskInfo, the result of `Plan.show`: a task with its dependencies, subtasks and log entries."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from planctl.model.dependencies.readiness import Readiness
from planctl.model.plan.log import LogEntry, log_with_ids
from planctl.model.plan.task import Task
from planctl.model.vocabulary import TASK_WORD


class TaskInfo(NamedTuple):
    """`waiting_on` holds a name as it is written, where that names no open task."""

    task: Task
    waiting_on: list[str]
    blocks: list[str]
    subtasks: list[str]
    log: list[LogEntry]

    def to_dict(self) -> dict[str, Any]:
        related = {"waiting_on": self.waiting_on, "blocks": self.blocks, "subtasks": self.subtasks}
        return {**self.task.to_dict(), **related, "log": [e.to_dict() for e in self.log], "text": self.task.node.text}


def task_info(found: Task, rules: Readiness, entries: Sequence[LogEntry]) -> TaskInfo:
    tasks = rules.task_index.tasks
    names = {name for other in tasks if not other.status.finished for name in rules.waiting_on(other)}
    own = {name for name in names if found in rules.targets(name) and not found.status.finished}
    blocks = [t.ref for t in tasks if not t.status.finished and own.intersection(rules.waiting_on(t))]
    waiting_on = [
        ref
        for name in rules.waiting_on(found)
        for ref in [t.ref for t in rules.targets(name) if not t.status.finished] or [name]
    ]
    if stage := rules.stage_ahead(found):
        waiting_on += [other.ref for other in stage.tasks] or [stage.title]
    subtasks = [subtask.ref for subtask in rules.task_index.subtasks.get(found, ())]
    log = [entry for entry, name in log_with_ids(entries, found) if is_named_in(entry.text, name, found.title)]
    return TaskInfo(found, list(dict.fromkeys(waiting_on)), blocks, subtasks, log)


def is_named_in(text: str, task_id: str | None, title: str) -> bool:
    """`1.10` and `1.1.2` do not name 1.1, and a bare `3` names nothing."""
    name = re.escape(task_id or title)
    word = rf"{TASK_WORD}\s*" if task_id and task_id.isdecimal() else ""
    return bool(name and re.search(rf"(?<![\w.]){word}{name}(?!\w|\.\d)", text))
