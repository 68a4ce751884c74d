"""A three-way merge of sequences, done by `git merge-file`."""

import subprocess
import tempfile
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from planctl.model.errors import PlanError
from planctl.model.text import lines_with_ends

Item = TypeVar("Item", bound=Hashable)


class Hunk(NamedTuple, Generic[Item]):
    """A stretch that the two sides changed in different ways."""

    base: list[Item]
    ours: list[Item]
    theirs: list[Item]


class Conflict(NamedTuple):
    ours: str
    theirs: str
    base: str = ""


def conflicts_in(pieces: Iterable[str | Conflict]) -> int:
    return sum(isinstance(piece, Conflict) for piece in pieces)


def merge_sequences(base: Sequence[Item], ours: Sequence[Item], theirs: Sequence[Item]) -> list[Item | Hunk[Item]]:
    if base == ours or ours == theirs:
        return list(theirs)
    if base == theirs:
        return list(ours)
    # git sees a number for each item, so no encoding, line end or marker-like line can confuse it.
    items = list(dict.fromkeys([*base, *ours, *theirs]))
    numbers = {item: number for number, item in enumerate(items)}
    merged: list[Item | Hunk[Item]] = []
    hunk: Hunk[Item] = Hunk([], [], [])
    side: list[Item] | None = None
    texts = ["".join(f"{numbers[item]}\n" for item in version) for version in (base, ours, theirs)]
    for line in git_merge(texts)[0].splitlines():
        if line.isdigit():
            (merged if side is None else side).append(items[int(line)])
        elif line.startswith("<"):
            hunk = Hunk([], [], [])
            merged.append(hunk)
            side = hunk.ours
        else:
            side = {"|": hunk.base, "=": hunk.theirs}.get(line[0])
    return merged


def merge_prose(base: str, ours: str, theirs: str) -> list[str | Conflict]:
    merged = merge_sequences(*map(lines_with_ends, (base, ours, theirs)))
    return [
        Conflict(*map("".join, (part.ours, part.theirs, part.base))) if isinstance(part, Hunk) else part
        for part in merged
    ]


def git_merge(texts: Sequence[str], marker_size: int = 7, style: str = "diff3") -> tuple[str, int]:
    """The base, ours and theirs exactly as git merges them, and how many conflicts that holds."""
    base, ours, theirs = texts
    try:
        with tempfile.TemporaryDirectory() as folder:
            names = ["ours", "base", "theirs"]
            for name, text in zip(names, (ours, base, theirs), strict=True):
                Path(folder, name).write_bytes(text.encode(errors="surrogateescape"))
            command = [
                "git",
                "-c",
                f"merge.conflictStyle={style}",
                "merge-file",
                "--stdout",
                *[f"--{style}"] * (style != "merge"),
            ]
            command += [f"--marker-size={marker_size}", *(f"-L{name}" for name in names)]
            paths = [Path(folder, name) for name in names]
            done = subprocess.run([*command, *paths], capture_output=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise PlanError("git_failed", f"merging needs git and a temporary folder: {error}") from None
    if not 0 <= done.returncode <= 127:
        raise PlanError("git_failed", f"git merge-file failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="surrogateescape"), done.returncode
