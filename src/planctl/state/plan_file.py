"""Starting a plan, and what archiving and restoring share with that: the place where a plan lives."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple, Unpack

from planctl.documents import WriteOptions, writing
from planctl.editors.base import expect
from planctl.errors import PlanError
from planctl.locations import PLANS, StrPath, find_file, plan_root, project_root
from planctl.model.plan import Plan
from planctl.model.text import BOM, words
from planctl.parsers.plan import parse_plan
from planctl.writers import style, templates


class Moved(NamedTuple):
    """`plan` is the plan afterwards; `archives` are the files that text went to or came from."""

    plan: Plan
    archives: tuple[Path, ...]
    message: str
    diff: str


def init_plan(name: str, path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Moved:
    """Start a plan, by default at `.devloop/plan.md`. Raises `exists` sooner than overwrite one."""
    name = style.one_line(name, "name")
    with writing(options) as session:
        file = session.open(existing_or_default(path))
        if not is_vacant(file.text):
            raise PlanError(
                "exists", "a plan is already here; put it away with `planctl archive --force` first", file.path
            )
        text = BOM * file.text.startswith(BOM) + templates.new_plan(name, session.now)
        plan = parse_plan(text, file.path)
        expect(plan.name == words(name), "name")
        session.files.write(file, text)
        return Moved(plan, (), f"Created {file.path}", session.diff())


def existing_or_default(path: StrPath | None) -> Path:
    return Path(path) if path is not None else find_file(PLANS) or project_root(".devloop") / PLANS[0]


def is_vacant(text: str) -> bool:
    """Whether the file holds nothing, or only the note that devloop or we leave for an archived plan."""
    lines = [line for line in map(words, text.removeprefix(BOM).replace("\r", "\n").split("\n")) if line]
    is_note = lines[:2] == ["# Devloop Plan", f"**Status**: {templates.NO_ACTIVE_PLAN}"]
    rest = [line for line in lines[2:] if line != "## Progress Log" and not line.startswith("Run `/devloop")]
    return not lines or (is_note and len(rest) <= 1 and all(": Archived the plan to " in line for line in rest))


def from_root(path: Path, plan: Path) -> str:
    return Path(os.path.relpath(path, plan_root(plan))).as_posix()
