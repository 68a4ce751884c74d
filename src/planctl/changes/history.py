"""What each commit did to the tasks, and how a plan's counts moved over time."""

import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from planctl.changes.change import TaskChange
from planctl.changes.comparison import Comparison
from planctl.changes.no_work import mark_no_work
from planctl.changes.tracked import TrackedPlans, tracked_plans
from planctl.matching.same_task import SameTasks
from planctl.matching.wording import own_title, unformatted
from planctl.model.dates import read_instant, read_stamp
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.status import Counts
from planctl.project.active import plan_path
from planctl.project.locations import StrPath
from planctl.project.repository import Commit, FileChange, Repository
from planctl.storage import clock

Progress = Callable[[int, int], object]  # takes how many commits are read, and how many there are
_HOURS = {"second": 1 / 3600, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 730, "year": 8766}
_SHALLOW = "this clone is shallow, so the history before {} is missing; `git fetch --unshallow` gets it"


class HistoryEntry(NamedTuple):
    """A commit, with its author's name and time. For the changes that are not committed, all four are None."""

    commit: str | None
    author: str | None
    time: str | None
    subject: str | None
    changes: tuple[TaskChange, ...]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"changes": [change.to_dict() for change in self.changes]}


class History(list[HistoryEntry]):
    """Newest first. `warnings` say what git could not show, as in a shallow clone."""

    warnings: tuple[str, ...] = ()


class CountsAt(NamedTuple):
    """`commit` is None for the working file."""

    commit: str | None
    time: datetime
    counts: Counts


class Timeline(NamedTuple):
    """A plan's counts after each commit that changed it, oldest first; and its last changes, newest first."""

    counts: list[CountsAt]
    recent: list[HistoryEntry]
    warnings: tuple[str, ...]


def history(
    task: str | None = None,
    *,
    since: str | datetime | None = None,
    all: bool = False,
    path: StrPath | None = None,
    plan: str | None = None,
    dialect: str | None = None,
    folder: StrPath = "",
    progress: Progress | None = None,
) -> History:
    """The commits that changed a task of the active plan, of the one that is named, or with `all`, of any.

    `task` may be one that is gone. `since` is a date or a revision.
    """
    if all and (path is not None or plan is not None):
        raise PlanError("usage", "`all` covers every plan, so it takes no `file` or `plan`")
    if not all and path is None and plan is None:
        path = os.path.relpath(plan_path(None, folder), folder or ".")
    with tracked_plans(folder, path, dialect) as plans:
        past = _Past(plans, path, plan, since)
        follower = None if task is None else _Follower(task, plans, past.paths)
        found = History()
        for done, (commit, comparisons) in enumerate(past.steps()):
            if follower:
                changes = [change for comparison in comparisons for change in follower.changes_in(comparison, commit)]
            else:
                changes = [change for comparison in comparisons for change in comparison.changes]
            for change in changes:
                change.old_task = change.new_task = None
            if changes:
                found.append(_entry(commit, changes))
            if progress:
                progress(done, len(past.commits))
        if follower and not follower.is_found:
            raise PlanError(
                "no_match", f'no task matches "{task}", now or in the history' + " since then" * bool(since)
            )
        found[:0] = follower.later if follower else ()
        found.warnings = tuple(plans.warnings)
        return found


def timelines(paths: Sequence[Path], dialect: str | None = None, recent: int = 10) -> list[Timeline]:
    """For plans of one repository, whose commits are listed once for all of them."""
    with tracked_plans("", paths[0], dialect) as plans:
        whole, found = _Past(plans, None, None, None), []
        for path in paths:
            past = whole.of(path)
            entries = (_entry(commit, [c for one in step for c in one.changes]) for commit, step in past.steps())
            changed = list(islice((entry for entry in entries if entry.changes), recent))
            found.append(Timeline(list(past.counts())[::-1], changed, tuple(plans.warnings)))
        return found


def _entry(commit: Commit | None, changes: Sequence[TaskChange]) -> HistoryEntry:
    if commit is None:
        return HistoryEntry(None, None, None, None, tuple(changes))
    return HistoryEntry(commit.id, commit.author, commit.time, commit.subject, tuple(changes))


class _Past:
    """The uncommitted changes, and then the commits, newest first. `paths` grows as a plan's former names are met."""

    def __init__(
        self, plans: TrackedPlans, path: StrPath | None, plan: str | None, since: str | datetime | None
    ) -> None:
        self._plans, repository = plans, plans.repository
        self._head = repository.commit_named(head := repository.resolve("HEAD"))
        self.commits = _commits_since(repository, self._head, since)
        uncommitted = repository.uncommitted(head)
        lists = [uncommitted, *(files for commit in self.commits for files in commit.files.values())]
        self.paths = plans.named(path, plan, (file for files in lists for file in files))
        self._uncommitted = plans.with_ignored(uncommitted, self.paths)
        for name in self.paths or ():
            if not (os.path.exists(repository.root / name) or any(f.path == name for files in lists for f in files)):
                raise PlanError("no_plan", "no such file, now or in the history", repository.root / name)

    def of(self, path: Path) -> Self:
        """The same commits, for one plan."""
        past = copy(self)
        past.paths = self._plans.named(path, None, ())
        return past

    def counts(self) -> Iterator[CountsAt]:
        """Along first parents, so that the counts of two branches do not alternate."""
        for commit, files in self._first_parents():
            if comparisons := self.follow(self._plans.compare(files, commit and commit.id, "", self.paths)):
                time = datetime.fromisoformat(commit.time) if commit else clock.local_time(None)
                yield CountsAt(commit and commit.id, time, comparisons[0].new.counts)

    def steps(self) -> Iterator[tuple[Commit | None, list[Comparison]]]:
        plans = self._plans
        found = self.follow(plans.compare(self._uncommitted, "HEAD", "", self.paths))
        mark_no_work(plans, found, self._head, self._uncommitted)
        yield None, found
        for commit in self.commits:
            (parent, files), *others = commit.files.items()
            # git shows every file as added by the oldest commit that was fetched.
            if parent is None and commit.id in plans.repository.shallow_commits:
                plans.warnings[:] = dict.fromkeys([*plans.warnings, _SHALLOW.format(commit.time[:10])])
                continue
            found = self.follow(plans.made_by(commit, self.paths))
            mark_no_work(plans, found, None if others else parent, files)
            yield commit, found

    def _first_parents(self) -> Iterator[tuple[Commit | None, Sequence[FileChange]]]:
        yield None, self._uncommitted
        name = self._head
        while name:
            commit = self._plans.repository.commit(name)
            name, files = next(iter(commit.files.items()))
            yield commit, files

    def follow(self, comparisons: list[Comparison]) -> list[Comparison]:
        reader = self._plans.reader
        for old, new in ((one.old_path, one.new_path) for one in comparisons):
            if old and new and old != new:
                if self.paths is not None:
                    self.paths.add(old)
                if not reader.is_plan(old):
                    reader.named[old] = reader.named.get(new, new)
        return comparisons


