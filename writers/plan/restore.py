"""Where archived phases go back. All those of one level are placed in one look at the plan."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from planctl.model.plan.plan import Plan, numbered_phases
from planctl.model.plan.section import Section, landmark, phase_number
from planctl.writers.plan.archive import digest
from planctl.writers.plan.sections import first_phase_position

_SEARCHED_LINES = 200


class Returning(NamedTuple):
    """An archived phase's heading, and what its archive says of where it stood."""

    phase: Section
    came_after: str
    came_before: str
    left_behind: str


def placed(plan: Plan, phases: Sequence[Returning]) -> list[list[tuple[int, Returning]]]:
    """Runs of phases that follow one another, each phase with its position. At one position, the order is as given."""
    outline = _Outline(plan, phases[0].phase.level)
    runs = sorted(_runs(phases, set(outline.marks)), key=lambda run: _order(run[0].phase))
    positions = [list(zip(outline.positions(run), run, strict=True)) for run in runs]
    # Last first: the lines that each left behind are just above those of the next.
    tops: dict[int, int] = {}
    for run in reversed(positions):
        for at, (position, old) in reversed(list(enumerate(run))):
            top = tops.get(position, position)
            # One that was archived after the next left that one's lines behind too.
            tops[position] = min(outline.before_left_behind(below, old.left_behind) for below in {top, position})
            run[at] = tops[position], old
    return positions


def _runs(phases: Sequence[Returning], in_plan: set[str]) -> Iterator[list[Returning]]:
    """Headings repeat, so two phases that name each other are a surer pair than one that names the other."""
    marks = {old: landmark(old.phase) for old in phases}
    # The next phase names this one, if they were archived at once; or the one before, if it was archived later.
    links = {old: [(mark, old.came_before), (old.came_after, old.came_before)] for old, mark in marks.items()}
    offered, returning = set(chain(*links.values())), set(marks.values())
    paired, loose, firsts = defaultdict(list), defaultdict(list), []
    for old in phases:
        if (old.came_after, marks[old]) in offered:
            paired[old.came_after, marks[old]].append(old)
        elif old.came_after in returning and old.came_after not in in_plan:
            loose[old.came_after].append(old)
        else:
            firsts.append(old)
    partners, waiting = {link: iter(found) for link, found in paired.items()}, set(phases)

    def partner(link: tuple[str, str]) -> list[Returning]:
        return list(islice(filter(waiting.__contains__, partners.get(link, ())), 1))

    for first in (*firsts, *phases):
        run, stack = [], [first]
        while stack:
            if (old := stack.pop()) in waiting:
                waiting.remove(old)
                run.append(old)
                at_once = partner(links[old][0])
                earlier = sorted(loose.pop(marks[old], ()), key=lambda other: _order(other.phase))
                stack += reversed([*at_once, *earlier, *([] if at_once else partner(links[old][1]))])
        if run:
            yield run


class _Outline:
    """A plan's headings of one level and above."""

    def __init__(self, plan: Plan, level: int) -> None:
        self._plan = plan
        self._peers = [section for section in plan.sections if section.level <= level]
        self._starts = [*(section.node.start for section in self._peers), len(plan.text)]
        self.marks = [*map(landmark, self._peers)]
        neighbours = list(enumerate(pairwise([*self.marks, ""])))[::-1]
        self._first_pair = {pair: at for at, pair in neighbours}
        self._first = {mark: at for at, (mark, _) in neighbours}

    def positions(self, run: Sequence[Returning]) -> Iterator[int]:
        """After the heading that the run used to follow, if that is still there; or else in number order."""
        came_after, end = run[0].came_after, run[-1].came_before
        if came_after in self._first:
            at, rest = self._first_pair.get((came_after, end), self._first[came_after]) + 1, run
        else:
            yield (position := self._by_number(run[0].phase, end))
            at, rest = bisect_left(self._starts, position), run[1:]
        for old in rest:
            while (
                at < len(self._peers)
                and self.marks[at] not in (old.came_before, end)
                and () < _order(self._peers[at]) < _order(old.phase)
            ):
                at += 1
            yield self._starts[at]

    def _by_number(self, phase: Section, came_before: str) -> int:
        phases, highest = self._numbered
        if _order(phase) and (later := bisect_right(highest, _order(phase))) < len(phases):
            return phases[later].node.start
        if came_before in self._first:
            return self._starts[self._first[came_before]]
        return phases[-1].node.end if phases else self._home

    @cached_property
    def _numbered(self) -> tuple[list[Section], list[tuple[str, ...]]]:
        """The numbered phases, and the highest number up to each."""
        phases = numbered_phases(self._plan)
        return phases, list(accumulate(map(_order, phases), max))

    @cached_property
    def _home(self) -> int:
        return first_phase_position(self._plan)[0]

    def before_left_behind(self, position: int, left_behind: str) -> int:
        """Where the lines that a phase left behind start, if they are still just above `position`."""
        count = left_behind.partition(" ")[0]
        if not count.isdecimal() or not (size := int(count[:6])):
            return position
        starts = self._line_starts
        above = bisect_left(starts, position)
        for end in range(above, max(above - _SEARCHED_LINES, size - 1), -1):
            if digest([self._plan.text[starts[end - size] : starts[end] if end < above else position]]) == left_behind:
                return starts[end - size]
        return position

    @cached_property
    def _line_starts(self) -> list[int]:
        """Of the lines that are not blank."""
        return [found.start() for found in re.finditer(r"[^\r\n]+", self._plan.text) if found[0].strip()]


def _order(section: Section) -> tuple[str, ...]:
    number = phase_number(section)
    return tuple(part.rjust(20) for part in number.split(".")) if number else ()
