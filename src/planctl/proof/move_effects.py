"""The effect that a move, a renumbering or a new heading is meant to have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from planctl.intent.places import removed_lines
from planctl.intent.positions import around, is_filler
from planctl.model.dependencies.lists import DependencyList, key_of
from planctl.model.plan.plan import Plan, dialect_of, task_index
from planctl.model.plan.section import Section, heading_text, phase_number
from planctl.model.plan.task import Task, ancestry, label_of
from planctl.model.text import split_lines, words
from planctl.model.tree.node import Span, children
from planctl.parsers.plan_rules import rules_of
from planctl.proof import plan_effects
from planctl.proof.effect import MARKDOWN, PROSE, Effect, Expected, adding, removing, rewriting, together


def task_renumbered(task: Task, name: str | None, lists: Sequence[Span], depends: Iterable[str]) -> Effect:
    """It has that id, and names those dependencies. Only its label and its lists of them may change."""
    effect = plan_effects.dependencies_set(
        task, [*lists, *(label.span for label in [label_of(task)] if label)], depends
    )
    (expected,) = effect.expects
    values = {**expected.values, "id": name, "depth": len(ancestry(task)) - 1}
    return effect._replace(expects=(expected._replace(values=values),))


def run_on_text_freed(plan: Plan, task: Task) -> Effect:
    """An unindented `**Key**: value` line that ran on from the task may be a field once the task is gone."""
    start = removed_lines(plan, task)[-1].end
    lines = split_lines(plan.text[start : task.node.end]) if start < task.node.end else []
    return adding(*(Expected(("field",), Span(start, task.node.end), {}, is_optional=True) for _ in lines))


def heading_changed(section: Section, spans: Sequence[Span], **values: object) -> Effect:
    return rewriting(section.node.heading, spans, {"level": section.level, "number": phase_number(section), **values})


def phase_renumbered(
    plan: Plan, section: Section, number: str | None, lists: Sequence[DependencyList], depends: Iterable[str]
) -> Effect:
    """It has that number, and its heading and fields name those dependencies."""
    at, wanted = plan.sections.index(section), set(map(key_of, depends))

    def holds(new: Plan) -> bool:
        return set(map(key_of, task_index(new).dependencies_of(new.sections[at]))) == wanted

    spans = [listed.value.span for listed in lists]
    fields = [node for node in children(section.node, "field") if any(node.start <= s.start < node.end for s in spans)]
    heading = heading_changed(section, [*spans, heading_text(section).span], number=number, document=holds)
    stated = adding(*(Expected(PROSE, span, {}) for span in spans))
    return together([heading, stated, *(rewriting(node, [], {}) for node in fields)])


def heading_retitled(section: Section, span: Span, title: str) -> Effect:
    def reads(read: str) -> bool:
        return words(title) in read

    effect = heading_changed(section, [span], title=reads, tags=section.tags)
    return effect._replace(expects=(effect.expects[0]._replace(hint=plan_effects.TITLE_HINT),))


def checkbox_changed(box: Task, span: Span, holds: str) -> Effect:
    return rewriting(box.node, [span], {"status": box.status, "title": lambda read: words(holds) in words(read)})


def text_moved(plan: Plan, blocks: Sequence[Span], stays: Sequence[Span], within: Span) -> Effect:
    """The blocks go, and their lines come back there. Around those that stay, only gaps and rules may change."""
    wanted = [line for start, end in blocks for line in _other_lines(plan, plan.text[start:end])]
    copy = Expected(
        MARKDOWN,
        within,
        {"source": lambda new: _other_lines(plan, new) == wanted and not is_filler(new)},
        "",
        plan_effects.IN_A_BODY,
        is_verbatim=True,
    )
    gaps = [around(plan.text, min(position, len(plan.text))) for span in (*stays, within) for position in span]
    return together([removing(plan.text, blocks), Effect(tuple(gaps)), adding(copy)])


def task_moved(task: Task, within: Span, name: str | None, depth: int, section: object, is_whole: bool) -> Effect:
    """Without `is_whole`, it leaves behind lines that were read as its details."""
    values: dict[str, object] = {
        "id": name,
        "title": task.title,
        "status": task.status,
        "tags": dict(task.tags),
        "depth": depth,
    }
    values["details"] = tuple(map(words, task.details)) if is_whole else lambda read: True
    return adding(Expected((task.node.kind,), within, {**values, "section": section}))


def task_carried(task: Task, within: Span, is_whole: bool) -> Effect:
    """It stands as it did, in text that has moved."""
    return task_moved(task, within, task.id, len(ancestry(task)) - 1, lambda read: True, is_whole)


def heading_moved(section: Section, within: Span) -> Effect:
    return adding(Expected(("heading",), within, {"level": section.level, "title": section.title}))


def _other_lines(plan: Plan, text: str) -> list[str]:
    """A task's own line is checked as a task."""
    is_checkbox = rules_of(dialect_of(plan)).checkbox_item.match
    return [line for line in map(str.strip, split_lines(text)) if not is_filler(line) and not is_checkbox(line)]
