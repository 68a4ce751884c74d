"""Look up a dialect by name or by path. Each module here defines one, as `DIALECT`."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path

from planctl.dialects.devloop import DEVLOOP
from planctl.model.dialect import Dialect, Pointer
from planctl.model.errors import PlanError
from planctl.model.text import listing

ARCHIVE_FOLDERS = ("archive", "archives", "_archived", "completed")


@cache
def every_dialect() -> tuple[Dialect, ...]:
    """devloop, then the others by name."""
    modules = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    return tuple(dict.fromkeys([DEVLOOP, *(import_module(f"{__name__}.{name}").DIALECT for name in modules)]))


def every_pointer() -> list[Pointer]:
    return [dialect.pointer for dialect in every_dialect() if dialect.pointer]


def dialect_named(name: str) -> Dialect:
    if found := next((dialect for dialect in every_dialect() if dialect.name == name.lower()), None):
        return found
    choices = listing((dialect.name for dialect in every_dialect()), "or", most=99)
    raise PlanError("bad_value", f'there is no dialect "{name}"; use {choices}')


def dialect_at(path: str) -> Dialect | None:
    """The dialect whose plans have such a path, which is written with `/`."""
    if any(f"/{path}".endswith(f"/{own}") for own in DEVLOOP.paths):
        return DEVLOOP
    return next((dialect for pattern, dialect in _endings() if pattern.search(f"/{path}")), None)


@cache
def own_places() -> tuple[str, ...]:
    """Every dialect's paths from the folder of a project."""
    return tuple(path for dialect in every_dialect() for path in (*dialect.paths, *dialect.homes))


def project_of(path: str) -> str | None:
    """The folder that a plan's path leaves once its dialect's own place is taken off; `.` if nothing is left."""
    dialect = dialect_at(path)
    found = (_ending(place).search(f"/{path}") for place in ((*dialect.paths, *dialect.homes) if dialect else ()))
    starts = [match.start() for match in found if match]
    return (path[: max(min(starts) - 1, 0)] or ".") if starts else None


def may_be_notes(path: str) -> bool:
    """Whether it is a plan only by being in a folder of plans, which holds designs and a README too."""
    dialect = dialect_at(path)
    return dialect is not None and any(own.endswith("*.md") for own in dialect.paths)


def is_archived(path: str) -> bool:
    return not set(path.split("/")[:-1]).isdisjoint(ARCHIVE_FOLDERS)


@cache
def _endings() -> list[tuple[re.Pattern[str], Dialect]]:
    """The longest first, so that `.kiro/specs/*/tasks.md` wins over `specs/*/tasks.md`."""
    paths = [(path, dialect) for dialect in every_dialect()[1:] for path in dialect.paths]
    return [(_ending(path), dialect) for path, dialect in sorted(paths, key=lambda pair: -pair[0].count("/"))]


@cache
def _ending(path: str) -> re.Pattern[str]:
    slash = f"/(?:(?:{'|'.join(ARCHIVE_FOLDERS)})/(?:[^/]+/)*)?"
    return re.compile("/" + slash.join(re.escape(part).replace(r"\*", "[^/]*") for part in path.split("/")) + "$")
