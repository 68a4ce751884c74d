"""The progress that a state block gives, and whether it is the phase's or the current task's."""

import re
from typing import NamedTuple

from planctl.model.text import split_lines
from planctl.parsers.plan import parse_plan

ID = r"(?<![\w-])[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)*-\d+[a-z]?"
TASK_ID = rf"(?!PHASE-|LOG-|LOOP-|DECISION-){ID}"
# A figure is progress only if its words say so, or it stands on its own: "HTTP 401/403" and "coverage to 80%" do not.
_STATED = (
    r"(?im)(?<![\w/.-]){0} *(?:of )?(?:(?:sub)?tasks|steps|complete|done|finished|through)"
    r"|(?:progress|completion|completed?|status|tasks)[: ]+{0}(?![\w/])"
    r"|(?:^|\(|\[| - ){0} *(?:[)\]]|$)"
)
_FRACTION = _STATED.format(r"(\d{1,6}) ?/ ?(\d{1,6})")
_PERCENT = _STATED.format(r"(100|\d\d?)(?:\.\d+)? ?%")
_TASK_COUNT = r"(?i)(?:\d{1,3}% \()?(?<![\w/.-])\d{1,6} ?/ ?\d{1,6} *(?:of )?tasks|\btasks[: ]+\d{1,6} ?/ ?\d{1,6}"
_CHECKBOX = r"\s*(?:[-*+]|\d+[.)]) ?\[.?\] *"


class Progress(NamedTuple):
    completed: int | None = None
    total: int | None = None
    percent: int | None = None


def progress_in(text: str) -> Progress:
    """The checkboxes; or else the first stated `X/Y` or percentage."""
    counts = parse_plan(f"\n{text}").counts
    if counts.total:
        return Progress(counts.completed, counts.total, counts.percent)
    text = text.replace("**", "")
    for found in re.finditer(_FRACTION, text):
        completed, total = map(int, filter(None, found.groups()))
        if completed <= total > 0:
            return Progress(completed, total, completed * 100 // total)
    percent = re.search(_PERCENT, text)
    return Progress(percent=int(percent[percent.lastindex or 0]) if percent else None)


def phase_and_task_progress(state: str, task_id: str | None) -> tuple[Progress, Progress]:
    """A figure or checkbox belongs to what was named last before it; a count or checklist of tasks, to the phase."""
    texts: dict[str, list[str]] = {"phase": [], "task": [], "other task": []}
    owner = "task"

    def owner_named(name: str) -> str:
        return "task" if task_id is None or re.fullmatch(rf"{re.escape(task_id)}[a-z]?", name) else "other task"

    for line in split_lines(state.replace("**", "")):
        if checkbox := re.match(_CHECKBOX, line):
            listed = re.match(TASK_ID, line[checkbox.end() :])
            is_task = listed and (listed[0] == task_id or task_id is None or owner_named(listed[0]) != "task")
            texts["phase" if is_task else owner].append(line)
            owner = owner_named(listed[0]) if listed else owner
            continue
        texts["phase"] += re.findall(_TASK_COUNT, line)
        line = re.sub(_TASK_COUNT, "", line)
        if label := re.match(r"(?i)[-*# ]*(?:current |active )?(phase|tasks|task|status|progress)\b", line):
            # A line about another task does not claim the `Status:` line under it.
            stays = "task" if owner == "other task" else owner
            owner = {"phase": "phase", "tasks": "phase", "task": "task"}.get(label[1].lower(), stays)
        names = rf"(PHASE-\d+|TASK-[\w-]+|\b{re.escape(task_id or 'TASK')}\b|(?i:\btask:))"
        for at, piece in enumerate(re.split(names, line)):
            if at % 2 == 0:
                texts[owner].append(piece)
            elif not piece.startswith("PHASE-"):
                owner = "task" if piece.endswith(":") else owner_named(piece)
            elif not (label and label[1].lower() == "task"):
                owner = "phase"
    return progress_in("\n".join(texts["phase"])), progress_in("\n".join(texts["task"]))
