"""What a run needs before it claims anything."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.text import listing
from planctl.project.git import ask_git, current_branch, git_folder
from planctl.project.locations import repository_root
from planctl.project.settings import from_folder, is_inside
from planctl.runner.checkout import KEPT, Checkout
from planctl.runner.options import Places
from planctl.storage.lock import locked
from planctl.storage.private import private_folder


def find_checkout(start: Path) -> tuple[Checkout, Path]:
    """With git's common folder."""
    root = repository_root(_real(start))
    if not (root and (own := git_folder(root))):
        raise PlanError("dirty", "a run needs a plan that git tracks, and this is not in a git repository")
    common = root / ask_git(root, "find its folder", "rev-parse", "--git-common-dir").removesuffix("\n")
    return Checkout(root, _real(own), current_branch(root)), _real(common)


@contextmanager
def only_run(common: Path) -> Iterator[Path]:
    """Holds the repository's lock for runs, which the system drops if this one dies. Gives the folder of records."""
    home = common / "planctl" / "runs"
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(locked(home, 0))
        except PlanError:
            raise PlanError("running", "another `planctl run` is at work in this repository") from None
        yield home


def check_git(main: Checkout) -> None:
    if names := [name for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE") if os.environ.get(name)]:
        raise PlanError("usage", f"unset {listing(names)}, or each agent's git would work on the wrong files")
    if not main.branch:
        raise PlanError("dirty", "a run commits to a branch, and HEAD is detached; run `git switch -c NAME`")
    if any(main.try_git("var", name).returncode for name in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")):
        advice = "set one with `git config user.name NAME` and `git config user.email ADDRESS`"
        raise PlanError("git_failed", f"git has no identity to commit with; {advice}")
    for name in (KEPT, KEPT.partition("/")[0]):
        if main.id_of(f"refs/heads/{name}"):
            raise PlanError(
                "git_failed", f"git can keep no work under {KEPT}/ while a branch is named {name}; rename it"
            )


def check_command(program: str, folder: Path) -> None:
    if not shutil.which(os.path.join(folder, program) if os.path.dirname(program) else program):
        cause = (
            "it is not executable" if os.path.dirname(program) and (folder / program).exists() else "no such program"
        )
        advice = "; no shell reads it, so give each word apart" if " " in program else ""
        raise PlanError("no_command", f'cannot run "{program}": {cause}{advice}')


def check_is_clean(main: Checkout, plan: Plan) -> None:
    assert plan.path
    for path in (plan.path, _real(plan.path)):
        if not (is_inside(path, main.root) and main.id_of(f"HEAD:{from_folder(main.root, path)}")):
            raise PlanError("dirty", "a run needs a plan that git tracks; commit it first", plan.path)
    if command := main.unfinished_command():
        raise PlanError("dirty", f"a `git {command}` is unfinished; finish it, or abort it")
    if paths := main.uncommitted():
        found = listing(paths, most=5)
        raise PlanError("dirty", f"a run needs a clean checkout; commit, stash or ignore what is uncommitted: {found}")


def plan_in(main: Checkout, path: Path) -> Path:
    """By way of the checkout's own root. A link to the plan stays one, as its name may say the dialect."""
    return path if is_inside(path, main.root) else _real(path.parent) / path.name


def places_in(main: Checkout, plan: Path, project: Path, folder: Path) -> Places:
    start = _real(folder) if is_inside(_real(folder), main.root) else project
    return Places(*(Path(from_folder(main.root, path)) for path in (plan, project, start)))


def outside_folder(main: Checkout, common: Path) -> Path:
    """For logs and worktrees. Agents' sandboxes and test runners shun `.git`, so it is the last resort."""
    cache = private_folder()
    return _real(cache) if cache and not is_inside(_real(cache), main.root) else common / "planctl"


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
