"""A parsed plan."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from planctl.model.dates import ends_descend, runs_newest_first
from planctl.model.dependencies.graph import Graph, graph_of
from planctl.model.dependencies.readiness import Archived, Readiness
from planctl.model.dialect import Dialect
from planctl.model.document import Document
from planctl.model.errors import PlanError
from planctl.model.plan.fields import Field, Fields, read_fields
from planctl.model.plan.log import LogEntry, read_entry
from planctl.model.plan.phase import Phase, count_tasks
from planctl.model.plan.section import Section, is_phase, is_title, lineage, section_key
from planctl.model.plan.select import TaskSelector, choose, has_tag, one_phase, one_section, status_named, tasks_in
from planctl.model.plan.task import Task, label_of
from planctl.model.plan.task_index import TaskIndex
from planctl.model.plan.task_info import TaskInfo, task_info
from planctl.model.plan.worktree_claims import Siblings, WorktreeClaim
from planctl.model.status import Counts, Status, count
from planctl.model.text import heading_key
from planctl.model.tree.node import Node, Span, child, children
from planctl.model.tree.syntax import LogEntryNode, children_of

# With one of these, some of the plan's tasks may be unseen or seen twice.
_DOUBTS = frozenset({"conflict-markers", "unclosed-fence", "unclosed-comment", "hidden-tasks", "unsure-task"})


# A title that would suit any plan.
_PLAIN_TITLE = (
    r"(?:(?:implementation|development|execution|fix|ralph|todo|to do|tasks?|plan|list|document|checklist|breakdown"
    r"|roadmap)\b\W*)*"
)


class Origin(NamedTuple):
    """What is known of a plan from outside its text. `feature` is the folder or file that is named for it."""

    dialect: Dialect
    path: Path | None = None
    feature: str | None = None
    find_archived: Callable[[Plan], Archived] | None = None
    is_dialect_named: bool = False
    siblings: Siblings = Siblings()


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Document):
    """An immutable plan. `tasks` holds subtasks too, in source order; `criteria` are counted apart."""

    tasks: tuple[Task, ...]
    criteria: tuple[Task, ...]
    sections: tuple[Section, ...]
    _task_index: TaskIndex
    _front_matter: tuple[Field, ...]
    _origin: Origin

    @cached_property
    def name(self) -> str | None:
        """The first H1, less `Devloop Plan:`. Where that says nothing, as `Tasks` does, the feature's folder."""
        title = next((dialect_of(self).plan_name(s.title) for s in self.sections if is_title(s)), None)
        feature = self._origin.feature
        if dialect_of(self).todo_statuses and isinstance(given := self.fields.get("name"), str):
            feature = given or feature
        return feature if feature and re.fullmatch(_PLAIN_TITLE, heading_key(title or "")) else title

    @property
    def dialect(self) -> str:
        """The name of the dialect whose rules it is read by."""
        return dialect_of(self).name

    @cached_property
    def fields(self) -> Fields:
        return Fields([*self._front_matter, *(field for node in field_nodes(self) for field in read_fields(node))])

    @cached_property
    def counts(self) -> Counts:
        return count_tasks(self.tasks)

    @property
    def criteria_counts(self) -> Counts:
        return count(criterion.status for criterion in self.criteria)

    @property
    def complete(self) -> bool:
        """There are tasks, all but optional ones are completed or skipped, and nothing in the file may hide others."""
        has_work = self.counts.total > 0 or (dialect_of(self).empty_phase_is_open and bool(self.phases))
        return has_work and not (self.counts.outstanding or is_doubtful(self) or self._readiness.open_phases)

    @property
    def phases(self) -> tuple[Phase, ...]:
        """Each `Phase N` heading, and each other heading that holds tasks outside one."""
        return self._task_index.phases

    @cached_property
    def log(self) -> tuple[LogEntry, ...]:
        """The Progress Log's entries, in source order."""
        return tuple(map(read_entry, log_nodes(self)))

    def last_entries(self, count: int) -> tuple[LogEntry, ...]:
        """The newest entries of the log, whichever way it runs, in source order."""
        if count < 0:
            raise PlanError("bad_value", f"{count} is not a number of entries; use 0 or more")
        return self.log[:count] if is_newest_first(self) else self.log[max(len(self.log) - count, 0) :]

    def task(self, selector: str | Task) -> Task:
        """The one task or criterion with that id, ref, exact title or `line:N`."""
        return self._index.one(selector)

    def show(self, selector: str | Task) -> TaskInfo:
        """The task, with what it waits on and holds back, its subtasks and its log entries."""
        return task_info(self.task(selector), self._readiness, self.log)

    def select(self, *selectors: str | Task) -> tuple[Task, ...]:
        """The tasks named as for `task`, by a range (`1.1-1.3`) or by `phase:2`."""
        return tuple(dict.fromkeys(task for selector in selectors for task in self._index.many(selector)))

    def phase(self, selector: str | int) -> Phase:
        """The one phase with that number, title or `line:N`."""
        return one_phase(self.phases, str(selector), self.path)

    def section(self, selector: str) -> Section:
        """The one section with that heading or `line:N`."""
        return one_section(self.sections, selector, self.path)

    def waiting_on(self, task: Task) -> tuple[str, ...]:
        """The dependencies of the task, its ancestors and its phase that are unfinished, or found nowhere."""
        return self._readiness.waiting_on(task)

    def graph(self, *, optional: bool = False) -> Graph:
        """The open tasks and what they wait on. With `optional`, those have waves too."""
        return graph_of(self._readiness, optional)

    @property
    def elsewhere(self) -> tuple[WorktreeClaim, ...]:
        """The open tasks that another worktree has claimed, started, blocked or finished."""
        return tuple(taken for task, taken in taken_elsewhere(self).items() if not task.status.finished)

    def find(
        self,
        *,
        status: Status | str | None = None,
        phase: str | int | None = None,
        tag: str | None = None,
        ready: bool = False,
        optional: bool = False,
    ) -> tuple[Task, ...]:
        """The tasks that pass every filter. `tag` is `KEY` or `KEY:VALUE`. With `optional`, those can be ready."""
        tasks = self.tasks if phase is None else tasks_in(self.phases, self.tasks, str(phase), self.path)
        wanted = None if status is None else status_named(status)
        return tuple(
            task
            for task in tasks
            if wanted in (None, task.status)
            and (tag is None or has_tag(task.tags, tag))
            and (not ready or self._readiness.is_ready(task, optional))
        )

    def ready(
        self,
        *,
        phase: str | int | None = None,
        tag: Iterable[str] | str = (),
        not_tag: Iterable[str] | str = (),
        by: str | None = None,
        optional: bool = False,
    ) -> tuple[Task, ...]:
        """The tasks that can be started now, in the order that they are offered: the file's, or `by="priority"`."""
        return tuple(choose(self.find(phase=phase, ready=True, optional=optional), tag, not_tag, by))

    @property
    def next_task(self) -> Task | None:
        """The first task that is ready."""
        return next(filter(self._readiness.is_ready, sorted(self.tasks, key=self._task_index.turn_of)), None)

    @cached_property
    def _log_section(self) -> Section | None:
        dialect = dialect_of(self)
        logs = [section for section in self.sections if dialect.is_log(section_key(section))]
        return min(logs, key=lambda section: section_key(section) != dialect.log_heading, default=None)

    @cached_property
    def _index(self) -> TaskSelector:
        return TaskSelector(self._task_index, self.path)

    @cached_property
    def _readiness(self) -> Readiness:
        find = self._origin.find_archived
        return Readiness(self._task_index, lambda: find(self) if find else Archived(), lambda: taken_elsewhere(self))


