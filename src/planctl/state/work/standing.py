"""Where the work stands, as far as the files say, and the sticky note that shows it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planctl.model.handoff_checks import EXAMPLE_LINE
from planctl.model.loop import Loop
from planctl.model.status import progress_bar
from planctl.model.text import shorten, split_lines, words
from planctl.model.work import Work, state_tag
from planctl.parsers.plan import parse_plan

_UNKNOWN = "unknown"
_ID = r"(?<![\w-])[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)*-\d+[a-z]?"
# A figure is progress only if its words say so, or it stands on its own: "HTTP 401/403" and "coverage to 80%" do not.
_STATED = (
    r"(?im)(?<![\w/.-]){0} *(?:of )?(?:(?:sub)?tasks|steps|complete|done|finished|through)"
    r"|(?:progress|completion|completed?|status|tasks)[: ]+{0}(?![\w/])"
    r"|(?:^|\(|\[| - ){0} *(?:[)\]]|$)"
)
_FRACTION = _STATED.format(r"(\d{1,6}) ?/ ?(\d{1,6})")
_PERCENT = _STATED.format(r"(100|\d\d?)(?:\.\d+)? ?%")
_FINISHED_TASK = (
    rf"(?i:completed?|finished|done):? {_ID}|{_ID}(?: \([^()]*\))?:? (?i:is )?(?i:done|completed?|finished)\b"
)


class Standing(NamedTuple):
    """None stands for what the files do not say. `loops` are the open ones."""

    phase: str | None
    task: str | None
    task_status: str | None
    completed: int | None
    total: int | None
    percent: int | None
    loops: tuple[str, ...] | None
    next_action: str | None


def standing_of(work: Work, loops: Sequence[Loop] | None) -> Standing:
    state = _real_text(work, state_tag(work))
    plain = state.replace("**", "")
    phase = _first(plain, r"(?im)^[- ]*phase: *(.+)", r"(?im)^[- ]*(phase[ -]\d.*)", r"(PHASE-\d+(?: \(.{1,80}?\))?)")
    task = _first(plain, r"(?im)^[- ]*(?:current |active )?task: *(.+)") or _first(
        re.sub(_FINISHED_TASK, "", plain),
        rf"(?m)^[- ]*(?!PHASE-|LOG-|LOOP-|DECISION-)({_ID}\b.*)",
        r"(TASK-[\w-]+(?: \(.{1,80}?\))?)",
    )
    if task is None and state_tag(work) == "active_task" and not re.match(r"(?i)none\b|phase|- \[", plain):
        task = plain.partition("\n")[0] or None
    return Standing(
        phase,
        task,
        _first(plain, r"(?im)^[- ]*status: *(.+)"),
        *_progress(state),
        None if loops is None else tuple(loop.id for loop in loops if loop.open),
        words(_real_text(work, "next_action")) or None,
    )


def _real_text(work: Work, tag: str) -> str:
    lines = split_lines(work.understanding.get(tag, ""))
    return "\n".join(line for line in lines if not re.match(EXAMPLE_LINE, line[:500])).strip()


def _first(text: str, *patterns: str) -> str | None:
    return next((found[1].strip() for pattern in patterns if (found := re.search(pattern, text))), None)


def _progress(state: str) -> tuple[int | None, int | None, int | None]:
    counts = parse_plan(f"\n{state}").counts
    if counts.total:
        return counts.completed, counts.total, counts.percent
    state = state.replace("**", "")
    for found in re.finditer(_FRACTION, state):
        completed, total = map(int, filter(None, found.groups()))
        if completed <= total > 0:
            return completed, total, completed * 100 // total
    percent = re.search(_PERCENT, state)
    return None, None, int(percent[percent.lastindex or 0]) if percent else None


def sticky_note(standing: Standing, written: Mapping[str, str]) -> str:
    """`written` says what changed in each file that was really written."""
    updated = ", ".join(f"{name} ({what})" for name, what in written.items()) or "nothing"
    tasks = f"{standing.completed}/{standing.total} tasks complete" if standing.total else ""
    loops = _UNKNOWN if standing.loops is None else f"{len(standing.loops)} ({', '.join(standing.loops)})"
    progress = _UNKNOWN if standing.percent is None else f"[{progress_bar(standing.percent)}] {standing.percent}%"
    phase_id = re.match(r"(?i)phase[ -][\d.]*\d", standing.phase or "")
    lines = [
        "```gsd-status",
        f"📋 UPDATED: {updated}",
        "",
        "CURRENT STATE:",
        f"- Phase: {_joined(standing.phase or _UNKNOWN, tasks)}",
        f"- Task: {_joined(standing.task or _UNKNOWN, standing.task_status)}",
        f"- Active loops: {loops.removesuffix(' ()')}",
        "",
        "AVAILABLE ACTIONS:",
        "📋 /continue | /pause | /status | /add-loop | /discuss",
        *(["Loop actions: /close-loop [ID] | /explore-loop [ID] | /defer-loop [ID]"] if standing.loops else []),
        *(["Phase actions: /complete-phase"] if standing.percent == 100 else []),
        "",
        f"NEXT: {shorten(standing.next_action or _UNKNOWN, 200)}",
        "SELF-CHECK: agent has completed the following action",
        *(f"- [{'x' if name in written else ' '}] {name} update" for name in ("WORK.md", "INBOX.md", "HISTORY.md")),
        "",
        "---",
        f"📊 PROGRESS: {f'{phase_id[0]} ' if phase_id else ''}{progress}{f' ({tasks})' if tasks else ''}",
        "---",
        "```",
    ]
    return "\n".join(lines)


def _joined(subject: str, remark: str | None) -> str:
    parts = [subject, remark] if remark and remark not in subject else [subject]
    return " - ".join(shorten(part, 120) for part in parts)
