"""One task or criterion. Its line is parsed when something asks for its id, title or tags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from planctl.model.dialect import Dialect
from planctl.model.errors import PlanError
from planctl.model.plan.details import Detail, Labelled, has_label, is_detail, read_details, read_label
from planctl.model.plan.section import Section, is_phase, is_title, lineage
from planctl.model.plan.task_text import Wording
from planctl.model.status import Status
from planctl.model.text import BLANK, listing, plural, seen
from planctl.model.tree.node import Node, Span, child
from planctl.model.tree.syntax import Form, ItemNode, children_of


class Link(NamedTuple):
    text: str
    url: str


class Surroundings(Protocol):
    """What a task asks of the plan around it."""

    dialect: Dialect
    path: Path | None
    tasks: tuple[Task, ...]

    def read_inline(self, markdown: str) -> tuple[str, tuple[Link, ...]]: ...

    def wording_of(self, text: Node) -> Wording: ...

    def form_wording(self, item: ItemNode, form: Form) -> Wording: ...

    def under(self, node: Node) -> tuple[Task, ...]: ...
    def ref_of(self, task: Task) -> str: ...
    def marker_for(self, task: Task, status: Status) -> str: ...
    def turn_of(self, task: Task) -> tuple[str, ...]: ...

    def dependencies_of(self, holder: Task) -> tuple[str, ...]: ...

    def is_optional(self, task: Task) -> bool: ...

    def reasons(self, item: ItemNode) -> list[tuple[Detail, str]]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """A task, a subtask or a criterion: a checkbox item, or an emoji bullet, heading, table row or Cursor todo."""

    node: ItemNode
    status: Status
    parent: Task | None
    section: Section | None
    _around: Surroundings
    # Filled in on first use. With `cached_property`, each task would grow a dictionary.
    _known_wording: Wording | None = None
    _known_depends: tuple[str, ...] | None = None

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def marker(self) -> str:
        """The character or word between the brackets. With no brackets, the emoji or word; a space if there is none."""
        written = self.node.checkbox.text
        return marker_in(written) if _has_brackets(written) else written.strip() or " "

    @property
    def marker_span(self) -> Span:
        checkbox = self.node.checkbox
        start, end = _inside(checkbox.text) if _has_brackets(checkbox.text) else (0, len(checkbox.text))
        return Span(checkbox.start + start, checkbox.start + end)

    @property
    def id(self) -> str | None:
        return self._wording.id

    @property
    def ref(self) -> str:
        """What always selects the task: its id if that is unique, or else its position, such as `@2.3`."""
        return self._around.ref_of(self)

    @property
    def title(self) -> str:
        """The rest of the line as raw Markdown, less its id and tags."""
        return self._wording.title

    @property
    def plain_title(self) -> str:
        """The title without Markdown."""
        return self._around.read_inline(self.title)[0]

    @property
    def links(self) -> tuple[Link, ...]:
        return self._around.read_inline(self.title)[1]

    @property
    def tags(self) -> Mapping[str, str]:
        return MappingProxyType(self._wording.tags)

    @property
    def depends(self) -> tuple[str, ...]:
        """The ids and phases (`phase:2`) that the task itself names, in tags and details."""
        if (known := self._known_depends) is None:
            known = self._around.dependencies_of(self)
            object.__setattr__(self, "_known_depends", known)
        return known

    @property
    def optional(self) -> bool:
        """Whether the plan is complete without it."""
        return self._around.is_optional(self)

    @property
    def phase(self) -> str | None:
        """The title of the task's phase."""
        section = phase_section(self)
        return section.title if section else None

    @property
    def details(self) -> tuple[str, ...]:
        """Each bullet or paragraph under the task, subtasks aside."""
        written = tuple(detail.text for detail in details_of(self))
        return (*form.details, *written) if (form := self.node.form) else written

    def to_dict(self) -> dict[str, Any]:
        """The task as `planctl tasks --json` prints it."""
        return {
            "id": self.id,
            "ref": self.ref,
            "title": self.title,
            "status": self.status.value,
            "marker": self.marker,
            "phase": self.phase,
            "line": self.line,
            "depends": list(self.depends),
            "tags": dict(self.tags),
            "parent": id_or_line(self.parent) if self.parent else None,
            "details": list(self.details),
            "optional": self.optional,
        }

    @property
    def _wording(self) -> Wording:
        if (known := self._known_wording) is None:
            form, around = self.node.form, self._around
            known = around.form_wording(self.node, form) if form else around.wording_of(self.node.paragraph)
            object.__setattr__(self, "_known_wording", known)
        return known

    def __str__(self) -> str:
        """`Task 3.2: Title`, or the title alone for a task without an id."""
        return describe(self, ": ")

    def __repr__(self) -> str:
        return f"<Task [{self.marker}] {self} at line {self.line}>"


