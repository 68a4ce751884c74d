"""Locate the dependency lists of a task or phase, and each item in them, for editing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planctl.model.dependencies.references import PHASE_PREFIX, expand, items_of, phase_named, split_letter
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section, heading_text
from planctl.model.plan.task import Task
from planctl.model.plan.task_text import tag_key
from planctl.model.tree.node import Node, Span, children
from planctl.model.tree.syntax import TagNode, children_of


class Mention(NamedTuple):
    """An id, a phase or a range. `span` is in the list's text, less any word before it."""

    item: str
    names: list[str]
    span: Span
    ends: list[Span]  # one, or the two of a range


class DependencyList(NamedTuple):
    """`node` is a tag, a remark, or a label with its value."""

    node: Node
    value: Node
    mentions: list[Mention]

    @property
    def names(self) -> list[str]:
        return [name for mention in self.mentions for name in mention.names]


def lists_of(plan: Plan, holder: Task | Section) -> list[DependencyList]:
    if not task_index(plan).dependencies_of(holder):
        return []
    line = holder.node.paragraph if isinstance(holder, Task) else heading_text(holder)
    found: list[tuple[Node, Node]] = [
        (tag, tag.value) for tag in children_of(line, TagNode) if tag_key(tag) == "depends"
    ]
    found += [(node, value) for node in task_index(plan).stated(holder) for value in children(node, "references")]
    own = (holder.id or "").lower() if isinstance(holder, Task) else ""
    return [DependencyList(node, value, list(_mentions(plan, value, own))) for node, value in found]


def _mentions(plan: Plan, value: Node, own: str) -> Iterator[Mention]:
    position = 0
    for item in items_of(value.text):
        names, bare = task_index(plan).names_in(item, own), item.removeprefix(PHASE_PREFIX)
        first = (expand(item) or [item])[0].removeprefix(PHASE_PREFIX)
        ends = []
        for end in [first, bare[len(first) + 1 :]] if names != [item] and first != bare else [bare]:
            # A formatter may have escaped its punctuation.
            written = re.compile(r"(?<![\d.])" + r"\\?".join(map(re.escape, end)) + r"(?![^\W_]|\\?\.\d)")
            if (found := written.search(value.text, position)) is None:
                raise PlanError("unsafe_edit", f'the dependency "{item}" is written too oddly to edit', line=value.line)
            ends.append(Span(*found.span()))
            position = found.end()
        yield Mention(item, names, Span(ends[0].start, ends[-1].end), ends)


def key_of(name: str) -> str:
    """As dependencies are compared."""
    number = phase_named(name)
    return name.lower() if number is None else PHASE_PREFIX + number


def lettered_ids(plan: Plan) -> list[str]:
    return [name for name in task_index(plan).by_id if split_letter(name)[1]]
