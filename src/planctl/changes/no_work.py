"""Tasks that were ticked with no work to show for it."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from planctl.changes.change import is_tick
from planctl.changes.comparison import Comparison
from planctl.changes.concerns import changes_no_file
from planctl.changes.tracked import TrackedPlans
from planctl.dialects import is_archived
from planctl.matching.same_task import SameTasks
from planctl.model.errors import PlanError
from planctl.model.plan.task import Task, ancestry
from planctl.model.status import Status
from planctl.project.repository import Commit, FileChange

_OWN_FILE = r"(?:^|/)\.devloop/(?:archive/|next-action[^/]*\.json$)"


def mark_no_work(
    plans: TrackedPlans, comparisons: Sequence[Comparison], old: str | None, files: Sequence[FileChange]
) -> None:
    """`old` is the old side's commit, and `files` are all that differ from it."""
    renamed = {one.new_path for one in comparisons if one.old_path and one.old_path != one.new_path}
    for comparison in comparisons:
        ticks = [
            (change, change.old_task)
            for change in comparison.changes
            if is_tick(change) and not change.concern and change.subject == "task"
            if change.old_task and change.new_task and not changes_no_file(change.new_task)
        ]
        if not (ticks and old and comparison.old_path):
            continue
        if has_work(plans, files, renamed) or not (last := _last_change(plans, old, comparison.old_path)):
            continue
        begun = _begun_with_work(plans, last, comparison)
        for change, task in ticks:
            if begun.isdisjoint(ancestry(task)):
                change.concern, change.reason = "no-work", change.note or change.reason


def has_work(plans: TrackedPlans, files: Iterable[FileChange], renamed: Collection[str | None] = ()) -> bool:
    files = [file for file in files if file.path not in renamed and not re.search(_OWN_FILE, file.path)]
    # A plan's archive is no new file, even under a name that no plan has.
    files = [file for file in files if file.old or not (is_archived(file.path) and file.path.endswith(".md"))]
    return any(not file.old or not plans.reader.is_plan(file.path) for file in files) or any(
        _is_prose(plans, file) for file in files
    )


def _is_prose(plans: TrackedPlans, file: FileChange) -> bool:
    """A design or a README in a folder of plans."""
    with suppress(PlanError):
        versions = (plans.reader.plan(plans.version(file.path, blob, None), file.path) for blob in file[1:])
        return not any(plan.tasks for plan in versions)
    return True


def _last_change(plans: TrackedPlans, start: str, path: str) -> Commit | None:
    """The commit that last changed the plan. None if work was committed after it, or if the clone cannot tell."""
    name: str | None = start
    while name:
        commit = plans.repository.commit(name)
        same = [parent for parent, files in commit.files.items() if all(file.path != path for file in files)]
        if not same:
            return None if None in commit.files and name in plans.repository.shallow_commits else commit
        if has_work(plans, commit.files[name := same[0]]):
            break
    return None


def _begun_with_work(plans: TrackedPlans, commit: Commit, comparison: Comparison) -> set[Task]:
    """The old side's tasks that this commit started or claimed, if it also holds work."""
    parent, files = next(iter(commit.files.items()))
    begun = {task for task in comparison.old.tasks if task.status is Status.IN_PROGRESS or "claimed" in task.tags}
    if not (begun and comparison.old_path and has_work(plans, files, [comparison.old_path])):
        return set()
    earlier = SameTasks(plans.plan_at(parent, comparison.old_path), comparison.old).back
    return {
        task
        for task in begun
        if not (was := earlier.get(task))
        or (was.status, was.tags.get("claimed")) != (task.status, task.tags.get("claimed"))
    }
