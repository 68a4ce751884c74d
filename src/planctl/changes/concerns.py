"""The rules that read a task's words: what was lost from it, and whether it says that it was not done."""

import re
from collections import Counter
from collections.abc import Iterable

from planctl.matching.wording import ARTICLES, is_placeholder, own_paragraph, own_title, stem, words_in
from planctl.model.plan.checks import task_checks
from planctl.model.plan.section import is_title, lineage
from planctl.model.plan.task import Task, wrapped_lines
from planctl.model.text import shared_start

BOOKKEEPING_TAGS = ("depends", "owner", "claimed")
BLOCKED_DETAIL = r"(?i)[*_]*blocked[*_]*:"

_STATUS = (
    r"(?:planned|to[ -]?do|tbd|wip|in[ _-]progress|in review|not (?:yet )?(?:started|done|implemented)"
    r"|blocked|on hold|waiting|deferred|postponed|skipped|partially|n/a"
    # These are everyday words too, as in `(pending orders only)`, so they must stand alone.
    r"|(?:pending|open|new|paused|partial|ongoing|started|next|current|upcoming|remaining|future|later|optional|ready"
    r"|draft|done|completed?)(?! (?!(?:updates?|review|approval|for|on|in|until|after|when|if)\b)[^\W\d]))\b"
)
# What may go from a task as a matter of course.
_PASSING_DETAIL = (
    rf"{BLOCKED_DETAIL}|\W*_*(?:depends(?: on)?|dependenc(?:y|ies)|blocked by)[*_]*\s?:|\W*_*status[\W_]+{_STATUS}"
)
_PASSING_WORDS = re.compile(
    rf"(?i)[(\[][\W_]{{0,8}}+(?:status\W+)?(?:{_STATUS}|e\.g\.|depends\b|blocked by"
    rf"|(?:after|requires|needs) (?:task |phase )?T?\d)[^()\[\]]{{0,200}}+[)\]]"
    rf"|(?:\s[-–—]+\s|[:—←])[\W_]{{0,8}}+{_STATUS}[\W_]{{0,8}}+$|^[\W_]{{0,8}}+{_STATUS}[*_]*(?::|\s[-–—])"
    rf"|\s[-–—]+\s[*_]*(?:blocked|bloquead[ao]|waiting)\b.*|⚠.*"
    rf"|\b(?:tb[adc]|(?-i:WIP)|(?:(?-i:TODO)|in[ _-]progress)(?! [a-z])|to be (?:determined|defined|decided))\b"
    rf"|\b(?:depends on|blocked by):?(?:[\s,]+(?:and|tasks?|phases?|[\w.-]*\d[\w.-]*))+"
)

_VERBS = r"skip(?:s|ping)?|defer(?:s|ring|rals?|ments?)?|postpon(?:es?|ing|ements?)|stub(?:s|bing)?|follow[- ]?ups?"
_VERDICTS = (
    r"skipped|deferred|postponed|stubbed|n/a"
    r"|(?:not|no\s+longer)[\s*_]+(?:yet\s+)?(?:needed|done|run|applicable|implemented|automatable)"
    r"|(?:won.?t|will\s+not)[\s-]*(?:do|fix)|out[\s-]+of[\s-]+scope"
)
# Not a part of a name or a path, such as `--skip-tests` or `lib/stubs.py`, and not a count such as `0 skipped`.
_NOT_DONE = re.compile(
    rf"(?i)(?<![^\W_])(?<!\w[_/.])(?<!--)(?<!\b0 )(?<!\bno )(?:{_VERDICTS}|{_VERBS})(?![^\W_]|[_/.]\w|\()"
)
# A label is set apart, or in capitals. `Deferred loading of images` and `(skip blank rows)` have none.
_LABEL = re.compile(
    rf"(?i)(?:[(\[—–]|\s--?\s|^(?!\W*\w+ed [a-z]))[\W_]{{0,8}}+(?:{_VERDICTS})(?![^\W_])"
    rf"|(?:^|[(\[—–:]|\s--?\s)[\W_]{{0,8}}+(?:{_VERDICTS}|{_VERBS})"
    rf"(?=[*_]*(?:[:)\]]|\s[-–—(]|\.?\s*$| (?:for now|only|until|because|since|due to|as|to)\b))"
    rf"|(?-i:^[\W_]{{0,8}}+(?:SKIP|DEFER)(?:PED|RED)?|\b(?:SKIPPED|DEFERRED)[\W_]{{0,8}}+$)(?![^\W_])"
)
_CODE = re.compile(r"(?s)(`++).+?(?<!`)\1(?!`)|^[ \t]*~~~.*?^[ \t]*~~~|\]\([^()\s]*\)|https?://\S+", re.M)
_DATED = r"\(\d{4}-\d\d-\d\d"
_BMAD_FINDING = r"(?i)\W*(?:AI-)?Review\\?\]\s*\\?\["
_BMAD_DEFERRAL = r"(?i)\[Review\\?\]\s*\\?\[Defer\\?\]"

