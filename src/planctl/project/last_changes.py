"""When each of a repository's files was last worked on."""

import os
from collections.abc import Collection
from contextlib import closing, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.project.git import ask_git, stream_git
from planctl.project.git_root import has_git
from planctl.project.settings import from_folder

_LOG = ("log", "--stdin", "-z", "--format=/%ct", "--name-only", "--no-renames", "-c", "--root", "--no-show-signature")


class LastChanges:
    """git is asked once for all of `names`, which are paths from the root, and only when a time is wanted."""

    def __init__(self, root: Path, names: Collection[str]) -> None:
        self._root = root
        self._names = names

    def of(self, name: str) -> datetime | None:
        """The time of its last commit; or the file's own, if it has changes that are newer. A checkout is no work."""
        (committed, edited), target = self._from_git, self._targets[name]
        times: list[float] = [committed[target]] if target in committed else []
        if not times or target in edited:
            with suppress(OSError):
                times.append((self._root / name).stat().st_mtime)
        with suppress(ValueError, OverflowError, OSError):  # the file is gone, or its time is out of range
            return datetime.fromtimestamp(int(max(times))).astimezone()
        return None

    @cached_property
    def _targets(self) -> dict[str, str]:
        """git knows the file behind a link by its own name."""
        root = Path(os.path.realpath(self._root))
        return {name: from_folder(root, Path(os.path.realpath(root / name))) for name in self._names}

    @cached_property
    def _from_git(self) -> tuple[dict[str, int], set[str]]:
        """The time of each one's last commit, and those that differ from it."""
        if not has_git(self._root):
            return {}, set()
        names = {name for name in self._targets.values() if not name.startswith("../") and "\n" not in name}
        # git would compare each file of the index with each path, so one pattern stands for most.
        paths = ["--", "*.md", *(f":(literal){name}" for name in names if not name.endswith(".md"))]
        with suppress(PlanError):  # the files' own times must do
            tracked = names.intersection(ask_git(self._root, "list its files", "ls-files", "-z", *paths).split("\0"))
            status = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uno", *paths]
            lines = ask_git(self._root, "compare the plans", *status).split("\0")
            added = {line[3:] for line in lines if "A" in line[:2]}
            return self._last_commits(tracked - added), {line[3:] for line in lines}
        return {}, set()

    def _last_commits(self, names: set[str]) -> dict[str, int]:
        """The log is read only as far as it must be."""
        found: dict[str, int] = {}
        if not names:
            return found
        time, given = 0, "\n".join(["HEAD", "--", *(f":(literal){name}" for name in names), ""])
        with closing(stream_git(self._root, given, "-c", "log.follow=false", *_LOG)) as records:
            for record in (record.lstrip("\n") for record in records):
                if record.startswith("/"):
                    time = int(record[1:] or 0)
                elif record in names:
                    found.setdefault(record, time)
                    if len(found) == len(names):
                        break
        return found
