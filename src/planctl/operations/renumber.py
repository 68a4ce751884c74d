"""Numbering tasks by position."""

from typing import Annotated

from planctl.operations import About, JsonObject, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext


@operation("renumber", WRITES_PLAN, "--phase 2")
def renumber(
    context: WriteContext,
    *,
    phase: Annotated[str | None, About("only this phase's tasks", "N")] = None,
    phases: Annotated[bool, About("number the phases too")] = False,
) -> JsonObject:
    """Number tasks by position, and rewrite every dependency."""
    return JsonObject(renamed=context.editor().renumber(phase=phase, phases=phases))
