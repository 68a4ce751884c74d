"""Detect changes that merge cleanly as text, but together mean what neither side meant."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from planctl.matching.units import Unit
from planctl.model.plan.claims import claim_root, owner_of

_Units = Mapping[Hashable, Unit]


def clashes(versions: Sequence[_Units]) -> dict[Hashable, str]:
    """The keys of the units to show as conflicts, each with the reason."""
    base, ours, theirs = versions
    claimed = dict.fromkeys(_claimed_by_two(versions), "is in a tree that the two sides gave to different owners")
    return claimed | dict([*_misdirected(base, ours, theirs), *_misdirected(base, theirs, ours)])


def _misdirected(base: _Units, one: _Units, other: _Units) -> Iterator[tuple[Hashable, str]]:
    """What `other` edited, under an id or in a place that `one` gave to something else."""
    for key in base.keys() & one.keys() & other.keys():
        is_replaced = one[key].is_replacement and one[key].title != other[key].title
        if is_replaced and other[key].whole != base[key].whole:
            yield key, "was edited on one side, and on the other something else has taken its place"
        if one[key].is_interchangeable and other[key].text not in (base[key].text, one[key].text):
            yield key, "was edited on one side, and on the other cannot be told from a task of the same title"


def _claimed_by_two(versions: Sequence[_Units]) -> set[Hashable]:
    """The claimed tasks of each tree that the two sides gave to different owners."""
    trees: dict[Hashable, tuple[dict[Hashable, str], ...]] = {}
    for at, units in enumerate(versions):
        keys = {unit.task: key for key, unit in units.items() if unit.task}
        for task, key in keys.items():
            if owner := owner_of(task):
                trees.setdefault(keys.get(claim_root(task)), ({}, {}, {}))[at][key] = owner
    contested: set[Hashable] = set()
    for base, *sides in trees.values():
        ours, theirs = (dict(side.items() - base.items()) for side in sides)
        if ours and theirs and set(ours.values()) != set(theirs.values()):
            contested |= ours.keys() ^ theirs.keys()
    return contested
