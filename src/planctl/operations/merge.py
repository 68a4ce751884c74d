"""git's merge driver."""

from typing import Annotated, Literal

from planctl.merge.driver import merge_files
from planctl.model.document import revision_of
from planctl.model.text import plural
from planctl.operations import About, JsonObject, operation
from planctl.operations.common import DIALECT, STRICT, WRITING
from planctl.operations.context import Write
from planctl.operations.write_context import WriteContext
from planctl.project.git import configured_conflict_style

ConflictStyle = Literal["merge", "diff3", "zdiff3"]


@operation("merge", (*WRITING, *STRICT, *DIALECT), "base.md ours.md theirs.md")
def merge(
    context: WriteContext,
    base: Annotated[str, About("the common ancestor", "BASE")],
    ours: Annotated[str, About("our version, which the result replaces", "OURS")],
    theirs: Annotated[str, About("their version", "THEIRS")],
    size: Annotated[int | None, About("the same as the marker size", "SIZE")] = None,
    *,
    marker_size: Annotated[int, About("the length of conflict markers (default: 7)", "N")] = 7,
    conflict_style: Annotated[ConflictStyle | None, About("the default is git's setting", "STYLE")] = None,
    path: Annotated[str | None, About("the file's name in the work tree", "FILE")] = None,
) -> JsonObject:
    """Merge two versions task by task, as git's merge driver. Exit 1 on a conflict."""
    # In a transaction of its own: if the write fails, the driver must still leave a conflict.
    options, folder = context.separate_options, context.folder
    merged = merge_files(
        folder / base,
        folder / ours,
        folder / theirs,
        marker_size=marker_size if size is None else size,
        conflict_style=conflict_style or configured_conflict_style(),
        path=path and folder / path,
        **options,
    )
    notes = [*merged.notes, *[plural(merged.conflicts, "conflict")] * bool(merged.conflicts)]
    context.notes += [f"{path or ours}: {note}" for note in notes]
    diff = merged.diff if options.get("dry_run") else None
    context.write = Write(bool(context.saved or diff), revision_of(merged.text), diff)
    return JsonObject(conflicts=merged.conflicts, notes=merged.notes)
