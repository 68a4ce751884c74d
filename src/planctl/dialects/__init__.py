"""Look up a dialect by name or by path. Each module here defines one, as `DIALECT`."""

import re
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from planctl.dialects.devloop import DEVLOOP
from planctl.dialects.markdown import MARKDOWN, PLAN_WORDS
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
    """Each once. One that is shared has the place of the last dialect that uses it."""
    return list(dict.fromkeys(dialect.pointer for dialect in reversed(every_dialect()) if dialect.pointer))[::-1]


def dialect_named(name: str) -> Dialect:
    if found := next((dialect for dialect in every_dialect() if dialect.name == name.lower()), None):
        return found
    choices = listing((dialect.name for dialect in every_dialect()), "or", most=99)
    raise PlanError("bad_value", f'there is no dialect "{name}"; use {choices}')


def dialect_at(path: str) -> Dialect | None:
    """The dialect that claims such a path, which is written with `/`. A loose plan is claimed by none."""
    if any(f"/{path}".endswith(f"/{own}") for own in DEVLOOP.paths):
        return DEVLOOP
    claim = _claim(path)
    return claim[1] if claim else None


@cache
def own_places() -> tuple[str, ...]:
    """Every dialect's paths from the folder of a project."""
    return tuple(path for dialect in _claimants() for path in (*dialect.paths, *dialect.homes))


def path_signs() -> list[str]:
    """In lower case. Every path that a dialect claims holds one of these, and so does that of every loose plan."""
    others = (place for place in map(str.lower, own_places()) if not any(word in place for word in PLAN_WORDS))
    return sorted({*PLAN_WORDS, *(re.findall(r"[^*/]+", place.removesuffix(".md"))[-1] for place in others)})


def any_case(glob: str) -> str:
    """A glob that matches in any letter case, but for its `.md`."""
    return re.sub(r"\.md$|([a-z])", lambda found: f"[{found[1].upper()}{found[1]}]" if found[1] else found[0], glob)


def project_of(path: str) -> str | None:
    """The folder that holds its dialect's own place; `.` for the root. None unless the path is a primary one."""
    claim = _claim(path)
    if claim is None or claim[0] in claim[1].secondary_paths:
        return None
    return folders_above(path).rstrip("/") or "."


def folders_above(path: str) -> str:
    """What is left of a plan's path, with its last `/`, once its dialect's own place is taken off."""
    dialect = dialect_at(path)
    found = (_ending(place).search(f"/{path}") for place in ((*dialect.paths, *dialect.homes) if dialect else ()))
    return path[: min((match.start() for match in found if match), default=0)]


def may_be_notes(path: str) -> bool:
    """Whether it is a plan only by being in a folder of plans, which holds designs and a README too."""
    dialect = dialect_at(path)
    return dialect is not None and any(own.endswith("*.md") for own in dialect.paths)


def is_other_file(path: str) -> bool:
    """Whether a dialect's tool keeps something other than a plan there."""
    return any(_ending(other).search(f"/{path}") for dialect in every_dialect() for other in dialect.other_files)


def is_archived(path: str) -> bool:
    return not set(path.split("/")[:-1]).isdisjoint(ARCHIVE_FOLDERS)


def _claimants() -> list[Dialect]:
    return [dialect for dialect in every_dialect() if dialect is not MARKDOWN]


@lru_cache(maxsize=4096)
def _claim(path: str) -> tuple[str, Dialect] | None:
    whole = f"/{path}"
    # To compile a pattern costs more than all the rest, so most are ruled out by a word.
    fits = ((own, dialect) for word, own, dialect in _claims() if word in whole.lower() and _ending(own).search(whole))
    return next(fits, None)


@cache
def _claims() -> list[tuple[str, str, Dialect]]:
    """Primary paths first, and then the longest, so that `.kiro/specs/*/tasks.md` wins over `specs/*/tasks.md`."""
    claims = [(path, dialect) for dialect in _claimants() for path in dialect.paths]
    claims.sort(key=lambda claim: (claim[0] in claim[1].secondary_paths, -claim[0].count("/")))
    return [(re.findall("[^*/]+", path.lower())[0], path, dialect) for path, dialect in claims]


@cache
def _ending(path: str) -> re.Pattern[str]:
    """An archive folder may stand at any slash. Where a path is only a part of a name, that is in any letter case."""
    slash = f"/(?:(?:{'|'.join(ARCHIVE_FOLDERS)})/(?:[^/]+/)*)?"
    wild = {"/**/": "/(?:[^/]+/)*", "/**": "/.*", "/": slash, "*": "[^/]*"}
    pattern = "".join(wild.get(part) or re.escape(part) for part in re.split(r"(/\*\*/?|[/*])", path))
    return re.compile(f"/{pattern}$", re.IGNORECASE if path.startswith("*") else 0)
