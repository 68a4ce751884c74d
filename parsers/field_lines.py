"""Finds the fields in a paragraph, whether each has its own line or a formatter has wrapped them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from planctl.model.text import BLANK
from planctl.parsers.lexer import Line
from planctl.parsers.plan_rules import PlanRules
from planctl.parsers.tree import Rules, terminal

_NARROWEST_WRAP = 40
_USUAL_WIDTHS = frozenset({*range(40, 130, 10), 72, 78, 79, 88})
_JOINED_FIELD = r"[^\s|]\s+\*\*[^*:\s][^*:]*+(?:\*\*:|:\*\*|$)"
_UNBREAKABLE = r"(?:`[^`]*+`|\[[^\]]*+\]|\S)++"


def field_runs(text: str, lines: Sequence[Line], rules: PlanRules) -> Iterator[tuple[Rules | None, list[Line]]]:
    """The paragraph in runs of lines, each either fields, with the rule that reads them, or prose."""
    opener = terminal(rules.field, "FIELD_OPEN")
    written = [text[line.start : line.end].lstrip(BLANK).rstrip("\r\n") for line in lines]
    # A formatter that wraps a paragraph also puts a field straight after the one before.
    is_flowed = any(re.search(_JOINED_FIELD, line) for line in written)
    is_wrapped = _is_wrapped(written)
    field: Rules | None = None
    run: list[Line] = []
    for at, line in enumerate(lines):
        opens: Rules | None = None
        if line.indent < 4 and opener.match(" ".join(written[at : at + 2])):
            opens = rules.field
        elif line.indent < 4 and rules.read("plain_field", written[at]):
            opens = rules.own("plain_field")
        runs_on = field is rules.field and _runs_on(written[at - 1], written[at], is_wrapped, is_flowed)
        if run and (opens or (field and not runs_on)):
            yield field, run
            field, run = None, []
        field = field or opens
        run.append(line)
    yield field, run


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether one width explains every line break. A break or two must fit a width that people choose."""
    needed = [
        len(line) + 1 + word.end()
        for line, following in pairwise(lines)
        if not line.endswith(("  ", "\\")) and (word := re.match(_UNBREAKABLE, following))
    ]
    widths = range(max([_NARROWEST_WRAP, *(len(line) for line in lines if " " in line)]), min(needed, default=0))
    return bool(widths) and (len(needed) > 2 or any(width in widths for width in _USUAL_WIDTHS))


def _runs_on(line: str, following: str, is_wrapped: bool, is_flowed: bool) -> bool:
    """Whether `following` is more of the value, and not a remark under it: setting the field replaces a value."""
    if line.endswith(("  ", "\\")) or following.startswith("|"):
        return False
    is_unfinished = line.endswith(("**:", ":**")) or line.count("**") % 2 == 1 or following.startswith("<!--")
    if is_flowed and (following[0].islower() or len(line) + len(following.partition(" ")[0]) >= _NARROWEST_WRAP):
        return True
    breaks_a_sentence = len(line) > 50 and re.match(r"[a-z]+[ ,.]", f"{following} ") is not None
    return is_wrapped or is_unfinished or breaks_a_sentence
