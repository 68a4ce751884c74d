"""Reversible escapes: one keeps a line of user text from becoming structure, and one is Markdown's own."""

import re

from planctl.model.text import BLANK, UNSEEN, split_lines
from planctl.model.vocabulary import WORD_MARKER

# The point in a line where a backslash disarms it: after its indentation and bullets, before the opener.
_PAD = rf"[\s{UNSEEN}]*"
_OPENER = (
    rf"^((?:{_PAD}(?:[-*+]|\d{{1,9}}[.)]))*?{_PAD})(\\*)"
    rf"(?=\[{WORD_MARKER}\]|"
    rf"\[{_PAD}+(?:\\?\S\ufe0f?{_PAD})?\\?\]|\[(?i:LOG)-|#{{1,6}}(?:\s|$)|```|~~~|[<>|]|[-=*_][-=*_\s]*$)"
)
# No list is deeper than this reaches, and the bound keeps the search for bullets short.
_REACH = 400
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_CODE = r"`[^`]*+`"


def escape_line(line: str) -> str:
    found = re.match(_OPENER, line[:_REACH])
    return f"{found[1]}\\{line[found.end(1) :]}" if found else line


def unescape_line(line: str) -> str:
    found = "\\" in line and re.match(_OPENER, line[: _REACH + 1])
    return found[1] + line[found.end(1) + 1 :] if found and found[2] else line


def read_value(written: str) -> str:
    """A tag's or field's value, as it was before a formatter wrapped it and escaped its punctuation."""
    if "\n" in written or "\r" in written:
        written = " ".join(line.strip(BLANK) for line in split_lines(written))
    if "\\" not in written:
        return written
    return re.sub(rf"({_CODE})|\\({_PUNCTUATION})", lambda found: found[1] or found[2], written)


def write_value(value: str) -> str:
    """What `read_value` reads as this."""
    return re.sub(rf"({_CODE})|\\(?={_PUNCTUATION}|$)", lambda found: found[1] or "\\\\", value)
