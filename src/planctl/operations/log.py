"""The Progress Log."""

from typing import Annotated

from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.log import LogEntry
from planctl.model.plan.plan import is_newest_first
from planctl.operations import About, Listed, Reported, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext


@operation("log", WRITES_PLAN, '"Chose SQLite for the cache"')
def log(
    context: WriteContext,
    text: Annotated[str | None, About("the entry", "TEXT", is_text=True)] = None,
    *,
    last: Annotated[int | None, About("list only the newest N", "N")] = None,
) -> Reported | Listed[LogEntry]:
    """Add a dated entry to the Progress Log, or list the entries."""
    if text is None:
        plan = context.plan()
        if last and last < len(plan.log) and is_newest_first(plan) is None:
            message = "these dates may be day-first or month-first, so the last entries are taken as the newest"
            context.warn(plan.path, [Diagnostic("", message, plan.log[0].line)])
        return Listed(plan.log if last is None else plan.last_entries(last))
    if last is not None:
        raise PlanError("usage", "`last` lists entries, so it takes no text")
    context.editor().log(text)
    return Reported({}, "Logged.")
