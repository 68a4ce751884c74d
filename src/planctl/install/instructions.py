"""A short marked block in the file that agents read first."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from planctl.hosts.host import Host
from planctl.install.presence import HOW_TO_INSTALL
from planctl.install.result import Installed, replace_text
from planctl.intent.positions import gap_start, line_end_before, line_start
from planctl.intent.splice import Splice, apply
from planctl.model.errors import PlanError
from planctl.model.text import BOM, is_open_ended, split_lines, words
from planctl.model.tree.node import Node, Span
from planctl.project.documents import parse
from planctl.project.locations import StrPath, search_folders
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.reading import read_text
from planctl.writers import style

_NAMES = ("AGENTS.md", "CLAUDE.md")
_START, _END = "<!-- planctl:start -->", "<!-- planctl:end -->"
_BLOCK = f"""\
{_START}

## The plan

Read and change the plan with `planctl`, or its MCP tools. Do not count its tasks with grep, or edit it as text.

- Where things stand: `planctl status`. Every plan here: `planctl plans`.
- Take a task: `planctl claim --owner YOUR-NAME`. Exit 1 says why none is ready. Leave other owners' tasks alone.
- Once it is finished and tested: `planctl done ID --note "what changed"`. If stuck: `planctl block ID --note "why"`.
- Change the plan with `add`, `edit` and `move`, or with `apply` for many edits at once. See `planctl --help`.
- Before your context is cleared: `planctl fresh --force --notes "what to know"`. Afterwards: `planctl resume`.
- The job is done when `planctl check` exits 0.
- If `planctl` is not found, tell the user to run {HOW_TO_INSTALL}, and then `planctl doctor`.

{_END}"""


def install_instructions(
    start: StrPath | None = None, *, remove: bool = False, **options: Unpack[WriteOptions]
) -> Installed:
    """Put the block in AGENTS.md, or in CLAUDE.md if only that exists; or update it where it is; or take it out."""
    *_, root = search_folders(start)
    return change_instructions([root / name for name in _NAMES], remove, options)


def change_instructions(
    paths: Sequence[Path], remove: bool, options: WriteOptions, kept: Sequence[Path] = ()
) -> Installed:
    """In each of these files that has the block, or else in the first that exists. Those in `kept` are left alone."""
    found = {os.path.realpath(path): path for path in paths[::-1] if os.path.exists(path)}
    chosen = [path for real, path in found.items() if real not in map(os.path.realpath, kept)]
    if remove and not chosen:
        return Installed(False, paths[0], "")
    with writing(options, can_undo=False) as workspace:
        files = [workspace.open(path) for path in sorted(chosen) or paths[:1]]
        marked = [(file, block) for file in files if (block := _block_in(file.text, file.path))]
        for file, block in marked:
            text = _without(file.text, block) if remove else _updated(file.text, block)
            replace_text(workspace, file, text, is_empty=not text)
        if not marked and not remove:
            workspace.files.write(files[0], _with_block(files[0].text, files[0].path))
        return Installed(bool(workspace.files.changes()), (marked[0][0] if marked else files[0]).path, workspace.diff())


def instructions_for(host: Host, root: Path) -> Path:
    """The file that the host reads; or the shared one, if that imports it."""
    path = next((root / name for name in host.instructions if os.path.isfile(root / name)), None)
    if path is None:
        return root / host.new_instructions
    may_import = _NAMES[0] in host.instructions and os.path.isfile(root / _NAMES[0])
    return root / _NAMES[0] if may_import and re.search(r"(?m)^@(?:\./)?AGENTS\.md\s*$", read_text(path).text) else path


def _block_in(text: str, path: Path) -> Span | None:
    """Markers in a fence are an example."""
    markers = [node for node in _comments(parse(text).root) if words(node.text) in (_START, _END)]
    if not markers:
        return None
    if [words(node.text) for node in markers] != [_START, _END]:
        message = f"there must be one {_START} line, and then one {_END}; mend that by hand"
        raise PlanError("bad_value", message, path, markers[-1].line)
    return Span(markers[0].start, markers[1].end)


def _comments(holder: Node) -> Iterator[Node]:
    for part in holder.children:
        if part.kind == "comment":
            yield part
        elif re.search("planctl:(?:start|end)", part.text):
            yield from _comments(part)


def _with_block(text: str, path: Path) -> str:
    gap = [""] * bool(text.removeprefix(BOM))
    new = apply(text, [style.insert_lines(text, len(text), [*gap, *split_lines(_BLOCK)])])
    if not _block_in(new, path):
        raise PlanError("bad_value", "it ends inside a fence or a comment, which would hide the block", path)
    return new


def _updated(text: str, block: Span) -> str:
    old = text[block.start : block.end]
    if words(old) == words(_BLOCK):  # a formatter may have wrapped it
        return text
    lines = [*split_lines(_BLOCK), *[""] * (not is_open_ended(old))]
    return apply(text, [Splice(block, style.newline_at(text, block.start).join(lines))])


def _without(text: str, block: Span) -> str:
    """With the blank line that was put before it."""
    start = block.start
    if gap_start(text, start) < start:
        start = line_start(text, line_end_before(text, start))
    if block.end == len(text) and is_open_ended(text) and start > text.startswith(BOM):
        start = line_end_before(text, start)
    return text[:start] + text[block.end :]
