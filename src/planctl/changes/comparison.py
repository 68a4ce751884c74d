"""The changes between two versions of one plan, each with its concern and its reason from the log."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from planctl.changes.change import Diff, TaskChange
from planctl.changes.concerns import BLOCKED_DETAIL, lost_checks, lost_words, not_done_words
from planctl.changes.reasons import Reasons
from planctl.matching.same_task import SameTasks
from planctl.matching.wording import (
    SMALL_WORDS,
    is_placeholder,
    own_paragraph,
    own_title,
    unformatted,
    unformatted_body,
    unformatted_lines,
    words_in,
)
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import phase_named
from planctl.model.plan.checks import plan_checks, task_checks, validation_sections
from planctl.model.plan.plan import Plan, dialect_of, task_index, tasks_under
from planctl.model.plan.section import is_title, lineage
from planctl.model.plan.task import Task, own_text, phase_section
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import number_key, with_lf, words

_PLAN_FILE = "-PLAN"
_UNPLANNED = r"(?im)^\W*plans\W+tbd\b"


def diff(old: Plan, new: Plan) -> Diff:
    """Compare two plans, task by task. It looks at nothing else, so it never gives `no-work`."""
    if not (isinstance(old, Plan) and isinstance(new, Plan)):
        raise TypeError("diff() takes two plans, as planctl.parse() and planctl.load() give them")
    path = new.path or old.path
    name = path.as_posix() if path else None
    return Diff(tuple(Comparison(old, new, name, name).changes))


class Comparison:
    """A side that has no such file has an empty plan, and no path.

    `archives` are new files, by path, that may have some of its tasks. With `is_archived`, the new side is one itself.
    """

    def __init__(
        self,
        old: Plan,
        new: Plan,
        old_path: str | None,
        new_path: str | None,
        archives: Mapping[str, Plan] = MappingProxyType({}),
        *,
        is_archived: bool = False,
    ) -> None:
        self.old, self.new, self.old_path, self.new_path = old, new, old_path, new_path
        self.pairs = SameTasks(old, new, list(archives.values()))
        self._archive_of = {task: path for path, plan in archives.items() for task in (*plan.tasks, *plan.criteria)}
        self._is_archived = is_archived
        self._reasons = Reasons(old, new)
        self.changes = sorted([*self._of_tasks(), *self._of_validation_commands()], key=lambda change: change.line)
        for change in self.changes:
            change.reason = self._reasons.reason_for(change)

    def _of_tasks(self) -> Iterator[TaskChange]:
        for old in self.pairs.old:
            if new := self.pairs.forward.get(old):
                yield from self._of_pair(old, new)
            else:
                change = self._change("removed", old, None, old.status.value)
                is_work = not (old.status.finished or is_placeholder(own_paragraph(old)))
                is_split = is_work and (self._has_own_plans(old) or self._has_own_steps(old))
                change.concern = "dropped" if is_work and not is_split else None
                yield change
        for new in self.pairs.new:
            if new not in self.pairs.back and new not in self._archive_of:
                change = self._change("added", None, new, None, new.status.value)
                if new.status is Status.COMPLETED:
                    change.note = self._reasons.done_note(new)
                    change.concern = "not-done" if not_done_words(None, new, change.note) else None
                yield change

    def _change(self, kind: str, old: Task | None, new: Task | None, before: Any, after: Any = None) -> TaskChange:
        is_gone = new is None or new in self._archive_of
        task, path = (old, self.old_path) if is_gone else (new, self.new_path)
        assert task
        subject = "criterion" if task.node.kind == "criterion" else "task"
        return TaskChange(
            path, subject, kind, task.ref, task.title, task.line, before, after, old_task=old, new_task=new
        )

    def _of_pair(self, old: Task, new: Task) -> list[TaskChange]:
        changes = {kind: self._change(kind, old, new, *values) for kind, *values in self._differences(old, new)}
        status, reworded = changes.get("status"), changes.get("title") or changes.get("details")
        is_ticked = status is not None and new.status is Status.COMPLETED
        if reworded and lost_checks(old, new):
            ((is_ticked and status) or changes.get("details") or reworded).concern = "rewritten"
        elif reworded and (is_ticked or old.node.kind == "criterion") and self._has_lost_words(old, new):
            ((is_ticked and status) or reworded).concern = "rewritten"
        if status and is_ticked:
            status.note = self._reasons.done_note(new) or self._reasons.done_note(old)
            status.concern = "not-done" if not_done_words(old, new, status.note) else status.concern
        elif status and old.status.finished:
            status.concern = None if new.status.finished else "reopened"
        elif status and new.status is Status.SKIPPED:
            status.concern = "waived"
        if new.status.finished or is_placeholder(own_paragraph(new)):
            pass
        elif "archived" in changes:
            changes["archived"].concern = None if old.optional or self._has_own_plans(old) else "dropped"
        elif changes and new.optional and not old.optional and not old.status.finished:
            (changes.get("moved") or changes["tags"]).concern = "waived"
        return list(changes.values())

    def _differences(self, old: Task, new: Task) -> Iterator[tuple[str, Any, Any]]:
        """Each kind of change that applies, with the values before and after."""
        if old.status is not new.status:
            yield "status", old.status.value, new.status.value
        is_archived = self._is_archived or new in self._archive_of
        has_moved = new not in self._archive_of and new in self._moved
        tags: tuple[dict[str, str], dict[str, str]] = {}, {}
        if old.node.text != new.node.text:
            yield from self._rewordings(old, new)
            if self._has_other_dependencies(old, new):
                yield "depends", list(old.depends), list(new.depends)
            tags = _tags(self.old, old), _tags(self.new, new)
        if old.optional != new.optional and not (has_moved or is_archived):
            tags = _tags(self.old, old), _tags(self.new, new)
            tags[new.optional]["optional"] = "true"
        if _plain_values(tags[0]) != _plain_values(tags[1]):
            yield "tags", *tags
        if has_moved:
            yield "moved", *self._places(old, new)
        if (old.id or "").lower() != (new.id or "").lower():
            yield "renumbered", old.id, new.id
        if is_archived:
            yield "archived", self.old_path, self._archive_of.get(new, self.new_path)

    def _rewordings(self, old: Task, new: Task) -> Iterator[tuple[str, Any, Any]]:
        # A `_Blocked:_` detail that came or went with the status is part of that change.
        is_status = old.status is not new.status and Status.BLOCKED in (old.status, new.status)
        before, after = _wording(self.old, old, is_status), _wording(self.new, new, is_status)
        is_reworded = before.whole != after.whole and _all_text(old) != _all_text(new)
        # Each title starts the other's paragraph if it is the same, or has only been wrapped at another word.
        is_rewrapped = before.paragraph.startswith(after.title) and after.paragraph.startswith(before.title)
        if is_reworded and not is_rewrapped:
            yield "title", old.title, new.title
        is_rest_of_paragraph = before.paragraph != after.paragraph and (is_rewrapped or before.wrapped != after.wrapped)
        has_other_details = is_reworded and (before.body != after.body or is_rest_of_paragraph)
        if has_other_details or task_checks(old) != task_checks(new):
            yield "details", list(old.details), list(new.details)

    def _has_lost_words(self, old: Task, new: Task) -> bool:
        added = [task for task in tasks_under(self.new, new.node) if task not in self.pairs.back]
        return bool(lost_words(old, new, () if new in self._archive_of else added))

    def _has_other_dependencies(self, old: Task, new: Task) -> bool:
        """It has the same ones if they have only been renumbered."""
        if set(map(key_of, old.depends)) == set(map(key_of, new.depends)):
            return False
        if targets := self._targets(self.old, old):
            return targets != self._targets(self.new, new)
        return True

    def _targets(self, plan: Plan, task: Task) -> set[Hashable]:
        found: set[Hashable] = set()
        for name in task.depends:
            if (number := phase_named(name)) is None:
                named = {self.pairs.back.get(other, other) for other in task_index(plan).with_id(name)}
                found |= named or {key_of(name)}
            else:
                phases = task_index(plan).by_phase_number.get(number, ())
                found |= set(map(self.pairs.section_key, phases)) or {key_of(name)}
        return found

    @cached_property
    def _moved(self) -> set[Task]:
        return moved_tasks(self.pairs, self.pairs.new)

    def _places(self, old: Task, new: Task) -> tuple[str, str]:
        """Its parent or heading; or within one list, its position."""
        before, after = (
            str(t.parent) if t.parent else t.section.title if t.section and not is_title(t.section) else "the top"
            for t in (old, new)
        )
        if self.pairs.home(old) == self.pairs.home(new) or before == after:
            return (
                f"{before} ({task_index(self.old).positions[old]})",
                f"{after} ({task_index(self.new).positions[new]})",
            )
        return before, after

    def _has_own_steps(self, old: Task) -> bool:
        """A heading is a task only until the file has checkboxes. Those that it gains then stand for it."""
        heading = old.node.text.partition("\n")[0]
        return heading.startswith("#") and words_in(heading) in self._headings_with_new_tasks

    @cached_property
    def _headings_with_new_tasks(self) -> set[tuple[str, ...]]:
        added = (task for task in self.new.tasks if task not in self.pairs.back and not task.optional)
        return {words_in(section.title) for task in added for section in lineage(task.section)}

    def _has_own_plans(self, old: Task) -> bool:
        """In a GSD roadmap, a phase's checkbox, or its sketch of plans to come, stands only until it is planned."""
        if old.node.kind != "summary":
            return dialect_of(self.old).has_milestones and self._is_replaced_sketch(old)
        own = _naming_words(old.title.split(" - ")[0])
        number = task_index(self.old).phase_checkboxes[old][0]
        boxes = task_index(self.new).phase_checkboxes.items()
        planned = [(number, box.title) for box, (number, tasks) in boxes if tasks]
        planned += [
            (number_key(phase.number or ""), phase.title)
            for phase in self.new.phases
            if any(task.node.kind == "task" for task in tasks_under(self.new, phase.section.node))
        ]
        for other, title in planned:
            theirs = _naming_words(title)
            shared, fewest = len(own & theirs), min(len(own), len(theirs))
            if (other == number and shared * 2 >= fewest) or 0 < shared == fewest:
                return True
        return False

    def _is_replaced_sketch(self, old: Task) -> bool:
        phase = phase_section(old)
        if not phase or _PLAN_FILE in old.node.paragraph.text or not re.search(_UNPLANNED, phase.body):
            return False
        key = self.pairs.section_key(phase)
        twins = [other for other in self.new.phases if self.pairs.section_key(other.section) == key]
        added = [task for twin in twins for task in twin.tasks if _PLAN_FILE in task.node.paragraph.text]
        return bool(added) and not re.search(_UNPLANNED, twins[0].section.body)

    def _of_validation_commands(self) -> Iterator[TaskChange]:
        """They are conditions on every task, so they stand as one criterion, which has no ref."""
        before = plan_checks(self.old)
        is_still_here = any(task not in self._archive_of for task in self.pairs.back)
        if is_still_here and set(before) != set(after := plan_checks(self.new)):
            section = (validation_sections(self.new) or validation_sections(self.old))[0]
            change = TaskChange(self.new_path, "criterion", "details", None, section.title, section.line, before, after)
            change.concern = None if set(before) <= set(after) else "rewritten"
            yield change


