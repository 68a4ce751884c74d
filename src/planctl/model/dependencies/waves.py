"""Kiro's `waves` block: JSON in a fence, which lists the ids that may run together, in the order that they run."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planctl.model.text import count_line_ends
from planctl.model.tree.node import Node, Span, children

# The block is searched, not loaded: an edit needs each id's position, and JSON would read the id 1.10 as 1.1.
_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
_TOKEN = rf"{_STRING}(?:\s*+:)?|[\[\]{{}}]|\d[\d.]*+"
_OPENING = r'"waves"\s*:\s*\['
_NUMBER_KEYS = ("id", "wave")
_DEPENDENCY_KEYS = ("dependson", "depends_on", "dependencies")


class Listed(NamedTuple):
    """A task's id in the block. `span` includes any quotes."""

    id: str
    span: Span


class Wave(NamedTuple):
    number: str
    line: int
    tasks: list[Listed]
    depends_on: list[Listed]  # the tasks that it names as going first


class WavesBlock(NamedTuple):
    fence: Node
    waves: list[Wave]


def find_waves(holders: Sequence[Node]) -> WavesBlock | None:
    """The first such block that stands straight in one of these nodes."""
    for fence in (fence for holder in holders for fence in children(holder, "fence")):
        if opening := re.search(_OPENING, fence.text):
            return WavesBlock(fence, list(_waves(fence, opening.end())))
    return None


def _waves(fence: Node, start: int) -> Iterator[Wave]:
    """A wave is an object with `tasks`, or a bare list of ids."""
    text, depth, key, count = fence.text, 0, "", 0
    wave, counted = Wave("", fence.line, [], []), 0
    for token in re.compile(_TOKEN).finditer(text, start):
        word = token[0]
        if word in "[{":
            if depth == 0:
                line = wave.line + count_line_ends(text, counted, token.start())
                wave, key, counted = Wave(str(count), line, [], []), "tasks", token.start()
            depth += 1
        elif word in "]}":
            depth -= 1
            if depth < 0:
                return
            if depth == 0:
                count += 1
                yield wave
        elif word.endswith(":"):
            key = word.rstrip(":").strip().strip('"').lower() if depth == 1 else key
        elif depth:
            listed = Listed(word.strip('"'), Span(fence.start + token.start(), fence.start + token.end()))
            if key in _NUMBER_KEYS:
                wave = wave._replace(number=listed.id)
            elif key == "tasks" and depth <= 2:
                wave.tasks.append(listed)
            elif key in _DEPENDENCY_KEYS and word.startswith('"'):  # a bare number there is a wave's
                wave.depends_on.append(listed)
