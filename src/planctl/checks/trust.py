"""The checks that a person has trusted, and how today's differ from them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from planctl.checks.finding import Checks, is_criterion
from planctl.matching.same_task import pair_by_title, pair_tasks
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.text import as_code, listing
from planctl.parsers.plan import parse_as
from planctl.project.settings import from_folder
from planctl.project.trust_file import find_trust_file, new_trust_file
from planctl.storage import atomic
from planctl.storage.lock import DEFAULT_TIMEOUT, locked

_ADVICE = "a person can read today's checks with `planctl verify --list`, and accept them with `planctl verify --trust`"


class Trust:
    """What was recorded for one plan.

    The file has its own path, each project's check, and each trusted plan's text and checks, by their tasks' lines.
    """

    def __init__(self, checks: Checks, file: Path, root: Path) -> None:
        assert checks.plan.path
        self._checks, self._root = checks, root
        self._name = _name(root, checks.plan.path)
        self._record = _read(file)

    def trusted(self, task: Task) -> list[str]:
        """Its checks as they were recorded. These may be run unasked, whatever the plan says now."""
        entry, former = self._plan_entry
        own = entry["tasks"].get(str(former[task].line), []) if task in former else []
        return list(dict.fromkeys([*own, *(() if is_criterion(task) else (*entry["shared"], *self._of_project))]))

    def difference(self, task: Task) -> str | None:
        """In words; None if its checks are the trusted ones."""
        now, before = self._checks.of_task(task), self.trusted(task)
        new, gone = ([as_code(c) for c in one if c not in other] for one, other in ((now, before), (before, now)))
        parts = [
            f"{listing(found)} {'is' if len(found) == 1 else 'are'} {word}"
            for found, word in ((new, "new"), (gone, "gone"))
            if found
        ]
        return ", and ".join(parts) or None

    def check(self, task: Task) -> None:
        if difference := self.difference(task):
            message = f"the checks of {task.ref} are not those that were trusted ({difference}), so nothing was run"
            raise PlanError("untrusted", f"{message}; {_ADVICE}", self._checks.plan.path, task.line)

    @cached_property
    def _of_project(self) -> list[str]:
        """Its own, or else those of the nearest project above it."""
        folder, projects = PurePosixPath(_name(self._root, self._checks.root)), self._record["projects"]
        return next((projects[str(above)] for above in (folder, *folder.parents) if str(above) in projects), [])

    @cached_property
    def _plan_entry(self) -> tuple[dict[str, Any], dict[Task, Task]]:
        """The plan's record, and what each of its tasks was then."""
        plan, plans = self._checks.plan, self._record["plans"]
        for name in [self._name] if self._name in plans else plans:
            if name == self._name or not os.path.exists(self._root / name):
                old = parse_as(plans[name]["text"], plans[name]["dialect"])
                if name == self._name or _is_renamed(old, plan):
                    return plans[name], {new: was for was, new in pair_tasks(old, plan).items()}
        return {"shared": [], "tasks": {}}, {}


def trust_of(checks: Checks) -> Trust | None:
    """None if the gate is off."""
    found = find_trust_file(checks.plan.path.parent) if checks.plan.path else None
    return Trust(checks, *found) if found else None


def record_trust(checks: Checks) -> None:
    """Turn the gate on. What was trusted for other plans stays."""
    plan = checks.plan
    if plan.path is None:
        raise PlanError("usage", "only the checks of a file on disk can be trusted")
    file, root = find_trust_file(plan.path.parent) or new_trust_file(checks.root)
    if file is None:
        raise PlanError("write_failed", "there is no git folder and no private cache folder to record the checks in")
    tasks = {str(task.line): own for task in (*plan.tasks, *plan.criteria) if (own := checks.own(task))}
    entry = {"dialect": plan.dialect, "shared": checks.of_plan, "tasks": tasks, "text": plan.text}
    with _changing(file):
        try:
            record = _read(file)
        except PlanError:  # there is none yet, or it trusts nothing
            record = {"path": os.path.realpath(file), "projects": {}, "plans": {}}
        record["projects"][_name(root, checks.root)] = checks.of_project
        record["plans"][_name(root, plan.path)] = entry
        atomic.replace(file, json.dumps(record, indent=1).encode())


def remove_trust(start: Path) -> bool:
    """Turn the gate off. Returns whether it was on."""
    if found := find_trust_file(start):
        with _changing(found[0]):
            found[0].unlink(missing_ok=True)
    return bool(found)


def _is_renamed(old: Plan, new: Plan) -> bool:
    return 2 * len(pair_by_title(old.tasks, new.tasks)) > len(old.tasks)


def _name(root: Path, path: Path) -> str:
    """The same in each worktree, and through any link within it."""
    real = from_folder(Path(os.path.realpath(root)), Path(os.path.realpath(path)))
    return from_folder(root, path) if real.startswith("../") else real


def _read(file: Path) -> dict[str, Any]:
    """A record that cannot be read, or that came with a copy of the folder, trusts nothing and leaves the gate on."""
    problem = "cannot be read"
    try:
        record: dict[str, Any] = json.loads(file.read_bytes())
        entries = record["plans"].values()
        lists = [*record["projects"].values(), *(one for e in entries for one in (e["shared"], *e["tasks"].values()))]
        texts = [*(e[key] for e in entries for key in ("text", "dialect")), *(text for one in lists for text in one)]
        if record["path"] != os.path.realpath(file):
            problem = "was made before this folder was copied or moved"
        elif all(isinstance(one, list) for one in lists) and all(isinstance(text, str) for text in texts):
            return record
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise PlanError("untrusted", f"the record of trusted checks {problem}, so nothing was run; {_ADVICE}", file)


@contextmanager
def _changing(file: Path) -> Iterator[None]:
    try:
        file.parent.mkdir(exist_ok=True)
        with locked(file.parent.resolve(), DEFAULT_TIMEOUT):
            yield
    except OSError as error:
        raise PlanError("write_failed", f"cannot write it: {error.strerror}", file) from None
