"""What changed in the plans, and when."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from planctl.changes.change import Diff
from planctl.changes.comparison import diff as diff_plans
from planctl.changes.history import HistoryEntry
from planctl.changes.history import history as read_history
from planctl.changes.revisions import diff_revisions
from planctl.dialects import dialect_at
from planctl.model.errors import PlanError
from planctl.operations.common import READS_PLAN
from planctl.operations.context import Context
from planctl.operations.parameters import About
from planctl.operations.registry import operation
from planctl.operations.results import Listed
from planctl.project.origins import origin_at, plan_from


class Compared(NamedTuple):
    diff: Diff
    passes: bool

    def to_dict(self) -> dict[str, Any]:
        return self.diff.to_dict()


@operation("diff", READS_PLAN, "main...HEAD --check")
def diff(
    context: Context,
    revisions: Annotated[
        tuple[str, ...], About("as in git diff (default: HEAD against the working files)", "REV")
    ] = (),
    *,
    staged: Annotated[bool, About("compare with what is staged")] = False,
    merge_base: Annotated[bool, About("start from the merge base of the revisions, or of one and HEAD")] = False,
    files: Annotated[bool, About("compare the two files OLD NEW, without git")] = False,
    check: Annotated[bool, About("exit 1 if a concern that counts has no reason")] = False,
    strict: Annotated[bool, About("with --check, exit 1 on any concern")] = False,
) -> Compared:
    """Compare the plans task by task, and flag work that was dropped, waived or rewritten."""
    if files and (staged or merge_base or context.file or len(revisions) != 2):
        raise PlanError(
            "usage", "`files` takes two files, OLD and NEW, and no `staged`, `merge_base`, `file` or `plan`"
        )
    if files:
        found = _diff_files(context, revisions)
    else:
        found = diff_revisions(*revisions, staged=staged, merge_base=merge_base, **_which_plan(context))
    context.notes += found.warnings
    return Compared(found, not check or found.passes(strict=strict))


def _diff_files(context: Context, names: Sequence[str]) -> Diff:
    """Both are read by one dialect, as a saved copy's path says nothing."""
    sides = [context.read(name, lambda name, folder: folder / str(name), "no_file") for name in names]
    paths = [path for _, path in reversed(sides) if path]
    origins = (origin_at(path, context.dialect) for path in paths)
    known = (
        one for one in origins if one.is_dialect_named or (one.path and dialect_at(one.path.absolute().as_posix()))
    )
    dialect = next((origin.dialect.name for origin in known), context.dialect)
    old, new = (plan_from(text, path, dialect, local=True) for text, path in sides)
    for plan in (old, new):
        context.warn(plan.path, [found for found in plan.diagnostics if found.severity == "error"])
    return diff_plans(old, new)


@operation("history", READS_PLAN, "2.3 --since v1.0")
def history(
    context: Context,
    task: Annotated[str | None, About("only this task, which may be gone: an id, a ref or a title", "TASK")] = None,
    *,
    since: Annotated[str | None, About("only commits after this date or revision", "DATE|REV")] = None,
    all: Annotated[bool, About("cover every plan")] = False,
) -> Listed[HistoryEntry]:
    """List what each commit did to the tasks, newest first."""
    found = read_history(task, since=since, all=all, progress=context.show_progress, **_which_plan(context))
    context.notes += found.warnings
    return Listed(found)


def _which_plan(context: Context) -> dict[str, Any]:
    options: dict[str, Any] = {"folder": context.folder, "dialect": context.dialect}
    try:
        return options | {"path": context.file_on_disk}
    except PlanError as error:
        if error.code != "no_plan":
            raise
        return options | {"plan": context.plan_name}  # it may be in an earlier revision
