"""Tasks that wait on each other: through dependencies, their phases, or their parents and subtasks."""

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
_Stop = Task | str | tuple[Holder] | Stage


def cycles(plan: Plan) -> Iterator[list[Task]]:
    """Those that the dependencies make; or, with none, those that they make with the order of phases or waves."""
    rules, open_tasks = readiness(plan), [task for task in plan.tasks if not task.status.finished]
    yield from list(_walk(plan.tasks, partial(_awaited, rules))) or _walk(open_tasks, partial(_awaited_in_turn, rules))


def _walk(tasks: Iterable[Task], awaited: Callable[[_Stop], Iterator[_Stop]]) -> Iterator[list[Task]]:
    """Cycles that share no task, by a depth-first walk that keeps its own stack, as chains can be long."""
    seen: set[_Stop] = set()
    for first in tasks:
        if first in seen:
            continue
        seen.add(first)
        path: list[_Stop] = [first]
        depths, pending, reported = {path[0]: 0}, [awaited(first)], -1
        while path:
            stop = next(pending[-1], None)
            if stop is None:
                del depths[path.pop()]
                pending.pop()
                reported = min(reported, len(path) - 1)
            elif stop not in seen:
                seen.add(stop)
                depths[stop] = len(path)
                path.append(stop)
                pending.append(awaited(stop))
            elif depths.get(stop, -1) > reported:
                yield [task for task in path[depths[stop] :] if isinstance(task, Task)]
                reported = len(path) - 1


def cycle_through(plan: Plan, task: Task, names: Sequence[str]) -> list[Task] | None:
    """The shortest one that goes through one of these dependencies of the task, whatever others there are."""
    rules = readiness(plan)
    own, passed_down = ([name for name in held if name in names] for held in (rules.own(task), rules.passed_down(task)))
    for goal, firsts in ((task, own), ((task,), passed_down)):
        came_from: dict[_Stop, _Stop | None] = dict.fromkeys(_named(rules, firsts))
        queue = list(came_from)
        for stop in queue:
            new = [other for other in dict.fromkeys(_awaited(rules, stop)) if other not in came_from]
            came_from |= dict.fromkeys(new, stop)
            queue += new
        if goal in came_from:
            path: list[_Stop] = [goal]
            while before := came_from[path[-1]]:
                path.append(before)
            return [stop for stop in (goal, *path[:0:-1]) if isinstance(stop, Task)]
    return None


def _named(rules: Readiness, names: Iterable[str], own: Task | None = None) -> Iterator[_Stop]:
    for name in names:
        if phase_named(name) is not None:
            yield name
        else:
            yield from (task for task in rules.targets(name)[:1] if not own or task.id != own.id)


def _awaited(rules: Readiness, stop: _Stop) -> Iterator[_Stop]:
    if isinstance(stop, str):
        yield from rules.targets(stop)
    elif isinstance(stop, Stage):
        yield from stop.tasks
    elif isinstance(stop, tuple):
        yield from _named(rules, rules.passed_down(stop[0]))
    else:
        yield from _named(rules, rules.own(stop), stop)
        yield from ((holder,) for holder in rules.holders(stop) if rules.passed_down(holder))
        yield from rules.numbered_subtasks(stop) if stop.id or not stop.parent else [stop.parent]


def _awaited_in_turn(rules: Readiness, stop: _Stop) -> Iterator[_Stop]:
    """The order binds only open tasks, so a finished one ends the chain."""
    yield from (other for other in _awaited(rules, stop) if not (isinstance(other, Task) and other.status.finished))
    member = stop.section if isinstance(stop, Stage) else stop
    if isinstance(member, Task | Section) and (stage := rules.stages.just_ahead(member)):
        yield stage


def describe_cycle(cycle: list[Task]) -> str:
    return f"dependency cycle: {shorten(' -> '.join(task.ref for task in cycle[:100]), 300)} -> {cycle[0].ref}"
