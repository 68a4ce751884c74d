"""Taking one write out of a text that others have changed since.

Their lines all stay. It is a clash if they changed a line that the write made, or if taking the write back would
change what their lines mean. git's merge will not do here: it calls changes to neighbouring lines a conflict.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from planctl.editors.status import as_logged
from planctl.editors.strict_checks import new_faults
from planctl.intent.splice import apply
from planctl.model.dependencies.references import phase_named
from planctl.model.errors import PlanError
from planctl.model.plan.fields import is_updated_key
from planctl.model.plan.phase_summaries import summaries
from planctl.model.plan.plan import Plan, log_section, task_index
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task
from planctl.model.text import BOM, LINE_END, indent_of, name_key, shorten, split_lines, width
from planctl.rollback.alignment import align, unchanged
from planctl.writers.plan.sections import add_section

_Part = Task | Section


class Rules(NamedTuple):
    """`parse` is None for a file that is not Markdown."""

    parse: Callable[[str], Plan] | None
    keeps_date: bool = False  # a later write would have set `Updated` too
    is_synced: bool = False  # `Current Phase` and `Status` follow from the tasks


def revert(before: str, after: str, current: str, rules: Rules) -> str:
    """`current`, less the change from `before` to `after`. Raises `clash`."""
    return before if current == after else _Revert(before, after, current, rules).result()


class _Version:
    """A text as lines, counted from 0. If it ends a line, its last line is empty."""

    def __init__(self, text: str, parse: Callable[[str], Plan] | None) -> None:
        self.text, self.mark = text, BOM * text.startswith(BOM)
        self.lines, self.ends = split_lines(text.removeprefix(BOM)), [*LINE_END.findall(text), ""]
        self.plan = parse(text) if parse else None
        # For each line, the innermost task or section that it is under. A part's first line is not under that part.
        self.holders: list[_Part | None] = [None] * len(self.lines)
        if plan := self.plan:
            sizes = (len(line) + len(end) for line, end in zip(self.lines, self.ends, strict=True))
            starts = list(accumulate(sizes, initial=len(self.mark)))[:-1]
            parts: list[_Part] = [*plan.sections, *plan.tasks, *plan.criteria]
            for part in sorted(parts, key=lambda part: part.node.start):
                end = bisect_left(starts, part.node.end)
                self.holders[part.line : end] = [part] * (end - part.line)
                if isinstance(part, Task) and part.parent:  # in an outline, it need not be inside its parent
                    self.holders[part.line - 1] = part.parent
            self.titles = {part.title for part in parts}


class _Revert:
    def __init__(self, before: str, after: str, current: str, rules: Rules) -> None:
        self._rules = rules
        self._before, self._after, self._now = (_Version(text, rules.parse) for text in (before, after, current))
        self._keep_a_log_in_use()
        after_lines, now_lines = self._after.lines, self._now.lines
        self._back = align(after_lines, self._before.lines)
        self._placed = align(after_lines, now_lines)
        self._same = unchanged(after_lines, now_lines, self._placed)
        self._theirs = set(range(len(now_lines))).difference(self._same.values())
        # A line that was moved is no landmark for the place that it left, nor is the line that took that place.
        kept = set(self._same.values())
        self._placed = {at: to for at, to in self._placed.items() if self._same.get(at, -1 if to in kept else to) == to}
        self._placed_lines = sorted(self._placed)
        self._summaries = {one.node.line - 1 for one in summaries(self._after.plan)} if self._after.plan else set()
        # What becomes of the current lines. The values are lines of `before`.
        self._replaced: dict[int, int] = {}
        self._deleted: set[int] = set()
        self._inserted: dict[int, list[int]] = {}

    def _keep_a_log_in_use(self) -> None:
        """If the write began the log and others have used it, go back to a version with an empty one."""
        before, after, now = self._before.plan, self._after.plan, self._now.plan
        if not (before and after and now) or log_section(before) or not (log := log_section(after)):
            return
        if len(now.log) > len(after.log):
            text = apply(before.text, [add_section(before, log.title, ["\0"])])
            self._before = _Version(re.sub(r"\0(?:\r\n?|\n)?", "", text), self._rules.parse)

    def result(self) -> str:
        ends = [(-1, -1), *sorted(self._back.items()), (len(self._after.lines), len(self._before.lines))]
        for (last, old_last), (at, old) in pairwise(ends):
            self._delete(range(last + 1, at))
            self._insert(last, at, range(old_last + 1, old))
            if at < len(self._after.lines) and self._after.lines[at] != self._before.lines[old]:
                self._replace(at, old)
        sources = list(self._sources())
        result = _Version(self._text(sources), self._rules.parse)
        if result.plan:
            self._check_meaning(result, sources)
        return result.text

    def _replace(self, at: int, old: int) -> None:
        key = re.match(r"[^\w:]*([\w -]+?)[^\w:]*:", self._after.lines[at])
        is_date = bool(key and is_updated_key(key[1]))
        is_synced = self._rules.is_synced and key and name_key(key[1]) in ("current phase", "status")
        if at in self._same:
            if not (is_date and self._rules.keeps_date):
                self._replaced[self._same[at]] = old
        elif not (is_date or is_synced or at in self._summaries):  # those follow from the rest, so theirs stay
            raise self._changed_since(at)

    def _delete(self, lines: range) -> None:
        for at in lines:
            if at in self._same:
                self._deleted.add(self._same[at])
            elif self._after.lines[at].strip():
                raise self._changed_since(at)

    def _insert(self, last: int, following: int, lines: range) -> None:
        """Between those two lines of `after`; and past what others have added there under the first."""
        texts = [text for old in lines if (text := self._before.lines[old]).strip()]
        if not lines or (texts and {self._now.lines[at] for at in self._theirs}.issuperset(texts)):
            return  # they may have put it back themselves
        earlier, later = (bisect_left(self._placed_lines, at) for at in (last + 1, following))
        start = self._placed[self._placed_lines[earlier - 1]] + 1 if earlier else 0
        end = self._placed[self._placed_lines[later]] if self._placed_lines[later:] else len(self._now.lines)
        for at in range(start, end) if texts else ():
            if at in self._theirs and self._now.lines[at].strip():
                if _depth(self._now.lines[at]) <= _depth(texts[0]):
                    break
                start = at + 1
        self._inserted.setdefault(start, []).extend(lines)

    def _sources(self) -> Iterator[tuple[int | None, int | None]]:
        """For each line of the result: the current line whose place it has, and the line of `before` that it is."""
        for at in range(len(self._now.lines) + 1):
            yield from ((None, old) for old in self._inserted.get(at, ()))
            if at < len(self._now.lines) and at not in self._deleted:
                yield at, self._replaced.get(at)

    def _text(self, sources: list[tuple[int | None, int | None]]) -> str:
        before, now = self._before, self._now
        usual, in_use = now.ends[0] or before.ends[0] or "\n", set(now.ends)
        pieces = [now.mark]
        for at, old in sources:
            line = now.lines[at or 0] if old is None else before.lines[old]
            end = before.ends[old or 0] if at is None else now.ends[at]
            pieces += [line, end if end and end in in_use else usual]
        return "".join(pieces[:-1])

    def _check_meaning(self, result: _Version, sources: list[tuple[int | None, int | None]]) -> None:
        before, now = self._before, self._now
        assert before.plan and now.plan and result.plan
        from_now = {at: to for to, (at, _) in enumerate(sources) if at is not None}
        landed = self._placed | self._same
        from_before = {old: from_now.get(landed.get(at, -1), -1) for at, old in self._back.items()}
        from_before |= {old: to for to, (_, old) in enumerate(sources) if old is not None}

        def is_same(one: _Part | None, other: _Part | None, lines: dict[int, int]) -> bool:
            if one is None or other is None:
                return one is other
            is_retitled = lines.get(one.line - 1) == other.line - 1 and one.title not in result.titles
            return is_retitled or one.title == other.title

        for to, (at, old) in enumerate(sources):
            if not result.lines[to].strip():
                continue
            if at in self._theirs and not is_same(holder := now.holders[at], result.holders[to], from_now):
                raise _clash(f'this line was written since, under "{holder.title if holder else ""}"', at)
            if at is None and old is not None and not is_same(before.holders[old], result.holders[to], from_before):
                raise _clash(f'the place of "{shorten(before.lines[old].strip(), 60)}" has changed since', None)
        touched = {now.holders[at] for at in self._theirs}
        twins = {task.line - 1: task for task in result.plan.tasks}
        for task in now.plan.tasks:
            if (task in touched or task.line - 1 in self._theirs) and (
                twin := twins.get(from_now.get(task.line - 1, -1))
            ):
                for name in set(task.depends).intersection(twin.depends):
                    meant, found = _named(now.plan, name), _named(result.plan, name)
                    if meant and not (found and is_same(meant, found, from_now)):
                        raise _clash(f"{task.ref} has come to depend on {name}", task.line - 1)
        # A second reason for a blocked or skipped task changes no line of the task's own.
        entries = [entry for entry in now.plan.log if entry.line - 1 in self._theirs]
        for task in now.plan.find(status="blocked") + now.plan.find(status="skipped") if entries else ():
            twin, start = twins.get(from_now.get(task.line - 1, -1)), f"{task.status.value.title()} {as_logged(task)} "
            if twin and twin.status is not task.status and any(entry.text.startswith(start) for entry in entries):
                raise _clash(f"{task.ref} has been {task.status.value} again since", task.line - 1)
        not_from_before = {fault[:2] for fault in new_faults(before.plan, result.plan)}
        for fault in new_faults(now.plan, result.plan):
            if fault[:2] in not_from_before:
                raise _clash(f"without it, {fault.message}", None)

    def _changed_since(self, at: int) -> PlanError:
        return _clash(f'"{shorten(self._after.lines[at].strip(), 60)}" has changed since', self._placed.get(at))


def _named(plan: Plan, name: str) -> _Part | None:
    number = phase_named(name)
    parts = task_index(plan).with_id(name) if number is None else task_index(plan).by_phase_number.get(number, ())
    return parts[0] if parts else None


def _depth(line: str) -> int:
    """A line is under one of less depth."""
    heading = re.match(r"#{1,6}(?=\s)", line)
    return len(heading[0]) - 7 if heading else width(indent_of(line))


def _clash(reason: str, line: int | None) -> PlanError:
    return PlanError("clash", reason, line=None if line is None else line + 1)
