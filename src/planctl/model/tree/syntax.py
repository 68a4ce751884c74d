"""The nodes whose children have names. Positions among a node's children are known here alone."""

from typing import Literal, NamedTuple, TypeVar, cast

from planctl.model.status import Status
from planctl.model.tree.node import Node, child

_Kind = TypeVar("_Kind", bound=Node)


class Form(NamedTuple):
    """What a task with no checkbox says outside its text, and how its status is written."""

    name: Literal["bullet", "heading", "row", "todo"]
    status: Status
    id: str | None
    details: tuple[str, ...] = ()  # a row's other cells, or the remark after a status
    depends: tuple[str, ...] = ()
    group: int = 0  # tasks of one group, such as a table, share their spelling of statuses
    blank: str = "{}"  # what to write where there is no status yet
    may_be_bare: bool = False  # with no status, it is still a pending task
    content: str | None = None  # a todo's text, as YAML reads it
    quote: str = ""  # and that value's style


class ItemNode(Node):
    """A task or criterion. `paragraph` is its first one, from just after the checkbox."""

    __slots__ = ()

    @property
    def form(self) -> Form | None:
        """None for a list item with a checkbox."""
        return None

    @property
    def own_lines(self) -> tuple[Node, ...]:
        """All that comes before the body."""
        return self._children[:3]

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


class FormNode(ItemNode):
    """An emoji bullet, a heading, a row or a todo. `checkbox` is whatever says its status, wherever that stands."""

    __slots__ = ()

    @property
    def form(self) -> Form:
        return cast(Form, getattr(self._children[0], "form", None))

    @property
    def own_lines(self) -> tuple[Node, ...]:
        has_status = len(self._children) > 3 and "checkbox" in (self._children[1].kind, self._children[3].kind)
        return self._children[: 5 if has_status else 3]

    @property
    def checkbox(self) -> Node:
        return cast(Node, child(self, "checkbox") or child(child(self, "status_line"), "checkbox"))

    @property
    def paragraph(self) -> Node:
        return cast(Node, child(self, "task_text"))

    @property
    def body(self) -> tuple[Node, ...]:
        return self._children[len(self.own_lines) :]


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
    "task__form": FormNode,
    "task__heading": FormNode,
    "criterion__form": FormNode,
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
