"""Comparing two sets of files: which are plans, which were renamed or archived, and where their tasks went."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planctl.changes.change import Diff, TaskChange
from planctl.changes.comparison import Comparison
from planctl.dialects import is_archived, may_be_notes
from planctl.matching.files import likely_renames
from planctl.matching.same_task import pair_by_title
from planctl.matching.wording import own_title, unformatted
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Origin, Plan, dialect_of, task_index
from planctl.model.plan.task_index import Reader
from planctl.parsers.plan import parse_plan
from planctl.project.locations import StrPath
from planctl.project.origins import origin_at
from planctl.project.recognition import dialect_by_path, is_plan
from planctl.project.settings import Settings, settings_for

_MOST_CHARS_KEPT = 4_000_000


class Version(NamedTuple):
    """A file as one side has it. Two with one `key` have the same text. `side` is for messages."""

    path: str
    key: Hashable
    read: Callable[[], str]
    side: str = ""


class ChangedFile(NamedTuple):
    path: str
    old: Version | None
    new: Version | None


class PlanReader:
    """Knows which paths are plans, and by which dialect. It parses each version once."""

    def __init__(self, root: Path, dialect: str | None = None, fallback: Settings | None = None) -> None:
        """`fallback` stands in for settings that cannot be read."""
        self.root = root
        self._fallback = fallback
        self.named: dict[str, str] = {}  # files that are plans whatever their paths, each with the path to read it by
        self.former_settings: list[Settings] = []  # a plan on either side is covered
        self._dialect = dialect
        self._settings: dict[str, Settings] = {}
        self._origins: dict[str, Origin] = {}
        self._readers: dict[str, Reader] = {}
        self._plans: dict[Hashable, Plan] = {}
        self._chars = 0

    def is_plan(self, path: str) -> bool:
        return path in self.named or self.is_found(path)

    def is_found(self, path: str) -> bool:
        """Whether it is a plan without being named."""
        return self._settings_covering(path) is not None

    def holds_a_plan(self, path: str, version: Plan) -> bool:
        """Whether the file is a plan with this text too, as a loose one is only while it has a task."""
        settings = self._settings_covering(path)
        return path in self.named or (settings is not None and is_plan(path, version, settings))

    def _settings_covering(self, path: str) -> Settings | None:
        every = [self._settings_in(os.path.dirname(path) if path.endswith(".md") else ""), *self.former_settings]
        return next((settings for settings in every if dialect_by_path(path, settings)), None)

    def _settings_in(self, folder: str) -> Settings:
        if folder not in self._settings:
            try:
                self._settings[folder] = settings_for(self.root / folder)
            except PlanError:
                if self._fallback is None:
                    raise
                self._settings[folder] = self._fallback
        return self._settings[folder]

    def plan(self, version: Version | None, like: str) -> Plan:
        """Read as the file at `like` is. With no version, it is empty."""
        if like not in self._origins:
            path = self.named.get(like, like)
            self._origins[like] = origin_at(self.root / path, self._dialect, self._settings_covering(path))
        origin = self._origins[like]
        if version is None:
            return parse_plan("", origin)
        key = version.key, origin.dialect.name, origin.dialect.optional_headings
        plan = self._plans.pop(key, None) or self._parse(version, origin)
        self._plans[key] = plan
        while self._chars > _MOST_CHARS_KEPT and len(self._plans) > 4:
            self._chars -= len(self._plans.pop(next(iter(self._plans))).text)
        return plan

    def _parse(self, version: Version, origin: Origin) -> Plan:
        dialect = origin.dialect
        try:
            # The versions share a reader, which remembers each task's line. Its rules must not depend on the text.
            plan = parse_plan(
                version.read(), origin, (), None if dialect.otherwise else self._readers.get(dialect.name)
            )
        except PlanError as error:
            error.path = Path(f"{version.side}:{version.path}") if version.side else self.root / version.path
            raise
        self._readers[dialect.name] = task_index(plan).reader
        self._chars += len(plan.text)
        return plan


def diff_texts(old: Mapping[str, str], new: Mapping[str, str], folder: StrPath = "") -> Diff:
    """Compare two sets of plans, each given as texts by their paths from `folder`. It needs no git.

    A file in an archive folder may be among them. It never gives `no-work`.
    """

    def version(texts: Mapping[str, str], path: str) -> Version | None:
        return Version(path, texts[path], lambda: texts[path]) if path in texts else None

    paths = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    reader = PlanReader(Path(folder))
    reader.named = {path: path for path in paths if not is_archived(path)}
    files = [ChangedFile(path, version(old, path), version(new, path)) for path in paths]
    return Diff(changes_in(compare_files(reader, files)), root=reader.root)


def changes_in(comparisons: Iterable[Comparison]) -> tuple[TaskChange, ...]:
    return tuple(change for comparison in comparisons for change in comparison.changes)


def compare_files(
    reader: PlanReader, files: Sequence[ChangedFile], only: Collection[str] | None = None
) -> list[Comparison]:
    """One for each plan among the files; with `only`, for those that have one of these paths on either side."""
    plans = [file for file in files if reader.is_plan(file.path)]
    wanted = [file for file in plans if only is None or file.path in only]
    if not wanted:
        return []
    others = [file for file in files if file.path.lower().endswith(".md") and not reader.is_plan(file.path)]
    found = _compare(reader, wanted, others)
    # The other plans are read only if something may have gone to one of them, or come from one.
    if only is not None and len(plans) > len(wanted) and any(map(_may_involve_others, found)):
        readable = [file for file in plans if file.path in only or _is_readable(reader, file)]
        found = [one for one in _compare(reader, readable, others) if one.old_path in only or one.new_path in only]
    return found


def _may_involve_others(comparison: Comparison) -> bool:
    return comparison.old_path is None or any(change.kind == "removed" for change in comparison.changes)


def _is_readable(reader: PlanReader, file: ChangedFile) -> bool:
    with suppress(PlanError):
        return all(reader.plan(version, file.path) for version in (file.old, file.new))
    return False


def _compare(reader: PlanReader, plans: Sequence[ChangedFile], others: Sequence[ChangedFile]) -> list[Comparison]:
    added = {file.path: file.new for file in (*plans, *others) if file.new and not file.old}
    deleted = {file.path: file.old for file in (*plans, *others) if file.old and not file.new}
    renames = _renames(reader, deleted, added)
    found, used = [], {*renames, *renames.values()}
    for old_path, new_path in renames.items():
        like = new_path if _is_live(reader, new_path) or not reader.is_plan(old_path) else old_path
        old, new = reader.plan(deleted[old_path], like), reader.plan(added[new_path], like)
        # A plan that is put where planctl does not look is as good as archived.
        is_away = is_archived(new_path) or (reader.is_found(old_path) and not reader.is_plan(new_path))
        found.append(Comparison(old, new, old_path, new_path, is_archived=is_away and not is_archived(old_path)))
    spare = [version for path, version in added.items() if path not in used and not _is_live(reader, path)]
    for file in sorted(plans, key=lambda file: file.old is None):  # an archive is claimed before it is taken as new
        if file.path not in used:
            old, new = reader.plan(file.old, file.path), reader.plan(file.new, file.path)
            archives = _archives_of(reader, file.path, old, new, spare)
            used.update(archives)
            found.append(Comparison(old, new, file.old and file.path, file.new and file.path, archives))
    found = [comparison for comparison in found if not _is_notes(reader, comparison)]
    _follow_to_other_plans(reader, found)
    return sorted(found, key=lambda comparison: comparison.new_path or comparison.old_path or "")


def _is_notes(reader: PlanReader, comparison: Comparison) -> bool:
    """A design or a README in a folder of plans may have criteria, but it has no task."""
    path = comparison.new_path or comparison.old_path or ""
    if not (comparison.old.tasks or comparison.new.tasks) and may_be_notes(path):
        return True
    sides = ((comparison.old_path, comparison.old), (comparison.new_path, comparison.new))
    return not any(name and reader.holds_a_plan(name, plan) for name, plan in sides)


def _is_live(reader: PlanReader, path: str) -> bool:
    return reader.is_plan(path) and not is_archived(path)


def _titles(plan: Plan) -> set[str]:
    return {unformatted(own_title(task)) or task.id or "" for task in (*plan.tasks, *plan.criteria)}


def _titles_if_readable(reader: PlanReader, version: Version, like: str) -> set[str]:
    with suppress(PlanError):  # if it is a plan, its own comparison says so
        return _titles(reader.plan(version, like))
    return set()


def _renames(reader: PlanReader, deleted: Mapping[str, Version], added: Mapping[str, Version]) -> dict[str, str]:
    """Those in which one of the two paths is a plan's."""
    plans = [[path for path in side if reader.is_plan(path)] for side in (deleted, added)]
    if not ((plans[0] and added) or (plans[1] and deleted)):
        return {}
    like = (plans[0] or plans[1])[0]
    gone, come = (
        {
            path: _titles_if_readable(reader, version, path if reader.is_plan(path) else like)
            for path, version in side.items()
            if partners or reader.is_plan(path)
        }
        for side, partners in ((deleted, plans[1]), (added, plans[0]))
    )
    return likely_renames(gone, come, lambda old, new: old in plans[0] or new in plans[1])