def dialect_of(plan: Plan) -> Dialect:
    return plan._task_index.dialect


def taken_elsewhere(plan: Plan) -> Mapping[Task, WorktreeClaim]:
    return plan._origin.siblings.taken(plan)


def origin_of(plan: Plan) -> Origin:
    return plan._origin


def tasks_with_id(plan: Plan, name: str) -> Sequence[Task]:
    return plan._task_index.with_id(name)


def repeated_ids(plan: Plan) -> Iterator[tuple[Task, Task]]:
    """Each task whose id an earlier one has, with that one. Separate lists may each count `1.`, `2.` afresh."""
    firsts: dict[object, Task] = {}
    for task in plan.tasks:
        if task.id and len(tasks_with_id(plan, task.id)) > 1:
            is_counter = task.id.isdecimal() and not child(label_of(task), "task_word")
            first = firsts.setdefault((task.id.lower(), is_counter and (task.section, task.parent)), task)
            if first is not task:
                yield task, first


def archived(plan: Plan) -> Archived:
    return plan._readiness.archived


def readiness(plan: Plan) -> Readiness:
    return plan._readiness


def task_index(plan: Plan) -> TaskIndex:
    return plan._task_index


def lacks_checkboxes(plan: Plan) -> bool:
    """Whether its tasks are emoji bullets, headings, rows or todos. Then none has a checkbox."""
    return plan._task_index.lacks_checkboxes


