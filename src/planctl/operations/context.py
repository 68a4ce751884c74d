"""What an operation knows of its caller: the folder, owner, options and standard input. It collects the warnings."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, origin_of
from planctl.project.active import choose_plan, is_vacated, no_plan_yet, plan_named, plan_path
from planctl.project.discovery import open_parts
from planctl.project.origins import plan_from
from planctl.storage import clock
from planctl.storage.encoding import Decoded, decode
from planctl.storage.reading import read_stream, read_text

STDIN = Path("<stdin>")
Locate = Callable[[str | None, Path], Path]


class Write(NamedTuple):
    """`diff` is from a dry run. `document` is the result of editing standard input, which has no file to go to."""

    changed: bool
    revision: str | None
    diff: str | None = None
    document: Decoded | None = None
    path: Path | None = None  # the plan's, where there are several


class RunAgain(Exception):
    """Raised under the locks. They are let go with nothing written, `first` is called, and the operation reruns."""

    def __init__(self, first: Callable[[], None]) -> None:
        self.first = first


class Context:
    """For an operation that only reads; one that writes takes a `WriteContext`.

    `options` are the arguments that operations share. Without `stdin`, `-` is just a name, or text.
    """

    def __init__(
        self, folder: Path, options: Mapping[str, Any], stdin: BinaryIO | None = None, owner: str | None = None
    ) -> None:
        self.folder = folder
        self.owner = owner  # the default for each `owner`
        self.claimed_as: frozenset[str] | None = None  # the names in a model's claims; None for any other caller
        self.dialect: str | None = options.get("dialect")
        self.plan_name: str | None = options.get("plan")
        self.is_local: bool = options.get("local", False)
        self.warnings: list[tuple[Path | None, Diagnostic]] = []
        self.notes: list[str] = []  # warnings that are about no line
        self.saved: list[Path] = []
        self.transactions = ExitStack()  # committed when the operation ends
        self.check_is_wanted: Callable[[], None] = lambda: None  # raises once the caller has given up
        self.show_progress: Callable[[int, int], None] = lambda done, total: None
        self.show_output: Callable[[str], object] | None = None  # gets a running command's output as it comes
        self.show_event: Callable[[Any], object] = lambda event: None  # gets what happens in a run
        self._given: set[tuple[Path | None, Diagnostic]] = set()
        self._options = options
        self._stdin = stdin
        self._input: Decoded | None = None  # kept for an operation that runs again
        self._plans_read: list[Plan] = []

    @property
    def now(self) -> datetime:
        return clock.local_time(self._options.get("now"))

    @property
    def shared_arguments(self) -> dict[str, Any]:
        """As they were given, for a library function that chooses and opens the plan itself."""
        return dict(self._options)

    def warn(self, path: Path | None, diagnostics: Iterable[Diagnostic]) -> None:
        self.warnings += [(path, found) for found in diagnostics]

    def note(self, message: str) -> None:
        self.notes.append(message)

    def take_warnings(self) -> list[tuple[Path | None, Diagnostic]]:
        """Each once. Other worktrees are read only when needed, which may be as the result is rendered."""
        for plan in self._plans_read:
            self.warn(plan.path, origin_of(plan).siblings.warnings)
        found = [pair for pair in dict.fromkeys(self.warnings) if pair not in self._given]
        self._given.update(found)
        return found

    @cached_property
    def file(self) -> str | None:
        """The one that the caller named, from the folder."""
        file: str | None = self._options.get("file")
        if (name := self.plan_name) is None:
            return file
        if file is not None:
            raise PlanError("usage", "name the plan once: with `file`, or with `plan`")
        return os.path.relpath(plan_named(name, self.folder), self.folder)

    def is_stdin(self, name: str | None) -> bool:
        return name == "-" and self._stdin is not None

    def read(self, name: str | None, locate: Locate, missing: str) -> tuple[Decoded, Path | None]:
        if self._stdin is not None and name == "-":
            with located(STDIN):
                self._input = self._input or decode(read_stream(self._stdin, None), None)
            return self._input, None
        path = locate(name, self.folder)
        return read_text(path, missing), path

    def text(self, given: str) -> str:
        """A text argument; `-` stands for standard input."""
        if not self.is_stdin(given):
            return given
        return self.read(given, plan_path, "")[0].text.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")

    def plan(self) -> Plan:
        try:
            plan = plan_from(*self.read(self.file, self._find_plan, "no_plan"), self.dialect, self.is_local)
        except PlanError as error:
            if error.code != "no_plan" or not (error.path and is_vacated(error.path)):
                raise
            # It reads as having no task, as one does that leaves a note in its place.
            self.notes.append(str(error if "archived" in error.message else no_plan_yet(error.path)))
            return plan_from(Decoded(""), error.path, self.dialect, local=True)
        self._plans_read.append(plan)
        self.warn(plan.path, plan.diagnostics)
        if (parts := open_parts(plan)) and plan.complete:
            self.warn(plan.path, parts)
        return plan

    def _find_plan(self, name: str | None, folder: Path) -> Path:
        choice = choose_plan(name, folder)
        self.warn(choice.path, choice.warnings)
        return choice.path

    @property
    def file_on_disk(self) -> str | None:
        """For an operation that works on the files beside this one too."""
        if self.is_stdin(self.file):
            raise PlanError("usage", "this command needs a file on disk, not standard input")
        return self.file

    @property
    def edited_path(self) -> Path | None:
        return None

    def conclude(self) -> Write | None:
        """Stage the operation's edits, and say what will be written; None if it only read."""
        return None
