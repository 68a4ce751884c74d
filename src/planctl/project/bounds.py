"""The files that a model may reach through planctl: those of one repository and its worktrees."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.git import git_folder, shared_folder
from planctl.project.inferring import plan_named
from planctl.project.settings import from_folder, settings_for
from planctl.project.worktrees import Worktrees
from planctl.storage.paths import anchored

_MARKDOWN = (".md", ".markdown")


class Bounds:
    """Outside a repository, the root is that of the settings, or else the folder itself."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._root = _real(settings_for(folder).root)

    @cached_property
    def _worktrees(self) -> list[Path]:
        with suppress(PlanError):  # without git, there is only this one
            return [other.path for other in Worktrees(self._root).others] if shared_folder(self._root) else []
        return []

    @cached_property
    def _git_folders(self) -> list[Path]:
        return [_real(folder) for folder in (git_folder(self._root), shared_folder(self._root)) if folder]

    def check(self, path: Path, is_write: bool) -> None:
        """Links are followed. git's own files may be read, and never written."""
        target = _real(path)
        if not is_write and (target.is_relative_to(self._root) or any(map(target.is_relative_to, self._git_folders))):
            return
        homes = [self._root] if target.is_relative_to(self._root) else self._worktrees
        home = next(filter(target.is_relative_to, homes), None)
        if home is None:
            how = "leads" if Path(os.path.abspath(anchored(path))) != target else "is"
            raise PlanError("outside", f"this path {how} outside the repository and its worktrees", path)
        if is_write and ".git" in (part.lower() for part in target.relative_to(home).parts):
            raise PlanError("outside", "this path is in git's own folder", path)

    def file_named(self, name: str) -> str:
        """A plan that is listed, by its name or path; or any Markdown file, even one that is yet to be written."""
        if "\0" in name:
            raise PlanError("usage", "`plan` holds a NUL character")
        path = self._folder / name
        self.check(path, is_write=False)
        is_markdown = path.suffix.lower() in _MARKDOWN
        if is_markdown and os.path.lexists(path):
            return name
        if not is_markdown:
            return from_folder(self._folder, plan_named(name, self._folder))
        # As `plans` lists it. It is not completed to a longer path, as it may be that of a new plan.
        return from_folder(self._folder, self._root / name) if os.path.lexists(self._root / name) else name


def _real(path: Path) -> Path:
    return Path(os.path.realpath(anchored(path)))
