"""A repository's revisions, commits and files.

One `git cat-file` reads every object, and one `git log` lists every commit with its files. A revision that a user typed
goes to git only on standard input, so it is never taken for an option.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from planctl.model.errors import MAX_FILE_BYTES, PlanError, too_large
from planctl.model.text import words
from planctl.project.git import ask_git, git_bytes, run_git, start_git
from planctl.project.locations import repository_root
from planctl.storage.reading import read_bytes

if TYPE_CHECKING:
    from subprocess import Popen

ON_DISK = "on disk"  # in place of a blob's id
REASON_TRAILER = "Plan-Reason"
# These undo whatever a user's configuration may add. git's own search for renames would fetch a partial clone's blobs.
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "--no-ext-diff")
_LOG = ("-c", "log.diffMerges=separate", "log", *_RAW, "-m", "--root", "--no-show-signature", "--encoding=UTF-8")
_FIELDS = ("%H", "%P", "%T", "%an", "%aI", "%s", f"%(trailers:key={REASON_TRAILER},valueonly,unfold)")
_COMMITS_AHEAD = 16


class FileChange(NamedTuple):
    """`old` and `new` are blobs' ids; None where there is no regular file."""

    path: str
    old: str | None
    new: str | None


class Commit(NamedTuple):
    """`files` has what it changed against each parent. A first commit's parent is None."""

    id: str
    author: str
    time: str
    subject: str
    reason: str | None
    files: dict[str | None, list[FileChange]]