def _archives_of(reader: PlanReader, path: str, old: Plan, new: Plan, spare: Sequence[Version]) -> dict[str, Plan]:
    """The new files, in archive folders, whose tasks are mostly this plan's."""
    has_milestones = dialect_of(old).has_milestones
    near = [one for one in spare if is_archived(one.path) or (has_milestones and "/milestones/" in one.path)]
    before = _titles(old) if near else set()
    if not before or (before <= _titles(new) and len(old.tasks) <= len(new.tasks)):
        return {}
    titles = ((version, _titles_if_readable(reader, version, path)) for version in near)
    return {one.path: reader.plan(one, path) for one, own in titles if own and len(own & before) * 2 >= len(own)}


def _follow_to_other_plans(reader: PlanReader, comparisons: Sequence[Comparison]) -> None:
    """A task that another live plan has gained is not dropped."""
    dropped = {
        change.old_task: (comparison, change)
        for comparison in comparisons
        for change in comparison.changes
        if change.concern == "dropped" and change.old_task
    }
    for comparison in comparisons if dropped else ():
        if comparison.new_path and _is_live(reader, comparison.new_path):
            gained = [change.new_task for change in comparison.changes if change.kind == "added" and change.new_task]
            lost = [task for task, (source, _) in dropped.items() if source is not comparison] if gained else []
            for task in pair_by_title(lost, gained):
                change = dropped.pop(task)[1]
                change.concern, change.after = None, change.after or comparison.new_path
