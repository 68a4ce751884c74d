"""The lossless syntax tree that every kind of document shares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Span(NamedTuple):
    """A half-open range of characters in the source."""

    start: int
    end: int


class Node:
    """An immutable piece of a document. The texts of the leaves, joined, are the source."""

    __slots__ = ("_children", "_end", "_kind", "_line", "_start")

    def __init__(self, kind: str, children: Sequence[Node], at: int = 0) -> None:
        self._kind = kind
        self._children = tuple(children)
        if children:
            first = children[0]
            self._start: int = first._start
            self._end: int = children[-1]._end
            self._line: int = first._line
        else:
            self._start, self._end, self._line = at, at, 1

    @property
    def kind(self) -> str:
        return self._kind

    @property
    def span(self) -> Span:
        return Span(self._start, self._end)

    @property
    def start(self) -> int:
        return self._start

    @property
    def end(self) -> int:
        return self._end

    @property
    def line(self) -> int:
        """The line that the node starts on, counted from 1."""
        return self._line

    @property
    def children(self) -> tuple[Node, ...]:
        return self._children

    @property
    def text(self) -> str:
        parts = self._children
        return parts[0].text if len(parts) == 1 else "".join([part.text for part in parts])

    def leaves(self) -> Iterator[Node]:
        """The nodes without children, in source order."""
        stack = [self]
        while stack:
            node = stack.pop()
            if node.children:
                stack.extend(reversed(node.children))
            else:
                yield node

    def _peek(self) -> Node:
        return self

    def to_dict(self) -> dict[str, Any]:
        """The tree as `planctl ast` prints it."""
        head = {"kind": self._kind, "span": [self._start, self._end]}
        if self.children:
            return {**head, "children": [child.to_dict() for child in self.children]}
        return {**head, "text": self.text}

    def __repr__(self) -> str:
        return f"<Node {self._kind} {self._start}:{self._end}>"


def peek(node: Node) -> Node:
    """The node, for one look at its children: if they are parsed on demand, they are not kept."""
    return node._peek()


def last_leaf(node: Node) -> Node:
    """Found without parsing what comes before it."""
    while node.children:
        node = node.children[-1]
    return node


def child(node: Node | None, kind: str) -> Node | None:
    """The first child of that kind."""
    for candidate in node.children if node else ():
        if candidate._kind == kind:
            return candidate
    return None


def child_text(node: Node | None, kind: str) -> str | None:
    found = child(node, kind)
    return found.text if found else None


def children(node: Node, kind: str) -> list[Node]:
    return [candidate for candidate in node.children if candidate._kind == kind]
