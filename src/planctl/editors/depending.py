"""What a task waits on."""

from __future__ import annotations

import re
from collections.abc import Iterable

from planctl.model.errors import PlanError
from planctl.model.plan import Plan


def as_ids(plan: Plan, names: Iterable[str]) -> list[str]:
    """A ref or a line names a task only until the plan changes, so its id is what is written."""

    def id_of(found: re.Match[str]) -> str:
        task = plan.task(found[0])
        if task.id is None:
            message = f"{task.ref} has no id, so nothing can depend on it; depend on its phase, as phase:N"
            raise PlanError("bad_value", message, plan.path, task.line)
        return task.id

    return [re.sub(r"(?<![^\s,])(?:@\w+(?:\.\d+)+|line:\d+)(?![^\s,])", id_of, name) for name in names]
