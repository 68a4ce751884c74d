"""Turns a plan's lines into the tokens of plan.lark."""

import re
from itertools import islice
from sys import intern

from planctl.model.dates import read_stamp
from planctl.model.dialect import Dialect, is_named
from planctl.model.document import Diagnostic
from planctl.model.errors import MAX_NESTING, task_limit, too_deep, too_many_tasks
from planctl.model.plan.task import marker_in
from planctl.model.status import Status
from planctl.model.text import BLANK, count_line_ends, heading_key
from planctl.model.tree.node import child
from planctl.model.vocabulary import TASK_WORD
from planctl.parsers.field_lines import field_runs
from planctl.parsers.lexer import MOST_HELD, Line, Scanner
from planctl.parsers.plan_rules import rules_of
from planctl.parsers.tokens import PLAIN, Tokens
from planctl.parsers.tree import Leaf

# Enough of a label to place its task in the tree, without a parse of each.
_NUMBER = r"[\s*~\\]*(?:(?i:task)\s)?(\d+(?:\\?\.\d+)*)(?=[a-z]?[\s*~\\.:])"
_CHECKBOX_LINE = r"\n[ \t]*+(?:[-*+]|\d{1,9}[.)]) \[[ xX]\]"


def _check_checkbox_lines(text: str, limit: int) -> None:
    """Refuses the usual plan that is too large at once, where the lexer would take seconds to reach the limit."""
    if len(text) > limit and (over := next(islice(re.finditer(_CHECKBOX_LINE, text), limit, None), None)):
        raise too_many_tasks(limit, 1 + count_line_ends(text, 0, over.end()))


