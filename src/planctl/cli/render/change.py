"""The commands that change a plan's structure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, as_lines, as_text, renders
from planctl.model.plan.task import Task, with_ref
from planctl.model.text import plural
from planctl.operations import JsonObject, Listed, Reported
from planctl.operations.meta import OneField

if TYPE_CHECKING:
    from planctl.editors.add import Added
    from planctl.editors.move import MoveResult
    from planctl.operations.phase import PhaseResult
    from planctl.operations.remove import Removed
    from planctl.operations.section import SectionResult
    from planctl.operations.steps import Applied


@renders("apply")
def apply(done: Outcome[Applied | Reported], out: Output) -> str:
    if isinstance(done.result, Reported):
        return done.result.message
    lines = [f"{name}: {_gist(result)}".removesuffix(": ") for name, result in done.result.results]
    return "\n".join([*lines, f"Applied {plural(len(lines), 'step')}" + " (no change)" * (not done.changed)])


def _gist(result: dict[str, Any]) -> str:
    names = [
        " ".join(str(one[key]) for key in ("ref", "title", "key", "path") if key in one)
        for one in result.get("tasks", [result])
    ]
    return ", ".join(filter(None, [*names, *_arrows(result.get("renamed", {}))]))


@renders("add")
def add(done: Outcome[Added], out: Output) -> str:
    return f"Added {with_ref(done.result.settle())}"


@renders("edit")
def edit(done: Outcome[Task], out: Output) -> str:
    return f"Edited {done.result}" if done.changed else f"{done.result} (no change)"


@renders("remove")
def remove(done: Outcome[Removed], out: Output) -> str:
    return "\n".join(
        f"Removed {task}" + f", and {plural(subtasks, 'subtask')}" * bool(subtasks)
        for task, subtasks in done.result.tasks
    )


@renders("move")
def move(done: Outcome[MoveResult], out: Output) -> str:
    tasks, renamed = done.result
    lines = [f"Moved {with_ref(task)}" if done.changed else f"{with_ref(task)} (no change)" for task in tasks]
    return "\n".join([*lines, *_arrows(renamed)])


@renders("renumber")
def renumber(done: Outcome[JsonObject], out: Output) -> str:
    return "\n".join(_arrows(done.result["renamed"])) or "Every number is in its place."


def _arrows(renamed: dict[str, str]) -> list[str]:
    return [f"{old} → {new}" for old, new in renamed.items()]


@renders("phase add")
def add_phase(done: Outcome[PhaseResult], out: Output) -> str:
    return f"Added {done.result.phase.title}"


@renders("phase rename")
def rename_phase(done: Outcome[PhaseResult], out: Output) -> str:
    return f"Renamed to {done.result.phase.title}" if done.changed else f"{done.result.phase.title} (no change)"


@renders("phase move")
def move_phase(done: Outcome[PhaseResult], out: Output) -> str:
    return f"Moved {done.result.phase.title}" if done.changed else f"{done.result.phase.title} (no change)"


@renders("phase remove")
def remove_phase(done: Outcome[PhaseResult], out: Output) -> str:
    phase = done.result.phase
    return f"Removed {phase.title}" + f", with {plural(len(phase.tasks), 'task')}" * bool(phase.tasks)


@renders("section list")
def list_sections(done: Outcome[Listed[SectionResult]], out: Output) -> str:
    sections = [item.section for item in done.result.items]
    return tables.aligned([[f"line:{section.line}", f"{'#' * section.level} {section.title}"] for section in sections])


@renders("section get")
def get_section(done: Outcome[SectionResult], out: Output) -> str:
    return done.result.section.body


@renders("section set", "section append")
def write_section(done: Outcome[SectionResult], out: Output) -> str:
    return f"{'Updated' if done.changed else 'No change to'} {done.result.section.title}"


@renders("meta get")
def get_field(done: Outcome[OneField | JsonObject], out: Output) -> str | None:
    if not isinstance(done.result, OneField):
        return as_lines(done.result)
    out.text(as_text(done.result.value))
    return None


@renders("meta set")
def set_field(done: Outcome[OneField], out: Output) -> str:
    return f"{done.result.key}: {done.result.value}"


@renders("meta remove")
def remove_field(done: Outcome[OneField], out: Output) -> str:
    return f"Removed {done.result.key}"


@renders("meta sync")
def sync(done: Outcome[JsonObject], out: Output) -> str:
    return as_lines(done.result["fields"]) or "No field needed a change."
