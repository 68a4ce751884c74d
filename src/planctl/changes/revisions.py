"""Comparing the plans of two revisions, or of one and the index or the working files."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

from planctl.changes.change import Diff, TaskChange, is_tick, tasks_of
from planctl.changes.comparison import Comparison
from planctl.changes.no_work import mark_no_work
from planctl.changes.plan_sets import changes_in
from planctl.changes.tracked import SHORT_ID, TrackedPlans, tracked_plans
from planctl.matching.same_task import SameTasks
from planctl.model.errors import PlanError
from planctl.project.locations import StrPath
from planctl.project.repository import FileChange, Repository

_RANGE = r"(.*?)(\.{2,3})(.*)"


def diff_revisions(
    *revisions: str,
    staged: bool = False,
    merge_base: bool = False,
    path: StrPath | None = None,
    plan: str | None = None,
    dialect: str | None = None,
    folder: StrPath = "",
) -> Diff:
    """Compare every plan between revisions, given as to `git diff`; by default, HEAD and the working files.

    `path` or `plan` (a name) chooses one plan.
    """
    with tracked_plans(folder, path, dialect) as plans:
        repository = plans.repository
        old_name, new_name = _sides(repository, revisions, staged, merge_base)
        old, new = repository.resolve(old_name), new_name and repository.resolve(new_name)
        files = (
            repository.between(old, new) if new else repository.staged(old) if staged else repository.uncommitted(old)
        )
        only = plans.named(path, plan, files)
        files = files if new or staged else plans.with_ignored(files, only)
        for name in only or ():
            if not (any(file.path == name for file in files) or repository.id_of(f"{old}:{name}")):
                raise PlanError("no_plan", "neither side has such a file", repository.root / name)
        found = plans.compare(files, old_name, new_name or ("the index" if staged else ""), only)
        if found and (start := repository.commit_named(old)):
            mark_no_work(plans, found, start, files)
            _read_trailers(plans, found, start, new, staged)
        warnings = [*plans.warnings, *(warning for one in found for warning in _unreadable_parts(one, old_name))]
        return Diff(changes_in(found), old_name, repository.root, tuple(warnings))


def add_what_git_knows(plans: TrackedPlans, comparisons: Sequence[Comparison], start: str) -> None:
    """For comparisons with the working files, whose old sides date from this commit: `no-work`, and the trailers."""
    if any(is_tick(change) for one in comparisons for change in one.changes):
        mark_no_work(plans, comparisons, start, plans.repository.uncommitted(start))
    _read_trailers(plans, comparisons, start, None, False)


def _read_trailers(
    plans: TrackedPlans, comparisons: Sequence[Comparison], start: str, new: str | None, staged: bool
) -> None:
    repository = plans.repository
    end = repository.commit_named(new or "HEAD")
    if end and end != start and repository.has_a_reason(start, end):
        pending = [] if new else repository.staged(end) if staged else repository.uncommitted(end)
        _add_trailers(plans, comparisons, start, end, pending)


def _sides(repository: Repository, revisions: Sequence[str], staged: bool, merge_base: bool) -> tuple[str, str | None]:
    """The names of the old revision and of the new one, if there is one."""
    names, is_range = list(revisions), False
    if len(names) == 1 and not names[0].startswith(":/"):
        if found := re.fullmatch(_RANGE, names[0]):
            names, is_range = [found[1] or "HEAD", found[3] or "HEAD"], True
        elif parent := re.fullmatch(r"(.+)\^(?:!|-(\d*))", names[0]):
            names = [f"{parent[1]}^{parent[2] or ''}", parent[1]]
    if len(names) > 2 - staged:
        raise PlanError("usage", "`staged` takes one revision at most" if staged else "give two revisions at most")
    if merge_base and (is_range or not names):
        raise PlanError("usage", "`merge_base` needs a revision or two, and no range")
    old, new = names[0] if names else "HEAD", names[1] if names[1:] else None
    if merge_base or (is_range and found and found[2] == "..."):
        base = repository.resolve_merge_base(old, new or "HEAD")
        old = base[:SHORT_ID] if repository.id_of(base[:SHORT_ID]) == base else base
    return old, new


def _unreadable_parts(comparison: Comparison, old_name: str) -> Iterator[str]:
    """Such as conflict markers, or a fence that never closes: they explain tasks that came or went."""
    for plan, name in ((comparison.old, f"{old_name}:{comparison.old_path}"), (comparison.new, comparison.new_path)):
        errors = [found for found in plan.diagnostics if found.severity == "error"]
        yield from (f"{name}:{found.line}: {found.message}" for found in errors[:1])


def _add_trailers(
    plans: TrackedPlans, comparisons: Sequence[Comparison], start: str, end: str, uncommitted: Sequence[FileChange]
) -> None:
    """Give each change the trailer of the last commit that made it."""
    paths = {one: {path for path in (one.old_path, one.new_path) if path} for one in comparisons}
    followed = set().union(*paths.values())

    def steps() -> Iterator[tuple[list[Comparison], str | None]]:
        yield plans.compare(uncommitted, end[:SHORT_ID], "", followed), None
        for commit in plans.repository.log("--date-order", end, f"^{start}"):
            yield plans.made_by(commit, followed), commit.reason

    reasons: dict[Hashable, str | None] = {}
    for parts, reason in steps():
        for part in parts:
            own = {path for path in (part.old_path, part.new_path) if path}
            for whole in (one for one in comparisons if own & paths[one]):
                paths[whole] |= own
                followed |= own
                same = SameTasks(whole.old, part.old).back | SameTasks(part.new, whole.new).forward
                for change in part.changes:
                    # The plan's own checks belong to no task.
                    subjects: Sequence[Hashable] = [same.get(task) for task in tasks_of(change)] or (whole,)
                    for key in product(subjects, filter(None, (change.concern, change.kind))):
                        reasons.setdefault(key, reason)
    for whole in comparisons:
        for change in whole.changes:
            change.reason = change.reason or _trailer_for(change, tasks_of(change) or (whole,), reasons)


def _trailer_for(change: TaskChange, subjects: Sequence[Hashable], reasons: dict[Hashable, str | None]) -> str | None:
    # No one commit has the concern where one of them reworded a task, and another ticked it.
    kinds = ["title", "details", "status"] if change.concern in ("rewritten", "not-done") else []
    for aspects in ([change.concern], [*kinds, change.kind]):
        if keys := [key for key in product(subjects, aspects) if key in reasons]:
            return next(filter(None, map(reasons.get, keys)), None)
    return None
