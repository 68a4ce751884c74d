"""What plans and GSD-Lite files have in common."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from planctl.model.node import Node


class Diagnostic(NamedTuple):
    """Something in a document that its reader should know. `code` names a lint rule."""

    code: str
    message: str
    line: int
    column: int = 1
    severity: str = "warning"

    def to_dict(self) -> dict[str, str | int]:
        return {key: getattr(self, key) for key in ("code", "severity", "line", "column", "message")}


@dataclass(frozen=True, eq=False, repr=False)
class Document:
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
