"""Finding a repository's projects and their plans, and reading those."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from itertools import product
from pathlib import Path, PurePosixPath

from planctl.dialects import (
    ARCHIVE_FOLDERS,
    dialect_at,
    every_dialect,
    every_pointer,
    is_archived,
    own_places,
    project_of,
)
from planctl.dialects.devloop import DEVLOOP
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of, readiness
from planctl.model.plan.worktree_claims import Siblings
from planctl.model.text import listing
from planctl.parsers.plan import parse_plan
from planctl.project.git import ask_git, shared_folder
from planctl.project.locations import search_folders
from planctl.project.origins import encoding_warnings, origin_at
from planctl.project.pointers import variable
from planctl.project.settings import SETTINGS, Settings, from_folder, is_inside, settings_for
from planctl.storage.reading import read_text

_MOST_FOLDERS = 100


def plan_files(settings: Settings, archived: bool = False, project: Path | None = None) -> list[str]:
    """Their paths from the root, in order. Raises `git_failed` sooner than leave some out."""
    root = settings.root
    found = set(files_without_git(settings, archived, project))
    for name in _not_ignored(root):
        if dialect_at(name):
            found.add(name)
        elif name.endswith(f"/{SETTINGS}"):
            with suppress(PlanError):  # commands in that project say what is wrong with it
                found.update(_in_settings(settings_for((root / name).parent)))
    return _existing(root, found, archived)


def files_despite_git(settings: Settings, project: Path, archived: bool = False) -> tuple[list[str], PlanError | None]:
    """If git fails, those that are found without it, and the error to raise should they not be enough."""
    try:
        return plan_files(settings, archived, project), None
    except PlanError as error:
        if error.code != "git_failed":
            raise
        return files_without_git(settings, archived, project), error


def files_without_git(settings: Settings, archived: bool = False, project: Path | None = None) -> list[str]:
    """Those in the settings, and at each dialect's own places in the root and the project, ignored by git or not."""
    root = settings.root
    found = {name for folder in {root, project or root} for name in files_at_home(root, folder, archived)}
    return _existing(root, found.union(_in_settings(settings)), archived)


def files_at_home(root: Path, folder: Path, archived: bool = False) -> Iterator[str]:
    """The plans of which `folder` is the project, by their paths from the root."""
    home = from_folder(root, folder)
    for pattern in _patterns_in(folder, archived):
        for found in _glob(folder, pattern):
            name = PurePosixPath(home, found).as_posix()
            if dialect_at(name) and project_of(name) == home and (archived or not is_archived(name)):
                yield name


def is_plan_path(settings: Settings, name: str) -> bool:
    """Whether a dialect's paths or the settings cover this path from the root. There need be no such file."""
    return bool(
        dialect_at(name) or settings.dialect_for(settings.root / name) or Path(settings.plan or "") == Path(name)
    )


def is_secondary(settings: Settings, name: str) -> bool:
    """Whether it is a part of a larger plan, or only another project's settings name it."""
    if settings.dialect_for(settings.root / name):
        return False
    dialect = dialect_at(name)
    return not dialect or bool(dialect.parts and not PurePosixPath(name).match(dialect.paths[0]))


def has_several_plans(settings: Settings, project: Path, known: Path | None) -> bool:
    """A quick look, for every write: it asks no git, and sees only the folders that are nearest to the root."""
    root = settings.root
    found = set(files_without_git(settings, project=project))
    if known:
        found.add(from_folder(root, known))
    for folder in _subfolders(root) if os.path.exists(root / ".git") else ():
        if len(found) > 1:
            break
        found.update(files_at_home(root, folder))
    return len(found) > 1


