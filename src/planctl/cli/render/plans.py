"""The list of plans."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from planctl.cli.render import Outcome, Output, renders
from planctl.cli.tables import aligned
from planctl.model.plan.progress import caveats, next_or_why_not
from planctl.model.plan.task import with_ref
from planctl.model.text import listing, plural, shorten, words
from planctl.operations.plans import Plans
from planctl.project.listing import FoundPlan

_UNITS = {"y": 365 * 86400, "mo": 30 * 86400, "d": 86400, "h": 3600, "m": 60}
_GAP = 2
_SHORTEST_NEXT, _ROOM_FOR_BARS = 8, 72


@renders("plans")
def plans(done: Outcome[Plans], out: Output) -> None:
    found = done.result
    say = out.text if out.is_terminal else out.note
    shown = [row for row in found.items if found.is_of_all or not (out.is_terminal and row.complete)]
    print_table(shown, found.now, out)
    if not found.is_of_all and (out.is_terminal or not shown):
        left = {
            "finished": len(found.items) - len(shown),
            "archived": 0 if found.is_of_open else found.count_archived(),
        }
        if counts := [plural(count, f"{kind} plan") for kind, count in left.items() if count]:
            say(f"{'+ ' if shown else 'Only '}{listing(counts)}; see --all.")
        elif not shown:
            say(_nothing(found))
    elif not shown:
        say(_nothing(found))
    if work := found.work_file:
        say(f"GSD-Lite's {work.as_posix()} is here; see `planctl work status`.")


def _nothing(found: Plans) -> str:
    return "No unfinished plans." if found.is_of_open else "No plans found. `planctl init NAME` starts one."


def print_table(rows: Sequence[FoundPlan], now: datetime, out: Output) -> None:
    """A pipe gets them in the order given, and a terminal gets the unfinished ones first, newest first."""
    if rows and out.is_terminal:
        _draw(sorted(rows, key=lambda row: (row.archived, not row.is_open, now - (row.changed or now))), now)
    elif rows:
        cells = [
            ["*" * row.active, row.path_from_root, row.dialect, _done(row), row.name, _next(row, 70)] for row in rows
        ]
        out.text(aligned([["", "PATH", "DIALECT", "DONE", "NAME", "NEXT"], *cells]))


def _done(row: FoundPlan) -> str:
    return f"{row.counts.completed}/{row.counts.total}" if row.counts else "?"


def _next(row: FoundPlan, limit: int) -> str:
    if row.plan is None:
        return f"cannot be read: {row.error and row.error.message}"
    if row.complete and not row.next:
        text = f"complete{caveats(row.plan)}"
    else:
        text = shorten(with_ref(row.next).removeprefix("Task ") if row.next else next_or_why_not(row.plan), limit)
    return "archived; " * row.archived + text


def _age(row: FoundPlan, now: datetime) -> str:
    if (changed := row.changed) is None:
        return "?"
    seconds = int((now - changed).total_seconds())
    return next((f"{seconds // size}{unit}" for unit, size in _UNITS.items() if seconds >= size), "now")


def _draw(rows: Sequence[FoundPlan], now: datetime) -> None:
    """One line a plan. As the terminal narrows, the path and dialect go, and then the bar; the rest is cut to fit."""
    from planctl.cli.screen import Screen

    screen = Screen()
    uses = Counter(row.name for row in rows)  # a name that two plans have would not choose either
    names = [row.name if uses[row.name] == 1 else row.path_from_root for row in rows]
    digits = max(len(_done(row)) for row in rows)
    bar = 10 if screen.width >= _ROOM_FOR_BARS else 0
    done = [
        (screen.bar(row.counts, bar) if row.counts else screen.text(" " * bar))
        + screen.text(_done(row).rjust(digits + bool(bar)))
        for row in rows
    ]
    columns = {
        "": [screen.text("*" * row.active) for row in rows],
        "PLAN": [screen.text(words(name), "bold") for name in names],
        "DONE": done,
        "AGE": [screen.text(_age(row, now), "dim") for row in rows],
        "NEXT": [screen.text(words(_next(row, screen.width))) for row in rows],
        "DIALECT": [screen.text(row.dialect, "dim") for row in rows],
        "PATH": [screen.text(words(row.path_from_root), "dim") for row in rows],
    }
    widths = {heading: max(len(heading), *(cell.cell_len for cell in cells)) for heading, cells in columns.items()}
    widths = _fitted({heading: width for heading, width in widths.items() if width}, screen.width)
    lines = [[screen.text(heading, "bold") for heading in widths], *zip(*(columns[one] for one in widths), strict=True)]
    for cells in lines:
        line = screen.text(" " * _GAP).join(map(screen.fitted, cells, widths.values()))
        line.rstrip()
        screen.print(line, no_wrap=True, overflow="crop")


def _fitted(widths: dict[str, int], room: int) -> dict[str, int]:
    def excess() -> int:
        return sum(widths.values()) + _GAP * (len(widths) - 1) - room

    for extra in ("PATH", "DIALECT"):
        if excess() > 0:
            del widths[extra]
    shared = widths["PLAN"] + widths["NEXT"] - max(excess(), 0)
    if shared < 2 * _SHORTEST_NEXT and excess() > 0:
        del widths["NEXT"]
        return widths | {"PLAN": max(widths["PLAN"] - max(excess(), 0), 1)}
    name = min(widths["PLAN"], max(shared // 2, shared - widths["NEXT"]))
    return widths | {"PLAN": name, "NEXT": shared - name}