def _has_brackets(checkbox: str) -> bool:
    return checkbox.startswith(("[", "\\[")) and checkbox.endswith("]")


def _inside(checkbox: str) -> tuple[int, int]:
    is_escaped = checkbox[0] == "\\"
    return 1 + is_escaped, len(checkbox) - 1 - (is_escaped and checkbox[-2] == "\\")


def marker_in(checkbox: str) -> str:
    inside = seen(checkbox[slice(*_inside(checkbox))]).strip(BLANK)
    if inside[:1].isalpha():
        return inside.replace("\\", "")
    return (inside[1:] or inside if inside.startswith("\\") else inside) or " "


def subtask_nodes(item: ItemNode) -> list[ItemNode]:
    return children_of(item, ItemNode)


def own_text(item: ItemNode) -> str:
    """The lines under a task's first paragraph, less its subtasks."""
    return "".join([node.text for node in item.body if is_detail(node)])


def label_of(task: Task) -> Node | None:
    return child(task.node.paragraph, "label")


def is_outstanding(task: Task) -> bool:
    """Whether it is required work, and open."""
    return not task.status.finished and not task.optional


def details_of(task: Task) -> list[Detail]:
    return read_details(task.node, task._wording.wrapped)


def wrapped_lines(task: Task) -> str:
    return task._wording.wrapped


def surroundings(task: Task) -> Surroundings:
    return task._around


def id_or_line(task: Task) -> str:
    return task.id or f"line:{task.line}"


def with_ref(task: Task) -> str:
    """The task as it is shown to someone who may want to select it."""
    return str(task) if task.ref == task.id else f"{task.ref} {task}"


def describe(task: Task, separator: str) -> str:
    return separator.join(filter(None, [task.id and f"Task {task.id}", task.title]))


def phase_section(task: Task) -> Section | None:
    """The nearest `Phase N` heading, or else the nearest heading below the title."""
    explicit = next(filter(is_phase, lineage(task.section)), None)
    if explicit or task.section is None:
        return explicit
    return None if is_title(task.section) else task.section


def ancestry(task: Task) -> list[Task]:
    """The task, then its parent, and so on up."""
    chain = [task]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    return chain


def detail_named(task: Task, key: str) -> Detail | None:
    """By its label in any letter case, or its number from 1. None for a label that the task does not have."""
    details, key = details_of(task), key.strip()
    if key.isdecimal():
        if not 0 < int(key[:9]) <= len(details):
            raise PlanError("no_match", f"{task.ref} has {plural(len(details), 'detail')}, so no {key}", line=task.line)
        return details[int(key) - 1]
    numbers = [at for at, detail in enumerate(details, 1) if has_label(detail.text, key)]
    if len(numbers) > 1:
        choices = listing(map(str, numbers), "or")
        message = f'{task.ref} has {len(numbers)} details labelled "{key}"; choose one by its number, {choices}'
        raise PlanError("ambiguous", message, line=task.line)
    return details[numbers[0] - 1] if numbers else None


def new_detail(tasks: Iterable[Task], task: Task, key: str, value: str) -> str:
    """Spelled as that label is elsewhere in the plan, or else as the task's other labels are."""
    key = key.strip("*_: ")
    others = (other for other in tasks if key.casefold() in own_text(other.node).casefold())
    same = (read_label(detail) for other in others for detail in other.details if has_label(detail, key))
    if model := next(same, None):
        return model.saying(value)
    model = next((label for label in map(read_label, task.details) if label and not label.closing), None)
    return (model or Labelled("", "", ":", "", "")).saying(value, key)
