"""Loose plans that keep one task in each file, such as `tasks/TASK-002.md`, and depend on each other by those names."""

import re
from contextlib import suppress
from pathlib import Path

from planctl.dialects.markdown import MARKDOWN
from planctl.model.dependencies.readiness import Archived
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, tasks_with_id
from planctl.parsers.plan import parse_plan
from planctl.project.locations import markdown_in
from planctl.storage.reading import read_text


def in_other_task_files(plan: Plan) -> Archived:
    """Its dependencies that have a file in its folder, or in one beside that: finished, or yet to be."""
    path = plan.path
    if not (path and plan.dialect == MARKDOWN.name and any(_is_named_for(path, task.id) for task in plan.tasks)):
        return Archived()
    names = {name.lower() for task in plan.tasks for name in task.depends if not tasks_with_id(plan, name)}
    folders = [path.parent, *sorted((path.parent / "..").glob("*/"))] if names else []
    files = [file for folder in folders for file in markdown_in(folder)]
    homes = {name: home for name in names if (home := next((f for f in files if _is_named_for(f, name)), None))}
    finished = frozenset(name for name, home in homes.items() if _is_finished(home, name))
    return Archived(finished, to_come=frozenset(homes) - finished, where="unfinished, in its own file")


def _is_named_for(file: Path, name: str | None) -> bool:
    return bool(name and re.match(rf"(?i){re.escape(name)}(?:[-_ ]|$)", file.stem))


def _is_finished(file: Path, name: str) -> bool:
    with suppress(PlanError):
        tasks = tasks_with_id(parse_plan(read_text(file).text), name)
        return bool(tasks) and all(task.status.finished for task in tasks)
    return False