class Repository:
    """Close it, or use it in a `with` statement."""

    def __init__(self, folder: Path) -> None:
        if (root := repository_root(folder)) is None:
            raise PlanError("no_repository", "this is not in a git repository; `planctl diff --files` needs none")
        self.root = root
        self._objects: Popen[bytes] | None = None
        self._commits: dict[str, Commit] = {}

    def __enter__(self) -> Repository:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        process, self._objects = self._objects, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass

    # ---- Objects

    def _object(self, name: str) -> tuple[str, bytes] | None:
        """Its id and content; None if there is no such thing."""
        if "\n" in name or "\r" in name or "\0" in name:
            return None
        self._objects = process = self._objects or start_git(self.root, "cat-file", "--batch")
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(os.fsencode(f"{name}\n"))
            process.stdin.flush()
        header = process.stdout.readline().split()
        if header and not header[-1].isdigit():
            return None
        size = int(header[-1]) if header else 0
        if size > MAX_FILE_BYTES:
            self.close()
            raise too_large(None)
        if len(content := process.stdout.read(size + 1)) > size:
            return header[0].decode(), content[:-1]
        self.close()
        said = git_bytes(self.root, os.fsencode(f"{name}\n"), "cat-file", "--batch").stderr
        raise PlanError("git_failed", f"git cannot read {name}: {words(os.fsdecode(said))}")

    def blob(self, name: str) -> bytes:
        if (found := self._object(name)) is None:
            raise PlanError(
                "git_failed", "git does not have this version; in a partial clone, it must be able to fetch"
            )
        return found[1]

    def id_of(self, name: str) -> str | None:
        """For a revision, or for `REVISION:PATH`."""
        found = self._object(name)
        return found and found[0]

    def commit_named(self, revision: str) -> str | None:
        found = self.id_of(revision)  # first, as a suffix would become a part of `:/some words`
        return found and self.id_of(f"{found}^{{commit}}")

    def resolve(self, revision: str) -> str:
        """A commit's id, or a tree's. Before the first commit, HEAD is the empty tree."""
        if found := self.commit_named(revision) or self.id_of(f"{revision}^{{tree}}"):
            return found
        if revision == "HEAD" and self._is_unborn():
            return self.empty_tree()
        advice = "; name a plan with `file`" if revision.lower().endswith(".md") else self._if_shallow()
        raise PlanError("bad_revision", f'git knows no revision "{revision}"{advice}')

    def empty_tree(self) -> str:
        return ask_git(self.root, "name the empty tree", "hash-object", "-t", "tree", "--stdin").strip()

    def _is_unborn(self) -> bool:
        branch = run_git(self.root, "symbolic-ref", "-q", "HEAD").stdout.strip()
        return bool(branch) and run_git(self.root, "rev-parse", "-q", "--verify", branch).returncode != 0

    def merge_base(self, one: str, other: str) -> str | None:
        return run_git(self.root, "merge-base", one, other).stdout.strip() or None

    def resolve_merge_base(self, one: str, other: str) -> str:
        if base := self.merge_base(self.resolve(one), self.resolve(other)):
            return base
        raise PlanError("bad_revision", f'"{one}" and "{other}" have no commit in common{self._if_shallow()}')

    @cached_property
    def shallow_commits(self) -> frozenset[str]:
        """Those whose parents were not fetched."""
        path = ask_git(self.root, "find its folder", "rev-parse", "--git-path", "shallow").removesuffix("\n")
        with suppress(FileNotFoundError), open(self.root / path, encoding="ascii") as stream:
            return frozenset(stream.read().split())
        return frozenset()

    def _if_shallow(self) -> str:
        return "; this clone is shallow, and `git fetch --unshallow` gets the rest" if self.shallow_commits else ""

    # ---- What differs

    def between(self, old: str, new: str) -> list[FileChange]:
        return self._differing(old, new)

    def staged(self, old: str) -> list[FileChange]:
        return self._differing("--cached", old)

    def uncommitted(self, old: str) -> list[FileChange]:
        """With the files that git neither tracks nor ignores."""
        untracked = ask_git(self.root, "list new files", "ls-files", "-z", "--others", "--exclude-standard")
        blobs = dict.fromkeys(untracked.split("\0")[:-1]) | {file.path: file.old for file in self._differing(old)}
        return [FileChange(path, blob, ON_DISK if self._is_on_disk(path) else None) for path, blob in blobs.items()]

    def _is_on_disk(self, path: str) -> bool:
        whole = os.path.join(self.root, path)
        return os.path.exists(whole) and not os.path.islink(whole)

    def read(self, path: str, blob: str) -> bytes:
        return (read_bytes(self.root / path) or b"") if blob == ON_DISK else self.blob(blob)

    def ignored(self, paths: Iterable[str]) -> list[str]:
        given = os.fsencode("\0".join(paths))
        found = git_bytes(self.root, given, "check-ignore", "-z", "--stdin").stdout if given else b""
        return os.fsdecode(found).split("\0")[:-1]

    def _differing(self, *sides: str) -> list[FileChange]:
        listed = ask_git(
            self.root, "compare the files", "-c", "diff.autoRefreshIndex=true", "diff", *_RAW, *sides, "--"
        )
        parts = listed.split("\0")
        entries = list(zip(parts[::2], parts[1::2], strict=False))
        for entry, path in entries if "--cached" in sides else ():
            if entry.endswith("U") and path.lower().endswith(".md"):
                raise PlanError("conflict_markers", "it is not merged yet, so nothing is staged", self.root / path)
        return [_file_change(entry, path) for entry, path in entries]

    # ---- Commits

    def log(self, *arguments: str) -> list[Commit]:
        """The arguments are `git log`'s, with ids for revisions."""
        listed = ask_git(self.root, "read the history", *_LOG, f"--format=%x01{'%x00'.join(_FIELDS)}", *arguments, "--")
        records: dict[str, tuple[list[str], list[list[FileChange]]]] = {}
        parts: Iterator[str] = iter(listed.split("\0"))
        files: list[FileChange] = []
        for part in (part.lstrip("\n") for part in parts):
            if part.startswith("\x01"):  # a merge has one of these for each parent that it differs from
                header, files = list(islice(parts, len(_FIELDS) - 1)), []
                records.setdefault(part[1:], (header, []))[1].append(files)
            elif part.startswith(":"):
                files.append(_file_change(part, next(parts)))
        commits = [self._commit(name, *record) for name, record in records.items()]
        self._commits |= {commit.id: commit for commit in commits}
        return commits

    def _commit(self, name: str, header: list[str], lists: list[list[FileChange]]) -> Commit:
        listed, tree, author, time, subject, reasons = header
        parents: list[str | None] = [*listed.split()] or [None]
        differing, lists = parents, list(filter(None, lists))
        if 0 < len(lists) < len(parents):
            differing = [parent for parent in parents if self.id_of(f"{parent}^{{tree}}") != tree]
        found = dict(zip(differing, lists, strict=False))
        files = {parent: found.get(parent, []) for parent in parents}
        reason = "; ".join(filter(None, map(words, reasons.split("\n"))))
        return Commit(name, author, time, subject, reason or None, files)

    def commit(self, name: str) -> Commit:
        if name not in self._commits:
            self.log(f"--max-count={_COMMITS_AHEAD}", name)
        return self._commits[name]

    def has_a_reason(self, old: str, new: str) -> bool:
        """Whether any commit after `old` and up to `new` seems to give one."""
        wanted = ("--max-count=1", "-i", "--fixed-strings", f"--grep={REASON_TRAILER}", new, f"^{old}", "--")
        return bool(ask_git(self.root, "read the history", "rev-list", *wanted))


def _file_change(entry: str, path: str) -> FileChange:
    old_mode, new_mode, old, new, _ = entry[1:].split()
    return FileChange(path, old if old_mode.startswith("10") else None, new if new_mode.startswith("10") else None)
