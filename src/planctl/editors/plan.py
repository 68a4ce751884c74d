"""PlanEditor: the public facade over an edit session and the functions that edit a plan."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from planctl.dialects import dialect_named
from planctl.editors import status as statuses
from planctl.editors.add import queue_task
from planctl.editors.claim import claim, release
from planctl.editors.edit import edit_task
from planctl.editors.move import MoveResult, move_tasks
from planctl.editors.phases import add_phase, move_phase, rename_phase
from planctl.editors.place import Where
from planctl.editors.remove import remove_phase, remove_tasks
from planctl.editors.renumber import renumber_tasks
from planctl.editors.sections import remove_field, set_field, sync_fields, write_section
from planctl.editors.session import Editor, PlanSession
from planctl.editors.strict_checks import doubts_of
from planctl.model.dependencies.graph import Graph
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.checks import check_details
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, origin_of, tasks_under
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task
from planctl.model.plan.task_info import TaskInfo
from planctl.model.status import Status
from planctl.model.text import several
from planctl.parsers.plan import parse_as, parse_plan


class PlanEditor(Editor[PlanSession]):
    """Edits a plan's text. An edit that raises leaves the editor as it was.

    A task is selected by id, ref, exact title or `line:N`, or by a Task from any version of this plan.
    """

    def __init__(self, text: str | Plan, *, now: datetime | None = None, dialect: str | None = None) -> None:
        if isinstance(text, Plan) and dialect not in (None, text.dialect):
            text = parse_plan(text.text, origin_of(text)._replace(dialect=dialect_named(dialect or "")))
        self._session = PlanSession(parse_as(text, dialect) if isinstance(text, str) else text, now)

    @property
    def plan(self) -> Plan:
        """The plan with every edit so far."""
        return self._session.flush()

    @property
    def doubts(self) -> tuple[Diagnostic, ...]:
        """The warnings for which a strict write is refused. They are about all the edits together."""
        self._session.flush()
        return doubts_of(self._session)

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What reading the plan gives, then what the edits did. Lines are those of the edited text."""
        return tuple(dict.fromkeys((*super().warnings, *self.doubts, *self._session.siblings.warnings)))

    def task(self, selector: str | Task) -> Task:
        """The task as it is after every edit so far."""
        self._session.flush()
        return self._session.task(selector)

    def phase(self, selector: str | int | Phase) -> Phase:
        """The phase as it is after every edit so far."""
        self._session.flush()
        return self._session.phase(selector)

    def set_status(self, task: str | Task, status: Status | str) -> bool:
        """Change the marker alone. Returns whether the status was another."""
        return statuses.set_status(self._session, task, status)

    def mark(
        self,
        tasks: Iterable[str | Task] | str | Task,
        status: Status | str,
        *,
        note: str | None = None,
        owner: str | None = None,
        force: bool = False,
    ) -> tuple[Task, ...]:
        """Do what `planctl done` does: set markers, log each change if there is a log, and refresh `Updated`.

        All of the tasks are marked, or none. Returns those that changed, as they were.
        The log names `owner`; and without `force`, a task that somebody else holds is refused.
        """
        return statuses.mark(self._session, _several(tasks), status, note, owner, force)

    def check_owner(self, tasks: Iterable[str | Task], owner: str) -> None:
        """Raise `held` if somebody else now holds one of the tasks, here or in another worktree."""
        statuses.check_owner(self._session, tasks, owner)

    def log(self, text: str) -> None:
        """Add a dated entry to the Progress Log, creating the section if needed."""
        statuses.log(self._session, text)

    def claim(
        self,
        owner: str,
        task: str | Task | None = None,
        *,
        phase: str | int | None = None,
        tag: Iterable[str] | str | None = None,
        not_tag: Iterable[str] | str = (),
        by: str | None = None,
        optional: bool = False,
        force: bool = False,
        steal_after: timedelta | None = None,
        resume: bool = False,
    ) -> Task:
        """Start the first ready task (or `task`) for `owner`. A task and its subtasks have one owner.

        Another owner's task is taken only with `force`, or if their claim is at least `steal_after` old.
        With `resume`, the task that this owner is already working on in this worktree is returned, if there is one;
        or its next subtask, if it has been split.
        """
        with self._session.all_or_nothing() as session:
            return claim(session, owner, task, phase, tag, not_tag, by, optional, force, steal_after, resume)

    def release(self, task: str | Task, *, owner: str | None = None, force: bool = False) -> Task:
        """Give a task back: drop its claim, and reopen it if it is in progress. `owner` must be its holder."""
        with self._session.all_or_nothing() as session:
            return release(session, task, owner, force)

    def add_task(
        self,
        title: str,
        *,
        phase: str | int | Phase | None = None,
        after: str | Task | None = None,
        before: str | Task | None = None,
        parent: str | Task | None = None,
        depends: Iterable[str] | str = (),
        tags: Mapping[str, str] | None = None,
        details: Iterable[str] | str = (),
        verify: Iterable[str] | str = (),
    ) -> Task:
        """Add a pending task with the next free id, in its neighbours' style; by default in the last phase."""
        with self._session.all_or_nothing() as session:
            details = [*several(details), *check_details(verify)]
            return queue_task(session, title, Where(phase, after, before, parent), depends, tags, details).settle()

    def edit_task(
        self,
        task: str | Task,
        *,
        title: str | None = None,
        tags: Mapping[str, str] | None = None,
        untag: Iterable[str] | str = (),
        details: Iterable[str] | str = (),
        depends: Iterable[str] | str = (),
        undepend: Iterable[str] | str = (),
        set_details: Mapping[str, str] | None = None,
        remove_details: Iterable[str | int] | str | int = (),
        force: bool = False,
        note: str | None = None,
        verify: Iterable[str] | str = (),
    ) -> Task:
        """Reword a task, and change its tags, details and dependencies. Changing its owner needs `force`.

        A detail is named by its label, or by its number from 1. An unknown dependency or a cycle is refused.
        Only an edit with a `note` is logged. The commands in `verify` take the place of its checks.
        """
        with self._session.all_or_nothing() as session:
            return edit_task(
                session,
                task,
                title,
                tags,
                untag,
                details,
                depends,
                undepend,
                set_details,
                remove_details,
                force,
                note,
                verify,
            )

    def remove_task(self, task: str | Task, *, force: bool = False, note: str | None = None) -> Task:
        """Remove a task with its details and subtasks. If others depend on any of them, that needs `force`.

        Only a removal with a `note` is logged.
        """
        with self._session.all_or_nothing() as session:
            return remove_tasks(session, [session.task(task)], force, note, is_logged=False)[0]

    def remove_tasks(
        self,
        tasks: Iterable[str | Task] | str | Task,
        *,
        force: bool = False,
        note: str | None = None,
        log: bool = True,
    ) -> tuple[Task, ...]:
        """Do what `planctl remove` does: remove all the tasks or none, and log each if there is a log or a `note`."""
        with self._session.all_or_nothing() as session:
            return remove_tasks(session, statuses.select(session, _several(tasks)), force, note, log)

    def move(
        self,
        tasks: Iterable[str | Task] | str | Task,
        *,
        before: str | Task | None = None,
        after: str | Task | None = None,
        phase: str | int | Phase | None = None,
        parent: str | Task | None = None,
        renumber: bool = False,
    ) -> MoveResult:
        """Move tasks, with their details and subtasks. `renumber` then numbers the phases touched."""

        with self._session.all_or_nothing() as session:
            return move_tasks(session, _several(tasks), Where(phase, after, before, parent), renumber)

    def renumber(self, *, phase: str | int | Phase | None = None, phases: bool = False) -> dict[str, str]:
        """Number tasks by position, and with `phases` the phases too. Returns each new id, by the old one."""
        if phases and phase is not None:
            raise PlanError("usage", "`phases` numbers the whole plan, so it cannot be used with `phase`")
        with self._session.all_or_nothing() as session:
            plan = session.plan
            scope = plan.tasks if phase is None else tasks_under(plan, session.phase(phase).section.node)
            return renumber_tasks(session, set(scope), phases)

    def add_phase(
        self, title: str, *, before: str | int | Phase | None = None, after: str | int | Phase | None = None
    ) -> Phase:
        """Add a phase, by default after the last. It takes the next number, unless `title` starts `Phase N:`."""
        with self._session.all_or_nothing() as session:
            return add_phase(session, title, before, after)

    def rename_phase(self, phase: str | int | Phase, title: str) -> Phase:
        """Give a phase another title. Its number and tags stay."""
        with self._session.all_or_nothing() as session:
            return rename_phase(session, session.phase(phase), title)

    def move_phase(
        self,
        phase: str | int | Phase,
        *,
        before: str | int | Phase | None = None,
        after: str | int | Phase | None = None,
    ) -> Phase:
        """Move a phase, with all that is in it. Its number stays."""
        with self._session.all_or_nothing() as session:
            return move_phase(session, session.phase(phase), before, after)

    def remove_phase(self, phase: str | int | Phase, *, force: bool = False, note: str | None = None) -> Phase:
        """Remove a phase with all that is in it. If a task is open, or others depend on it, that needs `force`."""
        with self._session.all_or_nothing() as session:
            return remove_phase(session, session.phase(phase), force, note)

    def set_section(self, heading: str, text: str, *, create: bool = False) -> Section:
        """Replace a section's body, subsections included. The text is Markdown, but may not leave the section."""
        with self._session.all_or_nothing() as session:
            return write_section(session, heading, text, create, append=False)

    def append_section(self, heading: str, text: str, *, create: bool = False) -> Section:
        """Add Markdown at a section's end. With `create`, a missing section is added to the plan."""
        with self._session.all_or_nothing() as session:
            return write_section(session, heading, text, create, append=True)

    def set_field(self, key: str, value: str) -> None:
        """Set a field or front-matter value, or add it. `a.b` reaches into a front-matter mapping."""
        with self._session.all_or_nothing() as session:
            set_field(session, key, value)

    def remove_field(self, key: str) -> None:
        """Remove a field, or a front-matter key with all that it holds."""
        with self._session.all_or_nothing() as session:
            remove_field(session, key)

    def apply(self, steps: Iterable[Mapping[str, object]]) -> list[dict[str, Any]]:
        """Do what `planctl apply` does: all of the steps, or none. Returns each one's result, as JSON."""
        from planctl.operations.steps import apply_to

        with self._session.all_or_nothing():
            return apply_to(self, list(steps))

    def show(self, task: str | Task) -> TaskInfo:
        """As `Plan.show`, after every edit so far."""
        return self.plan.show(self.task(task))

    def graph(self, *, optional: bool = False) -> Graph:
        """As `Plan.graph`, after every edit so far."""
        return self.plan.graph(optional=optional)

    def sync_fields(self) -> dict[str, str]:
        """Set `Current Phase` and `Status` from the tasks, where the plan has them. Returns the new values."""
        with self._session.all_or_nothing() as session:
            return sync_fields(session)


def _several(tasks: Iterable[str | Task] | str | Task) -> list[str | Task]:
    return [tasks] if isinstance(tasks, str | Task) else list(tasks)
