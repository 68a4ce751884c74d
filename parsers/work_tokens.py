"""Turns the lines of a GSD-Lite file into the tokens of work.lark."""

import re

from planctl.grammars import WORK
from planctl.model.document import Diagnostic
from planctl.model.text import BLANK, LINE_END, heading_key, split_lines
from planctl.model.work.work import KEY_EVENTS, SESSION_LOGS, UNDERSTANDING, footer_start
from planctl.parsers.lexer import Line, scan
from planctl.parsers.tag_pairs import Tag, find_tags
from planctl.parsers.tokens import Tokens
from planctl.parsers.tree import terminal

_OPEN_TAG = (WORK, ("open_tag",))
_ENTRY_HEADER = (WORK, ("entry_header", "entry_header_as_title"))
_LOOP_HEADER = (WORK, ("loop_header",))
_TABLE_ROW = (WORK, ("table_row",))
_BODY_KINDS = frozenset({"TEXT", "WRAPPED", "ITEM"})
_HEADER_KINDS = ("HEADING", "TEXT", "WRAPPED")


class WorkTokens(Tokens):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        lines = list(scan(text, tags_are_html=False))
        self._entry_open = terminal(_ENTRY_HEADER, "ENTRY_OPEN")
        self._loop_open = terminal(_LOOP_HEADER, "LOOP_OPEN")
        candidates = [line for line in lines if line.level or text[line.start] == "["]
        self._entry_starts = {line.start for line in candidates if self._opens(self._entry_open, line)}
        self._footer = footer_start(text)
        self._record = ""  # "entry", "loop" or "table", while one is open
        self._record_level = 0
        self._in_block = False
        tags = find_tags(text, lines, self._entry_starts)[::-1]
        for at, line in enumerate(lines):
            kind, start, end, number = line[:4]
            if tags and tags[-1].start < end:
                self._tagged_line(line, tags)
            elif kind == "BLANK":
                self.gap(line)
            elif self._record == "entry" and kind in _BODY_KINDS and start not in self._entry_starts:
                self.plain(start, end, number)  # most of a large file
            elif self._in_block:
                self.prose(line)
            else:
                self._take(line, lines[at + 1] if at + 1 < len(lines) else None)
        self._close_record()
        self.close_sections()

    def _opens(self, header: re.Pattern[str], line: Line) -> bool:
        if line.kind not in _HEADER_KINDS:
            return False
        if line.kind != "HEADING":
            return bool(header.match(self.text, line.start))
        return bool(header.match(self.text[line.start : line.end].lstrip(BLANK)))

    def _take(self, line: Line, following: Line | None) -> None:
        if line.start == self._footer:
            self._close_record()
        if line.kind == "RULE" and self._record in ("entry", "loop"):
            self.gap(line)
        elif line.start in self._entry_starts:
            self._open_record("entry", line)
        elif line.kind == "HEADING":
            self._heading(line)
        elif not self._table_line(line, following):
            self.prose(line)
            if line.kind[0] == "U":
                self._note_hidden(line)

    def _open_record(self, record: str, line: Line) -> None:
        self._close_record()
        self._record, self._record_level = record, line.level if self._is_atx(line) else 3
        if record == "loop":  # a loop is a sibling of the example headings around it
            self.close_sections(self._record_level)
        rules = _ENTRY_HEADER if record == "entry" else _LOOP_HEADER
        end = line.end if self._is_atx(line) else self._first_line_end(line)
        self.emit(f"{record.upper()}_HEADER", line.start, end, line.number, rules)
        if end < line.end:
            self.plain(end, line.end, line.number + 1)

    def _first_line_end(self, line: Line) -> int:
        """A bare header's paragraph may be underlined by a rule, which makes one heading of it all."""
        found = LINE_END.search(self.text, line.start, line.end)
        return found.end() if found else line.end

    def _is_atx(self, line: Line) -> bool:
        return line.inner[0] > line.start

    def _close_record(self) -> None:
        if self._record:
            self._record = ""
            self.close()

    def _heading(self, line: Line) -> None:
        if self._record in ("entry", "loop") and not self._ends_record(line):
            self.plain(line.start, line.end, line.number)
        elif self._opens(self._loop_open, line):
            self._open_record("loop", line)
        else:
            self._close_record()
            self.open_section(line)

    def _ends_record(self, line: Line) -> bool:
        """Bodies hold headings of their own, and often a `---` straight under text."""
        if not self._is_atx(line):
            key = heading_key(self.text[slice(*line.inner)])
            return key.startswith((UNDERSTANDING, KEY_EVENTS, *SESSION_LOGS, "resolved loops", "active loops"))
        return line.level < self._record_level + (self._record == "loop")

    def _table_line(self, line: Line, following: Line | None) -> bool:
        if self._record in ("entry", "loop"):
            return False
        is_row = self._is_row(line)
        if is_row and following and self._is_table_rule(following) and not self._is_table_rule(line):
            self._close_record()
            self._record = "table"
            self.emit("TABLE_HEAD", line.start, line.end, line.number, _TABLE_ROW)
        elif is_row and self._record:
            kind = "TABLE_RULE" if self.leaves[-1].kind == "table_head" else "TABLE_ROW"
            self.emit(kind, line.start, line.end, line.number, _TABLE_ROW)
        else:
            self._close_record()
            return False
        return True

    def _is_row(self, line: Line) -> bool:
        return line.kind in ("TEXT", "WRAPPED") and self.text.startswith("|", line.start + line.indent)

    def _is_table_rule(self, line: Line) -> bool:
        return self._is_row(line) and bool(
            terminal((WORK, ("table_rule",)), "HYPHEN_ROW").match(self.text, line.start, line.end)
        )

    def _tagged_line(self, line: Line, tags: list[Tag]) -> None:
        if self._record == "table":
            self._close_record()
        position = line.start
        while tags and tags[-1].start < line.end:
            tag = tags.pop()
            if position < tag.start:
                self.plain(position, tag.start, line.number)
            self.emit(
                tag.terminal,
                tag.start,
                tag.end,
                tag.number,
                _OPEN_TAG if tag.terminal == "OPEN_TAG" else None,
            )
            self._in_block, position = tag.terminal == "OPEN_TAG", tag.end
            if tag.terminal == "STRAY_TAG":
                self._note_stray(tag)
        if position < line.end:
            self.plain(position, line.end, line.number)

    def _note_stray(self, tag: Tag) -> None:
        written = self.text[tag.start : tag.end]
        if written.startswith("</"):
            self.diagnostics.append(Diagnostic("stray-tag", f"{written} closes nothing", tag.number))
        else:
            self.diagnostics.append(Diagnostic("unclosed-tag", f"{written} is never closed", tag.number, 1, "error"))

    def _note_hidden(self, line: Line) -> None:
        inside = split_lines(self.text[line.start : line.end])
        openers = (self._entry_open, self._loop_open, re.compile(r"</\w+>$"))
        if hidden := sum(any(opener.match(text) for opener in openers) for text in inside):
            self.note_unclosed(line, hidden, "header or tag line")
