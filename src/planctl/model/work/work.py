"""A parsed GSD-Lite file: WORK.md, INBOX.md or HISTORY.md."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TypeVar

from planctl.model.document import Document
from planctl.model.plan.section import Section, lineage, section_key
from planctl.model.text import BLANK, with_lf
from planctl.model.tree.node import Node
from planctl.model.tree.syntax import BlockNode, RecordNode, TableNode, children_of
from planctl.model.work.entry import Entry, belongs_to
from planctl.model.work.loop import Loop, LoopReader, Value, loop_fields, read_loop, read_loop_rows, with_resolution
from planctl.model.work.table import Table

_Kind = TypeVar("_Kind", bound=Node)
SPEC_BLOCKS = ("current_state", "vision", "decisions", "blockers", "next_action")
KNOWN_BLOCKS = (*SPEC_BLOCKS, "current_mode", "active_task", "parked_tasks")
UNDERSTANDING = "current understanding"
KEY_EVENTS = "key events"
SESSION_LOGS = ("session log", "atomic session log", "execution log")
_FOOTER = r"(?<=[\r\n])---+[ \t]*(?:[\r\n][ \t]*)+([*_])[^*_\s][^\r\n]*\1\s*\Z"


@dataclass(frozen=True, eq=False, repr=False)
class Work(Document):
    """An immutable WORK.md, with `understanding` and `entries`; or INBOX.md, with `loops`."""

    sections: tuple[Section, ...]
    _read_loop_text: LoopReader

    @cached_property
    def understanding(self) -> Mapping[str, str]:
        """Each block's body by its tag, less outer blank space, with LF line ends."""
        bodies: dict[str, str] = {}
        for block in block_nodes(self):
            bodies.setdefault(block_tag(block), block_body(block))
        return MappingProxyType(bodies)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(
            sorted((Entry(node) for node, _ in _parts(self, RecordNode, "entry")), key=lambda entry: entry.line)
        )

    @cached_property
    def loops(self) -> tuple[Loop, ...]:
        found = [read_loop(node, section, self._read_loop_text) for node, section in _parts(self, RecordNode, "loop")]
        resolutions: dict[str, list[Loop]] = {}
        for table in tables_of(self):
            if not in_index(table.section):
                # A row in a table of resolutions adds to its loop; it is not a second one.
                known = set() if "title" in table.roles else {loop.id for loop in found}
                for loop in read_loop_rows(table):
                    (resolutions.setdefault(loop.id, []) if loop.id in known else found).append(loop)
        found = [with_resolution(loop, resolutions.get(loop.id, ())) for loop in found]
        return tuple(sorted(found, key=lambda loop: loop.line))

    def find(self, *, type: str | None = None, task: str | None = None) -> tuple[Entry, ...]:
        """The entries that pass every filter, in any letter case."""
        return tuple(
            entry
            for entry in self.entries
            if (type is None or set(type.upper().split("+")) <= set(entry.types))
            and (task is None or belongs_to(entry, task))
        )


def _parts(work: Work, node_type: type[_Kind], kind: str) -> Iterator[tuple[_Kind, Section | None]]:
    for section in (None, *work.sections):
        for node in children_of(section.node if section else work.root, node_type):
            if node.kind == kind:
                yield node, section


def fields_of_loop(work: Work, node: Node) -> dict[str, Value]:
    return loop_fields(node, work._read_loop_text)


def tag_name(tag: str) -> str:
    name = tag.strip("</>").split()[0]
    return name.lower() if name.lower() in KNOWN_BLOCKS else name


def block_tag(block: BlockNode) -> str:
    return tag_name(block.opening.text)


def block_body(block: BlockNode) -> str:
    return with_lf("".join([part.text for part in block.body])).strip(BLANK)


def block_nodes(work: Work) -> list[BlockNode]:
    inner = [block for entry in work.entries for block in children_of(entry.node, BlockNode)]
    return sorted([*(node for node, _ in _parts(work, BlockNode, "block")), *inner], key=lambda node: node.start)


def find_block(work: Work, tag: str) -> BlockNode | None:
    return next((block for block in block_nodes(work) if block_tag(block).lower() == tag.lower()), None)


def state_tag(work: Work) -> str:
    """The block that says where the work stands: most real files have `active_task` for `current_state`."""
    tags = work.understanding
    return "active_task" if "active_task" in tags and "current_state" not in tags else "current_state"


def understanding_section(work: Work) -> Section | None:
    return next((s for s in work.sections if section_key(s).startswith(UNDERSTANDING)), None)


def session_log_section(work: Work) -> Section | None:
    return next((s for s in work.sections if section_key(s).startswith(SESSION_LOGS)), None)


def tables_of(work: Work) -> list[Table]:
    return [Table(node, section) for node, section in _parts(work, TableNode, "table")]


def table_of(work: Work, loop: Loop) -> Table:
    """For a loop that is a row."""
    return next(table for table in tables_of(work) if loop.node in table.node.children)


def in_index(section: Section | None) -> bool:
    return any(section_key(outer).startswith(KEY_EVENTS) for outer in lineage(section))


def footer_start(text: str) -> int:
    """Where the rule and italic line that close a template start, or else the end of the text."""
    found = re.compile(_FOOTER).search(text, max(len(text) - 1000, 0))
    return found.start() if found else len(text)
