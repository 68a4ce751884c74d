"""Parse a plan file with what its path decides: its dialect, feature name, archives and worktree copies."""

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from planctl.dialects import dialect_at, dialect_named
from planctl.dialects.devloop import DEVLOOP
from planctl.dialects.markdown import MARKDOWN
from planctl.model.dependencies.readiness import Archived
from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Origin, Plan
from planctl.model.plan.task_index import Reader
from planctl.model.text import BOM, split_lines
from planctl.parsers.plan import parse_plan
from planctl.project.archives import archived_ids
from planctl.project.epics import rest_of_epic
from planctl.project.recognition import archived_dialect, is_loose
from planctl.project.settings import Settings, from_folder, settings_for, telling_path
from planctl.project.sharing import Shared
from planctl.project.task_files import in_other_task_files
from planctl.storage.encoding import Decoded
from planctl.storage.paths import anchored
from planctl.storage.reading import read_text


def plan_from(
    decoded: Decoded,
    path: Path | None,
    dialect: str | None = None,
    local: bool = False,
    lock: Callable[[Path], None] | None = None,
    reader: Reader | None = None,
) -> Plan:
    origin = origin_at(path, dialect, text=decoded.text)
    if path and not local:
        origin = origin._replace(siblings=Shared(path, lock))
    return parse_plan(decoded.text, origin, encoding_warnings(decoded), reader)


def origin_at(path: Path | None, named: str | None, settings: Settings | None = None, text: str = "") -> Origin:
    """The dialect is the one named, or else by the settings, or else by the path. An archive's `text` has its path."""
    if path is None:
        return Origin(DEVLOOP if named is None else dialect_named(named), is_dialect_named=named is not None)
    whole = Path(os.path.abspath(anchored(path)))
    settings = settings or settings_for(path.parent)
    listed, name = settings.dialect_for(path), telling_path(path, settings)
    by_path, named = dialect_at(name), listed if named is None else named
    if named is not None:
        dialect = dialect_named(named)
    else:
        dialect = archived_dialect(name, text, settings) or by_path or (MARKDOWN if is_loose(_near(name)) else DEVLOOP)
    feature = _feature(whole, by_path) if by_path else whole.parent.name if listed else None
    return Origin(configured(dialect, whole), path, feature, _find_archived, named is not None)


def _near(name: str) -> str:
    """Outside a repository, the folders above the current one say nothing of a file."""
    with suppress(PlanError):  # the current folder may be gone
        return from_folder(Path(), Path(name)) if os.path.isabs(name) else name
    return name


def _feature(path: Path, dialect: Dialect) -> str | None:
    """The part of the path that differs from plan to plan."""
    if any(own.endswith("*.md") for own in dialect.paths):
        return path.stem
    return path.parent.name if any("*" in own for own in dialect.paths) else None


def encoding_warnings(decoded: Decoded) -> list[Diagnostic]:
    return [Diagnostic("encoding", *decoded.warning)] if decoded.warning else []


def _find_archived(plan: Plan) -> Archived:
    past, epic = archived_ids(plan), rest_of_epic(plan)
    others = epic if epic != Archived() else in_other_task_files(plan)
    return others._replace(ids=past.ids | others.ids, phases=past.phases | others.phases)


def configured(dialect: Dialect, plan: Path) -> Dialect:
    """With the optional headings that the environment lists, or else the settings file. That is read, never run."""
    if dialect.optional_setting is None:
        return dialect
    name, variable = dialect.optional_setting
    file = (plan.parent.parent if plan.parent.name.startswith(".") else plan.parent) / name
    value = os.environ.get(variable) or (_assigned(file, variable) if os.path.isfile(file) else None)
    if value is None:
        return dialect
    return dialect._replace(optional_headings=tuple(filter(None, map(str.strip, value.casefold().split(",")))))


def _assigned(file: Path, variable: str) -> str | None:
    """The last value that a line of this shell file gives it."""
    value = None
    for line in split_lines(read_text(file).text.removeprefix(BOM)):
        if assignment := re.match(rf"\s*(?:export\s+)?({variable}=.*)", line):
            with suppress(ValueError):  # its quotes do not close on this line
                value = shlex.split(assignment[1], comments=True)[0].partition("=")[2]
                value = re.sub(rf"\$\{{{variable}:?-(.*)\}}", r"\1", value)
    return value
