"""The workers' worktrees: making them, joining their work to the starting branch, and removing them."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from planctl.merge.contents import prefer_changed
from planctl.merge.driver import merge_plan
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Origin
from planctl.model.text import listing
from planctl.project.git import current_branch, git_bytes, git_folder
from planctl.runner.checkout import Checkout, Snapshot
from planctl.runner.outcomes import Failure, Stop
from planctl.runner.record import Record
from planctl.storage.encoding import decode, encode

_NAME_IF_IT_HAS_OWN_COMMITS = (
    'test -z "$(git rev-list -1 --all --not HEAD --remotes --tags)" || printf "%s\\0" "$displaypath"'
)


def add_worktree(main: Checkout, record: Record, root: Path, commit: str) -> Checkout:
    with record.changing() as state:
        state.worktrees[str(root)] = ""
    main.git("worktree", "add", "-q", "--detach", str(root), commit)
    worktree = Checkout(root, Path(os.path.realpath(git_folder(root) or root / ".git")), None, record)
    worktree.base = commit
    return worktree


def open_for_work(worktree: Checkout, record: Record) -> None:
    """After its setup. What that left in it is not an agent's work."""
    worktree.ignored = worktree.list_ignored()
    untracked = worktree.paths("ls-files", "--others", "--exclude-standard")
    worktree.prepared = {path: worktree.stamp(path) for path in untracked}
    record.save_ignored(worktree.root.name, worktree.ignored)
    with record.changing() as state:
        state.worktrees[str(worktree.root)] = worktree.git_folder.name


def check_has_no_repository(worktree: Checkout) -> None:
    """git does not notice one that was made in a folder that it tracks, or a submodule's other branches and stash."""
    entries = [entry.partition("\t") for entry in worktree.paths("ls-tree", "-r", "-d", worktree.base)]
    folders = [path for about, _, path in entries if " tree " in about]
    worktree.check_is_saved([path for path in folders if os.path.lexists(worktree.root / path / ".git")])
    if os.path.exists(worktree.root / ".gitmodules"):
        listed = worktree.git("submodule", "--quiet", "foreach", "--recursive", _NAME_IF_IT_HAS_OWN_COMMITS)
        worktree.check_is_saved(listed.split("\0")[:-1])


def remove_worktree(main: Checkout, record: Record, root: Path) -> None:
    """The caller has saved all its work."""
    with record.changing() as state:
        state.worktrees[str(root)] = ""
    remove = ("worktree", "remove", "--force", "--force", str(root))  # twice, as a half-made one is locked
    if main.try_git(*remove).returncode:
        for folder, _, _ in os.walk(root):
            with suppress(OSError):
                os.chmod(folder, 0o700)  # some package managers make theirs read-only
        shutil.rmtree(root, ignore_errors=True)
        main.try_git(*remove)
    if os.path.exists(root):
        raise Stop("error", f"cannot remove the worktree {root}; all its work is saved")
    with suppress(OSError):
        root.parent.rmdir()
    with record.changing() as state:
        del state.worktrees[str(root)]


def apply_work(worktree: Checkout, work: Snapshot, base: str, origin_at: Callable[[str], Origin | None]) -> None:
    """Make saved work, which began at `base`, into uncommitted changes in a clean worktree.

    Plans are merged here, task by task, whether or not git has planctl's driver. `origin_at` gives a plan's rules.
    """
    tip, ours = worktree.base, {change.path for change in worktree.changes(base, worktree.base)}
    plans = {change.path: origin_at(change.path) for change in work.changes if change.path in ours}
    squashed = worktree.new_commit(work.tree, [base], "Work to join")
    picked = worktree.try_git("cherry-pick", "--no-commit", "--no-gpg-sign", squashed)
    conflicts = {entry.partition("\t")[2] for entry in worktree.paths("ls-files", "--unmerged")}
    is_refused = picked.returncode and not conflicts
    for path, origin in plans.items():
        if origin and not is_refused:
            if (merged := _merged(worktree, path, origin, (base, tip, squashed))) is None:
                conflicts.add(path)
            else:
                (worktree.root / path).write_bytes(merged)
                worktree.git("update-index", "--", path)
                conflicts.discard(path)
    worktree.try_git("cherry-pick", "--quit")
    if conflicts or is_refused:
        worktree.git("reset", "-q", "--hard")
        reason = f"its changes to {listing(sorted(conflicts))} conflict with work that was finished meanwhile"
        raise Failure(reason if conflicts else f"git cannot join its work: {picked.stderr}")


def _merged(worktree: Checkout, path: str, origin: Origin, commits: tuple[str, str, str]) -> bytes | None:
    """None for a conflict."""
    blobs = [git_bytes(worktree.root, b"", "cat-file", "--filters", f"{commit}:{path}") for commit in commits]
    if any(blob.returncode for blob in blobs[1:]):
        return None
    with suppress(PlanError):
        versions = [decode(blob.stdout, None) for blob in blobs]
        merged = merge_plan([version.text for version in versions], origin)
        if not merged.conflicts:
            return encode(merged.text, prefer_changed(*(version.encoding for version in versions)), None)
    return None


def advance(main: Checkout, old: str, new: str) -> None:
    """Move the starting branch forward. A person may be working in the checkout, or have left the branch."""
    reference = f"refs/heads/{main.branch}"
    if current_branch(main.root) == main.branch:
        done = main.try_git("merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", new)
    else:  # this refuses a branch that is checked out elsewhere
        done = main.try_git("fetch", "-q", "--no-write-fetch-head", "--no-tags", ".", f"{new}:{reference}")
    tip = main.id_of(reference)
    if not (tip and main.is_ancestor(new, tip)):
        if tip != old:
            raise Failure(f"branch {main.branch} moved while its work was being committed")
        raise Stop("error", f"cannot bring finished work into {main.root}: {done.stderr}")
