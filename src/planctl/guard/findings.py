"""What the agent is answerable for in one plan: concerns, new lint findings, and tasks that it left half done."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from planctl.changes.change import TaskChange
from planctl.changes.comparison import Comparison
from planctl.changes.reasons import Reasons
from planctl.lint.run import lint_document
from planctl.matching.wording import own_title, unformatted
from planctl.model.document import Diagnostic
from planctl.model.plan.claims import holder_of
from planctl.model.plan.log import entries_since
from planctl.model.plan.plan import Plan
from planctl.model.plan.progress import blocked_because
from planctl.model.plan.task import Task, describe
from planctl.model.status import Status
from planctl.model.text import words
from planctl.project.origins import encoding_warnings
from planctl.storage.encoding import decode


class Finding(NamedTuple):
    """`key` is the same for as long as the finding lasts. `code` is a concern, a lint rule, or else the kind again."""

    key: str
    kind: Literal["concern", "lint", "unreadable", "unfinished", "unverified"]
    code: str
    path: Path
    task: Task | None = None
    change: TaskChange | None = None
    diagnostic: Diagnostic | None = None
    detail: str = ""
    base: str | None = None  # what `undo --to` takes to put it right

    @property
    def is_told_at_once(self) -> bool:
        return self.kind in ("lint", "unreadable") or (self.kind == "concern" and self.code != "no-work")

    @property
    def holds_up_a_stop(self) -> bool:
        return self.diagnostic.severity == "error" if self.diagnostic else self.code != "reopened"


class PlanReview:
    """One plan, against one version that the agent may have been handed. `owner` is the agent's name, if it has one."""

    def __init__(self, comparison: Comparison, root: Path, owner: str | None) -> None:
        self.comparison, self._owner = comparison, owner
        self._name = comparison.old_path or comparison.new_path or ""
        self._root = root
        self.path = root / (comparison.new_path or self._name)

    def key_of(self, task: Task) -> str:
        """By its first title, as its id and its words may change."""
        return f"{self._name}\n{self._titles[self.comparison.pairs.back.get(task, task)]}"

    @cached_property
    def _titles(self) -> dict[Task, str]:
        pairs, seen, titles = self.comparison.pairs, Counter[str](), {}
        for task in (*pairs.old, *(task for task in pairs.new if task not in pairs.back)):
            seen[title := unformatted(own_title(task))] += 1
            titles[task] = f"{title}\n{seen[title]}"
        return titles

    def concerns(self) -> Iterator[Finding]:
        for change in self.comparison.changes:
            is_anothers = change.kind == "status" and change.new_task and self._is_anothers(change.new_task)
            if change.concern and change.reason is None and not is_anothers:
                task = change.new_task or change.old_task
                key = f"{change.concern}\n{self.key_of(task) if task else self._name}"
                yield Finding(key, "concern", change.concern, self._root / (change.path or ""), task, change)

    def finished(self) -> list[Task]:
        changes = (change for change in self.comparison.changes if change.kind in ("status", "added"))
        tasks = (change.new_task for change in changes if not (change.old_task and change.old_task.status.finished))
        return [task for task in tasks if task and task.status.finished and not self._is_anothers(task)]

    def unfinished(self, known: Collection[str]) -> Iterator[Finding]:
        """The tasks that were begun, and then neither finished, given back nor blocked with a reason."""
        old_plan, plan = self.comparison.old, self.comparison.new
        for task in plan.tasks:
            if task.status not in (Status.IN_PROGRESS, Status.BLOCKED) or self._is_anothers(task):
                continue
            old, key = self.comparison.pairs.back.get(task), f"unfinished\n{self.key_of(task)}"
            is_claimed = "claimed" in task.tags and (not old or _claim(old) != _claim(task))
            is_begun = is_claimed or not old or old.status is not task.status
            if task.status is Status.BLOCKED:
                is_begun = is_claimed or key in known or bool(self._logged("Started", task))
                change = TaskChange(None, "task", "status", task.ref, task.title, 0, old_task=old, new_task=task)
                if is_begun and (blocked_because(plan, task) or Reasons(old_plan, plan).reason_for(change)):
                    continue
            if is_begun:
                yield Finding(key, "unfinished", "unfinished", self.path, task)

    def _is_anothers(self, task: Task) -> bool:
        """By its claim, or else by the last change of its status in the log."""
        if not self._owner:
            return False
        by = (re.match(r" by ([^(]+)", rest) for rest in self._logged("Started|Completed|Skipped|Blocked", task)[-1:])
        name = holder_of(task) or next((found[1].strip() for found in by if found), None)
        return name not in (None, self._owner)

    def _logged(self, verbs: str, task: Task) -> list[str]:
        """What follows the task's name in each new entry that says so of it."""
        name = words(describe(task, " - "))
        entries = (text.partition(" ") for text in self._new_entries)
        return [rest[len(name) :] for verb, _, rest in entries if verb in verbs.split("|") and rest.startswith(name)]

    @cached_property
    def _new_entries(self) -> list[str]:
        return [words(entry.text) for entry in entries_since(self.comparison.old.log, self.comparison.new.log)]

    def lint(self) -> Iterator[Finding]:
        """The findings that the earlier version did not have, wherever their lines have moved."""
        comparison = self.comparison
        new = self._lint_findings(comparison.new)
        old = self._lint_findings(comparison.old) if comparison.old_path and new else []
        likenesses: list[Callable[[Finding], Hashable]] = [lambda found: found.key]
        likenesses.append(lambda found: (found.code, found.detail))  # its line was reworded
        if any(change.kind == "renumbered" for change in comparison.changes):
            likenesses.append(lambda found: (found.code, found.task and self.key_of(found.task)))
        for likeness in likenesses:
            old, new = _without(old, new, likeness), _without(new, old, likeness)
        yield from new

    def _lint_findings(self, plan: Plan) -> list[Finding]:
        encoding = encoding_warnings(decode(plan.text.encode(errors="surrogateescape"), None))
        findings = [*encoding, *lint_document(plan, fix=False).findings]
        return lint_findings(plan, findings, self.path, self._name, self.key_of)


def lint_findings(
    plan: Plan | None, diagnostics: Sequence[Diagnostic], path: Path, name: str, key_of: Callable[[Task], str] = str
) -> list[Finding]:
    tasks = {task.line: task for task in (*plan.tasks, *plan.criteria)} if plan and diagnostics else {}
    seen, found = Counter[str](), []
    for diagnostic in diagnostics:
        task = tasks.get(diagnostic.line)
        gist = re.sub(r"(?i)\blines? \d+(?:(?:, | and )\d+)*", "line", diagnostic.message)
        gist = "" if diagnostic.code in _COUNTS_TASKS else gist
        seen[key := f"{diagnostic.code}\n{key_of(task) if task else name}\n{gist}"] += 1
        found.append(Finding(f"{key}\n{seen[key]}", "lint", diagnostic.code, path, task, None, diagnostic, gist))
    return found


# Their words change as work goes on.
_COUNTS_TASKS = ("status-mismatch", "phase-mismatch", "summary-mismatch", "open-subtask", "open-dependency")


def _without(these: list[Finding], those: list[Finding], likeness: Callable[[Finding], Hashable]) -> list[Finding]:
    """Each of those cancels one of these that is like it."""
    spare, left = Counter(map(likeness, those)), []
    for found in these:
        spare[likeness(found)] -= 1
        if spare[likeness(found)] < 0:
            left.append(found)
    return left


def _claim(task: Task) -> tuple[str | None, str | None]:
    return task.tags.get("owner"), task.tags.get("claimed")
