"""Finds the Current Understanding blocks. Matching a tag's name is beyond a grammar, so it is done here."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planctl.grammars import WORK
from planctl.model.text import BLANK, heading_key
from planctl.model.work.work import KEY_EVENTS, KNOWN_BLOCKS, SESSION_LOGS, UNDERSTANDING
from planctl.parsers.lexer import Line
from planctl.parsers.tokens import PLAIN
from planctl.parsers.tree import terminal

_SPACES = re.compile(r"[ \t\xa0]*+")
_LAYOUT_HTML = frozenset({"br", "hr", "img", "div", "details"})


class Tag(NamedTuple):
    """`terminal` is OPEN_TAG, CLOSE_TAG or STRAY_TAG."""

    terminal: str
    start: int
    end: int
    number: int
    name: str


def find_tags(text: str, lines: Sequence[Line], entry_starts: set[int]) -> list[Tag]:
    """The outermost pairs, and the stray tags between them, in source order."""

    def is_named(line: Line, *names: str) -> bool:
        return line.level > 0 and heading_key(text[slice(*line.inner)]).startswith(names)

    def walls(first: int) -> Iterator[int]:
        """No block reaches into the log, where tags are quoted freely."""
        for at in range(first, len(lines)):
            if lines[at].start in entry_starts or is_named(lines[at], KEY_EVENTS, *SESSION_LOGS):
                yield at

    heading = next((at for at, line in enumerate(lines) if is_named(line, UNDERSTANDING)), None)
    if heading is not None:
        end = next(walls(heading), len(lines))
        window = lines[heading + 1 : end]
        return _within_section(_outermost(text, window), window, lines[heading].level)
    cuts = [0, *walls(0), len(lines)]
    stretches = [_outermost(text, lines[start:end]) for start, end in pairwise(cuts)]
    return _first_of_each(stretches)


def _within_section(tags: list[Tag], window: Sequence[Line], level: int) -> list[Tag]:
    """The tags before the first heading that ends the section. A heading inside a block ends nothing."""
    at = 0
    for line in window:
        if line.kind == "HEADING" and line.level <= level:
            while at < len(tags) and tags[at].start < line.start:
                at += 1
            if not at or tags[at - 1].terminal != "OPEN_TAG":
                return tags[:at]
    return tags


def _first_of_each(stretches: list[list[Tag]]) -> list[Tag]:
    tags: list[Tag] = []
    seen: set[str] = set()
    for is_log, stretch in enumerate(stretches):
        for tag in stretch:
            if tag.name not in seen and (tag.terminal != "STRAY_TAG" or not is_log or tag.name in KNOWN_BLOCKS):
                tags.append(tag)
            if tag.terminal == "CLOSE_TAG":
                seen.add(tag.name)
    return tags


def _outermost(text: str, lines: Sequence[Line]) -> list[Tag]:
    tags: list[Tag] = []
    partners: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {}
    for tag, may_be_prose in _candidates(text, lines):
        if tag.terminal == "OPEN_TAG":
            unclosed.setdefault(tag.name, []).append(len(tags))
        elif unclosed.get(tag.name):
            partners[unclosed[tag.name].pop()] = len(tags)
        elif may_be_prose:
            continue
        tags.append(tag)
    outermost, at = [], 0
    while at < len(tags):
        outermost += [tags[at], tags[partners[at]]] if at in partners else [tags[at]._replace(terminal="STRAY_TAG")]
        at = partners.get(at, at) + 1
    return outermost


def _candidates(text: str, lines: Sequence[Line]) -> Iterator[tuple[Tag, bool]]:
    """A tag opens at the start of a line, and closes at either end of one, or on the line where it opened."""
    for line in lines:
        if (line.kind not in PLAIN and line.kind != "QUOTE") or text.find("<", line.start, line.end) < 0:
            continue
        free = _skip_spaces(text, line.start)  # where a tag would have nothing but tags before it
        opened = set()
        for found in terminal((WORK, ("any_tag",)), "TAG").finditer(text, line.start, line.end):
            closes, name = found[0][1] == "/", found[0].strip("</>").split()[0].lower()
            leads = found.start() == free
            after = _skip_spaces(text, found.end())
            if name in _LAYOUT_HTML or text[found.start() - 1 : found.start()] in ("`", "\\"):
                continue
            if not closes and leads:
                opened.add(name)
                yield Tag("OPEN_TAG", *found.span(), line.number, name), False
            elif closes and (leads or name in opened or text[after : after + 1] in BLANK):
                free = after
                yield Tag("CLOSE_TAG", *found.span(), line.number, name), not leads


def _skip_spaces(text: str, position: int) -> int:
    found = _SPACES.match(text, position)
    return found.end() if found else position
