"""Changing another program's JSON settings. Taking out what was put in restores the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from planctl.install.presence import settings_in
from planctl.install.receipts import Receipt
from planctl.install.result import Installed, replace_text
from planctl.model.errors import PlanError
from planctl.parsers.json_text import without_comments
from planctl.project.workspace import WriteOptions, writing
from planctl.writers.json_text import write_object

_Holder = TypeVar("_Holder", dict[str, Any], list[Any])
Change = Callable[[dict[str, Any], Receipt], None]


def change_json(path: Path, change: Change, options: WriteOptions, allows_comments: bool = False) -> Installed:
    with writing(options, can_undo=False) as workspace:
        file = workspace.open(path)
        old, receipt = settings_in(file.text, path, allows_comments), Receipt(path)
        new = deepcopy(old)
        change(new, receipt)
        keeps_the_file = receipt.settle(old if file.exists else None, new)
        workspace.files.then(receipt.save)
        if new == old:
            return Installed(False, path, "")
        text = write_object(new, file.text)
        is_empty = not (new or keeps_the_file) and without_comments(file.text) == file.text
        replace_text(workspace, file, text, is_empty)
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
