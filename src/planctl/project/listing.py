"""Every plan in a repository, with where it stands; and choosing the active one."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from planctl.dialects import is_archived
from planctl.model.errors import PlanError
from planctl.model.extended_tuple import ExtendedTuple
from planctl.model.plan.plan import Plan, is_doubtful, tally
from planctl.model.plan.task import Task
from planctl.model.plan.worktree_claims import Siblings
from planctl.model.status import Counts
from planctl.project.active import choice_if_any, name_of, plan_named, project_at, rivals, stated_plan
from planctl.project.discovery import (
    is_listed,
    is_unfinished,
    plan_files,
    read_plan,
    turns_out_a_plan,
)
from planctl.project.git_root import has_git
from planctl.project.last_changes import LastChanges
from planctl.project.locations import StrPath
from planctl.project.origins import origin_at
from planctl.project.pointers import every_hint
from planctl.project.recognition import has_primary_work, has_work, is_secondary, may_be_a_plan
from planctl.project.saved_choice import Chosen, choice_file, choices_text, read_choices
from planctl.project.settings import SETTINGS, Settings, from_folder, is_inside, settings_for
from planctl.project.sharing import Shared
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.paths import anchored


class _Row(NamedTuple):
    path: Path
    path_from_root: str
    name: str
    dialect: str
    active: bool
    archived: bool
    plan: Plan | None
    error: PlanError | None


class FoundPlan(ExtendedTuple, _Row):
    """`path` is from the current folder, and `path_from_root` as it is listed. With an `error`, there is no `plan`."""

    _last_changes: LastChanges | None = None

    @property
    def changed(self) -> datetime | None:
        """The time of its last commit, or of the file if that is newer work."""
        return self._last_changes.of(self.path_from_root) if self._last_changes else None

    @property
    def counts(self) -> Counts | None:
        return self.plan.counts if self.plan else None

    @property
    def complete(self) -> bool:
        return bool(self.plan and self.plan.complete)

    @property
    def is_open(self) -> bool:
        """Whether it has work that is unfinished, or cannot be read."""
        return is_unfinished(self.plan) or bool(self.plan and is_doubtful(self.plan))

    @property
    def next(self) -> Task | None:
        return self.plan.next_task if self.plan else None

    def to_dict(self) -> dict[str, Any]:
        """As `planctl plans --json` prints it."""
        task, changed = self.next, self.changed
        return {
            "path": self.path_from_root,
            "name": self.name,
            "dialect": self.dialect,
            "counts": tally(self.plan) if self.plan else None,
            "complete": self.complete,
            "next": task.to_dict() if task else None,
            "active": self.active,
            "archived": self.archived,
            "changed": changed.isoformat() if changed else None,
        } | ({"error": self.error.code, "message": str(self.error)} if self.error else {})


def find_plans(start: StrPath | None = None, *, all: bool = False, local: bool = False) -> list[FoundPlan]:
    """The plans in the repository that holds `start`, in the order of their paths. `all` adds the archived ones."""
    if not os.path.isdir(anchored(Path(start or ""))):
        raise PlanError("no_file", "no such folder", Path(start or ""))
    settings = settings_for(Path(start or ""))
    known: dict[Path, Any] = {}
    names, active = _names(settings, start, all), None
    rows = [_row(settings, name, None if local else Shared(settings.root / name, known=known)) for name in names]
    with suppress(PlanError):  # there are several
        active = choice_if_any(None, start, {row.path_from_root: row.plan for row in rows if not row.archived})
    chosen = from_folder(settings.root, active.path) if active else None
    rows = [row for row in rows if row.path_from_root == chosen or is_listed(settings, row.path_from_root, row.plan)]
    changes = LastChanges(settings.root, [row.path_from_root for row in rows])
    return [row._replace(active=row.path_from_root == chosen, _last_changes=changes) for row in rows]


def listed_paths(start: Path) -> list[Path]:
    settings = settings_for(start)
    names, stated = _names(settings, start, False), None
    with suppress(PlanError):  # a choice that is gone
        stated = (path := stated_plan(None, start)) and from_folder(settings.root, path)
    return [settings.root / name for name in names if name == stated or turns_out_a_plan(settings, name)]


def is_a_plan(path: Path, start: Path) -> bool:
    """Whether `plans` would list this file, even if git ignores it; and it is not archived."""
    if _is_stated(path, start):
        return True
    whole = Path(os.path.abspath(anchored(path)))
    settings = settings_for(whole.parent)
    if not (has_git(settings.root) or os.path.exists(settings.root / SETTINGS)):  # there is no sure root
        settings = Settings(start if is_inside(whole, start) else Path(whole.anchor))
    name = from_folder(settings.root, whole)
    if is_archived(name) or not may_be_a_plan(name, settings):
        return False
    return turns_out_a_plan(settings, name)


def is_primary(row: FoundPlan, start: Path) -> bool:
    """Whether neither its path nor the form of its tasks makes it secondary."""
    if is_secondary(settings_for(start), row.path_from_root) and not _is_stated(row.path, start):
        return False
    return has_primary_work(row.plan) or not has_work(row.plan)


def _is_stated(path: Path, start: Path) -> bool:
    with suppress(PlanError, OSError):  # a choice that is gone, or settings that cannot be read
        return any(path.samefile(stated_plan(None, folder) or ".") for folder in (start, path.parent))
    return False


def _names(settings: Settings, start: StrPath | None, archived: bool) -> list[str]:
    """Those that may be plans. The active plan is one, wherever it is."""
    project, active = None, None
    with suppress(PlanError):  # a choice that is gone
        project = project_at(start)[1]
        active = stated_plan(None, start) or _pointed_at(settings, project)
    names = plan_files(settings, archived, project)
    return sorted({*names, from_folder(settings.root, active)}) if active and os.path.isfile(active) else names


def _pointed_at(settings: Settings, project: Path) -> Path | None:
    return next((hint.path for hint in every_hint(project, settings.root, project) if hint.path), None)


def _row(settings: Settings, name: str, siblings: Siblings | None) -> FoundPlan:
    path, plan, problem = settings.root / name, None, None
    try:
        plan = read_plan(settings, name, siblings)
    except PlanError as error:
        problem = error
    dialect = plan.dialect if plan else origin_at(path, None, settings).dialect.name
    return FoundPlan(path, name, name_of(plan, name), dialect, False, is_archived(name), plan, problem)


def use_plan(plan: StrPath | None, **options: Unpack[WriteOptions]) -> Path | None:
    """Make a plan, given by name or path, the active one of this worktree. None clears the choice."""
    with writing(options, can_undo=False) as workspace:
        root = settings_for(workspace.folder).root
        if not (choice := choice_file(root)):
            raise PlanError("usage", "the choice is kept by git, and this is no repository; set PLANCTL_FILE instead")
        file = workspace.files.open(choice, raw=True)
        if plan is None:
            workspace.files.remove(file)
            return None
        path = (
            workspace.folder / plan
            if os.path.isfile(workspace.folder / plan)
            else plan_named(str(plan), workspace.folder)
        )
        if (name := from_folder(root, path)).startswith("../"):
            raise PlanError("bad_value", "the file is outside the repository", path)
        project = project_at(workspace.folder)[1]
        overridden = [hint.path for hint in rivals(every_hint(project, root, path), root, path) if hint.path]
        new = Chosen(from_folder(root, project), name, tuple(from_folder(root, other) for other in overridden))
        workspace.files.write(file, choices_text(new, read_choices(root)))
        return path