class _Wording(NamedTuple):
    """Unformatted, and less its dependencies. The paragraph is the title and the lines that it wraps onto."""

    title: str
    paragraph: str
    body: str

    @property
    def wrapped(self) -> str:
        return self.paragraph.removeprefix(self.title).strip()

    @property
    def whole(self) -> str:
        return f"{self.paragraph} {self.body}".strip()


def _wording(plan: Plan, task: Task, without_blocked: bool) -> _Wording:
    texts = [unformatted(own_title(task)), unformatted(own_paragraph(task)), unformatted_body(task)]
    left_out = [node.text for node in task_index(plan).stated(task)]
    left_out += [detail for detail in task.details if re.match(BLOCKED_DETAIL, detail)] if without_blocked else []
    if task.depends and not own_text(task.node):  # a table's cell
        left_out += [detail for detail in task.details if re.match(r"(?i)(?:depend|blocked by)[\w ]*:", detail)]
    for part in left_out:
        texts = [words(f" {text} ".replace(f" {unformatted_lines(with_lf(part))} ", " ", 1)) for text in texts]
    return _Wording(*texts)


def _all_text(task: Task) -> str:
    return f"{unformatted(own_paragraph(task))} {unformatted_body(task)}".strip()


def _tags(plan: Plan, task: Task) -> dict[str, str]:
    """Less those that are reported as its dependencies or its status."""
    says_status = dialect_of(plan).has_status_tag and task.tags.get("status", "").lower() in TAGGED_STATUSES
    return {
        key: value for key, value in task.tags.items() if key != "depends" and not (says_status and key == "status")
    }


def _plain_values(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: unformatted(value) for key, value in tags.items()}


def _naming_words(title: str) -> set[str]:
    return {word for word in words_in(title) if not word[0].isdigit()} - SMALL_WORDS - {"phase"}


def moved_tasks(pairs: SameTasks, among: Sequence[Task]) -> set[Task]:
    """Those with another parent or section, and the fewest others that explain each list's new order."""
    moved, lists = set(), dict[Hashable, list[Task]]()
    for new in among:
        if old := pairs.back.get(new):
            if (home := pairs.home(new)) == pairs.home(old) and old.node.kind == new.node.kind:
                lists.setdefault((home, new.node.kind), []).append(new)
            else:
                moved.add(new)
    for tasks in lists.values():
        in_order = _longest_rising([pairs.back[task].node.start for task in tasks])
        moved.update(task for at, task in enumerate(tasks) if at not in in_order)
    return moved


def _longest_rising(values: Sequence[int]) -> set[int]:
    """The indexes of a longest subsequence that rises."""
    ends: list[int] = []  # for each length, the index at which the best such subsequence ends
    previous: list[int | None] = []
    for at, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [at]
    found, last = set(), ends[-1] if ends else None
    while last is not None:
        found.add(last)
        last = previous[last]
    return found
