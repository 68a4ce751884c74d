"""The same plan under two paths."""

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher


def likely_renames(
    gone: Mapping[str, set[str]],
    come: Mapping[str, set[str]],
    is_possible: Callable[[str, str], bool] = lambda old, new: True,
) -> dict[str, str]:
    """Each deleted path with the new file that has most of its titles, if that is at least half of them."""
    scored = [
        (share, SequenceMatcher(None, old, new).ratio(), old, new)
        for new, titles in come.items()
        for old, before in gone.items()
        if before and (share := len(before & titles) / len(before)) >= 0.5 and is_possible(old, new)
    ]
    found: dict[str, str] = {}
    for *_, old, new in sorted(scored, reverse=True):
        if old not in found and new not in found.values():
            found[old] = new
    return found
