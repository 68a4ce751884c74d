"""WorkEditor: every edit of WORK.md and INBOX.md, in memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import datetime

from planctl.editors.session import Editor, EditSession, session_of
from planctl.intent.splice import Splice
from planctl.model.errors import PlanError, located
from planctl.model.text import BLANK, listing, with_lf
from planctl.model.work.entry import Entry
from planctl.model.work.loop import Loop, is_placeholder
from planctl.model.work.work import Work, block_body, find_block
from planctl.parsers.work import parse_work
from planctl.proof import work_effects
from planctl.proof.effect import Effect
from planctl.writers import style
from planctl.writers.plan.numbering import next_serial
from planctl.writers.work import blocks, entries, key_events, loops

_BODY_HINT = "; put tags, log headers and headings above ### in a closed fence, and do not end with ---"


class WorkSession(EditSession[Work]):
    promoted_ids: Callable[[], Iterable[str]] = tuple  # of the entries that are no longer in the file

    def _parse(self, text: str, effect: Effect) -> Work:
        return parse_work(text, self.document.path)


class WorkEditor(Editor[WorkSession]):
    """Edits a GSD-Lite file's text. An edit that raises leaves the editor as it was."""

    def __init__(self, text: str | Work, *, now: datetime | None = None) -> None:
        self._session = WorkSession(parse_work(text) if isinstance(text, str) else text, now)

    @property
    def work(self) -> Work:
        """The file with every edit so far."""
        return self._session.document

    def set_block(self, tag: str, body: str) -> None:
        """Replace a Current Understanding block's body, or add the block."""
        block = find_block(self.work, tag)
        with located(self.work.path):
            splice = blocks.set_block(self.work, tag, body)
        if block and block_body(block) == with_lf(body).strip(BLANK):
            self._session.check_is_editable()
        else:
            self._apply_body([splice], work_effects.block_set(self.work, tag, body))

    def append_block(self, tag: str, text: str) -> None:
        """Add lines to the end of a Current Understanding block, or add the block."""
        if not text.strip(BLANK):
            raise PlanError("bad_text", "the text is empty")
        block = find_block(self.work, tag)
        if block is None or not block_body(block):
            self.set_block(tag, text)
            return
        with located(self.work.path):
            splices = blocks.append_block(self.work, block, text)
        self._apply_body(splices, work_effects.block_appended(block, text))

    def log(self, title: str, type: str, *, task: str | None = None, body: str = "") -> Entry:
        """Append an entry with the next id. `type` is one word, or several joined by `+`."""
        title, task = (
            style.one_line(title, "title"),
            style.one_line(task or "", "task", may_be_empty=True) or None,
        )
        types = entry_types(type)
        entry_id = next_serial("LOG-", [*self._session.promoted_ids(), *(entry.id for entry in self.work.entries)])

        entry = work_effects.NewEntry(entry_id, types, title, task, body, self._session.now())
        splices = entries.add_entry(self.work, *entry)
        effect = work_effects.entry_added(self.work, entry, key_events.is_indexed(self.work, types))
        return self._apply_body(splices, effect).entries[-1]

    def add_loop(self, title: str, *, context: str = "", waiting_on: str = "", origin: str = "agent") -> Loop:
        """Add an open loop with the next id, dated today. `origin` is `user` or `agent`."""
        if origin not in ("user", "agent"):
            raise PlanError("bad_value", f'"{origin}" is not an origin; use user or agent')
        name = next_serial("LOOP-", [loop.id for loop in self.work.loops])
        texts = [with_lf(style.checked(text, "text")).strip() for text in (context, waiting_on)]
        loop = loops.NewLoop(name, style.one_line(title, "title"), texts[0], texts[1], origin)

        now = self._session.now()
        effect = work_effects.loop_added(self.work, *loop, now)
        return _only_loop(self._session.apply([loops.add_loop(self.work, loop, now)], effect), name)

    def set_loop_status(self, loop_id: str, status: str) -> Loop:
        """Set a loop's status, such as `Resolved` or `Deferred`, where the loop stands."""
        loop, status = _only_loop(self.work, loop_id), style.one_line(status, "status")
        if loop.status.casefold() == status.casefold():
            return loop

        new = self._session.apply(
            [loops.set_loop_status(self.work, loop, status)], work_effects.loop_status_set(self.work, loop, status)
        )
        return _only_loop(new, f"line:{loop.line}")

    def resolve_loop(self, loop_id: str, *, answer: str | None = None) -> Loop:
        """Set a loop's status to `Resolved`. The answer is kept as its Resolution, after any earlier one."""
        with self._session.all_or_nothing():
            loop = self.set_loop_status(loop_id, "Resolved")
            if answer is None:
                return loop
            answer = with_lf(style.checked(answer, "answer")).strip()
            if not answer or is_placeholder(answer.partition("\n")[0]):
                raise PlanError("bad_text", "the answer is empty, or starts with a placeholder such as _(pending)_")
            if f"\n\n{loop.answer or ''}".endswith(f"\n\n{answer}"):
                return loop
            splice = loops.add_answer(self.work, loop, answer, self._session.now())
            new = self._session.apply([splice], work_effects.loop_answered(self.work, loop, answer))
            return _only_loop(new, f"line:{loop.line}")

    def _apply_body(self, splices: list[Splice], effect: Effect) -> Work:
        try:
            return self._session.apply(splices, effect)
        except PlanError as error:
            if error.code == "unsafe_edit" and ";" not in error.message and "title" not in error.message:
                error.message += _BODY_HINT
            raise


def reserve_ids(editor: WorkEditor, promoted_ids: Callable[[], Iterable[str]]) -> None:
    """Tell an editor where to learn of entries that are no longer in its file."""
    session_of(editor).promoted_ids = promoted_ids


def entry_types(written: str) -> tuple[str, ...]:
    types = tuple(part.strip().upper() for part in written.strip("[]").split("+"))
    if not all(re.fullmatch(r"[A-Z][A-Z0-9_-]*", part) for part in types):
        raise PlanError("bad_value", f'"{written}" is not an entry type; use a word such as EXEC or DECISION')
    return types


def same_id(written: str, name: str) -> bool:
    """`LOG-012`, `log-12` and `12` all name LOG-012."""
    prefix, _, number = name.lower().rpartition("-")
    return written.strip().lower().removeprefix(f"{prefix}-").lstrip("0") == number.lstrip("0")


def _only_loop(work: Work, selector: str) -> Loop:
    found = [loop for loop in work.loops if same_id(selector, loop.id) or selector == f"line:{loop.line}"]
    if len(found) > 1:
        choices = listing((f"line:{loop.line}" for loop in found), "or")
        raise PlanError("ambiguous", f'"{selector}" matches {len(found)} loops; choose one with {choices}', work.path)
    if not found:
        known = f"candidates are {listing(loop.id for loop in work.loops)}" if work.loops else "there are none"
        raise PlanError("no_match", f'no loop matches "{selector}"; {known}', work.path)
    return found[0]
