"""Moving tasks, each with all that is under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from planctl.intent.places import Place, extent, sibling, tree_of
from planctl.intent.positions import gap_end, gap_start, line_at, line_end_before
from planctl.intent.shared_text import SharedText
from planctl.intent.splice import Splice, apply, in_order, insertion
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.text import BLANK, SPACES, dedent, indent_of, is_open_ended, lines_with_ends, tidy_bullet, width
from planctl.model.tree.node import Span
from planctl.writers import style
from planctl.writers.plan import labels, task_list


class Move(NamedTuple):
    """`tasks` are the outermost. `ids` are those that must change for them to stand in `place`."""

    tasks: Sequence[Task]
    blocks: Sequence[Span]
    place: Place
    ids: Mapping[Task, str]


def blocks_of(plan: Plan, tasks: Sequence[Task]) -> list[Span]:
    """The lines that travel. A tag that pairs with one outside the task stays."""
    shared = SharedText(plan)
    return [Span(task.node.start, shared.movable_end(task.node, extent(plan, task).end)) for task in tasks]


def run_of(plan: Plan, task: Task) -> list[tuple[Task, Span]]:
    """The task's list: it and the siblings that only blank lines part from it."""
    peers = [(t, extent(plan, t)) for t in plan.tasks if t.parent is task.parent and t.section is task.section]
    runs: list[list[tuple[Task, Span]]] = []
    for peer, span in peers:
        if not runs or gap_start(plan.text, span.start) > runs[-1][-1][1].end:
            runs.append([])
        runs[-1].append((peer, span))
    return next(run for run in runs if task in dict(run))


def move_tasks(plan: Plan, move: Move) -> list[Splice]:
    ruler, place = Ruler(plan.text), move.place
    text, blocks = ruler.text, [ruler.whole(block) for block in move.blocks]
    neighbour = place.after or place.before
    run = {task: ruler.whole(span) for task, span in run_of(plan, neighbour)} if neighbour else {}
    bullets = {re.sub(r"\d+", "", task.node.bullet.text) for task in run}
    if neighbour and set(blocks) <= set(run.values()) and len(bullets) == 1:
        at = list(run).index(neighbour) + bool(place.after)
        return ruler.fitted(reorder(text, list(run.values()), blocks, at))
    pieces = [_as_placed(plan, move, task, text[slice(*block)]) for task, block in zip(move.tasks, blocks, strict=True)]
    # The writer of new tasks knows the gaps, and gets one line to stand for them all.
    gap = task_list.gap_at(plan, place)
    (start, _), frame = task_list.insert_tasks(plan, place, ["\0"], gap)
    newline = style.newline_at(text, start)
    if start == len(plan.text) < len(text):
        start, frame = len(text), frame[len(newline) :] + newline
    between = "".join(line + newline for line in gap)
    arrival = insertion(start, frame.replace(f"\0{newline}", between.join(pieces)))
    cuts = [_cut(plan, text, span, start) for span in joined(text, blocks, gap_start)]
    return ruler.fitted([arrival, *cuts])


def _cut(plan: Plan, text: str, span: Span, arrival: int) -> Splice:
    """With one of the two gaps that would then meet, unless the tasks arrive in that gap."""
    gap, following = gap_start(text, span.start), gap_end(text, span.end)
    if any(task.node.start < span.end < task.node.end and task.node.start >= span.start for task in plan.tasks):
        return Splice(span, style.newline_at(text, span.start) * (gap == span.start > 0))  # what stays must not run on
    first = next((task for task in plan.tasks if task.node.start == span.start), None)
    opens_a_list = first and not sibling(plan, first, -1)
    has_next = first and any(t.node.start == following and t.parent is first.parent for t in plan.tasks)
    if opens_a_list and has_next:
        cut = Span(span.start, following)
    else:
        runs_on = opens_a_list and following == span.end and line_at(text, following).strip(BLANK)[:1] not in "#"
        cut = Span(span.start if runs_on else gap, span.end)
    return Splice(span if cut.start < arrival < cut.end else cut, "")


