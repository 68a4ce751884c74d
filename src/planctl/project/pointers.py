"""Read which plan a dialect's own tool takes as active: from a variable, a pointer file or the branch."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from planctl.dialects import dialect_at, every_pointer
from planctl.model.dialect import Pointer
from planctl.model.errors import PlanError
from planctl.model.text import BOM
from planctl.parsers import json_text
from planctl.project.git import current_branch
from planctl.project.settings import from_folder, is_inside
from planctl.storage.reading import read_text

_FEATURE_NUMBER = r"\d{8}-\d{6}-|\d{3,}-"


class Hint(NamedTuple):
    """`source` names `value`. `path` is its plan, perhaps yet to be written; None if there is no such folder here."""

    pointer: Pointer
    source: str
    value: str
    path: Path | None
    is_variable: bool = False

    def __str__(self) -> str:
        return f"{self.source} names {self.value}"


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def variable_hints(project: Path, root: Path) -> Iterator[Hint]:
    """A variable may have been set for another project, so it counts only where its dialect is in use."""
    for pointer in every_pointer():
        if value := variable(source := pointer.variable):
            path = _plan_for(pointer, value, project, root)
        elif value := variable(source := pointer.subfolder_variable):
            path = _existing(project / pointer.folders[0] / value / pointer.file_name, root)
        else:
            continue
        if path or any(os.path.isdir(project / folder) for folder in pointer.folders):
            yield Hint(pointer, source, value, path, is_variable=True)


def file_hints(project: Path, root: Path) -> Iterator[Hint]:
    for pointer in every_pointer():
        source, value = "this session's own pointer", _session_value(pointer, project)
        if not value and os.path.isfile(path := project / pointer.file):
            source, value = from_folder(root, path), _value_in(path, pointer.key)
        if value:
            plan = _plan_for(pointer, value, project, root) or _from_another_clone(pointer, value, project, root)
            yield Hint(pointer, source, value, plan)


def branch_hints(project: Path, root: Path, plans: Iterable[Path] = ()) -> Iterator[Hint]:
    """The feature that has the branch's name, or else its number: in the project, or else beside one of `plans`."""
    plans = list(plans)
    for pointer in (pointer for pointer in every_pointer() if pointer.branch_folder):
        own = project / pointer.branch_folder
        parents = {plan.parent.parent for plan in plans if _is_in_a_feature(pointer, plan)}
        if not parents and not os.path.isdir(project / pointer.folders[0]):
            continue
        stand_in = variable(pointer.branch_variable)
        branch = stand_in or current_branch(root)
        source = pointer.branch_variable if stand_in else f"the branch {branch}"
        name = branch.rpartition("/")[2]
        features = _features_named(pointer, name, [own]) or _features_named(pointer, name, sorted(parents))
        for folder in features:
            yield Hint(pointer, source, from_folder(root, folder), folder / pointer.file_name)
        # A number with no leading zero is more often an issue's.
        if not features and (stand_in or re.match(r"0\d\d+-|\d{8}-\d{6}-", name)):
            yield Hint(pointer, source, f"the feature {name}", None)


def _is_in_a_feature(pointer: Pointer, plan: Path) -> bool:
    dialect = dialect_at(Path(os.path.abspath(plan)).as_posix())
    return bool(dialect and dialect.pointer is pointer)


def _features_named(pointer: Pointer, name: str, parents: list[Path]) -> list[Path]:
    folders = [folder for parent in parents for folder in sorted(parent.glob("*")) if os.path.isdir(folder)]
    exact = [folder for folder in folders if folder.name.casefold() == name.casefold()]
    if number := re.match(_FEATURE_NUMBER, name):
        return exact or [folder for folder in folders if folder.name.startswith(number[0])]
    # A branch `api` does not make a feature of `specs/api`.
    return [folder for folder in exact if any(os.path.isfile(folder / own) for own in ("spec.md", pointer.file_name))]


def _value_in(path: Path, key: str) -> str:
    text = read_text(path).text.removeprefix(BOM).strip()
    if not key:
        return text
    return str(json_text.read_object(text, path).get(key) or "").strip()


def _plan_for(pointer: Pointer, value: str, project: Path, root: Path) -> Path | None:
    value = value.replace("\\", "/")
    if "\0" in value or (not pointer.key and (value.startswith(".") or "/" in value)):
        return None
    place, home = pointer.plan.format(value), pointer.folders[0]
    if subfolder := variable(pointer.subfolder_variable):
        place = place.replace(home, f"{home}/{subfolder}", 1)
    plan = project / place
    if os.path.isabs(value) and not is_inside(plan, root):  # it may reach the root through a link
        plan = root / from_folder(Path(os.path.realpath(root)), Path(os.path.realpath(plan.parent), plan.name))
    return _existing(plan, root)


def _existing(plan: Path, root: Path) -> Path | None:
    """If its folder is in the repository."""
    return root / from_folder(root, plan) if is_inside(plan, root) and os.path.isdir(plan.parent) else None


def _from_another_clone(pointer: Pointer, value: str, project: Path, root: Path) -> Path | None:
    """A committed pointer may hold an absolute path. The same feature is meant here."""
    written = PureWindowsPath(value)
    if not (written.anchor and pointer.branch_folder and written.parent.name == pointer.branch_folder):
        return None
    return _plan_for(pointer, f"{pointer.branch_folder}/{written.name}", project, root)


def _session_value(pointer: Pointer, project: Path) -> str:
    name = next(filter(variable, pointer.session_variables), None)
    if name is None or not os.path.isdir((project / pointer.plan).parent.parent):
        return ""
    home = os.fsencode(os.path.realpath(project / pointer.folders[0]))
    token = re.sub(r"[^a-zA-Z0-9._-]+", "_", variable(name)).strip("_")[:160]
    folder = Path(tempfile.gettempdir(), pointer.session_folder, hashlib.sha1(home).hexdigest()[:16])
    with suppress(OSError):
        return (folder / f"{name.lower().replace('_', '-')}-{token}").read_text("utf-8", "replace").strip()
    return ""


def every_hint(project: Path, root: Path, plan: Path) -> list[Hint]:
    """For comparing with a plan that was chosen some other way, which a damaged pointer must not stop."""
    hints = list(variable_hints(project, root))
    with suppress(PlanError):
        hints += file_hints(project, root)
    with suppress(PlanError):
        hints += branch_hints(project, root, [plan])
    return hints
