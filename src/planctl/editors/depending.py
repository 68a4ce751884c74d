"""What a task waits on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from planctl.model.dependencies.cycles import cycle_through, describe_cycle
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import items_of
from planctl.model.errors import PlanError
from planctl.model.plan.labelled import Labelled
from planctl.model.plan.plan import Plan, readiness, task_index
from planctl.model.plan.task import Task
from planctl.model.text import listing


def as_ids(plan: Plan, names: Iterable[str]) -> list[str]:
    """A ref or a line names a task only until the plan changes, so its id is what is written."""

    def id_of(found: re.Match[str]) -> str:
        task = plan.task(found[0])
        if task.id is None:
            message = f"{task.ref} has no id, so nothing can depend on it; depend on its phase, as phase:N"
            raise PlanError("bad_value", message, plan.path, task.line)
        return task.id

    return [re.sub(r"(?<![^\s,])(?:@\w+(?:\.\d+)+|line:\d+)(?![^\s,])", id_of, name) for name in names]


def new_names(plan: Plan, task: Task, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to write, with ranges kept if they are wholly new, and each name in that. Each must be known."""
    items: list[str] = []
    names: dict[str, str] = {}
    present = set(map(key_of, task.depends))
    for item in items_of(",".join(as_ids(plan, given))):
        named = task_index(plan).names_in(item, (task.id or "").lower())
        new = [name for name in named if key_of(name) not in present and key_of(name) not in names]
        for name in filter(readiness(plan).is_missing, new):
            plan.select(name)  # which has the candidates
            raise PlanError("no_match", f'"{name}" is no id; name a dependency by its id', plan.path)
        items += [item] if new == named else new
        names |= {key_of(name): name for name in new}
    return items, list(names.values())


def dropped_names(plan: Plan, task: Task, given: Sequence[str]) -> set[str]:
    """Dropping one that is gone already changes nothing, but a slip of the keys is refused."""
    names = {
        key_of(name) for item in items_of(",".join(as_ids(plan, given))) for name in task_index(plan).names_in(item)
    }
    if unknown := sorted(filter(readiness(plan).is_missing, names.difference(map(key_of, task.depends)))):
        own = f"it depends on {listing(task.depends)}" if task.depends else "it has none"
        raise PlanError("no_match", f"{listing(unknown)} is no dependency of {task.ref}; {own}", plan.path, task.line)
    return names


def says_none(label: Labelled) -> bool:
    is_ours = re.fullmatch(r"(?i)depends(?: on)?|dependenc(?:y|ies)|blocked by", label.key)
    return bool(is_ours and re.fullmatch(r"(?i)\W*(?:none|n/a|nothing)?\W*", label.value))


def check_no_cycle(plan: Plan, task: Task, names: Sequence[str]) -> None:
    """Whether the task, or a subtask of it, would now wait on itself through one of these."""
    if any(task in readiness(plan).targets(name) for name in names):
        raise PlanError("cycle", f"{task.ref} cannot depend on itself, or on its own phase", plan.path, task.line)
    if cycle := cycle_through(plan, task, names):
        raise PlanError("cycle", f"that would make a {describe_cycle(cycle)}", plan.path, task.line)
