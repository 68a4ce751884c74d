"""What a settings file had before planctl added to it, where a removal could not tell that from planctl's own."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from planctl.install.presence import value_at
from planctl.model.document import revision_of
from planctl.storage.paths import anchored
from planctl.storage.private import private_folder


class Receipt:
    """It is kept in the user's cache. Without it, a removal also takes out the lists and objects that it empties."""

    def __init__(self, settings: Path) -> None:
        cache, name = private_folder(), revision_of(os.path.realpath(anchored(settings)))
        self._path = cache / "installs" / f"{name}.json" if cache else None
        self.own: set[str] = set()  # the user's entries, which are just as planctl would have written them
        self._empty: list[tuple[list[str], Any]] = []  # each list or object that planctl was the first to fill
        with suppress(OSError, ValueError, TypeError):
            own, empty = json.loads(self._path.read_bytes()) if self._path else ([], [])
            self.own, self._empty = set(own), [(list(keys), value) for keys, value in empty]

    def settle(self, old: dict[str, Any] | None, new: dict[str, Any]) -> bool:
        """Note what was filled, and put back in `new` what was emptied. Returns whether the file was there, empty."""
        if old is None:
            self.own, self._empty = set(), []
            return False
        was_there = any(not keys for keys, _ in self._empty)
        for keys, value in self._empty:
            holder = new
            for key in keys[:-1] if value_at(old, keys) else ():
                holder = holder.setdefault(key, {})
            if keys and value_at(old, keys):
                holder.setdefault(keys[-1], value)
        self._empty = [(keys, value) for keys, value in [*self._empty, *_empty_parts(old, [])] if value_at(new, keys)]
        return was_there

    def save(self) -> None:
        with suppress(OSError):
            if self._path and (self.own or self._empty):
                self._path.parent.mkdir(exist_ok=True)
                self._path.write_text(json.dumps([sorted(self.own), self._empty]), encoding="utf-8")
            elif self._path:
                self._path.unlink()


def _empty_parts(value: Any, keys: list[str]) -> Iterator[tuple[list[str], Any]]:
    if value in ([], {}):
        yield keys, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _empty_parts(inner, [*keys, key])
