"""Keeping true what a plan says of a whole phase."""

from __future__ import annotations

from planctl.intent.splice import Splice
from planctl.model.dialect import Dialect
from planctl.model.plan.phase_summaries import Summary
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.writers import style


def set_summary(dialect: Dialect, summary: Summary) -> Splice:
    assert summary.truth
    return Splice(
        summary.span, dialect.marker(summary.truth) if summary.checkbox else dialect.phase_statuses[summary.truth]
    )


def new_status_line(dialect: Dialect) -> list[str]:
    return ["", f"- **Status:** {dialect.phase_statuses[Status.PENDING]}"] if dialect.phase_statuses else []


def add_phase_checkbox(plan: Plan, model: Task, position: int, number: str, title: str) -> Splice:
    line = f"{style.next_bullet(model.node.bullet.text)}[ ] **Phase {number}: {title}**"
    return style.insert_item(plan.text, position, [line])
