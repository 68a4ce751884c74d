"""Headings with what is under them, and the phases among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

from planctl.model.dialect import Dialect, is_named
from planctl.model.plan.task_text import tags_of, title_of
from planctl.model.text import heading_key, trim_blank_lines, words
from planctl.model.tree.node import Node, child, child_text
from planctl.model.tree.syntax import SectionNode, children_of
from planctl.model.vocabulary import PHASE_WORD


@dataclass(frozen=True, eq=False, repr=False)
class Section:
    """A heading, and everything up to the next heading of its level or above."""

    node: SectionNode
    parent: Section | None
    _is_title: bool
    _dialect: Dialect | None

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def level(self) -> int:
        return _level(self.node)

    @cached_property
    def title(self) -> str:
        """The heading as raw Markdown; a phase's tags are left out."""
        text = heading_text(self)
        return words(title_of(text.children, ("phase_label", "title")) if is_phase(self) else text.text)

    @property
    def tags(self) -> Mapping[str, str]:
        return MappingProxyType(tags_of(heading_text(self).children))

    @property
    def body(self) -> str:
        """The Markdown under the heading, subsections included, with LF line ends."""
        return trim_blank_lines("".join(node.text for node in self.node.body))

    @cached_property
    def _phase_label(self) -> Node | None:
        text, word = heading_text(self), self._dialect.phase_word if self._dialect else PHASE_WORD
        label = child(text, "phase_label") if re.search(word, text.text) and may_hold_tasks(self) else None
        return label if label and re.search(word, label.text) else None

    def __repr__(self) -> str:
        return f"<Section {self.title!r} at line {self.line}>"


def heading_text(section: Section) -> Node:
    return section.node.heading.title


def section_key(section: Section) -> str:
    return heading_key(heading_text(section).text)


def is_phase(section: Section) -> bool:
    """Whether the heading reads `Phase N`."""
    return section._phase_label is not None


def phase_number(section: Section) -> str | None:
    """The N of `Phase N`, or of a numbered heading such as `2. Setup`."""
    if is_phase(section):
        return (child_text(section._phase_label, "phase_number") or "").replace("\\", "")
    first = section.title.partition(" ")[0].replace("\\", "").rstrip(".):")
    return first if first.replace(".", "").isdecimal() else None


def lineage(section: Section | None) -> Iterator[Section]:
    """The section, then each one that holds it."""
    while section:
        yield section
        section = section.parent


def is_under(section: Section | None, headings: tuple[str, ...]) -> bool:
    """Whether it is one of those headings, or below one. The title is none."""
    return bool(headings) and any(not is_title(s) and is_named(section_key(s), headings) for s in lineage(section))


def is_optional_section(section: Section | None) -> bool:
    dialect = section and section._dialect
    if dialect and dialect.optional_phases:
        return any(
            is_phase(s) and re.fullmatch(dialect.optional_phases, phase_number(s) or "") for s in lineage(section)
        )
    names = dialect.optional_headings if dialect else ()
    return bool(names) and any(outer.title.casefold() in names for outer in lineage(section))


def may_hold_tasks(section: Section) -> bool:
    scope = section._dialect.task_scope if section._dialect else ()
    return not scope or is_under(section, scope)


def sections_in(root: Node, dialect: Dialect | None = None) -> tuple[Section, ...]:
    """Every section in source order. The first H1 is the document's title."""
    sections: list[Section] = []
    titled = False
    stack: list[tuple[SectionNode, Section | None]] = [
        (node, None) for node in reversed(children_of(root, SectionNode))
    ]
    while stack:
        node, parent = stack.pop()
        first_h1 = not titled and _level(node) == 1
        titled = titled or first_h1
        sections.append(Section(node, parent, first_h1, dialect))
        stack += [(inner, sections[-1]) for inner in reversed(children_of(node, SectionNode))]
    return tuple(sections)


def is_title(section: Section) -> bool:
    return section._is_title


def _level(node: SectionNode) -> int:
    return node.heading.mark.text.count("#") or (1 if "=" in node.heading.ending.text else 2)


def own_end(section: Section) -> int:
    """Where the section's first subsection starts, or else where it ends."""
    first = child(section.node, "section")
    return first.start if first else section.node.end


def landmark(section: Section) -> str:
    """The heading on one line, as an archive names the neighbours of its phase."""
    return words(f"{'#' * section.level} {heading_text(section).text}")
