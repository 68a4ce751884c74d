"""Finding a repository's projects and their plans, and reading those."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from itertools import chain, filterfalse, product
from pathlib import Path, PurePosixPath

from planctl.dialects import (
    ARCHIVE_FOLDERS,
    any_case,
    dialect_at,
    every_dialect,
    every_pointer,
    is_archived,
    may_be_notes,
    own_places,
    path_signs,
    project_of,
)
from planctl.dialects.devloop import DEVLOOP
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.worktree_claims import Siblings
from planctl.model.text import listing
from planctl.parsers.plan import parse_plan
from planctl.project.archives import as_listed, own_archive_folders
from planctl.project.git import ask_git, shared_folder
from planctl.project.git_root import has_git
from planctl.project.locations import markdown_in, search_folders
from planctl.project.origins import encoding_warnings, origin_at
from planctl.project.pointers import variable
from planctl.project.recognition import (
    dialect_by_path,
    has_primary_work,
    has_work,
    is_plan,
    is_secondary,
    may_be_a_plan,
)
from planctl.project.settings import SETTINGS, Settings, from_folder, is_inside, settings_for
from planctl.storage.reading import read_text

_MOST_FOLDERS = 100
_MOST_LEVELS = 3


def plan_files(settings: Settings, archived: bool = False, project: Path | None = None) -> list[str]:
    """The files that may be plans, by their paths from the root, in order. `is_listed` tells which are.

    Raises `git_failed` sooner than leave some out.
    """
    root = settings.root
    found = set(files_without_git(settings, archived, project))
    names = list(_not_ignored(root) if has_git(root) else _loose_near(root))
    for name in names:
        if name.endswith(f"/{SETTINGS}"):
            with suppress(PlanError):  # commands in that project say what is wrong with it
                own = settings_for((root / name).parent)
                found.update(_in_settings(own))
                settings = settings._replace(exclude=tuple({*settings.exclude, *own.exclude}))
    others = (name for name in names if name not in found and (archived or not is_archived(name)))
    found.update([name for name in others if may_be_a_plan(name, settings)])
    return _existing(root, {name for name in found if name == settings.plan or not settings.excludes(name)}, archived)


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
    homes = {root, project or root}
    found = {name for folder in homes for name in files_at_home(settings, folder, archived)}
    if archived:
        folders = [*own_archive_folders(settings, project or root), *(home / ".devloop/archive" for home in homes)]
        names = (from_folder(root, file) for folder in folders for file in markdown_in(folder))
        found.update(name for name in names if may_be_a_plan(name, settings))
    return _existing(root, found.union(_in_settings(settings)), archived)


def files_at_home(settings: Settings, folder: Path, archived: bool = False) -> Iterator[str]:
    """Those of which `folder` is the project, by their paths from the root."""
    home = from_folder(settings.root, folder)
    for found in {found for pattern in _patterns_in(folder, archived) for found in _glob(folder, pattern)}:
        name = PurePosixPath(home, found).as_posix()
        if (archived or not is_archived(name)) and project_of(name) in (home, None) and dialect_by_path(name, settings):
            yield name


def is_listed(settings: Settings, name: str, plan: Plan | None) -> bool:
    """Whether one of `plan_files` is a plan. One that cannot be read is, if a dialect or the settings claim it."""
    if is_secondary(settings, name) and "/" in name:  # its own project's settings may name it
        with suppress(PlanError):
            own = settings_for((settings.root / name).parent)
            settings = own if has_git(own.root) else settings
    if plan is None:
        return bool(dialect_at(name)) or not is_secondary(settings, name)
    return is_plan(name, plan, settings)


def turns_out_a_plan(settings: Settings, name: str) -> bool:
    """As `is_listed`. The file is read only if its path does not tell."""
    is_sure = bool(project_of(name)) and not may_be_notes(name)
    return is_sure or is_listed(settings, name, read_if_possible(settings, name))


def has_several_plans(settings: Settings, project: Path, known: Path | None) -> bool:
    """A quick look, for every write: it asks no git, and sees only the folders that are nearest to the root."""
    root = settings.root
    found = {from_folder(root, known)} if known else set()
    loose = (name for name in _glob(root, "*.md") if may_be_a_plan(name, settings))
    below = (name for folder in _project_folders(root) for name in files_at_home(settings, folder))
    for name in filterfalse(found.__contains__, chain(files_without_git(settings, project=project), loose, below)):
        if turns_out_a_plan(settings, name):
            found.add(name)
        if len(found) > 1:
            return True
    return False


def _project_folders(root: Path) -> Iterator[Path]:
    """In a repository, the folders near the root that hold the start of a dialect's path."""
    starts = {place.partition("/")[0] for place in own_places()}
    for folder, names in _walk(root) if has_git(root) else ():
        if folder != root and not starts.isdisjoint(names):
            yield folder


