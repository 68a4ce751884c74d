"""The reasons that a plan's new log entries give."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planctl.changes.change import TaskChange, tasks_of
from planctl.matching.pairs import grouped
from planctl.matching.wording import SMALL_WORDS, own_title, stem, unformatted, words_in
from planctl.model.dependencies.references import expand
from planctl.model.plan.log import entries_since, renamings_in, without_verdict
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import lineage
from planctl.model.plan.task import Task, ancestry
from planctl.model.text import words
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD

_STATUS_VERBS = ("Completed", "Started", "Blocked", "Skipped", "Reopened")
_OF_A_TASK = rf"({'|'.join(_STATUS_VERBS)}|Removed|Edited|Reassigned) (?:Task (\S+)(?: - |$| (?=\(|by )))?(.*)"
_OF_A_SECTION = r"(?:Archived|Restored) (.*?)(?:, with \d+ unfinished tasks?,)? (?:to|from) .*?\.md(?: \((.*)\))?"
PROMPT = "WHY"  # where the reason goes, in a command that is offered
_BY_OWNER = r"(?: by \S+(?: [^\s(]+){0,2})?"
_NAME = r"@?[^\W_](?:[\w./–-]*[^\W_])?"
_NUMBERS = rf"{TASK_WORD}\s*#?(\d+(?:(?:[-–]|,? and |, ?| & )\d+)*)(?!\w|\.\d)"
# An id that is a plain word, as a Cursor todo's may be, must be set apart: `sow, water: ...`, `task sow` or code.
_WORD_IDS = r"(?i)^([\w-]+(?:, [\w-]+)*):|\b(?:task|todo) (\w+)|`(\w+)`"
# An entry with no other words than these and the task's own says what happened, and not why.
_EMPTY_WORDS = SMALL_WORDS | {
    stem(word)
    for word in words_in(
        "task completed done finished ticked marked started blocked skipped reopened removed deleted dropped edited"
        " reworded archived moved added was now"
    )
}


class _Said(NamedTuple):
    turn: int  # a later entry's is higher
    text: str


class Reasons:
    """An entry in planctl's own wording gives its note. Any other gives all its text."""

    def __init__(self, old: Plan, new: Plan) -> None:
        self._notes: dict[Task, _Said] = {}
        self._done_notes: dict[Task, str | None] = {}
        self._section_notes: dict[str, _Said] = {}
        self._mentions: dict[str, list[_Said]] = {}  # by each id and word in them
        entries = [without_verdict(words(entry.text)) for entry in entries_since(old.log, new.log)]
        entries = [text for text in entries if not text.endswith(f": {PROMPT}")]
        tasks = [task for plan in (old, new) for task in (*plan.tasks, *plan.criteria)] if entries else []
        self._by_title = grouped(tasks, lambda task: unformatted(task.title))
        self._by_id = grouped(tasks, lambda task: task.id and task.id.lower())
        self._headings = {"the plan", *(unformatted(section.title) for section in old.sections)} if entries else set()
        for turn, text in enumerate(entries):
            if not (renamings_in(text) or self._read_task_entry(turn, text) or self._read_section_entry(turn, text)):
                self._remember(_Said(turn, text))

    def done_note(self, task: Task) -> str | None:
        return self._done_notes.get(task)

    def reason_for(self, change: TaskChange) -> str | None:
        """The newest. What is said of a parent or a phase that went covers all that went with it."""
        if not self._by_title:
            return None
        found = [*self._about(tasks_of(change)), *self._mentioning(change.ref, change.title)]
        if not found and change.old_task and change.kind in ("removed", "archived"):
            found += self._about(ancestry(change.old_task)[1:])
            names = [unformatted(section.title) for section in lineage(change.old_task.section)]
            found += filter(None, map(self._section_notes.get, [*names, "the plan"]))
        return max(found).text if found else None

    def _about(self, tasks: Iterable[Task]) -> Iterator[_Said]:
        for task in tasks:
            if task in self._notes:
                yield self._notes[task]
            yield from self._mentioning(task.id, own_title(task))

    def _mentioning(self, name: str | None, title: str) -> Iterator[_Said]:
        if not self._mentions:
            return
        own, found = words_in(title), list(self._mentions.get(f"#{name}".lower(), ()))
        if own and (own[1:] or not name or name.startswith("@")):  # one word is too easily said by chance
            phrase, fewest = f" {' '.join(own)} ", min((self._mentions.get(word, []) for word in own), key=len)
            found += (said for said in fewest if phrase in f" {' '.join(words_in(said.text))} ")
        known = _EMPTY_WORDS | set(map(stem, (*own, *words_in(name or ""))))
        for said in found:
            if any(w not in known and stem(w) not in known and not re.search(r"\d", w) for w in words_in(said.text)):
                yield said

    def _remember(self, said: _Said) -> None:
        text = re.sub(rf"{PHASE_WORD}\s*[\d.]+", "", said.text.replace("\\", ""))
        names = [name for name in re.findall(_NAME, text) if re.search(r"[\d_-]", name) and not name.isdecimal()]
        names += [name for run in re.findall(_WORD_IDS, text) for name in re.findall(r"[^\W\d]+", "".join(run))]
        names += [name for run in re.findall(_NUMBERS, text) for name in re.findall(r"[\d–-]+", run)]
        ids = {f"#{one}".lower() for name in names for one in (name, *(expand(name) or ()), *name.split("/"))}
        for key in ids.union(words_in(said.text)):
            self._mentions.setdefault(key, []).append(said)

    def _read_task_entry(self, turn: int, text: str) -> bool:
        """As in `Skipped Task 1.2 - Title by ann (why)`. It is about that task, whatever its title mentions."""
        if not (found := re.fullmatch(_OF_A_TASK, text)):
            return False
        verb, name, rest = found.groups()
        with_id, rest = self._by_id.get((name or "").replace("\\", "").lower(), []), f" {rest}"
        for end in _title_ends(rest):
            if namesakes := self._by_title.get(unformatted(rest[:end])):
                tasks = [task for task in namesakes if task in with_id] if name else namesakes
                tasks = tasks or (namesakes if len(namesakes) <= 2 else [])  # it had another id for a while
                note = _note_in(verb, rest[end:])
                break
        else:
            if not name:
                return False
            # The title was another when this was written; or somebody has put a reason in its place.
            title, _, remark = rest.partition(" (")
            titles = {word for task in with_id for word in words_in(task.title)} - SMALL_WORDS
            is_title = verb not in ("Skipped", "Removed", "Blocked") or not titles.isdisjoint(words_in(title))
            is_in_title = set(words_in(remark)) <= titles | SMALL_WORDS
            tasks = with_id
            note = (None if is_in_title else remark.removesuffix(")")) if is_title else rest.strip()
        if verb == "Edited":  # under a wholly new title, it seems to have been dropped
            tasks = [*tasks, *with_id]
        if verb == "Completed":
            self._done_notes |= dict.fromkeys(tasks, note)
        elif note:
            self._notes |= dict.fromkeys(tasks, _Said(turn, note))
            self._remember(_Said(turn, note))
        return True

    def _read_section_entry(self, turn: int, text: str) -> bool:
        """As in `Archived Phase 2: Title to PATH (why)`, or `Removed Phase 2: Title (why)`."""
        if found := re.fullmatch(_OF_A_SECTION, text):
            name, note = unformatted(found[1]), found[2]
        elif text.startswith(("Removed ", "Archived ")):
            rest = re.sub(r", with \d+ \w+ tasks?,?", "", text[text.index(" ") :])
            end = next((end for end in _title_ends(rest) if unformatted(rest[:end]) in self._headings), None)
            if end is None:
                return False
            name, note = unformatted(rest[:end]), _note_in("Removed", rest[end:])
        else:
            return False
        if note:
            self._section_notes[name] = _Said(turn, note)
        return True


def _title_ends(text: str) -> list[int]:
    """The longest title first, as one may have brackets of its own."""
    return [len(text), *reversed([found.start() for found in re.finditer(r" \(| by | from ", text[:2000])])]


def _note_in(verb: str, after_title: str) -> str | None:
    if verb == "Reassigned" or not after_title:
        return None
    found = re.fullmatch(_BY_OWNER * (verb in _STATUS_VERBS) + r"(?: \((.*)\))?", after_title)
    return found[1] if found else after_title.strip()
