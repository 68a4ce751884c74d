"""One task, with all that the plan says of it."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from planctl.model.plan.log import LogEntry
from planctl.model.plan.plan import Plan, readiness, task_index
from planctl.model.plan.renumberings import log_with_ids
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


def task_info(plan: Plan, found: Task) -> TaskInfo:
    rules = readiness(plan)
    names = {name for other in plan.tasks if not other.status.finished for name in plan.waiting_on(other)}
    own = {name for name in names if found in rules.targets(name) and not found.status.finished}
    blocks = [t.ref for t in plan.tasks if not t.status.finished and own.intersection(plan.waiting_on(t))]
    waiting_on = [
        ref
        for name in plan.waiting_on(found)
        for ref in [t.ref for t in rules.targets(name) if not t.status.finished] or [name]
    ]
    if stage := rules.stage_ahead(found):
        waiting_on += [other.ref for other in stage.tasks] or [stage.title]
    subtasks = [subtask.ref for subtask in task_index(plan).subtasks.get(found, ())]
    log = [entry for entry, name in log_with_ids(plan, found) if _names(entry.text, name, found.title)]
    return TaskInfo(found, list(dict.fromkeys(waiting_on)), blocks, subtasks, log)


def _names(text: str, task_id: str | None, title: str) -> bool:
    """`1.10` and `1.1.2` do not name 1.1, and a bare `3` names nothing."""
    name = re.escape(task_id or title)
    word = rf"{TASK_WORD}\s*" if task_id and task_id.isdecimal() else ""
    return bool(name and re.search(rf"(?<![\w.]){word}{name}(?!\w|\.\d)", text))
