"""Every plan in a repository, with where it stands; and choosing the active one."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from planctl.dialects import dialect_at, is_archived
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, tally
from planctl.model.plan.task import Task
from planctl.model.plan.worktree_claims import Siblings
from planctl.model.status import Counts
from planctl.project.active import choice_if_any, name_of, plan_named, project_at, rivals, stated_plan
from planctl.project.discovery import plan_files, read_plan
from planctl.project.locations import StrPath, repository_root
from planctl.project.origins import origin_at
from planctl.project.pointers import every_hint
from planctl.project.saved_choice import Chosen, choice_file, choices_text, read_choices
from planctl.project.settings import Settings, from_folder, settings_for
from planctl.project.sharing import Shared
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.paths import anchored


class FoundPlan(NamedTuple):
    """`path` is from the current folder, and `path_from_root` as it is listed. With an `error`, there is no `plan`."""

    path: Path
    path_from_root: str
    name: str
    dialect: str
    active: bool
    archived: bool
    plan: Plan | None
    error: PlanError | None

    @property
    def counts(self) -> Counts | None:
        return self.plan.counts if self.plan else None

    @property
    def complete(self) -> bool:
        return bool(self.plan and self.plan.complete)

    @property
    def next(self) -> Task | None:
        return self.plan.next_task if self.plan else None

    def to_dict(self) -> dict[str, Any]:
        """As `planctl plans --json` prints it."""
        task = self.next
        return {
            "path": self.path_from_root,
            "name": self.name,
            "dialect": self.dialect,
            "counts": tally(self.plan) if self.plan else None,
            "complete": self.complete,
            "next": task.to_dict() if task else None,
            "active": self.active,
            "archived": self.archived,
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
    return [row._replace(active=row.path_from_root == chosen) for row in rows]


def listed_paths(start: Path) -> list[Path]:
    settings = settings_for(start)
    return [settings.root / name for name in _names(settings, start, False)]


def is_a_plan(path: Path, start: Path) -> bool:
    """Whether a dialect's paths or the settings cover this file, or it is the active plan; and it is not archived."""
    with suppress(PlanError, OSError):  # a choice that is gone, or settings that cannot be read
        if any(path.samefile(stated_plan(None, folder) or ".") for folder in (start, path.parent)):
            return True
    whole = Path(os.path.abspath(anchored(path)))
    settings = settings_for(whole.parent)
    name = from_folder(settings.root, whole)
    is_covered = dialect_at(whole.as_posix()) or settings.dialect_for(whole) or Path(settings.plan or "") == Path(name)
    return bool(is_covered) and not is_archived(from_folder(repository_root(whole.parent) or start, whole))


def _names(settings: Settings, start: StrPath | None, archived: bool) -> list[str]:
    """The active plan is one, wherever it is."""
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
    with writing(options) as workspace:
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
