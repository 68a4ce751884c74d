"""One worker: it starts an agent on a job, judges the attempt, and commits it or keeps its work aside."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from planctl.checks.finding import Checks
from planctl.checks.process import Finished, run_command
from planctl.checks.running import how_it_failed, run_checks
from planctl.editors.plan import PlanEditor
from planctl.model.errors import PlanError
from planctl.model.plan.claims import holder_of
from planctl.model.plan.log import verdict
from planctl.model.plan.plan import Origin, Plan
from planctl.model.plan.task import Task, ancestry
from planctl.model.text import as_code, listing, readable, shorten, words
from planctl.parsers.work import is_work
from planctl.project.documents import load
from planctl.project.git import current_branch
from planctl.project.origins import origin_at
from planctl.project.recognition import dialect_by_path
from planctl.project.settings import settings_for
from planctl.runner import marks, worktrees
from planctl.runner.checkout import Checkout, Snapshot, gitlinks_in
from planctl.runner.committing import TRAILER, commit
from planctl.runner.jobs import Job, follow_tasks
from planctl.runner.options import Options, Places
from planctl.runner.outcomes import Failure, Reporter, Stop
from planctl.runner.prompt import prompt_for
from planctl.runner.record import Record
from planctl.runner.review import Review, check_has_work, reason_for_block, review
from planctl.storage.transaction import transaction

_LEFT_OVER = "Changes that belong to no task"
_LONGEST_SUBJECT, _LONGEST_REASON = 72, 400


class Shared(NamedTuple):
    """What the workers of one run have in common. `joining` is held while one of them moves the starting branch."""

    options: Options
    places: Places
    main: Checkout
    record: Record
    logs: Path
    joining: threading.Lock
    reporter: Reporter


class Worker:
    def __init__(self, name: str, checkout: Checkout, shared: Shared) -> None:
        self.name, self.checkout, self._shared = name, checkout, shared
        self._options, self._main = shared.options, shared.main
        self.plan_path = checkout.root / shared.places.plan
        self._project = checkout.root / shared.places.project
        self._owner = name
        self._own_edit: tuple[str, str] | None = None  # the plan's text before a claim or a block, and with it

    def read_plan(self, *, local: bool = True) -> Plan:
        return load(self.plan_path, dialect=self._options.dialect, local=local)

    def _editing(self, *, local: bool = True) -> AbstractContextManager[PlanEditor]:
        return marks.editing(self.plan_path, self._options, local=local)

    def _tip(self) -> str:
        return self._main.git("rev-parse", "--verify", f"refs/heads/{self._main.branch}")

    def set_up(self) -> None:
        """A file that the setup changed is no agent's work, so it is kept aside."""
        if self.checkout.name_of(self.plan_path).startswith("../"):
            raise Stop("error", "the plan is an absolute link, which leads out of a worktree; make it a relative one")
        if command := self._options.setup:
            self._shared.reporter.say("started", "setup", self.name)
            variables = {"PLANCTL_OWNER": self.name, "PLANCTL_CHECKOUT": str(self._main.root)}
            with self._log(f"setup-{self.name}") as show:
                finished = self._run(command, self._project, self._options.helper_timeout, "", variables, show)
            if finished.exit != 0:
                how = "timed out" if finished.exit is None else f"exited with {finished.exit}"
                raise Stop("error", f"the setup {how}, so no task was started\n{finished.output}".rstrip())
        worktrees.open_for_work(self.checkout, self._shared.record)

    def catch_up(self) -> None:
        """Go to the starting branch's last commit. Whatever a hook or a setup has left is kept aside first."""
        checkout = self.checkout
        checkout.check_branch()
        checkout.base = checkout.base if checkout is not self._main else self._tip()
        if not all(map(checkout.is_left_alone, checkout.uncommitted())):
            self.reset("left-over", _LEFT_OVER)
        if checkout.base != (tip := self._tip()):
            checkout.move_to(tip)

    def retire(self) -> None:
        """Leave the checkout clean, or remove the worktree, unless something in it could not be saved."""
        checkout, record = self.checkout, self._shared.record
        if checkout.is_stuck or (checkout is self._main and current_branch(checkout.root) != checkout.branch):
            return
        if checkout is self._main:
            self.catch_up()
        elif record.state.worktrees[str(checkout.root)]:
            self.reset("left-over", _LEFT_OVER)
            worktrees.check_has_no_repository(checkout)
            worktrees.remove_worktree(self._main, record, checkout.root)

    def reset(self, name: str, message: str) -> str | None:
        """Returns the branch that has the work, if there was any."""
        try:
            self.checkout.reset(f"{self._shared.logs.name}-{_plain(name)}", message)
        finally:
            branch, self.checkout.kept = self.checkout.kept, None
            if branch:
                self._shared.reporter.kept(message.partition("\n")[0], branch, self.name)
        return branch

    # ---- One attempt

    def claim(self, job: Job, *, local: bool) -> None:
        """A task that was given to the run's owner by hand is claimed under that name."""
        self._owner = self._options.owner if any(map(holder_of, ancestry(job.task))) else self.name
        with self._editing(local=local) as editor:
            marks.claim(editor, job, self._owner)
        self._record_claim([self.checkout.base, job.task.ref, self._owner])
        self._own_edit = job.plan.text, editor.text

    def _record_claim(self, claim: list[str]) -> None:
        if self.checkout is self._main:
            with self._shared.record.changing() as state:
                state.claim = claim

    def attempt(self, job: Job, checks: Checks, last: Failure | None, number: int) -> list[str]:
        """The job is claimed. Returns the refs that are done, or raises `Failure` with the checkout clean."""
        try:
            with self._log(f"{job.task.ref}-attempt-{number}") as show:
                if job.needs_agent:
                    self._start_agent(job, prompt_for(job, checks, last), show)
                done = self._finish(job, checks, show)
        except BaseException as error:
            branch = self._give_back(job, error)
            if isinstance(error, Failure):
                error.branch = branch
            raise
        self._record_claim([])
        return done

    def _start_agent(self, job: Job, prompt: str, show: Callable[[str], object]) -> None:
        folder = self.checkout.root / self._shared.places.start
        folder = folder if folder.is_dir() else self._project
        program, *arguments = self._options.command
        if os.path.dirname(program) and not os.path.exists(folder / program):  # git ignores it, so a worktree lacks it
            program = str(self._main.root / self._shared.places.start / program)
        variables = {"PLANCTL_TASK": job.task.ref, "PLANCTL_FILE": str(self.plan_path), "PLANCTL_OWNER": self._owner}
        try:
            finished = self._run([program, *arguments], folder, self._options.timeout, prompt, variables, show)
        finally:
            self.checkout.take_back()
        self.checkout.check_branch()
        with suppress(PlanError):
            if reason := reason_for_block(job, self.read_plan()):
                raise Failure(reason, is_final=True)
        if finished.exit != 0:
            how = f"timed out after {self._options.timeout:g} s" if finished.exit is None else None
            raise Failure(f"the command {how or f'exited with {finished.exit}'}", finished.output, is_command=True)

    def _finish(self, job: Job, checks: Checks, show: Callable[[str], object]) -> list[str]:
        self._shared.reporter.say("checking", job.label, self.name)
        checkout = self.checkout
        found = self._review(job)
        if job.needs_agent:
            check_has_work(job, found, any(map(checks.own, job.tasks)))
        commands = {task: checks.of_task(task) for task in found.ticked}
        parents = [task for task in ancestry(job.task)[1:] if task in found.ticked]
        first_plan = job.plan
        head = checkout.id_of("HEAD")
        own_commits, start = None if head == checkout.base else head, checkout.base
        with self._shared.joining:
            self._options.check_is_wanted()
            job = self._join(job) or job
            passed = self._check(commands, show)
            while joined := self._join(job):  # a person committed meanwhile
                job, passed = joined, self._check(commands, show)
            if passed:  # they ran the agent's code, which may have changed the plan
                self._review(job)
            with self._as_failure("its task cannot be ticked"), self._editing() as editor:
                now = job.within(editor.plan)
                assert now
                marks.tick(editor, now.tasks[::-1], [now.task], self._owner, verdict(passed))
                marks.release(editor, job, self._owner)
            pairs = follow_tasks(first_plan, editor.plan) if parents else {}
            done = [now.task, *(pairs.get(task, task) for task in parents)]  # with the refs that the commit has
            trailers = "".join(f"{TRAILER}: {self._shared.places.plan.as_posix()}#{task.ref}\n" for task in done)
            self._land(
                f"{shorten(now.title, _LONGEST_SUBJECT)}\n\n{trailers}", own_commits if checkout.base != start else None
            )
        return [task.ref for task in done]

    def _review(self, job: Job) -> Review:
        checkout = self.checkout
        snapshot, head = checkout.snapshot(), checkout.id_of("HEAD")
        checkout.check_is_saved([*snapshot.unsaved, *self._foreign_commits(snapshot)])
        if command := checkout.unfinished_command():
            raise Failure(f"it left a `git {command}` unfinished")
        if not (head and checkout.is_ancestor(checkout.base, head)):
            raise Failure("it rewrote commits that were there before it started")
        if head != checkout.base:
            added = checkout.paths(
                "log", "--format=", "--name-only", "--no-renames", "--diff-filter=A", "-m", f"{checkout.base}.."
            )
            if ignored := [path for path in added if path in checkout.ignored]:
                raise Failure(f"it committed {listing(dict.fromkeys(ignored))}, which git ignored at the start")
        with self._as_failure("it left the plan unusable"):
            return review(checkout, snapshot, job, self.read_plan(), self._owner, self._options.dialect)

    def _foreign_commits(self, snapshot: Snapshot) -> list[str]:
        """A submodule of the checkout itself may move to another commit, as its repository outlasts the run."""
        paths = gitlinks_in(snapshot)
        if paths and self.checkout is self._main:
            listed = self.checkout.try_git("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$").stdout
            return [path for path in paths if f"\n{path}\0" not in listed]
        return paths

    def _join(self, job: Job) -> Job | None:
        """Bring in what the starting branch has gained. Returns the job as the plan there has it; None if nothing."""
        checkout = self.checkout
        if checkout is self._main or (tip := self._tip()) == checkout.base:
            return None
        self._undo_own_edit()
        work = checkout.snapshot(is_for_reset=True)
        checkout.check_is_saved([*work.unsaved, *gitlinks_in(work)])
        checkout.keep(work, f"{self._shared.logs.name}-{_plain(job.task.ref)}", f"Unfinished work on {job.label}")
        base = checkout.base
        checkout.switch(work.tree, base)
        checkout.move_to(tip)
        with self._as_failure("its work cannot be joined"):
            if (joined := job.within(self.read_plan())) is None or any(task.status.finished for task in joined.tasks):
                raise Failure("its task was finished or removed meanwhile")
            worktrees.apply_work(checkout, work, base, self._origin_at)
        with suppress(PlanError), self._editing() as editor:
            marks.claim(editor, joined, self._owner)
        return joined

    def _origin_at(self, name: str) -> Origin | None:
        """The rules for a file that the merge driver would take."""
        path, settings = self.checkout.root / name, settings_for(self.checkout.root)
        if os.path.realpath(path) == os.path.realpath(self.plan_path):
            return origin_at(self.plan_path, self._options.dialect)
        return origin_at(path, None) if dialect_by_path(name, settings) or is_work("", path) else None

    def _check(self, commands: dict[Task, list[str]], show: Callable[[str], object]) -> list[str]:
        options = self._options
        with self._shared.record.watching() as on_start, self._as_failure("its checks cannot be run"):
            results = run_checks(
                commands,
                self._project,
                options.check_timeout,
                stops_at_a_failure=True,
                show=show,
                check_is_wanted=options.check_is_wanted,
                on_start=on_start,
            ).results
        if failed := next((result for result in results if result.is_failure), None):
            command = as_code(shorten(words(readable(failed.command or "")), 200))
            raise Failure(f"the check {command} {how_it_failed(failed)}", failed.output)
        return list(dict.fromkeys(result.command for result in results if result.command))

    def _land(self, message: str, other_parent: str | None = None) -> None:
        checkout = self.checkout
        snapshot = checkout.snapshot()
        checkout.check_is_saved(snapshot.unsaved)
        new = commit(checkout, self._main, snapshot.tree, message, self._options, other_parent)
        if checkout is not self._main:
            worktrees.advance(self._main, checkout.base, new)
        checkout.base = new
        checkout.drop_kept()

    def _undo_own_edit(self) -> None:
        """If nobody has changed the plan since, so that a claim alone is not saved as work."""
        texts, self._own_edit = self._own_edit, None
        with suppress(PlanError), transaction(self._options.lock_timeout) as files:
            if texts and (file := files.open(self.plan_path, "no_plan")).text == texts[1]:
                files.write(file, texts[0])

    def _give_back(self, job: Job, error: BaseException) -> str | None:
        self._undo_own_edit()
        reason = error.reason if isinstance(error, Failure) else f"the run ended: {error}"
        try:
            branch = self.reset(job.task.ref, f"Unfinished work on {job.label}\n\n{readable(reason)}\n")
        except Stop:
            with suppress(PlanError), self._editing() as editor:
                marks.reopen(editor, job, self._owner)
            raise
        self._record_claim([])
        return branch

    # ---- After the last one

    def block(self, job: Job, reason: str) -> str | None:
        """In a commit, from a clean checkout at the branch's tip. Returns why it could not be done, if so."""
        reason = shorten(words(readable(reason)), _LONGEST_REASON)
        try:
            with self._as_failure("the plan cannot say that"), self._editing() as editor:
                marks.block(editor, job, self.name, reason)
            self._own_edit = job.plan.text, editor.text
            self._land(f"{shorten(f'Block {job.title}', _LONGEST_SUBJECT)}\n\n{reason}\n")
        except BaseException as error:
            self._undo_own_edit()
            self.checkout.stage(self.checkout.base)
            self.reset(job.task.ref, f"Changes made while blocking {job.label}")
            if not isinstance(error, Failure):
                raise
            return error.reason
        return None

    # ---- Commands

    def _run(
        self,
        command: str | Sequence[str],
        folder: Path,
        timeout: float,
        stdin: str,
        variables: dict[str, str],
        show: Callable[[str], object],
    ) -> Finished:
        self._options.check_is_wanted()
        with self._shared.record.watching() as on_start:
            return run_command(
                command,
                folder,
                timeout,
                stdin=stdin,
                variables=variables | {"PWD": str(folder)},
                show=show,
                check_is_wanted=self._options.check_is_wanted,
                on_start=on_start,
            )

    @contextmanager
    def _log(self, name: str) -> Iterator[Callable[[str], object]]:
        with open(self._shared.logs / f"{_plain(name)}.log", "ab", buffering=0) as file:
            yield lambda text: file.write(text.encode(errors="replace"))

    @contextmanager
    def _as_failure(self, lead: str) -> Iterator[None]:
        """For errors that an agent's edits can cause. Ctrl-C also ends a git that is reading."""
        try:
            yield
        except PlanError as error:
            self._options.check_is_wanted()
            raise Failure(f"{lead}: {error.message}") from None


def _plain(name: str) -> str:
    """For a file or a branch."""
    return re.sub(r"[^\w.-]+|\.{2,}|\.(?=lock$)", "-", name[:80]).strip(".-") or "task"