def _loose_near(root: Path) -> Iterator[str]:
    """Outside a repository, the folder may be anything, so only the nearest levels are searched."""
    for folder, names in _walk(root):
        home = PurePosixPath(from_folder(root, folder))
        if len(home.parts) > _MOST_LEVELS:
            return
        paths = (str(home / name) for name in names if name.lower().endswith(".md"))
        yield from (path for path in paths if not project_of(path))


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Breadth first, the nearest folders that are not hidden, each with the names in it."""
    waiting = deque([root])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
            if folder != root and ".git" in entries and has_git(folder):  # another repository, or a worktree
                continue
            yield folder, list(entries)
            waiting += [
                folder / name
                for name, entry in sorted(entries.items())
                if not name.startswith(".") and name != "node_modules" and entry.is_dir(follow_symlinks=False)
            ]


def _existing(root: Path, names: set[str], archived: bool) -> list[str]:
    return sorted(name for name in names if (archived or not is_archived(name)) and os.path.isfile(root / name))


def _in_settings(settings: Settings) -> Iterator[str]:
    for pattern in settings.plans:
        yield from filterfalse(settings.excludes, _glob(settings.root, pattern.replace("[", "[[]")))
    if settings.plan:
        yield Path(settings.plan).as_posix()


def _not_ignored(root: Path) -> Iterator[str]:
    wanted = ("--cached", "--others", "--exclude-standard", "--", "*.md", "*.MD", f"*/{SETTINGS}")
    names = ask_git(root, "list the repository's plans", "ls-files", "-z", *wanted)
    signs = re.compile("|".join(map(re.escape, [*path_signs(), "archive/", SETTINGS])))  # most are ruled out at once
    yield from (name for name in names.split("\0") if signs.search(name.lower()))


def _patterns_in(folder: Path, archived: bool) -> Iterator[str]:
    for path in own_places():
        parts = path.split("/")
        if "*" in parts[0] or os.path.exists(folder / parts[0]):
            yield any_case(path) if path.startswith("*") else path
            for at, archive in product(range(1, len(parts)) if archived else (), ARCHIVE_FOLDERS):
                yield "/".join([*parts[:at], archive, *parts[at:]])


def _glob(root: Path, pattern: str) -> Iterator[str]:
    return (Path(name).as_posix() for name in glob(pattern, root_dir=root, recursive=True, include_hidden=True))


def read_plan(settings: Settings, name: str, siblings: Siblings | None = None) -> Plan:
    """`name` is its path from the root."""
    decoded = read_text(path := settings.root / name, "no_plan")
    # Outside a repository, a folder's own settings may be found only from the root.
    origin = origin_at(path, None, settings if settings.dialect_for(path) else None, decoded.text)
    text = as_listed(decoded.text, origin.dialect)
    return parse_plan(text, origin._replace(siblings=siblings or Siblings()), encoding_warnings(decoded))


def read_if_possible(settings: Settings, name: str) -> Plan | None:
    with suppress(PlanError):
        return read_plan(settings, name)
    return None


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
    names = filter(project_of, files_at_home(settings, folder))  # only a primary plan makes a project
    return any(dialect_at(name) is DEVLOOP or has_primary_work(read_if_possible(settings, name)) for name in names)


def left_in_main_checkout(root: Path, project: Path) -> str:
    """Words for the plans that a linked worktree lacks, as git ignores them or they were never committed."""
    common = shared_folder(root) if os.path.isfile(root / ".git") else None
    if common is None or (common := Path(os.path.realpath(common))).name != ".git":
        return ""
    main = common.parent
    with suppress(PlanError, OSError):  # a sandbox may hide it
        settings = settings_for(main)
        names = files_without_git(settings, project=main / from_folder(root, project))
        absent = [name for name in names if not os.path.lexists(root / name)]
        absent = [name for name in absent if turns_out_a_plan(settings, name)]
        tracked = ask_git(main, "list its files", "ls-files", "-z", "--", *absent).split("\0") if absent else []
        if left := [main / name for name in absent if name not in tracked]:
            return f"the main checkout has {listing(left, most=3)}, which git does not bring to this worktree"
    return ""
