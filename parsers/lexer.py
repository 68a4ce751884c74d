"""Says what each line is: fenced, commented, quoted, a heading, a list item, and so on.

It follows CommonMark's block rules, with these differences. A checkbox item counts at any indentation and
inside HTML. A no-break space is a space, and an invisible character is nothing.
`---` under a `**Key**: value` line or a table row is a rule.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from planctl.dialects.devloop import DEVLOOP
from planctl.model.dialect import Dialect
from planctl.model.errors import MAX_NESTING, too_deep
from planctl.model.text import BOM, SPACES, UNSEEN, count_line_ends, seen, width
from planctl.model.vocabulary import WORD_MARKER
from planctl.parsers.raw_html import end_of_block

_SPACE = r"[ \t\xa0]"
_PAD = rf"[ \t\xa0{UNSEEN}]"
_BULLET = r"(?:[-*+]|[0-9]{1,9}[.)])"
_LINE = re.compile(rf"({_SPACE}*+)([^\r\n]*+)(?:\r\n?|\n)?")
_ITEM = re.compile(rf"({_BULLET})({_SPACE}++|$|(?=\[))")
_SIBLINGS = re.compile(r"(?=( ++))(?:\1- (?:[A-Za-z]|\*\*[A-Za-z]|`\w)[^\r\n]*+\r?\n)++")
_INSIDE_A_CHECKBOX = rf"{_PAD}*+(?:(?:\\(?=[^\w\s\]]|_))?[^\s\d\]]\ufe0f?{_PAD}*+)?"
_OPENER = re.compile(
    r"(?P<FENCE>`{3,}+(?!.*`)|~{3,}+)|(?P<COMMENT><!--)|(?P<QUOTE>>)"
    rf"|(?P<HEADING>#{{1,6}}(?:{_SPACE}|$))"
    rf"|(?P<RULE>(?P<char>[-*_])(?:{_SPACE}*+(?P=char)){{2,}}+{_SPACE}*+$)"
    r"|(?P<HTML></?[^\W\d][\w.-]*+(?:[\s>]|/>|$))"
)
CONFLICT_MARKER = r"(?:<{7,}+|>{7,}+|\|{7,}+)(?![^ \r\n])"
_FRONT_MATTER = r"---[ \t]*(?:\r\n?|\n)(?:.*?[\r\n])??(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)"
_MAY_OPEN_A_BLOCK = frozenset("`~<>#-*_+=|0123456789")
MOST_HELD = 10_000  # lines of one paragraph; a longer one is read in pieces, which bounds the memory


class Line(NamedTuple):
    """One line, or all the lines of a fence, a comment, front matter or an underlined heading.

    `kind` is BOM, FRONT_MATTER, BLANK, TEXT, WRAPPED (a paragraph's later line), HEADING, RULE, ITEM,
    CHECKBOX, QUOTE, CONFLICT, FENCE or COMMENT; the last two may start with UNCLOSED_.
    `inner` is the span of a checkbox, of an item's text, or of a heading's text.
    """

    kind: str
    start: int
    end: int
    number: int
    indent: int = 0
    inner: tuple[int, int] = (0, 0)
    level: int = 0


_new = tuple.__new__  # half the cost of calling Line, for the commonest lines


@cache
def checkbox_item(dialect: Dialect) -> re.Pattern[str]:
    """A checkbox with no space after it must hold a known marker, and must not be the text of a link.

    Formatters escape both brackets; one escaped bracket is how user text is kept from being a task.
    """
    known = "\xa0" + "".join(dialect.markers.values())
    letters, signs = (re.escape("".join(c for c in known if c.isalpha() is wanted)) for wanted in (True, False))
    others = rf"(?!\\?\[[{dialect.not_markers}]\\?\])" * bool(dialect.not_markers)
    return re.compile(
        rf"(?:{_BULLET}{_SPACE}++){{0,{MAX_NESTING}}}{_BULLET}{_PAD}*+{others}"
        rf"(\[{_INSIDE_A_CHECKBOX}\](?!\S)|\[[{signs}]\](?!\()|\[[{letters}]\](?![(\[])"
        rf"|\[{WORD_MARKER}\](?!\S)|\\\[{WORD_MARKER}\\\](?!\S)"
        rf"|\\\[{_INSIDE_A_CHECKBOX}\\\](?!\S)|\\\[[{signs}{letters}]\\\](?!\\?[(\[]))"
    )


def scan(text: str, dialect: Dialect = DEVLOOP, *, tags_are_html: bool = True) -> Iterator[Line]:
    """Lines that tile `text`. In HTML a fence mark is text; WORK.md's tags only look like HTML."""
    return Scanner(text, dialect, tags_are_html).lines()


class Scanner:
    def __init__(self, text: str, dialect: Dialect, tags_are_html: bool = True) -> None:
        self.dialect = dialect
        self.plain_checkboxes = {f"- [{marker}] " for markers in dialect.markers.values() for marker in markers}
        self.text = text
        self.tags_are_html = tags_are_html
        self.html_end: re.Pattern[str] | None = None  # while a raw HTML block is open
        self.html_column = 0
        self.items: list[int] = []  # the content column of each open list item
        self.paragraph = ""  # "open", or "quoted" if it can be continued but not underlined
        self.held: list[Line] = []  # paragraph lines that an underline would make a heading
        self.in_html = False
        self.in_conflict = False
        self.item_is_empty = False
        self.raw: Line | None = None  # the first line of an open fence or comment
        self.fence = ""
        self.taken_to = 0  # the end of the last siblings that were taken

    def take_siblings(self, item: Line) -> int:
        """Pass over the `- words` lines that follow the item just read, at its indentation. Returns their end.

        They are half of a plan's lines, and each would leave the scanner as it is now.
        """
        found = None if self.html_end else _SIBLINGS.match(self.text, item.start)
        self.taken_to = found.end() if found else item.end
        return self.taken_to

    def lines(self) -> Iterator[Line]:
        text, held, end, number = self.text, self.held, 0, 0
        if text.startswith(BOM):
            yield Line("BOM", 0, 1, 1)
            end = 1
        if text.startswith("---", end) and (matter := re.compile(_FRONT_MATTER, re.S).match(text, end)):
            yield Line("FRONT_MATTER", end, matter.end(), 1)
            end, number = matter.end(), count_line_ends(text, end, matter.end())
        while end < len(text):
            start = self._skip_raw(end) if self.raw and not self.items else end
            if self.taken_to > start:
                start = self.taken_to
                if start == len(text):
                    break
            number += 1 if start == end else 1 + count_line_ends(text, end, start)
            found = _LINE.match(text, start)
            assert found
            end = found.end()
            lead, rest = found.groups()
            indent = width(lead) if "\t" in lead else len(lead)
            if self.raw:
                column = self.items[-1] if self.items else 0
                if indent >= column or not rest:
                    if self._closes(rest, indent - column):
                        yield self._end_raw("", end)
                    continue
                yield self._end_raw("UNCLOSED_", start)
            if rest[:1] > "~" and rest[0] in UNSEEN:
                visible = rest.lstrip(SPACES + UNSEEN)
                lead, rest = lead + rest[: len(rest) - len(visible)], visible
                indent = width(seen(lead))
            if self.html_end and rest and indent < self.html_column:
                self.html_end = None
            line = self._read(rest, start, start + len(lead), end, number, indent)
            if self.html_end and self.html_end.search(rest):
                self.html_end = None
            if held and (line.kind != "WRAPPED" or len(held) == MOST_HELD):
                yield from held
                held.clear()
            if self.paragraph == "open" and not self.items and line.kind in ("TEXT", "WRAPPED"):
                held.append(line)
            elif not self.raw:
                yield line
        yield from held
        if self.raw:
            yield self._end_raw("UNCLOSED_", len(self.text))

    def _skip_raw(self, position: int) -> int:
        """The start of the next line that could close the fence or comment. Outside a list, no other can."""
        text = self.text
        closer = text.find(self.fence or "-->", position)
        if closer < 0:
            return len(text)
        return max(position, text.rfind("\n", position, closer) + 1, text.rfind("\r", position, closer) + 1)

    def _closes(self, rest: str, indent: int) -> bool:
        if not self.fence:
            return "-->" in rest
        return rest.startswith(self.fence) and indent < 4 and not rest.lstrip(self.fence[0]).strip(SPACES)

    def _end_raw(self, prefix: str, end: int) -> Line:
        assert self.raw
        first, self.raw = self.raw, None
        return Line(prefix + first.kind, first.start, end, first.number, first.indent)

    def _read(self, rest: str, start: int, at: int, end: int, number: int, indent: int) -> Line:
        """Classify the line `start:end`, whose text after the indentation is `rest`, found `at`."""
        items = self.items
        if not rest:
            if self.item_is_empty:
                items.pop()
            self.paragraph, self.in_html, self.item_is_empty = "", False, False
            return _new(Line, ("BLANK", start, end, number, 0, (0, 0), 0))
        self.item_is_empty = False
        depth = bisect_right(items, indent)
        is_code = indent - (items[depth - 1] if depth else 0) >= 4
        if rest[0] in _MAY_OPEN_A_BLOCK and (rest[0] == "-" or not _starts_as_words(rest)):
            # Most lines of a plan are `- words` or `- [x] words`, which need none of the general rules.
            is_simple = rest.startswith("- ") and depth < MAX_NESTING
            if is_simple and not is_code and (rest[2:3].isalpha() or _starts_as_words(rest[2:7])):
                items[depth:], self.paragraph = (indent + 2,), "open"
                return _new(Line, ("ITEM", start, end, number, indent, (at + 2, end), 0))
            if is_simple and rest[:6] in self.plain_checkboxes:
                items[depth:], self.paragraph = (indent + 2,), "open"
                return _new(Line, ("CHECKBOX", start, end, number, indent, (at + 2, at + 5), 0))
            if "[" in rest and rest[0] != "#" and (checkbox := checkbox_item(self.dialect).match(rest)):
                opens, closes = checkbox.span(1)
                self._open_items(rest, Line("CHECKBOX", start, end, number, indent), depth)
                self.paragraph = "open"
                return Line("CHECKBOX", start, end, number, indent, (at + opens, at + closes))
            line = Line("TEXT", start, end, number, indent)
            if not is_code and (opened := self._open_block(rest, at, line, depth)):
                return opened
        if self.paragraph:
            return _new(Line, ("WRAPPED", start, end, number, indent, (0, 0), 0))
        del items[depth:]
        self.paragraph = "" if is_code else "open"
        return _new(Line, ("TEXT", start, end, number, indent, (0, 0), 0))

    def _open_block(self, rest: str, at: int, line: Line, depth: int) -> Line | None:
        interrupts = self.paragraph == "open" and depth == len(self.items)
        if rest[0] in "<>|=" and not line.indent and self._is_conflict(rest):
            self.items.clear()
            self.paragraph = ""
            return line._replace(kind="CONFLICT")
        if interrupts and rest[0] in "=-" and not rest.lstrip(rest[0]).strip(SPACES) and not self.in_html:
            self.paragraph = ""
            return self._underline(rest[0], line)
        self._note_html(rest, 0, depth)
        if opener := _OPENER.match(rest):
            del self.items[depth:]
            return self._open_leaf(opener, at, line)
        item = _ITEM.match(rest)
        if not item or (not item[2] and item.end() < len(rest)):
            return None
        if interrupts and (item.end() == len(rest) or item[1][:-1].lstrip("0") not in ("", "1")):
            return None
        offset, is_code = self._open_items(rest, line, depth)
        self.item_is_empty = offset == len(rest)
        self.paragraph = ""
        if not is_code:
            self._note_html(rest, offset, len(self.items))
        self.paragraph = "" if is_code or self.item_is_empty else "open"
        if not is_code and (opener := _OPENER.match(rest, offset)):
            leaf = self._open_leaf(opener, at, line)
            if self.raw or leaf.kind == "QUOTE":
                return leaf
        return Line("ITEM", line.start, line.end, line.number, line.indent, (at + offset, line.end))

    def _note_html(self, rest: str, offset: int, depth: int) -> None:
        if rest.startswith("<", offset) and self.tags_are_html and not self.html_end:
            self.html_end = end_of_block(rest[offset:], bool(self.paragraph))
            self.html_column = self.items[depth - 1] if depth else 0

    def _is_conflict(self, rest: str) -> bool:
        if rest[0] == "=":
            return self.in_conflict and rest.startswith("=======") and not rest.rstrip("= ")
        if not rest.startswith(rest[0] * 7) or not re.match(CONFLICT_MARKER, rest):
            return False
        self.in_conflict = rest[0] != ">"
        return True

    def _underline(self, char: str, line: Line) -> Line:
        held = self.held
        if not held:
            return line
        last = self.text[held[-1].start : held[-1].end].lstrip(SPACES)
        if char == "-" and re.match(r"\||\*\*[^*]++(?:\*\*:|(?<=:)\*\*)", last):
            return line._replace(kind="RULE")
        start, number = held[0].start, held[0].number
        inner = (start, start + len(self.text[start : held[-1].end].rstrip()))
        held.clear()
        return Line("HEADING", start, line.end, number, 0, inner, 1 if char == "=" else 2)

    def _open_leaf(self, opener: re.Match[str], at: int, line: Line) -> Line:
        kind, rest = opener.lastgroup or "", opener.string
        self.paragraph = ""
        if kind == "QUOTE":
            quoted = rest[opener.start() :].lstrip("> \t")
            self.paragraph = "quoted" if quoted and not _OPENER.match(quoted) else ""
        elif kind == "HTML" or (kind == "FENCE" and self.html_end):
            self.in_html = True
            return line
        elif kind == "HEADING":
            return line if self.items else _heading(opener, at, line)
        elif kind == "FENCE" or (kind == "COMMENT" and "-->" not in rest[opener.start() :]):
            self.fence = opener[0] if kind == "FENCE" else ""
            self.raw = Line(kind, *line[1:])
        return self.raw or Line(kind, *line[1:])

    def _open_items(self, rest: str, line: Line, depth: int) -> tuple[int, bool]:
        """Open an item for each bullet. Returns where their text starts, and whether it is indented code."""
        items = self.items
        del items[depth:]
        offset, column, gap = 0, line.indent, 0
        while gap <= 4 and (item := _ITEM.match(rest, offset)):
            if offset and (_OPENER.match(rest, offset) or (not item[2] and item.end() < len(rest))):
                break
            column += len(item[1])
            gap = width(" " * column + item[2]) - column if "\t" in item[2] else len(item[2])
            offset = item.end()
            items.append(column + (gap if 0 < gap <= 4 and offset < len(rest) else 1))
            column += gap
            if len(items) > MAX_NESTING:
                raise too_deep(line.number)
        return offset, gap > 4


def _starts_as_words(text: str) -> bool:
    """Bold, inline code or a date, which no block starts with."""
    if text[:1] == "*":
        return text[1:2] == "*" and text[2:3].isalpha()
    return text[1:2] != "`" if text[:1] == "`" else text[4:5] == "-" and text[:4].isdigit()


def _heading(opener: re.Match[str], at: int, line: Line) -> Line:
    title = opener.string[opener.end() :].lstrip(SPACES)
    start = at + len(opener.string) - len(title)
    title = title.rstrip(SPACES)
    unclosed = title.rstrip("#")
    if unclosed[-1:] in SPACES:  # closing hashes need a space before them
        title = unclosed.rstrip(SPACES)
    return Line("HEADING", *line[1:5], (start, start + len(title)), opener[0].count("#"))
