"""The list of plans."""

from collections.abc import Sequence

from planctl.cli.render import Outcome, Output, renders
from planctl.cli.tables import aligned
from planctl.model.plan.progress import caveats, next_or_why_not
from planctl.model.plan.task import with_ref
from planctl.model.text import shorten
from planctl.operations import Listed
from planctl.project.listing import FoundPlan


@renders("plans")
def plans(done: Outcome[Listed[FoundPlan]], out: Output) -> None:
    rows = done.result.items
    if not rows:
        out.note("No plans found. `planctl init NAME` starts one, and --all lists archived ones.")
    elif out.is_terminal:
        _draw(rows)
    else:
        cells = [["*" * row.active, row.path_from_root, row.dialect, _done(row), row.name, _next(row)] for row in rows]
        out.text(aligned([["", "PATH", "DIALECT", "DONE", "NAME", "NEXT"], *cells]))


def _done(row: FoundPlan) -> str:
    return f"{row.counts.completed}/{row.counts.total}" if row.counts else "?"


def _next(row: FoundPlan) -> str:
    if row.plan is None:
        return f"cannot be read: {row.error and row.error.message}"
    if row.complete and not row.next:
        text = f"complete{caveats(row.plan)}"
    else:
        text = shorten(with_ref(row.next).removeprefix("Task ") if row.next else next_or_why_not(row.plan), 70)
    return "archived; " * row.archived + text


def _draw(rows: Sequence[FoundPlan]) -> None:
    from planctl.cli.screen import Screen

    screen = Screen()
    table = screen.table("", "PLAN", "PROGRESS", "NEXT")
    table.columns[2].no_wrap = True
    for row in rows:
        name = screen.text(f"{row.name}\n", "bold") + screen.text(row.path_from_root, "dim")
        progress = screen.bar(row.counts, 10) if row.counts else screen.text("")
        progress += screen.text(f" {_done(row)}\n") + screen.text(row.dialect, "dim")
        table.add_row("*" * row.active, name, progress, screen.text(_next(row)))
    screen.print(table)
