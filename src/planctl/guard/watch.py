"""Telling at once that no plan has changed. This runs after each command, so it imports next to nothing."""

import json
import os
from binascii import crc32
from collections.abc import Callable, Iterable
from typing import Any

from planctl.project.git_root import checkout_of
from planctl.storage.cache_path import cache_path

WATCH_FILE = "watch.json"
_MOST_NEW_ENTRIES = 500


def session_folder(session: str) -> str:
    """An id is the host's to choose, so it may be no name for a file."""
    name = "".join(char for char in session if char.isascii() and (char.isalnum() or char == "-"))
    return os.path.join(cache_path(), "sessions", f"{name[:64]}.{crc32(ascii(session).encode()):08x}")


def stamp(path: str) -> list[int]:
    """It differs once the file is written, even by a tool that sets its time back. Empty if there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return []
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def folders_to_watch(root: str, files: Iterable[str]) -> dict[str, Any]:
    """Those in which a new plan is likely, each with its stamp and its names: a plan's own, and the top ones."""
    folders = {root, *(os.path.join(root, name) for name in _names_in(root) if name != ".git")}
    for folder in files:
        while (folder := os.path.dirname(folder)).startswith(root + os.sep):
            folders.add(folder)
    return {folder: [stamp(folder), _names_in(folder)] for folder in folders if os.path.isdir(folder)}


def _names_in(folder: str) -> list[str]:
    """Of its folders and Markdown files."""
    try:
        with os.scandir(folder) as entries:
            return [one.name for one in entries if one.name[-3:].lower() == ".md" or one.is_dir(follow_symlinks=False)]
    except OSError:
        return []


class Watch:
    """The stamps of a session's plans, as the guard last read them."""

    def __init__(self, session: str) -> None:
        """Raises OSError or ValueError if the session has none."""
        path = os.path.join(session_folder(session), WATCH_FILE)
        with open(path, "rb") as file:
            self._saved = json.load(file)
        self._path = path

    def covers(self, file: str) -> bool:
        return os.path.realpath(file) in self._saved["files"]

    def is_still(self, folder: str, has_a_plans_path: Callable[[str], bool]) -> bool:
        """Whether the agent is in a checkout that is known, and no plan has changed or appeared."""
        if checkout_of(folder) not in self._saved["checkouts"]:
            return False
        if any(stamp(file) != was for file, was in self._saved["files"].items()):
            return False
        new: list[str] = []
        for watched, (was, names) in self._saved["folders"].items():
            if stamp(watched) != was:
                new += [os.path.join(watched, name) for name in {*_names_in(watched)}.difference(names)]
        for at, path in enumerate(new):
            if at > _MOST_NEW_ENTRIES or (os.path.isfile(path) and has_a_plans_path(path)):
                return False
            new += [os.path.join(path, name) for name in _names_in(path)]
        os.utime(self._path)  # the time up to which the agent's work has been seen
        return True
