"""`planctl.run`, from its first check to its result."""

import os
import re
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from planctl.checks.running import seconds_in
from planctl.editors.plan import PlanEditor
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.plan.progress import caveats
from planctl.model.text import plural, several
from planctl.project.active import choose_plan, plan_named
from planctl.project.documents import load
from planctl.project.locations import StrPath
from planctl.project.settings import from_folder
from planctl.project.workspace import check_revision
from planctl.runner import marks, start, worktrees
from planctl.runner.checkout import Checkout
from planctl.runner.jobs import Filters, Schedule, why_no_job
from planctl.runner.loop import RunLoop
from planctl.runner.options import Options
from planctl.runner.outcomes import Reporter, RunEvent, RunResult, Stop
from planctl.runner.prompt import prompt_for
from planctl.runner.record import Record, State
from planctl.runner.recovery import recover
from planctl.runner.worker import Shared, Worker
from planctl.storage import clock
from planctl.storage.lock import DEFAULT_TIMEOUT
from planctl.storage.paths import anchored

_AGENT_TIMEOUT = 1800.0
_MOST_WORKERS = 64


def run(
    command: Sequence[str],
    path: StrPath | None = None,
    *,
    workers: int = 1,
    setup: str | None = None,
    retries: int = 1,
    timeout: float | timedelta | None = None,
    max_tasks: int | None = None,
    phase: str | int | None = None,
    tag: Iterable[str] | str = (),
    not_tag: Iterable[str] | str = (),
    by: str | None = None,
    owner: str | None = None,
    commit_prefix: str = "",
    dry_run: bool = False,
    on_event: Callable[[RunEvent], object] | None = None,
    plan: str | None = None,
    dialect: str | None = None,
    local: bool = False,
    now: datetime | None = None,
    if_revision: str | None = None,
    lock_timeout: float = DEFAULT_TIMEOUT,
    folder: StrPath = "",
) -> RunResult:
    """Work through a plan, with a new process of `command` for each task. It raises only before anything is claimed.

    `path` or `plan` (a name) chooses the plan. `on_event` is called from several threads, one at a time.
    In the main thread, Ctrl-C and SIGTERM end the run in good order, and it returns.
    """
    if isinstance(command, str):
        raise TypeError("`command` is a list of words, as no shell reads it")
    if not (command or dry_run):
        raise PlanError("usage", "give the agent's command after `--`, as in `planctl run -- claude -p`")
    if not 1 <= workers <= _MOST_WORKERS or retries < 0 or (max_tasks is not None and max_tasks < 1):
        raise PlanError("usage", f"`workers` is 1 to {_MOST_WORKERS}, `max_tasks` 1 or more, and `retries` 0 or more")
    if path is not None and plan is not None:
        raise PlanError("usage", "name the plan once: with `file`, or with `plan`")
    options = Options(
        command=list(map(os.fspath, command)),
        workers=workers,
        setup=setup,
        retries=retries,
        timeout=_AGENT_TIMEOUT if timeout is None else seconds_in(timeout),
        check_timeout=seconds_in(timeout),
        max_tasks=max_tasks,
        filters=Filters(phase, several(tag), several(not_tag), by),
        owner=(owner or "").strip() or "run",
        commit_prefix=commit_prefix,
        dialect=dialect,
        local=local,
        now=now,
        lock_timeout=lock_timeout,
    )
    here = Path(os.path.abspath(anchored(Path(folder))))
    return _Run(options, Reporter(on_event), here, path, plan, if_revision).finish(dry_run)


