"""Fit the parts of a brief into a number of characters."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from planctl.model.text import listing

_MARK = "[cut]"
_LEAST = 40  # less of a part than this says nothing


class Part(NamedTuple):
    """`weight` is its share of the room, where there is not enough for all. A part with none is never cut."""

    heading: str
    text: str
    weight: int = 1


def fit(parts: Sequence[Part], max_chars: int) -> tuple[str, list[str]]:
    """The Markdown, and the names of the parts that were cut. It is too long only if what is never cut is."""
    parts = [part for part in parts if part.text]
    whole = _joined(parts, max(len(part.text) for part in parts))
    if len(whole[0]) <= max_chars:
        return whole
    share = bisect_left(range(1, max_chars + 1), True, key=lambda share: len(_joined(parts, share)[0]) > max_chars)
    return _joined(parts, share)


def _joined(parts: Sequence[Part], share: int) -> tuple[str, list[str]]:
    blocks, cut = [], []
    for part in parts:
        text = part.text
        if part.weight and len(text) > share * part.weight:
            text = _start_of(text, share * part.weight) if part.heading else ""
            if part.heading:
                cut.append(part.heading.lower())
        if text:
            blocks.append(f"## {part.heading}\n\n{text}" if part.heading else text)
    if cut:
        blocks.append(f"Cut for length: {listing(cut, most=99)}.")
    return "\n\n".join(blocks) + "\n", cut


def _start_of(text: str, length: int) -> str:
    """Up to the end of a line or a word, with no code block left open."""
    if length < _LEAST:
        return ""
    ends = (text.rfind(gap, length // 2, length + 1) for gap in "\n ")
    kept = re.sub(r"(?:(?:^|\n+)#+ .*)+$", "", text[: next((end for end in ends if end > 0), length)].rstrip())
    closing = ""
    for lead, fence in re.findall(r"(?m)^([ \t]*(?:[-*+] )?)(`{3,}(?!.*`)|~{3,})", kept):
        closing = "" if closing and fence.startswith(closing.strip()) else closing or " " * len(lead) + fence
    return kept and "\n".join(filter(None, [kept, closing, _MARK]))
