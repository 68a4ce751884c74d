"""Renumber the incoming LOG and LOOP records when both sides have taken the same id."""

import re
from collections.abc import Iterable, Mapping, Sequence

from planctl.matching.pairing import is_new
from planctl.matching.units import RECORD_ID, Unit, without_ids
from planctl.model.text import lines_with_ends
from planctl.writers.plan.numbering import next_serial


def moved_ids(base: Sequence[Unit], ours: Sequence[Unit]) -> dict[str, str]:
    """The base's ids that our side has changed, as an earlier step of a rebase does."""
    old = {unit.key: unit.id for unit in _records(base)}
    return {name: unit.id for unit in _records(ours) if (name := old.get(unit.key)) and unit.id and unit.id != name}


def incoming_ids(ours: Sequence[Unit], theirs: Sequence[Unit], promoted: Iterable[str]) -> dict[str, str]:
    """What the ids of their new records become: those of our copies, or else, if any is taken, the next free."""
    copies = {without_ids(unit.text): unit.id for unit in _records(ours) if is_new(unit)}
    renamed: dict[str, str] = {}
    incoming = []
    for unit in filter(is_new, _records(theirs)):
        if copy := copies.get(without_ids(unit.text)):
            renamed[unit.id or ""] = copy
        else:
            incoming.append(unit.id or "")
    taken = [*promoted, *(unit.id or "" for unit in _records(ours))]
    if not set(incoming).isdisjoint(taken):
        taken = [*(unit.id or "" for unit in _records(theirs) if not is_new(unit)), *taken]
        for name in dict.fromkeys(incoming):
            renamed[name] = next_serial(name.rstrip("0123456789"), taken)
            taken.append(renamed[name])
    return {old: new for old, new in renamed.items() if old != new}


def renumber(text: str, base: str, moved: Mapping[str, str], incoming: Mapping[str, str]) -> str:
    """Change `moved` ids everywhere, and `incoming` ones in the lines that the base does not have."""
    old_lines, both = set(lines_with_ends(base)), {**moved, **incoming}
    return "".join(_renamed(line, moved if line in old_lines else both) for line in lines_with_ends(text))


def notes_on(incoming: Mapping[str, str], renumbered: Sequence[Unit]) -> list[str]:
    """A header that the base has too, word for word, is left alone: so look at what the ids have become."""
    ids = {unit.id for unit in renumbered}
    done = {old: new for old, new in incoming.items() if new in ids}
    return [f"the incoming {old} is now {new}; check other files that name it" for old, new in done.items()]


def _renamed(line: str, ids: Mapping[str, str]) -> str:
    def with_new_number(found: re.Match[str]) -> str:
        """The prefix keeps its letter case."""
        return f"{found[0].partition('-')[0]}-{ids.get(found[0].upper(), found[0]).partition('-')[2]}"

    return re.sub(RECORD_ID, with_new_number, line)


def _records(units: Sequence[Unit]) -> list[Unit]:
    return [unit for unit in units if re.fullmatch(RECORD_ID, unit.id or "")]
