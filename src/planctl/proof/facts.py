"""A document as the proof sees it: its facts, and how each kind of node reads."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

from planctl.model.document import Document
from planctl.model.plan.log import read_entry
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section, phase_number
from planctl.model.plan.task import Task, ancestry, label_of, own_text
from planctl.model.plan.task_text import tag_key
from planctl.model.text import split_lines, words
from planctl.model.tree.node import Node, children
from planctl.model.tree.syntax import BlockNode, ItemNode, LogEntryNode, SectionNode, TagNode, children_of
from planctl.model.work.work import Work, block_body, block_tag

# Prose needs no fact, as no splice may touch it. These are listed so that nothing else can swallow or split them.
PROSE_BLOCKS = frozenset({"fence", "comment", "quote"})
_BY_TEXT = frozenset(
    {"heading", "field", "phase_status", "front_matter", "block", "table_head", "table_row", "stray_tag"}
)
_BY_PRESENCE = frozenset({"unclosed_fence", "unclosed_comment", "conflict"})
_RECORDS = frozenset({"log_entry", "entry", "loop"})
_NOT_OF_A_RECORD = (ItemNode, BlockNode)


class Fact(NamedTuple):
    """A piece of structure. `depth` counts the tasks around it, and `owner` is where a task's section starts."""

    position: int
    kind: str
    text: str
    depth: int = 0
    owner: int = -1


def facts_of(nodes: Iterable[Node], depth: int = 0, owner: int = -1) -> Iterator[tuple[Fact, Node]]:
    for node in nodes:
        kind = node.kind
        if isinstance(node, ItemNode):
            text = node.checkbox.text + node.paragraph.text.rstrip()
            if form := node.form:  # its status may rest on a heading above it, or on a YAML anchor
                text += repr((form.name, form.status, form.id, form.details, form.depends))
            yield Fact(node.start, kind, text, depth, owner), node
            if body := node.body:
                if details := words(own_text(node)):
                    yield Fact(node.start, "details", details), node
                yield from facts_of(body, depth + 1, owner)
        elif kind == "front_matter" and node.children:
            yield Fact(node.start, kind, "".join(part.text for part in children(node, "yaml"))), node
            yield from facts_of(node.children)
        elif kind in _BY_TEXT or kind in PROSE_BLOCKS:
            yield Fact(node.start, kind, node.text.rstrip()), node
        elif kind in _BY_PRESENCE:
            yield Fact(node.start, kind, ""), node
        elif kind in _RECORDS:
            own = [part.text for part in node.children if not isinstance(part, _NOT_OF_A_RECORD)]
            yield Fact(node.start, kind, "".join(own).rstrip()), node
            if inner := node.body if isinstance(node, LogEntryNode) else node.children:
                yield from facts_of(inner, depth, owner)
        elif kind == "table" or isinstance(node, SectionNode):
            yield from facts_of(node.children, depth, owner if kind == "table" else node.start)


def section_path(section: Section | None) -> tuple[int, str] | None:
    return (section.level, section.title) if section else None


def words_by_line(text: str) -> str:
    """A detail or log entry as it is compared. Its indentation is the writer's to choose."""
    return "\n".join(map(words, split_lines(text.strip())))


def label_text(task: Task) -> str:
    label = label_of(task)
    return label.text.strip() if label else ""


def tag_keys(task: Task) -> list[str]:
    """In the order written, with any repeats."""
    return [tag_key(tag) for tag in children_of(task.node.paragraph, TagNode)]


_OF_A_TASK: dict[str, Callable[[Task], object]] = {
    "section": lambda task: section_path(task.section),
    "details": lambda task: tuple(map(words_by_line, task.details)),
    "checkbox": lambda task: task.node.checkbox.text,
    "label": label_text,
    "paragraph": lambda task: task.node.paragraph.text.rstrip("\r\n"),
    "tag_keys": tag_keys,
    "depth": lambda task: len(ancestry(task)) - 1,
    "tags": lambda task: dict(task.tags),
}


class Reader:
    """What the nodes of a document say, as its users would be told."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def value(self, node: Node, name: str) -> object:
        if name == "document":
            return self._document
        if name == "source":
            return node.text
        if isinstance(node, LogEntryNode):
            return words_by_line(": ".join(filter(None, read_entry(node)[:2])))
        if isinstance(node, BlockNode):
            return block_body(node) if name == "body" else block_tag(node).lower()
        view = self._view_of(node)
        if isinstance(view, Task) and name in _OF_A_TASK:
            return _OF_A_TASK[name](view)
        return phase_number(view) if isinstance(view, Section) and name == "number" else getattr(view, name, None)

    def _view_of(self, node: Node) -> Any:
        document = cast("Plan | Work", self._document)
        if node.kind == "heading":
            return _starting_at(document.sections, node.start)
        found = (_starting_at(views, node.start) for views in self._views)
        return next((view for view in found if view and view.node.kind == node.kind), None)

    @cached_property
    def _views(self) -> tuple[Sequence[Any], ...]:
        """Each in source order."""
        document = cast("Plan | Work", self._document)
        if isinstance(document, Plan):
            return list(task_index(document).phase_checkboxes), document.criteria, document.tasks
        return tuple(sorted(views, key=_start) for views in (document.loops, document.entries))


def _start(view: Any) -> int:
    return int(view.node.start)


def _starting_at(views: Sequence[Any], position: int) -> Any:
    at = bisect_left(views, position, key=_start)
    return views[at] if at < len(views) and _start(views[at]) == position else None