class PlanTokens(Tokens):
    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text)
        self._blocks, self._limit = 0, task_limit(text)
        _check_checkbox_lines(text, self._limit)
        self._dialect = dialect
        self._rules = rules_of(dialect)
        self._items: list[int] = []  # the indentation of each open task or log entry
        self._numbers: dict[int, str] = {}  # in an outline, those of the open tasks, by depth
        self._escaped_depth = 0  # how many of those, from the outermost, have such a checkbox as `\[ ]`
        self._criteria_level = 0  # of the criteria heading that we are under
        self._phase_level = 0  # of a phase inside it, whose checkboxes are tasks again
        self._scope_level = 0  # of the heading that holds the tasks, in a dialect that has one
        self._is_titled = self.has_tasks = False
        self._log_level = 0
        self._in_log = False
        self._above_first_h2 = True
        self._paragraph: list[Line] = []  # the ends of a task's first one, or one that may hold fields
        self._scanner = Scanner(text, dialect)
        for line in self._scanner.lines():
            self._take(line)
        self._end_paragraph()
        self._close_items(0)
        self.close_sections()

    def _take(self, line: Line) -> None:
        kind = line.kind
        if self._dialect.phase_statuses and self._is_phase_status(line):
            self._end_paragraph()
            self._close_items(0)
            self._count_block(line)
            self.emit("PHASE_STATUS", line.start, line.end, line.number, self._rules.own("phase_status"))
            return
        if self._paragraph:
            if kind == "WRAPPED" and self._paragraph[0].kind == "CHECKBOX":
                self._paragraph[1:] = (line,)
                return
            if kind == "WRAPPED" and len(self._paragraph) < MOST_HELD:
                self._paragraph.append(line)
                return
            self._end_paragraph()
        if kind == "BLANK":
            self.gap(line)
            return
        if (
            kind == "ITEM"
            and self.text.startswith("\\[", line.inner[0])
            and (checkbox := self._half_escaped_checkbox(line))
        ):
            line, kind = line._replace(kind="CHECKBOX", inner=checkbox), "CHECKBOX"
        if kind == "CHECKBOX" and self._in_log and len(marker_in(self.text[slice(*line.inner)])) > 2:
            line, kind = line._replace(kind="ITEM", inner=(line.inner[0], line.end)), "ITEM"  # `[done]` labels an entry
        if kind == "ITEM" and self._items and line.indent >= self._items[-1] + 2:  # a task's detail
            self.plain(line.start, self._details_end(line), line.number)
            return
        if self._items and kind != "WRAPPED":
            self._close_items(0 if kind == "HEADING" else line.indent, self._number(line) if self._numbers else "")
        if kind == "CHECKBOX":
            self._paragraph.append(line)
        elif kind == "HEADING":
            self._heading(line)
        elif kind == "ITEM" and self._in_log and not self._items:
            self._count_block(line)
            self._items.append(line.indent)
            self._escaped_depth = 0
            self.emit("BULLET", line.start, line.inner[0], line.number)
            self.emit("LOG_TEXT", *line.inner, line.number, self._rules.log_text)
        elif self._above_first_h2 and not self._items and kind in ("TEXT", "WRAPPED"):
            self._paragraph.append(line)
        else:
            if kind not in PLAIN:
                self._count_block(line)
            self.prose(line)
            if kind == "ITEM" and line.end - line.inner[0] <= 2:
                self._note_checkbox_below(line)
            if kind[0] == "U" and (hidden := self._rules.count_checkboxes(self.text[line.start : line.end])):
                self.note_unclosed(line, hidden, "checkbox line")

    def _details_end(self, line: Line) -> int:
        return self._scanner.take_siblings(line)

    def _count_block(self, line: Line) -> None:
        self._blocks += 1
        if self._blocks > self._limit:
            raise too_many_tasks(self._limit, line.number)

    def _is_phase_status(self, line: Line) -> bool:
        """Straight under a task too, where Markdown would have it run on; but not as a task's detail."""
        is_placed = line.kind in ("TEXT", "WRAPPED") or (line.kind == "ITEM" and line.indent < 2)
        text = self.text[line.start : line.end] if is_placed and self.levels and self.levels[-1] > 1 else ""
        return "**" in text and bool(self._rules.read("phase_status", text))

    def _half_escaped_checkbox(self, line: Line) -> tuple[int, int] | None:
        """remark writes `\\[ ]`. So do we, to keep a detail or a log entry text: there, only its parent can tell."""
        checkbox = re.compile(r"\\(\[.\]\s)").match(self.text, line.inner[0])
        if not checkbox or self._rules.status_on(f"- {checkbox[1]}") in (None, Status.UNKNOWN):
            return None
        outer = [at for at, indent in enumerate(self._items) if line.indent >= indent + 2]
        if outer and outer[-1] >= self._escaped_depth:
            return None
        self._escaped_depth = len(outer) + 1
        return checkbox.start(), checkbox.end() - 1

    def _end_paragraph(self) -> None:
        lines, self._paragraph = self._paragraph, []
        if lines and lines[0].kind == "CHECKBOX":
            self._task(lines[0], lines[-1].end)
        elif lines:
            for field, run in field_runs(self.text, lines, self._rules):
                if field:
                    self._count_block(run[0])
                    self.emit("FIELD", run[0].start, run[-1].end, run[0].number, field)
                else:
                    self.plain(run[0].start, run[-1].end, run[0].number)

    def _note_checkbox_below(self, line: Line) -> None:
        below = re.compile(r"[\r\n]+[ \t]+(\[.\]\s)").match(self.text, line.inner[0])
        if below and self._rules.status_on(f"- {below[1]}") not in (None, Status.UNKNOWN):
            message = "the checkbox under this empty bullet is not counted; put it on the bullet's line"
            self.diagnostics.append(Diagnostic("hidden-tasks", message, line.number, line.indent + 1, "error"))

    def _close_items(self, indent: int, number: str = "") -> None:
        # One stray space does not make a subtask.
        while self._items and indent < self._items[-1] + 2:
            own = self._numbers.get(len(self._items))
            if own and number.startswith(f"{own}.") and indent >= self._items[-1]:
                return
            self._numbers.pop(len(self._items), None)
            self._items.pop()
            self.close()

    def _number(self, line: Line) -> str:
        if not self._dialect.is_outline or line.kind != "CHECKBOX":
            return ""
        found = re.compile(_NUMBER).match(self.text, line.inner[1], line.end)
        return self._dialect.stem_of(found[1].replace("\\", "")) if found else ""

    def _is_criterion(self, line: Line, paragraph_end: int) -> bool:
        if self._dialect.task_scope and not self._scope_level:
            return True
        if not self._criteria_level and not self._dialect.needs_number:
            return False
        text = self.text[line.inner[1] : paragraph_end]
        if self._dialect.needs_number and not re.match(r" \d+\.[\d ]", text):
            return not child(self._rules.as_task_text(text), "label")
        return bool(self._criteria_level and not self._phase_level and not self._has_task_id(text))

    def _task(self, line: Line, paragraph_end: int) -> None:
        self._count_block(line)
        start, end = line.inner
        if self.text[start] != "\\":
            self._escaped_depth = min(self._escaped_depth, len(self._items))
        if self._dialect.rules and self._rules.read("summary_text", self.text[end : line.end]):
            self.emit("_SUMMARY", start, start, line.number)
        elif self._is_criterion(line, paragraph_end):
            self.emit("_CRITERION", start, start, line.number)
        else:
            self.has_tasks = True
        text, number = self.text, line.number
        if self._run or self._gap:
            self.flush()
        self.leaves += (
            Leaf("BULLET", intern(text[line.start : start]), line.start, number, None, start),
            Leaf("CHECKBOX", intern(text[start:end]), start, number, self._rules.checkbox, end),
            Leaf("TASK_TEXT", text[end:paragraph_end], end, number, self._rules.task_text, paragraph_end),
        )
        self._items.append(line.indent)
        if self._dialect.is_outline:
            self._numbers[len(self._items)] = self._number(line)
        if len(self._items) > MAX_NESTING:
            raise too_deep(line.number)

    def _heading(self, line: Line) -> None:
        self._count_block(line)
        self.open_section(line, self._rules.heading_text)
        title = self.leaves[-2]
        key = heading_key(title.text)
        if line.level <= self._scope_level:
            self._scope_level = 0
        is_title, self._is_titled = line.level == 1 and not self._is_titled, self._is_titled or line.level == 1
        if not self._scope_level and not is_title and is_named(key, self._dialect.task_scope):
            self._scope_level = line.level
        if line.level <= self._phase_level:
            self._phase_level = 0
        if line.level <= self._criteria_level:
            self._criteria_level = 0
        if key.startswith(self._dialect.criteria_headings) and (self._phase_level or not self._criteria_level):
            self._criteria_level, self._phase_level = line.level, 0
        elif self._criteria_level and not self._phase_level and child(title, "phase_label"):
            self._phase_level = line.level
        # Some logs group their entries under a heading for each day.
        is_day = 0 < self._log_level < line.level and read_stamp(title.text, day_first=True) is not None
        is_log = self._dialect.is_log(key)
        if is_log or line.level <= self._log_level:
            self._log_level = line.level if is_log else 0
        self._in_log = is_log or is_day
        self._above_first_h2 = self._above_first_h2 and line.level != 2

    def _has_task_id(self, text: str) -> bool:
        if not re.match(TASK_WORD, text.lstrip(BLANK + "*~")):
            return False
        return bool(child(child(self._rules.as_task_text(text), "label"), "task_word"))
