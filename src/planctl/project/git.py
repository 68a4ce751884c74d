"""Run git, and read the few of its files that need no subprocess."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planctl.model.errors import PlanError
from planctl.project.git_root import has_git
from planctl.project.locations import StrPath
from planctl.storage.reading import read_bytes

if TYPE_CHECKING:
    import subprocess

# A hook runs with these set to its own repository, perhaps as relative paths.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")


def run_git(folder: StrPath | None, *arguments: str) -> subprocess.CompletedProcess[str]:
    """In the repository that holds `folder`; without one, wherever git itself would look."""
    done = git_bytes(folder, b"", *arguments)
    return type(done)(done.args, done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))


def ask_git(folder: StrPath, purpose: str, *arguments: str) -> str:
    """What it prints. A failure is `git_failed`, with `purpose` as what git cannot do."""
    done = run_git(folder, *arguments)
    if done.returncode:
        said = " ".join(done.stderr.split()) or f"it exited with {done.returncode}"
        raise PlanError("git_failed", f"git cannot {purpose}: {said}")
    return done.stdout


def git_bytes(folder: StrPath | None, given: bytes, *arguments: str) -> subprocess.CompletedProcess[Any]:
    import subprocess  # heavy, and most commands run no git

    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=git_environment(folder), input=given, capture_output=True
        )
    except OSError as error:
        raise _cannot_run(error) from None


def start_git(folder: StrPath, *arguments: str) -> subprocess.Popen[bytes]:
    """For a command that answers each line that it is sent."""
    from subprocess import DEVNULL, PIPE, Popen

    try:
        return Popen(
            ["git", *arguments], cwd=folder, env=git_environment(folder), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
    except OSError as error:
        raise _cannot_run(error) from None


def git_environment(folder: StrPath | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if folder is None or name not in _REDIRECTS}
    # In a hook of `git commit -a`, what is being committed is in an index of its own, beside the usual one.
    index = os.environ.get("GIT_INDEX_FILE")
    own = git_folder(Path(folder)) if index and folder is not None else None
    if index and own and os.path.realpath(own) == os.path.dirname(os.path.realpath(index)):
        environment["GIT_INDEX_FILE"] = os.path.realpath(index)
    return environment


def _cannot_run(error: OSError) -> PlanError:
    return PlanError("git_failed", f"cannot run git: {error}")


def stream_git(folder: StrPath, given: str, *arguments: str) -> Generator[str, None, None]:
    """Each record that git ends with a NUL, as it comes. Closing this ends git. It must read all of `given` first."""
    with suppress(BrokenPipeError), start_git(folder, *arguments) as git:
        assert git.stdin and git.stdout
        try:
            git.stdin.write(os.fsencode(given))
            git.stdin.close()
            rest = b""
            while chunk := os.read(git.stdout.fileno(), 1 << 16):
                *records, rest = (rest + chunk).split(b"\0")
                yield from map(os.fsdecode, records)
        finally:
            git.kill()


def git_folder(root: Path) -> Path | None:
    """This worktree's own."""
    named = _named_folder(root)
    return named if os.path.isdir(named) and has_git(root) else None


def _named_folder(root: Path) -> Path:
    """`.git` is a file that names it, in a linked worktree or a submodule."""
    named = first_line(root / ".git").removeprefix("gitdir: ") if os.path.isfile(root / ".git") else ""
    return root / (named or ".git")


def shared_folder(root: Path) -> Path | None:
    """git's common folder, if the repository has more than one worktree. A sandbox may hide it."""
    with suppress(OSError, PlanError):
        own = _named_folder(root)
        if own != root / ".git" and own.parent.name == "worktrees" and not os.access(own / "HEAD", os.R_OK):
            return own.parent.parent
        common = own / first_line(own / "commondir")
        return common if common != own or any((common / "worktrees").iterdir()) else None
    return None


def first_line(path: Path) -> str:
    """Empty if there is no such file."""
    return os.fsdecode(read_bytes(path) or b"").partition("\n")[0].strip()


def current_branch(root: Path) -> str:
    """In a rebase, the one that is being rebased. Empty on a detached HEAD, and outside a repository."""
    if not (folder := git_folder(root)):
        return ""
    for name in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
        _, is_a_branch, branch = first_line(folder / name).partition("refs/heads/")
        if branch == ".invalid":  # the references are in a table, which only git reads
            return ask_git(root, "name the branch", "branch", "--show-current").strip()
        if is_a_branch:
            return branch
    return ""


def configured_conflict_style() -> str:
    """git's `merge.conflictStyle`, which it does not hand to a driver. `git -c` is seen too."""
    with suppress(PlanError):  # the merge itself says so if it needs git
        return run_git(None, "config", "merge.conflictStyle").stdout.strip() or "merge"
    return "merge"
