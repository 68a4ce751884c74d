"""Parse a dependency list into task ids, ranges and phases. A phase is named `phase:2`."""

import re
from collections.abc import Iterator

from planctl.model.text import number_key
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD

MAX_RANGE = 1000
MAX_ABSENT_NAMES = 50_000  # in all of a plan's ranges: a short line can name a thousand
PHASE_PREFIX = "phase:"
_RANGE = r"(\D*(?:\d+\D+)*?)(\d+)([a-z]?)[-–]\1(\d+)([a-z]?)"
_LONGEST_RANGE_TEXT = 200
_WORD = rf"(?:{TASK_WORD}|{PHASE_WORD})"


def items_of(value: str) -> Iterator[str]:
    """Each id, phase or range, less the words and punctuation around it."""
    value = re.sub(r"[\\`*#\[\]]|(?<=[\r\n])[ \t]*[-+] |^\s*[-+] ", "", value)
    value = re.sub(rf"(?<=\w)(?: ?[-–] ?(?={_WORD}[ :])|\s+[-–]\s+|\s+(?:to|through)\s+)(?:{_WORD}[\s:]*)?", "-", value)
    phase_depth = None  # `Phases 1, 2` goes on naming phases, but `Phase 1, 2.3` does not
    for item in re.findall(r"[^\s,;&+\uff0c\u3001]+", value):
        if word := re.match(rf"(?:({PHASE_WORD})|{TASK_WORD})(?::|$|(?=\d))", item):
            phase_depth, item = -1 if word[1] else None, item[word.end() :]
        item = item.rstrip("._")
        if item and item.lower() not in ("none", "and"):
            depth = re.split("[-–]", item)[0].count(".") if item[0].isdigit() else None
            is_phase = phase_depth == -1 or (depth is not None and depth == phase_depth)
            # In a tag, `phase:2` says so each time.
            phase_depth = depth if is_phase and not (word and word[0].endswith(":")) else None
            yield PHASE_PREFIX * is_phase + item


def expand(item: str) -> list[str] | None:
    """The names in a range; the item itself if it is no range; None if it is too wide."""
    prefix = PHASE_PREFIX * item.startswith(PHASE_PREFIX)
    may_be_range = ("-" in item or "–" in item) and len(item) <= _LONGEST_RANGE_TEXT
    found = re.fullmatch(_RANGE, item[len(prefix) :]) if may_be_range else None
    if not found or (int(found[2]), found[3]) > (int(found[4]), found[5]):
        return [item]
    stem, first, last = prefix + found[1], int(found[2]), int(found[4])
    if last - first >= MAX_RANGE:
        return None
    names = [f"{stem}{number:0{len(found[2])}}" for number in range(first, last + 1)]
    if first == last and found[3] != found[5]:
        return [names[0] + found[3], names[0] + found[5]]
    return [names[0] + found[3], *names[1:-1], *[names[-1] + found[5]] * (first < last)]


def wide_ranges(value: str) -> list[str]:
    return [item for item in items_of(value) if expand(item) is None]


def phase_named(name: str) -> str | None:
    """The number in `phase:2`, as it is compared."""
    return number_key(name[len(PHASE_PREFIX) :].strip()) if name.lower().startswith(PHASE_PREFIX) else None


def split_letter(name: str) -> tuple[str, str]:
    """`1.2a` as `1.2` and `a`, in lower case."""
    name = name.lower()
    return (name[:-1], name[-1]) if name[-1:].isalpha() and name[-2:-1].isdigit() else (name, "")
