"""The next free id or phase number. It is above every one that the plan names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

from planctl.model.dependencies.references import PHASE_PREFIX, phase_named
from planctl.model.plan.plan import Plan, dialect_of
from planctl.writers.plan.names_in_use import names_in_passing, names_used

_NUMBERED = r"(.*?)(\d{1,18})[a-zA-Z]?"
_SUFFIXED = r"(T)(\d{3,18})[a-zA-Z]?(-[A-Z][A-Z\d]*)"  # T002-MIN


class TaskIds:
    """Hands out the ids for one version of a plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._given: list[str] = []
        self._highest: dict[str, int] = {}

    @cached_property
    def _used(self) -> list[str]:
        return list(names_used(self._plan))

    @cached_property
    def _avoided(self) -> set[str]:
        return names_in_passing(self._plan)

    def next(self, like: str, group: str | None = None) -> str:
        """The next id in the series of `like`. For a dotted id, `group` replaces what is before the last dot."""
        if (stem := dialect_of(self._plan).stem_of(like)) != like:
            return self.next(stem) + like.removeprefix(stem)
        prefix, digits = split_id(like)
        if group and prefix.endswith("."):
            prefix = f"{group}."
        elif group and prefix.endswith("-") and prefix[0].isdigit():  # `02-01` is the first of phase 2
            prefix = re.sub(r"^\d(?!\d)", r"0\g<0>", group) + "-"
        if prefix not in self._highest:
            self._highest[prefix] = highest([*self._used, *self._given], prefix)
        names = (join_id(prefix, number, digits) for number in count(self._highest[prefix] + 1))
        return next(name for name in names if name.lower() not in self._avoided)

    def take(self, names: Sequence[str]) -> None:
        """A new task has these, as its id and its dependencies."""
        self._given += names
        for prefix, number in self._highest.items():
            self._highest[prefix] = max(number, highest(names, prefix))


def split_id(name: str) -> tuple[str, str]:
    """What names its series, and its digits."""
    parts = re.fullmatch(_SUFFIXED, name) or re.fullmatch(_NUMBERED, name)
    return (parts[1], parts[2]) if parts else (f"{name}.", "1")


def suffix_of(name: str) -> str:
    """`-MIN` of `T002-MIN`."""
    parts = re.fullmatch(_SUFFIXED, name)
    return parts[3] if parts else ""


def shape_of(name: str) -> str:
    """`#.#` for `1.2` and `4A.10b`."""
    return re.sub(r"\d+[a-z]?(?![a-z])", "#", name.removesuffix(suffix_of(name)).lower())


def join_id(prefix: str, number: int, like: str) -> str:
    """With the padding of the digits `like`."""
    padding = len(like) if like.startswith("0") or prefix.endswith("T") else 1
    return f"{prefix}{number:0{padding}}"


def next_phase_number(plan: Plan) -> str:
    numbers = [phase.number for phase in plan.phases if phase.number]
    ids_hold_phases = dialect_of(plan).first_label[0] != "1"  # `2.1` is under task 2 where tasks count from 1
    used = [phase_named(name) or name * (ids_hold_phases and "." in name) for name in names_used(plan)]
    used = [number for number in used if not re.fullmatch(dialect_of(plan).optional_phases, number)]
    padding = max((len(found[0]) for number in numbers if (found := re.match(r"0\d+", number))), default=1)
    if numbers and (last := re.match(r"(\d+-)(\d+)", numbers[-1])):  # `2-01` is the first of milestone 2
        return join_id(last[1], highest([*used, *numbers], last[1]) + 1, last[2])
    avoided = names_in_passing(plan)
    number = next(number for number in count(highest(used, "") + 1) if f"{PHASE_PREFIX}{number}" not in avoided)
    return f"{number:0{padding}}"


def highest(ids: Iterable[str], prefix: str) -> int:
    """The highest number that follows `prefix` in any of the ids, or 0."""
    prefix, digits = prefix.lower(), re.compile(r"\d{1,18}")
    found = (digits.match(name, len(prefix)) for name in map(str.lower, ids) if name.startswith(prefix))
    return max((int(number[0]) for number in found if number), default=0)


def next_serial(prefix: str, ids: Sequence[str]) -> str:
    """One more than the highest LOG or LOOP id, with as many digits as the last one has."""
    last = next((name for name in reversed(ids) if name.startswith(prefix)), f"{prefix}000")
    return f"{prefix}{highest(ids, prefix) + 1:0{sum(map(str.isdigit, last))}}"
