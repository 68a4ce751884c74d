"""Clearing up after a run that was killed. No commit is rewound, as a person may have made it since."""

import os
from dataclasses import replace
from pathlib import Path

from planctl.changes.tracked import SHORT_ID
from planctl.model.errors import PlanError
from planctl.model.plan.claims import owner_of
from planctl.model.status import Status
from planctl.runner import marks, worktrees
from planctl.runner.checkout import Checkout, clear_locks
from planctl.runner.committing import TRAILER, commit
from planctl.runner.jobs import job_of
from planctl.runner.options import Options
from planctl.runner.outcomes import Failure, Reporter, Stop
from planctl.runner.record import MAIN, Record


def recover(main: Checkout, common: Path, record: Record, options: Options, reporter: Reporter) -> None:
    """`record` is of a run on the branch that `main` has checked out."""
    record.end_processes()
    main.record, main.ignored = record, record.ignored(MAIN)
    try:
        with record.in_use():
            clear_locks([common / "packed-refs.lock", *(common / "refs/heads").rglob("*.lock")])
            for root, name in list(record.state.worktrees.items()):
                if name:
                    _save_worktree(main, record, Path(root), common / "worktrees" / name)
                worktrees.remove_worktree(main, record, Path(root))
            if os.path.realpath(common / record.state.git_folder) == str(main.git_folder):
                if not record.state.has_ended:
                    _clear_checkout(main, record)
                elif main.uncommitted() and record.state.claim:
                    return  # these are a person's changes, for which the run is refused
                _settle_claim(main, record, options, reporter)
    finally:
        main.record = main.kept = None
        for branch in dict.fromkeys(record.state.kept):
            if main.id_of(f"refs/heads/{branch}"):
                reporter.kept("Work from an earlier run", branch)
    record.delete()


def _save_worktree(main: Checkout, record: Record, root: Path, git_folder: Path) -> None:
    if not git_folder.is_dir():  # a person has removed or pruned it
        if os.path.exists(root):
            raise Stop("unsaved", f"git no longer knows the worktree {root}; save what you need of it, and delete it")
        return
    worktree = Checkout(root, git_folder, None, record)
    worktree.ignored, is_gone = record.ignored(root.name), not os.path.exists(root)
    worktree.take_back()
    if is_gone:  # only its commits are left
        worktree.git("reset", "-q", "--hard")
    tip = main.git("rev-parse", "HEAD")
    worktree.base = worktree.try_git("merge-base", "HEAD", tip).stdout.strip() or tip
    worktree.reset(f"{record.folder.name}-{root.name}", f"Unfinished work of {root.name}, from a run that was killed")
    worktrees.check_has_no_repository(worktree)


def _clear_checkout(main: Checkout, record: Record) -> None:
    main.take_back()
    main.base = main.git("rev-parse", f"refs/heads/{main.branch}")
    main.reset(f"{record.folder.name}-{MAIN}", "Unfinished work in the checkout, from a run that was killed")


def _settle_claim(main: Checkout, record: Record, options: Options, reporter: Reporter) -> None:
    """The agent may have committed its claim, and a tick that no check has proved."""
    state, main.base = record.state, main.git("rev-parse", "HEAD")
    if not state.claim or state.claim[0] == main.base:
        return
    (base, ref, owner), path = state.claim, main.root / state.plan
    # The kill may have come just after the task's own commit.
    is_proved = bool(main.try_git("rev-list", "-1", "-F", f"--grep={TRAILER}: {state.plan}#", f"{base}..").stdout)
    try:
        plan = main.plan_at(base, path, state.dialect, local=True)
        job = job_of(plan, plan.task(ref))
        with marks.editing(path, replace(options, dialect=state.dialect)) as editor:
            now = job.within(editor.plan)
            is_ours = (
                now
                and owner_of(now.task) in (None, owner)
                and now.task.status in (Status.IN_PROGRESS, Status.COMPLETED)
            )
            if now and (marks.is_claimed_by(now.task, owner) or (is_ours and not is_proved)):
                marks.reopen(editor, job, owner)
        if editor.changed:
            message = f"Give back {job.title}\n\nIts run ended before the task was proved.\n"
            main.base = commit(main, main, main.snapshot().tree, message, options)
        elif is_proved:
            return
    except PlanError as error:
        reporter.say("note", f"Cannot give back {ref}: {error}")
    except Failure as failure:
        _clear_checkout(main, record)
        raise Stop("error", f"cannot give back {ref}: {failure.reason}\n{failure.output}".rstrip()) from None
    since = base[:SHORT_ID]
    reporter.say("note", f"The commits after {since} stay, though no run has checked them; see `planctl diff {since}`.")
