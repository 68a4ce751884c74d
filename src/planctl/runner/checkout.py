"""One git work tree that a run works in. No file in it is reset until it is in a commit on a branch."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, count
from pathlib import Path
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.text import listing, words
from planctl.project.git import current_branch, git_bytes, git_environment
from planctl.project.origins import plan_from
from planctl.project.settings import from_folder
from planctl.runner.outcomes import Stop
from planctl.runner.record import Record
from planctl.storage.encoding import decode

KEPT = "planctl/failed"
GITLINK = "160000"
_ABSENT = "000000"
# These undo what a user's configuration may add, and make what is saved outlast a power cut.
_SETTINGS = (
    "core.fsync=committed",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
)
SETTINGS = [word for setting in _SETTINGS for word in ("-c", setting)]
# Each git command that can be left half done, by the file that says so.
_UNFINISHED = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "sequencer": "cherry-pick",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "MERGE_HEAD": "merge",
}
_WHOLE_STATUS = ("--untracked-files=all", "--ignore-submodules=none")
_LOCK_PATIENCE = 3.0  # seconds
_MOST_ROUNDS = 10


class Change(NamedTuple):
    path: str
    old_mode: str
    new_mode: str


class Snapshot(NamedTuple):
    """`tree` has every file as it is on disk, and `staged` has the index, where that holds a third version.

    `unsaved` are the paths whose content no commit here can hold.
    """

    tree: str
    staged: str | None
    changes: list[Change]
    unsaved: list[str]


class Checkout:
    """`base` is the commit at which it was last clean. A worktree of the run's own has no `branch`."""

    def __init__(self, root: Path, git_folder: Path, branch: str | None, record: Record | None = None) -> None:
        self.root, self.git_folder, self.branch, self.record = root, git_folder, branch, record
        self.base = ""
        self.ignored: Collection[str] = ()  # at the start; never committed or removed
        self.prepared: dict[
            str, object
        ] = {}  # untracked files that the setup made, which are no work until they change
        self.kept: str | None = None  # the branch for this attempt's work, once it has one
        self.is_stuck = False  # it must be left as it is
        self._environment = git_environment(root) | {"LC_ALL": "C"}  # two of its messages are read

    def try_git(self, *arguments: str, given: str = "", index: Path | None = None) -> subprocess.CompletedProcess[str]:
        """It runs no hook, and names git's folder, as an agent may delete `.git`. Ctrl-C does not reach it."""
        variables = {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(self.root), "GIT_OPTIONAL_LOCKS": "0"}
        variables["GIT_INDEX_FILE"] = str(index or self.git_folder / "index")
        if arguments[0] == "worktree":  # it runs git in the other one
            variables = {}
        deadline = time.monotonic() + _LOCK_PATIENCE
        while True:
            try:
                done = subprocess.run(
                    ["git", *SETTINGS, "-c", f"core.hooksPath={os.devnull}", *arguments],
                    cwd=self.root,
                    env=self._environment | variables,
                    input=os.fsencode(given),
                    capture_output=True,
                    start_new_session=True,
                    pass_fds=self.record.inherited if self.record else (),
                )
            except OSError as error:
                raise PlanError("git_failed", f"cannot run git: {error}") from None
            out, said = os.fsdecode(done.stdout), words(os.fsdecode(done.stderr))
            if not (done.returncode and ".lock'" in said and time.monotonic() < deadline):
                return subprocess.CompletedProcess(arguments, done.returncode, out, said)
            time.sleep(0.1)  # an editor may hold the index for a moment

    def _checked(self, *arguments: str, given: str = "", index: Path | None = None) -> subprocess.CompletedProcess[str]:
        done = self.try_git(*arguments, given=given, index=index)
        if done.returncode:
            raise PlanError("git_failed", f"`git {arguments[0]}` failed in {self.root}: {done.stderr}")
        return done

    def git(self, *arguments: str, given: str = "", index: Path | None = None) -> str:
        return self._checked(*arguments, given=given, index=index).stdout.removesuffix("\n")

    def paths(self, *arguments: str, index: Path | None = None) -> list[str]:
        return self.git(arguments[0], "-z", *arguments[1:], index=index).split("\0")[:-1]

    # ---- What is there

    def id_of(self, name: str) -> str | None:
        return self.try_git("rev-parse", "-q", "--verify", name).stdout.strip() or None

    def is_ancestor(self, one: str, other: str) -> bool:
        return one == other or not self.try_git("merge-base", "--is-ancestor", one, other).returncode

    def unfinished_command(self) -> str | None:
        return next((name for file, name in _UNFINISHED.items() if os.path.exists(self.git_folder / file)), None)

    def uncommitted(self) -> list[str]:
        return [entry[3:] for entry in self.paths("status", "--porcelain", "--no-renames", *_WHOLE_STATUS)]

    def list_ignored(self) -> set[str]:
        return set(self.paths("ls-files", "--others", "--ignored", "--exclude-standard"))

    def changes(self, old: str, new: str) -> list[Change]:
        parts = self.paths("diff-tree", "-r", "--raw", "--no-renames", "--ignore-submodules=none", old, new)
        return [Change(path, *entry[1:].split()[:2]) for entry, path in zip(parts[::2], parts[1::2], strict=True)]

    def name_of(self, path: Path) -> str:
        """As git knows the file, which may be the target of a link."""
        return from_folder(self.root, Path(os.path.realpath(path)))

    def plan_at(self, commit: str, path: Path, dialect: str | None, *, local: bool) -> Plan:
        data = git_bytes(self.root, b"", "cat-file", "--filters", f"{commit}:{self.name_of(path)}").stdout
        return plan_from(decode(data, path), path, dialect, local)

    def is_left_alone(self, path: str) -> bool:
        return path in self.ignored or (path in self.prepared and self.prepared[path] == self.stamp(path))

    def stamp(self, path: str) -> object:
        with suppress(OSError):
            status = os.lstat(self.root / path)
            return status.st_mtime_ns, status.st_size
        return None

    def check_branch(self) -> None:
        if self.branch and (now := current_branch(self.root)) != self.branch:
            where = f"branch {now}" if now else "a detached HEAD"
            raise Stop("branch_changed", f"the checkout went from branch {self.branch} to {where}")

    def snapshot(self, *, is_for_reset: bool = False) -> Snapshot:
        """It changes neither the files nor the index. A reset also overwrites a file that is no longer tracked."""
        with self._spare_index() as index:
            status = self._checked("status", "-z", "--porcelain=v2", "--no-renames", *_WHOLE_STATUS, index=index)
            unsaved = self._filled_submodules() + re.findall("could not open directory '(.*?)': ", status.stderr)
            changed, is_part_staged = [], False
            for entry in status.stdout.split("\0")[:-1]:
                if entry[0] == "#":
                    continue
                *fields, path = entry.split(" ", {"?": 1, "1": 8, "u": 10}[entry[0]])
                is_part_staged |= entry[0] == "1" and "." not in fields[1]
                if entry[0] == "?" and self.is_left_alone(path):
                    continue
                if path.endswith("/") or (entry[0] != "?" and fields[2][2:] != ".."):
                    unsaved.append(path)  # a nested repository, or a submodule with changes of its own
                else:
                    changed.append(path)
            staged = self.try_git("write-tree", index=index).stdout.strip() if is_part_staged else None
            unsaved += self._add(changed, index)
            tree = self.git("write-tree", index=index)
            changes = self.changes(self.base, tree)
            extra = [path for path, old, _ in changes if old == _ABSENT and self.is_left_alone(path)]
            gone = [path for path, _, new in changes if is_for_reset and new == _ABSENT]
            hidden = list(dict.fromkeys(file for path in gone for file in self._in_the_way(path, index)))
            if extra or hidden:
                self.git("update-index", "-z", "--force-remove", "--stdin", given=_listed(extra), index=index)
                unsaved += [path for path in hidden if path.endswith("/")] + self._add(hidden, index)
                tree = self.git("write-tree", index=index)
                changes = self.changes(self.base, tree)
        return Snapshot(tree, None if extra else staged, changes, unsaved)

    def _in_the_way(self, path: str, index: Path) -> list[str]:
        """What putting this file back would overwrite. git does that to an ignored file without a word."""
        for name in accumulate(path.split("/"), "{}/{}".format):
            if os.path.islink(self.root / name) or os.path.isfile(self.root / name):
                return [name]
        is_folder = os.path.isdir(self.root / path)
        return self.paths("ls-files", "--others", "--", f":(literal){path}", index=index) if is_folder else []

    def _add(self, paths: list[str], index: Path) -> list[str]:
        """Returns those that git cannot add, such as one that it may not read."""
        arguments = ("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
        if not paths or not self.try_git(*arguments, given=_listed(paths), index=index).returncode:
            return []
        if len(paths) > 1:
            return self._add(paths[::2], index) + self._add(paths[1::2], index)
        if any(os.path.islink(self.root / folder) for folder in Path(paths[0]).parents[:-1]):  # so the file is gone
            self.git("update-index", "--force-remove", "--", *paths, index=index)
            return []
        return paths

    def _filled_submodules(self) -> list[str]:
        """git does not look in the folder of a submodule that is not checked out."""
        entries = self.paths("ls-files", "--stage") if os.path.exists(self.root / ".gitmodules") else []
        folders = [entry.partition("\t")[2] for entry in entries if entry.startswith(GITLINK)]
        names = {folder: os.listdir(self.root / folder) for folder in folders if os.path.isdir(self.root / folder)}
        return [folder for folder, inside in names.items() if inside and ".git" not in inside]

    @contextmanager
    def _spare_index(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.record.folder if self.record else None) as folder:
            with suppress(FileNotFoundError):
                shutil.copy2(self.git_folder / "index", folder)  # with its time, by which git knows what to read again
            yield Path(folder, "index")

    # ---- Keeping work

    def new_commit(self, tree: str, parents: Iterable[str | None], message: str) -> str:
        """It moves no branch."""
        flags = [word for parent in dict.fromkeys(parents) if parent for word in ("-p", parent)]
        return self.git("commit-tree", "--no-gpg-sign", tree, *flags, given=message)

    def keep(self, snapshot: Snapshot, name: str, message: str) -> None:
        """Put it, with every commit since `base`, on this attempt's branch. With nothing to save, none is made."""
        names = ["HEAD", "MERGE_HEAD", *([f"refs/heads/{self.branch}"] if self.branch else [])]
        heads = list(dict.fromkeys(filter(None, map(self.id_of, names))))
        if not (snapshot.changes or snapshot.staged) and all(self.is_ancestor(head, self.base) for head in heads):
            return
        if snapshot.staged:
            heads[:1] = [self.new_commit(snapshot.staged, heads[:1], f"Staged: {message}")]
        earlier = self.kept and self.id_of(f"refs/heads/{self.kept}")
        commit = self.new_commit(snapshot.tree, [earlier, *heads], message)
        if not earlier:
            candidates = (f"{KEPT}/{name}" + f"-{number}" * (number > 1) for number in count(1))
            self.kept = next(one for one in candidates if not self.id_of(f"refs/heads/{one}"))
            assert self.record
            with self.record.changing() as state:
                state.kept.append(self.kept)
        self.git("update-ref", "-m", "planctl run", f"refs/heads/{self.kept}", commit, earlier or "")

    def drop_kept(self) -> None:
        """Once the work is on the starting branch."""
        if self.kept:
            self.git("update-ref", "-d", f"refs/heads/{self.kept}")
        self.kept = None

    def reset(self, name: str, message: str) -> None:
        """Keep all that has changed since `base`, and go back to it."""
        self.is_stuck, saved = True, None
        try:
            # Putting back a .gitignore may bring to light the files that the agent's hid.
            for _ in range(_MOST_ROUNDS):
                snapshot = self.snapshot(is_for_reset=True)
                if saved and not (snapshot.changes or snapshot.unsaved):
                    break
                saved = self._overlaid(saved, snapshot.changes) if saved else snapshot.tree
                self.keep(snapshot._replace(tree=saved), name, message)
                self.check_branch()
                self.check_is_saved([*snapshot.unsaved, *gitlinks_in(snapshot)])
                self.switch(snapshot.tree, self.base)
                if not snapshot.changes:
                    break
            else:
                self.check_is_saved([change.path for change in snapshot.changes], "something goes on changing")
        except (PlanError, OSError) as error:
            raise Stop("unsaved", f"{self.root} was left as it is: {error}") from None
        self.is_stuck = False

    def _overlaid(self, tree: str, changes: Iterable[Change]) -> str:
        with self._spare_index() as index:
            self.git("read-tree", tree, index=index)
            self._add([change.path for change in changes], index)
            return self.git("write-tree", index=index)

    def check_is_saved(self, paths: Collection[str], cause: str = "") -> None:
        if paths:
            self.is_stuck = True
            cause = cause or "no commit can hold a nested repository, a submodule's changes or an unreadable file"
            raise Stop(
                "unsaved", f"cannot save {listing(paths)} ({cause}), so nothing in {self.root} was reset or removed"
            )

    def switch(self, tree: str, commit: str) -> None:
        """From the files in `tree`, which are saved. git refuses if one has changed since."""
        for file, command in _UNFINISHED.items():
            if os.path.exists(self.git_folder / file):
                self.git(command, "--quit")
        self.stage(tree)
        self.git("read-tree", "-m", "-u", tree, commit)
        if self.branch:
            self.git("update-ref", "-m", "planctl run", f"refs/heads/{self.branch}", commit)
            self.git("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        else:
            self.git("update-ref", "-m", "planctl run", "--no-deref", "HEAD", commit)
        self.base = commit

    def move_to(self, commit: str) -> None:
        """For a worktree that is clean."""
        self.git("reset", "-q", "--hard", commit)
        self.base = commit

    def stage(self, tree: str) -> None:
        self.git("read-tree", "--reset", tree)
        self.try_git("update-index", "-q", "--refresh")

    def take_back(self) -> None:
        """After an agent, or a kill: mend what would stop git. A worktree leaves any branch that the agent made."""
        self.root.mkdir(parents=True, exist_ok=True)
        if not self.branch and not os.path.lexists(self.root / ".git"):
            (self.root / ".git").write_bytes(b"gitdir: %s\n" % os.fsencode(self.git_folder))
        clear_locks(list(self.git_folder.glob("*.lock")))
        if not self.branch and current_branch(self.root):
            self.git("update-ref", "--no-deref", "HEAD", self.id_of("HEAD") or self.base)


def gitlinks_in(snapshot: Snapshot) -> list[str]:
    """Submodules and nested repositories that point to another commit, which only they have."""
    return [change.path for change in snapshot.changes if GITLINK in change[1:]]


def clear_locks(files: Collection[Path]) -> None:
    """Those that a killed git left. One that a living git holds is gone in a moment."""
    deadline = time.monotonic() + _LOCK_PATIENCE
    while any(map(os.path.exists, files)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for file in files:
        with suppress(FileNotFoundError, NotADirectoryError):
            file.unlink()


def _listed(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)
