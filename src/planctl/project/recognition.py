"""Whether a file is a plan, and of which dialect, from its path and text alone. Nothing here reads the disk.

Each `name` is a path from the repository's root, written with `/`.
"""

import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from planctl.dialects import (
    ARCHIVE_FOLDERS,
    dialect_at,
    dialect_named,
    folders_above,
    is_archived,
    is_other_file,
    may_be_notes,
    project_of,
)
from planctl.dialects.devloop import DEVLOOP
from planctl.dialects.markdown import MARKDOWN, PLAN_WORDS
from planctl.model.dialect import Dialect
from planctl.model.plan.plan import Origin, Plan, dialect_of, is_doubtful, lacks_checkboxes, readiness
from planctl.model.plan.task import Task
from planctl.parsers.hidden_work import hidden_work
from planctl.parsers.plan import parse_plan, reparse
from planctl.project.archives import as_listed, is_phase_archive, original_path
from planctl.project.settings import Settings

_LETTER = "A-Za-zÀ-ɏ"
# A word also ends where a capital starts the next, as in `SprintPlan`.
_PLAN_WORD = (
    rf"(?:(?<![{_LETTER}])|(?<=[a-z])(?=[A-Z]))(?i:(?:{'|'.join(PLAN_WORDS)})s?)"
    rf"(?:(?![{_LETTER}])|(?<=[a-z])(?=[A-Z][a-z]))"
)
_TOOLS = r"\.claude|\.github|_bmad|\.bmad(?:-[^/]+)?|\.specify"
_INSTALLED = (
    rf"(?i)(?:^|/)(?:{_TOOLS}|(?:[^/]*[-_.])?templates?|skills|commands"
    r"|vendor|vendored|node_modules|bower_components|third[-_]?party|site-packages|\.?venv"
    # Outside a tool's hidden folder, these are as likely to be source code.
    r"|\.[^/]+/(?:[^/]+/)*(?:agents|command|instructions|memories|prompts|rules|steering|workflows))/"
)
_TEST_DATA = r"(?i)(?:^|/)(?:_*fixtures_*|testdata)/"
# `plan-template` is a template, and `email-template` is a feature.
_KIND = rf"(?:{'|'.join(PLAN_WORDS)}|execplan|story|spec|feature|change|track|list)s?"
_TEMPLATE = rf"(?i)(?:[\W_0]*|(?:.*[\W_])?{_KIND}[\W_]?)templates?(?:[\W_]{_KIND})?[\W_]*|.*\.(?:template|tmpl)"
_NOTES = (
    r"(?i)(?:.*[\W_])?(?:design(?:[\W_](?:doc|spec))?|notes|research|review|summary|report)|index"
    r"|(?:.*[\W_])?(?:retro|retrospective|readme)(?:[\W_].*)?"
)
_DATED_ARCHIVE = r"(?:^|/)archive/\d{4}-\d\d-\d\d-[^/]*\.md$"
_NO_SETTINGS = Settings(Path())


def plan_in(name: str, text: str, settings: Settings = _NO_SETTINGS) -> Plan | None:
    """The plan that a file with this path and text is, or None. Its `dialect` names the rules that it is read by."""
    if not may_be_a_plan(name, settings):
        return None
    dialect = archived_dialect(name, text, settings) or dialect_by_path(name, settings) or DEVLOOP
    plan = parse_plan(as_listed(text, dialect), Origin(dialect, settings.root / name))
    return plan if is_plan(name, plan, settings) else None


def may_be_a_plan(name: str, settings: Settings) -> bool:
    """Whether some text would make it one."""
    if dialect_by_path(name, settings):
        return True
    return bool(re.search(_DATED_ARCHIVE, name)) and not (settings.excludes(name) or re.search(_INSTALLED, name))


def dialect_by_path(name: str, settings: Settings) -> Dialect | None:
    """None if its path rules it out."""
    is_default = name == settings.plan
    if settings.excludes(name) and not is_default:
        return None
    if listed := settings.dialect_for(settings.root / name):
        return dialect_named(listed)
    if dialect := dialect_at(name):
        return dialect if is_default or not _is_installed(name, dialect) else None
    return MARKDOWN if is_loose(name) else DEVLOOP if is_default else None


