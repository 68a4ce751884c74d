"""Getting back."""

from typing import Annotated, Any, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.operations import About, Listed, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext
from planctl.rollback import writes
from planctl.rollback.tasks import restore_from_revision


class TakenBack(NamedTuple):
    write: writes.RecordedWrite
    is_forgotten: bool

    def to_dict(self) -> dict[str, Any]:
        return {"forgotten" if self.is_forgotten else "undone": self.write.to_dict()}


class PutBack(NamedTuple):
    """`selected` are the tasks as they are afterwards."""

    selected: tuple[Task, ...]
    revision: str

    def to_dict(self) -> dict[str, Any]:
        return {"tasks": [task.to_dict() for task in self.selected]}


@operation("undo", WRITES_PLAN, "2.3 --to HEAD")
def undo(
    context: WriteContext,
    tasks: Annotated[tuple[str, ...], About("with --to, the tasks to put back, as `diff` names them", "TASK")] = (),
    *,
    to: Annotated[str | None, About("the git revision that has the tasks as they should be", "REV")] = None,
    list: Annotated[bool, About("list the writes that can be taken back, newest first")] = False,
    owner: Annotated[str | None, About("only this owner's writes (default: PLANCTL_OWNER)", "NAME")] = None,
    forget: Annotated[
        bool, About("leave the last write as it is, so that the next undo reaches the one before")
    ] = False,
) -> TakenBack | PutBack | Listed[writes.RecordedWrite]:
    """Take back the last write, or put tasks back as a revision has them."""
    if bool(tasks) != (to is not None):
        raise PlanError("usage", "tasks and `to` go together, as in `planctl undo 2.3 --to HEAD`")
    if (to is not None) + list + forget > 1:
        raise PlanError("usage", "use only one of `to`, `list` and `forget`")
    if to is not None:
        return PutBack(restore_from_revision(context.editor(), tasks, to, context.dialect), to)
    owner = context.owner if owner is None else owner
    if list:
        return Listed(writes.list_writes(context.file_on_disk, owner=owner, folder=context.folder))
    return TakenBack(writes.undo(context.file_on_disk, owner=owner, forget=forget, **context.options).write, forget)
