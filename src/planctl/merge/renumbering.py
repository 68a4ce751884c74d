"""Both sides take the same next LOG or LOOP id; the incoming records get the next free ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from planctl.merge.matching import is_new
from planctl.merge.units import Unit
from planctl.model.text import lines_with_ends
from planctl.writers.numbering import next_serial

_ID = r"(?<![\w-])LO(?:G|OP)-\d+(?!\w)"


def new_ids(ours: Sequence[Unit], theirs: Sequence[Unit], promoted: Iterable[str]) -> dict[str, str]:
    """The id that each incoming id becomes."""
    mine, yours = ([unit for unit in units if re.fullmatch(_ID, unit.id or "")] for units in (ours, theirs))
    by_key = {unit.key: unit for unit in mine if not is_new(unit)}
    by_wording = {_wording(unit): unit for unit in mine if is_new(unit)}
    renamed: dict[str, str] = {}
    incoming = []
    for unit in yours:
        # An earlier step of a rebase may have brought this record over under another id.
        twin = by_wording.get(_wording(unit)) if is_new(unit) else by_key.get(unit.key)
        if twin and twin.id and unit.id:
            renamed[unit.id] = twin.id
        elif is_new(unit) and unit.id:
            incoming.append(unit.id)
    taken = [*promoted, *(unit.id or "" for unit in mine)]
    if not set(incoming).isdisjoint(taken):
        taken = [*(unit.id or "" for unit in yours if not is_new(unit)), *taken]
        for name in dict.fromkeys(incoming):
            renamed[name] = next_serial(name.rstrip("0123456789"), taken)
            taken.append(renamed[name])
    return {old: new for old, new in renamed.items() if old != new}


def renumber(theirs: str, base: str, renamed: Mapping[str, str]) -> str:
    """Change the ids in the lines that the incoming side wrote."""
    old_lines = set(lines_with_ends(base))
    return "".join(
        line if line in old_lines else re.sub(_ID, lambda found: renamed.get(found[0], found[0]), line)
        for line in lines_with_ends(theirs)
    )


def _wording(unit: Unit) -> str:
    return re.sub(_ID, "", unit.text)
