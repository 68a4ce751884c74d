"""Find dependency cycles, including those through phases, parents and subtasks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from planctl.model.dependencies.readiness import Holder, Readiness
from planctl.model.dependencies.references import phase_named
from planctl.model.dependencies.stages import Stage
from planctl.model.plan.plan import Plan, readiness
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task
from planctl.model.text import shorten

# Besides tasks: a named phase, what a holder passes down, and a stage. These keep the edges few.
_Vertex = Task | str | tuple[Holder] | Stage


def cycles(plan: Plan) -> Iterator[list[Task]]:
    """Those that the dependencies make; or, with none, those that they make with the order of phases or waves."""
    rules, open_tasks = readiness(plan), [task for task in plan.tasks if not task.status.finished]
    yield from list(_walk(plan.tasks, partial(_awaited, rules))) or _walk(open_tasks, partial(_awaited_in_turn, rules))


def _walk(tasks: Iterable[Task], awaited: Callable[[_Vertex], Iterator[_Vertex]]) -> Iterator[list[Task]]:
    """Cycles that share no task, by a depth-first walk that keeps its own stack, as chains can be long."""
    seen: set[_Vertex] = set()
    for first in tasks:
        if first in seen:
            continue
        seen.add(first)
        path: list[_Vertex] = [first]
        depths, pending, reported = {path[0]: 0}, [awaited(first)], -1
        while path:
            vertex = next(pending[-1], None)
            if vertex is None:
                del depths[path.pop()]
                pending.pop()
                reported = min(reported, len(path) - 1)
            elif vertex not in seen:
                seen.add(vertex)
                depths[vertex] = len(path)
                path.append(vertex)
                pending.append(awaited(vertex))
            elif depths.get(vertex, -1) > reported:
                yield [task for task in path[depths[vertex] :] if isinstance(task, Task)]
                reported = len(path) - 1


def cycle_through(plan: Plan, task: Task, names: Sequence[str]) -> list[Task] | None:
    """The shortest one that goes through one of these dependencies of the task, whatever others there are."""
    rules = readiness(plan)
    own, passed_down = ([name for name in held if name in names] for held in (rules.own(task), rules.passed_down(task)))
    for goal, firsts in ((task, own), ((task,), passed_down)):
        came_from: dict[_Vertex, _Vertex | None] = dict.fromkeys(_named(rules, firsts))
        queue = list(came_from)
        for vertex in queue:
            new = [other for other in dict.fromkeys(_awaited(rules, vertex)) if other not in came_from]
            came_from |= dict.fromkeys(new, vertex)
            queue += new
        if goal in came_from:
            path: list[_Vertex] = [goal]
            while before := came_from[path[-1]]:
                path.append(before)
            return [vertex for vertex in (goal, *path[:0:-1]) if isinstance(vertex, Task)]
    return None


def _named(rules: Readiness, names: Iterable[str], own: Task | None = None) -> Iterator[_Vertex]:
    for name in names:
        if phase_named(name) is not None:
            yield name
        else:
            yield from (task for task in rules.targets(name)[:1] if not own or task.id != own.id)


def _awaited(rules: Readiness, vertex: _Vertex) -> Iterator[_Vertex]:
    if isinstance(vertex, str):
        yield from rules.targets(vertex)
    elif isinstance(vertex, Stage):
        yield from vertex.tasks
    elif isinstance(vertex, tuple):
        yield from _named(rules, rules.passed_down(vertex[0]))
    else:
        yield from _named(rules, rules.own(vertex), vertex)
        yield from ((holder,) for holder in rules.holders(vertex) if rules.passed_down(holder))
        yield from rules.numbered_subtasks(vertex) if vertex.id or not vertex.parent else [vertex.parent]


def _awaited_in_turn(rules: Readiness, vertex: _Vertex) -> Iterator[_Vertex]:
    """The order binds only open tasks, so a finished one ends the chain."""
    yield from (other for other in _awaited(rules, vertex) if not (isinstance(other, Task) and other.status.finished))
    member = vertex.section if isinstance(vertex, Stage) else vertex
    if isinstance(member, Task | Section) and (stage := rules.stages.just_ahead(member)):
        yield stage


def describe_cycle(cycle: list[Task]) -> str:
    return f"dependency cycle: {shorten(' -> '.join(task.ref for task in cycle[:100]), 300)} -> {cycle[0].ref}"
