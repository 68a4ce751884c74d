"""Rules about dependencies."""

from __future__ import annotations

from collections.abc import Iterator

from planctl.model.document import Diagnostic
from planctl.model.plan import Plan, tasks_with_id
from planctl.model.progress import dependency_state, missing_dependencies
from planctl.model.status import Status
from planctl.model.task import Task, selector_of
from planctl.model.text import listing

_LONGEST_CYCLE_SHOWN = 30


def check_dependencies(plan: Plan) -> Iterator[Diagnostic]:
    for task in plan.tasks:
        if not task.depends:
            continue
        name = selector_of(task)
        others = [other for other in plan.waiting_on(task) if other.lower() != name.lower()]
        if name.lower() in map(str.lower, task.depends):
            yield Diagnostic("self-dependency", f"{name} depends on itself", task.line, 1, "error")
        if missing := missing_dependencies(plan, task):
            message = f"{name} depends on {listing(missing)}, found in neither the plan nor its archive"
            yield Diagnostic("missing-dependency", message, task.line, 1, "error")
        still_open = [dependency_state(plan, other) for other in others if tasks_with_id(plan, other)]
        if still_open and task.status is Status.COMPLETED:
            yield Diagnostic("open-dependency", f"{name} is completed, but depends on {listing(still_open)}", task.line)
    for cycle in _cycles(plan):
        names = [selector_of(task) for task in cycle[:_LONGEST_CYCLE_SHOWN]]
        names += ["..."] * (len(cycle) > len(names))
        message = f"dependency cycle: {' -> '.join([*names, names[0]])}"
        yield Diagnostic("dependency-cycle", message, cycle[0].line, 1, "error")


def _cycles(plan: Plan) -> Iterator[list[Task]]:
    """Cycles that share no task, by a depth-first walk that keeps its own stack, as chains can be long."""

    def dependencies(task: Task) -> Iterator[Task]:
        return (other for name in task.depends for other in tasks_with_id(plan, name)[:1] if other.id != task.id)

    seen: set[Task] = set()
    for first in plan.tasks:
        if first in seen:
            continue
        seen.add(first)
        path, depths, pending, reported = [first], {first: 0}, [dependencies(first)], -1
        while path:
            task = next(pending[-1], None)
            if task is None:
                del depths[path.pop()]
                pending.pop()
                reported = min(reported, len(path) - 1)
            elif task not in seen:
                seen.add(task)
                depths[task] = len(path)
                path.append(task)
                pending.append(dependencies(task))
            elif depths.get(task, -1) > reported:
                yield path[depths[task] :]
                reported = len(path) - 1
