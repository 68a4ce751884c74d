"""Set statuses and tags, and add log entries. Statuses and entries are queued, as they come in great numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from planctl.editors.session import PlanSession
from planctl.intent.dialect_syntax import flags_of, status_change
from planctl.intent.places import as_read
from planctl.model.errors import PlanError, located
from planctl.model.plan.claimant import check_holder, claim_elsewhere
from planctl.model.plan.fields import refreshed
from planctl.model.plan.plan import dialect_of, keeps_a_log
from planctl.model.plan.progress import blocked_because
from planctl.model.plan.select import status_named
from planctl.model.plan.task import Task, describe
from planctl.model.plan.task_text import tags_of
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import harmless, readable, words
from planctl.proof import plan_effects
from planctl.proof.effect import together
from planctl.writers import style
from planctl.writers.plan import fields, progress_log, task_lines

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


def set_status(session: PlanSession, task: str | Task, status: Status | str) -> bool:
    _flush_for(session, [task])
    changes = _batch(session).changes([session.task(task)], _settable(status))
    _batch(session).add(_Call(changes, []))
    return bool(changes)


def mark(
    session: PlanSession,
    selectors: Iterable[str | Task],
    status: Status | str,
    note: str | None,
    owner: str | None,
    force: bool = False,
    verdicts: Mapping[Task, str] | None = None,
) -> tuple[Task, ...]:
    """`verdicts` are what the log says of a task's checks."""
    status, found = _settable(status), select(session, selectors)
    plan, batch = session.plan, _batch(session)
    if owner is not None and not force:
        check_owner(session, found, owner)
    suffix = note_suffix(note)
    changes = batch.changes(found, status)
    if suffix and status in (Status.BLOCKED, Status.SKIPPED):  # the reason may come after the status
        changes = {t: status for t in found if t in changes or batch.is_new_reason(t, status, note or "")}
    # A note asks for a log: without one it would be lost.
    needs_log = suffix and not (status is Status.BLOCKED and dialect_of(plan).reason_detail)
    logged = changes if needs_log or keeps_a_log(plan) or batch.has_entries else {}
    ends = {task: f" ({verdict})" for task, verdict in (verdicts or {}).items() if verdict}
    texts = [f"{_VERBS[status]} {as_logged(task)}{_by(owner)}{suffix}{ends.get(task, '')}" for task in logged]
    if suffix and (unchanged := next((task for task in found if task not in changes), None)):
        session.warn("note-unused", "the status is the same, so the note was not logged", unchanged.line)
    batch.add(_Call(changes, [progress_log.dated(session.now(), text) for text in texts], bool(changes), note))
    session.owners.update(filter(None, [owner]))
    return tuple(changes)


def log(session: PlanSession, text: str) -> None:
    with located(session.plan.path):
        _batch(session).add(_Call({}, [progress_log.dated(session.now(), text)]))


def as_logged(task: Task) -> str:
    return readable(describe(task, " - "))


def note_suffix(note: str | None) -> str:
    """How a log entry ends."""
    return f" ({style.checked(note, 'note').strip()})" if note and note.strip() else ""


def _by(owner: str | None) -> str:
    """Round brackets in a name would be read as the note."""
    name = harmless(words(owner or "")).replace("(", "[").replace(")", "]")
    return name and f" by {name}"


def select(session: PlanSession, selectors: Iterable[str | Task]) -> tuple[Task, ...]:
    """As `Plan.select`, and what is queued stays so if it can."""
    wanted = list(selectors)
    _flush_for(session, wanted)
    return session.plan.select(*map(session.follow, wanted))


def check_owner(session: PlanSession, tasks: Iterable[str | Task], owner: str) -> None:
    with located(session.plan.path):
        for task in tasks:
            check_holder(session.plan, session.task(task), owner.strip())
    session.owners.add(owner)