def _commits_since(repository: Repository, head: str | None, since: str | datetime | None) -> list[Commit]:
    start = repository.commit_named(since) if isinstance(since, str) else None
    moment = None if start or since is None else _moment(since)
    commits = repository.log("--date-order", head, *[f"^{start}"] * bool(start)) if head else []
    return [commit for commit in commits if not moment or datetime.fromisoformat(commit.time) >= moment]


def _moment(since: str | datetime) -> datetime:
    """git would take any word for the present, and a bare date for this time of day."""
    if isinstance(since, datetime):
        return since.astimezone()
    now, text = clock.local_time(None), since.strip().lower()
    with suppress(OverflowError, ValueError):
        if text in ("today", "yesterday"):
            return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=text == "yesterday")
        if found := re.fullmatch(rf"(\d+)[ .]?({'|'.join(_HOURS)})s?(?:[ .]ago)?", text):
            return now - timedelta(hours=int(found[1]) * _HOURS[found[2]])
        if read_instant(since):
            return datetime.fromisoformat(since).astimezone()
        if moment := read_stamp(since):
            return moment.astimezone()
    message = f'"{since}" is neither a revision nor a date such as 2026-03-01, yesterday or "8 hours ago"'
    raise PlanError("bad_revision", message)


class _Passed(NamedTuple):
    """What a commit did to one plan: each changed task's new name and its changes, by its old name."""

    commit: Commit | None
    old_path: str | None
    new_path: str | None
    tasks: dict[Hashable, tuple[Hashable, list[TaskChange]]]


def _name(task: Task | None) -> Hashable:
    return task and (task.id, unformatted(own_title(task)))


class _Follower:
    """One task, followed back from the newest version in which the selector matches.

    If the selector is a former name of the task, `later` is what became of it under other names.
    """

    def __init__(self, selector: str, plans: TrackedPlans, paths: set[str] | None) -> None:
        self._selector = selector
        self._known: dict[str, tuple[Plan, Task]] = {}  # by path: the oldest version yet that has it
        self._added_in: set[str] = set()  # the paths in which the commit that added it has been passed
        self._passed: list[_Passed] = []  # before the selector matched
        self.later: list[HistoryEntry] = []
        today = {path: plans.working_plan(path) for path in paths or plans.listed}
        for path, plan in today.items():
            self._look_in(path, plan)
        self.is_found = bool(self._known)

    def _look_in(self, path: str, plan: Plan) -> None:
        try:
            self._known[path] = plan, plan.task(self._selector)
        except PlanError as error:
            if error.code != "no_match":
                raise

    def _pass(self, step: Comparison, commit: Commit | None) -> None:
        passed = _Passed(commit, step.old_path, step.new_path, {})
        for change in (change for change in step.changes if change.old_task):
            kept = replace(change, old_task=None, new_task=None)
            passed.tasks.setdefault(_name(change.old_task), (_name(change.new_task), []))[1].append(kept)
        self._passed.append(passed)

    def _follow_forward(self, path: str | None, name: Hashable) -> None:
        for passed in reversed(self._passed):
            if passed.old_path == path:
                path, (name, changes) = passed.new_path, passed.tasks.get(name, (name, []))
                self.later[:0] = [_entry(passed.commit, changes)] if changes else []

    def changes_in(self, step: Comparison, commit: Commit | None) -> list[TaskChange]:
        path = next((path for path in (step.new_path, step.old_path) if path in self._known), None)
        if path is None and not self.is_found and step.old_path:
            self._look_in(path := step.old_path, step.old)
            if path in self._known:
                self._follow_forward(step.new_path, _name(step.pairs.forward.get(self._known[path][1])))
            else:
                self._pass(step, commit)
        if path is None or path not in self._known:
            return []
        self.is_found = True
        plan, task = self._known[path]
        new = None if path in self._added_in else SameTasks(step.new, plan).back.get(task)
        old = step.pairs.back.get(new) if new else SameTasks(step.old, plan).back.get(task)
        if old and path in self._added_in and (old in step.pairs.forward or old.title != task.title):
            old = None  # only the task that was removed, and later put back, is the same one
        found = [one for one in step.changes if (old and one.old_task is old) or (new and one.new_task is new)]
        if old and step.old_path:
            self._known[step.old_path] = step.old, old
            self._added_in.discard(path)
        elif any(change.kind == "added" for change in found):
            self._added_in.add(path)
        return found
