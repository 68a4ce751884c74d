"""Merging the order of units and prose. git does it; here we settle what only looks like a conflict."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from typing import NamedTuple

from planctl.dialects.devloop import DEVLOOP
from planctl.intent.positions import is_filler
from planctl.matching.shape import Shape
from planctl.matching.units import Unit
from planctl.merge.lines import Hunk
from planctl.model.plan.section import Section
from planctl.model.text import heading_key
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD
from planctl.writers.plan.sections import block_of

# What a table's row, or a line of Kiro's waves, is about: its first cell, or its id.
_ROW_NAME = r'\s*(\|[^|]*|\{\s*"(?:id|wave)"\s*:[^,]*)'


class Slot(NamedTuple):
    """A unit's place in an outline. `contested` marks one that this side edited and the other removed."""

    key: Hashable
    contested: bool = False


Entry = str | Slot
_Version = list[str | Unit]


def settle(hunk: Hunk[Entry], units: Mapping[Hashable, Unit]) -> list[Entry] | None:
    """The merged hunk, if at most one side changed its prose or reordered it; otherwise None."""
    base = hunk.base
    for spine, other in _candidates(hunk):
        shared = set(base) & set(spine) & set(other)
        order = [[e for e in version if isinstance(e, Slot) and e in shared] for version in (base, spine, other)]
        if _prose(other) not in (_prose(base), _prose(spine)) or order[2] not in order[:2]:
            continue
        # What was added to a section that the other side removed has no home.
        has_additions = any(isinstance(entry, Slot) for entry in set(other) - set(base) - set(spine))
        if has_additions and _headings(spine) < _headings(other):
            return None
        return _graft(base, spine, other, units)
    if rows := _row_by_row(hunk):
        return rows
    if with_phases := _with_both_sides_phases(hunk, units):
        return with_phases
    # One side started the log where the other started some other section.
    first, last = sorted(hunk[1:], key=_starts_log)
    is_section = "".join(_prose(first)[:1]).startswith("#") and not any(map(_is_log_heading, _prose(first)))
    return first + last if not base and is_section and _starts_log(last) else None


def _row_by_row(hunk: Hunk[Entry]) -> list[Entry] | None:
    """If the two sides changed different rows of a table, such as a roadmap's progress, and renamed none."""
    if len(set(map(len, hunk))) > 1:
        return None
    merged: list[Entry] = []
    for base, ours, theirs in zip(*hunk, strict=True):
        rows = (base, ours, theirs)
        names = {
            found[1].strip() if isinstance(row, str) and (found := re.match(_ROW_NAME, row)) else None for row in rows
        }
        if len(set(rows)) == 3 or len(names) > 1 or None in names:
            return None
        merged.append(theirs if ours == base else ours)
    return merged


def _with_both_sides_phases(hunk: Hunk[Entry], units: Mapping[Hashable, Unit]) -> list[Entry] | None:
    """If each side added whole phases here, and no number twice: all of them, in the order of their numbers."""
    (ours, our_phases), (theirs, their_phases) = map(_cut_at_phases, hunk[1:])
    numbers = [number for number, _ in (*our_phases, *their_phases)]
    if not (our_phases and their_phases) or len(set(numbers)) < len(numbers) or -1 in numbers:
        return None
    if any(_prose(part) for part in (hunk.base, ours, theirs)):
        return None
    # git leaves a blank line that both sides have outside the hunk.
    heading = next(line for line in _prose(our_phases[0][1]) if line.startswith("#"))
    blank, merged = heading[len(heading.rstrip("\r\n")) :], _graft(hunk.base, ours, theirs, units)
    for _, lines in sorted([*our_phases, *their_phases], key=lambda phase: phase[0]):
        merged += [*[blank] * bool(merged or _is_blank(hunk.ours[0])), *_trimmed(lines)]
    return [*merged, *[blank] * _is_blank(hunk.ours[-1])]


def _cut_at_phases(version: list[Entry]) -> tuple[list[Entry], list[tuple[int, list[Entry]]]]:
    """What is before the first heading; and each heading's number, or -1, with its lines and the rule above it."""
    parts: list[tuple[int, list[Entry]]] = [(-1, [])]
    for entry in version:
        above = parts[-1][1]
        if isinstance(entry, str) and entry.startswith("#"):
            found = re.match(rf"#+\s+(?:(?:{PHASE_WORD}|{TASK_WORD})\s*)?(\d{{1,9}})(?:[:\s]|\.\s)", entry)
            filler = len(list(takewhile(lambda line: isinstance(line, str) and is_filler(line), reversed(above))))
            parts.append((int(found[1]) if found else -1, above[len(above) - filler :]))
            del above[len(above) - filler :]
        parts[-1][1].append(entry)
    return parts[0][1], parts[1:]


def _is_blank(entry: Entry) -> bool:
    return isinstance(entry, str) and not entry.strip()


def _trimmed(lines: list[Entry]) -> list[Entry]:
    kept = [at for at, line in enumerate(lines) if not _is_blank(line)]
    return lines[kept[0] : kept[-1] + 1]


def _starts_log(version: list[Entry]) -> bool:
    return any(map(_is_log_heading, _prose(version)[:1]))


