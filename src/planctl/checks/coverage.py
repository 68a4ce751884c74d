"""Which requirements each task cites, and which no task does."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from planctl.model.dialect import RequirementRules
from planctl.model.document import Diagnostic
from planctl.model.errors import located
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.section import Section, is_phase, lineage
from planctl.model.plan.task import Task, is_outstanding
from planctl.model.status import Status
from planctl.model.text import number_key, with_lf
from planctl.model.tree.node import Node
from planctl.parsers.plan import parse_as
from planctl.parsers.requirements import Cited, Definition, citations, definitions, ids_in
from planctl.project.documents import as_plan
from planctl.project.locations import StrPath
from planctl.storage.reading import read_text

_PROSE = ("task_text", "text", "field", "gap", "quote")


class Requirement(NamedTuple):
    """`tasks` are the refs of those that cite it. It is `complete` once one is completed, and none is left to do."""

    id: str
    text: str
    path: Path | None
    line: int
    tasks: Sequence[str]
    complete: bool

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"path": self.path and self.path.as_posix(), "tasks": list(self.tasks)}


class Coverage(NamedTuple):
    """`unknown` has each cited id that does not exist, with the refs of the tasks that cite it."""

    requirements: Sequence[Requirement]
    unknown: dict[str, list[str]]

    @property
    def uncovered(self) -> list[str]:
        return [requirement.id for requirement in self.requirements if not requirement.tasks]

    def to_dict(self) -> dict[str, Any]:
        requirements = [requirement.to_dict() for requirement in self.requirements]
        return {"requirements": requirements, "uncovered": self.uncovered, "unknown": list(self.unknown)}


def coverage(plan: Plan | StrPath | None = None) -> Coverage:
    """The plan's requirements, each with the tasks that cite it; by default, the active plan's."""
    return Requirements(as_plan(plan)).coverage


class Defined(NamedTuple):
    definition: Definition
    path: Path | None


class Requirements:
    """What a plan's spec defines, and what its tasks cite."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._rules = dialect_of(plan).requirements
        self._resolved: dict[Cited, list[str]] = {}

    @cached_property
    def defined(self) -> dict[str, Defined]:
        """By id."""
        plan, rules, found = self._plan, self._rules, dict[str, Defined]()
        if rules is None:
            return {}
        if not rules.files:
            return {one.id: Defined(one, plan.path) for one in definitions(plan, rules)}
        for at, glob in enumerate(rules.files):
            for path in sorted(plan.path.parent.glob(glob), reverse=True) if plan.path else ():
                for one in defined_in(path, rules) if path.is_file() else ():
                    found.setdefault(one.id, Defined(one._replace(is_later=one.is_later or at > 0), path))
        return found

    def cited_by(self, holder: Task | Section) -> list[str]:
        """The ids that it cites itself, or through its phase. Some may not exist."""
        rules = self._rules
        if rules is None or not self.defined:
            return []
        if rules.cited_by_phase and isinstance(holder, Task):
            return [name for section in filter(is_phase, lineage(holder.section)) for name in self.cited_by(section)]
        found = citations(_prose(holder.node), rules)
        return list(dict.fromkeys(name for cited in found for name in self._resolve(cited)))

    def unmatched(self) -> Iterator[Diagnostic]:
        """A warning if tasks cite requirements and the spec defines none, as nothing at all is then checked."""
        if (rules := self._rules) and not self.defined:
            holders = [phase.section for phase in self._plan.phases] if rules.cited_by_phase else self._plan.tasks
            if citing := next((one for one in holders if any(citations(_prose(one.node), rules))), None):
                where = rules.files[0] if rules.files else "this file"
                message = f"this cites requirements, but none was found in {where}, so no citation was checked"
                yield Diagnostic("", message, citing.line)

    @cached_property
    def coverage(self) -> Coverage:
        citing: dict[str, list[Task | Phase]] = {}
        for name, holder in self._citations() if self.defined else ():
            citing.setdefault(name, []).append(holder)
        requirements = [
            Requirement(name, one.text, path, one.line, _refs(citing.get(name, ())), _is_complete(citing.get(name, ())))
            for name, (one, path) in self.defined.items()
            if name in citing or not one.is_later
        ]
        return Coverage(requirements, {name: _refs(citing[name]) for name in citing if name not in self.defined})

    def _citations(self) -> Iterable[tuple[str, Task | Phase]]:
        """A phase that has no task yet stands for those that it will have."""
        if not (self._rules and self._rules.cited_by_phase):
            return [(name, task) for task in self._plan.tasks for name in self.cited_by(task)]
        members: dict[Section, list[Task | Phase]] = {}
        for task in self._plan.tasks:
            for section in lineage(task.section):
                members.setdefault(section, []).append(task)
        return [
            (name, holder)
            for phase in self._plan.phases
            for name in self.cited_by(phase.section)
            for holder in members.get(phase.section, [phase])
        ]

    def _resolve(self, cited: Cited) -> list[str]:
        if cited not in self._resolved:
            if not cited.first:
                found = [name for name, one in self.defined.items() if not one.definition.is_later]
            elif (ids := ids_in(cited)) is not None:
                found = [name for one in ids for name in self._named(one)]
            else:  # across requirements, as in `1.2-3.1`
                order, first, last = list(self.defined), self._named(cited.first), self._named(cited.last)
                is_known = first[0] in self.defined and last[0] in self.defined
                found = [*first, *(order[order.index(first[0]) : order.index(last[-1])] if is_known else ()), *last]
            self._resolved[cited] = found
        return self._resolved[cited]

    def _named(self, name: str) -> list[str]:
        """That id, or each criterion of that requirement. `2a`, or a part of one that numbers none, is the whole."""
        key = number_key(name)
        if found := self._by_key.get(key) or self._by_key.get(re.sub(r"(?<=\d)[a-z]$", "", key)):
            return found
        parent = self.defined.get(name.rpartition(".")[0])
        return [parent.definition.id if parent and parent.definition.is_whole else name]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.defined:
            parts = number_key(name).split(".")
            for length in range(1, len(parts) + 1):
                found.setdefault(".".join(parts[:length]), []).append(name)
        return found


def defined_in(path: Path, rules: RequirementRules) -> list[Definition]:
    with located(path):
        return definitions(parse_as(read_text(path).text, None), rules)


def _prose(node: Node) -> str:
    """Its own text, less its subtasks, subsections, code and comments."""
    return with_lf("".join(part.text if part.kind in _PROSE else "\n" for part in node.children))


def _refs(holders: Iterable[Task | Phase]) -> list[str]:
    return [holder.ref if isinstance(holder, Task) else f"phase:{holder.number}" for holder in holders]


def _is_complete(holders: Collection[Task | Phase]) -> bool:
    tasks = [holder for holder in holders if isinstance(holder, Task)]
    is_done = any(task.status is Status.COMPLETED for task in tasks) and not any(map(is_outstanding, tasks))
    return is_done and len(tasks) == len(holders)
