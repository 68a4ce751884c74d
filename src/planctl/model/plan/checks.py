"""The shell commands that a plan says must pass. Prose and bare file paths never are."""

import re

from planctl.model.plan.plan import Plan
from planctl.model.plan.section import Section, section_key
from planctl.model.plan.task import Task
from planctl.model.text import split_lines
from planctl.model.tree.node import Node

_HEADING = "validation commands"
_CODE_SPAN = r"(?P<ticks>`++)(?P<command>(?:[^`]++|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)"
_VERIFY = rf"(?i)[*_]{{0,2}}verify[*_]{{0,2}}:[*_]{{0,2}}\s*{_CODE_SPAN}[*_]{{0,2}}"
_ITEM = rf"(?m)^[ \t]*(?:[-*+]|\d{{1,9}}[.)])[ \t]+{_CODE_SPAN}[ \t]*\r?$"
_FILE_PATH = r"(?!\./)(?:\S*/\S*|\S+\.\w+)"


def task_checks(task: Task) -> list[str]:
    """Each `Verify:` detail whose whole value is one code span."""
    if "verify" not in task.node.text.lower():
        return []
    return _commands([re.fullmatch(_VERIFY, detail) for detail in task.details])


def validation_sections(plan: Plan) -> list[Section]:
    return [section for section in plan.sections if section_key(section).startswith(_HEADING)]


def plan_checks(plan: Plan) -> list[str]:
    """Each item under `Validation Commands` that is wholly one code span. They are checks of every task."""
    holders: list[Node] = [section.node for section in validation_sections(plan)]
    for holder in holders:
        holders += [node for node in holder.children if node.kind == "section"]
    runs = [node.text for holder in holders for node in holder.children if node.kind == "text"]
    return _commands([found for run in runs for found in re.finditer(_ITEM, run)])


def _commands(matches: list[re.Match[str] | None]) -> list[str]:
    commands = (" ".join(map(str.strip, split_lines(found["command"]))).strip() for found in matches if found)
    return [command for command in dict.fromkeys(commands) if command and not re.fullmatch(_FILE_PATH, command)]
