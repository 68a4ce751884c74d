"""How to put a concern right, and how to give a reason for it."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from planctl.changes.change import Diff, TaskChange, tasks_of
from planctl.changes.reasons import PROMPT
from planctl.model.plan.task import surroundings
from planctl.model.plan.task_index import TaskIndex
from planctl.project.repository import REASON_TRAILER

_MOST_REFS = 40
_MOST_IN_TITLES = 600  # characters


class Advice(NamedTuple):
    """`command` is for a shell, in the folder that the diff was made from. It is empty if there is none."""

    words: str
    command: str = ""

    def __str__(self) -> str:
        return f"{self.words}: {self.command}" if self.command else self.words


def fix_for(change: TaskChange, diff: Diff) -> str:
    """In words, with the commands."""
    return ". ".join(map(str, advice_for([change], diff)))


def advice_for(changes: Sequence[TaskChange], diff: Diff, shown: str = "") -> tuple[Advice, Advice]:
    """The remedy, and the way to give a reason. The changes have one path, one concern and one kind.

    `shown` is the plan's path as the commands are to give it, if not from the diff's root.
    """
    first = changes[0]
    them = "them" if changes[1:] else "it"
    path = diff.root / first.path if first.path else None
    refs = _names([change for change in changes if change.ref])

    def planctl(*arguments: str) -> str:
        return shlex.join(["planctl", *arguments, *(["-f", _as_argument(shown or str(path))] if path else [])])

    trailer = Advice("Or say why, in the commit's message", f"{REASON_TRAILER}: {PROMPT}")
    names = ", ".join(f"Task {ref}" if ref.isdecimal() else ref for ref in refs)
    why = Advice("Or say why", planctl("log", f"{names or first.title}: {PROMPT}"))
    if first.concern == "dropped" and path and diff.base and not path.exists():
        return Advice(
            "Bring the plan back", shlex.join(["git", "restore", f"--source={diff.base}", "--", str(path)])
        ), trailer
    if first.kind == "archived":
        if ".devloop/archive/" in first.after and first.after != first.path:
            return Advice(f"Bring {them} back", planctl("archive", "restore", str(diff.root / first.after))), why
        return Advice(f"Bring {them} back from {first.after}"), why
    if first.concern == "no-work":
        return Advice(f"Do the work, or reopen {them}", planctl("reopen", *refs)), why
    # Reopening would leave the new words, and the old ones lost.
    can_go_back = diff.base and first.kind == "status" and any(map(_is_reworded, changes))
    if (first.concern == "not-done" or (first.concern == "waived" and first.kind == "status")) and not can_go_back:
        return Advice(f"Reopen {them}", planctl("reopen", *refs)), why
    undo = planctl("undo", *refs, "--to", diff.base) if refs and diff.base else ""
    return Advice(f"Put {them} back" + (" as before" if first.concern != "dropped" else ""), undo), why


def _is_reworded(change: TaskChange) -> bool:
    return len({(task.title, task.details) for task in tasks_of(change)}) > 1


def _names(changes: Sequence[TaskChange]) -> list[str]:
    """A task with no id goes by its title where it can, as its place shifts when another is put back."""
    if len(changes) > _MOST_REFS:
        return ["TASK..."]
    has_room = sum(len(change.title) for change in changes) <= _MOST_IN_TITLES
    return [change.title if has_room and _goes_by_title(change) else change.ref or "" for change in changes]


def _goes_by_title(change: TaskChange) -> bool:
    task = change.new_task or change.old_task
    if not (task and task.ref.startswith("@")) or change.title[:1] in ("", "-"):
        return False
    index = surroundings(task)
    assert isinstance(index, TaskIndex)
    return sum(other.title == change.title for other in (*index.tasks, *index.criteria)) == 1


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
