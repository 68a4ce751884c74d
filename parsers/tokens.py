"""Collects a document's tokens, joining plain lines into runs, and notes what may hide work."""

import re

from planctl.model.document import Diagnostic
from planctl.model.errors import MAX_FILE_BYTES, too_large
from planctl.model.text import plural, split_lines
from planctl.parsers.lexer import CONFLICT_MARKER, Line
from planctl.parsers.tree import Leaf, Rules

_END = Leaf("_END", "", 0, 0)
PLAIN = frozenset({"TEXT", "WRAPPED", "ITEM", "RULE", "CHECKBOX", "HEADING"})


class Tokens:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_FILE_BYTES:
            raise too_large(None)
        self.text = text
        self.leaves: list[Leaf] = []
        self.diagnostics: list[Diagnostic] = []
        self.levels: list[int] = []  # of the open sections
        self._run: list[int] = []  # start, end and line of plain text not yet emitted
        self._gap: list[int] = []  # the same, for the blank lines after it
        self._in_conflict = False

    def plain(self, start: int, end: int, number: int) -> None:
        if self._run:
            self._run[1] = end
            self._gap = []
        else:
            self.flush()
            self._run = [start, end, number]

    def gap(self, line: Line) -> None:
        """Hold a blank line back, so that it falls outside an item that ends before the next text."""
        if self._gap:
            self._gap[1] = line.end
        else:
            self._gap = [line.start, line.end, line.number]

    def emit(self, terminal: str, start: int, end: int, number: int, rules: Rules | None = None) -> None:
        if self._run or self._gap:
            self.flush()
        self.leaves.append(Leaf(terminal, self.text[start:end], start, number, rules, end))

    def prose(self, line: Line) -> None:
        """Emit a line that has no structure of its own."""
        if line.kind in PLAIN:
            self.plain(line.start, line.end, line.number)
            return
        self.emit(line.kind, line.start, line.end, line.number)
        if line.kind in ("CONFLICT", "COMMENT", "UNCLOSED_COMMENT", "FRONT_MATTER"):
            self._note_conflicts(line.number)

    def close(self) -> None:
        """End the innermost item, before any blank lines held back."""
        if self._run:
            self._flush("TEXT", self._run)
        self.leaves.append(_END)

    def open_section(self, line: Line, rules: Rules | None = None) -> None:
        self.close_sections(line.level)
        self.levels.append(line.level)
        start, end = line.inner
        self.emit("HEADING_MARK", line.start, start, line.number)
        self.emit("HEADING_TEXT", start, end, line.number, rules)
        self.emit("HEADING_END", end, line.end, line.number)

    def close_sections(self, level: int = 1) -> None:
        self.flush()
        while self.levels and self.levels[-1] >= level:
            self.levels.pop()
            self.close()

    def flush(self) -> None:
        if self._run:
            self._flush("TEXT", self._run)
        if self._gap:
            self._flush("GAP", self._gap)

    def note_unclosed(self, line: Line, hidden: int, noun: str) -> None:
        what = line.kind.removeprefix("UNCLOSED_").lower()
        message = f"this {what} is never closed, and hides {plural(hidden, noun)}"
        self.diagnostics.append(Diagnostic(f"unclosed-{what}", message, line.number, line.indent + 1, "error"))

    def _flush(self, terminal: str, held: list[int]) -> None:
        start, end, number = held
        self.leaves.append(Leaf(terminal, self.text[start:end], start, number, None, end))
        held.clear()

    def _note_conflicts(self, first_number: int) -> None:
        text = self.leaves[-1].text
        if "<<<<<<<" not in text and ">>>>>>>" not in text:
            return
        for number, line in enumerate(split_lines(text), first_number):
            if re.match(CONFLICT_MARKER, line):
                if not self._in_conflict:
                    message = "unresolved merge conflict; edits are refused until it is resolved"
                    self.diagnostics.append(Diagnostic("conflict-markers", message, number, 1, "error"))
                self._in_conflict = line[0] != ">"
