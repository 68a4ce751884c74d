"""The shell commands that a plan says must pass. Prose and bare file paths never are."""

import re
from collections.abc import Iterable

from planctl.model.errors import PlanError
from planctl.model.plan.details import Detail
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import Section, section_key
from planctl.model.plan.task import Task, details_of
from planctl.model.text import as_code, joined_lines, seen, several, split_lines, with_lf
from planctl.model.tree.node import Node

_HEADING = "validation commands"
CODE_SPAN = r"(?P<ticks>`++)(?P<command>(?:[^`]++|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)"
VERIFY_LABEL = r"[*_]{0,2}(?i:verify)[*_]{0,2} ?:[*_]{0,2}\s*"
_VERIFY = rf"{VERIFY_LABEL}{CODE_SPAN}[*_]{{0,2}}"
# An indented line that is no item goes on with this one, which is then more than a code span.
_ITEM = rf"(?m)^[ \t]*(?:[-*+]|\d{{1,9}}[.)])[ \t]+{CODE_SPAN}[ \t]*$(?!\n[ \t]++(?![-*+] |\d+[.)] )\S)"
_FILE_PATH = r"(?!\./)(?:[^\s&|;<>/\\]*+[/\\][^\s&|;<>]*+|[^\s&|;<>]*\.\w+(?::\S+)?|(?:Make|Docker)file|README)"
_PLACEHOLDER = r"<[^<>]*>|\[\w[^][]*\]|\{+\w[^{}]*\}+|\.{3}|…|(?i:tbd|todo|none|n/?a|manual)|MISSING\b.*"


def task_checks(task: Task) -> list[str]:
    """Each `Verify:` detail whose whole value is one code span. In a table, that is a cell of the Verify column."""
    cells = task.node.form.details if task.node.form else ()
    return list(dict.fromkeys(filter(None, map(check_in, [*cells, *(one.text for one in verify_details(task))]))))


def verify_details(task: Task) -> list[Detail]:
    """Those that have the word. A paragraph within a code block or a comment is only an example."""
    if "verify" not in task.node.text.lower():
        return []
    examples = [node.span for node in task.node.body if node.kind.endswith(("fence", "comment"))]
    return [
        detail
        for detail in details_of(task)
        if "verify" in detail.text.lower()
        and not any(start <= line.start < end for start, end in examples for line in detail.lines[:1])
    ]


def check_in(detail: str) -> str | None:
    return _command(re.fullmatch(_VERIFY, seen(detail)))


def check_details(commands: Iterable[str] | str) -> list[str]:
    """The details that make these a task's checks."""
    details = []
    for command in map(str.strip, several(commands)):
        if split_lines(command)[1:]:
            raise PlanError("bad_text", "a check is one line; join its commands with &&, or put them in a script")
        details.append(f"Verify: {as_code(command)}")
        if check_in(details[-1]) != command:
            hint = f'; to run a file, write "./{command}"' if re.fullmatch(_FILE_PATH, command) else ""
            raise PlanError("bad_text", f'"{command}" is no command, so it would not be run{hint}')
    return list(dict.fromkeys(details))


def validation_sections(plan: Plan) -> list[Section]:
    return [section for section in plan.sections if section_key(section).startswith(_HEADING)]


def plan_checks(plan: Plan) -> list[str]:
    """Each item under `Validation Commands` that is wholly one code span. They are checks of every task."""
    holders: list[Node] = [section.node for section in validation_sections(plan)]
    for holder in holders:
        holders += [node for node in holder.children if node.kind == "section"]
    runs = [with_lf(node.text) for holder in holders for node in holder.children if node.kind == "text"]
    return list(dict.fromkeys(filter(None, (_command(found) for run in runs for found in re.finditer(_ITEM, run)))))


def is_command(text: str) -> bool:
    """Whether text that stands where a command should is one, and not a file's path or a template's blank."""
    return bool(text) and "\0" not in text and not re.fullmatch(f"{_FILE_PATH}|{_PLACEHOLDER}", text)


def _command(found: re.Match[str] | None) -> str | None:
    if not found or (len(found["ticks"]) > 2 and "\n" in found["command"]):  # that is a code block
        return None
    command = joined_lines(found["command"])
    return command if is_command(command) else None
