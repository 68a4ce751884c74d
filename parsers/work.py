"""Parse a GSD-Lite file into a Work, and tell such a file from a plan."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from planctl.grammars import WORK
from planctl.model.document import Diagnostic, in_text
from planctl.model.errors import located
from planctl.model.plan.section import sections_in
from planctl.model.tree.node import Node
from planctl.model.work.work import KNOWN_BLOCKS, Work
from planctl.parsers import collector
from planctl.parsers.lexer import scan
from planctl.parsers.tree import Leaf, parse_document
from planctl.parsers.work_tokens import WorkTokens

_SIGN = (
    rf"(?i)\s*(?:<(?:{'|'.join(KNOWN_BLOCKS)})>|#*\s*\[(?:EXAMPLE-)?LO(?:G|OP)-\d+\] - |#+ LOOP-\d|\| *LOOP-\d"
    r"|# (?:GSD-Lite )?(?:Work Log|Inbox|History)\s*$)"
)


@collector.paused()
def parse_work(text: str, path: Path | None = None, diagnostics: Iterable[Diagnostic] = ()) -> Work:
    """Any text within the limits gives a tree. `diagnostics` are those that reading the file gave."""
    with located(path):
        tokens = WorkTokens(text)
    root = parse_document(WORK, tokens.leaves)
    return Work(
        text, root, in_text((*diagnostics, *tokens.diagnostics), text), path, sections_in(root), _read_loop_text
    )


def _read_loop_text(run: Node) -> Sequence[Node]:
    return Leaf("TEXT", run.text, run.start, run.line, (WORK, ("loop_text",))).children


def is_work(text: str, path: Path | None) -> bool:
    """By the file's name if that says, or else by what it holds outside fences and comments."""
    name = path.name.lower() if path else ""
    if name in ("work.md", "inbox.md", "history.md", "plan.md", "tasks.md"):
        return name not in ("plan.md", "tasks.md")
    if not re.search(r"(?i)<\w++>|LO(?:G|OP)-|# (?:GSD|Work|Inbox|History)", text):
        return False
    sign = re.compile(_SIGN)
    with located(path):
        for line in scan(text, tags_are_html=False):
            if line.kind in ("TEXT", "WRAPPED", "HEADING"):
                if sign.match(text, line.start, line.end):
                    return True
            elif line.kind == "CHECKBOX":  # tasks before any sign: a plan that mentions these files
                return False
    return False
