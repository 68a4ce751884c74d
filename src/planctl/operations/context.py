"""Everything that an operation has of the world: its folder, its file, the clock and the open transaction."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from planctl.model.document import Diagnostic, revision_of
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, origin_of
from planctl.project import documents
from planctl.project.active import choose_plan, plan_path
from planctl.project.discovery import open_parts
from planctl.project.documents import Session, WriteOptions
from planctl.project.locations import work_path
from planctl.project.origins import plan_from
from planctl.storage import clock
from planctl.storage.encoding import Decoded, decode, encode
from planctl.storage.reading import read_stream, read_text

if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor
    from planctl.editors.session import Editor
    from planctl.editors.work import WorkEditor
    from planctl.model.work.work import Work
    from planctl.storage.transaction import File

STDIN = Path("<stdin>")
_Locate = Callable[[str | None, Path], Path]


class Write(NamedTuple):
    """`diff` is from a dry run. `document` is the result of editing standard input, which has no file to go to."""

    changed: bool
    revision: str | None
    diff: str | None = None
    document: Decoded | None = None
    path: Path | None = None  # the plan's, where there are several


class Context:
    """`options` are the arguments that operations share. Without `stdin`, `-` is just a name, or text."""

    def __init__(
        self, folder: Path, options: Mapping[str, Any], stdin: BinaryIO | None = None, owner: str | None = None
    ) -> None:
        self.folder = folder
        self.owner = owner  # the default for each `owner`
        self.dialect: str | None = options.get("dialect")
        self.is_local: bool = options.get("local", False)
        self.warnings: list[tuple[Path | None, Diagnostic]] = []
        self.notes: list[str] = []  # warnings that are about no line
        self.saved: list[Path] = []
        self.write: Write | None = None  # set by an operation that cannot use the transaction
        self.transactions = ExitStack()
        self.check_is_wanted: Callable[[], None] = lambda: None  # raises once the caller has given up
        self._given: set[tuple[Path | None, Diagnostic]] = set()
        self._options = options
        self._stdin = stdin
        self._plans_read: list[Plan] = []
        self._editor: Editor[Any] | None = None
        self._edited: File | Decoded | None = None
        self._is_new = False

    @classmethod
    def around(cls, editor: PlanEditor, owner: str | None = None) -> Context:
        """For operations on a plan in memory."""
        context = cls(Path(), {}, owner=owner)
        context._editor = editor
        return context

    @property
    def is_strict(self) -> bool:
        return bool(self._options.get("strict")) if self.is_stdin(self.file) else self.session.strict

    @property
    def now(self) -> datetime:
        return clock.local_time(self._options.get("now"))

    def warn(self, path: Path | None, diagnostics: Iterable[Diagnostic]) -> None:
        self.warnings += [(path, found) for found in diagnostics]

    def take_warnings(self) -> list[tuple[Path | None, Diagnostic]]:
        """Each once. Other worktrees are read only when needed, which may be as the result is rendered."""
        for plan in self._plans_read:
            self.warn(plan.path, origin_of(plan).siblings.warnings)
        found = [pair for pair in dict.fromkeys(self.warnings) if pair not in self._given]
        self._given.update(found)
        return found

    # ---- Reading

    @cached_property
    def file(self) -> str | None:
        """The one that the caller named, from the folder."""
        file: str | None = self._options.get("file")
        if (name := self._options.get("plan")) is None:
            return file
        if file is not None:
            raise PlanError("usage", "name the plan once: with `file`, or with `plan`")
        from planctl.project.active import plan_named

        return os.path.relpath(plan_named(name, self.folder), self.folder)

    def is_stdin(self, name: str | None) -> bool:
        return name == "-" and self._stdin is not None

    def read(self, name: str | None, locate: _Locate, missing: str) -> tuple[Decoded, Path | None]:
        if self._stdin is not None and name == "-":
            with located(STDIN):
                return decode(read_stream(self._stdin, None), None), None
        path = locate(name, self.folder)
        return read_text(path, missing), path

    def text(self, given: str) -> str:
        """A text argument; `-` stands for standard input."""
        if not self.is_stdin(given):
            return given
        return self.read(given, plan_path, "")[0].text.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")

    def plan(self) -> Plan:
        plan = plan_from(*self.read(self.file, self._find_plan, "no_plan"), self.dialect, self.is_local)
        self._plans_read.append(plan)
        self.warn(plan.path, plan.diagnostics)
        if (parts := open_parts(plan)) and plan.complete:
            self.warn(plan.path, parts)
        return plan

    def _find_plan(self, name: str | None, folder: Path) -> Path:
        choice = choose_plan(name, folder)
        self.warn(choice.path, choice.warnings)
        return choice.path

    def work(self, locate: _Locate = work_path) -> Work:
        work = documents.work_from(*self.read(self.file, locate, "no_work"))
        self.warn(work.path, work.diagnostics)
        return work

    @property
    def file_on_disk(self) -> str | None:
        """For an operation that works on the files beside this one too."""
        if self.is_stdin(self.file):
            raise PlanError("usage", "this command needs a file on disk, not standard input")
        return self.file

    # ---- Writing

    @property
    def separate_options(self) -> WriteOptions:
        """For a library function that must have a transaction of its own."""
        chosen = WriteOptions(folder=self.folder)
        for name in ("now", "dry_run", "if_revision", "lock_timeout", "strict", "dialect", "local"):
            if self._options.get(name) is not None:
                chosen[name] = self._options[name]
        return chosen

    @property
    def options(self) -> WriteOptions:
        """For a library function, which then joins this operation's transaction."""
        return self.separate_options | WriteOptions(_session=self.session)

    @cached_property
    def session(self) -> Session:
        return self.transactions.enter_context(documents.writing(self.separate_options))

    def editor(self, *, needs_all: bool = False) -> PlanEditor:
        """The plan's editor. What it holds when the operation returns is written. See `Session.open_plan`."""
        from planctl.editors.plan import PlanEditor

        if self._editor is None and self.is_stdin(self.file):
            self._editor = PlanEditor(plan_from(self._from_stdin(), None, self.dialect), now=self._options.get("now"))
        elif self._editor is None:
            path = self.session.find_plan(self.file)
            self.warn(path, self.session.warnings)
            self._edited, self._editor = self.session.open_plan(path, needs_all=needs_all)
        assert isinstance(self._editor, PlanEditor)
        return self._editor

    def begin(self, file: File, plan: Plan) -> None:
        """The plan is new. It is written with whatever edits follow."""
        from planctl.editors.plan import PlanEditor

        self._edited, self._editor, self._is_new = file, PlanEditor(plan, now=self.session.now), True

    def start_again(self) -> None:
        """Let go of the plan and its locks, with nothing written."""
        self.transactions.close()
        vars(self).pop("session", None)
        self._editor = self._edited = None
        self.check_is_wanted()

    def work_editor(self, locate: _Locate = work_path) -> WorkEditor:
        from planctl.editors.work import WorkEditor

        if self.is_stdin(self.file):
            editor = WorkEditor(documents.work_from(self._from_stdin(), None), now=self._options.get("now"))
        else:
            self._edited, editor = self.session.open_work_or_inbox(locate(self.file, self.folder))
        self._editor = editor
        return editor

    def _from_stdin(self) -> Decoded:
        self._edited = decoded = self.read("-", plan_path, "")[0]
        documents.check_revision(self._options.get("if_revision"), decoded.text, STDIN)
        return decoded

    @property
    def edited_path(self) -> Path | None:
        return STDIN if isinstance(self._edited, Decoded) else self._edited.path if self._edited else None

    def conclude(self) -> Write | None:
        """Stage what the editor holds, and say what the transaction will write; None if the operation only read."""
        editor, edited, is_dry = self._editor, self._edited, self._options.get("dry_run")
        if editor and edited:
            if hasattr(editor, "doubts") and not isinstance(edited, Decoded):
                self.session.settle(self.editor())
            elif self._options.get("strict"):
                from planctl.editors.strict_checks import refuse

                refuse(getattr(editor, "doubts", ()))
            self.warn(None if isinstance(edited, Decoded) else edited.path, editor.warnings)
            if isinstance(edited, Decoded):
                encode(editor.text, edited.encoding, None)
                diff = editor.diff() if is_dry else None
                return Write(editor.changed, revision_of(editor.text), diff, edited._replace(text=editor.text))
            if editor.changed or self._is_new:
                self.session.write_plan(edited, editor.text)
            if hasattr(editor, "doubts"):
                self.session.remember_if_finished(self.editor())
        if "session" not in vars(self):
            return self.write
        session = self.session
        path = session.choice.path if session.choice else None
        self.warn(path, session.warnings)
        return Write(
            bool(session.files.changes()),
            session.revision(),
            session.diff() if is_dry else None,
            path=path if session.is_one_of_several else None,
        )
