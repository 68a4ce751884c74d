"""The effect that a move, a renumbering or a new heading is meant to have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from types import MappingProxyType

from planctl.intent.places import removed_lines
from planctl.intent.positions import around, gap_start, is_filler, line_after
from planctl.intent.titles import name_of, number_span, title_span
from planctl.model.dependencies.lists import DependencyList, key_of
from planctl.model.plan.plan import Plan, task_index
from planctl.model.plan.section import Section, phase_number
from planctl.model.plan.task import Task, ancestry, label_of
from planctl.model.text import (
    BLANK,
    LINE_END,
    SPACES,
    dedent,
    indent_of,
    is_open_ended,
    lines_with_ends,
    split_lines,
    width,
    words,
)
from planctl.model.tree.node import Span, child, children
from planctl.proof import plan_effects
from planctl.proof.effect import MARKDOWN, Effect, Expected, adding, becoming, removing, rewriting, together
from planctl.proof.facts import words_by_line


def task_renumbered(task: Task, name: str | None, lists: Sequence[DependencyList], depends: Sequence[str]) -> Effect:
    """It has that id, and names those dependencies. Only the id, the dot after it, and the lists may change."""
    effect, label = plan_effects.dependencies_set(task, lists, depends, id=name), label_of(task)
    old = child(label, "id")
    if not (label and old and name):
        return effect
    wanted = _undotted(label.text[: old.start - label.start] + name + label.text[old.end - label.start :])
    return together([effect, becoming(label.span, lambda new: _undotted(new) == wanted)])


def run_on_text_freed(plan: Plan, task: Task) -> Effect:
    """An unindented `**Key**: value` line that ran on from the task may be a field once the task is gone."""
    start = removed_lines(plan, task)[-1].end
    lines = split_lines(plan.text[start : task.node.end]) if start < task.node.end else []
    return adding(*(Expected(("field",), Span(start, task.node.end), {}, is_optional=True) for _ in lines))


def phase_renumbered(
    plan: Plan, section: Section, number: str | None, lists: Sequence[DependencyList], depends: Sequence[str]
) -> Effect:
    """It has that number, and its heading and fields name those dependencies."""
    at, wanted = plan.sections.index(section), set(map(key_of, depends))

    def holds(new: Plan) -> bool:
        return set(map(key_of, task_index(new).dependencies_of(new.sections[at]))) == wanted

    effects = [_heading_changed(section, number=number, document=holds)]
    effects += [becoming(number_span(section), number)] if number and number != phase_number(section) else []
    effects += [plan_effects.ids_listed(listed, depends) for listed in lists]
    for node in children(section.node, "field"):
        effects += [rewriting(node, [], {})] * any(node.start <= listed.value.start < node.end for listed in lists)
    return together(effects)


def heading_retitled(plan: Plan, section: Section, title: str) -> Effect:
    """The title follows the separator that is there, or else a colon."""
    span = title_span(section)
    separator = plan.text[slice(*span)].removesuffix(name_of(plan, section))
    wanted = {separator + title, f"{separator} {title}", *[f": {title}"] * bool(phase_number(section))}
    heading = _heading_changed(section, title=lambda read: words(title) in read, tags=section.tags)
    return together([heading, becoming(span, wanted.__contains__)])


def _heading_changed(section: Section, **values: object) -> Effect:
    values = {"level": section.level, "number": phase_number(section), **values}
    return rewriting(section.node.heading, [], values, plan_effects.TITLE_HINT * ("title" in values))


def checkbox_retitled(checkbox: Task, span: Span, title: str) -> Effect:
    values = {"status": checkbox.status, "title": lambda read: words(title) in words(read)}
    return together([rewriting(checkbox.node, [], values), becoming(span, title)])


def text_moved(
    plan: Plan,
    blocks: Sequence[Span],
    stays: Sequence[Span],
    within: Span,
    tasks: Sequence[Task] = (),
    ids: Mapping[Task, str] = MappingProxyType({}),
) -> Effect:
    """The blocks go, and come back there in this order. Around those that stay, only gaps and rules may change.

    If the blocks are those of `tasks`, each may get another bullet, and the tasks in them get these `ids`.
    """
    bullets = [task.node.bullet.text for task in tasks] or [""] * len(blocks)
    renamed = {task.node.start: _renamed_line(plan, task, name) for task, name in ids.items()}

    def is_copy(new: str) -> bool:
        lines = iter(lines_with_ends(new))
        for block, bullet in zip(blocks, bullets, strict=True):
            if not _comes_next(plan.text, block, bullet, renamed, lines):
                return False
        return is_filler("".join(lines)) and set(LINE_END.findall(new)) <= {*LINE_END.findall(plan.text)}

    copy = Expected(MARKDOWN, within, {"source": is_copy}, allows=plan_effects.IN_A_BODY, is_verbatim=True)
    gaps = [around(plan.text, min(position, len(plan.text))) for span in (*stays, within) for position in span]
    return together([removing(plan.text, blocks), Effect(tuple(gaps)), adding(copy)])


def is_in_place(move: Effect) -> bool:
    """Whether the blocks of `text_moved` stand where they are to go, and in that order, so that nothing need change."""
    (start, end), blocks = next(one.within for one in move.expects if one.kinds == MARKDOWN), list(move.removes)
    return blocks == sorted(blocks) and start <= blocks[0].start and blocks[-1].end <= end


def task_moved(task: Task, within: Span, name: str | None, depth: int, section: object, is_whole: bool) -> Effect:
    """Without `is_whole`, it leaves behind lines that were read as its details."""
    values: dict[str, object] = {
        "id": name,
        "title": task.title,
        "status": task.status,
        "tags": dict(task.tags),
        "depth": depth,
    }
    values["details"] = tuple(map(words_by_line, task.details)) if is_whole else lambda read: True
    return adding(Expected((task.node.kind,), within, {**values, "section": section}))


def task_carried(task: Task, within: Span, is_whole: bool) -> Effect:
    """It stands as it did, in text that has moved."""
    return task_moved(task, within, task.id, len(ancestry(task)) - 1, lambda read: True, is_whole)


def heading_moved(section: Section, within: Span) -> Effect:
    return adding(Expected(("heading",), within, {"level": section.level, "title": section.title}))


def _comes_next(text: str, block: Span, bullet: str, renamed: Mapping[int, str], lines: Iterator[str]) -> bool:
    """Whether the next of these lines, after any gap, are the block's. Its `bullet`, if it has one, may change."""
    old_lines = lines_with_ends(text[block.start : gap_start(text, block.end)])
    new_lines = list(islice(dropwhile(is_filler, lines), len(old_lines)))
    if len(new_lines) < len(old_lines):
        return False
    new_bullet, position = re.split(r"\\?\[", new_lines[0], maxsplit=1)[0] if bullet else "", block.start
    for written, new in zip(old_lines, new_lines, strict=True):
        old = renamed.get(position, written)
        if position == block.start:
            old, new = old[len(bullet) :], new[len(new_bullet) :]
        elif bullet != new_bullet:
            if not _keeps_its_depth(old, bullet, new, new_bullet):
                return False
            old, new = old.lstrip(SPACES), new.lstrip(SPACES)
        if position in renamed:
            old, new = _undotted(old), _undotted(new)
        if is_open_ended(old) or is_open_ended(new):  # the last line of a file that has no final line end
            old, new = old.rstrip("\r\n"), new.rstrip("\r\n")
        if new != old:
            return False
        position += len(written)
    return True


