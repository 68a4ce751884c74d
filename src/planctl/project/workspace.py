"""What every function that writes shares: its options, and the files that it has open.

The `Transaction` below it has the locks and bytes. It knows no editor, and nothing of who is calling.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from planctl.dialects import dialect_at
from planctl.editors.diff import unified_diff
from planctl.model.document import Diagnostic, revision_of
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan
from planctl.model.plan.task_index import Reader
from planctl.model.text import listing
from planctl.project.active import Choice, choose_plan, project_at
from planctl.project.archives import archive_folder
from planctl.project.discovery import has_several_plans
from planctl.project.locations import StrPath, state_path
from planctl.project.origins import plan_from
from planctl.project.recording import recorded
from planctl.project.settings import Settings, settings_for
from planctl.storage import clock
from planctl.storage.encoding import Decoded
from planctl.storage.lock import DEFAULT_TIMEOUT
from planctl.storage.paths import anchored
from planctl.storage.reading import read_bytes
from planctl.storage.transaction import File, Transaction, transaction
from planctl.storage.undo_log import FileChange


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
    _workspace: Workspace


def check_revision(wanted: str | None, text: str, path: Path | None) -> None:
    if wanted is not None and wanted != (revision := revision_of(text)):
        raise PlanError("changed", f"the file has changed: its revision is {revision}, not {wanted}", path)


def refuse(doubts: Iterable[Diagnostic]) -> None:
    """Raise if there is any, as a strict write does."""
    if found := list(doubts):
        messages = listing((doubt.message for doubt in found), "and", most=3)
        raise PlanError("doubtful", f"nothing was written, as the write is strict: {messages}")


class Workspace:
    """Applies the caller's options and the project's settings to one transaction, which is `files`.

    `if_revision` is about the first file that is opened.
    """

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
        self.owner: str | None = None  # whose write it is to `undo`, if the edit names somebody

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

    def parse(self, decoded: Decoded, path: Path, reader: Reader | None = None) -> Plan:
        return plan_from(decoded, path, self.dialect, self._is_local, self.files.lock_last, reader)

    def revision(self) -> str | None:
        """That of the first file opened, once the transaction is written; None if there will be no such file."""
        if self._first is None:
            return None
        staged = [new for path, _, new in self.files.changes() if path == self._first.path]
        text = staged[-1] if staged else self._first.text if self._first.exists else None
        return None if text is None else revision_of(text)

    def check(self, doubts: Iterable[Diagnostic]) -> None:
        """Refuse a doubtful write, if this one is strict."""
        refuse(doubts if self.strict else ())

    def record(self, named: Path, changes: Sequence[FileChange]) -> AbstractContextManager[None]:
        return recorded(self.folder, named, changes, self.owner, self.now)

    def diff(self) -> str:
        """What a dry run would have written; nothing for a real one."""
        if not self.dry_run:
            return ""
        return "".join(unified_diff(*change) for change in self.files.changes())


@contextmanager
def writing(options: WriteOptions, *, can_undo: bool = True) -> Iterator[Workspace]:
    """What the block stages is written when it ends, unless it raises or the run is dry.

    `undo` covers plans, archives and state files. Any other write passes `can_undo=False`.
    """
    if unknown := options.keys() - WriteOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if joined := options.get("_workspace"):
        joined.files.recorder = joined.files.recorder if can_undo else None
        yield joined
        return
    with transaction(options.get("lock_timeout", DEFAULT_TIMEOUT), options.get("dry_run", False)) as files:
        workspace = Workspace(files, options)
        files.recorder = workspace.record if can_undo else None
        yield workspace