def _subfolders(root: Path) -> Iterator[Path]:
    """Breadth first, those that hold the start of a dialect's path."""
    starts = {place.partition("/")[0] for place in own_places()}
    waiting = deque([os.fspath(root)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
            if folder != os.fspath(root):
                if ".git" in entries:  # another repository, or a worktree of this one
                    continue
                if not starts.isdisjoint(entries):
                    yield Path(folder)
            waiting += sorted(
                entry.path
                for name, entry in entries.items()
                if not name.startswith(".") and name != "node_modules" and entry.is_dir(follow_symlinks=False)
            )


def _existing(root: Path, names: set[str], archived: bool) -> list[str]:
    return sorted(name for name in names if (archived or not is_archived(name)) and os.path.isfile(root / name))


def _in_settings(settings: Settings) -> Iterator[str]:
    for pattern in settings.plans:
        yield from _glob(settings.root, pattern.replace("[", "[[]"))
    if settings.plan:
        yield Path(settings.plan).as_posix()


def _not_ignored(root: Path) -> Iterator[str]:
    if not os.path.exists(root / ".git"):
        return
    wanted = ("--cached", "--others", "--exclude-standard", "--", "*.md", f"*/{SETTINGS}")
    names = ask_git(root, "list the repository's plans", "ls-files", "-z", *wanted)
    # Most are ruled out at once: a plan has a fixed name, or is in a folder that has one.
    paths = [path.split("/") for path in own_places()]
    signs = {f"{parts[-2]}/" if "*" in parts[-1] else parts[-1] for parts in paths} | {SETTINGS}
    yield from filter(re.compile("|".join(map(re.escape, signs))).search, names.split("\0"))


def _patterns_in(folder: Path, archived: bool) -> Iterator[str]:
    for path in own_places():
        parts = path.split("/")
        if "*" in parts[0] or os.path.exists(folder / parts[0]):
            yield path
            for at, archive in product(range(1, len(parts)) if archived else (), ARCHIVE_FOLDERS):
                yield "/".join([*parts[:at], archive, *parts[at:]])


def _glob(root: Path, pattern: str) -> Iterator[str]:
    return (Path(name).as_posix() for name in glob(pattern, root_dir=root, recursive=True, include_hidden=True))


def read_plan(settings: Settings, name: str, siblings: Siblings | None = None) -> Plan:
    """`name` is its path from the root."""
    decoded = read_text(path := settings.root / name, "no_plan")
    # Outside a repository, a folder's own settings may be found only from the root.
    origin = origin_at(path, None, settings if settings.dialect_for(path) else None)
    return parse_plan(decoded.text, origin._replace(siblings=siblings or Siblings()), encoding_warnings(decoded))


def read_if_possible(settings: Settings, name: str) -> Plan | None:
    with suppress(PlanError):
        return read_plan(settings, name)
    return None


def has_work(plan: Plan | None) -> bool:
    """A README among the plans has none. One that cannot be read may have."""
    return plan is None or bool(plan.tasks or readiness(plan).open_phases)


def is_unfinished(plan: Plan | None) -> bool:
    return plan is None or (has_work(plan) and not plan.complete)


def open_parts(plan: Plan) -> list[Diagnostic]:
    """A warning for each unfinished file that holds more of the plan's work, such as a roadmap's workstream."""
    if plan.path is None or not (pattern := dialect_of(plan).parts):
        return []
    folder = plan.path.parent
    settings = settings_for(folder)
    parts = _existing(folder, set(_glob(folder, pattern)), archived=False)
    return [
        Diagnostic("open-part", f"{name} is unfinished, and is not counted here", 0)
        for name in (from_folder(settings.root, folder / part) for part in parts)
        if is_unfinished(read_if_possible(settings, name))
    ]


def nearest_project(start: Path, settings: Settings) -> Path:
    """`start`, or one of its parents up to the root; unless a dialect's variable names another."""
    root = settings.root
    below_the_root = list(search_folders(start))[:-1]
    nearest = next((folder for folder in below_the_root if _is_project(folder, settings)), root)
    for pointer in every_pointer():
        if value := variable(pointer.project_variable):
            named = start / value
            if os.path.isdir(named) and is_inside(named, root):
                return Path(os.path.normpath(root / from_folder(root, named)))
            if os.path.isdir(nearest / pointer.folders[0]):
                message = f"{pointer.project_variable} names {value}, which is no folder of this repository"
                raise PlanError("no_plan", f"{message}; unset it, or name a plan with `file`")
    return nearest


def _is_project(folder: Path, settings: Settings) -> bool:
    markers = {SETTINGS, *(dialect.project_folder for dialect in every_dialect())} - {""}
    if any(os.path.exists(folder / marker) for marker in markers):
        return True
    names = files_at_home(settings.root, folder)  # a README among plans makes no project
    return any(dialect_at(name) is DEVLOOP or has_work(read_if_possible(settings, name)) for name in names)


def left_in_main_checkout(root: Path, project: Path) -> str:
    """Words for the plans that a linked worktree lacks, as git ignores them or they were never committed."""
    common = shared_folder(root) if os.path.isfile(root / ".git") else None
    if common is None or (common := Path(os.path.realpath(common))).name != ".git":
        return ""
    main = common.parent
    with suppress(PlanError, OSError):  # a sandbox may hide it
        names = files_without_git(settings_for(main), project=main / from_folder(root, project))
        absent = [name for name in names if not os.path.lexists(root / name)]
        tracked = ask_git(main, "list its files", "ls-files", "-z", "--", *absent).split("\0") if absent else []
        if left := [main / name for name in absent if name not in tracked]:
            return f"the main checkout has {listing(left, most=3)}, which git does not bring to this worktree"
    return ""
