"""Putting the merged outline and the merged units together."""

from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import datetime
from itertools import accumulate, groupby

from planctl.matching.pairing import is_new
from planctl.matching.rewording import have_a_namesake
from planctl.matching.units import Unit
from planctl.merge.clashes import clashes
from planctl.merge.contents import conflict_of, merge_unit, prefer_changed
from planctl.merge.lines import Conflict, Hunk, merge_sequences
from planctl.merge.outline import Entry, Slot, settle
from planctl.model.dates import read_stamp, runs_newest_first

_Version = Sequence[str | Unit]


class Assembly:
    """`pieces` is the result. `places` says which are each unit's, and `unsettled` are the units in conflicts."""

    def __init__(self, base: _Version, ours: _Version, theirs: _Version, newline: str) -> None:
        self._versions = [
            {unit.key: unit for unit in version if isinstance(unit, Unit)} for version in (base, ours, theirs)
        ]
        self._units = {**self._versions[0], **self._versions[2], **self._versions[1]}
        self._clashes = clashes(self._versions)
        self._newline = newline
        self._placed: dict[Hashable, None] = {}  # in order
        self._last_kind = ""
        self.pieces: list[str | Conflict] = []
        self.places: dict[Hashable, slice] = {}
        self.unsettled: set[Hashable] = set()
        self.has_settled_outline = True
        self.moved_twice: list[Unit] = []
        merged: list[Entry | Hunk[Entry]] = []
        for part in merge_sequences(self._outline(base, 0), self._outline(ours, 2), self._outline(theirs, 1)):
            settled = settle(part, self._units) if isinstance(part, Hunk) else None
            merged += [part] if settled is None else settled
        merged = self._log_in_time_order(merged)
        for part, following in zip(merged, [*merged[1:], None], strict=False):
            self._place(part, following)
        self._place_strays()

    @property
    def reasons(self) -> list[str]:
        """For the conflicts whose cause their lines do not show."""
        return [f'"{self._units[key].task or self._units[key].title}" {why}' for key, why in self._clashes.items()]

    def draft(self) -> tuple[str, dict[int, Hashable]]:
        """The text with one side of each conflict, and the key of the unit that starts at each position in it."""
        texts = [piece if isinstance(piece, str) else piece.ours or piece.theirs for piece in self.pieces]
        starts = [0, *accumulate(map(len, texts))]
        return "".join(texts), {starts[place.start]: key for key, place in self.places.items()}

    def as_conflict(self, key: Hashable) -> Conflict:
        return conflict_of(*(version.get(key) for version in self._versions))

    def misreading(self, found: Sequence[Unit]) -> str | None:
        """What is wrong, if the units `found` in a clean result are not those placed."""
        if self._drops_namesakes():
            return "each side kept a different one of two tasks that may be the same"
        if name := self._repeated_id(found):
            return f"the id {name} would be used twice"
        keys = {unit.key for unit in found}
        if len(found) < len(self._placed) or any(self._units[key].task for key in self._placed.keys() - keys):
            return "a task or entry would be hidden, or become part of another"
        return None

    def _drops_namesakes(self) -> bool:
        """A base merged from two ancestors can hold one task twice. Each side has one copy, and has not removed it."""
        ours, theirs = (
            [unit for key, unit in side.items() if key not in self._placed and unit.title]
            for side in self._versions[1:]
        )
        return have_a_namesake(ours, theirs)

    def _repeated_id(self, found: Sequence[Unit]) -> str | None:
        """One that more units share than did on either side."""
        merged, ours, theirs = (
            Counter((unit.kind, unit.id) for unit in units if unit.id)
            for units in (found, *(side.values() for side in self._versions[1:]))
        )
        return next((name[1] for name, count in merged.items() if count > max(1, ours[name], theirs[name])), None)

    def _outline(self, version: _Version, opposite: int) -> list[Entry]:
        return [
            item if isinstance(item, str) else Slot(item.key, self._is_contested(item, opposite)) for item in version
        ]

    def _is_contested(self, unit: Unit, opposite: int) -> bool:
        original = self._versions[0].get(unit.key)
        return bool(original and unit.key not in self._versions[opposite] and original.whole != unit.whole)

    def _log_in_time_order(self, merged: list[Entry | Hunk[Entry]]) -> list[Entry | Hunk[Entry]]:
        """Sort each run of new entries that both sides wrote to. Older entries stay where they are."""
        logs = [[unit.stamp for unit in version.values() if unit.kind == "log"] for version in self._versions]
        newest_first = any(map(runs_newest_first, logs[1:])) if len(logs[0]) < 2 else bool(runs_newest_first(logs[0]))
        ordered: list[Entry | Hunk[Entry]] = []
        for is_run, group in groupby(merged, key=self._is_new_log_entry):
            parts = list(group)
            slots = [part for part in parts if isinstance(part, Slot)]
            if is_run and not any(all(slot.key in side for slot in slots) for side in self._versions[1:]):
                times = {slot: read_stamp(self._units[slot.key].stamp) or datetime.max for slot in slots}
                ordered += sorted(slots, key=times.__getitem__, reverse=newest_first)
            else:
                ordered += parts
        return ordered

    def _is_new_log_entry(self, part: Entry | Hunk[Entry]) -> bool:
        return isinstance(part, Slot) and self._units[part.key].kind == "log" and is_new(self._units[part.key])

    def _place(self, part: Entry | Hunk[Entry], following: Entry | Hunk[Entry] | None) -> None:
        if isinstance(part, Hunk):
            sides = [self._side_text(part.ours, 1), self._side_text(part.theirs, 2), self._side_text(part.base, 0)]
            # A unit that only one side of the conflict shows still needs a place for its other version.
            self._placed |= {slot.key: None for slot in set(part.ours) & set(part.theirs) if isinstance(slot, Slot)}
            self.pieces.append(Conflict(*sides))
            if sides[0] != sides[1]:
                self.unsettled |= {slot.key for slot in (*part.ours, *part.theirs) if isinstance(slot, Slot)}
                self.has_settled_outline = False
        elif isinstance(part, str):
            self.pieces.append(part)
        elif part.key not in self._placed:
            self._placed[part.key] = None
            gap, own = self._gap(part.key, following), self._merged(part.key)
            self.places[part.key] = slice(len(self.pieces) + 1, len(self.pieces) + 1 + len(own))
            self.pieces += [gap, *own]
            if any(isinstance(piece, Conflict) and piece.ours != piece.theirs for piece in own):
                self.unsettled.add(part.key)
        elif self._units[part.key].task and not is_new(self._units[part.key]):
            self.moved_twice.append(self._units[part.key])
        self._last_kind = self._units[part.key].kind if isinstance(part, Slot) else ""

    def _merged(self, key: Hashable) -> list[str | Conflict]:
        base, ours, theirs = (version.get(key) for version in self._versions)
        if key in self._clashes:
            return [conflict_of(base, ours, theirs)]
        return merge_unit(base, ours, theirs)

    def _gap(self, key: Hashable, following: Entry | Hunk[Entry] | None) -> str:
        base, ours, theirs = (version[key].gap if key in version else None for version in self._versions)
        gap, kind = prefer_changed(base, ours, theirs), self._units[key].kind
        if self._last_kind != kind:
            last = self.pieces[-1] if self.pieces else ""
            return gap or "" if isinstance(last, Conflict) or last.strip() else ""
        neighbour = self._units[following.key] if isinstance(following, Slot) else None
        choices = [gap, ours, theirs, neighbour.gap if neighbour and neighbour.kind == kind else None]
        return next((gap for gap in choices if gap is not None), self._newline * (kind in ("entry", "loop", "block")))

    def _side_text(self, entries: list[Entry], side: int) -> str:
        """A conflict's base, or one side with the other side's changes to its units wherever those merge."""
        pieces = []
        for entry in entries:
            if isinstance(entry, str):
                pieces.append(entry)
            else:
                pieces.append(self._versions[side][entry.key].gap or "")
                own = self._versions[side][entry.key].text
                merged = self._merged(entry.key) if side and entry.key in self._versions[3 - side] else [own]
                pieces += [part if isinstance(part, str) else part[side - 1] for part in merged]
        return "".join(pieces)

    def _place_strays(self) -> None:
        """If the two sides moved things so that git dropped a unit that both still have, keep it in sight."""
        for key, unit in self._versions[1].items():
            if key in self._versions[2] and key not in self._placed:
                self.pieces += [Conflict(unit.text, ""), Conflict("", self._versions[2][key].text)]
                self.unsettled.add(key)
