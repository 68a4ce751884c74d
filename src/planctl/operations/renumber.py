"""Numbering tasks by position."""

from typing import Annotated, Any, NamedTuple

from planctl.operations.common import WRITES_PLAN
from planctl.operations.parameters import About
from planctl.operations.registry import operation
from planctl.operations.write_context import WriteContext


class Renamed(NamedTuple):
    renamed: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


@operation("renumber", WRITES_PLAN, "--phase 2")
def renumber(
    context: WriteContext,
    *,
    phase: Annotated[str | None, About("only this phase's tasks", "N")] = None,
    phases: Annotated[bool, About("number the phases too")] = False,
) -> Renamed:
    """Number tasks by position, and rewrite every dependency."""
    return Renamed(context.editor().renumber(phase=phase, phases=phases))
