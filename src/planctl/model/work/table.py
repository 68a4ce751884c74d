"""Markdown tables in GSD-Lite files. Real files name their columns in many ways, so each gets a role."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from planctl.model.plan.section import Section
from planctl.model.text import name_key
from planctl.model.tree.node import Node, children
from planctl.model.tree.syntax import TableNode

_ROLES = {
    "id": ("id", "#", "log id", "log", "loop id", "phase", "entry"),
    "title": ("summary", "event", "title", "name", "loop", "description", "question"),
    "date": ("date", "completed", "created", "discovered", "timestamp", "when"),
    "task": ("task", "task id"),
    "context": ("context", "source", "notes"),
    "outcome": ("outcome", "result", "resolution"),
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names}


class Table(NamedTuple):
    node: TableNode
    section: Section | None

    @property
    def roles(self) -> list[str]:
        names = [name_key(cell.text.replace("*", "")) for cell in cells_of(self.node.head)]
        return [_ROLE_OF.get(name, name) for name in names]


def cells_of(row: Node) -> list[Node]:
    """The row's cells, with an empty one for each `||`."""
    cells: list[Node] = []
    parts = [part for part in row.children if part.kind != "space"]
    for before, part in pairwise(parts):
        if part.kind == "cell":
            cells.append(part)
        elif before.kind == "pipe":
            cells.append(Node("cell", (), part.start))
    return cells


def rows_of(table: Table) -> Iterator[tuple[Node, dict[str, str]]]:
    """Each row, with its values by role."""
    roles = table.roles
    for row in children(table.node, "table_row"):
        cells = [cell.text.strip().replace("\\|", "|").replace("<br>", "\n") for cell in cells_of(row)]
        yield row, dict(reversed(list(zip(roles, cells, strict=False))))
