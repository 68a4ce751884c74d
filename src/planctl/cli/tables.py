"""Rows as aligned text, CSV or Markdown. In each, a cell stays text."""

import csv
import io
import re
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]


def aligned(rows: Rows) -> str:
    """The last column is left ragged, so a long title does not widen every row."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip().replace("\n", " ") for row in rows
    )


def as_csv(rows: Rows) -> str:
    text = io.StringIO()
    # A spreadsheet runs a cell that starts with one of these as a formula.
    safe = [[f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell for cell in row] for row in rows]
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue().removesuffix("\n")


def as_markdown(rows: Rows) -> str:
    head, *body = ([re.sub(r"(\\*)([|<])", r"\1\1\\\2", cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
