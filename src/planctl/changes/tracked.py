"""The plans of a repository, as its commits and its working files have them."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from planctl.changes.change import TaskChange
from planctl.changes.comparison import Comparison
from planctl.changes.plan_sets import ChangedFile, PlanReader, Version, compare_files
from planctl.matching.same_task import SameTasks
from planctl.matching.wording import own_title, unformatted
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.project.active import plan_named, several_plans
from planctl.project.listing import listed_paths
from planctl.project.locations import StrPath
from planctl.project.repository import ON_DISK, Commit, FileChange, Repository
from planctl.project.settings import SETTINGS, from_folder, settings_from
from planctl.storage.confinement import check_allowed
from planctl.storage.encoding import decode
from planctl.storage.paths import anchored

SHORT_ID = 8


@contextmanager
def tracked_plans(folder: StrPath, path: StrPath | None, dialect: str | None) -> Iterator[TrackedPlans]:
    """In the repository that holds the file at `path`, or else the folder."""
    start = Path(folder)
    if path is not None:
        check_allowed(start / path, is_write=False)
        start = Path(os.path.normpath((start / path).parent))
    with Repository(start) as repository:
        yield TrackedPlans(repository, Path(folder), dialect)


class TrackedPlans:
    def __init__(self, repository: Repository, folder: Path, dialect: str | None) -> None:
        self.repository = repository
        self.reader = PlanReader(repository.root, dialect)
        self.warnings: list[str] = []
        self._folder = folder
        # Today's plans are plans in every revision: the active one, wherever it is, and the target of a link.
        self.listed = [name for path in listed_paths(repository.root) if (name := self._declare(path))]

    def _declare(self, path: Path) -> str | None:
        """The path from the root by which git knows the file, if it is inside the repository."""
        root = self.repository.root
        name = from_folder(Path(os.path.realpath(anchored(root))), Path(os.path.realpath(anchored(path))))
        if name.startswith("../"):
            return None
        self.reader.named[name] = name if self.reader.is_found(name) else from_folder(root, path)
        return name

    def named(self, path: StrPath | None, plan: str | None, files: Iterable[FileChange]) -> set[str] | None:
        """The plan that the caller named, by its path from the root. It may be gone, and be among these files."""
        if plan is not None:
            if path is not None:
                raise PlanError("usage", "name the plan once: with `file`, or with `plan`")
            try:
                path = os.path.relpath(plan_named(plan, self._folder), self._folder)
            except PlanError as error:
                if error.code == "no_plan" and (gone := self._gone_plans_named(plan, files)):
                    return gone
                raise
        if path is None:
            return None
        if name := self._declare(self._folder / path):
            return {name}
        raise PlanError("bad_value", "the file is outside the repository", self._folder / path)

    def _gone_plans_named(self, wanted: str, files: Iterable[FileChange]) -> set[str]:
        part = f"/{wanted.removesuffix('.md').strip('/')}/".casefold()
        paths = {file.path for file in files if part in f"/{file.path.removesuffix('.md')}/".casefold()}
        if len(found := set(filter(self.reader.is_plan, paths))) > 1:
            raise several_plans(f'"{wanted}" matches {len(found)} plans', sorted(found))
        return found

    def with_ignored(self, files: list[FileChange], only: Collection[str] | None) -> list[FileChange]:
        """The uncommitted changes, and a warning for each plan that git cannot see. One that was named is all new."""
        known = {file.path for file in files}
        ignored = [path for path in self.repository.ignored(only or self.listed) if path not in known]
        self.warnings += [f"git ignores {path}, so it has no earlier version to compare with" for path in ignored]
        return files + [FileChange(path, None, ON_DISK) for path in ignored if only]

    def version(self, path: str, blob: str | None, side: str | None) -> Version | None:
        if blob is None:
            return None
        key, side = (path, "") if blob == ON_DISK else (blob, side or "")
        return Version(path, key, lambda: decode(self.repository.read(path, blob), None).text, side)

    def plan_at(self, commit: str | None, path: str) -> Plan:
        """Empty if it has no such file."""
        blob = commit and self.repository.id_of(f"{commit}:{path}")
        return self.reader.plan(self.version(path, blob, commit and commit[:SHORT_ID]), path)

    def working_plan(self, path: str) -> Plan:
        return self.reader.plan(self.version(path, ON_DISK, None), path)

    def compare(
        self, files: Sequence[FileChange], old: str | None, new: str, only: Collection[str] | None = None
    ) -> list[Comparison]:
        """`old` and `new` name the sides, for messages."""
        for path, blob, _ in files:
            if blob and os.path.basename(path) == SETTINGS:
                with suppress(PlanError):  # today's settings are the ones that must be sound
                    text = decode(self.repository.blob(blob), None).text
                    self.reader.former_settings.append(settings_from(text, self.repository.root, path))
        if only is not None and not any(file.path in only for file in files):
            return []
        changed = [
            ChangedFile(path, self.version(path, before, old), self.version(path, after, new))
            for path, before, after in files
            if before != after
        ]
        return compare_files(self.reader, changed, only)

    def made_by(self, commit: Commit, only: Collection[str] | None = None) -> list[Comparison]:
        """What the commit itself changed. Its trailer is the reason, where the log gives none."""
        sides = [
            self.compare(files, parent and parent[:SHORT_ID], commit.id[:SHORT_ID], only)
            for parent, files in commit.files.items()
        ]
        if len(sides) > 1:
            self._keep_own_changes(commit, sides)
        found = [comparison for side in sides for comparison in side]
        for change in (change for comparison in found for change in comparison.changes):
            change.reason = change.reason or commit.reason
        return found

    def _keep_own_changes(self, merge: Commit, sides: Sequence[Sequence[Comparison]]) -> None:
        """A merge made what none of its parents has, and lost any task that one of them added and it lacks."""
        seen = [{_identity(change) for comparison in side for change in comparison.changes} for side in sides]
        kept: set[Hashable] = set()
        for side in sides:
            for comparison in side:
                own = []
                lost = self._lost_in(merge, comparison)
                for change in comparison.changes:
                    key = kind, task = _identity(change)
                    is_new = all(key in other or (kind != "removed" and ("added", task) in other) for other in seen)
                    if key not in kept and (is_new or change.old_task in lost):
                        own.append(change)
                comparison.changes = own
                kept.update(map(_identity, own))

    def _lost_in(self, merge: Commit, comparison: Comparison) -> set[object]:
        removed = [change.old_task for change in comparison.changes if change.kind == "removed"]
        parents = list(filter(None, merge.files))
        if not (removed and comparison.old_path and (base := self.repository.merge_base(*parents[:2]))):
            return set()
        inherited = SameTasks(self.plan_at(base, comparison.old_path), comparison.old).back
        return {task for task in removed if task not in inherited}


def _identity(change: TaskChange) -> tuple[str, Hashable]:
    """What one change has in common as seen from each parent of a merge."""
    if change.new_task or not change.old_task:
        return change.kind, (change.path, change.line)
    return change.kind, (change.path, unformatted(own_title(change.old_task)))
