"""Where the plan stands."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from planctl.checks.finding import Checks
from planctl.model.errors import PlanError
from planctl.model.plan.claims import claim_age, holder_of
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task, id_or_line
from planctl.model.status import Status
from planctl.operations import Context, operation
from planctl.operations.common import NOW, READS_PLAN
from planctl.operations.results import Counted, blocked_in
from planctl.parsers.hidden_work import hidden_work
from planctl.project.listing import FoundPlan, find_plans
from planctl.project.trust_file import find_trust_file


class Overview(NamedTuple):
    """`folder` is where the plan was chosen, unless it was named."""

    plan: Plan
    now: datetime
    folder: Path | None = None

    def count_other_open(self) -> int:
        """Only beside a complete plan, which must not pass for all the work that there is."""
        with suppress(PlanError):  # git failed; this plan's status stands
            if self.folder and self.plan.complete:
                return sum(row.is_open and not row.active for row in find_plans(self.folder, local=True))
        return 0

    @property
    def checks(self) -> dict[str, Any]:
        """The tasks that have a check of their own, those of every task, and whether the gate is on."""
        checks, path = Checks(self.plan), self.plan.path
        refs = [task.ref for task in self.plan.tasks if checks.own(task)]
        return {"tasks": refs, "every_task": checks.shared, "gate": bool(path and find_trust_file(path.parent))}

    def to_dict(self) -> dict[str, Any]:
        plan, task = self.plan, self.plan.next_task
        return {
            "name": plan.name,
            "path": plan.path,
            "dialect": plan.dialect,
            "revision": plan.revision,
            "complete": plan.complete,
            "counts": Counted(plan).to_dict(),
            "phases": list(map(_phase, plan.phases)),
            "open_criteria": [task.to_dict() for task in plan.criteria if not task.status.finished],
            "in_progress": [task.to_dict() for task in plan.find(status=Status.IN_PROGRESS)],
            "blocked": blocked_in(plan),
            "claims": [_claim(held, self.now) for held in plan.tasks if holder_of(held) and not held.status.finished],
            "elsewhere": [taken.to_dict() for taken in plan.elsewhere],
            "checks": self.checks,
            "next": task.to_dict() if task else None,
        }


def _claim(held: Task, now: datetime) -> dict[str, Any]:
    age = claim_age(held, now)
    seconds = None if age is None else int(age.total_seconds())
    return {
        "task": id_or_line(held),
        "owner": holder_of(held),
        "claimed": held.tags.get("claimed"),
        "age_seconds": seconds,
    }


def _phase(phase: Phase) -> dict[str, Any]:
    place = {"title": phase.title, "number": phase.number, "line": phase.section.line}
    return {**place, **phase.counts._asdict(), "percent": phase.counts.percent}


@operation("status", (*READS_PLAN, *NOW), "--short")
def status(context: Context) -> Overview:
    """Show progress by phase, work in progress, blockers and the next task."""
    plan = context.plan()
    context.warn(plan.path, hidden_work(plan))
    return Overview(plan, context.now, None if context.file else context.folder)


def choices_in(error: PlanError, context: Context) -> list[FoundPlan]:
    """The plans that a `several_plans` error names."""
    names = error.data.get("plans")
    every = find_plans(context.folder, local=context.is_local)
    rows = [row for row in every if isinstance(names, list) and row.path_from_root in names]
    return rows if isinstance(names, list) and len(rows) == len(names) else []
