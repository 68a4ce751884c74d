"""Where CommonMark's raw HTML blocks start and end."""

import re

_VERBATIM = "pre|script|style|textarea"
_BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt"
    "|fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main"
    "|menu|menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead"
    "|title|tr|track|ul"
)
_ATTRIBUTE = r"""\s++[a-z_:][\w.:-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?"""
_LONE_TAG = rf"(?i)(?:<[a-z][a-z\d-]*+(?:{_ATTRIBUTE})*+\s*+/?>|</[a-z][a-z\d-]*+\s*+>)\s*+$"
_BLANK_LINE = r"^$"
_ENDS = {
    rf"(?i)<(?:{_VERBATIM})(?:[\s>]|$)": rf"(?i)</(?:{_VERBATIM})>",
    r"<\?": r"\?>",
    r"<!\[CDATA\[": r"\]\]>",
    r"<![A-Za-z]": ">",
    rf"(?i)</?(?:{_BLOCK_TAGS})(?:[\s>]|/>|$)": _BLANK_LINE,
}


def end_of_block(line: str, in_paragraph: bool) -> re.Pattern[str] | None:
    """What the last line holds of the block that `line` opens, if it opens one. Lines come less their indentation."""
    end = next((end for start, end in _ENDS.items() if re.match(start, line)), None)
    if end is None and not in_paragraph and re.match(_LONE_TAG, line):
        end = _BLANK_LINE
    return re.compile(end) if end else None
