"""The id that each task, and the number that each phase, has by its position."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import count
from string import ascii_lowercase

from planctl.intent.places import required_phases
from planctl.model.dependencies.references import split_letter
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.section import Section, is_title, lineage, phase_number
from planctl.model.plan.task import Task, ancestry, label_of, phase_section
from planctl.model.text import number_key
from planctl.model.tree.node import child
from planctl.writers.plan.names_in_use import uncounted_names
from planctl.writers.plan.numbering import join_id, shape_of, split_id, suffix_of


def phase_numbers(plan: Plan, reserved: Collection[str]) -> dict[Section, str]:
    """The new number of each phase, and of each heading under one that is numbered after it."""
    phases = required_phases(plan)
    written = [phase_number(section) or "" for section in phases]
    others = {number_key(p.number) for p in plan.phases if p.number and not set(lineage(p.section)) & set(phases)}
    like = next((found[0] for number in written if (found := re.match(r"0\d+", number))), "1")
    free = (n for n in count("0" not in map(number_key, written)) if str(n) not in others and str(n) not in reserved)
    numbers = {section: join_id("", next(free), like) for section in phases}
    for section in plan.sections:
        outer = next((above for above in lineage(section.parent) if above in numbers), None)
        old, own = outer and phase_number(outer), phase_number(section)
        if outer and old and own and (inner := re.fullmatch(rf"{re.escape(old)}(\..*|[a-zA-Z])", own)):
            numbers[section] = numbers[outer] + inner[1]
    return {section: number for section, number in numbers.items() if number != phase_number(section)}


def task_ids(
    plan: Plan, scope: Collection[Task], numbers: Mapping[Section, str], reserved: Collection[str]
) -> dict[Task, str]:
    """The new id of each task in `scope` that needs one. `numbers` are the headings' new ones."""
    return _Count(plan, scope, numbers, reserved).ids()


def runs_through_the_plan(plan: Plan) -> bool:
    """Whether its ids count on from phase to phase, as `T001` does."""
    return any(_is_ours(task) and not task.parent and "." not in (task.id or "") for task in plan.tasks)


def _is_ours(task: Task) -> bool:
    """One in brackets, such as `[PROJ-123]`, names a ticket."""
    return bool(task.id) and task.node.kind == "task" and not child(label_of(task), "id_open")


def _is_lettered_step(task: Task) -> bool:
    """As `1.2a` is under `1.2`."""
    parent = _above(task)
    return bool(parent and split_letter(task.id or "")[1]) and shape_of(task.id or "") == shape_of(
        (parent and parent.id) or ""
    )


def _above(task: Task) -> Task | None:
    return next(filter(_is_ours, ancestry(task)[1:]), None)


class _Count:
    def __init__(
        self, plan: Plan, scope: Collection[Task], numbers: Mapping[Section, str], reserved: Collection[str]
    ) -> None:
        self._plan, self._scope, self._numbers = plan, scope, numbers
        self._ids = {task: task.id or "" for task in plan.tasks if _is_ours(task)}
        self._lists: dict[object, list[Task]] = {}
        for task in self._ids:
            self._lists.setdefault(_above(task) or task.section, []).append(task)
        self._usual = Counter((not _above(task), shape_of(name)) for task, name in self._ids.items())
        self._starts_afresh = self._counts_each_list()
        self._last: dict[object, int] = {}
        others = (task.id.lower() for task in plan.tasks if task.id and not (task in scope and task in self._ids))
        self._taken = {*reserved, *(name for name in others if not (self._starts_afresh and name.isdecimal()))}
        self._taken |= set(map(str.lower, uncounted_names(plan)))
        self._taken |= {name.removesuffix(suffix_of(name.upper()).lower()) for name in self._taken}

    def ids(self) -> dict[Task, str]:
        models = {key: self._model(tasks) for key, tasks in self._lists.items()}
        for task, old in list(self._ids.items()):
            key = _above(task) or task.section
            if task in self._scope:
                self._ids[task] = self._next(task, models[key], key)
            elif "." not in old and not _above(task):
                self._last[split_id(old)[0]] = int(split_id(old)[1])
        return {task: name for task, name in self._ids.items() if name != task.id}

    def _counts_each_list(self) -> bool:
        firsts = [key for key, tasks in self._lists.items() if any(task.id == "1" for task in tasks)]
        return len(firsts) > 1 and not dialect_of(self._plan).is_outline

    def _model(self, tasks: list[Task]) -> str:
        """An id of the shape and series that most of the list has. One that was moved in follows the others."""
        is_top, names = not _above(tasks[0]), [task.id or "" for task in tasks]
        shapes, series = Counter(map(shape_of, names)), Counter(split_id(name)[0] for name in names)
        if is_top and dialect_of(self._plan).is_outline and self._usual[True, "#"]:
            return next((name for name in names if name.isdecimal()), "1")
        return max(names, key=lambda n: (shapes[shape_of(n)], self._usual[is_top, shape_of(n)], series[split_id(n)[0]]))

    def _next(self, task: Task, model: str, own_list: object) -> str:
        (prefix, digits), parent, old = split_id(model), _above(task), task.id or ""
        dialect = dialect_of(self._plan)
        if not parent and dialect.stem_of(model) != model:
            return self._next(task, dialect.stem_of(model), own_list) + dialect.parent_suffix
        above = dialect.stem_of(self._ids[parent]) if parent else ""
        peers = self._lists[own_list]
        if above and len(peers) <= len(ascii_lowercase) and all(_is_lettered_step(other) for other in peers):
            return above + ascii_lowercase[peers.index(task)]
        if above[:1].isdigit() and ("." in model or dialect.is_outline):
            prefix = f"{above}."
        elif prefix.endswith(".") and prefix[0].isdigit():
            prefix = self._dotted_prefix(task, prefix)
        elif not old[0].isdigit() and shape_of(old) != shape_of(model):  # another series, in the same list
            prefix, digits = split_id(old)
        series = own_list if not prefix and self._starts_afresh else prefix
        starts_at_0 = any(int(split_id(dialect.stem_of(other.id or ""))[1]) == 0 for other in peers[:1])
        number = self._last.get(series, -starts_at_0) + 1
        while join_id(prefix, number, digits).lower() in self._taken:
            number += 1
        self._last[series] = number
        return join_id(prefix, number, digits) + suffix_of(old)

    def _dotted_prefix(self, task: Task, own: str) -> str:
        """The number of its heading or phase; what its list has after that number stays."""
        numbered = [section for section in lineage(task.section) if phase_number(section) and not is_title(section)]
        phase = phase_section(task)
        if phase not in numbered:
            return own
        assert phase
        old, inner = phase_number(numbered[0]) or "", numbered[0] is not phase
        heading = numbered[0] if inner and old.count(".") + 1 == own.count(".") > 1 else phase
        old, new = phase_number(heading) or "", self._numbers.get(heading) or phase_number(heading) or ""
        written = split_id(task.id or "")[0]
        is_grouped = written.startswith(f"{old}.") and written.count(".") == own.count(".") > old.count(".") + 1
        rest = written[len(old) + 1 :] if is_grouped and len(self._lists[task.section]) > 1 else ""
        return f"{new if own.startswith('0') else number_key(new).upper()}.{rest}"
