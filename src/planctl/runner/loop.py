"""The loop: hand out jobs to the workers until none is left, and block those that fail."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.model.plan.task import Task
from planctl.model.text import listing, plural
from planctl.runner.jobs import FixedChecks, Job, Schedule
from planctl.runner.options import Options
from planctl.runner.outcomes import EventKind, Failure, Stop
from planctl.runner.worker import Shared, Worker

_OUTAGE = 3  # tasks in a row


@dataclass
class _Tried:
    """A task that an agent was given. With `crash`, the command itself failed on its last attempt."""

    key: Task
    ref: str
    is_over: bool = False
    crash: Failure | None = None
    is_blocked: bool = False


class RunLoop:
    """`stop` is why it ended early, if it did."""

    def __init__(self, schedule: Schedule, shared: Shared, worktrees_folder: Path) -> None:
        self._schedule, self._shared, self._result = schedule, shared, shared.reporter.result
        self._options: Options = shared.options
        self._worktrees_folder = worktrees_folder
        self._turn = threading.Condition()  # guards the schedule, and wakes those who wait for a job
        self._tried: list[_Tried] = []
        self._started = 0
        self.stop: Stop | None = None
        self.error: BaseException | None = None

    @property
    def has_reached_its_limit(self) -> bool:
        return self._options.max_tasks is not None and self._started >= self._options.max_tasks

    def run(self, workers: Sequence[Worker]) -> None:
        if workers[0].checkout is not self._shared.main:
            self._in_parallel(workers, Worker.set_up)
        self._in_parallel(workers, self._work)
        self._in_parallel(workers[:1], self._settle_crashes)

    def _in_parallel(self, workers: Sequence[Worker], action: Callable[[Worker], None]) -> None:
        def guarded(worker: Worker) -> None:
            try:
                action(worker)
            except BaseException as error:
                self.end(error)

        threads = [] if self.stop else [threading.Thread(target=guarded, args=[worker]) for worker in workers]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.2)  # a signal's handler runs only while this thread is awake

    def end(self, error: BaseException) -> None:
        """The first cause stands, unless work could not be saved."""
        if isinstance(error, PlanError | OSError):
            error = Stop("interrupted", "it was interrupted") if self._result.signal else Stop("error", str(error))
        if not isinstance(error, Stop):
            self.error, error = self.error or error, Stop("error", repr(error))
        if self.stop is None or (error.why == "unsaved" and self.stop.why != "unsaved"):
            self.stop = error
        elif error.why == "unsaved" and error.message != self.stop.message:
            self._report("note", error.message)
        self._options.is_interrupted = True

    def _report(self, kind: EventKind, text: str, worker: Worker | None = None) -> None:
        self._shared.reporter.say(kind, text, worker.name if worker else None)

    def _work(self, worker: Worker) -> None:
        while taken := self._take(worker):
            job, checks, tried = taken
            try:
                failure = self._try(worker, job, checks, tried.key)
                if failure and failure.is_command:
                    tried.crash = failure
                elif failure:
                    self._block(worker, tried.key, failure)
            finally:
                with self._turn:
                    tried.is_over = True
                    self._schedule.under_way.remove(tried.key)
                    self._turn.notify_all()
            self._block_lone_crashes(worker)

    def _take(self, worker: Worker) -> tuple[Job, FixedChecks, _Tried] | None:
        """Wait for a job, and claim it. None once there will be no more."""
        schedule = self._schedule
        with self._turn:
            while not (self._options.is_interrupted or self.has_reached_its_limit or self._is_outage()):
                self._refresh(worker)
                if (job := schedule.next_job()) is None:
                    if not schedule.under_way:
                        return None
                    self._turn.wait()
                    continue
                tried = _Tried(schedule.take(job), job.task.ref)
                if self._claim(worker, job):
                    self._started += 1
                    self._tried += [tried] * job.needs_agent
                    schedule.under_way.add(tried.key)
                    return job, schedule.fixed_checks(), tried
        self._options.check_is_wanted()
        return None

    def _refresh(self, worker: Worker) -> None:
        """Under `_turn`, so that the schedule never goes back to an earlier commit."""
        worker.catch_up()
        self._schedule.follow(worker.read_plan(local=self._is_alone()))
        self._shared.reporter.count(self._schedule.plan.counts)

    def _is_alone(self) -> bool:
        """The run knows what its own workers hold, so git is asked only if there are other worktrees."""
        names = os.listdir(self._worktrees_folder) if self._worktrees_folder.is_dir() else []
        return self._options.local or len(names) <= len(self._shared.record.state.worktrees)

    def _claim(self, worker: Worker, job: Job) -> bool:
        try:
            worker.claim(job, local=self._is_alone())
        except PlanError as error:
            if error.code not in ("held", "nothing_ready"):
                raise
            self._report("note", f"{job.label}: passed over, as {error.message.partition(';')[0]}")
            return False
        return True

    def _try(self, worker: Worker, job: Job, checks: FixedChecks, key: Task) -> Failure | None:
        """Returns the last attempt's failure."""
        failure, most = None, 1 + self._options.retries * job.needs_agent
        for number in range(1, most + 1):
            if failure:
                with self._turn:
                    self._options.check_is_wanted()
                    self._refresh(worker)
                    if not ((again := self._schedule.job_for(key)) and self._claim(worker, again)):
                        return None
                    job, checks = again, self._schedule.fixed_checks()
            self._report("started", job.label + f" (attempt {number})" * (number > 1), worker)
            try:
                done = worker.attempt(job, checks, failure, number)
            except Failure as failed:
                failure = failed
                self._report(
                    "failed", f"{job.label}: {'the agent blocked it: ' * failed.is_final}{failed.reason}", worker
                )
                if failed.is_final:
                    break
            else:
                self._result.done += done
                self._report("done", job.label, worker)
                return None
        return failure

    def _block(self, worker: Worker, key: Task, failure: Failure) -> None:
        with self._shared.joining:
            with self._turn:
                self._refresh(worker)
                job = self._schedule.job_for(key)
            if job:
                where = f"; the work is on branch {failure.branch}" if failure.branch and not failure.is_final else ""
                refusal = worker.block(job, failure.reason + where)
                self._result.blocked.append(job.task.ref)
                self._report("blocked", job.label + f": only passed over, as {refusal}" * bool(refusal), worker)

    # ---- When the command itself fails, the task may not be to blame

    def _is_outage(self) -> bool:
        """In the order that the tasks were started."""
        runs = groupby(self._tried, key=lambda tried: bool(tried.crash))
        return any(is_crash and len(list(run)) >= _OUTAGE for is_crash, run in runs)

    def _block_lone_crashes(self, worker: Worker) -> None:
        """Those after which the command has worked again, and that can no longer be part of an outage."""
        with self._turn:
            runs = [list(run) for _, run in groupby(self._tried, key=lambda one: one.is_over and not one.crash)]
            closed = [run for run in runs[:-1] if len(run) < _OUTAGE and all(one.crash for one in run)]
            due = self._due([tried for run in closed for tried in run])
        for key, failure in due:
            self._block(worker, key, failure)

    def _due(self, candidates: Sequence[_Tried]) -> list[tuple[Task, Failure]]:
        due = [(tried.key, tried.crash) for tried in candidates if tried.crash and not tried.is_blocked]
        for tried in candidates:
            tried.is_blocked = bool(tried.crash)
        return due

    def _settle_crashes(self, worker: Worker) -> None:
        crashes = [tried for tried in self._tried if tried.crash and not tried.is_blocked]
        if crashes and (self._is_outage() or all(tried.crash for tried in self._tried)):
            assert crashes[-1].crash
            refs, last = listing(tried.ref for tried in crashes), crashes[-1].crash
            were = "was" if len(crashes) == 1 else "were"
            message = f"an outage: the command failed for {plural(len(crashes), 'task')}, so {refs} {were} given back"
            raise Stop("outage", f"{message}. On the last try, {last.reason}\n{last.output[-1000:]}".rstrip())
        for key, failure in self._due(crashes):
            self._block(worker, key, failure)
