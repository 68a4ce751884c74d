"""What operations return."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

from planctl.model.plan.plan import Plan, tally
from planctl.model.plan.progress import blocked_because


@runtime_checkable
class Result(Protocol):
    def to_dict(self) -> dict[str, Any]:
        """As JSON."""


@runtime_checkable
class Queued(Protocol):
    """The result of an edit that may still wait in the editor's queue, so that a batch is proved once."""

    def settle(self) -> object:
        """Carry it out, or raise its refusal."""


class JsonList(dict[str, Any]):
    """A list, under `result` for the front ends that need an object."""

    def __init__(self, items: list[Any]) -> None:
        super().__init__(result=items)


_Item = TypeVar("_Item", bound=Result)


class JsonObject(dict[str, Any]):
    """A result that is no more than its JSON."""

    def to_dict(self) -> dict[str, Any]:
        return dict(self)


class Listed(NamedTuple, Generic[_Item]):
    items: Sequence[_Item]

    def to_dict(self) -> dict[str, Any]:
        return JsonList([item.to_dict() for item in self.items])


class Reported(NamedTuple):
    """JSON, with the text to print in its place."""

    value: dict[str, Any]
    message: str

    def to_dict(self) -> dict[str, Any]:
        return dict(self.value)


class Counted(NamedTuple):
    plan: Plan

    def to_dict(self) -> dict[str, Any]:
        return tally(self.plan)


def blocked_in(plan: Plan) -> list[dict[str, Any]]:
    return [task.to_dict() | {"reason": blocked_because(plan, task)} for task in plan.find(status="blocked")]
