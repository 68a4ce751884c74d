"""PlanEditor: every edit of a plan, in memory. Each is imported when it is made, as most commands only mark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from planctl.editors import strict_checks
from planctl.editors.owning import OwningEditor
from planctl.model.document import Diagnostic, in_text
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, tasks_under
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task

if TYPE_CHECKING:
    from planctl.editors.add import Additions
    from planctl.editors.move import MoveResult
    from planctl.model.dependencies.graph import Graph
    from planctl.model.plan.task_info import TaskInfo


class PlanEditor(OwningEditor):
    """Edits a plan's text. An edit that raises leaves the editor as it was.

    A task is selected by id, ref, exact title or `line:N`, or by a Task from any version of this plan.
    """

    _is_restructured = False  # by an edit that does more than mark tasks, log, or set fields
    _additions: Additions | None = None
    # By the history's length: where the criteria start that the next change may delete without a doubt.
    _free_to_go: Mapping[int, set[int]] = {}

    def _current(self) -> Plan:
        additions, self._additions = self._additions, None
        if additions:
            additions.carry_out()
        return super()._current()

    @property
    def doubts(self) -> tuple[Diagnostic, ...]:
        """The warnings for which a strict write is refused. They are about all the edits together."""
        plan = self.plan
        completed = (self._task_at(position, self._history[since:]) for position, since in self._completed)
        found = (
            *(found for found in self._placed_warnings() if found.code in strict_checks.NOTED_DOUBTS),
            *strict_checks.newly_unseen(self._original, plan),
            *strict_checks.completed_too_soon(plan, dict.fromkeys(filter(None, completed))),
            *(self._structural_doubts() if self._is_restructured else ()),
        )
        return in_text(found, plan.text)

    def _structural_doubts(self) -> Iterator[Diagnostic]:
        from planctl.editors.lost_work import lost_work

        before, after, history = self._original, self.plan, self._history

        def may_go(old: Task) -> bool:
            return any(self._moved(old.node.start, history[:at]) in free for at, free in self._free_to_go.items())

        yield from strict_checks.new_faults(before, after)
        yield from strict_checks.newly_rejected(before, after)
        yield from lost_work(before, after, lambda old: self._task_at(old.node.start, history), may_go)

    def _followed_phase(self, selector: str | int | Phase) -> str | int:
        from planctl.writers.plan.phase_checkboxes import has_no_heading

        if isinstance(selector, Phase) and selector.number and has_no_heading(selector):
            return selector.number
        return super()._followed_phase(selector)

    def _let_go(self, *named: Task) -> None:
        """Before a change that deletes text: it may take the criteria that are met by now, and those named."""
        met = [criterion for criterion in self._document.criteria if criterion.status.finished]
        self._free_to_go = {**self._free_to_go, len(self._history): {task.node.start for task in (*met, *named)}}

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What reading the plan gives, then what the edits did. Lines are those of the edited text."""
        return tuple(dict.fromkeys((*super().warnings, *self.doubts, *self._siblings.warnings)))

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
    ) -> Task:
        """Add a pending task with the next free id, in its neighbours' style; by default in the last phase."""
        from planctl.editors import add, placing

        return add.queue_task(self, title, placing.Where(phase, after, before, parent), depends, tags, details).settle()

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
    ) -> Task:
        """Reword a task, and change its tags, details and dependencies. Changing its owner needs `force`.

        A detail is named by its label, or by its number from 1. An unknown dependency or a cycle is refused.
        """
        from planctl.editors import edit

        return edit.edit_task(
            self,
            task,
            title=title,
            tags=tags,
            untag=untag,
            details=details,
            depends=depends,
            undepend=undepend,
            set_details=set_details,
            remove_details=remove_details,
            force=force,
        )

    def remove_task(self, task: str | Task, *, force: bool = False) -> Task:
        """Remove a task with its details and subtasks. If others depend on any of them, that needs `force`."""
        from planctl.editors import remove

        return remove.remove_task(self, task, force=force)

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
        from planctl.editors import move as moving
        from planctl.editors import placing

        selectors = [tasks] if isinstance(tasks, str | Task) else list(tasks)
        return moving.move(self, selectors, placing.Where(phase, after, before, parent), renumber)

    def renumber(self, *, phase: str | int | Phase | None = None, phases: bool = False) -> dict[str, str]:
        """Number tasks by position, and with `phases` the phases too. Returns each new id, by the old one."""
        from planctl.editors import renumber as renumbering

        if phases and phase is not None:
            raise PlanError("usage", "`phases` numbers the whole plan, so it cannot be used with `phase`")
        scope = self.plan.tasks if phase is None else tasks_under(self.plan, self.phase(phase).section.node)
        return renumbering.renumber(self, set(scope), phases)

    def add_phase(
        self, title: str, *, before: str | int | Phase | None = None, after: str | int | Phase | None = None
    ) -> Phase:
        """Add a phase, by default after the last. It takes the next number, unless `title` starts `Phase N:`."""
        from planctl.editors import phases

        return phases.add_phase(self, title, before, after)

    def rename_phase(self, phase: str | int | Phase, title: str) -> Phase:
        """Give a phase another title. Its number and tags stay."""
        from planctl.editors import phases

        return phases.rename_phase(self, self.phase(phase), title)

    def move_phase(
        self,
        phase: str | int | Phase,
        *,
        before: str | int | Phase | None = None,
        after: str | int | Phase | None = None,
    ) -> Phase:
        """Move a phase, with all that is in it. Its number stays."""
        from planctl.editors import phases

        return phases.move_phase(self, self.phase(phase), before, after)

    def remove_phase(self, phase: str | int | Phase, *, force: bool = False) -> Phase:
        """Remove a phase with all that is in it. If a task is open, or others depend on it, that needs `force`."""
        from planctl.editors import remove

        return remove.remove_phase(self, self.phase(phase), force)

    def set_section(self, heading: str, text: str, *, create: bool = False) -> Section:
        """Replace a section's body, subsections included. The text is Markdown, but may not leave the section."""
        from planctl.editors import sections

        return sections.write_section(self, heading, text, create, append=False)

    def append_section(self, heading: str, text: str, *, create: bool = False) -> Section:
        """Add Markdown at a section's end. With `create`, a missing section is added to the plan."""
        from planctl.editors import sections

        return sections.write_section(self, heading, text, create, append=True)

    def set_field(self, key: str, value: str) -> None:
        """Set a field or front-matter value, or add it. `a.b` reaches into a front-matter mapping."""
        from planctl.editors import sections

        sections.set_field(self, key, value)

    def remove_field(self, key: str) -> None:
        """Remove a field, or a front-matter key with all that it holds."""
        from planctl.editors import sections

        sections.remove_field(self, key)

    def apply(self, steps: Iterable[Mapping[str, object]]) -> list[dict[str, Any]]:
        """Do what `planctl apply` does: all of the steps, or none. Returns each one's result, as JSON."""
        from planctl.operations.steps import apply_to

        with self._all_or_nothing():
            return apply_to(self, list(steps))

    def show(self, task: str | Task) -> TaskInfo:
        """As `Plan.show`, after every edit so far."""
        return self.plan.show(self.task(task))

    def graph(self, *, optional: bool = False) -> Graph:
        """As `Plan.graph`, after every edit so far."""
        return self.plan.graph(optional=optional)

    def sync_fields(self) -> dict[str, str]:
        """Set `Current Phase` and `Status` from the tasks, where the plan has them. Returns the new values."""
        from planctl.model.plan.status_fields import synced

        values = synced(self.plan)
        with self._all_or_nothing():
            for key, value in values.items():
                self.set_field(key, value)
        return values
