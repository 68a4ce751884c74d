"""The files that belong with a plan: the rest of its spec, and a file that a task has to itself."""

import re
from functools import cached_property
from pathlib import Path

from planctl.model.plan.plan import Plan, dialect_of, origin_of
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import number_key

# `01-02-PLAN.md` and `01-02-oak-boards-PLAN.md` are the task 01-02's.
_TASK_FILE = r"(\d+[A-Za-z]?(?:[.-]\d+[a-z]?)+)(?:-.*)?-PLAN\.md"


class SpecFiles:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._dialect = plan, dialect_of(plan)
        self._folder = plan.path.parent if plan.path else None

    def of_task(self, task: Task) -> Path | None:
        """Each milestone may number its tasks afresh, so an archived file is only ever a completed task's."""
        if not task.id:
            return None
        for files in self._task_files[: None if task.status is Status.COMPLETED else 1]:
            if found := files.get(number_key(task.id)):
                return found[0] if len(found) == 1 else self._named_by(task, found)
        return None

    def of_plan(self) -> list[Path]:
        """Those that the dialect names, or else all in the folder that is named for the plan. The nearest first."""
        if self._folder is None:
            return []
        has_own_folder = origin_of(self._plan).feature == self._folder.absolute().name
        globs = self._dialect.spec_files or ("*", "*/*", "*/*/*") * has_own_folder
        found = (path for glob in globs for path in sorted(self._folder.glob(glob)) if path.is_file())
        return [path for path in found if path != self._plan.path and not path.name.startswith(".")]

    @cached_property
    def _task_files(self) -> list[dict[str, list[Path]]]:
        """For each of the dialect's places, the files by their task's id."""
        places: list[dict[str, list[Path]]] = []
        for glob in self._dialect.task_files:
            places.append({})
            for path in sorted(self._folder.glob(glob)) if self._folder else ():
                if (name := re.fullmatch(_TASK_FILE, path.name)) and path.is_file():
                    places[-1].setdefault(number_key(name[1]), []).append(path)
        return places

    @staticmethod
    def _named_by(task: Task, files: list[Path]) -> Path | None:
        named = [path for path in files if path.name in task.node.text]
        return named[0] if len(named) == 1 else None
