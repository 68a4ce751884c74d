"""The commands for prototypes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.operations import JsonObject, Listed

if TYPE_CHECKING:
    from planctl.operations.proto import Validated


@renders("proto list")
def list_projects(done: Outcome[Listed[JsonObject]], out: Output) -> str:
    rows = []
    for project in done.result.items:
        stage = "damaged" if project["error"] else "complete" if project["complete"] else project["current_stage"]
        rows.append([project["project_name"], str(stage), str(project["last_updated"] or "")])
    return tables.aligned(rows)


@renders("proto validate", exit_code=lambda result: int(bool(result.problems)))
def validate(done: Outcome[Validated], out: Output) -> str:
    return "\n".join(f"{done.result.path}: {problem}" for problem in done.result.problems or ["valid"])
