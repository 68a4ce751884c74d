"""Following a task through edits, so that a Task from before one selects itself or nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from weakref import WeakKeyDictionary

from planctl.dialects import dialect_named
from planctl.editors.base import Editor
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, dialect_of, origin_of, task_index
from planctl.model.plan.task import Task, surroundings
from planctl.model.plan.worktree_claims import Siblings
from planctl.parsers.plan import parse_as, parse_plan, reparse
from planctl.proof import plan_effects
from planctl.proof.effect import Effect, together
from planctl.writers.splice import Shifts, Splice


class TrackingEditor(Editor[Plan]):
    def __init__(self, text: str | Plan, *, now: datetime | None = None, dialect: str | None = None) -> None:
        if isinstance(text, Plan) and dialect not in (None, text.dialect):
            text = parse_plan(text.text, origin_of(text)._replace(dialect=dialect_named(dialect or "")))
        super().__init__(parse_as(text, dialect) if isinstance(text, str) else text, now)
        # For each version that is still in use: how long the history was when it was last the current one.
        self._versions: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        # For a change that cut text out and put it elsewhere: where each of its tasks and headings went.
        self._relocations: dict[Shifts, Mapping[int, int]] = {}

    @property
    def plan(self) -> Plan:
        """The plan with every edit so far."""
        return self._current()

    @property
    def _siblings(self) -> Siblings:
        return origin_of(self._document).siblings

    def _parse(self, text: str) -> Plan:
        for part in (task_index(self._document), *self._document.sections):
            self._versions[part] = len(self._history)
        return reparse(self._document, text)

    def _apply(
        self, splices: Iterable[Splice], effect: Effect, check: Callable[[Plan], object] = lambda new: None
    ) -> Plan:
        """Returns the plan as the splices left it, before what it says of its phases was made true again."""
        old = self._document
        if not dialect_of(old).has_summaries:
            return super()._apply(splices, effect, check)
        with self._all_or_nothing():
            new = super()._apply(splices, effect, check)
            self._keep_true(old)
        return new

    def _apply_relocating(
        self, splices: list[Splice], effect: Effect, relocations: Callable[[Plan], Mapping[int, int]]
    ) -> None:
        """For a change that rewrites the start of a task or heading, and does not remove it."""
        since = len(self._history)
        new = self._apply(splices, effect)
        if len(self._history) > since:
            self._relocations[self._history[since]] = relocations(new)

    def _keep_true(self, before: Plan) -> None:
        from planctl.model.plan.phase_summaries import outdated
        from planctl.writers.plan.phase_summaries import set_summary

        stale = outdated(before, self._document)
        splices = [set_summary(dialect_of(before), summary) for summary in stale]
        super()._apply(splices, together(map(plan_effects.summary_set, stale)))

    def task(self, selector: str | Task) -> Task:
        """The task as it is after every edit so far."""
        return self.plan.task(self._followed(selector))

    def _followed(self, selector: str | Task) -> str | Task:
        if not isinstance(selector, Task) or surroundings(selector) is task_index(self._document):
            return selector
        since = self._versions.get(surroundings(selector))
        if since is None:
            return selector
        if found := self._task_at(selector.node.start, self._history[since:]):
            return found
        raise PlanError("no_match", f'"{selector}" was removed by an earlier edit', self._document.path)

    def phase(self, selector: str | int | Phase) -> Phase:
        """The phase as it is after every edit so far."""
        return self.plan.phase(self._followed_phase(selector))

    def _followed_phase(self, selector: str | int | Phase) -> str | int:
        if not isinstance(selector, Phase):
            return selector
        old, sections = selector.section, self._document.sections
        if old not in sections and old not in self._versions:
            return selector.title
        position = (
            old.node.start if old in sections else self._moved(old.node.start, self._history[self._versions[old] :])
        )
        if found := next((section for section in sections if section.node.start == position), None):
            return f"line:{found.line}"
        raise PlanError("no_match", f'"{selector.title}" was removed by an earlier edit', self._document.path)

    def _moved(self, position: int, since: list[Shifts]) -> int:
        """-1 if what started there is gone."""
        for shifts in since:
            if position in self._relocations.get(shifts, ()):
                position = self._relocations[shifts][position]
            elif shifts.deletes(position):
                return -1
            else:
                position = shifts.moved(position)
        return position

    def _task_at(self, position: int, since: list[Shifts]) -> Task | None:
        """The task that started at `position` before these changes."""
        position = self._moved(position, since)
        for tasks in (self._document.tasks, self._document.criteria):
            at = bisect_left(tasks, position, key=lambda task: task.node.start)
            if at < len(tasks) and tasks[at].node.start == position:
                return tasks[at]
        return None


def has_new_statuses(editor: TrackingEditor) -> bool:
    return [task.status for task in editor.plan.tasks] != [task.status for task in editor._original.tasks]


def kept_true(sources: Iterable[Plan], merged: Plan) -> Plan:
    editor = TrackingEditor(merged)
    for source in sources:
        editor._keep_true(source)
    return editor.plan


def phase_now(editor: TrackingEditor, phase: Phase) -> Phase:
    """Queued edits change no phase's number, and are left queued."""
    return editor._document.phase(editor._followed_phase(phase))
