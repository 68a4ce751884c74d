"""Read single lines by task_form_lines.lark: a heading's or bullet's text, a status, and a table's row."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from planctl.grammars import Grammar
from planctl.model.plan.task import marker_in
from planctl.model.status import USUAL_MARKERS, Status
from planctl.model.status_words import EMOJI, EXPECTED_WORDS, WORDS
from planctl.model.text import BLANK, name_key
from planctl.model.tree.node import Node, Span, child
from planctl.model.vocabulary import PHASE_WORD, STATUS_LABEL_WORD, TASK_WORD
from planctl.parsers.tree import Leaf

ANY_EMOJI = f"[{''.join(EMOJI.values())}]"
LONGEST_LINE = 4000  # of a bullet or a cell. The patterns look ahead, so a longer one is read only at its start.
_QUALIFIED = r"(?i)\b(?:partial(?:ly)?|partly|mostly|except|but|not)\b|\b\d\d?%|\b(\d+)/(?!\1\b)\d"
_WORST_FIRST = (Status.BLOCKED, Status.IN_PROGRESS, Status.PENDING, Status.SKIPPED, Status.COMPLETED)


class Marker(NamedTuple):
    span: Span
    status: Status


def _any_of(words: Iterable[str]) -> str:
    spelled = "|".join(sorted(set(words), key=lambda word: (-len(word), word)))
    return "(?i:" + spelled.replace(" ", r"\\?[\s_-]") + r")(?![^\W_])"


@cache
def _grammar() -> Grammar:
    terminals = {"_TASK": TASK_WORD, "_PHASE": PHASE_WORD, "_STATUS_LABEL": STATUS_LABEL_WORD}
    terminals["_EMOJI"] = rf"{ANY_EMOJI}\ufe0f?+"
    terminals["_WORD"] = _any_of(word for language in WORDS for words in language.values() for word in words)
    terminals["_EXPECTED_WORD"] = _any_of(word for words in EXPECTED_WORDS.values() for word in words)
    for status, emoji in EMOJI.items():
        words = [*EXPECTED_WORDS[status], *(word for language in WORDS for word in language[status])]
        terminals[f"_{status.name}"] = f"[{emoji}]|{_any_of(words)}"
    return Grammar(("task_form_lines",), tuple(terminals.items()))


def may_say_status(text: str) -> bool:
    """A quick test, which spares most files the compiling of the grammar's long patterns."""
    key = f" {name_key(re.sub(r'[!-&(-@[-`{-~–—]', ' ', text))} "
    said = (word for language in WORDS for words in language.values() for word in words)
    return (
        "[" in text
        or bool(re.search(ANY_EMOJI, text))
        or any((f" {word} " if word.isascii() else word) in key for word in said)
    )


def read(rule: str, text: str, span: Span) -> Node:
    """That part of the text. It has no children if it does not follow the rule."""
    start, end = span
    return Leaf("TEXT", text[start:end], start, 1, (_grammar(), (rule,)))


@lru_cache(maxsize=512)
def status_of(marker: str) -> Status:
    """Where an emoji and a word differ, the word counts; but never to finish what the emoji leaves open."""
    if marker.lstrip("\\").startswith("[") and len(inside := marker_in(marker)) == 1 and inside.isascii():
        return next((status for status, known in USUAL_MARKERS.items() if inside in known), Status.UNKNOWN)
    if not marker.strip(BLANK + "-–—"):
        return Status.PENDING
    parts = read("status", marker, Span(0, len(marker))).children
    said = [(Status(part.kind), part.text[0].isalpha()) for part in parts if part.kind in _WORST_FIRST]
    words, emoji = ({status for status, is_word in said if is_word is wanted} for wanted in (True, False))
    found = words if words - {Status.COMPLETED} else words | emoji
    return next((status for status in _WORST_FIRST if status in found), Status.UNKNOWN)


def expected_marker(text: str, span: Span, rule: str = "expected") -> Marker | None:
    """Where a status is expected, words that we do not know are unfinished: but for `✅ Verified`, say."""
    tree = read(rule, text, Span(span.start, min(span.end, span.start + LONGEST_LINE)))
    if not (node := child(tree, "status")):
        return None
    if getattr(node, "type", "") != "STATUS__UNKNOWN" or not node.text.strip("-–—"):
        return Marker(node.span, status_of(node.text))
    emoji = re.search(rf"^{ANY_EMOJI}|{ANY_EMOJI}\ufe0f?$", node.text)
    is_qualified = re.search(_QUALIFIED, node.text)
    status = status_of(node.text) if emoji else Status.UNKNOWN
    is_doubtful = status.finished and (is_qualified or not (emoji and status_of(emoji[0]).finished))
    return Marker(node.span, Status.UNKNOWN if is_doubtful else status)


def status_alone(text: str) -> Status | None:
    """If the text says a status that we know, and nothing more."""
    status = child(read("expected", text, Span(0, len(text))), "status") if len(text) < 30 else None
    is_known = status and getattr(status, "type", "") == "STATUS__EXPECTED" and not text[status.end :].strip("*`_")
    return status_of(status.text) if status and is_known else None


def trimmed(text: str, span: Span) -> Span:
    """Less the space around it. An empty one stands after the first space."""
    written = text[span.start : span.end]
    if not written.strip(BLANK):
        return Span(at := span.start + written.startswith(" "), at)
    return Span(span.end - len(written.lstrip(BLANK)), span.start + len(written.rstrip(BLANK)))
