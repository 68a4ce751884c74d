"""What putting tasks back from an earlier version is meant to do."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.text import split_lines
from planctl.model.tree.node import Span
from planctl.proof.effect import MARKDOWN, Effect, Expected, words_in
from planctl.proof.plan_effects import IN_A_BODY

_NOT_TASKS = (*(kind for kind in IN_A_BODY if kind not in ("task", "criterion")), "table_head", "table_row")


class Returning(NamedTuple):
    """A task that is to read as `model` does, but for its id and dependencies. `holder` is its parent's title."""

    model: Task
    id: str | None
    depends: frozenset[str]
    holder: str | None


def tasks_put_back(span: Span, tasks: Iterable[Returning], sources: Iterable[Plan]) -> Effect:
    """The span gives way to just these tasks, and to no line that is not in one of the sources."""
    known = {_letters(line) for plan in sources for line in split_lines(plan.text)} | {""}

    def is_copied(text: str) -> bool:
        return known.issuperset(map(_letters, split_lines(text)))

    copy = Expected(MARKDOWN, span, {"source": is_copied}, "", _NOT_TASKS, is_verbatim=True)
    return Effect((span,), (span,) * (span.start < span.end), (), (copy, *(_expected(span, task) for task in tasks)))


def _expected(span: Span, task: Returning) -> Expected:
    model = task.model
    values = {
        "status": model.status,
        "id": task.id,
        "title": lambda title: _letters(title) == _letters(model.title),
        "details": lambda details: list(map(_letters, details)) == list(map(_letters, model.details)),
        "tags": lambda tags: {**tags, "depends": ""} == {**model.tags, "depends": ""},
        "depends": lambda names: set(names) == task.depends,
        "parent": lambda parent: (parent and _letters(parent.title)) == (task.holder and _letters(task.holder)),
    }
    return Expected(("task", "criterion", "summary"), span, values)


def _letters(text: str) -> str:
    """Ids may have been renumbered, and lines indented."""
    return " ".join(words_in(text).elements())
