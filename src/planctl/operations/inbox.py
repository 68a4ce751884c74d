"""Read and edit the loops in INBOX.md."""

from typing import Annotated, Literal

from planctl.model.work.loop import Loop
from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import FILE, WRITES_FILE
from planctl.operations.work import read_work, work_editor
from planctl.operations.write_context import WriteContext
from planctl.project.locations import inbox_path

LoopId = Annotated[str, About("such as LOOP-003", "ID")]


@operation("inbox add", WRITES_FILE, '"Do reset links expire?" --waiting-on "security review"')
def add(
    caller: WriteContext,
    title: Annotated[str, About("the open question", "TITLE", is_text=True)],
    *,
    context: Annotated[str, About("why it came up", "TEXT", is_text=True)] = "",
    waiting_on: Annotated[str, About("what would settle it", "TEXT", is_text=True)] = "",
    origin: Annotated[Literal["user", "agent"], About("user or agent (default: agent)", "ORIGIN")] = "agent",
) -> Loop:
    """Add a loop, with the next id."""
    return work_editor(caller, inbox_path).add_loop(title, context=context, waiting_on=waiting_on, origin=origin)


@operation("inbox list", FILE, "--open")
def list_loops(
    context: Context, *, open: Annotated[bool, About("leave out resolved and deferred loops")] = False
) -> Listed[Loop]:
    """List loops."""
    path = inbox_path(context.file, context.folder)
    if path.name == "INBOX.md" and not path.exists() and path.with_name("WORK.md").exists():
        return Listed([])
    return Listed([loop for loop in read_work(context, inbox_path).loops if loop.open or not open])


@operation("inbox resolve", WRITES_FILE, 'LOOP-003 --answer "After one hour"')
def resolve(
    context: WriteContext,
    id: LoopId,
    *,
    answer: Annotated[str | None, About("what settled it, kept as its Resolution", "TEXT", is_text=True)] = None,
) -> Loop:
    """Set a loop's status to Resolved."""
    return work_editor(context, inbox_path).resolve_loop(id, answer=answer)


@operation("inbox defer", WRITES_FILE, "LOOP-003")
def defer(context: WriteContext, id: LoopId) -> Loop:
    """Set a loop's status to Deferred."""
    return work_editor(context, inbox_path).set_loop_status(id, "Deferred")
