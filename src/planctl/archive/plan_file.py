"""The place where a plan lives, and the note that stands there while it is archived."""

import os
from pathlib import Path
from typing import NamedTuple

from planctl.editors.session import PlanSession
from planctl.model.document import Diagnostic
from planctl.model.extended_tuple import ExtendedTuple
from planctl.model.plan.plan import Plan, log_nodes
from planctl.model.text import BOM, split_lines, words
from planctl.parsers.plan import parse_plan
from planctl.project.active import project_at, stated_plan
from planctl.project.locations import PLANS, StrPath, plan_root, project_root
from planctl.project.settings import is_inside
from planctl.proof import plan_effects
from planctl.writers import templates
from planctl.writers.plan import progress_log


class _ArchiveResult(NamedTuple):
    plan: Plan
    archives: tuple[Path, ...]
    message: str
    diff: str


class ArchiveResult(ExtendedTuple, _ArchiveResult):
    """`plan` is the plan afterwards; `archives` are the files that text went to or came from."""

    warnings: tuple[Diagnostic, ...] = ()  # no part of the tuple, which callers may unpack


def existing_or_default(path: StrPath | None, start: Path) -> Path:
    if stated := stated_plan(path, start):
        return stated
    folder, project = project_root(".devloop", start), project_at(start)[1]
    return (folder if is_inside(folder, project) else project) / PLANS[0]


def is_vacant(text: str) -> bool:
    """Whether the file holds nothing, or only the note that devloop or we leave for an archived plan, and a log."""
    if templates.NO_ACTIVE_PLAN not in text:
        return not text.removeprefix(BOM).strip()
    note = parse_plan(text)
    for node in reversed(log_nodes(note)):
        text = text[: node.start] + text[node.end :]
    lines = [line for line in map(words, split_lines(text.removeprefix(BOM))) if line]
    heads = [[title, f"**Status**: {templates.NO_ACTIVE_PLAN}"] for title in templates.NOTE_TITLES]
    is_note = lines[:2] in heads and not note.tasks
    return is_note and all(line == templates.LOG_HEADING or line.startswith("Run `/devloop") for line in lines[2:])


def logged_in_note(text: str) -> list[str]:
    """Each entry that was logged while there was no plan. They go into the next plan's log."""
    entries = [entry for entry in parse_plan(text).log if not entry.text.startswith(templates.PLAN_ARCHIVED)]
    return [": ".join(filter(None, entry[:2])) for entry in entries if any(entry[:2])]


def with_entries(plan: Plan, entries: list[str], on_top: bool | None) -> Plan:
    if not entries:
        return plan
    splice = progress_log.add_entries(plan, entries, on_top=bool(on_top))
    return PlanSession(plan).apply([splice], plan_effects.logged(plan, entries, on_top=bool(on_top)))


def from_root(path: Path, plan: Path) -> str:
    return Path(os.path.relpath(path, plan_root(plan))).as_posix()
