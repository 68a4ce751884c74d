"""Rows in a table's own columns."""

from __future__ import annotations

from collections.abc import Mapping

from planctl.intent.splice import Splice
from planctl.model.text import split_lines
from planctl.model.tree.node import Node, Span
from planctl.model.work.table import Table, cells_of
from planctl.writers import style


def cell_text(value: str) -> str:
    return "<br>".join(split_lines(value.strip())).replace("|", "\\|")


def add_row(text: str, table: Table, values: Mapping[str, str]) -> Splice:
    """Add a row from values by column role. Other columns stay empty."""
    roles = table.roles
    cells = [values.get(role, "") if roles.index(role) == at else "" for at, role in enumerate(roles)]
    line = f"| {' | '.join(map(cell_text, cells))} |"
    return style.insert_lines(text, table.node.end, [line])


def set_cell(row: Node, column: int, value: str) -> Splice:
    cell = cells_of(row)[column]
    lead = len(cell.text) - len(cell.text.lstrip()) if cell.text.strip() else min(len(cell.text), 1)
    span = Span(cell.start + lead, cell.start + max(len(cell.text.rstrip()), lead))
    return Splice(span, cell_text(value))
