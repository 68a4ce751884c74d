"""A task's details (the bullets and paragraphs under it), and their labels, as in `Files: a.py`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planctl.model.escapes import unescape_line
from planctl.model.text import BLANK, dedent, indent_of, lines_with_ends, split_lines, width, words
from planctl.model.tree.node import Node, Span
from planctl.model.tree.syntax import ItemNode

_BULLET = r"\s*(?:[-*+]|\d{1,9}[.)])[ \t\xa0]"


class Detail(NamedTuple):
    """`lines` are where it is written, with their ends."""

    text: str
    lines: list[Span]


def read_details(item: ItemNode, wrapped: str) -> list[Detail]:
    """`wrapped`, the later lines of the task's first paragraph, is the first."""
    details: list[tuple[list[str], list[Span]]] = []
    outer, content, gap = 0, 0, list[Span]()
    for line, span in _lines(item, wrapped):
        if not line.strip(BLANK):
            gap.append(span)
            continue
        bullet, indent = re.match(_BULLET, line), width(indent_of(line))
        if not details or (indent <= outer and (bullet or gap)):
            outer, content = indent, width(bullet[0]) if bullet else indent
            if not details and wrapped:  # it need not be indented at all
                outer = max(outer, width(item.bullet.text))
            details.append(([line[bullet.end() :] if bullet else line.lstrip(BLANK)], [span]))
        else:
            details[-1][0].extend([""] * bool(gap) + [dedent(line, content)])
            details[-1][1].extend([*gap, span])
        gap = []
    return [Detail("\n".join(map(unescape_line, lines)).strip(BLANK), spans) for lines, spans in details]


def is_detail(node: Node) -> bool:
    """Whether this part of a task's body is neither a subtask nor its status."""
    return not isinstance(node, ItemNode) and node.kind != "status_line"


def _lines(item: ItemNode, wrapped: str) -> Iterator[tuple[str, Span]]:
    paragraph = item.paragraph
    if wrapped:
        later = Span(paragraph.start + len(lines_with_ends(paragraph.text)[0]), paragraph.end)
        yield from ((line, later) for line in split_lines(wrapped)[:-1])
    for node in item.body:
        position = node.start
        for line in lines_with_ends(node.text) if is_detail(node) else ():
            yield line.rstrip("\r\n"), Span(position, position := position + len(line))


_LABELLED = r"(?s)([*_]{0,2})([^\s*_:`\[][^*:`\n]{0,60}?)([*_]{0,2} ?:[*_]{0,2})(?:(\s+)(.*))?"


class Labelled(NamedTuple):
    """The detail is `opening`, `key`, `colon`, a gap, `value` and `closing`."""

    opening: str
    key: str
    colon: str
    value: str
    closing: str

    def saying(self, value: str, key: str | None = None) -> str:
        """The same detail with another value. A value that is a list starts on a line of its own."""
        gap = "\n" if re.match(r"[-*+] ", value) else " "
        return f"{self.opening}{key or self.key}{self.colon}{gap}{value}{self.closing}"


def read_label(detail: str) -> Labelled | None:
    if (found := re.fullmatch(_LABELLED, detail)) is None:
        return None
    opening, key, colon, _, value = found.groups("")
    closing = opening if opening and opening not in colon and value.endswith(opening) else ""
    return Labelled(opening, key, colon, value.removesuffix(closing), closing)


def has_label(detail: str, key: str) -> bool:
    label = read_label(detail)
    return bool(label and words(label.key).casefold() == words(key.strip("*_: ")).casefold())
