"""What a task says, with its formatting left out."""

import re
from functools import lru_cache
from unicodedata import normalize

from planctl.model.plan.task import Task, own_text, surroundings, wrapped_lines
from planctl.model.text import seen, with_lf

# Chinese and Japanese have no spaces: a Han character or a run of katakana is a word, and hiragana is grammar.
WORD = r"[\u3400-\u9fff]|[\u30a1-\u30ff]+|[^\s!-/:-@\[-`{-~\u2000-\u30ff\u3400-\u9fff]+"
ARTICLES = frozenset(["a", "an", "the"])
SMALL_WORDS = ARTICLES | {"and", "or", "for", "with", "from", "into", "in", "on", "of", "to", "at", "by", "is", "as"}

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\S")
# What starts a line as a quote or a list item, or fills it as a rule; and a fence.
_BLOCK_MARKS = re.compile(
    r"^(?:[ \t]*+(?:>|(?:[-*+]|\d{1,9}[.)])(?=\s)))*+[ \t]*+(?:[-*_=|: \t]++$|`{3,}+(?!.*`)|~{3,}+)?", re.M
)
_CODE_OR_EMPHASIS = re.compile(r"(`{1,2}+)([^`]++)\1|(?<![^\W_])[*_]++|[*_]++(?![^\W_])|`")
_ENDING = re.compile(
    r"(?<=\w{2})(?:ications?|i[sz]ations?|ations?|ions?|ments?|ings?|i?ed|(?<!s)s|i?es|i?ers?|ors?|ly|e|y)$"
)
_IRREGULAR = {
    "wrote": "write", "written": "write", "ran": "run", "made": "make", "built": "build", "sent": "send",
    "kept": "keep", "found": "find", "chose": "choose", "chosen": "choose", "shown": "show", "hidden": "hide",
}  # fmt: skip
_PLACEHOLDER = re.compile(
    r"(?:tb[adc]|to be (?:determined|defined|decided|planned))"
    r"(?: (?:run|during|after|in|at|by|when|once|later|based|will|to be|depends|pending)\b.*)?"
    r"|(?:to do|todo|xxx|none(?: yet)?|(?:no )?(?:tasks?|plans?) (?:yet|tbd)|(?:task )?(?:description|title)"
    r"|placeholder(?: task)?)?"
)
_REMEMBERED = 1 << 15  # most of a plan's text is the same in its next version


@lru_cache(_REMEMBERED)
def unformatted(markdown: str) -> str:
    """Its words and signs, each after one space: the same however a formatter wraps, escapes or emphasises it."""
    text = seen(markdown).replace("\\", "")
    if "&" in text and ";" in text:
        from html import unescape

        text = unescape(text)
    text = _CODE_OR_EMPHASIS.sub(lambda found: found[2] or "", re.sub(r"<(https?:[^\s<>]+)>", r"\1", text))
    return " ".join(_TOKEN.findall(text))


def unformatted_lines(markdown: str) -> str:
    return unformatted(_BLOCK_MARKS.sub("", markdown))


@lru_cache(_REMEMBERED)
def words_in(text: str) -> tuple[str, ...]:
    """In lower case. `1.2` is one word."""
    found = re.findall(rf"\d+(?:\.\d+)+|{WORD}", normalize("NFKC", seen(text)).replace("\\", "").casefold())
    return tuple(word for word in found if any(map(str.isalnum, word)))


@lru_cache(_REMEMBERED)
def stem(word: str) -> str:
    """Roughly: `tests`, `tested` and `testing` have one. A word with a digit is its own."""
    if not word.isalpha():
        return word
    shorter = _ENDING.sub("", _IRREGULAR.get(word, word))
    return re.sub(r"(?<=\w)(\w)\1$", r"\1", _ENDING.sub("", shorter) if len(shorter) > 4 else shorter)


@lru_cache(_REMEMBERED)
def stems_in(text: str, left_out: frozenset[str] = frozenset()) -> frozenset[str]:
    return frozenset(stem(word) for word in words_in(text) if word not in left_out)


@lru_cache(_REMEMBERED)
def is_placeholder(text: str) -> bool:
    """Such as `TBD`, `...`, a template's `[First task]`, or the legend `Pending, [-] Started, [x] Done`.

    It may say when it will be filled in, as in `TBD (run /plan-phase 2)`. `TBD: choose a database` is work.
    """
    is_slot = re.fullmatch(r"\\?\[[^][]*\]|\{+[^{}]*\}+", text.strip("*_ "))
    is_legend = re.match(r"(?i)(?:pending|to ?do|not started)\W+\[.\\?\]", text)
    return bool(text and (is_slot or is_legend or _PLACEHOLDER.fullmatch(" ".join(words_in(text)))))


def own_title(task: Task) -> str:
    """Less what its dialect writes there for tags and dependencies, such as `[P]` and `(depends on T012)`."""
    return _less_marks(task, task.title)


def own_paragraph(task: Task) -> str:
    """That, with the lines that it may have been wrapped onto."""
    wrapped = wrapped_lines(task)
    return _less_marks(task, " ".join([task.title, *wrapped.split()]) if wrapped else task.title)


def unformatted_body(task: Task) -> str:
    """What is under its first paragraph, less its subtasks. A table's row has its details in other cells."""
    return unformatted_lines(with_lf(own_text(task.node) or "\n".join(task.details[bool(wrapped_lines(task)) :])))


def _less_marks(task: Task, text: str) -> str:
    dialect = surroundings(task).dialect
    if "[" not in text and "(" not in text:
        return text
    for key, template in dialect.flags.items():
        if key in task.tags:
            mark = re.escape(template.format(task.tags[key])).replace(r"\[", r"\\?\[").replace(r"\]", r"\\?\]")
            text = re.sub(rf"{mark}\s*", "", text, count=1)
    if dialect.depends_remark and "(depends" in text.lower():
        from planctl.parsers.dependencies import remarks
        from planctl.parsers.plan_rules import rules_of

        for remark in reversed(list(remarks(text, rules_of(dialect)))):
            text = text[: remark.start].rstrip() + text[remark.end :]
    return text.strip()
