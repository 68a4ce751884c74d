"""Changing another program's JSON settings. Taking out what was put in restores the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from planctl.install.result import Installed, replace_text
from planctl.model.errors import PlanError
from planctl.model.text import BOM
from planctl.parsers.json_text import read_object
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.reading import read_text
from planctl.writers.json_text import write_object

_Holder = TypeVar("_Holder", dict[str, Any], list[Any])


def change_json(path: Path, change: Callable[[dict[str, Any]], None], options: WriteOptions) -> Installed:
    with writing(options, can_undo=False) as workspace:
        file = workspace.open(path)
        old = read_object(file.text, path) if file.text.removeprefix(BOM).strip() else {}
        new = deepcopy(old)
        change(new)
        if new == old:
            return Installed(False, path, "")
        replace_text(workspace, file, write_object(new, file.text), is_empty=not new)
        return Installed(True, path, workspace.diff())


@contextmanager
def member(holder: dict[str, Any], key: str, kind: type[_Holder], path: Path) -> Iterator[_Holder]:
    """The object or list under this key. It is made if the block fills it, and goes if the block empties it."""
    value = holder.get(key, kind())
    if not isinstance(value, kind):
        raise PlanError(
            "bad_json", f'"{key}" is not {"an object" if kind is dict else "a list"}; mend it by hand', path
        )
    was_filled = bool(value)
    yield value
    if value:
        holder[key] = value
    elif was_filled:
        del holder[key]


def read_member(path: Path, key: str) -> dict[str, Any]:
    """The object under this key; empty if there is none, or the file cannot be read."""
    try:
        value = read_object(read_text(path).text, path).get(key)
    except PlanError:
        return {}
    return value if isinstance(value, dict) else {}
