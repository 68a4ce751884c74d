"""Titles and tags, read from the parsed text of a task or heading."""

from __future__ import annotations

from collections.abc import Iterable

from planctl.model.escapes import read_value
from planctl.model.text import BLANK
from planctl.model.tree.node import Node
from planctl.model.tree.syntax import TagNode


def title_of(parts: Iterable[Node], kinds: tuple[str, ...] = ("title",)) -> str:
    """The text around the tags, with one gap where a tag stood."""
    pieces: list[str] = []
    for part in parts:
        if part.kind in kinds:
            piece = part.text.lstrip(BLANK) if pieces and pieces[-1][-1] in BLANK else part.text
            if piece:
                pieces.append(piece)
    return "".join(pieces).strip(BLANK)


def tag_key(tag: TagNode) -> str:
    return written_key(tag).lower()


def written_key(tag: TagNode) -> str:
    return tag.key.text.replace("\\", "")[1:-1]


def tags_of(parts: Iterable[Node]) -> dict[str, str]:
    """Tags by lower-case key. The values of a repeated key are joined by commas."""
    values: dict[str, list[str]] = {}
    for part in parts:
        if isinstance(part, TagNode):
            values.setdefault(tag_key(part), []).append(read_value(part.value.text).strip())
    return {key: ",".join(repeats) for key, repeats in values.items()}
