"""Where the work stands, as far as the files say, and the sticky note that shows it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planctl.lint.handoff import EXAMPLE_LINE
from planctl.model.status import progress_bar
from planctl.model.text import shorten, split_lines, words
from planctl.model.work.entry import mentions
from planctl.model.work.loop import Loop
from planctl.model.work.work import Work, state_tag
from planctl.state.work.progress import ID, TASK_ID, phase_and_task_progress, progress_in

_UNKNOWN = "unknown"
_FINISHED_TASK = (
    rf"(?i:completed?|finished|done):? {ID}|{ID}(?: \([^()]*\))?:? (?i:is )?(?i:done|completed?|finished)\b"
)


class Standing(NamedTuple):
    """None stands for what the files do not say. `loops` are the open ones.

    `completed`, `total` and `percent` are the first progress that the state gives, the phase's or the task's.
    """

    phase: str | None
    task: str | None
    task_status: str | None
    completed: int | None
    total: int | None
    percent: int | None
    loops: tuple[str, ...] | None
    next_action: str | None
    phase_completed: int | None
    phase_total: int | None
    phase_percent: int | None
    task_percent: int | None


def standing_of(work: Work, loops: Sequence[Loop] | None) -> Standing:
    state = _real_text(work, state_tag(work))
    plain = state.replace("**", "")
    phase = _first(
        plain,
        r"(?im)^[- ]*(?:current |active )?phase: *(.+)",
        r"(?im)^[- ]*(phase[ -]\d.*)",
        r"(PHASE-\d+(?: \(.{1,80}?\))?)",
    )
    task = _first(plain, r"(?im)^[- ]*(?:current |active )?task: *(.+)") or _first(
        re.sub(_FINISHED_TASK, "", plain),
        rf"(?m)^[- ]*({TASK_ID}\b.*)",
        r"(TASK-[\w-]+(?: \(.{1,80}?\))?)",
    )
    if task is None and state_tag(work) == "active_task" and not re.match(r"(?i)none\b|phase|- \[", plain):
        task = plain.partition("\n")[0] or None
    of_phase, of_task = phase_and_task_progress(state, _task_id(task))
    return Standing(
        phase,
        task,
        _first(plain, r"(?im)^[- ]*status: *(.+)"),
        *progress_in(state),
        None if loops is None else tuple(loop.id for loop in loops if loop.open),
        words(_real_text(work, "next_action")) or None,
        *of_phase,
        of_task.percent,
    )


def _real_text(work: Work, tag: str) -> str:
    lines = split_lines(work.understanding.get(tag, ""))
    return "\n".join(line for line in lines if not re.match(EXAMPLE_LINE, line[:500])).strip()


def _first(text: str, *patterns: str) -> str | None:
    return next((found[1].strip() for pattern in patterns if (found := re.search(pattern, text))), None)


def phase_id(phase: str | None) -> str | None:
    """`PHASE-001` or `Phase 1.2`, without the name that follows; a phase that has no number, whole."""
    found = re.match(r"(?i)(phase[ -])?\d+(?:\.\d+)*[a-z]?\b", phase or "")
    return f"{'' if found[1] else 'Phase '}{found[0]}" if found else phase and shorten(phase, 60)


def _task_id(task: str | None) -> str | None:
    found = re.match(rf"`?({ID}|[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+)\b", task or "")
    return found[1] if found else None


def position(standing: Standing) -> str:
    """Such as `PHASE-001, TASK-002 (60% complete)`; empty if the files name neither."""
    phase, task = phase_id(standing.phase), _task_id(standing.task) or shorten(standing.task or "", 60)
    if standing.task_percent is not None:
        task = f"{task or 'current task'} ({standing.task_percent}% complete)"
    elif standing.phase_percent is not None:
        phase = f"{phase or 'current phase'} ({standing.phase_percent}% complete)"
    return ", ".join(dict.fromkeys(filter(None, [phase, task])))


def sticky_note(standing: Standing, written: Mapping[str, str]) -> str:
    """`written` says what changed in each file that was really written."""
    updated = ", ".join(f"{name} ({what})" for name, what in written.items()) or "nothing"
    tasks = f"{standing.phase_completed}/{standing.phase_total} tasks complete" if standing.phase_total else ""
    loops = _UNKNOWN if standing.loops is None else f"{len(standing.loops)} ({', '.join(standing.loops)})"
    task = _joined(standing.task or _UNKNOWN, standing.task_status)
    if standing.task_percent is not None and not mentions(task, f"{standing.task_percent}%"):
        task += f" ({standing.task_percent}%)"
    when = "" if standing.phase_percent == 100 else " (when ready)"
    lines = [
        "```gsd-status",
        f"📋 UPDATED: {updated}",
        "",
        "CURRENT STATE:",
        f"- Phase: {_joined(standing.phase or _UNKNOWN, tasks)}",
        f"- Task: {task}",
        f"- Active loops: {loops.removesuffix(' ()')}",
        "",
        "AVAILABLE ACTIONS:",
        "📋 /continue | /pause | /status | /add-loop | /discuss",
        *(["Loop actions: /close-loop [ID] | /explore-loop [ID] | /defer-loop [ID]"] if standing.loops else []),
        *([f"Phase actions: /complete-phase{when}"] if _has_phase(standing) else []),
        "",
        f"NEXT: {shorten(standing.next_action or _UNKNOWN, 200)}",
        "SELF-CHECK: agent has completed the following action",
        *(f"- [{'x' if name in written else ' '}] {name} update" for name in ("WORK.md", "INBOX.md", "HISTORY.md")),
        "",
        "---",
        f"📊 PROGRESS: {_progress_line(standing)}{f' ({tasks})' if tasks else ''}",
        "---",
        "```",
    ]
    return "\n".join(lines)


def _has_phase(standing: Standing) -> bool:
    return standing.phase is not None or standing.phase_percent is not None


def _progress_line(standing: Standing) -> str:
    """The phase's progress. Only where there is no phase does the task's stand in, under the task's name."""
    name, percent = phase_id(standing.phase), standing.phase_percent
    if not _has_phase(standing) and standing.task_percent is not None:
        name, percent = _task_id(standing.task) or "Task", standing.task_percent
    return " ".join(filter(None, [name, _UNKNOWN if percent is None else f"[{progress_bar(percent)}] {percent}%"]))


def _joined(subject: str, remark: str | None) -> str:
    parts = [subject, remark] if remark and not mentions(subject, remark) else [subject]
    return " - ".join(shorten(part, 120) for part in parts)
