"""Find a plan's checks, and the folder in which they run. Nothing here runs one."""

import os
import re
from functools import cached_property
from pathlib import Path

from planctl.dialects import every_dialect, project_of
from planctl.model.plan.checks import is_command, plan_checks, task_checks
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.text import dedent, indent_of, split_lines, trim_blank_lines, width
from planctl.project.git_root import has_git
from planctl.project.locations import search_folders
from planctl.project.settings import SETTINGS, from_folder, is_inside, settings_for
from planctl.project.spec_files import SpecFiles
from planctl.storage.reading import read_text

# An element in a comment is off, and one in a code block or amid a sentence is only spoken of.
_AUTOMATED = (
    r"(?ms)(?:^|(?<=>))[ \t]*+(?:<!--.*?(?:-->|\Z)|<automated(?:\s[^<>]*)?>((?:(?!<automated).)*?)</automated>)"
    r"|^[ \t]*+`{3,}+[^`\n]*+\n.*?(?:^[ \t]*+`{3,}+[ \t]*+$|</action>|\Z)"
)
_WRAPPED = r"(?s)<!\[CDATA\[(.*)\]\]>|`{3,}\w*\n(.*)\n\s*`{3,}|`([^`]*)`"
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&#39;": "'", "&amp;": "&"}
_SAYS_MISSING = r"^\W*(?:echo\s+\W?)?(?i:missing)\b|\s[(#—–-]\s*MISSING\b"
# A program's name is in lower case, or is a path; a sentence starts with a capital, a label or another script.
_PROSE = (
    r"(?!R(?:script)?\s|MSBuild\s)\(?[A-Z][A-Za-z/]*(?:[\s:,.;)]|-[a-z]|$)|\(?(?:manual(?:ly)?|none|n/a|no|not|see)\b(?![=./_])"
    r"|[^\x00-\x7f]|`|[-*]\s|[a-z]+:\s"
)


class Checks:
    """A plan's checks, as its files stand now. A plan with no file belongs to `folder`, or to no project."""

    def __init__(self, plan: Plan, folder: Path | None = None) -> None:
        self.plan = plan
        self._folder = folder
        self._files = SpecFiles(plan)
        self._own: dict[Task, list[str]] = {}

    @cached_property
    def of_project(self) -> list[str]:
        """From `planctl.toml`."""
        start = self.plan.path.parent if self.plan.path else self._folder
        command = settings_for(start).verify if start else None
        return [command.strip()] if command and command.strip() else []

    @cached_property
    def of_plan(self) -> list[str]:
        return plan_checks(self.plan)

    @property
    def shared(self) -> list[str]:
        """Those that every task has."""
        return list(dict.fromkeys([*self.of_plan, *self.of_project]))

    def own(self, task: Task) -> list[str]:
        if task not in self._own:
            file = self._files.of_task(task)
            listed = automated_commands(read_text(file).text) if file else []
            self._own[task] = list(dict.fromkeys([*task_checks(task), *listed]))
        return self._own[task]

    def of_task(self, task: Task) -> list[str]:
        """In the order that they run. A criterion has only its own."""
        return list(dict.fromkeys([*self.own(task), *(() if is_criterion(task) else self.shared)]))

    @cached_property
    def root(self) -> Path:
        """The project's root, where they run."""
        folder = self._folder or Path()
        return _project_root(self.plan.path, folder) if self.plan.path else settings_for(folder).root


def is_criterion(task: Task) -> bool:
    return task.node.kind == "criterion"


def automated_commands(text: str) -> list[str]:
    """The commands in the `<automated>` elements of a task's own file. Each is whole, however many lines it has."""
    commands = []
    for element in filter(None, re.findall(_AUTOMATED, "\n".join(split_lines(text)))):
        body = element.strip()
        if wrapped := re.fullmatch(_WRAPPED, body):
            element = wrapped[wrapped.lastindex or 0]
        if not body.startswith("<![CDATA["):
            element = re.sub("|".join(_ENTITIES), lambda entity: _ENTITIES[entity[0]], element)
        lines = split_lines(trim_blank_lines(element))
        command = "\n".join(dedent(line, width(indent_of(lines[0]))) for line in lines)
        first = next((line.strip() for line in lines if line.strip()[:1] not in ("", "#")), "")
        if first and is_command(command) and not re.match(_PROSE, first) and not re.search(_SAYS_MISSING, command):
            commands.append(command)
    return commands


def _project_root(plan: Path, folder: Path) -> Path:
    """The nearest folder with settings or a tool's own folder; or else the one in which the plan is at home."""
    top = settings_for(plan.parent).root
    markers = {SETTINGS, ".devloop", *(dialect.project_folder for dialect in every_dialect())} - {""}
    for above in search_folders(plan.parent):
        if any(os.path.exists(above / marker) for marker in markers):
            return above
    if os.path.exists(top / SETTINGS):
        return top
    is_in_a_repository = has_git(top)
    if not is_in_a_repository:
        top = Path(os.path.abspath(plan)).parents[-1]
    if (home := project_of(from_folder(top, plan))) is not None:
        return top / re.sub(r"(?i)(?:^|/)(?:docs?|\.[^/]+)$", "", home)  # as `docs/specs/` makes no project of `docs`
    return top if is_in_a_repository else folder if is_inside(plan, folder) else plan.parent
