"""Build the dependency graph's edges. Each kind of edge is one of the rules in `readiness.py`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planctl.model.dependencies.readiness import Holder, Readiness
from planctl.model.dependencies.references import phase_named
from planctl.model.dependencies.stages import Stage, phase_ref
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task

# Up to this many on one side, joining each to each takes about as many edges as a gate would.
_FEW = 2


class Junction(NamedTuple):
    """A vertex that is no task. With a `problem`, finishing tasks will not get past it."""

    ref: str
    kind: str
    title: str
    line: int | None = None
    problem: str | None = None


Vertex = Task | Junction
Waits = dict[Vertex, dict[Vertex, str]]


def waits_of(rules: Readiness) -> Waits:
    """For each vertex, those that go before it, with the kind of each edge. Many meet many only at a junction."""
    return _Builder(rules).build()


class _Builder:
    def __init__(self, rules: Readiness) -> None:
        self._rules = rules
        self._tasks = [task for task in rules.task_index.tasks if not task.status.finished]
        self._waits: Waits = {task: {} for task in self._tasks}
        self._named: dict[str, Vertex] = {}
        self._joined: dict[tuple[Task, ...], Junction] = {}
        self._passed_down: dict[Holder, list[Vertex]] = {}
        self._ends: dict[Stage, Junction] = {}
        self._heirs = Counter(holder for task in self._tasks for holder in self._rules.holders(task))

    def build(self) -> Waits:
        for section in self._rules.open_phases:
            self._waits[self._phase(section, ())] = {}
        for task in self._tasks:
            for vertex, kind in (*self._awaited(task), *self._stage_before(task)):
                self._link(vertex, task, kind)
        for section in self._rules.open_phases:
            for vertex, kind in self._stage_before(section):
                self._link(vertex, self._phase(section, ()), kind)
        return self._waits

    def _stage_before(self, member: Task | Section) -> Iterator[tuple[Vertex, str]]:
        if stage := self._rules.stages.just_ahead(member):
            if stage not in self._ends:
                wave = Junction(stage.ref, "gate", f"End of {stage.title}", stage.line)
                end = self._phase(stage.section, stage.tasks) if stage.section else self._join(wave, stage.tasks)
                self._ends[stage] = end
            yield self._ends[stage], "order"

    def _link(self, first: Vertex, then: Vertex, kind: str) -> None:
        self._waits.setdefault(first, {})
        self._waits.setdefault(then, {}).setdefault(first, kind)

    def _awaited(self, task: Task) -> Iterator[tuple[Vertex, str]]:
        rules = self._rules
        yield from ((vertex, "depends") for vertex in self._unmet(rules.own(task)))
        yield from ((vertex, "inherited") for holder in rules.holders(task) for vertex in self._inherited(holder))
        subtasks = dict.fromkeys(other for other in rules.numbered_subtasks(task) if not other.status.finished)
        yield from ((other, "subtask") for other in subtasks if other.parent not in subtasks)
        if task.parent and not task.id and not task.parent.status.finished:
            yield task.parent, "step"

    def _unmet(self, names: Sequence[str]) -> list[Vertex]:
        unmet = [name for name in names if not self._rules.is_met(name)]
        for name in unmet:
            if name.lower() not in self._named:
                self._named[name.lower()] = self._vertex_named(name)
        return [self._named[name.lower()] for name in unmet]

    def _vertex_named(self, name: str) -> Vertex:
        rules = self._rules
        tasks = [task for task in rules.targets(name) if not task.status.finished]
        if sections := rules.phases_named(name):
            return self._phase(sections[0], tasks)
        if not tasks:
            if rules.is_missing(name):
                return Junction(name, "missing", "", problem="found nowhere")
            return Junction(name, "external", "", problem=rules.archived.where)
        if phase_named(name) is not None:
            return self._join(Junction(name, "phase", f"Phase {phase_named(name)}"), tasks)
        return self._join(Junction(f"all:{name}", "gate", f"Every task {name}"), tasks) if tasks[1:] else tasks[0]

    def _phase(self, section: Section, tasks: Sequence[Task]) -> Junction:
        end = Junction(phase_ref(section), "phase", section.title, section.line)
        return self._join(end, tasks) if tasks else end._replace(problem="no tasks yet")

    def _join(self, junction: Junction, tasks: Sequence[Task]) -> Junction:
        """One junction serves all the names for the same tasks."""
        junction = self._joined.setdefault(tuple(tasks), junction)
        for task in tasks:
            self._link(task, junction, "member")
        return junction

    def _inherited(self, holder: Holder) -> list[Vertex]:
        if holder not in self._passed_down:
            vertices = self._unmet(self._rules.passed_down(holder))
            if min(len(vertices), self._heirs[holder]) > _FEW:
                ref, name = (holder.ref,) * 2 if isinstance(holder, Task) else (phase_ref(holder), holder.title)
                gate = Junction(f"start:{ref}", "gate", f"Start of {name}", holder.line)
                for vertex in vertices:
                    self._link(vertex, gate, "depends")
                vertices = [gate]
            self._passed_down[holder] = vertices
        return self._passed_down[holder]
