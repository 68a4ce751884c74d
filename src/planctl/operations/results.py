"""The results that several operations have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from planctl.model.plan.plan import Plan, tally
from planctl.operations.catalogue import JsonList, Result

_Item = TypeVar("_Item", bound=Result)


class Listed(NamedTuple, Generic[_Item]):
    items: Sequence[_Item]

    def to_dict(self) -> dict[str, Any]:
        return JsonList([item.to_dict() for item in self.items])


class Reported(NamedTuple):
    """From a workflow whose specification has the words for people too."""

    value: dict[str, Any]
    message: str

    def to_dict(self) -> dict[str, Any]:
        return dict(self.value)


class Counted(NamedTuple):
    plan: Plan

    def to_dict(self) -> dict[str, Any]:
        return tally(self.plan)


def blocked_in(plan: Plan) -> list[dict[str, Any]]:
    from planctl.model.plan.claims import blocked_because

    return [task.to_dict() | {"reason": blocked_because(plan, task)} for task in plan.find(status="blocked")]
