"""What every editor does with a change: apply it, parse again, prove it, and only then keep it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Generic, TypeVar

from planctl.model.document import Diagnostic, Document, in_text
from planctl.model.errors import PlanError, located
from planctl.model.text import count_line_ends, start_of_line
from planctl.proof.check import prove
from planctl.proof.effect import Effect
from planctl.storage import clock
from planctl.writers.splice import Shifts, Splice, apply

_Document = TypeVar("_Document", bound=Document)


class Editor(ABC, Generic[_Document]):
    def __init__(self, document: _Document, now: datetime | None) -> None:
        self._original = document
        self._document = document
        self._fixed_now = now
        self._history: list[Shifts] = []  # one for each change that was kept
        self._warnings: list[tuple[Diagnostic, int, int]] = []  # with its position, and the history's length then

    @property
    def text(self) -> str:
        """The document with every edit so far."""
        return self._current().text

    @property
    def changed(self) -> bool:
        return self.text != self._original.text

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What reading the document gives, then what the edits did. Lines are those of the edited text."""
        document = self._current()
        # The edited text was never bytes, so only the original knows how the file was encoded.
        encoding = [found for found in self._original.diagnostics if found.code == "encoding"]
        return in_text([*dict.fromkeys([*encoding, *document.diagnostics]), *self._placed_warnings()], document.text)

    def diff(self) -> str:
        """The edits so far, as a unified diff."""
        from planctl.editors.diff import unified_diff

        return unified_diff(self._original.path, self._original.text, self.text)

    @abstractmethod
    def _parse(self, text: str) -> _Document: ...

    def _current(self) -> _Document:
        return self._document

    def _now(self) -> datetime:
        return clock.local_time(self._fixed_now)

    def _warn(self, code: str, message: str, line: int) -> None:
        position = start_of_line(self._document.text, line)
        self._warnings.append((Diagnostic(code, message, line), position, len(self._history)))

    def _placed_warnings(self) -> Iterator[Diagnostic]:
        for warning, position, since in self._warnings:
            for shifts in self._history[since:]:
                position = shifts.moved(position)
            yield warning._replace(line=1 + count_line_ends(self._document.text, 0, position))

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo an edit of several steps if a later one raises."""
        before, changes, warnings = self._current(), len(self._history), len(self._warnings)
        try:
            with located(before.path):
                yield
        except BaseException:
            self._document = before
            del self._history[changes:], self._warnings[warnings:]
            raise

    def _check_is_editable(self) -> None:
        if line := _conflict_line(self._document):
            message = "the file has an unresolved merge conflict; resolve it before editing"
            raise PlanError("conflict_markers", message, self._document.path, line)

    def _apply(
        self, splices: Iterable[Splice], effect: Effect, check: Callable[[_Document], object] = lambda new: None
    ) -> _Document:
        """Keep the splices if they are proved to have that effect, and `check` does not raise."""
        self._check_is_editable()
        old, splices = self._document, list(splices)
        with located(old.path):
            text = apply(old.text, splices)
            new = old if text == old.text else self._parse(text)
            if _conflict_line(new):
                raise PlanError("unsafe_edit", "the text holds a merge-conflict marker; put it in a fence")
            prove(old, new, splices, effect)
            check(new)
        if new is not old:
            self._document = new
            self._history.append(Shifts(splices))
        return new


def expect(reads_back: bool, what: str, hint: str = "") -> None:
    if not reads_back:
        raise PlanError("unsafe_edit", f"edit refused, as the {what} would not read back as given{hint}")


def _conflict_line(document: Document) -> int | None:
    return next((found.line for found in document.diagnostics if found.code == "conflict-markers"), None)


def apply_change(editor: Editor[_Document], splices: Iterable[Splice], effect: Effect) -> _Document:
    """For the workflows that move text between files; users have the editors' own methods."""
    editor._current()
    return editor._apply(splices, effect)