_LOOKING = (
    r"(?i)[\W_]*(?:step\s*[\d.]+\w?[\W_]+)?(?:re-?)?"
    r"(?:run|verify|verification|check|checkpoint|confirm|validate|validation|review|audit|final)(?![^\W_])"
)
_LOOKING_HEADING = r"(?i)(?<![^\W_])(?:verif[yi]|validat|final(?![^\W_]))"


def lost_words(old: Task, new: Task, new_subtasks: Iterable[Task] = ()) -> set[str]:
    """The words that are gone from its title and details. A detail may have become a subtask."""
    if re.match(_BMAD_FINDING, old.title):  # it is settled by saying what became of it
        return set()
    texts = [text for task in (new, *new_subtasks) for text in (task.id or "", task.title, *task.details)]
    kept = {word for text in (*texts, *map(" ".join, new.tags.items())) for word in words_in(text)}
    lasting = (_PASSING_WORDS.sub(" ", text) for text in _parts(old) if not _is_passing(text))
    gone = {word for text in lasting for word in words_in(text)} - kept - ARTICLES
    # In an ExecPlan, a milestone that is reached gives way to a dated and fuller account of it.
    if re.match(_DATED, new.title) and not re.match(_DATED, old.title) and len(kept) >= len(words_in(old.title)) + 5:
        gone -= set(words_in(old.title))
    stems = set(map(stem, kept)) if gone else set()
    beginnings: dict[str, list[str]] = {}
    for word in kept if gone else ():
        beginnings.setdefault(word[:4], []).append(word)
    return {
        word
        for word in gone
        if stem(word) not in stems and not any(_has_another_ending(word, w) for w in beginnings.get(word[:4], ()))
    }


def _has_another_ending(word: str, other: str) -> bool:
    """In any language."""
    shared = shared_start(word, other)
    longer, both = max(len(word), len(other)) - shared, len(word) + len(other) - 2 * shared
    return (word + other).isalpha() and shared >= 4 and longer <= min(shared - 2, 3) and both < shared


def _is_passing(text: str) -> bool:
    return bool(re.match(_PASSING_DETAIL, text)) or is_placeholder(text) or is_placeholder(text.partition(": ")[2])


def lost_checks(old: Task, new: Task) -> list[str]:
    kept = task_checks(new)
    return [check for check in task_checks(old) if check not in kept]


def not_done_words(old: Task | None, new: Task, note: str | None) -> list[str]:
    """The words, new to a ticked task or in its note, that say it was not done. A new task's must be a label."""
    if re.search(_BMAD_DEFERRAL, new.title):
        return []
    known = _admissions(_all_text(old or new))
    found = [word for word in _admissions([note or ""]) if word.lower() not in map(str.lower, known)]
    if old is None:
        labelled = [own_paragraph(new), *(f"{key}:" for key in new.tags), *new.tags.values()]
        labels = [_LABEL.search(_CODE.sub("code", text)) for text in labelled]
        labels += [_LABEL.match(_CODE.sub("code", text)) for text in _parts(new)[1:]]
        return _admissions(label[0] for label in labels if label) + found
    now = _admissions(_all_text(new))
    gained = Counter(map(_sense, now)) - Counter(map(_sense, known))
    return [word for word in now if _sense(word) in gained] + found


def _admissions(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in _NOT_DONE.findall(_CODE.sub("code", text))]


def _sense(admission: str) -> str:
    """`Skip blank lines` may become `Skips blank lines`."""
    return "".join(map(stem, words_in(admission)))[:6]


def _all_text(task: Task) -> list[str]:
    return [*_parts(task), *(f"{key}: {value}" for key, value in task.tags.items() if key not in BOOKKEEPING_TAGS)]


def _parts(task: Task) -> list[str]:
    """Its first paragraph, however that is wrapped, and then its other details."""
    return [own_paragraph(task), *task.details[bool(wrapped_lines(task)) :]]


def changes_no_file(task: Task) -> bool:
    """Whether it is a task to run, check or review something, so that finishing it may leave no trace."""
    headings = (section.title for section in lineage(task.section) if not is_title(section))
    return bool(re.match(_LOOKING, own_title(task))) or any(re.search(_LOOKING_HEADING, title) for title in headings)
