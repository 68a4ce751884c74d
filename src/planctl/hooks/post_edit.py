"""Tell the agent what its direct edit broke in a plan."""

from pathlib import Path
from typing import Any

from planctl.dialects import dialect_at
from planctl.hooks.event import Event
from planctl.hooks.replies import MOST_CHARS_A_LINE, with_context
from planctl.lint.run import lint_file
from planctl.model.errors import PlanError
from planctl.model.text import plural, shorten
from planctl.project.listing import is_a_plan

_MOST_FINDINGS = 20


def reply(event: Event) -> dict[str, Any] | None:
    damage = event.edited_file and _damage_to(event.edited_file, event.folder)
    return with_context("PostToolUse", damage) if damage else None


def _damage_to(file: str, folder: str) -> str:
    """The file's lint findings, errors first; nothing if it has none, or is no plan."""
    path = Path(file)
    try:
        if not is_a_plan(path, Path(folder)):
            return ""
    except PlanError as error:  # the settings are damaged, so only a dialect's path can tell
        return f"planctl cannot check this edit: {error}" if dialect_at(path.absolute().as_posix()) else ""
    try:
        findings = sorted(lint_file(path).findings, key=lambda found: found.severity != "error")
    except PlanError as error:
        return f"After this edit, planctl cannot read {error}"
    if not findings:
        return ""
    lines = [f"line {found.line}: {found.severity} {found.code}: {found.message}" for found in findings]
    left = len(lines) - _MOST_FINDINGS
    return "\n".join(
        [
            f"After this edit, planctl finds {plural(len(lines), 'problem')} in {path}:",
            *(shorten(line, MOST_CHARS_A_LINE) for line in lines[:_MOST_FINDINGS]),
            *[f"and {left} more, which `planctl lint` lists"] * (left > 0),
            "Mend those that your edit caused. planctl's own commands change a plan safely.",
        ]
    )
