"""Restrict the paths that an agent may use to one repository and its worktrees."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.active import plan_named, several_plans
from planctl.project.git import git_folder, shared_folder
from planctl.project.locations import repository_root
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

    def checkout_for(self, name: str | None) -> tuple[Path, str | None]:
        """The folder to work in, and what to name there. An absolute path leads into the worktree that has it.

        The path of the folder itself names no plan.
        """
        if not name or "\0" in name or not os.path.isabs(name):
            return self._folder, name
        path, folder = _real(Path(name)), self._folder
        root = repository_root(path if os.path.isdir(path) else path.parent)
        if root and root != self._root and root in self._worktrees:
            like = root / _real(folder).relative_to(self._root)
            folder = like if os.path.isdir(like) else root
        return folder, None if path == _real(folder) else name

    def file_named(self, name: str, may_be_a_name: bool) -> str:
        """A plan that is listed, by its name or path; or any Markdown file, even one that is yet to be written."""
        if "\0" in name:
            raise PlanError("usage", "`plan` holds a NUL character")
        path = self._folder / name
        self.check(path, is_write=False)
        if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
            raise PlanError("read_failed", "not a regular file", path)  # reading a pipe would never end
        if path.suffix.lower() not in _MARKDOWN:
            if not may_be_a_name:
                raise PlanError("usage", "`plan` must be the path of a Markdown file, such as WORK.md")
            return from_folder(self._folder, plan_named(name, self._folder))
        # `plans` lists paths from the root. One is not completed to a longer path, as it may be that of a new plan.
        listed = self._root / name
        if name.startswith(("./", "../")) or not os.path.lexists(listed) or _real(listed) == _real(path):
            return name
        if os.path.lexists(path):
            raise several_plans(f'"{name}" matches 2 files', [from_folder(self._folder, listed), f"./{name}"])
        return from_folder(self._folder, listed)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(anchored(path)))
