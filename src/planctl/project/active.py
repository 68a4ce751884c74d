"""The plan that a command works on when none is named: the nearest project's, by that family's own order."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from planctl.dialects import dialect_at
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.project.chosen import read_choices
from planctl.project.discovery import left_in_main_checkout, nearest_project
from planctl.project.locations import PLANS, StrPath, archive_folder, find_file, search_folders
from planctl.project.pointers import Hint, every_hint, variable_hints
from planctl.project.settings import Settings, from_folder, is_inside, settings_for

if TYPE_CHECKING:
    from planctl.model.plan.plan import Plan


class Choice(NamedTuple):
    """`doubts` say why another plan may be meant. With `is_one_of_several`, others were seen on the way."""

    path: Path
    doubts: tuple[str, ...] = ()
    is_one_of_several: bool = False

    def doubting(self, reasons: Iterable[str]) -> Choice:
        return self._replace(doubts=(*self.doubts, *reasons))

    @property
    def warnings(self) -> list[Diagnostic]:
        if not self.doubts:
            return []
        message = (
            f"{self.path.as_posix()} may not be the plan that is meant, as {listing(self.doubts, most=3)};"
            " name the plan, or choose it with `planctl use NAME`"
        )
        return [Diagnostic("doubtful-plan", message, 0)]


def plan_path(path: StrPath | None, start: StrPath | None = None) -> Path:
    """`path`, or else the active plan."""
    return choose_plan(path, start).path


def plan_if_any(path: StrPath | None, start: StrPath | None) -> Path | None:
    choice = choice_if_any(path, start)
    return choice.path if choice else None


def stated_plan(path: StrPath | None, start: StrPath | None) -> Path | None:
    """By `path`, PLANCTL_FILE, `planctl use`, the settings, or one of devloop's paths. It need not exist yet."""
    choice = _named(path, start) or _stated(*project_at(start), Path(start or ""))
    return choice.path if choice else None


def choose_plan(path: StrPath | None, start: StrPath | None = None) -> Choice:
    if choice := choice_if_any(path, start):
        return choice
    settings, project = project_at(start)
    if left := left_in_main_checkout(settings.root, project):
        raise PlanError("no_plan", f"no plan found here; {left}; name it with `file`")
    where = "" if project == settings.root else f" in the project {from_folder(settings.root, project)}"
    message = (
        f"no plan found{where} at {', '.join(PLANS)}, or at another family's path;"
        " start one with `planctl init NAME`, or name one with `file`"
    )
    raise PlanError("no_plan", message)


def choice_if_any(
    path: StrPath | None, start: StrPath | None, listed: Mapping[str, Plan | None] | None = None
) -> Choice | None:
    """Raises `several_plans` sooner than guess. `listed` has the plans that are read already."""
    if named := _named(path, start):
        return named
    settings, project = project_at(start)
    choice = _stated(settings, project, Path(start or ""))
    if choice is None:
        from planctl.project.inferring import inferred_plan

        choice = inferred_plan(settings, project, Path(start or ""), listed)
    if choice is None:
        return None
    name, home = from_folder(settings.root, choice.path), from_folder(settings.root, project)
    choices = read_choices(settings.root)
    if choices and choices[0].plan != name and not any(chosen.applies_in(home) for chosen in choices):
        return choice.doubting([f"`planctl use` chose {choices[0].plan}, outside this project"])
    return choice


def project_at(start: StrPath | None) -> tuple[Settings, Path]:
    """The nearest project's settings, and its folder."""
    settings = settings_for(folder := Path(start or ""))
    project = nearest_project(folder, settings)
    return (settings if is_inside(folder, project) else settings_for(project)), project


def no_plan_yet(path: Path) -> PlanError:
    """Another feature's tasks are not meant."""
    if _is_archived(path):
        message = "this plan is archived; bring it back with `planctl archive restore`, or name another with `plan`"
        return PlanError("no_plan", message, path)
    return PlanError("no_plan", "the active feature has no plan yet; name another with `plan`", path)


def _is_archived(plan: Path) -> bool:
    from planctl.project.archives import archived_whole

    return any(from_folder(plan, other) == "." for other in archived_whole([archive_folder(plan)]))


def rivals(hints: Iterable[Hint], root: Path, plan: Path) -> list[Hint]:
    """The hints that name another plan, where none from the same source names this one."""
    name, named = from_folder(root, plan), [(hint, from_folder(root, hint.path)) for hint in hints if hint.path]
    agreeing = {hint.source for hint, other in named if other == name}
    return [hint for hint, _ in named if hint.source not in agreeing]


def _named(path: StrPath | None, start: StrPath | None) -> Choice | None:
    if path is not None:
        return Choice(Path(start or "", path))
    name = os.environ.get("PLANCTL_FILE")
    return Choice(find_file([name], start) or Path(start or "", name)) if name else None


def _stated(settings: Settings, project: Path, start: Path) -> Choice | None:
    root, home = settings.root, from_folder(settings.root, project)
    if chosen := next((chosen for chosen in read_choices(root) if chosen.applies_in(home)), None):
        if not os.path.isfile(path := root / chosen.plan):
            where = "is archived" if _is_archived(path) else "is not in this worktree"
            message = f"the chosen plan, {chosen.plan}, {where}; run `planctl use NAME` or `planctl use --clear`"
            raise PlanError("no_plan", message)
        others = rivals(every_hint(project, root, path), root, path)
        newer = [hint for hint in others if hint.path and from_folder(root, hint.path) not in chosen.overridden]
        return Choice(path, tuple(f"`planctl use` chose it, but {hint}" for hint in newer))
    default = _default(settings, project, start)
    if default is None:
        return None
    # Another family's file is often left over; its variable is not.
    dialect = dialect_at(from_folder(root, default))
    pointer = dialect.pointer if dialect else None
    hints = every_hint(project, root, default) if pointer else variable_hints(project, root)
    others = rivals((hint for hint in hints if hint.is_variable or hint.pointer is pointer), root, default)
    return Choice(default, tuple(map(str, others)))


def _default(settings: Settings, project: Path, start: Path) -> Path | None:
    """The plan in the project's settings, or else devloop's."""
    if settings.plan and is_inside(settings.root / settings.plan, project):
        return settings.root / settings.plan
    folders = [folder for folder in search_folders(start) if is_inside(folder, project)] or [project]
    return next((folder / name for folder in folders for name in PLANS if os.path.isfile(folder / name)), None)
