"""An edit session: it applies splices, proves them, and follows tasks from one version of a document to the next.

Every edit is a function of a session. Reading a session never changes it: queued edits wait for `flush`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar
from weakref import WeakKeyDictionary

from planctl.editors.diff import unified_diff
from planctl.intent.phase_checkboxes import has_no_heading
from planctl.intent.splice import Shifts, Splice, apply
from planctl.model.document import Diagnostic, Document, in_text
from planctl.model.errors import PlanError, located
from planctl.model.plan.phase import Phase
from planctl.model.plan.phase_summaries import outdated
from planctl.model.plan.plan import Plan, dialect_of, lacks_checkboxes, origin_of, task_index
from planctl.model.plan.section import is_phase
from planctl.model.plan.task import Task, surroundings
from planctl.model.plan.worktree_claims import Siblings
from planctl.model.status import Status
from planctl.model.text import count_line_ends, start_of_line
from planctl.parsers.plan import reparse
from planctl.proof import plan_effects
from planctl.proof.check import prove
from planctl.proof.effect import Effect, together
from planctl.storage import clock
from planctl.writers.plan.phase_summaries import set_summary

_Document = TypeVar("_Document", bound=Document)
_Session = TypeVar("_Session", bound="EditSession[Any]")
# The declared values that say nothing of ids, titles or dependencies; and the nodes that hold none.
_STATUS_VALUES = {"status", "checkbox", "depth", "section", "paragraph"}
_RECORDS = {"log_entry", "field", "front_matter", "phase_status"}


class Batch(Protocol):
    """Edits of one kind that are queued, so that the document is parsed and proved once for all of them."""

    def write(self) -> None: ...


class Change(NamedTuple):
    """One proved change. Positions are those before it."""

    shifts: Shifts
    reshapes: bool = False  # it does more than set statuses, log, or set fields
    completed: Iterable[int] = ()  # the tasks that it ticked
    removable: Container[int] = ()  # the criteria that it may delete without a doubt
    relocated: Mapping[int, int] = MappingProxyType({})  # where each task or heading went, if its start was rewritten


class EditSession(ABC, Generic[_Document]):
    def __init__(self, document: _Document, now: datetime | None = None) -> None:
        self.original = document
        self.document = document
        self.fixed_now = now
        self.changes: list[Change] = []
        self.queue: Batch | None = None
        self._warnings: list[tuple[Diagnostic, int, int]] = []  # with its position, and how many changes came before

    @abstractmethod
    def _parse(self, text: str, effect: Effect) -> _Document: ...

    @property
    def text(self) -> str:
        return self.document.text

    def now(self) -> datetime:
        return clock.local_time(self.fixed_now)

    def flush(self) -> _Document:
        """Write the queued edits, and return the document with them."""
        batch, self.queue = self.queue, None
        if batch:
            batch.write()
        return self.document

    @contextmanager
    def all_or_nothing(self) -> Iterator[Self]:
        """Flush; and if the block raises, undo what it did."""
        before, changes, warnings = self.flush(), len(self.changes), len(self._warnings)
        try:
            with located(before.path):
                yield self
        except BaseException:
            self.document, self.queue = before, None
            del self.changes[changes:], self._warnings[warnings:]
            raise

    def check_is_editable(self) -> None:
        if line := _conflict_line(self.document):
            message = "the file has an unresolved merge conflict; resolve it before editing"
            raise PlanError("conflict_markers", message, self.document.path, line)

    def apply(
        self, splices: Iterable[Splice], effect: Effect, check: Callable[[_Document], object] = lambda new: None
    ) -> _Document:
        """Keep the splices if they are proved to have that effect, and `check` does not raise."""
        assert self.queue is None, "the splices were made for a version that lacks the queued edits"
        self.check_is_editable()
        old, splices = self.document, list(splices)
        with located(old.path):
            text = apply(old.text, splices)
            new = old if text == old.text else self._parse(text, effect)
            if _conflict_line(new):
                raise PlanError("unsafe_edit", "the text holds a merge-conflict marker; put it in a fence")
            prove(old, new, splices, effect)
            check(new)
        if new is not old:
            self.document = new
            self.changes.append(Change(Shifts(splices)))
        return new

    def warn(self, code: str, message: str, line: int) -> None:
        self._warnings.append((Diagnostic(code, message, line), start_of_line(self.text, line), len(self.changes)))

    def edit_warnings(self) -> Iterator[Diagnostic]:
        """Those given to `warn`, at the lines that their text has now."""
        for warning, position, since in self._warnings:
            for change in self.changes[since:]:
                position = change.shifts.moved(position)
            yield warning._replace(line=1 + count_line_ends(self.text, 0, position))

    def warnings(self) -> tuple[Diagnostic, ...]:
        # The edited text was never bytes, so only the original knows how the file was encoded.
        encoding = [found for found in self.original.diagnostics if found.code == "encoding"]
        return in_text([*dict.fromkeys([*encoding, *self.document.diagnostics]), *self.edit_warnings()], self.text)


class PlanSession(EditSession[Plan]):
    """A Task or Phase of an earlier version selects itself, or nothing."""

    def __init__(self, plan: Plan, now: datetime | None = None) -> None:
        super().__init__(plan, now)
        # For each version that is still in use: how many changes there were when it was last the current one.
        self._versions: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self.owners: set[str] = set()  # those that its edits were made for

    @property
    def plan(self) -> Plan:
        return self.document

    @property
    def siblings(self) -> Siblings:
        return origin_of(self.plan).siblings

    def _parse(self, text: str, effect: Effect) -> Plan:
        for part in (task_index(self.plan), *self.plan.sections):
            self._versions[part] = len(self.changes)
        # Removing the last checkbox, or adding a phase that has none yet, does not make other lines into tasks.
        is_restored = not self.plan.tasks and any(expected.is_verbatim for expected in effect.expects)
        return reparse(self.plan, text, other_forms=lacks_checkboxes(self.plan) or is_restored)

    def need_checkboxes(self, action: str) -> None:
        """Refuse if the tasks have none; unless they are headings that the dialect can also read as its phases."""
        if not lacks_checkboxes(self.plan):
            return
        self.flush()
        plan = reparse(self.plan, self.text, other_forms=False)
        phases = {section.line for section in plan.sections if is_phase(section)}
        if not dialect_of(plan).empty_phase_is_open or not phases.issuperset(task.line for task in self.plan.tasks):
            raise unsupported(self.plan.tasks[0], action)
        self.document = plan

    def apply(
        self,
        splices: Iterable[Splice],
        effect: Effect,
        check: Callable[[Plan], object] = lambda new: None,
        *,
        relocated: Callable[[Plan], Mapping[int, int]] = lambda new: {},
        removed: Task | None = None,
    ) -> Plan:
        """Also updates the phases' summaries, but returns the plan as the splices left it.

        `relocated` gives `Change.relocated` from the new plan. `removed` is the task that the caller asked to remove.
        """
        old = self.plan
        with self.all_or_nothing():
            try:
                new = super().apply(splices, effect, check)
            except PlanError as error:
                if error.code != "unsafe_edit" or not lacks_checkboxes(old):
                    raise
                message = f"{error.message}; its tasks have no checkboxes, so edit this plan by hand"
                raise PlanError("unsupported", message, old.path, error.line) from None
            if new is not old:
                met = [criterion for criterion in old.criteria if criterion.status.finished]
                removable = {task.node.start for task in (*met, removed) if task and effect.removes}
                self.changes[-1] = Change(
                    self.changes[-1].shifts, _reshapes(effect), _completed(old, effect), removable, relocated(new)
                )
                self.sync_phase_summaries(old)
        return new

    def sync_phase_summaries(self, before: Plan) -> None:
        """Update the checkboxes and status lines of the phases whose tasks have changed since `before`."""
        if dialect_of(before).has_summaries:
            stale = outdated(before, self.plan)
            splices = [set_summary(dialect_of(before), summary) for summary in stale]
            super().apply(splices, together(plan_effects.summary_set(dialect_of(before), summary) for summary in stale))

    def task(self, selector: str | Task) -> Task:
        return self.plan.task(self.follow(selector))

    def phase(self, selector: str | int | Phase) -> Phase:
        return self.plan.phase(self.follow_phase(selector))

    def follow(self, selector: str | Task) -> str | Task:
        """A selector for the current version."""
        if not isinstance(selector, Task) or surroundings(selector) is task_index(self.plan):
            return selector
        since = self._versions.get(surroundings(selector))
        if since is None:
            return selector
        if found := self.task_from(selector.node.start, since):
            return found
        raise PlanError("no_match", f'"{selector}" was removed by an earlier edit', self.plan.path)

    def follow_phase(self, selector: str | int | Phase) -> str | int:
        if not isinstance(selector, Phase):
            return selector
        if selector.number and has_no_heading(selector):
            return selector.number
        old, sections = selector.section, self.plan.sections
        if old not in sections and old not in self._versions:
            return selector.title
        position = moved(old.node.start, [] if old in sections else self.changes[self._versions[old] :])
        if found := next((section for section in sections if section.node.start == position), None):
            return f"line:{found.line}"
        raise PlanError("no_match", f'"{selector.title}" was removed by an earlier edit', self.plan.path)

    def task_from(self, position: int, since: int) -> Task | None:
        """The task that started at `position` after that many changes, as it is now."""
        return _task_at(self.plan, moved(position, self.changes[since:]))


class Editor(Generic[_Session]):
    """What the two public editors share. Their users see every edit so far, so each read flushes the session."""

    _session: _Session

    @property
    def text(self) -> str:
        """The document with every edit so far."""
        self._session.flush()
        return self._session.text

    @property
    def changed(self) -> bool:
        return bool(self.text != self._session.original.text)

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What reading the document gives, then what the edits did. Lines are those of the edited text."""
        self._session.flush()
        return self._session.warnings()

    def diff(self) -> str:
        """The edits so far, as a unified diff."""
        return unified_diff(self._session.original.path, self._session.original.text, self.text)


