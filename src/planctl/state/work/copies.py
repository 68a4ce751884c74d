"""The files under HISTORY/: their text, and finding those that an interrupted promotion left."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from planctl.model.errors import PlanError
from planctl.model.text import BLANK, BOM, split_lines, with_lf
from planctl.model.work.entry import Entry
from planctl.model.work.key_events import events_of
from planctl.model.work.work import Work
from planctl.parsers.work import parse_work
from planctl.project.documents import load_work
from planctl.project.locations import markdown_in
from planctl.proof.transfer import prove_transfer
from planctl.writers import style
from planctl.writers.work import key_events

_OPENING = r"\ufeff?# ([^\r\n]+)\s+Promoted from ([^\r\n]+) on (\d{4}-\d\d-\d\d)\."
_EARLIER = "## Earlier wording"


class Leftover(NamedTuple):
    """A copy of entries that are still in the log. `only_here` are those of its entries that are not."""

    path: Path
    work: Work
    day: str
    has_label: bool
    only_here: list[Entry]


def history_files(work_file: Path) -> Iterator[tuple[Path, Work]]:
    for path in markdown_in(work_file.with_name("HISTORY")):
        with suppress(PlanError):  # a file that cannot be read is no copy of ours
            yield path, load_work(path)


def leftovers(work_file: Path, work: Work, label: str, entries: Sequence[Entry]) -> list[Leftover]:
    """The copies that promoting these entries must replace; those under the same label come first."""
    found = []
    for path, copy in history_files(work_file):
        opening = re.match(_OPENING, copy.text)
        if opening and opening[2] == work_file.name and (live := _still_in_log(copy, work)):
            has_label = opening[1].casefold() == label.casefold()
            only_here = [entry for entry in copy.entries if entry not in live]
            if has_label or (not only_here and set(live.values()) & set(entries)):
                found.append(Leftover(path, copy, opening[3], has_label, only_here))
    return sorted(found, key=lambda leftover: not leftover.has_label)


def _still_in_log(copy: Work, work: Work) -> dict[Entry, Entry]:
    """Each copied entry's version in the log. An id alone proves nothing, as people use ids again."""
    free: dict[str, list[Entry]] = {}
    for entry in work.entries:
        free.setdefault(entry.id, []).append(entry)
    pairs: dict[Entry, Entry] = {}

    def pair(is_same: Callable[[Entry, Entry], bool]) -> None:
        for old in copy.entries:
            if old not in pairs and (new := next((e for e in free.get(old.id, ()) if is_same(old, e)), None)):
                pairs[old] = new
                free[old.id].remove(new)

    pair(lambda old, new: _text(old) == _text(new))
    pair(_is_edited)
    if pairs:  # so the log was never trimmed, and its ids are still those of the copy
        pair(lambda old, new: old.task == new.task or (old.title, old.body) == (new.title, new.body))
    return pairs


def _is_edited(old: Entry, new: Entry) -> bool:
    """Of one task, and logged in the same minute or alike in two of time, title and body."""
    if old.task != new.task:
        return False
    if old.timestamp == new.timestamp and ":" in (old.timestamp or ""):
        return True
    parts = [(old.timestamp, new.timestamp), (old.title, new.title), (old.body, new.body)]
    agreeing = [before for before, after in parts if before == after]
    return len(agreeing) > 1 and any(agreeing) and (old.timestamp == new.timestamp or bool(old.body))


def _text(entry: Entry) -> str:
    return with_lf(entry.node.text).rstrip(BLANK)


def with_only_copies(entries: Sequence[Entry], old: Sequence[Leftover]) -> list[Entry]:
    """The entries, after those that now stand nowhere but in the leftovers."""
    return [*{_text(entry): entry for leftover in old for entry in leftover.only_here}.values(), *entries]


def copy_text(
    work_file: Path, work: Work, label: str, entries: Sequence[Entry], old: Sequence[Leftover], day: date | str
) -> str:
    """The entries word for word, their key events, and whatever else only the leftovers say."""
    newline, held = style.newline_at(work.text, entries[0].node.start), with_only_copies(entries, old)
    head = [f"# {label}", f"Promoted from {work_file.name} on {day}."]
    if events := events_of(work, entries):
        head += ["## Key Events", *key_events.copied(work.text, events, newline)]
    log = ["## Session Log", *(entry.node.text.rstrip("\r\n") for entry in held)]
    if lines := _lines_only_in(old, "\n".join([work.text, *head, *log, "## Key Events", _EARLIER])):
        head += [_EARLIER, newline.join(f"> {line}" for line in lines)]
    return BOM * work.text.startswith(BOM) + (newline * 2).join([*head, *log]) + newline


def prove_copy(text: str, work: Work, entries: Sequence[Entry], old: Sequence[Leftover]) -> None:
    """Raise unless the copy has all that leaves the log or the leftovers, and reads back as just those entries."""
    held, events = with_only_copies(entries, old), events_of(work, entries)
    prove_transfer([*(work.text[slice(*event.span)] for event in events), *(entry.node.text for entry in held)], text)
    prove_transfer(map(_text, held), "\n".join(map(_text, parse_work(text).entries)), alone=True)
    for line in _lines_only_in(old, "\n".join([work.text, "## Key Events", _EARLIER])):
        prove_transfer([line], text)


def _lines_only_in(old: Sequence[Leftover], kept: str) -> list[str]:
    """Either side may be the one that was edited, so no line is dropped. A header is reduced to its title."""
    lines = []
    for leftover in old:
        titles = {entry.line: entry.title for entry in leftover.work.entries}
        for number, line in enumerate(split_lines(re.sub(_OPENING, _line_ends, leftover.work.text, count=1)), 1):
            lines.append(titles.get(number, line).removeprefix("> ").rstrip(BLANK))
    whole = set(split_lines(kept))
    return [line for line in dict.fromkeys(lines) if line not in whole and line not in kept]


def _line_ends(found: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", "", found[0])
