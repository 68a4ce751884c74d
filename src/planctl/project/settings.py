"""`planctl.toml`, at the root of the repository, or of a project in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from planctl.dialects import dialect_named, project_of
from planctl.model.errors import PlanError
from planctl.model.text import BOM, closest, listing, with_lf
from planctl.project.git_root import has_git
from planctl.project.locations import folders_up_from, search_folders
from planctl.storage.paths import anchored
from planctl.storage.reading import read_text

SETTINGS = "planctl.toml"
_KINDS = {
    "plan": (str, "a path"),
    "strict": (bool, "true or false"),
    "sync": (bool, "true or false"),
    "verify": (str, "a shell command"),
    "plans": (dict, "a table"),
    "exclude": (list, 'a list of globs, such as ["docs/old/**"]'),
}


class Settings(NamedTuple):
    """`plans` has the name of a dialect for each glob. Paths are from `root`."""

    root: Path
    plan: str | None = None
    strict: bool = False
    sync: bool = False
    plans: Mapping[str, str] = {}
    verify: str | None = None
    exclude: tuple[str, ...] = ()

    def excludes(self, name: str) -> bool:
        """Whether `exclude` covers this path from the root, or a folder of it."""
        return any(re.fullmatch(f"{_as_pattern(glob)}(?:/.*)?", name) for glob in self.exclude)

    def dialect_for(self, path: Path) -> str | None:
        name = from_folder(self.root, path) if self.plans else ""
        return next((dialect for glob, dialect in self.plans.items() if re.fullmatch(_as_pattern(glob), name)), None)


def settings_for(start: Path) -> Settings:
    """Outside a repository, the root is the nearest folder that has the file, or else `start`."""
    folders = list(search_folders(start))
    if not has_git(folders[-1]):
        chain = folders_up_from(start)
        nearest = next((folder for folder in chain if os.path.isfile(os.path.join(folder, SETTINGS))), chain[0])
        root = start if nearest == chain[0] else Path(nearest if start.is_absolute() else os.path.relpath(nearest))
        folders = [root]
    settings = Settings(folders[-1])
    for folder in reversed(folders):
        if os.path.exists(folder / SETTINGS):
            settings = _overridden(settings, folder, read_text(folder / SETTINGS).text)
    return settings


def from_folder(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(anchored(path), anchored(folder))).as_posix()


def telling_path(path: Path, settings: Settings) -> str:
    """As much of a file's path as may give its dialect. A folder above the repository makes no secondary plan."""
    whole = Path(os.path.abspath(anchored(path))).as_posix()
    is_from_root = not project_of(whole) and has_git(settings.root)
    return from_folder(settings.root, path) if is_from_root else whole


def is_inside(path: Path, folder: Path) -> bool:
    """By their names: links are not followed."""
    return Path(os.path.abspath(anchored(path))).is_relative_to(os.path.abspath(anchored(folder)))


def settings_from(text: str, root: Path, name: str) -> Settings:
    """Those of an earlier version of the file that has this path from the root."""
    return _overridden(Settings(root), (root / name).parent, text)


def _overridden(settings: Settings, folder: Path, text: str) -> Settings:
    """A project's own file wins, key by key. Its paths are from its folder."""
    values, home = _read(folder / SETTINGS, text), PurePosixPath(from_folder(settings.root, folder))
    if "plan" in values:
        values["plan"] = str(home / values["plan"])
    own = {str(home / glob): dialect for glob, dialect in values.get("plans", {}).items()}
    values["plans"] = own | {glob: dialect for glob, dialect in settings.plans.items() if glob not in own}
    values["exclude"] = (*settings.exclude, *(str(home / glob) for glob in values.get("exclude", ())))
    return settings._replace(**values)


def _read(path: Path, text: str) -> dict[str, Any]:
    import tomllib  # heavy, and most projects have no settings file

    text = with_lf(text.removeprefix(BOM))

    def wrong(key: str, message: str) -> PlanError:
        line = re.search(rf"(?m)^[^\w\n#]*{re.escape(key)}(?![\w-])", text)
        return PlanError("bad_settings", message, path, line and 1 + text.count("\n", 0, line.start()))

    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise PlanError("bad_settings", f"not valid TOML: {error}", path, line and int(line[1])) from None
    for key, value in values.items():
        if key not in _KINDS:
            close = "".join(f'did you mean "{name}"? ' for name in closest(key, _KINDS))
            raise wrong(key, f'there is no setting "{key}"; {close}the settings are {listing(_KINDS)}')
        if not isinstance(value, _KINDS[key][0]) or value == "":
            raise wrong(key, f'"{key}" must be {_KINDS[key][1]}')
    globs = values.get("plans", {})
    paths = [*zip(globs, globs, strict=True), *(("exclude", glob) for glob in values.get("exclude", ()))]
    for key, name in [*paths, *[("plan", values.get("plan"))] * ("plan" in values)]:
        if not isinstance(name, str):
            raise wrong(key, f'"{key}" must be {_KINDS[key][1]}')
        if not PurePosixPath(name).parts or PureWindowsPath(name).anchor or ".." in PurePosixPath(name).parts:
            raise wrong(key, f'"{name}" must be a path from the root, and inside it')
    for glob, name in globs.items():
        if not isinstance(name, str):
            raise wrong(
                glob, f'"{glob}" must be a glob in quotes, with the name of a dialect; other keys go above [plans]'
            )
        try:
            dialect_named(name)
        except PlanError as error:
            raise wrong(glob, error.message) from None
    return values


def _as_pattern(glob: str) -> str:
    """`**/` is any number of folders, and `*` and `?` stay within one name."""
    wild = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    return "".join(wild.get(part) or re.escape(part) for part in re.split(r"(\*\*/?|[*?])", str(PurePosixPath(glob))))
