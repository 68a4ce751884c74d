"""Select tasks, phases and sections by what a user typed, and filter and sort tasks by tag and priority."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from planctl.model.dependencies.references import phase_named
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.section import Section, heading_text, is_phase, lineage, phase_number, section_key
from planctl.model.plan.task import Task, ancestry, label_of, surroundings
from planctl.model.plan.task_index import TaskIndex
from planctl.model.status import Status
from planctl.model.text import heading_key, listing, number_key, several, shorten, words
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD

_Found = TypeVar("_Found", Task, Section)


class TaskSelector:
    def __init__(self, task_index: TaskIndex, path: Path | None) -> None:
        self._task_index = task_index
        self._path = path

    def one(self, selector: str | Task) -> Task:
        if isinstance(selector, Task):
            return self._counterpart(selector)
        return _only(self._matches(selector) or self.many(selector), selector.strip(), "tasks", self._path)

    def many(self, selector: str | Task) -> Sequence[Task]:
        """The one task; or those of a range, or of `phase:N`."""
        if isinstance(selector, Task) or self._matches(selector):
            return [self.one(selector)]
        name = str(selector).strip()
        if phase_named(name) is not None:
            phase = one_phase(self._task_index.phases, name.partition(":")[2].strip(), self._path)
            if tasks := self._task_index.under(phase.section.node):
                return tasks
            raise PlanError("no_match", f"{phase.title} has no tasks", self._path, phase.section.line)
        names = self._task_index.names_in(re.sub(r" ?([-–]) ?", r"\1", _bare(name, TASK_WORD)))
        if len(names) == 1:
            raise PlanError("no_match", f'no task matches "{name}"{self._hint(name)}', self._path)
        # The ends must be there; an id between them may have been removed.
        return [self.one(one) for one in names if one in (names[0], names[-1]) or one.lower() in self._task_index.by_id]

    def _matches(self, selector: str) -> Sequence[Task]:
        name = str(selector).strip()
        if line_in(name) is not None and line_in(name) in self._by_line:
            return [self._by_line[line_in(name)]]
        if name.startswith("@") and name.lower() in self._by_position:
            return [self._by_position[name.lower()]]
        return self._task_index.with_id(_bare(name, TASK_WORD)) or self._by_title.get(name, ())

    def _counterpart(self, old: Task) -> Task:
        """The task that one from another version of the plan has become, if that is beyond doubt."""
        theirs = surroundings(old)
        assert isinstance(theirs, TaskIndex)
        if theirs is self._task_index and (old.node.kind != "summary" or self._by_line.get(old.line) is old):
            return old
        if old.id and old.ref == old.id and len(found := self._task_index.with_id(old.id)) == 1:
            return found[0]
        before, after = (
            [t for t in (*r.tasks, *r.criteria) if _place(t) == _place(old)] for r in (theirs, self._task_index)
        )
        if len(before) == len(after):
            return after[before.index(old)]
        code, what = ("ambiguous", "cannot be told from its namesakes") if after else ("no_match", "is no longer there")
        raise PlanError(code, f'"{old}" is from an earlier version of the plan, and {what}', self._path)

    @cached_property
    def _by_title(self) -> dict[str, list[Task]]:
        index: dict[str, list[Task]] = {}
        for task in self._by_line.values():
            label = label_of(task) if not task.id or task.id.isdecimal() else None  # `1. Title` is a title too
            for name in {task.title, str(task), task.id or task.title, (label.text if label else "") + task.title}:
                index.setdefault(name, []).append(task)
        return index

    @cached_property
    def _by_line(self) -> dict[int | None, Task]:
        return {task.line: task for task in (*self._task_index.tasks, *self._task_index.criteria)}

    @cached_property
    def _by_position(self) -> dict[str, Task]:
        return {position: task for task, position in self._task_index.positions.items()}

    def _hint(self, name: str) -> str:
        lowered, tasks = _bare(name, TASK_WORD), self._task_index.tasks
        stem = lowered.rpartition(".")[0] + "."
        near = [task for task in tasks if task.ref.startswith(stem) or lowered in task.title.lower()]
        names = [f"{task.ref} ({shorten(task.title, 30)})" for task in near or tasks]
        return f"; candidates are {listing(names, most=5)}" if names else "; the plan has no tasks"


def _place(task: Task) -> tuple[object, ...]:
    return task.id, task.title, task.section and task.section.title, task.parent and _place(task.parent)


def _bare(name: str, word: str) -> str:
    """`3.2` of `Task 3.2`, in lower case."""
    if name[:1].isdigit():
        return words(name).lower()
    return re.sub(rf"^(?:{word})(?:[ :]+|(?=\d))", "", words(name)).lower()


def line_in(selector: str) -> int | None:
    number = selector.removeprefix("line:")
    return int(number) if number != selector and number.isdecimal() and len(number) < 12 else None


def status_named(name: Status | str) -> Status:
    try:
        return Status(name)
    except ValueError:
        raise PlanError("bad_value", f'"{name}" is not a status; use {listing(Status, "or")}') from None


def one_section(sections: Sequence[Section], selector: str, path: Path | None) -> Section:
    return _only(_named(sections, selector, "heading", path), selector, "headings", path)


def one_phase(phases: Sequence[Phase], selector: str, path: Path | None) -> Phase:
    by_section = {phase.section: phase for phase in phases}
    return by_section[_only(_named(list(by_section), selector, "phase", path), selector, "phases", path)]


def tasks_in(phases: Sequence[Phase], tasks: Sequence[Task], selector: str, path: Path | None) -> list[Task]:
    """The tasks under every phase that matches: a filter need not choose between them."""
    matches = set(_named([phase.section for phase in phases], selector, "phase", path))
    return [task for task in tasks if not matches.isdisjoint(lineage(task.section))]


def matching_sections(sections: Sequence[Section], selector: str) -> list[Section]:
    """The sections that match most exactly: by line, heading, phase number, then heading less its number."""
    name = words(selector).casefold()
    hashes, _, rest = name.partition(" ")
    if set(hashes) == {"#"}:
        name, sections = rest, [section for section in sections if section.level == len(hashes)]
    number = number_key(_bare(name, f"{PHASE_WORD}|task|iteration"))
    numbered = [section for section in sections if number_key(phase_number(section) or "") == number != ""]
    return (
        [section for section in sections if section.line == line_in(name)]
        or [s for s in sections if name in (s.title.casefold(), words(heading_text(s).text).casefold())]
        or list(filter(is_phase, numbered))
        or numbered
        or [section for section in sections if section_key(section) == heading_key(name) == name]
        or [s for s in sections if is_phase(s) and s.title.casefold().partition(": ")[2] == name != ""]
    )


def _named(sections: Sequence[Section], selector: str, noun: str, path: Path | None) -> list[Section]:
    if matches := matching_sections(sections, selector):
        return matches
    names = listing(f'"{shorten(section.title, 40)}"' for section in sections)
    hint = f"candidates are {names}" if sections else "the plan has none"
    raise PlanError("no_match", f'no {noun} matches "{selector}"; {hint}', path)


def _only(matches: Sequence[_Found], selector: str, nouns: str, path: Path | None) -> _Found:
    if len(matches) == 1:
        return matches[0]
    lines = [match.line for match in matches]
    choices = listing((f"line:{line}" for line in lines), "or")
    message = f'"{selector}" matches {len(lines)} {nouns} (lines {listing(lines)}); choose one with {choices}'
    raise PlanError("ambiguous", message, path)


def no_such_field(keys: Collection[str], key: str, path: Path | None) -> PlanError:
    known = f"candidates are {listing(keys)}" if keys else "the plan has none"
    return PlanError("no_match", f'no field is called "{key}"; {known}', path)


_PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


def choose(
    tasks: Iterable[Task], tag: Iterable[str] | str | None, not_tag: Iterable[str] | str, by: str | None
) -> list[Task]:
    """A subtask has its ancestors' tags and priority, and `not_tag` also looks at the headings above."""
    if by not in (None, "priority"):
        raise PlanError("bad_value", f'tasks cannot be ordered by "{by}"; use priority')
    wanted, unwanted = several(tag or ()), several(not_tag)

    def passes(task: Task) -> bool:
        own = [other.tags for other in ancestry(task)]
        above = [section.tags for section in lineage(task.section)] if unwanted else []
        return all(any(has_tag(tags, one) for tags in own) for one in wanted) and not any(
            has_tag(tags, one) for one in unwanted for tags in (*own, *above)
        )

    chosen = sorted(filter(passes, tasks) if wanted or unwanted else tasks, key=lambda t: surroundings(t).turn_of(t))
    return sorted(chosen, key=_priority) if by else chosen


def has_tag(tags: Mapping[str, str], wanted: str) -> bool:
    key, colon, value = wanted.partition(":")
    found = tags.get(key.strip().lower())
    return found is not None and (not colon or value.strip() in (found, *map(str.strip, found.split(","))))


def _priority(task: Task) -> float:
    written = next(filter(None, (other.tags.get("priority") for other in ancestry(task))), "").lower()
    number = re.fullmatch(r"p?(-?\d{1,9}(?:\.\d+)?)", written)
    return float(number[1]) if number else _PRIORITIES.get(written, _PRIORITIES["medium"])
