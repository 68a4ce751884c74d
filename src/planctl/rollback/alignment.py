"""Which line of one text is which line of another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from planctl.model.text import shared_start

_MOST_COMPARISONS = 2500
_ALIKE = 0.5


def align(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each old line that is still in its place, as it was or reworded, its index in `new`. Both rise."""
    # Blank lines would match anywhere, so they are paired last, within the gaps.
    olds, news = ([at for at, line in enumerate(lines) if line.strip()] for lines in (old, new))
    found = _align([old[at] for at in olds], [new[at] for at in news])
    marks = [(olds[one], news[other]) for one, other in found]
    pairs = dict(marks)
    for (start, new_start), (end, new_end) in pairwise([(-1, -1), *marks, (len(old), len(new))]):
        if start + 1 < end:
            head, tail = _shared_ends(old[start + 1 : end], new[new_start + 1 : new_end])
            pairs.update((start + step, new_start + step) for step in range(1, head + 1))
            pairs.update((end - step, new_end - step) for step in range(1, tail + 1))
    return pairs


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    head = shared_start(list(old), list(new))
    return head, shared_start(list(old[head:])[::-1], list(new[head:])[::-1])


def _align(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """difflib is slow on long files, so it sees only the part that differs."""
    head, tail = _shared_ends(old, new)
    yield from ((at, at) for at in range(head))
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for kind, *bounds in matcher.get_opcodes():
        start, end, new_start, new_end = (head + bound for bound in bounds)
        olds, news = range(start, end), range(new_start, new_end)
        is_plain = kind == "equal" or len(olds) == len(news) == 1
        yield from zip(olds, news, strict=True) if is_plain else _similar(old, new, olds, news)
    yield from ((len(old) - back, len(new) - back) for back in range(tail, 0, -1))


def _similar(old: Sequence[str], new: Sequence[str], olds: range, news: range) -> list[tuple[int, int]]:
    """Line for line, if they are all alike; or else the likest two, and then the same on each side of them."""
    in_turn = list(zip(olds, news, strict=False))
    if len(olds) == len(news) and all(old[a] == new[b] or _likeness(old[a], new[b]) >= _ALIKE for a, b in in_turn):
        return in_turn
    if len(olds) * len(news) > _MOST_COMPARISONS:
        return []
    scores = ((_likeness(old[one], new[other]), -one, -other) for one in olds for other in news)
    score, one, other = max(scores, default=(0, 0, 0))
    if score < _ALIKE:
        return []
    one, other = -one, -other
    before = _similar(old, new, range(olds.start, one), range(news.start, other))
    return [*before, (one, other), *_similar(old, new, range(one + 1, olds.stop), range(other + 1, news.stop))]


def _likeness(one: str, other: str) -> float:
    """The share of the shorter line's words that both have."""
    mine, theirs = set(re.findall(r"\w+", one)), set(re.findall(r"\w+", other))
    if not (mine and theirs):
        return 0
    return len(mine & theirs) / min(len(mine), len(theirs)) + (one == other)


def unchanged(old: Sequence[str], new: Sequence[str], pairs: dict[int, int]) -> dict[int, int]:
    """For each old line that `new` has word for word, its index there: in its place, or moved if it is the only one."""
    same = {at: to for at, to in pairs.items() if old[at] == new[to]}
    taken = set(same.values())
    gone = Counter(line for at, line in enumerate(old) if at not in same)
    come = Counter(line for at, line in enumerate(new) if at not in taken)
    places = {line: at for at, line in enumerate(new) if at not in taken and come[line] == gone[line] == 1}
    return same | {
        at: places[line] for at, line in enumerate(old) if at not in same and line.strip() and line in places
    }
