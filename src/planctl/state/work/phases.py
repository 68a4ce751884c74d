"""Which log entries make up a phase."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.model.tree.node import child_text
from planctl.model.work.entry import Entry, mentions, task_names
from planctl.model.work.work import Work, state_tag
from planctl.state.work.sticky_note import phase_id, standing_of

_NUMBER = r"\d+(?:\.\d+)*[a-z]?\b"
_PHASE = rf"phase[ -]?{_NUMBER}"


class PhaseLog(NamedTuple):
    """`label` is the phase's id as the file spells it; `name` is empty if the file gives none."""

    label: str
    name: str
    entries: tuple[Entry, ...]


def phase_log(work: Work, phase: str, promoted: Sequence[Entry]) -> PhaseLog:
    """The entries that name the phase, and the others of its tasks.

    Where no entry ever named the current phase, the log is that phase's own, as GSD-Lite began.
    """
    wanted, current = _key(phase), standing_of(work, None).phase
    is_current = current is not None and _key(current) == wanted
    ties = {entry: _phases_of(entry) or _phases_above(work, entry) for entry in work.entries}
    named = [entry for entry in work.entries if wanted in ties[entry]]
    if is_current and not named and not any(wanted in _phases_of(entry) for entry in promoted):
        first = max((at + 1 for at, entry in enumerate(work.entries) if ties[entry]), default=0)
        entries = [entry for entry in work.entries[first:] if not _is_named_in(work, "parked_tasks", entry)]
    else:
        tasks = {name for entry in named for name in task_names(entry.task)}

        def is_of_its_tasks(entry: Entry) -> bool:
            return bool(tasks & task_names(entry.task)) or (is_current and _is_named_in(work, state_tag(work), entry))

        entries = [e for e in work.entries if wanted in ties[e] or (not ties[e] and is_of_its_tasks(e))]
    known = {key: label for found in ties.values() for key, label in found.items()}
    known |= {_key(current): phase_id(current) or current} if current else {}
    if not entries:
        hint = f"the file names {listing(known.values())}" if known else "the file names none, so use `task`"
        raise PlanError("no_match", f'no entry is in the phase "{phase}"; {hint}', work.path)
    name = re.match(rf"(?i)(?:phase[ -]?)?{_NUMBER}(?: \(|: | - )([^\W\d].*?)(?:\)|,| - | \(|$)", current or "")
    return PhaseLog(known[wanted], name[1] if name and is_current else "", tuple(entries))


def _key(phase: str) -> str:
    """`PHASE-001`, `Phase 1: Ovens` and `1` are one phase."""
    found = re.match(rf"(?:phase[ -]?)?({_NUMBER})", phase := phase.casefold())
    return re.sub(r"\b0+(?=\d)", "", found[1]) if found else re.split(r" - | \(", phase)[0]


def _phases_of(entry: Entry) -> dict[str, str]:
    """By key, those in the header's task or a `**Phase:**` line. One in a title is often a task's own step."""
    fields = re.findall(r"(?im)(?:^|\r)\*\*phase(?::\*\*|\*\*:) *([^\r\n]+)", child_text(entry.node, "text") or "")
    labels = re.findall(rf"(?i)(?<![\w-]){_PHASE}(?![-.]?\w)", entry.task or "")
    labels += [phase_id(field) or field for field in fields if re.match(rf"(?i){_PHASE}|{_NUMBER}", field)]
    return {_key(label): label for label in labels}


def _phases_above(work: Work, entry: Entry) -> dict[str, str]:
    titles = [section.title for section in work.sections if section.node.start < entry.node.start < section.node.end]
    return {_key(found[0]): found[0] for title in titles if (found := re.search(rf"(?i)\b{_PHASE}", title))}


def _is_named_in(work: Work, tag: str, entry: Entry) -> bool:
    return any(mentions(work.understanding.get(tag, "").casefold(), name) for name in task_names(entry.task))
