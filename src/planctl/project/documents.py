"""Documents on disk: loading them, and editing them through the one write path."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from planctl.dialects import dialect_at
from planctl.editors.session import session_of
from planctl.model.document import Diagnostic, revision_of
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, task_index
from planctl.parsers.plan import parse_as
from planctl.project.active import Choice, choose_plan, plan_path, project_at
from planctl.project.archives import archive_folder
from planctl.project.discovery import has_several_plans
from planctl.project.locations import StrPath, markdown_in, state_path, work_path
from planctl.project.origins import encoding_warnings, plan_from
from planctl.project.saved_choice import record_finished
from planctl.project.settings import Settings, settings_for
from planctl.storage import clock
from planctl.storage.encoding import Decoded, decode
from planctl.storage.paths import anchored
from planctl.storage.reading import read_bytes, read_text

# Editors and the write path are imported where they are used, to keep the reading commands quick.
if TYPE_CHECKING:
    from planctl.editors.plan import PlanEditor
    from planctl.editors.work import WorkEditor
    from planctl.model.plan.task_index import Reader
    from planctl.model.work.work import Work
    from planctl.storage.transaction import File, Transaction


class WriteOptions(TypedDict, total=False):
    """The keyword arguments of every function that writes."""

    now: datetime | None
    dry_run: bool
    if_revision: str | None
    lock_timeout: float
    strict: bool
    dialect: str | None
    local: bool
    folder: StrPath  # where paths and searches start, in place of the current folder
    _session: Session


def parse(text: str, *, dialect: str | None = None) -> Plan:
    """Read a plan from text."""
    return parse_as(text, dialect)


def load(path: StrPath | None = None, *, dialect: str | None = None, local: bool = False) -> Plan:
    """Read a plan from a file; by default, the active one. With `local`, its copies in other worktrees are ignored."""
    found = plan_path(path)
    return plan_from(read_text(found, "no_plan"), found, dialect, local)


def parse_work(text: str) -> Work:
    """Read WORK.md or INBOX.md from text."""
    return work_from(Decoded(text), None)


def load_work(path: StrPath | None = None) -> Work:
    """Read WORK.md or INBOX.md from a file; by default, the project's WORK.md."""
    found = work_path(path)
    return work_from(read_text(found, "no_work"), found)


