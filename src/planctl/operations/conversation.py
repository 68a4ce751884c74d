"""What the MCP server remembers from one call to the next."""

import os
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.active import choice_if_any
from planctl.project.listing import use_plan
from planctl.project.locations import repository_root
from planctl.project.settings import from_folder


class Conversation:
    """Plans are kept by their paths from the server's folder, which hold in each worktree."""

    def __init__(self) -> None:
        self.owners: set[str] = set()  # the names that it has claimed under
        self._named: dict[bool, set[str]] = {True: set(), False: set()}  # by writes, and by reads
        self._chosen: str | None = None

    def note(self, folder: Path, file: str, is_write: bool) -> None:
        self._named[is_write].add(from_folder(folder, folder / file))

    def choose(self, folder: Path, file: str) -> None:
        """As `planctl use` does, so that the hooks and the command agree; outside git, for this server alone."""
        if repository_root(folder):
            use_plan(file, folder=folder)
        else:
            self._chosen = file

    def plan_for(self, folder: Path) -> str | None:
        """For a call that names none: where no plan is active, the only one that earlier calls have named."""
        named = [name for name in self._named[True] or self._named[False] if os.path.isfile(folder / name)]
        if self._chosen or len(named) != 1:
            return self._chosen
        try:
            choice_if_any(None, folder)
        except PlanError as error:
            return named[0] if error.code == "several_plans" else None
        return None
