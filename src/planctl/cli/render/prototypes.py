"""The commands for prototypes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli import tables
from planctl.cli.output import Output
from planctl.cli.render import renders
from planctl.operations.results import Listed
from planctl.operations.running import Outcome

if TYPE_CHECKING:
    from planctl.operations.proto import Project, Validated


@renders("proto list")
def list_projects(done: Outcome[Listed[Project]], out: Output) -> str:
    rows = []
    for (project,) in done.result.items:
        stage = "damaged" if project["error"] else "complete" if project["complete"] else project["current_stage"]
        rows.append([project["project_name"], str(stage), str(project["last_updated"] or "")])
    return tables.aligned(rows)


@renders("proto validate", exit_code=lambda result: int(bool(result.problems)))
def validate(done: Outcome[Validated], out: Output) -> str:
    return "\n".join(f"{done.result.path}: {problem}" for problem in done.result.problems or ["valid"])