def set_tags(session: PlanSession, task: Task, tags: Mapping[str, str | None], status: Status | None = None) -> Task:
    """None removes a tag. The status, if given, is set in the same change."""
    if tags.get("claimed") and dialect_of(session.plan).has_status_tag:  # the claim says that it is in progress
        tags = {**tags, "status": None} if task.tags.get("status", "").lower() in TAGGED_STATUSES else tags
    elif status and any(status_change(task, status, None)):
        set_status(session, task, status)
        session.flush()
        task = session.task(task)
    status = None if status is task.status else status
    splices = [
        *task_lines.set_tags(task, tags),  # first, as a heading's new status goes to the same place, after them
        *([task_lines.set_status(task, status, is_claim=bool(tags.get("claimed")))] if status else []),
    ]
    if splices:
        old = task.tags if task.node.form else tags_of(task.node.paragraph.children)
        written = as_read({**old, **tags})
        read = flags_of(dialect_of(session.plan), task.title) | written
        session.apply(splices, plan_effects.task_changed(task, status=status, tags=read))
    session.check_is_editable()
    return session.task(task)


def _flush_for(session: PlanSession, selectors: Iterable[str | Task]) -> None:
    """Queued entries move lines, and nothing else about a task."""
    by_line = any(isinstance(task, str) and task.strip().startswith("line:") for task in selectors)
    if by_line and isinstance(session.queue, _StatusBatch) and session.queue.has_entries:
        session.flush()


def _batch(session: PlanSession) -> _StatusBatch:
    if not isinstance(session.queue, _StatusBatch):
        session.flush()
        session.queue = _StatusBatch(session)
    return session.queue


class _StatusBatch:
    def __init__(self, session: PlanSession) -> None:
        self._session = session
        self._calls: list[_Call] = []
        self._statuses: dict[Task, Status] = {}
        self.has_entries = False

    def changes(self, tasks: Iterable[Task], status: Status) -> dict[Task, Status]:
        """Those of the tasks that would have another status once the batch is written. Warns of claims elsewhere."""
        changes = {task: status for task in tasks if self._statuses.get(task, task.status) is not status}
        with located(self._session.plan.path):
            if changes:
                dialect_of(self._session.plan).check_can_say(status)
        for task in changes if status is not Status.PENDING else ():
            if taken := claim_elsewhere(self._session.plan, task):
                self._session.warn("sibling", str(taken), task.line)
        return changes

    def is_new_reason(self, task: Task, status: Status, note: str) -> bool:
        plan = self._session.plan
        if any(task in call.statuses and call.note == note for call in self._calls):
            return False
        if status is Status.BLOCKED and dialect_of(plan).reason_detail:
            return blocked_because(plan, task) != words(note)
        start, end = words(f"{_VERBS[status]} {as_logged(task)}"), words(note_suffix(note))
        entry = re.compile(rf"{re.escape(start)}(?: by [^(]+)? {re.escape(end)}")
        return not any(entry.fullmatch(words(old.text)) for old in plan.log)

    def add(self, call: _Call) -> None:
        self._session.check_is_editable()
        self._calls.append(call)
        self._statuses |= call.statuses
        self.has_entries |= bool(call.entries)
        # A log that is new, or that something unclosed may swallow, is tried at once: the call at fault should raise.
        if call.entries and not progress_log.is_sound(self._session.plan):
            self._session.flush()

    def write(self) -> None:
        """Keep every call that can be proved, and raise for the first that cannot."""
        try:
            _write(self._session, self._calls)
        except PlanError:
            refusals = []
            for call in self._calls:
                statuses = {self._session.task(task): status for task, status in call.statuses.items()}
                try:
                    _write(self._session, [call._replace(statuses=statuses)])
                except PlanError as error:
                    refusals.append(error)
            if refusals:
                raise refusals[0] from None


def _write(session: PlanSession, calls: list[_Call]) -> None:
    plan, unclear = session.plan, []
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
        dates = refreshed(plan.fields, session.now())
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
    if splices:
        with session.all_or_nothing():
            for message, line in unclear:
                session.warn("unclear-date", message, line)
            session.apply(splices, together(effects))


def _settable(name: Status | str) -> Status:
    status = status_named(name)
    if status is Status.UNKNOWN:
        raise PlanError("bad_value", "a task cannot be set to unknown")
    return status