def _as_placed(plan: Plan, move: Move, task: Task, text: str) -> str:
    start, tree = task.node.start, tree_of(plan, task)
    renames = [labels.set_id(other, move.ids[other]) for other in tree if other in move.ids]
    text = apply(text, [Splice(Span(span.start - start, span.end - start), new) for span, new in renames])
    old, new = task.node.bullet.text, task_list.bullet_at(plan, move.place)
    if not (move.place.after or move.place.before):  # a list of its own keeps its kind of bullet
        new = indent_of(new) + old.lstrip(SPACES)
    return with_bullet(text, old, old if tidy_bullet(old) == new else new)


def counted(tasks: Sequence[Task]) -> int | None:
    """The first number of a list whose bullets count up by one."""
    numbers = [int(found[0]) for task in tasks if (found := re.search(r"\d+", task.node.bullet.text))]
    return numbers[0] if len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(tasks))) else None


def recount(tasks: Sequence[Task], first: int) -> dict[Task, Splice]:
    """For each task whose bullet has the wrong number."""
    found = {task: re.search(r"\d+", task.node.bullet.text) for task in tasks}
    return {
        task: Splice(Span(task.node.start + digits.start(), task.node.start + digits.end()), str(number))
        for number, (task, digits) in enumerate(found.items(), first)
        if digits and int(digits[0]) != number
    }


class Ruler:
    """A text as it would be with a final line end. Splices for that are made to fit the text itself."""

    def __init__(self, text: str) -> None:
        self._size = len(text)
        self.text = text + style.newline_at(text, len(text)) * is_open_ended(text)

    def whole(self, span: Span) -> Span:
        return Span(span.start, len(self.text)) if span.end == self._size else span

    def fitted(self, splices: Iterable[Splice]) -> list[Splice]:
        joined: list[Splice] = []
        for splice in in_order(splices):
            if joined and joined[-1].span.end == splice.span.start:
                last = joined.pop()
                splice = Splice(Span(last.span.start, splice.span.end), last.text + splice.text)
            joined.append(splice)
        if not joined or joined[-1].span.end <= self._size:
            return joined
        (start, _), text = joined.pop()
        before = line_end_before(self.text, start)
        text = self.text[before:start] + text
        return [*joined, Splice(Span(before, self._size), text[: line_end_before(text, len(text))])]


def reorder(text: str, run: Sequence[Span], moving: Sequence[Span], at: int) -> list[Splice]:
    """`run` is parted by gaps alone. Those of it that are `moving` go, in that order, to its position `at`."""
    going = set(moving)
    order = [*(s for s in run[:at] if s not in going), *moving, *(s for s in run[at:] if s not in going)]
    gaps = ["", *(text[one.end : other.start] for one, other in pairwise(run))]
    splices, position, between = [], run[0].start, ""
    for gap, span in zip(gaps, order, strict=True):
        between += gap
        if span in going:
            between += text[span.start : span.end]
        else:
            splices.append(Splice(Span(position, span.start), between))
            position, between = span.end, ""
    splices.append(Splice(Span(position, run[-1].end), between))
    return [splice for splice in splices if text[slice(*splice.span)] != splice.text]


def joined(text: str, blocks: Iterable[Span], start_of_gap: Callable[[str, int], int]) -> list[Span]:
    """Those that only a gap parts, as one."""
    found: list[Span] = []
    for span in sorted(blocks):
        found.append(
            Span(found.pop().start, span.end) if found and start_of_gap(text, span.start) <= found[-1].end else span
        )
    return found


def with_bullet(text: str, old: str, new: str) -> str:
    """A list item's lines under another bullet. Those that were indented under the old one keep their depth."""
    if old == new:
        return text
    first, *later = lines_with_ends(text)
    before, after = indent_of(old), indent_of(new)
    growth = width(style.under(new)) - width(after) - width(style.under(old)) + width(before)
    lines = [new + first[len(old) :]]
    for line in later:
        column = width(indent_of(line))
        if line.strip(BLANK) and column >= width(before):
            rest = line[len(before) :] if line.startswith(before) else dedent(line, width(before))
            if column > width(before) and rest.startswith(" "):
                rest = (
                    " " * growth + rest
                    if growth >= 0
                    else dedent(rest, min(-growth, max(column - width(before) - 2, 0)))
                )
            line = after + rest
        lines.append(line)
    return "".join(lines)
