"""TaskIndex: look-ups over all of a plan's tasks, by id, position, phase and range."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from planctl.model.dependencies.references import (
    MAX_ABSENT_NAMES,
    PHASE_PREFIX,
    expand,
    items_of,
    phase_named,
    split_letter,
)
from planctl.model.dependencies.waves import WavesBlock, find_waves
from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.details import Detail, read_details
from planctl.model.plan.phase import Phase, phases_in
from planctl.model.plan.section import Section, is_optional_section, is_phase, phase_number
from planctl.model.plan.task import Link, Task, ancestry, phase_section
from planctl.model.plan.task_text import Wording, read_wording
from planctl.model.status import Status
from planctl.model.text import number_key, words
from planctl.model.tree.node import Node, child_text, children
from planctl.model.tree.syntax import Form, ItemNode
from planctl.model.vocabulary import STATUS_WORDS

_FEW = 12
_LONGEST_LABEL = 200
_LONGEST_MARK = 24


class Reader(Protocol):
    """What the model asks of the parsers, on demand. The versions of a plan share one."""

    wordings: dict[str, Wording]

    def inline(self, markdown: str) -> tuple[str, tuple[Link, ...]]: ...

    def stated_dependencies(self, run: Node) -> Iterable[Node]: ...

    def hidden_work(self, plan: Any) -> Sequence[Diagnostic]: ...
    def plain_wording(self, text: str) -> Wording: ...
    def read(self, rule: str, text: str) -> Node | None: ...


class TaskIndex:
    """The parser fills in the tasks, criteria and phase checkboxes; nothing changes after that."""

    def __init__(self, dialect: Dialect, sections: tuple[Section, ...], reader: Reader, path: Path | None) -> None:
        self.path = path
        self.dialect = dialect
        self.sections = sections
        self.reader = reader
        self.tasks: tuple[Task, ...] = ()
        self.criteria: tuple[Task, ...] = ()
        self.phase_checkboxes: dict[Task, tuple[str, list[Task]]] = {}  # with the phase's number, and its tasks
        self._stand_ins: dict[Node, list[Task]] = {}
        self._look_ups = 0
        self._counted: set[Task | Section] = set()
        self._absent_names = 0

    def add_stand_ins(self, checkboxes: Sequence[Task]) -> None:
        self.tasks = tuple(sorted([*self.tasks, *checkboxes], key=_start))
        for checkbox in checkboxes:
            if checkbox.section and not checkbox.section.node.start <= checkbox.node.start < checkbox.section.node.end:
                self._stand_ins.setdefault(checkbox.section.node, []).append(checkbox)

    @property
    def lacks_checkboxes(self) -> bool:
        return bool(self.tasks and self.tasks[0].node.form)

    @cached_property
    def phases(self) -> tuple[Phase, ...]:
        return phases_in(self.sections, self.tasks)

    @cached_property
    def waves(self) -> WavesBlock | None:
        return find_waves([section.node for section in self.sections]) if self.dialect.has_waves else None

    @cached_property
    def by_id(self) -> dict[str, list[Task]]:
        index: dict[str, list[Task]] = {}
        for task in self.tasks:
            if task.id:
                index.setdefault(task.id.lower(), []).append(task)
        return index

    def with_id(self, name: str) -> Sequence[Task]:
        """A few look-ups parse only the tasks that have the id somewhere in their text."""
        name, self._look_ups = name.lower(), self._look_ups + 1
        if self._look_ups > _FEW or "by_id" in vars(self) or self.lacks_checkboxes:
            return self.by_id.get(name, ())
        found = [t for t in self.tasks if name in t.node.paragraph.text[:_LONGEST_LABEL].replace("\\", "").lower()]
        return [task for task in found if task.id and task.id.lower() == name]

    @cached_property
    def by_phase_number(self) -> dict[str, list[Section]]:
        """`Phase N` headings outrank those that are merely numbered."""
        index: dict[str, list[Section]] = {}
        for phase in self.phases:
            if phase.number:
                index.setdefault(number_key(phase.number), []).append(phase.section)
        return {number: list(filter(is_phase, found)) or found for number, found in index.items()}

    @cached_property
    def subtasks(self) -> dict[Task, list[Task]]:
        index: dict[Task, list[Task]] = {}
        for task in sorted((*self.tasks, *self.criteria), key=_start):
            if task.parent:
                index.setdefault(task.parent, []).append(task)
        return index

    @cached_property
    def positions(self) -> dict[Task, str]:
        """`@2.3.1` is in the second phase. Tasks outside every phase are in `@0`, and criteria in `@c`."""
        placed = {task for phase in self.phases for task in phase.tasks}
        groups = {"0": tuple(task for task in self.tasks if task not in placed), "c": self.criteria}
        groups |= {str(at): phase.tasks for at, phase in enumerate(self.phases, 1)}
        positions: dict[Task, str] = {}
        lists = [(f"@{name}", [task for task in tasks if not task.parent]) for name, tasks in groups.items()]
        while lists:
            prefix, tasks = lists.pop()
            for at, task in enumerate(tasks, 1):
                positions[task] = f"{prefix}.{at}"
                lists.append((positions[task], self.subtasks.get(task, [])))
        return positions

    def under(self, node: Node) -> tuple[Task, ...]:
        first, last = (bisect_left(self.tasks, position, key=_start) for position in node.span)
        return self.tasks[first:last] + tuple(self._stand_ins.get(node, ()))

    def read_inline(self, markdown: str) -> tuple[str, tuple[Link, ...]]:
        return self.reader.inline(markdown)

    def wording_of(self, text: Node) -> Wording:
        """Kept in place of the paragraph's tree, which takes far more memory."""
        known, written = self.reader.wordings, text.text
        return known.get(written) or known.setdefault(written, read_wording(text))

    def form_wording(self, item: ItemNode, form: Form) -> Wording:
        wording = read_wording(item.paragraph) if form.content is None else self.reader.plain_wording(form.content)
        return wording._replace(id=form.id or wording.id)

    def is_optional(self, task: Task) -> bool:
        """By its heading, its mark, or an ancestor's."""
        if not self.dialect.has_optional_tasks:
            return False
        if task in self.phase_checkboxes:
            return bool(re.fullmatch(self.dialect.optional_phases, self.phase_checkboxes[task][0]))
        return task.section in self._optional_sections or (
            self.dialect.has_optional_mark
            and any(
                "*" in (text := other.node.paragraph).text[:_LONGEST_MARK] and self.wording_of(text).is_optional
                for other in ancestry(task)
            )
        )

    @cached_property
    def _optional_sections(self) -> set[Section]:
        return {section for section in self.sections if is_optional_section(section)}

    def reasons(self, item: ItemNode) -> list[tuple[Detail, str]]:
        """The details that say why a task is blocked, each with the reason."""
        if not self.dialect.reason_detail or "blocked" not in item.text.lower():
            return []
        details = read_details(item, self.wording_of(item.paragraph).wrapped)
        found = [(detail, self.reader.read("blocked_detail", detail.text)) for detail in details]
        return [(detail, words(child_text(node, "reason") or "")) for detail, node in found if node]

    def marker_for(self, task: Task, status: Status) -> str:
        """What to write between its brackets. A plan that has words there keeps to its own."""
        usual, known = self.dialect.marker(status), self._markers.get(status)
        if known and len(known) > 1:
            return known
        if known or not task.marker[1:].isascii() or len(task.marker) == 1:
            return usual
        word = STATUS_WORDS[status][0]
        return word.upper() if task.marker.isupper() else word.capitalize() if task.marker[0].isupper() else word

    @cached_property
    def _markers(self) -> dict[Status, str]:
        """The commonest one for each status, in a plan that has any word for a marker."""
        if all(len(task.node.checkbox.text) == 3 for task in self.tasks):
            return {}
        used = Counter((task.status, task.marker) for task in self.tasks)
        return {status: marker for (status, marker), _ in reversed(used.most_common())}

    def turn_of(self, task: Task) -> tuple[str, ...]:
        """What tasks are sorted by when they are offered. With equal turns, they keep the file's order."""
        if not self.dialect.phases_by_number:
            return ()
        outer = (
            checkbox for checkbox in self.phase_checkboxes if checkbox.node.start <= task.node.start < checkbox.node.end
        )
        section, checkbox = phase_section(task), next(outer, None)
        number = (
            self.phase_checkboxes[checkbox][0] if checkbox else section and is_phase(section) and phase_number(section)
        )
        return tuple(part.zfill(20) for part in re.findall(r"\d+|[a-z]", number.lower())) if number else ("last",)

    def ref_of(self, task: Task) -> str:
        return task.id if task.id and self.with_id(task.id) == [task] else self.positions[task]

    def dependencies_of(self, holder: Task | Section) -> tuple[str, ...]:
        """What a task or phase itself says that it waits on, with ranges expanded."""
        values = [
            holder.tags.get("depends"),
            *(n.text for node in self.stated(holder) for n in children(node, "references")),
        ]
        own = (holder.id or "").lower() if isinstance(holder, Task) else ""
        names: dict[str, None] = {}
        items = [item for value in values if value for item in items_of(value)]
        if isinstance(holder, Task) and (form := holder.node.form):
            if form.name == "todo":  # these are ids, whatever they look like
                names.update(dict.fromkeys(form.depends))
            items = [self._as_task(item) for item in (*items, *form.depends * (form.name != "todo"))]
        for item in items:
            names.update(dict.fromkeys(self.names_in(item, own)))
        if len(names) > _FEW and holder not in self._counted:
            self._counted.add(holder)
            self._absent_names += sum(name.lower() not in self.by_id for name in names)
        if self._absent_names > MAX_ABSENT_NAMES:
            message = f"ranges of dependencies name more than {MAX_ABSENT_NAMES:,} ids that no task has; narrow them"
            raise PlanError("too_large", message, self.path, holder.line)
        return tuple(names)

    def _as_task(self, item: str) -> str:
        """A heading or a row such as `Phase 2` may itself be a task, with the id 2."""
        number = phase_named(item)
        has_tasks = any(self.under(section.node) for section in self.by_phase_number.get(number or "", ()))
        return number if number in self.by_id and not has_tasks else item

    def stated(self, holder: Task | Section) -> Iterator[Node]:
        """The details or fields that list dependencies."""
        runs = [node for node in holder.node.children if node.kind in ("task_text", "text", "field")]
        for run in runs:
            for stated in self.reader.stated_dependencies(run):
                # Bare numbers may be a count or a date, unless this plan's ids are such numbers.
                if not re.fullmatch(
                    r"[\d\s,*_-]+\.?", value := child_text(stated, "references") or ""
                ) or self._has_ids_like(value):
                    yield stated

    def _has_ids_like(self, numbers: str) -> bool:
        is_small = all(0 < int(number[:9]) < 1000 for number in re.findall(r"\d+", numbers))
        return is_small and any(name.replace("-", "").isdecimal() for name in self.by_id)

    def names_in(self, item: str, own: str = "") -> list[str]:
        """A range covers the lettered ids inside it, and `1.2a` and `1.2b` stand for a `1.2` that is not there."""
        if "-" in self.dialect.first_label[0] and item.count("-") == 1 and not self._is_range_of_phases(item):
            return [item]  # `01-03` is one id there
        names = expand(item) or [item]
        if len(names) == 1 or item.startswith(PHASE_PREFIX):
            return names
        (first, low), (last, high) = split_letter(names[0]), split_letter(names[-1])
        covered: list[str] = []
        for name in names:
            stem, letter = split_letter(name)
            exists = stem in self.by_id
            inside = [
                other
                for mark, other in self._lettered.get(stem, ())
                if (stem != first or mark >= low) and (stem != last or mark <= high or not (high or exists))
                if other.lower() != own
            ]
            if not (stem == first and low) and (exists or not (inside or letter)):
                covered.append(name[: len(stem)])
            covered += [*inside, *[name] * bool(letter)]
        return list(dict.fromkeys(covered))

    def _is_range_of_phases(self, item: str) -> bool:
        """`Phases 1-4` is one, and `Phase 2-01` is not."""
        number = phase_named(item)
        known = {*self.by_phase_number, *(own for own, _ in self.phase_checkboxes.values())}
        return number is not None and number not in known and not re.match(r"[1-9]\d*-0", item[len(PHASE_PREFIX) :])

    @cached_property
    def _lettered(self) -> dict[str, list[tuple[str, str]]]:
        index: dict[str, list[tuple[str, str]]] = {}
        for name, tasks in sorted(self.by_id.items()):
            stem, letter = split_letter(name)
            if letter:
                index.setdefault(stem, []).append((letter, tasks[0].id or name))
        return index


def _start(task: Task) -> int:
    return task.node.start
