"""Changes as people read them: grouped, with the changed words marked. Each format only has to spell this out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from planctl.changes.change import CONCERNS, TaskChange
from planctl.matching.wording import unformatted
from planctl.model.text import listing, plural, shared_start, shorten, words

Mark = Literal["", "removed", "added"]
Words = list[tuple[str, Mark]]

_MEANINGS = {
    "dropped": "open work is gone",
    "not-done": "ticked, but said not to be done",
    "waived": "open work is no longer required",
    "rewritten": "what was asked for has changed",
    "reopened": "finished work is open again",
    "no-work": "ticked, but only plans have changed",
}
_TOPICS = (
    *("finished", "added", "moved", "started", "blocked", "skipped", "reopened", "marked"),
    *("edited", "removed", "archived"),
)
_STATUS_TOPICS = {"completed": "finished", "in_progress": "started", "blocked": "blocked", "skipped": "skipped"}
_CONTEXT = 4  # words beside a change in the details
_MOST_WORDS = 40  # in one stretch that is shown
_MOST_COMPARED = 1000


class Item(NamedTuple):
    """One task. `lines` are its title, and then what else there is to say."""

    change: TaskChange
    lines: list[Words]


class Group(NamedTuple):
    """`topic` is a concern's code, or a word such as `finished`."""

    topic: str
    path: str | None
    items: list[Item]

    @property
    def is_concern(self) -> bool:
        return self.topic in CONCERNS

    @property
    def heading(self) -> str:
        if not self.is_concern:
            return self.topic.capitalize() if self.topic != "marked" else "Status changed"
        is_archived = self.items[0].change.kind == "archived"
        return f"{self.topic}: {'open work was archived' if is_archived else _MEANINGS[self.topic]}"

    @property
    def unexplained(self) -> list[TaskChange]:
        return [item.change for item in self.items if item.change.concern and item.change.reason is None]


def groups_of(changes: Iterable[TaskChange]) -> list[Group]:
    """The concerns first. A task is listed once, unless it has several concerns."""
    groups: dict[tuple[int, int, str, str], Group] = {}
    for own in _by_task(changes):
        for change in [one for one in own if one.concern] or [min(own, key=lambda one: _TOPICS.index(_topic(one)))]:
            topic = change.concern or _topic(change)
            # One command puts a whole group right, so a concern's kinds are kept apart where their remedies differ.
            remedy = change.kind if topic in ("dropped", "not-done", "waived") else "" if change.ref else "commands"
            key = not change.is_counted, (*CONCERNS, *_TOPICS).index(topic), change.path or "", remedy
            groups.setdefault(key, Group(topic, change.path, [])).items.append(Item(change, _lines(change, own)))
    return [groups[key] for key in sorted(groups)]


def totals(changes: Sequence[TaskChange]) -> str:
    if not changes:
        return "No task changed."
    counted = sum(change.is_counted for change in changes)
    shown = sum(bool(change.concern) for change in changes)
    tally = Counter(topic for own in _by_task(changes) for topic in set(map(_topic, own)))
    parts = [f"{tally[topic]} {topic.replace('marked', 'changed status')}" for topic in _TOPICS if tally[topic]]
    concerns = plural(shown, "concern") if shown else "No concerns"
    return concerns + f", {counted or 'none'} counted" * (counted != shown) + f"; {', '.join(parts)}."


def _by_task(changes: Iterable[TaskChange]) -> Iterable[list[TaskChange]]:
    found: dict[object, list[TaskChange]] = {}
    for change in changes:
        task = change.path, change.line, change.ref, change.title, change.kind == "removed"
        found.setdefault(task, []).append(change)
    return found.values()


def _topic(change: TaskChange) -> str:
    if change.kind == "status":
        return "reopened" if change.concern == "reopened" else _STATUS_TOPICS.get(change.after, "marked")
    return "moved" if change.kind == "renumbered" else change.kind if change.kind in _TOPICS else "edited"


def _lines(main: TaskChange, own: Sequence[TaskChange]) -> list[Words]:
    by_kind = {change.kind: change for change in own}
    title: Words = [(words(main.title), "")]
    if change := by_kind.get("title"):
        title = marked_words(change.before, change.after)
    if remarks := [remark for change in own if (remark := _remark(change, main))]:
        title.append((f"({'; '.join(remarks)})", ""))
    lines = [title]
    if (change := by_kind.get("details")) and (main.concern or _topic(main) == "edited"):
        lines.append(marked_words(" / ".join(change.before), " / ".join(change.after), _CONTEXT))
    elif main.concern == "not-done" and main.kind == "added" and main.new_task and main.new_task.details:
        lines.append([(shorten(words(" / ".join(main.new_task.details)), 200), "")])
    if main.concern == "not-done" and main.note:
        lines.append([("note:", ""), (main.note, "added")])
    if reason := main.reason:
        lines.append([(f"reason: {shorten(words(reason), 300)}", "")])
    return lines


def _remark(change: TaskChange, main: TaskChange) -> str:
    before, after = change.before, change.after
    match change.kind:
        case "status" if _topic(change) == "marked" or (change is not main and not change.concern):
            return f"{before} → {after}".replace("_", " ")
        case "added" if after != "pending":
            return str(after).replace("_", " ")
        case "removed" if after:
            return f"now in {after}"
        case "removed" if not change.concern:
            return str(before).replace("_", " ")
        case "moved":
            return f"{shorten(words(before), 50)} → {shorten(words(after), 50)}"
        case "renumbered":
            return f"was {before}" if before else "had no id"
        case "depends":
            return f"depends on {listing(after) or 'nothing'}, not {listing(before) or 'nothing'}"
        case "tags":
            return ", ".join(_tag_changes(before, after))
        case "archived" if change is not main:
            return "archived"
    return ""


def _tag_changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    for key in before | after:
        if key != "claimed" and before.get(key) != after.get(key):
            yield (
                "no " * (key not in after)
                + key
                + (f": {words(after[key])}" if after.get(key, "true") != "true" else "")
            )


def marked_words(before: str, after: str, context: int | None = None) -> Words:
    """The new text, with what was removed put back in its place. With `context`, unchanged stretches are cut short."""
    old, new = before.split(), after.split()
    one, other = ([unformatted(word) for word in text] for text in (old, new))
    start = shared_start(one, other)
    end = shared_start(one[start:][::-1], other[start:][::-1])
    middles = one[start : len(one) - end], other[start : len(other) - end]
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(middles[0]), 0, len(middles[1]))]
    if max(map(len, middles)) <= _MOST_COMPARED:
        steps = SequenceMatcher(None, *middles, autojunk=False).get_opcodes()
    parts: list[tuple[list[str], Mark]] = [(new[:start], "")]
    for step, first, last, other_first, other_last in steps:
        if step != "equal":
            parts.append((old[start + first : start + last], "removed"))
        parts.append((new[start + other_first : start + other_last], "" if step == "equal" else "added"))
    parts.append((new[len(new) - end :], ""))
    return [(_cut(run, _MOST_WORDS // 2 if mark or not context else context), mark) for run, mark in parts if run]


def _cut(run: list[str], kept: int) -> str:
    return " ".join(run if len(run) <= 2 * kept + 1 else [*run[:kept], "...", *run[-kept:]])
