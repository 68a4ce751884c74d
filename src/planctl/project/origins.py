"""A plan with what its place says of it: its dialect, its feature's name, its archives and its other copies."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from planctl.dialects import dialect_at, dialect_named
from planctl.dialects.devloop import DEVLOOP
from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Origin, Plan
from planctl.parsers.plan import parse_plan
from planctl.project.settings import Settings, settings_for
from planctl.project.sharing import Shared
from planctl.project.tool_settings import configured
from planctl.storage.encoding import Decoded
from planctl.storage.paths import anchored

if TYPE_CHECKING:
    from planctl.model.dependencies.readiness import Archived
    from planctl.model.plan.task_index import Reader


def plan_from(
    decoded: Decoded,
    path: Path | None,
    dialect: str | None = None,
    local: bool = False,
    lock: Callable[[Path], None] | None = None,
    reader: Reader | None = None,
) -> Plan:
    origin = origin_at(path, dialect)
    if path and not local:
        origin = origin._replace(siblings=Shared(path, lock))
    return parse_plan(decoded.text, origin, encoding_warnings(decoded), reader)


def origin_at(path: Path | None, named: str | None, settings: Settings | None = None) -> Origin:
    """The dialect is the one named, or else by the settings, or else by the path; never by the text."""
    if path is None:
        return Origin(DEVLOOP if named is None else dialect_named(named), is_dialect_named=named is not None)
    whole = Path(os.path.abspath(anchored(path)))
    listed = (settings or settings_for(path.parent)).dialect_for(path)
    family, named = dialect_at(whole.as_posix()), listed if named is None else named
    dialect = dialect_named(named) if named is not None else family or DEVLOOP
    feature = _feature(whole, family) if family else whole.parent.name if listed else None
    return Origin(configured(dialect, whole), path, feature, _find_archived, named is not None)


def _feature(path: Path, family: Dialect) -> str | None:
    """The part of the path that differs from plan to plan."""
    if any(own.endswith("*.md") for own in family.paths):
        return path.stem
    return path.parent.name if any("*" in own for own in family.paths) else None


def encoding_warnings(decoded: Decoded) -> list[Diagnostic]:
    return [Diagnostic("encoding", *decoded.warning)] if decoded.warning else []


def _find_archived(plan: Plan) -> Archived:
    from planctl.project.archives import archived_ids
    from planctl.project.epics import rest_of_epic

    past, epic = archived_ids(plan), rest_of_epic(plan)
    return epic._replace(ids=past.ids | epic.ids, phases=past.phases | epic.phases)
