"""The frequent edits of a plan: markers and log entries. They queue, so a batch is parsed and proved once."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from planctl.editors.tracking import TrackingEditor
from planctl.model.errors import PlanError, located
from planctl.model.plan.claims import blocked_because
from planctl.model.plan.fields import refreshed
from planctl.model.plan.plan import Plan, dialect_of, keeps_a_log
from planctl.model.plan.select import status_named
from planctl.model.plan.task import Task, describe
from planctl.model.status import Status
from planctl.model.text import readable, words
from planctl.proof import plan_effects
from planctl.proof.effect import together
from planctl.writers import style
from planctl.writers.plan import fields, progress_log, task_lines
from planctl.writers.plan.dialect_syntax import status_change

_VERBS = {
    Status.COMPLETED: "Completed",
    Status.IN_PROGRESS: "Started",
    Status.BLOCKED: "Blocked",
    Status.SKIPPED: "Skipped",
    Status.PENDING: "Reopened",
}


class _Call(NamedTuple):
    """What one call asks for."""

    statuses: dict[Task, Status]
    entries: list[str]
    refreshes_updated: bool = False
    note: str | None = None


class MarkingEditor(TrackingEditor):
    def __init__(self, text: str | Plan, *, now: datetime | None = None, dialect: str | None = None) -> None:
        super().__init__(text, now=now, dialect=dialect)
        self._queue: list[_Call] = []
        self._queued_statuses: dict[Task, Status] = {}
        self._has_written_log = False
        self._completed: list[tuple[int, int]] = []  # each task's position, and the history's length then

    def set_status(self, task: str | Task, status: Status | str) -> bool:
        """Change the marker alone. Returns whether the status was another."""
        plan = self._version_for([task])
        changes = self._changes([plan.task(self._followed(task))], _settable(status))
        self._enqueue(_Call(changes, []))
        return bool(changes)

    def mark(
        self,
        tasks: Iterable[str | Task] | str | Task,
        status: Status | str,
        *,
        note: str | None = None,
        owner: str | None = None,
    ) -> tuple[Task, ...]:
        """Do what `planctl done` does: set markers, log each change if there is a log, and refresh `Updated`.

        All of the tasks are marked, or none. Returns those that changed, as they were.
        With `owner`, a task that somebody else holds is refused.
        """
        status, selectors = _settable(status), [tasks] if isinstance(tasks, str | Task) else list(tasks)
        plan = self._version_for(selectors)
        found = plan.select(*map(self._followed, selectors))
        if owner is not None:
            self.check_owner(found, owner)
        suffix = f" ({style.checked(note, 'note').strip()})" if note and note.strip() else ""
        changes = self._changes(found, status)
        if suffix and status in (Status.BLOCKED, Status.SKIPPED):  # the reason may come after the status
            changes = {t: status for t in found if t in changes or self._is_new_reason(t, status, note or "")}
        # A note asks for a log: without one it would be lost.
        needs_log = suffix and not (status is Status.BLOCKED and dialect_of(plan).reason_detail)
        logged = changes if needs_log or keeps_a_log(plan) or any(call.entries for call in self._queue) else {}
        texts = [f"{_VERBS[status]} {readable(describe(task, ' - '))}{suffix}" for task in logged]
        if suffix and (unchanged := next((task for task in found if task not in changes), None)):
            self._warn("note-unused", "the status is the same, so the note was not logged", unchanged.line)
        self._enqueue(_Call(changes, [progress_log.dated(self._now(), text) for text in texts], bool(changes), note))
        return tuple(changes)

    def _is_new_reason(self, task: Task, status: Status, note: str) -> bool:
        plan = self._document
        if any(task in call.statuses and call.note == note for call in self._queue):
            return False
        if status is Status.BLOCKED and dialect_of(plan).reason_detail:
            return blocked_because(plan, task) != words(note)
        entry = words(f"{_VERBS[status]} {readable(describe(task, ' - '))} ({note.strip()})")
        return all(words(old.text) != entry for old in plan.log)

    def check_owner(self, tasks: Iterable[str | Task], owner: str) -> None:
        """Raise `held` if somebody else now holds one of the tasks, here or in another worktree."""
        from planctl.editors.claim import check_holder

        with located(self._document.path):
            for task in tasks:
                check_holder(self._document, self._document.task(self._followed(task)), owner.strip())

    def log(self, text: str) -> None:
        """Add a dated entry to the Progress Log, creating the section if needed."""
        with located(self._document.path):
            self._enqueue(_Call({}, [progress_log.dated(self._now(), text)]))

    def _version_for(self, tasks: list[str | Task]) -> Plan:
        # Queued entries move lines, and nothing else about a task.
        by_line = any(isinstance(task, str) and task.strip().startswith("line:") for task in tasks)
        return self.plan if by_line and any(call.entries for call in self._queue) else self._document

    def _changes(self, tasks: Iterable[Task], status: Status) -> dict[Task, Status]:
        changes = {task: status for task in tasks if self._queued_statuses.get(task, task.status) is not status}
        with located(self._document.path):
            if changes:
                dialect_of(self._document).marker(status)  # refuses one that the family cannot say
        return changes

    def _enqueue(self, call: _Call) -> None:
        self._check_is_editable()
        self._queue.append(call)
        self._queued_statuses |= call.statuses
        # A log that is new, or that something unclosed may swallow, is tried at once: the call at fault should raise.
        if call.entries and not self._has_written_log and not progress_log.is_sound(self._document):
            self._current()

    def _current(self) -> Plan:
        calls, self._queue, self._queued_statuses = self._queue, [], {}
        try:
            self._carry_out(calls)
        except PlanError:
            self._carry_out_each(calls)
        return self._document

    def _carry_out_each(self, calls: list[_Call]) -> None:
        """Keep every call that can be proved, and raise for the first that cannot."""
        refusals = []
        for call in calls:
            statuses = {self._document.task(self._followed(task)): status for task, status in call.statuses.items()}
            try:
                self._carry_out([call._replace(statuses=statuses)])
            except PlanError as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]

    def _carry_out(self, calls: list[_Call]) -> None:
        plan, unclear = self._document, []
        statuses = {task: status for call in calls for task, status in call.statuses.items()}
        notes = {task: call.note for call in calls for task in call.statuses}
        entries = [entry for call in calls for entry in call.entries]
        statuses = {task: status for task, status in statuses.items() if status is not task.status or notes[task]}
        splices, effects = [], []
        for task, status in statuses.items():
            change = status_change(task, status, notes[task])
            splices += task_lines.change_status(plan.text, task, status, change)
            effects.append(plan_effects.status_set(plan.text, task, status, change))
        if any(call.refreshes_updated for call in calls):
            dates = refreshed(plan.fields, self._now())
            values = [(field, value) for field, value in dates if value]
            splices += [fields.set_value(plan.text, field, value) for field, value in values]
            effects.append(plan_effects.fields_set(plan, values))
            unclear = [(f'"{f.value}" is no clear date, so it was left as it is', f.line) for f, v in dates if not v]
        if entries:
            newest_first = progress_log.is_newest_first(plan)
            splices.append(progress_log.add_entries(plan, entries, on_top=bool(newest_first)))
            effects.append(plan_effects.logged(plan, entries, on_top=bool(newest_first)))
            if newest_first is None:
                message = "these dates may be day-first or month-first, so the entry goes last; use YYYY-MM-DD"
                unclear.append((message, plan.log[0].line))
        if not splices:
            return
        since = len(self._history)
        with self._all_or_nothing():
            for message, line in unclear:
                self._warn("unclear-date", message, line)
            self._apply(splices, together(effects))
        self._has_written_log |= bool(entries)
        self._completed += [(task.node.start, since) for task, new in statuses.items() if new is Status.COMPLETED]


def select_queued(editor: MarkingEditor, selectors: Iterable[str | Task]) -> tuple[Task, ...]:
    """As `Plan.select`, but marks that are queued stay so."""
    wanted = list(selectors)
    return editor._version_for(wanted).select(*map(editor._followed, wanted))


def _settable(name: Status | str) -> Status:
    status = status_named(name)
    if status is Status.UNKNOWN:
        raise PlanError("bad_value", "a task cannot be set to unknown")
    return status
