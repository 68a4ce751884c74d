"""Conflict markers: writing them in git's styles, and reading a text that holds some."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planctl.merge.lines import Conflict
from planctl.model.errors import PlanError
from planctl.model.text import BOM, lines_with_ends, shared_start

STYLES = ("merge", "diff3", "zdiff3")
_MARKER = r"(<+|\|+|>+)(?: [^\r\n]*)?[\r\n]*|(=+)[\r\n]*"


class Markers(NamedTuple):
    size: int = 7
    style: str = "merge"

    def check(self) -> None:
        if not 1 <= self.size <= 1000:
            raise PlanError("bad_value", "the marker size must be from 1 to 1000")
        if self.style not in STYLES:
            raise PlanError("bad_value", f"the conflict style must be merge, diff3 or zdiff3, not {self.style!r}")

    def text(self, pieces: Iterable[str | Conflict], newline: str) -> str:
        shown = pieces if self.style == "diff3" else _tidied(pieces)
        return "".join(piece if isinstance(piece, str) else self._marked(piece, newline) for piece in shown)

    def _marked(self, conflict: Conflict, newline: str) -> str:
        base = [("|", " base", conflict.base)] if self.style != "merge" else []
        parts = [("<", " ours", conflict.ours), *base, ("=", "", conflict.theirs), (">", " theirs", "")]
        return "".join(f"{char * self.size}{label}{newline}{text}" for char, label, text in parts)


def _tidied(pieces: Iterable[str | Conflict]) -> list[str | Conflict]:
    """Move the lines that a conflict's two sides share at either end out of it."""
    tidy: list[str | Conflict] = []
    for piece in pieces:
        if isinstance(piece, str):
            tidy.append(piece)
            continue
        ours, theirs = lines_with_ends(piece.ours), lines_with_ends(piece.theirs)
        head = shared_start(ours, theirs)
        tail = shared_start(ours[head:][::-1], theirs[head:][::-1])
        mine, yours = ("".join(lines[head : len(lines) - tail]) for lines in (ours, theirs))
        tidy += [*ours[:head], Conflict(mine, yours, piece.base), *ours[len(ours) - tail :]]
    return tidy


def readings(base: str, sides: Sequence[str], depth: int = 4) -> list[str]:
    """The base with its conflicts settled one way, and the other; or just the base, if it has none.

    Where there are several common ancestors, git merges them to make the base, and leaves the conflicts in. A
    conflict that a side has too was committed, or is an example, and is only text.
    """
    lines = lines_with_ends(base)
    one, other = lines.copy(), lines.copy()
    for start, ours_end, middle, end in reversed(_outer_conflicts(lines) if depth else []):
        if not any("".join(lines[start : end + 1]) in side for side in sides):
            one[start : end + 1], other[start : end + 1] = lines[start + 1 : ours_end], lines[middle + 1 : end]
    if one == lines:
        return [base]
    settled = dict.fromkeys("".join(version).removeprefix(BOM) for version in (one, other))
    return [text for outer in settled for text in readings(outer, sides, depth - 1)]


def _outer_conflicts(lines: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Where each one opens, its first side ends, its second starts, and it closes. Any size counts, in fences too."""
    conflicts: list[tuple[int, int, int, int]] = []
    last: dict[str, int] = {}
    for at, line in enumerate(lines):
        if line[0] in "<|=>" and (found := re.fullmatch(_MARKER, line)):
            mark = found[1] or found[2]
            last[mark] = at
            start, base, middle = (last.get(char * len(mark), -1) for char in "<|=")
            if mark[0] == ">" and 0 <= start < middle:
                while conflicts and conflicts[-1][-1] > start:
                    conflicts.pop()
                conflicts.append((start, base if start < base < middle else middle, middle, at))
                del last["<" * len(mark)]
    return conflicts
