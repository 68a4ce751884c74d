"""Document, the base class of Plan and Work, and Diagnostic, a warning or error in one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from planctl.model.extended_tuple import ExtendedTuple
from planctl.model.text import LINE_END
from planctl.model.tree.node import Node, Span


class Fix(NamedTuple):
    """Replace `span` of the document with `text`."""

    span: Span
    text: str


class _Diagnostic(NamedTuple):
    code: str
    message: str
    line: int
    column: int = 1
    severity: str = "warning"


class Diagnostic(ExtendedTuple, _Diagnostic):
    """Something in a document that its reader should know. `code` names a lint rule.

    Its range ends before `end_column` of `end_line`. Those and `fix` are no part of the tuple, which callers unpack.
    """

    end_line: int | None = None
    end_column: int | None = None
    fix: Fix | None = None

    def to_dict(self) -> dict[str, Any]:
        keys = ("code", "severity", "line", "column", "message", "end_line", "end_column")
        fix = {"span": list(self.fix.span), "text": self.fix.text} if self.fix else None
        return {**{key: getattr(self, key) for key in keys}, "fix": fix}


def spanning(diagnostic: Diagnostic, length: int, fix: Fix | None = None) -> Diagnostic:
    return diagnostic._replace(end_line=diagnostic.line, end_column=diagnostic.column + length, fix=fix)


def in_text(diagnostics: Iterable[Diagnostic], text: str) -> tuple[Diagnostic, ...]:
    """Each that has no range yet gets the rest of its line."""
    found = tuple(diagnostics)
    last = max((one.line for one in found if one.end_line is None), default=None)
    if last is None:
        return found
    lines = LINE_END.split(text, last)

    def to_line_end(one: Diagnostic) -> Diagnostic:
        return spanning(one, max(len("".join(lines[one.line - 1 : one.line])) + 1 - one.column, 0))

    return tuple(to_line_end(one) if one.end_line is None else one for one in found)


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """The text of a file, with its syntax tree and what the parser found wrong."""

    text: str
    root: Node
    diagnostics: tuple[Diagnostic, ...]
    path: Path | None

    @property
    def revision(self) -> str:
        """A digest of the text, for `if_revision`."""
        return revision_of(self.text)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path or 'in memory'}>"


def revision_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