@contextmanager
def edit(path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Iterator[PlanEditor]:
    """Lock and edit a plan. There is one atomic write on exit, and none on an exception."""
    with writing(options) as session:
        file, editor = session.open_plan(session.find_plan(path))
        with located(file.path):
            _pass_on(session.warnings, editor)
            yield editor
            session.settle(editor)
            earlier = len(session.warnings)
            session.write_plan(file, editor.text)
            session.remember_if_finished(editor)
            _pass_on(session.warnings[earlier:], editor)


def _pass_on(warnings: Iterable[Diagnostic], editor: PlanEditor) -> None:
    for warning in warnings:
        session_of(editor).warn(warning.code, warning.message, 1)


@contextmanager
def edit_work(path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Iterator[WorkEditor]:
    """Lock and edit WORK.md or INBOX.md, as `edit` does a plan. An INBOX.md is created when first needed."""
    with writing(options) as session:
        file, editor = session.open_work_or_inbox(work_path(path, session.folder))
        with located(file.path):
            yield editor
        if editor.changed:
            session.files.write(file, editor.text)


def work_from(decoded: Decoded, path: Path | None) -> Work:
    from planctl.parsers import work

    return work.parse_work(decoded.text, path, encoding_warnings(decoded))


def document_from(decoded: Decoded, path: Path | None, dialect: str | None = None) -> Plan | Work:
    """A plan or a GSD-Lite file, whichever this is."""
    from planctl.parsers.work import is_work

    return (
        work_from(decoded, path) if not dialect and is_work(decoded.text, path) else plan_from(decoded, path, dialect)
    )


def promoted_ids(work: Path) -> list[str]:
    """The ids of the entries that were moved out of this WORK.md."""
    paths = [*markdown_in(work.with_name("HISTORY")), *filter(Path.is_file, [work.with_name("HISTORY.md")])]
    return [entry.id for path in paths for entry in load_work(path).entries]


def check_revision(wanted: str | None, text: str, path: Path | None) -> None:
    if wanted is not None and wanted != (revision := revision_of(text)):
        raise PlanError("changed", f"the file has changed: its revision is {revision}, not {wanted}", path)


class Session:
    """One transaction, with the caller's options. `if_revision` is about the first file opened."""

    def __init__(self, files: Transaction, options: WriteOptions) -> None:
        self.files = files
        self.folder = Path(options.get("folder", ""))
        self._first: File | None = None
        self.dry_run = options.get("dry_run", False)
        self._is_strict = options.get("strict", False)
        self.dialect = options.get("dialect")
        self._is_local = options.get("local", False)
        self._fixed_now = options.get("now")
        self._if_revision = options.get("if_revision")
        self.warnings: list[Diagnostic] = []  # about the plan as a whole
        self.choice: Choice | None = None
        self._is_named = False

    @cached_property
    def now(self) -> datetime:
        """Read on first use, under the lock, so that a writer who waited does not log an earlier time."""
        return clock.local_time(self._fixed_now)

    @cached_property
    def settings(self) -> Settings:
        return settings_for(self._first.path.parent if self._first else self.folder)

    @property
    def strict(self) -> bool:
        return self._is_strict or self.settings.strict

    def find_plan(self, path: StrPath | None) -> Path:
        """`path`, or else the active plan."""
        return self.accept(choose_plan(path, self.folder), is_named=path is not None)

    def accept(self, choice: Choice, *, is_named: bool) -> Path:
        """Take this as the plan to write. If it is in doubt, so is the write."""
        self.choice, self._is_named = choice, is_named
        if choice.doubts and (self._is_strict or settings_for(choice.path.parent).strict):
            from planctl.editors.strict_checks import refuse

            with located(choice.path):
                refuse(choice.warnings)
        self.warnings += choice.warnings
        return choice.path

    @cached_property
    def is_one_of_several(self) -> bool:
        """Whether the project has other plans than the one that is written."""
        if self.choice is None:
            return False
        with suppress(PlanError):  # a plan that is named is written whatever is wrong with the project
            known = None if self._is_named else self.choice.path
            return self.choice.is_one_of_several or has_several_plans(*project_at(self.folder), known)
        return False

    def write_plan(self, file: File, text: str) -> None:
        """Stage the plan's new text. Only the edit that breaks an attestation is doubtful; later ones just warn."""
        dialect = dialect_at(Path(os.path.abspath(anchored(file.path))).as_posix())
        for name in dialect.attestations if dialect and text != file.text else ():
            if os.path.isfile(record := file.path.with_name(name)) and (approved := read_bytes(record) or b"").strip():
                import hashlib

                message = (
                    f"the plan is attested in {name}, so its hooks will refuse it as tampered with after this edit;"
                    " attest it again with attest-plan.sh, or clear that with --clear"
                )
                self.warnings.append(Diagnostic("attested-plan", message, 0))
                if hashlib.sha256(file.data or b"").hexdigest().encode() in approved.lower():
                    self.check(self.warnings[-1:])
        self.files.write(file, text)

    def open(self, path: Path, missing: str | None = None) -> File:
        file = self.files.open(path, missing)
        check_revision(self._if_revision, file.text, path)
        self._if_revision, self._first = None, self._first or file
        return file

    def lock_with_state(self, plan: Path | None) -> None:
        """For a command that works on saved state or archives too, wherever the plan is."""
        if plan:
            self.files.lock(
                Path(os.path.realpath(anchored(plan))).parent, state_path(plan).parent, archive_folder(plan)
            )

    def open_plan(self, path: Path, *, needs_all: bool = False) -> tuple[File, PlanEditor]:
        """It is parsed before the lock is taken: with `needs_all`, each task's line too.

        If the file has changed by then, the grammar is at least loaded, and the lines that are the same stay parsed.
        """
        from planctl.editors.plan import PlanEditor

        early, plan = read_bytes(path) if os.path.isfile(path) else None, None
        if early is not None:
            plan = self._plan(decode(early, path), path)
            for task in plan.tasks[: None if needs_all else 1]:
                task_index(plan).wording_of(task.node.paragraph)
        file = self.open(path, "no_plan")
        if plan is None or file.data != early:
            plan = self._plan(file.decoded, path, task_index(plan).reader if plan else None)
        return file, PlanEditor(plan, now=self.now)

    def plan_in(self, file: File) -> Plan:
        return self._plan(file.decoded, file.path)

    def _plan(self, decoded: Decoded, path: Path, reader: Reader | None = None) -> Plan:
        return plan_from(decoded, path, self.dialect, self._is_local, self.files.lock_last, reader)

    def open_work(self, path: Path, template: str | None = None) -> tuple[File, WorkEditor]:
        """With a template, the file need not exist."""
        from planctl.editors.work import WorkEditor, reserve_ids

        file = self.open(path, None if template else "no_work")
        decoded = Decoded(template) if template and not file.text else file.decoded
        editor = WorkEditor(work_from(decoded, path), now=self.now)
        reserve_ids(editor, lambda: promoted_ids(path))
        return file, editor

    def open_work_or_inbox(self, path: Path) -> tuple[File, WorkEditor]:
        from planctl.writers.templates import INBOX

        return self.open_work(path, INBOX if path.name == "INBOX.md" and path.parent.is_dir() else None)

    def revision(self) -> str | None:
        """That of the first file opened, once the transaction is written; None if there will be no such file."""
        if self._first is None:
            return None
        staged = [new for path, _, new in self.files.changes() if path == self._first.path]
        text = staged[-1] if staged else self._first.text if self._first.exists else None
        return None if text is None else revision_of(text)

    def settle(self, editor: PlanEditor) -> None:
        """What the settings ask for, once the edits are over."""
        before = session_of(editor).original.tasks
        if self.settings.sync and [task.status for task in editor.plan.tasks] != [task.status for task in before]:
            editor.sync_fields()
        if self.strict:
            self.check(editor.doubts)

    def remember_if_finished(self, editor: PlanEditor) -> None:
        """Once it is staged. Among several, a finished plan is not otherwise the one that commands mean."""
        if self.choice and editor.changed and self.is_one_of_several and editor.plan.complete:
            self.files.then(partial(record_finished, settings_for(self.folder).root, self.choice.path))

    def check(self, doubts: Iterable[Diagnostic]) -> None:
        """Refuse a doubtful write, if this one is strict."""
        from planctl.editors.strict_checks import refuse

        refuse(doubts if self.strict else ())

    def diff(self) -> str:
        """What a dry run would have written; nothing for a real one."""
        if not self.dry_run:
            return ""
        from planctl.editors.diff import unified_diff

        return "".join(unified_diff(*change) for change in self.files.changes())


@contextmanager
def writing(options: WriteOptions) -> Iterator[Session]:
    from planctl.storage.lock import DEFAULT_TIMEOUT
    from planctl.storage.transaction import transaction

    if unknown := options.keys() - WriteOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if joined := options.get("_session"):
        yield joined
        return
    with transaction(options.get("lock_timeout", DEFAULT_TIMEOUT), options.get("dry_run", False)) as files:
        yield Session(files, options)