def is_loose(name: str) -> bool:
    """Whether a path that no dialect claims is that of a `markdown` plan."""
    *folders, file = name.split("/")
    folder = next((one for one in reversed(folders) if one not in (*ARCHIVE_FOLDERS, "active")), "")
    return (
        file.lower().endswith(".md")
        and bool(re.search(_PLAN_WORD, f"{folder}/{file}"))
        and not (re.search(_INSTALLED, name) or re.search(_TEST_DATA, name) or is_other_file(name))
        and not re.fullmatch(_TEMPLATE, file[:-3])
    )


def _is_installed(name: str, dialect: Dialect) -> bool:
    """Only the folders above the dialect's own place count, as a feature may be called `skills`."""
    path, above = PurePosixPath(name), folders_above(name)
    has_own_folder = not may_be_notes(name) and "*" in dialect.paths[0]
    if has_own_folder and re.fullmatch(_TOOLS, above.rstrip("/")):  # people keep their own in `.specify/specs`
        above = ""
    below = PurePosixPath(name.removeprefix(above)).parent.parts
    return bool(re.search(_INSTALLED, above)) or any(re.fullmatch(_TEMPLATE, part) for part in (path.stem, *below))


def archived_dialect(name: str, text: str, settings: Settings) -> Dialect | None:
    """For a whole plan that `planctl archive` put away, the dialect that it had."""
    if not re.search(_DATED_ARCHIVE, name) or not (written := original_path(text)):
        return None
    was = PureWindowsPath(written)
    beside = (PurePosixPath(name).parent.parent / was.name).as_posix()
    return dialect_by_path(was.as_posix() if ".devloop/" in name else beside, settings)


def is_plan(name: str, plan: Plan, settings: Settings) -> bool:
    """For a file that `may_be_a_plan`, once it is parsed."""
    if is_archived(name):
        if archived := archived_dialect(name, plan.text, settings):
            return archived is not DEVLOOP  # the note that is left in its place stands for it
        if is_phase_archive(plan.text) or not dialect_by_path(name, settings):
            return False
    is_claimed = dialect_at(name) is not None
    if _is_in_settings(name, settings) or (is_claimed and not may_be_notes(name)):
        return True
    if is_notes(name):  # its tables and emoji say how things stand, and are not work
        return has_primary_work(plan) or any(not task.node.form or task.node.form.name == "todo" for task in plan.tasks)
    if has_work(plan) or any(found.severity == "error" for found in plan.diagnostics):  # that may hide its tasks
        return True
    return is_claimed and bool(plan.criteria or is_doubtful(plan) or hidden_work(plan))


def is_notes(name: str) -> bool:
    """Whether it is named as a design, a retrospective, a review or a README is."""
    return bool(re.fullmatch(_NOTES, PurePosixPath(name).stem))


def has_work(plan: Plan | None) -> bool:
    """One that cannot be read may have."""
    return plan is None or bool(plan.tasks or readiness(plan).open_phases)


def has_primary_work(plan: Plan | None) -> bool:
    """Whether it has a checkbox task, or a phase that is work in itself. Other forms of task make it secondary."""
    if plan is None or any(map(_has_checkbox, plan.tasks)):
        return True
    plain = reparse(plan, plan.text, other_forms=False) if lacks_checkboxes(plan) else plan
    return has_work(plain) and dialect_of(plain).empty_phase_is_open and any(phase.number for phase in plain.phases)


def _has_checkbox(task: Task) -> bool:
    """Not a status word in brackets."""
    return not (task.node.form or re.search("[A-Za-z]{2}", task.node.checkbox.text))


def is_secondary(settings: Settings, name: str) -> bool:
    """Whether its path makes it a plan that is never chosen in place of a primary one.

    Those are loose plans, plans at a dialect's secondary paths, and those that only another project's settings name.
    """
    return not _is_in_settings(name, settings) and project_of(name) is None


def _is_in_settings(name: str, settings: Settings) -> bool:
    return name == settings.plan or bool(settings.dialect_for(settings.root / name))