def _is_log_heading(line: str) -> bool:
    return line.startswith("#") and DEVLOOP.is_log(heading_key(line))


def _candidates(hunk: Hunk[Entry]) -> list[tuple[list[Entry], list[Entry]]]:
    """The side to build on comes first: theirs only if ours left even the blank lines alone."""
    base, ours, theirs = ([entry for entry in version if isinstance(entry, str)] for version in hunk)
    pairs = [(hunk.ours, hunk.theirs), (hunk.theirs, hunk.ours)]
    return pairs[::-1] if ours == base != theirs else pairs


def _prose(version: list[Entry]) -> list[str]:
    return [entry for entry in version if isinstance(entry, str) and entry.strip()]


def _headings(version: list[Entry]) -> int:
    return sum(line.startswith("#") for line in _prose(version))


def _numbered(version: list[Entry]) -> list[tuple[Entry, int]]:
    """Tells equal lines of prose apart."""
    seen: Counter[Entry] = Counter()
    numbered = []
    for entry in version:
        numbered.append((entry, seen[entry]))
        seen[entry] += 1
    return numbered


def _graft(base: list[Entry], spine: list[Entry], other: list[Entry], units: Mapping[Hashable, Unit]) -> list[Entry]:
    """The spine, less the units that the other side removed, plus those that it added."""
    known, kept = set(base), set(other)
    positions = {entry: at for at, entry in enumerate(_numbered(spine))}
    additions: dict[int, list[Slot]] = {}
    waiting: list[Slot] = []  # these follow reworded prose, so they go before the next entry that both have
    point: int | None = 0
    for entry, occurrence in _numbered(other):
        if (entry, occurrence) in positions:
            additions.setdefault(positions[entry, occurrence], []).extend(waiting)
            waiting, point = [], positions[entry, occurrence] + 1
        elif isinstance(entry, Slot):
            if entry not in known:
                (waiting if point is None else additions.setdefault(point, [])).append(entry)
        elif entry.strip():
            point = None
    additions.setdefault(len(spine), []).extend(waiting)
    merged: list[Entry] = []
    waiting = []
    for at, item in enumerate([*spine, None]):
        waiting += additions.get(at, [])
        # The spine's own additions go first, unless that would part a subtask from its parent.
        is_own = isinstance(item, Slot) and item not in known and item not in kept
        depth = units[item.key].indent if isinstance(item, Slot) and is_own else -1
        going = next((n for n, slot in enumerate(waiting) if units[slot.key].indent <= depth), len(waiting))
        merged += waiting[:going]
        waiting = waiting[going:]
        if item is not None and (isinstance(item, str) or item in kept or item not in known):
            merged.append(item)
    return merged


def with_sections_aligned(versions: Sequence[_Version], shapes: Sequence[Shape]) -> list[_Version]:
    """Move in every version the sections that one side moved. git would take that for a removal and an addition."""
    aligned = [list(version) for version in versions]
    # Inner sections first: changing their order leaves the outer ones where they were.
    for home, are_sections in reversed(shapes[0].lists):
        lists = [shape.lists.get((home, True), []) if are_sections else [] for shape in shapes]
        common = set(lists[0]).intersection(*lists[1:])
        base, ours, theirs = ([key for key in keys if key in common] for keys in lists)
        wanted = theirs if ours == base else ours
        if wanted == base or theirs not in (base, wanted):
            continue
        for at, order in enumerate((base, ours, theirs)):
            if order != wanted:
                blocks = _blocks(versions[at], shapes[at], lists[at])
                aligned[at] = _rearranged(aligned[at], blocks, _with_the_rest(wanted, base, lists[at]))
    return aligned


def _with_the_rest(wanted: list[Hashable], base: list[Hashable], own: list[Hashable]) -> list[Hashable]:
    """A section that not every version has stays behind the last one above it that was not moved."""
    runs = SequenceMatcher(None, base, wanted, autojunk=False).get_matching_blocks()
    unmoved = {key for start, _, size in runs for key in base[start : start + size]}
    followers: dict[Hashable, list[Hashable]] = {key: [] for key in (None, *wanted)}
    above: Hashable = None
    for key in own:
        if key in unmoved:
            above = key
        elif key not in followers:
            followers[above].append(key)
    return [*followers[None], *(key for first in wanted for key in (first, *followers[first]))]


def _blocks(items: _Version, shape: Shape, keys: list[Hashable]) -> dict[Hashable, slice]:
    """The items of each section, less the blank lines and rules that part it from the next."""
    sizes = (len(item) if isinstance(item, str) else len(item.gap or "") + len(item.text) for item in items)
    starts = [0, *accumulate(sizes)]
    blocks = {}
    for key in keys:
        section = shape.parts[key]
        assert isinstance(section, Section)
        start, end = (bisect_left(starts, position) for position in block_of(shape.plan, section))
        while end > start and isinstance(last := items[end - 1], str) and is_filler(last):
            end -= 1
        blocks[key] = slice(start, end)
    return blocks


def _rearranged(items: _Version, blocks: dict[Hashable, slice], order: list[Hashable]) -> _Version:
    result: _Version = []
    position = 0
    for place, key in zip(blocks.values(), order, strict=True):
        result += items[position : place.start] + items[blocks[key]]
        position = place.stop
    return result + items[position:]
