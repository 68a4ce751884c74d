"""The proof for text that leaves one file for another: an archive, a restored plan, or a copy under HISTORY/."""

from __future__ import annotations

from collections.abc import Iterable

from planctl.model.errors import PlanError
from planctl.model.text import BLANK


def prove_transfer(leaving: Iterable[str], destination: str, *, alone: bool = False) -> None:
    """Raise unless each text is in `destination`, in order and unchanged but for the blank space at its end.

    With `alone`, the destination must hold nothing else. Call this before either file is written.
    """
    position, between = 0, []
    for text in (text.rstrip(BLANK) for text in leaving):
        start = destination.find(text, position)
        if start < 0:
            raise PlanError("unsafe_edit", "edit refused, as text would leave one file and not reach the other")
        between.append(destination[position:start])
        position = start + len(text)
    if alone and "".join([*between, destination[position:]]).strip(BLANK):
        raise PlanError("unsafe_edit", "edit refused, as the copy would hold text that was not asked for")
