"""A commit on the starting branch, made as a person's would be: through the repository's hooks."""

import os

from planctl.checks.process import run_command
from planctl.project.git import run_git
from planctl.runner.checkout import SETTINGS, Checkout
from planctl.runner.options import Options
from planctl.runner.outcomes import Failure

TRAILER = "Plan-Task"


def commit(
    checkout: Checkout, main: Checkout, tree: str, message: str, options: Options, other_parent: str | None = None
) -> str:
    """`tree` has the files as they are. Raises `Failure` if a hook refuses."""
    assert checkout.record
    options.check_is_wanted()
    checkout.check_branch()
    checkout.stage(tree)
    if other_parent:
        (checkout.git_folder / "MERGE_HEAD").write_text(f"{other_parent}\n")
    settings = [*SETTINGS, *_hooks_setting(checkout, main)]
    words = ["git", *settings, "commit", "-q", "--allow-empty", "--cleanup=whitespace", "-F", "-"]
    with checkout.record.watching() as on_start:
        finished = run_command(
            words,
            checkout.root,
            options.helper_timeout,
            stdin=options.commit_prefix + message,
            check_is_wanted=options.check_is_wanted,
            on_start=on_start,
        )
    if finished.exit != 0:
        how = "timed out" if finished.exit is None else "was refused, by a hook or by git"
        raise Failure(f"its commit {how}", finished.output)
    return checkout.git("rev-parse", "HEAD")


def _hooks_setting(checkout: Checkout, main: Checkout) -> list[str]:
    """Hooks in an ignored folder, as husky's are, would be missing from a worktree."""
    folder = checkout is not main and run_git(checkout.root, "config", "--path", "core.hooksPath").stdout.strip()
    return (
        ["-c", f"core.hooksPath={main.root / folder}"] if folder and not os.path.exists(checkout.root / folder) else []
    )