def session_of(editor: Editor[_Session]) -> _Session:
    """For planctl's own use; users have the editors' methods."""
    return editor._session


def apply_change(editor: Editor[Any], splices: Iterable[Splice], effect: Effect) -> None:
    """For the workflows that move text between files, and so make their own splices."""
    session = session_of(editor)
    session.flush()
    session.apply(splices, effect)


def moved(position: int, changes: Iterable[Change]) -> int:
    """Where these changes took what started there; -1 if it is gone."""
    for change in changes:
        if position in change.relocated:
            position = change.relocated[position]
        elif change.shifts.deletes(position):
            return -1
        else:
            position = change.shifts.moved(position)
    return position


def unsupported(task: Task, action: str) -> PlanError:
    """For a task with no checkbox."""
    assert task.node.form
    kind = {"bullet": "emoji bullets", "heading": "headings", "row": "table rows", "todo": "todos"}[task.node.form.name]
    message = f"planctl cannot {action} where tasks are {kind}; edit the file by hand"
    return PlanError("unsupported", message, surroundings(task).path, task.line)


def expect(reads_back: bool, what: str) -> None:
    if not reads_back:
        raise PlanError("unsafe_edit", f"edit refused, as the {what} would not read back as given")


def _reshapes(effect: Effect) -> bool:
    return bool(effect.removes) or not all(
        _RECORDS.issuperset(expected.kinds)
        or ("status" in expected.values and _STATUS_VALUES.issuperset(expected.values))
        for expected in effect.expects
    )


def _completed(old: Plan, effect: Effect) -> list[int]:
    kept = {position for position, _ in effect.drops}
    starts = (expected.within.start for expected in effect.expects if expected.values.get("status") is Status.COMPLETED)
    tasks = (_task_at(old, start) for start in starts if start in kept)
    return [task.node.start for task in tasks if task and task.status is not Status.COMPLETED]


def _task_at(plan: Plan, position: int) -> Task | None:
    for tasks in (plan.tasks, plan.criteria):
        at = bisect_left(tasks, position, key=lambda task: task.node.start)
        if at < len(tasks) and tasks[at].node.start == position:
            return tasks[at]
    return None


def _conflict_line(document: Document) -> int | None:
    return next((found.line for found in document.diagnostics if found.code == "conflict-markers"), None)
