"""Turns a plan whose tasks have no checkbox into the tokens of task_forms.lark."""

from collections.abc import Sequence
from functools import cache

from planctl.dialects.devloop import DEVLOOP
from planctl.grammars import Grammar, plan_grammar
from planctl.model.dialect import Dialect
from planctl.model.text import count_line_ends
from planctl.model.tree.node import Span
from planctl.model.tree.syntax import Form
from planctl.parsers.lexer import Line
from planctl.parsers.plan_tokens import PlanTokens
from planctl.parsers.task_forms.find import is_criterion
from planctl.parsers.task_forms.outline import Found
from planctl.parsers.tree import Leaf


@cache
def form_grammar() -> Grammar:
    return Grammar(("plan", "task_forms"), plan_grammar(DEVLOOP).terminals)


class _Bullet(Leaf):
    """All that comes before a task's status and text. It brings the task's form into the tree."""

    __slots__ = ("form",)
    form: Form


class FormTokens(PlanTokens):
    """Any checkbox in such a plan is a criterion."""

    def __init__(self, text: str, dialect: Dialect, tasks: Sequence[Found]) -> None:
        self._todos = [task for task in tasks if task.form.name == "todo"]
        self._found = {task.own.start: task for task in tasks}
        self._status_lines = {task.status_line.start: task for task in tasks if task.status_line}
        self._heading_ends: list[int] = []  # of the open tasks that are headings
        self._taken_to = 0
        super().__init__(text, dialect)

    def _take(self, line: Line) -> None:
        if line.start < self._taken_to:
            return
        self._close_headings(line.start)
        if line.kind == "FRONT_MATTER" and self._todos:
            self._front_matter(line)
        elif task := self._status_lines.get(line.start):
            self._end_blocks(0)
            for terminal, start, end in zip(
                ("STATUS_LABEL", "CHECKBOX", "FRAME"), (line.start, *task.marker), (*task.marker, line.end), strict=True
            ):
                self.emit(terminal, start, end, line.number)
        elif task := self._found.get(line.start):
            self._form_task(task)
        elif self._heading_ends and line.kind == "HEADING":  # part of a task's details
            self._end_blocks(0)
            self.plain(line.start, line.end, line.number)
        else:
            super()._take(line)

    def _details_end(self, line: Line) -> int:
        return line.end  # the next bullet may be a task

    def _is_phase_status(self, line: Line) -> bool:
        return not self._heading_ends and super()._is_phase_status(line)

    def _is_criterion(self, line: Line, paragraph_end: int) -> bool:
        return True

    def close_sections(self, level: int = 1) -> None:
        self._close_headings(len(self.text))
        super().close_sections(level)

    def _end_blocks(self, indent: int) -> None:
        self._end_paragraph()
        self._close_items(indent)

    def _close_headings(self, position: int) -> None:
        while self._heading_ends and self._heading_ends[-1] <= position:
            self._end_blocks(0)
            self._heading_ends.pop()
            self.close()

    def _front_matter(self, line: Line) -> None:
        position, number = line.start, line.number
        for todo in self._todos:
            if position < todo.own.start:
                self.emit("YAML", position, todo.own.start, number)
            self._own_lines("_FORM", todo)
            self.close()
            position, number = todo.own.end, todo.line.number + count_line_ends(self.text, *todo.own)
        self.emit("YAML", position, line.end, number)

    def _form_task(self, task: Found) -> None:
        line, is_heading = task.line, task.form.name == "heading"
        self._end_blocks(0 if is_heading else line.indent)
        if is_heading and not self._heading_ends:
            self.close_sections(line.level)
            self._in_log = self._above_first_h2 = False
        self._own_lines("_HEADING" if is_heading else "_FORM", task)
        self._taken_to = task.own.end
        if is_heading:
            self._heading_ends.append(task.end)
        elif task.form.name == "bullet":
            self._items.append(line.indent)
        else:
            self.close()

    def _own_lines(self, opening: str, task: Found) -> None:
        (start, end), number = task.own, task.line.number
        self._count_block(task.line)
        self.emit(opening, start, start, number)
        if is_criterion(task):
            self.emit("_CRITERION", start, start, number)
        parts = [("TASK_TEXT", task.text), *[("CHECKBOX", task.marker)] * (not task.status_line)]
        parts.sort(key=lambda part: part[1])
        bullet = _Bullet("BULLET", self.text[start : parts[0][1].start], start, number)
        bullet.form = task.form
        self.leaves.append(bullet)
        rules = self._rules.plain_text if task.has_label else self._rules.task_text
        for (terminal, span), until in zip(parts, [*(span.start for _, span in parts[1:]), end], strict=True):
            for kind, piece in ((terminal, span), ("FRAME", Span(span.end, until))):
                line = number + count_line_ends(self.text, start, piece.start)
                self.emit(kind, *piece, line, rules if kind == "TASK_TEXT" else None)
