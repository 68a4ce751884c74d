"""Telling a reworded title from another one that took its place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice, product

from planctl.matching.units import Unit
from planctl.matching.wording import WORD

_ALIKE = 0.5
# `Mop the hall` and `Paint the hall` share half of their words. In doubt, a conflict costs less than a wrong tick.
_REWORDED = 0.75
_UNDOING = r"\b(?:remove|delete|drop|disable|revert|undo|stop|deprecate|not|never|don.t)\b"
_MOST_RIVALS = 400
_FILLER = (
    "an?|the|and|or|for|with|from|into|in|on|of|to|at|up|all|new|add|fix|make|write|create|update|implement"
    "|de[lrs]?|l[ae]s?|el|d[ai]s|die"
)


def mark_replacements(base: Sequence[Unit], side: Sequence[Unit]) -> None:
    """Flag each unit of `side` that was matched with one of the base, but seems to be about something else."""
    old, new = ({unit.key: unit for unit in units if unit.title} for units in (base, side))
    gone = [unit for key, unit in old.items() if key not in new or new[key].title != unit.title]
    come = [unit for key, unit in new.items() if key not in old or old[key].title != unit.title]
    has_rivals = len(gone) * len(come) <= _MOST_RIVALS
    for unit in come:
        if original := old.get(unit.key):
            # Where ids were swapped or shifted, one of the two is more like some third unit.
            rivals = [*((original, other) for other in come), *((other, unit) for other in gone)] if has_rivals else []
            score = _likeness(original, unit)
            is_reversed = len({bool(re.search(_UNDOING, one.title.lower())) for one in (original, unit)}) > 1
            has_a_better = score < 1 and any(_likeness(*pair) > score for pair in rivals)
            unit.is_replacement = score < _REWORDED or is_reversed or has_a_better


def have_a_namesake(ours: Sequence[Unit], theirs: Sequence[Unit]) -> bool:
    """Whether a unit of each has the same id or, where neither has one, a title that may be the other's reworded."""
    if {(unit.kind, unit.id or unit.title) for unit in ours} & {(unit.kind, unit.id or unit.title) for unit in theirs}:
        return True
    pairs = product(*([unit for unit in units if not unit.id] for units in (ours, theirs)))
    return any(_likeness(*pair) >= _ALIKE for pair in islice(pairs, _MOST_RIVALS))


def likely_rewordings(gone: Sequence[Unit], come: Sequence[Unit]) -> list[tuple[Unit, Unit]]:
    """A task with both a new id and a new title is matched with none, but may be one of those that seem gone."""
    return [pair for pair in islice(product(gone, come), _MOST_RIVALS) if _likeness(*pair) >= _REWORDED]


def _likeness(one: Unit, other: Unit) -> float:
    """The share of the shorter wording's words that the longer one has too."""
    texts = (unicodedata.normalize("NFKC", f"{unit.title} {unit.body}"[:200]).casefold() for unit in (one, other))
    words = [set(re.findall(WORD, text) or [text]) for text in texts]
    telling = [{word for word in found if not re.fullmatch(_FILLER, word)} for found in words]
    few, many = sorted(telling if all(telling) else words, key=len)
    return sum(word in many or _has_variant(word, many) for word in few) / len(few)


def _has_variant(word: str, others: set[str]) -> bool:
    """With another ending, or a slip of the keys. A number has neither."""
    if word.isdigit() or len(word) < 2:
        return False
    shares_stem = any(other.startswith(word[:5]) or (other[1:] and word.startswith(other)) for other in others)
    return shares_stem or bool(get_close_matches(word, others, 1, 0.8))
