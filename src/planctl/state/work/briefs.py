"""`work resume` and `work status`. Neither writes."""

import os
from pathlib import Path
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.text import split_lines, trim_blank_lines
from planctl.model.work.loop import Loop
from planctl.model.work.work import Work, footer_start, session_log_section, state_tag
from planctl.project.documents import load_work
from planctl.project.locations import StrPath
from planctl.state.work.sticky_note import standing_of, sticky_note

DEFAULT_MAX_CHARS = 6000
_LAST_ENTRIES = 5
_TAIL_LINES = 15
_CUT = " [...]"
_PROTOCOLS = ("PROTOCOL.md", "template/PROTOCOL.md", "gsd-lite/PROTOCOL.md", ".gsd-lite/PROTOCOL.md")


class Brief(NamedTuple):
    """`cut` names the parts that were shortened or left out."""

    text: str
    cut: tuple[str, ...]
    work: Work
    loops: tuple[Loop, ...]

    @property
    def protocol(self) -> Path | None:
        """The PROTOCOL.md to read first, if there is one."""
        return protocol_beside(self.work)


class WorkStatus(NamedTuple):
    standing: dict[str, object]
    sticky_note: str


def resume(path: StrPath | Work | None = None, *, max_chars: int = DEFAULT_MAX_CHARS) -> Brief:
    """The blocks, the last entries' headers and the open loops, in fewer than `max_chars` characters."""
    if max_chars < 1:
        raise PlanError("bad_value", "the most characters must be 1 or more")
    work = path if isinstance(path, Work) else load_work(path)
    loops = tuple(loop for loop in loops_beside(work) or () if loop.open)
    first = [tag for tag in (state_tag(work), "next_action", "blockers") if tag in work.understanding]
    parts = {tag: work.understanding[tag] or "(empty)" for tag in (*first, *work.understanding)}
    parts["Last entries"] = "\n".join(map(str, work.entries[: -_LAST_ENTRIES - 1 : -1])) or _log_tail(work)
    parts["Open loops"] = "\n".join(f"{loop.id}: {loop.title}" for loop in loops) or "None"
    title = f"# Resuming {work.path or 'WORK.md'}"
    if protocol := protocol_beside(work):
        title += f"\n\nRead {protocol} first."
    text, cut = _fit(title, parts, max_chars - 1)
    return Brief(text, cut, work, loops)


def status(path: StrPath | Work | None = None) -> WorkStatus:
    """The `gsd-status` sticky note, and the facts in it."""
    work = path if isinstance(path, Work) else load_work(path)
    standing = standing_of(work, loops_beside(work))
    return WorkStatus(standing._asdict(), sticky_note(standing, {}))


def loops_beside(work: Work) -> tuple[Loop, ...] | None:
    """The loops of the INBOX.md beside the file; None if there is no file to look beside."""
    if work.path is None:
        return None
    inbox = work.path.with_name("INBOX.md")
    return load_work(inbox).loops if inbox.is_file() else ()


def protocol_beside(work: Work) -> Path | None:
    return next(filter(os.path.isfile, (work.path.parent / name for name in _PROTOCOLS)), None) if work.path else None


def _log_tail(work: Work) -> str:
    """The oldest logs have no ids, so their last lines stand in for headers."""
    section = session_log_section(work)
    end = footer_start(work.text)
    runs = [leaf for leaf in (section.node if section else work.root).leaves() if leaf.kind == "text"]
    text = "\n".join(work.text[run.start : min(run.end, end)] for run in runs if section or not work.understanding)
    lines = [] if "[EXAMPLE-" in text else split_lines(trim_blank_lines(text))
    return "\n".join(lines[-_TAIL_LINES:]) or "None"


def _fit(title: str, parts: dict[str, str], limit: int) -> tuple[str, tuple[str, ...]]:
    """Shorten the longest parts first; if that is not enough, drop parts from the end."""
    longest = max(map(len, parts.values()))
    for kept in range(len(parts), 0, -1)[:20]:
        whole = _layout(title, parts, kept, longest)
        if len(whole[0]) <= limit:
            return whole
        low, high, best = 40, max(40, longest), None
        while low <= high:
            cap = (low + high) // 2
            attempt = _layout(title, parts, kept, cap)
            low, high, best = (cap + 1, high, attempt) if len(attempt[0]) <= limit else (low, cap - 1, best)
        if best:
            return best
    note = f"[Cut to fit {limit + 1} characters]"
    return (next(iter(parts.values()))[: max(limit - len(note) - 1, 0)] + f"\n{note}").strip()[:limit], tuple(parts)


def _layout(title: str, parts: dict[str, str], kept: int, cap: int) -> tuple[str, tuple[str, ...]]:
    shown = list(parts.items())[:kept]
    cut = (*(name for name, body in shown if len(body) > cap), *list(parts)[kept:])
    pieces = [f"## {name}\n{body if len(body) <= cap else body[:cap].rstrip() + _CUT}" for name, body in shown]
    note = [f"[Cut to fit: {', '.join(cut)}]"] if cut else []
    return "\n\n".join([title, *pieces, *note]), cut
