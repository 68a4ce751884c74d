"""List a repository's worktrees, read a file's versions from them and their histories, and detect renames."""

import os
import re
import shlex
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from planctl.matching.files import likely_renames
from planctl.model.errors import PlanError
from planctl.model.text import words
from planctl.project.git import first_line, git_bytes, git_folder, run_git
from planctl.storage.encoding import decode
from planctl.storage.reading import read_bytes

_RETRIES = 10
_PAUSE = 0.02
_SET_ASIDE = (
    *(f"rebase-{kind}/{note}" for kind in ("merge", "apply") for note in ("orig-head", "autostash")),
    "MERGE_AUTOSTASH",
)


class Worktree(NamedTuple):
    """`head` is empty before the first commit, and `branch` None if it is detached."""

    path: Path
    head: str
    branch: str | None


class Commit(NamedTuple):
    """The times are in seconds. A rebase or cherry-pick keeps `authored`."""

    name: str
    authored: int
    committed: int


class Worktrees:
    """As they were when first asked. Each question to git is asked once, for all of them."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.renames: dict[tuple[Path, str], dict[str, str]] = {}  # by folder and commit, once searched for
        self._bases: dict[str, list[str]] = {}
        self._histories: dict[tuple[str, ...], list[Commit]] = {}
        self._files: dict[tuple[str, str], bytes] = {}

    def learn_from(self, earlier: "Worktrees") -> None:
        """What it was told of commits, as those never change."""
        self._histories, self._files = earlier._histories, earlier._files

    @cached_property
    def _listed(self) -> list[Worktree]:
        """Not a bare repository, nor one whose folder was deleted. A locked one may be on a disk that is away."""
        found: list[Worktree] = []
        done = run_git(self.root, "worktree", "list", "--porcelain", "-z")
        # `-z` came with git 2.36.
        listed = self._ask("worktree", "list", "--porcelain").replace("\n", "\0") if done.returncode else done.stdout
        for record in listed.split("\0\0"):
            values = dict(line.partition(" ")[::2] for line in record.split("\0"))
            if "worktree" in values and values.keys().isdisjoint(("bare", "prunable")):
                path, head = Path(os.path.realpath(values["worktree"])), values.get("HEAD", "")
                # For a submodule, git names its git folder in place of its main worktree.
                if not found and os.path.isdir(path) and not os.path.exists(path / ".git"):
                    path = Path(os.path.realpath(path / run_git(path, "config", "core.worktree").stdout.strip()))
                with suppress(OSError):  # a mount, or letter case, may give ours a second name
                    path = self.root if path.samefile(self.root) else path
                branch = values.get("branch", "").removeprefix("refs/heads/") or None
                found.append(Worktree(path, head if head.strip("0") else "", branch))
        return found

    @property
    def others(self) -> list[Worktree]:
        return [worktree for worktree in self._listed if worktree.path != self.root]

    def check_is_seen(self) -> None:
        """Raise if git does not know where our worktree is: the others would not see what it takes."""
        if len(self.others) == len(self._listed):
            is_main = not first_line((git_folder(self.root) or self.root) / "commondir")
            remedy = f"git config core.worktree {shlex.quote(str(self.root))}" if is_main else "git worktree repair"
            raise PlanError("git_failed", f"the other worktrees cannot find this one (to mend that, run: {remedy})")

    @cached_property
    def head(self) -> str:
        """Ours; empty before the first commit."""
        ours = next((worktree.head for worktree in self._listed if worktree.path == self.root), None)
        return run_git(self.root, "rev-parse", "-q", "--verify", "HEAD").stdout.strip() if ours is None else ours

    def merge_bases(self, commits: Iterable[str]) -> dict[str, list[str]]:
        """Those of our HEAD with each commit: none for unrelated histories, and several after a criss-cross."""
        wanted = [commit for commit in dict.fromkeys(commits) if commit not in self._bases]
        self._bases |= {commit: [] for commit in wanted}
        if self.head and (ranges := [f"{self.head}...{commit}" for commit in wanted if commit]):
            # Each range prints as its two ends, then each base after a caret.
            for commit, bases in re.findall(r"(?m)^(\w+)\n\w+\n((?:\^\w+\n)*)", self._ask("rev-parse", *ranges)):
                self._bases[commit] = bases.replace("^", "").split()
        return self._bases

    def history(self, commit: str, bases: Sequence[str], names: Iterable[str]) -> list[Commit]:
        """The commits that changed one of the files, after the bases and up to `commit`."""
        if not commit or commit in bases:
            return []
        asked = (commit, *(f"^{base}" for base in bases), "--", *(f":(literal){name}" for name in names))
        if asked not in self._histories:
            found = re.findall(r"(?m)^(\w+) (\d+) (\d+)$", self._ask("rev-list", "--format=%H %at %ct", *asked))
            self._histories[asked] = [Commit(name, int(authored), int(made)) for name, authored, made in found]
        return self._histories[asked]

    def files(self, places: Iterable[tuple[str, str]]) -> dict[tuple[str, str], bytes]:
        """The file at each commit and path; empty where there is none."""
        found = {place: self._files.get(place, b"") for place in places}
        if wanted := [(commit, name) for commit, name in found.keys() - self._files if commit and "\n" not in name]:
            asked = os.fsencode("".join(f"{commit}:{name}\n" for commit, name in wanted))
            done = git_bytes(self.root, asked, "cat-file", "--batch")
            output, at = done.stdout, 0
            for place in wanted:
                header = output[at : (end := output.find(b"\n", at))].split()
                size = int(header[-1]) if header and header[-1].isdigit() else -1
                found[place], at = output[end + 1 : end + 1 + max(size, 0)], end + size + 2
            if not done.returncode:  # a failure may pass, so it is asked again
                self._files |= found
        return found

    def _ask(self, *arguments: str) -> str:
        done = run_git(self.root, *arguments)
        if done.returncode:
            raise PlanError("git_failed", f"git cannot tell about the other worktrees: {words(done.stderr)}")
        return done.stdout


def working_copy(worktree: Worktree, name: str) -> tuple[bytes | None, list[str]]:
    """The file's bytes and, during a rebase or merge, the commits that have the changes which git set aside.

    git replaces a file by deleting it and writing it again, under its own lock and not ours.
    """
    folder, data = git_folder(worktree.path), read_bytes(worktree.path / name)
    aside: list[str] = []
    for _ in range(_RETRIES if folder else 0):
        assert folder
        aside = [commit for note in _SET_ASIDE if (commit := first_line(folder / note))]
        if (folder / "index.lock").exists():
            time.sleep(_PAUSE if not data else _PAUSE / 10)
        before, data = data, read_bytes(worktree.path / name)
        if data == before and (data or not (folder / "index.lock").exists()):
            break
    return data, aside


_MARKDOWN = ":(icase)*.md"
_TASK_LINE = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\\?\[.?\\?\](.*)"


def renames(worktrees: Worktrees, folder: Path, commit: str) -> dict[str, str]:
    """Each old path with its new one: a new file that has at least half of the old one's tasks.

    git's own search misses a file that is not staged, and a short one whose every line was ticked.
    """
    if (folder, commit) not in worktrees.renames:
        worktrees.renames[folder, commit] = _search(worktrees, folder, commit)
    return worktrees.renames[folder, commit]


def _search(worktrees: Worktrees, folder: Path, commit: str) -> dict[str, str]:
    def listed(*arguments: str) -> list[str]:
        return run_git(folder, *arguments, "--", _MARKDOWN).stdout.split("\0")[:-1]

    compare = ("diff-index", "-z", "--name-only", "--no-renames", commit)
    names = listed(*compare, "--diff-filter=D")
    gone = {name: _titles(data) for (_, name), data in worktrees.files((commit, name) for name in names).items()}
    if not any(gone.values()):
        return {}
    come = {}
    for new in (*listed(*compare, "--diff-filter=A"), *listed("ls-files", "-z", "--others", "--exclude-standard")):
        if ".devloop/archive/" in new:  # planctl's archives have a header, and are read as archives
            continue
        with suppress(PlanError):
            come[new] = _titles(read_bytes(folder / new) or b"")
    return likely_renames(gone, come)


def _titles(data: bytes) -> set[str]:
    """Roughly, as the file's dialect is not known: the words of each checkbox's line, less its tags and any id."""
    try:
        text = decode(data, None).text.replace("\r", "\n")
    except PlanError:
        return set()
    lines = (
        re.sub(r"\[[^][]*\]|^\W*(?:Task\b)?\W*(?:\w*\d[\w.-]*)?", "", line) for line in re.findall(_TASK_LINE, text)
    )
    return {" ".join(re.findall(r"\w+", line)) for line in lines}
