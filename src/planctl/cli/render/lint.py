"""Lint findings, as lines of text or as annotations for GitHub."""

import os
from pathlib import Path
from typing import Annotated, Literal

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.model.document import Diagnostic
from planctl.operations import About
from planctl.operations.lint import Findings
from planctl.project.locations import repository_root


@renders("lint", exit_code=lambda found: int(not found.passes) if found.are_all_read else 2)
def lint(
    done: Outcome[Findings],
    out: Output,
    *,
    format: Annotated[Literal["text", "github"], About("text, or github for annotations", "FORMAT")] = "text",
) -> str:
    out.document(done.result.diff)
    spell = as_annotation if format == "github" else as_line
    lines = [spell(name, finding) for name, findings in done.result.files for finding in findings]
    return tables.aligned(done.result.rules) or "\n".join(lines)


def as_line(name: str, finding: Diagnostic) -> str:
    return f"{name}:{finding.line}:{finding.column}: {finding.code} {finding.message}"


def as_annotation(name: str, finding: Diagnostic) -> str:
    """A GitHub Actions workflow command, escaped so that a title or file name cannot start another."""

    def escaped(text: str, chars: str) -> str:
        return text.translate({ord(char): f"%{ord(char):02X}" for char in chars})

    file, message = escaped(_from_root(name), "%\r\n:,"), escaped(finding.message, "%\r\n")
    return f"::{finding.severity} file={file},line={finding.line},col={finding.column},title={finding.code}::{message}"


def _from_root(name: str) -> str:
    """GitHub looks for an annotation's file from the root of the checkout, wherever the command ran."""
    if name == "<stdin>":
        return name
    path = Path(os.path.realpath(Path(name).parent), Path(name).name)
    root = repository_root(path.parent)
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        checkout = Path(os.path.realpath(workspace))
        # The nearest repository may be a submodule; and a checkout made without git is no repository.
        if path.is_relative_to(checkout) and (root is None or repository_root(checkout)):
            root = checkout
    return path.relative_to(root).as_posix() if root else name
