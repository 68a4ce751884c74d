"""The text of archives, in devloop's two layouts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime

from planctl.model.document import revision_of
from planctl.model.plan.fields import text_field
from planctl.model.plan.plan import Plan, tasks_under
from planctl.model.plan.section import Section, landmark, lineage, phase_number
from planctl.model.status import Status
from planctl.model.text import BOM, split_lines, words
from planctl.model.tree.node import Span
from planctl.writers import style
from planctl.writers.plan.fields import yaml_scalar


def plan_archive(plan: Plan, archived_at: str, original_path: str) -> str:
    """devloop's front matter, then the plan word for word."""
    lines = [
        "---",
        f"archived_at: {archived_at}",
        f"original_path: {yaml_scalar(original_path)}",
        f"tasks_completed: {plan.counts.completed}",
        f"tasks_total: {plan.counts.total}",
        "---",
    ]
    return _headed(plan, lines, plan.text.removeprefix(BOM))


def phase_archive(plan: Plan, phase: Section, text: str, kept: Sequence[Span], now: datetime) -> str:
    """devloop's header, then `text`, which is the phase less the lines `kept`. The later fields are ours."""
    tasks = tasks_under(plan, phase.node)
    completed = sum(task.status is Status.COMPLETED for task in tasks)
    at, after = (bisect_left(plan.sections, end, key=lambda section: section.node.start) for end in phase.node.span)
    previous = next((s for s in lineage(plan.sections[at - 1] if at else None) if s.level <= phase.level), None)
    created = text_field(plan.fields, "Created")
    fields = {
        "Archived": f"{now.date()} {now:%H:%M:%S}",
        "Original Plan": plan.name or "",
        "Phase Status": "Complete" if all(task.status.finished for task in tasks) else "Unfinished",
        "Tasks": f"{completed}/{len(tasks)} complete",
        "Plan Created": words(created.value) if created else "",
        "Came After": landmark(previous) if previous else "",
        "Came Before": landmark(plan.sections[after]) if after < len(plan.sections) else "",
    }
    if kept:
        fields["Left Behind"] = digest(plan.text[start:end] for start, end in kept)
    number = phase_number(phase)
    lines = [f"# Archived Plan: {plan.name or 'Plan'} - {f'Phase {number}' if number else phase.title}", ""]
    lines += [*(f"**{key}**: {value}".rstrip() for key, value in fields.items()), "", "---"]
    return _headed(plan, lines, text)


def digest(texts: Iterable[str]) -> str:
    """Stands for some lines in a field, where the lines themselves might read as Markdown."""
    lines = [words(line) for text in texts for line in split_lines(text) if line.strip()]
    return f"{len(lines)} lines, {revision_of(' '.join(lines))}"


def _headed(plan: Plan, header: list[str], body: str) -> str:
    newline = style.newline_at(plan.text, 0)
    return BOM * plan.text.startswith(BOM) + newline.join([*header, "", body])
