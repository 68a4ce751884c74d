"""What plans and GSD-Lite files have in common."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from planctl.model.frozen import Frozen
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


class Diagnostic(_Diagnostic):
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
    diagnostic.end_line, diagnostic.end_column, diagnostic.fix = diagnostic.line, diagnostic.column + length, fix
    return diagnostic


def in_text(diagnostics: Iterable[Diagnostic], text: str) -> tuple[Diagnostic, ...]:
    """Each that has no range yet gets the rest of its line."""
    found = tuple(diagnostics)
    if unranged := [diagnostic for diagnostic in found if diagnostic.end_line is None]:
        lines = LINE_END.split(text, max(diagnostic.line for diagnostic in unranged))
        for diagnostic in unranged:
            line = "".join(lines[diagnostic.line - 1 : diagnostic.line])
            spanning(diagnostic, max(len(line) + 1 - diagnostic.column, 0))
    return found


class Document(Frozen):
    text: str
    root: Node
    diagnostics: tuple[Diagnostic, ...]
    path: Path | None

    def __init__(self, text: str, root: Node, diagnostics: tuple[Diagnostic, ...], path: Path | None) -> None:
        vars(self).update(text=text, root=root, diagnostics=diagnostics, path=path)

    @property
    def revision(self) -> str:
        """A digest of the text, for `if_revision`."""
        return revision_of(self.text)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path or 'in memory'}>"


def revision_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