class _Run:
    def __init__(
        self,
        options: Options,
        reporter: Reporter,
        folder: Path,
        path: StrPath | None,
        name: str | None,
        revision: str | None,
    ) -> None:
        self._options, self._reporter, self._result = options, reporter, reporter.result
        self._folder, self._path, self._name, self._revision = folder, path, name, revision

    def finish(self, is_dry: bool) -> RunResult:
        if is_dry:
            return self._rehearse(self._open_plan(None))
        main, common = start.find_checkout((self._folder / self._path).parent if self._path else self._named_folder())
        with start.only_run(common) as home, self._catching_signals():
            start.check_git(main)
            try:
                for record in Record.left_in(home):
                    if record.state.branch == main.branch:
                        recover(main, common, record, self._options, self._reporter)
            except Stop as stop:
                self._result.stopped, self._result.message = stop.why, stop.message
                return self._result
            start.check_command(self._options.command[0], self._folder)
            plan = self._open_plan(main)
            start.check_is_clean(main, plan)
            schedule = Schedule(plan, self._options.filters, self._options.owner)
            self._reporter.count(plan.counts)
            self._result.root = main.root
            self._result.start = main.base = main.git("rev-parse", "HEAD")
            loop = self._work(main, common, home, schedule) if _has_a_job(schedule) else None
            self._conclude(main, plan, loop)
        return self._result

    def _named_folder(self) -> Path:
        """The repository is found before the plan, which a killed agent may have left unreadable."""
        named = self._name is None and os.environ.get("PLANCTL_FILE")
        return (self._folder / named).parent if named else self._folder

    def _open_plan(self, main: Checkout | None) -> Plan:
        choice = choose_plan(plan_named(self._name, self._folder) if self._name else self._path, self._folder)
        path = Path(os.path.abspath(choice.path))
        plan = load(
            start.plan_in(main, path) if main else path, dialect=self._options.dialect, local=self._options.local
        )
        check_revision(self._revision, plan.text, plan.path)
        for found in (*choice.warnings, *plan.diagnostics[:20]):
            self._reporter.say(
                "note", f"{from_folder(self._folder, path)}{f':{found.line}' * bool(found.line)}: {found.message}"
            )
        return plan

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def interrupt(number: int, frame: object) -> None:
            self._result.signal = self._result.signal or number
            self._options.is_interrupted = True

        numbers = [signal.SIGINT, signal.SIGTERM] * (threading.current_thread() is threading.main_thread())
        if numbers and hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as by nohup
            numbers.append(signal.SIGHUP)
        earlier = {number: signal.signal(number, interrupt) for number in numbers}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def _work(self, main: Checkout, common: Path, home: Path, schedule: Schedule) -> RunLoop:
        options, plan, outside = self._options, schedule.plan, start.outside_folder(main, common)
        assert plan.path and main.branch
        places = start.places_in(main, plan.path, schedule.project, self._folder)
        logs = self._result.logs = _new_folder(outside / "runs", home)
        state = State(main.branch, from_folder(common, main.git_folder), places.plan.as_posix(), options.dialect)
        main.ignored = main.list_ignored()
        record = main.record = Record.create(home / logs.name, state, main.ignored)
        shared = Shared(options, places, main, record, logs, threading.Lock(), self._reporter)
        loop, workers = RunLoop(schedule, shared, common / "worktrees"), list[Worker]()
        with record.in_use():
            try:
                if options.workers == 1:
                    said = f"This checkout belongs to the run until it ends: change no file, and stay on {main.branch}."
                    self._reporter.say("note", said + " --setup is only for several workers." * bool(options.setup))
                    workers.append(Worker(options.owner, main, shared))
                most = min(options.workers, plan.counts.outstanding, options.max_tasks or options.workers)
                for number in range(1, most + 1) if options.workers > 1 else ():
                    root = outside / "worktrees" / logs.name / f"worker-{number}"
                    worktree = worktrees.add_worktree(main, record, root, main.base)
                    workers.append(Worker(f"{options.owner}-{number}", worktree, shared))
                self._reporter.say("note", f"The agents' output goes to {logs}")
                loop.run(workers)
            except Exception as error:
                loop.end(error)
            self._clear_up(main, record, workers, loop)
        if loop.error:
            raise loop.error
        return loop

    def _clear_up(self, main: Checkout, record: Record, workers: Sequence[Worker], loop: RunLoop) -> None:
        """The record stays if a later run has something to clear up."""
        for worker in workers:
            try:
                worker.retire()
            except (Stop, PlanError, OSError) as error:
                loop.end(error)
        for root in [root for root, name in record.state.worktrees.items() if not name]:  # never made whole
            with suppress(Stop, PlanError, OSError):
                worktrees.remove_worktree(main, record, Path(root))
        claim = record.state.claim
        is_claim_committed = claim and main.id_of(f"refs/heads/{main.branch}") != claim[0]
        with record.changing() as state:
            state.has_ended, state.kept = True, []
        if not (record.state.worktrees or is_claim_committed):
            record.delete()

    def _conclude(self, main: Checkout, first: Plan, loop: RunLoop | None) -> None:
        """By the plan as the starting branch has it."""
        result, plan = self._result, first
        assert first.path
        result.end = main.id_of(f"refs/heads/{main.branch}")
        with suppress(PlanError):
            plan = main.plan_at(result.end or "HEAD", first.path, self._options.dialect, local=self._options.local)
        result.complete = plan.complete and not (
            main.record and main.record.state.claim
        )  # or its last tick is unproved
        if loop and loop.stop and not (result.complete and loop.stop.why == "interrupted"):
            result.stopped, result.message = loop.stop.why, loop.stop.message
        elif result.complete:
            result.stopped, result.message = "complete", f"the plan is complete{caveats(plan)}"
        elif loop and loop.has_reached_its_limit:
            limit = plural(self._options.max_tasks or 0, "task")
            result.stopped, result.message = "max_tasks", f"it reached its limit of {limit}"
        else:
            result.stopped, result.message = "nothing_ready", f"no task is ready: {why_no_job(plan)}"

    def _rehearse(self, plan: Plan) -> RunResult:
        """The order for one worker, if every task succeeds. Nothing is run or written."""
        result, schedule = self._result, Schedule(plan, self._options.filters, self._options.owner)
        result.stopped, result.complete, editor = "dry_run", plan.complete, PlanEditor(plan)
        _has_a_job(schedule)
        while len(result.order) != self._options.max_tasks and (job := schedule.next_job()):
            if result.brief is None and job.needs_agent:
                result.brief = prompt_for(job, schedule.fixed_checks())
            result.order[job.task.ref] = job.label + " (no agent)" * (not job.needs_agent)
            schedule.take(job)
            marks.tick(editor, job.tasks, (), "")
            schedule.follow(editor.plan)
        result.message = f"it would do {plural(len(result.order), 'task')}"
        if not editor.plan.complete and len(result.order) != self._options.max_tasks:
            result.message += f", and then no task is ready: {why_no_job(editor.plan)}"
        for check in (self._check_start, self._check_command):
            try:
                check(plan)
            except PlanError as error:
                self._reporter.say("note", f"warning: {error.message}")
        return result

    def _check_start(self, plan: Plan) -> None:
        assert plan.path
        main, _ = start.find_checkout(plan.path.parent)
        start.check_git(main)
        start.check_is_clean(main, load(start.plan_in(main, plan.path), local=True))

    def _check_command(self, plan: Plan) -> None:
        for program in self._options.command[:1]:
            start.check_command(program, self._folder)


def _has_a_job(schedule: Schedule) -> bool:
    """False for a complete plan. An unfinished one with no job is an error."""
    plan = schedule.plan
    if schedule.next_job() or plan.complete:
        return not plan.complete
    raise PlanError("nothing_ready", f"no task is ready: {why_no_job(plan)}", plan.path)


def _new_folder(parent: Path, records: Path) -> Path:
    """Its name is the run's, and is in the name of each branch that the run keeps."""
    parent.mkdir(parents=True, exist_ok=True)
    stamp = re.sub(r"[-:Z]", "", clock.utc_stamp(clock.local_time())).replace("T", "-")
    for number in count(1):
        name = stamp + f"-{number}" * (number > 1)
        with suppress(FileExistsError):
            if not (records / name).exists():
                (parent / name).mkdir()
                return parent / name
    raise AssertionError