def _keeps_its_depth(old: str, old_bullet: str, new: str, new_bullet: str) -> bool:
    """Whether a later line of a list item is as far in under the new bullet as it was under the old one."""
    before, after = width(indent_of(old_bullet)), width(indent_of(new_bullet))
    if not old.strip(BLANK) or width(indent_of(old)) < before:
        return indent_of(new) == indent_of(old)
    was, now = indent_of(dedent(old, before)), indent_of(new.removeprefix(indent_of(new_bullet)))
    growth = (width(new_bullet) - after) - (width(old_bullet) - before)
    # A tab, or a line that does not reach the item's text, cannot always follow a bullet of another width.
    must_follow = not was.strip(" ") and len(was) >= width(old_bullet) - before and len(was) + growth >= 2
    shifts = [growth] if must_follow else range(min(growth, 0), max(growth, 0) + 1)
    return new.startswith(indent_of(new_bullet)) and width(now) - width(was) in shifts


def _renamed_line(plan: Plan, task: Task, name: str) -> str:
    old = child(label_of(task), "id")
    assert old
    return plan.text[task.node.start : old.start] + name + plan.text[old.end : line_after(plan.text, old.end)]


def _undotted(text: str) -> str:
    """`3. Title` becomes `2.1 Title`, and the other way about."""
    return re.sub(r"(?<=\w)\\?\.(?=\s)", "", text)