def is_doubtful(plan: Plan) -> bool:
    return any(diagnostic.code in _DOUBTS for diagnostic in plan.diagnostics)


def field_nodes(plan: Plan) -> list[Node]:
    holders = [plan.root, *(section.node for section in plan.sections)]
    return [node for holder in holders for node in children(holder, "field")]


def log_section(plan: Plan) -> Section | None:
    """The section named just Progress Log, or else the first that adds to the name, as in `(Phase 1)`."""
    return plan._log_section


def keeps_a_log(plan: Plan) -> bool:
    """Whether changes are logged unasked. In another dialect, such a section may be a table or an essay."""
    section = log_section(plan)
    return section is not None and (dialect_of(plan).has_workflow or any(entry.timestamp for entry in plan.log))


def log_nodes(plan: Plan) -> list[LogEntryNode]:
    section = log_section(plan)
    holders = [section.node, *children(section.node, "section")] if section else []
    return [node for holder in holders for node in children_of(holder, LogEntryNode)]


def tasks_under(plan: Plan, node: Node) -> tuple[Task, ...]:
    return plan._task_index.under(node)


def tasks_within(plan: Plan, span: Span) -> tuple[Task, ...]:
    """Those that start there."""
    first, last = (bisect_left(plan.tasks, position, key=lambda task: task.node.start) for position in span)
    return plan.tasks[first:last]


def numbered_phases(plan: Plan) -> list[Section]:
    """The outermost `Phase N` headings, or else numbered ones such as OpenSpec's `## 2. Setup`."""
    explicit = [s for s in plan.sections if is_phase(s) and not any(map(is_phase, lineage(s.parent)))]
    if explicit:
        return explicit
    return [phase.section for phase in plan.phases if phase.number]


def tally(plan: Plan) -> dict[str, Any]:
    """As `planctl count --json` prints it."""
    counts, criteria = plan.counts, plan.criteria_counts
    return {
        **counts._asdict(),
        "percent": counts.percent,
        "complete": plan.complete,
        "optional": counts.optional,
        "criteria": {"total": criteria.total, "completed": criteria.completed},
    }


def is_newest_first(plan: Plan) -> bool | None:
    """Which way the log runs. None if that depends on how 01/02/2026 is read."""
    log = log_section(plan)
    days = [
        section.title for section in plan.sections if log and section.parent is log and child(section.node, "log_entry")
    ]
    if len(days) > 1:
        return runs_newest_first(days)
    nodes = log_nodes(plan)
    by_its_ends = ends_descend(read_entry(nodes[0]).timestamp, read_entry(nodes[-1]).timestamp) if nodes else None
    return runs_newest_first([entry.timestamp for entry in plan.log]) if by_its_ends is None else by_its_ends
