"""The commands that change a plan's structure."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from planctl.cli import tables
from planctl.cli.output import Output
from planctl.cli.render import renders
from planctl.model.task import Task, with_ref
from planctl.model.text import plural
from planctl.operations.results import Listed
from planctl.operations.running import Outcome

if TYPE_CHECKING:
    from planctl.editors.adding import Added
    from planctl.operations.change.meta import AllFields, OneField, Synced
    from planctl.operations.change.phase import PhaseResult
    from planctl.operations.change.remove import Removed
    from planctl.operations.change.section import SectionResult


@renders("add")
def add(done: Outcome[Added], out: Output) -> str:
    return f"Added {with_ref(done.result.settle())}"


@renders("edit")
def edit(done: Outcome[Task], out: Output) -> str:
    return f"Edited {done.result}" if done.changed else f"{done.result} (no change)"


@renders("remove")
def remove(done: Outcome[Removed], out: Output) -> str:
    task, subtasks = done.result
    return f"Removed {task}" + (f", and {plural(subtasks, 'subtask')}" if subtasks else "")


@renders("phase add")
def add_phase(done: Outcome[PhaseResult], out: Output) -> str:
    return f"Added {done.result.phase.title}"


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
def get_field(done: Outcome[OneField | AllFields], out: Output) -> str | None:
    from planctl.operations.change.meta import AllFields

    if isinstance(done.result, AllFields):
        return "\n".join(f"{key}: {_shown(value)}" for key, value in done.result.fields.items())
    out.text(_shown(done.result.value))
    return None


@renders("meta set")
def set_field(done: Outcome[OneField], out: Output) -> str:
    return f"{done.result.key}: {done.result.value}"


@renders("meta sync")
def sync(done: Outcome[Synced], out: Output) -> str:
    return "\n".join(f"{key}: {value}" for key, value in done.result.fields.items()) or "No field needed a change."


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
