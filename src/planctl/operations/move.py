"""Moving tasks."""

from typing import Annotated

from planctl.editors.move import MoveResult
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext


@operation("move", WRITES_PLAN, "2.3 2.4 --before 2.1 --renumber")
def move(
    context: WriteContext,
    tasks: Annotated[list[str], About("ids, refs, titles, line:N, 1.1-1.3 or phase:2, in their new order", "TASK")],
    *,
    before: Annotated[str | None, About("put them before this task", "TASK")] = None,
    after: Annotated[str | None, About("put them after this task", "TASK")] = None,
    phase: Annotated[str | None, About("put them last in this phase", "N")] = None,
    parent: Annotated[str | None, About("make them the last subtasks of this task", "TASK")] = None,
    renumber: Annotated[bool, About("then renumber the phases that they left and entered")] = False,
) -> MoveResult:
    """Move tasks, with their details and subtasks."""
    return context.editor().move(tasks, before=before, after=after, phase=phase, parent=parent, renumber=renumber)
