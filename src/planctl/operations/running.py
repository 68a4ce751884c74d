"""Running an operation: one transaction, and one outcome."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from planctl.model.errors import PlanError
from planctl.model.text import shorten, words
from planctl.operations.context import Context, RunAgain, Write
from planctl.operations.registry import Operation
from planctl.operations.results import JsonList, Queued, Result
from planctl.storage import journal

_Result = TypeVar("_Result", bound=Result)


class Outcome(NamedTuple, Generic[_Result]):
    """`write` is None if the operation only read."""

    result: _Result
    write: Write | None

    @property
    def changed(self) -> bool:
        return bool(self.write and self.write.changed)

    def to_dict(self) -> dict[str, Any]:
        """The result's keys; and for a write, `changed`, `revision` and, among several plans, `path`."""
        value, write = self.result.to_dict(), self.write
        if write is None or isinstance(value, JsonList):
            return value
        value = {"changed": write.changed, "revision": write.revision} | value
        if write.path:
            value.setdefault("path", write.path.as_posix())
        value |= {} if write.document is None else {"text": write.document.text}
        return value | ({} if write.diff is None else {"diff": write.diff})


def run(
    operation: Operation,
    context: Context,
    arguments: Mapping[str, Any],
    before_writing: Callable[[Outcome[Any]], object] = lambda outcome: None,
) -> Outcome[Any]:
    """Nothing is written if the operation raises, or if `before_writing` does."""
    try:
        return _attempt(operation, context, arguments, before_writing)
    except RunAgain as again:
        again.first()
    return _attempt(operation, context, arguments, before_writing)


def _attempt(
    operation: Operation,
    context: Context,
    arguments: Mapping[str, Any],
    before_writing: Callable[[Outcome[Any]], object],
) -> Outcome[Any]:
    owner = arguments.get("owner") or context.owner
    caller = journal.Journal(context.saved, _in_brief(operation, arguments), owner, context.note)
    with journal.recording(caller), context.transactions:
        try:
            own = {
                p.name: _with_text(context, arguments[p.name]) if p.about.is_text else arguments[p.name]
                for p in operation.own
                if p.name in arguments
            }
            result = operation.function(context, **own)
            if not isinstance(result, Result):  # found now, and not once the file is written
                raise TypeError(f"the result of {operation.name} has no to_dict()")
            if isinstance(result, Queued):
                result.settle()
            outcome = Outcome(result, context.conclude())
        except PlanError as error:
            error.path = error.path or context.edited_path
            raise
        before_writing(outcome)
    return outcome


def as_plan_error(error: Exception) -> PlanError:
    """No front end shows a traceback."""
    if isinstance(error, PlanError):
        return error
    if isinstance(error, MemoryError):
        return PlanError("too_large", "out of memory: the input is too large for this machine")
    if isinstance(error, OSError):
        return PlanError("io_failed", str(error))
    return PlanError("internal", f"a bug in planctl: {error!r}")


def _in_brief(operation: Operation, arguments: Mapping[str, Any]) -> str:
    """The command and its plain arguments, as in `done 1.2 1.3`."""
    given = [arguments.get(parameter.name) for parameter in operation.own if parameter.is_positional]
    texts = [one for value in given for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
    return shorten(words(" ".join([operation.name, *texts])[:1000]), 72)


def _with_text(context: Context, value: Any) -> Any:
    return [_with_text(context, item) for item in value] if isinstance(value, list) else value and context.text(value)
