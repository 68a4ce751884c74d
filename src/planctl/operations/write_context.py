"""The context of an operation that writes. It is apart from `Context` so that reading imports no editor."""

from __future__ import annotations

from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planctl.editors.plan import PlanEditor
from planctl.editors.session import Editor, session_of
from planctl.model.document import revision_of
from planctl.model.plan.task import Task
from planctl.operations import Context
from planctl.operations.context import STDIN, RunAgain, Write
from planctl.project.active import plan_path
from planctl.project.origins import plan_from
from planctl.project.plan_editing import finish_edits, open_plan, stage_plan
from planctl.project.trust_file import find_trust_file
from planctl.project.workspace import Workspace, WriteOptions, check_revision, refuse, writing
from planctl.storage.encoding import Decoded, encode
from planctl.storage.transaction import File

if TYPE_CHECKING:
    from planctl.checks.gate import Passed, Ticks


class WriteContext(Context):
    """Opens one workspace and one editor on first use. What they hold when the operation returns is written."""

    write: Write | None = None  # set by an operation that cannot use the workspace
    check_timeout: timedelta | None = None
    unverified: tuple[Task, ...] = ()  # those that the caller ticks without their checks
    passed: Passed | None = None  # once the gate's checks have run
    _editor: Editor[Any] | None = None
    _edited: File | Decoded | None = None  # Decoded is standard input

    @classmethod
    def around(cls, editor: PlanEditor, owner: str | None = None) -> WriteContext:
        """For operations on a plan in memory."""
        context = cls(Path(), {}, owner=owner)
        context._editor = editor
        return context

    @property
    def is_strict(self) -> bool:
        return bool(self._options.get("strict")) if self.is_stdin(self.file) else self.workspace.strict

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
        return self.separate_options | WriteOptions(_workspace=self.workspace)

    @cached_property
    def workspace(self) -> Workspace:
        return self.transactions.enter_context(writing(self.separate_options))

    def editor(self, *, needs_all: bool = False) -> PlanEditor:
        """The plan's editor. For `needs_all`, see `open_plan`."""
        if self._editor is None and self.is_stdin(self.file):
            decoded = self.read_stdin()
            self.begin(decoded, PlanEditor(plan_from(decoded, None, self.dialect), now=self._options.get("now")))
        elif self._editor is None:
            path = self.workspace.find_plan(self.file)
            self.warn(path, self.workspace.warnings)
            self.begin(*open_plan(self.workspace, path, needs_all=needs_all))
        assert isinstance(self._editor, PlanEditor)
        return self._editor

    def read_stdin(self) -> Decoded:
        """The document to edit, from standard input."""
        self._edited = decoded = self.read("-", plan_path, "")[0]
        check_revision(self._options.get("if_revision"), decoded.text, STDIN)
        return decoded

    def begin(self, edited: File | Decoded, editor: Editor[Any]) -> None:
        """Make this the operation's editor."""
        self._edited, self._editor = edited, editor

    def start_again(self) -> None:
        """Let go of the plan and its locks, with nothing written."""
        self.transactions.close()
        vars(self).pop("workspace", None)
        self._editor = self._edited = None
        self.check_is_wanted()

    @property
    def edited_path(self) -> Path | None:
        return STDIN if isinstance(self._edited, Decoded) else self._edited.path if self._edited else None

    def _pass_the_gate(self, editor: PlanEditor) -> None:
        from planctl.checks.gate import ticks_in  # heavy, and the gate is often off

        ticks = ticks_in(session_of(editor), self.unverified)
        if self.passed:
            self.passed.ticks.check_are_same(ticks)
        ticks.check_are_trusted()
        if self.workspace.dry_run:
            self.notes += ticks.dry_run_notes()
        elif ticks.commands and not self.passed:
            raise RunAgain(partial(self._run_checks, ticks))

    def _run_checks(self, ticks: Ticks) -> None:
        self.start_again()
        self.passed = ticks.run(self.check_timeout, self.show_output, self.check_is_wanted)
        self.warnings, self.notes, self.unverified = [], [], ()

    def conclude(self) -> Write | None:
        editor, edited, is_dry = self._editor, self._edited, self._options.get("dry_run")
        if editor and isinstance(edited, Decoded):
            if isinstance(editor, PlanEditor) and self.is_strict:
                refuse(editor.doubts)
            self.warn(None, editor.warnings)
            encode(editor.text, edited.encoding, None)  # raises if the encoding cannot hold it
            diff = editor.diff() if is_dry else None
            return Write(editor.changed, revision_of(editor.text), diff, edited._replace(text=editor.text))
        if "workspace" not in vars(self):
            return self.write
        workspace = self.workspace
        if isinstance(editor, PlanEditor) and isinstance(edited, File):
            finish_edits(workspace, editor)
            if self.passed or find_trust_file(edited.path.parent):
                self._pass_the_gate(editor)
            self.warn(edited.path, editor.warnings)
            stage_plan(workspace, edited, editor)
        elif editor and isinstance(edited, File):
            self.warn(edited.path, editor.warnings)
            if editor.changed:
                workspace.write_plan(edited, editor.text)
        path = workspace.choice.path if workspace.choice else None
        self.warn(path, workspace.warnings)
        return Write(
            bool(workspace.files.changes()),
            workspace.revision(),
            workspace.diff() if is_dry else None,
            path=path if workspace.is_one_of_several else None,
        )
