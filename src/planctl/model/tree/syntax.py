"""The nodes whose children have names. Positions among a node's children are known here alone."""

from typing import TypeVar, cast

from planctl.model.tree.node import Node

_Kind = TypeVar("_Kind", bound=Node)


class ItemNode(Node):
    """A task or criterion. `paragraph` is its first one, from just after the checkbox."""

    __slots__ = ()

    @property
    def bullet(self) -> Node:
        return self._children[0]

    @property
    def checkbox(self) -> Node:
        return self._children[1]

    @property
    def paragraph(self) -> Node:
        return self._children[2]

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[3:]


class LogEntryNode(Node):
    """An entry of the Progress Log."""

    __slots__ = ()

    @property
    def bullet(self) -> Node:
        return self._children[0]

    @property
    def first_line(self) -> Node:
        return self._children[1]

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[2:]


class HeadingNode(Node):
    """`ending` is the line end, with any closing hashes or underline."""

    __slots__ = ()

    @property
    def mark(self) -> Node:
        return self._children[0]

    @property
    def title(self) -> Node:
        return self._children[1]

    @property
    def ending(self) -> Node:
        return self._children[2]


class SectionNode(Node):
    """A heading, and what is under it."""

    __slots__ = ()

    @property
    def heading(self) -> HeadingNode:
        return cast(HeadingNode, self._children[0])

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[1:]


class TagNode(Node):
    """`key` includes the bracket and the colon."""

    __slots__ = ()

    @property
    def key(self) -> Node:
        return self._children[0]

    @property
    def value(self) -> Node:
        return self._children[1]


class RecordNode(Node):
    """A WORK.md entry, or a loop with a heading."""

    __slots__ = ()

    @property
    def header(self) -> Node:
        return self._children[0]

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[1:]


class BlockNode(Node):
    """A Current Understanding block."""

    __slots__ = ()

    @property
    def opening(self) -> Node:
        return self._children[0]

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[1:-1]

    @property
    def closing(self) -> Node:
        return self._children[-1]


class TableNode(Node):
    """`rule` is the row of hyphens."""

    __slots__ = ()

    @property
    def head(self) -> Node:
        return self._children[0]

    @property
    def rule(self) -> Node:
        return self._children[1]


NODE_TYPES: dict[str, type[Node]] = {
    "task": ItemNode,
    "criterion": ItemNode,
    "summary": ItemNode,
    "log_entry": LogEntryNode,
    "heading": HeadingNode,
    "section": SectionNode,
    "tag": TagNode,
    "entry": RecordNode,
    "loop": RecordNode,
    "block": BlockNode,
    "table": TableNode,
}


def children_of(node: Node, kind: type[_Kind]) -> list[_Kind]:
    return [part for part in node.children if isinstance(part, kind)]


def last_part(node: Node) -> Node:
    """The last node in this one that is not blank and holds no other block."""
    while (
        node.kind in ("document", "section", "task", "criterion", "summary", "log_entry", "entry", "loop")
        and node.children
    ):
        node = next((part for part in reversed(node.children) if part.kind != "gap"), node.children[-1])
    return node
