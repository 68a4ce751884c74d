"""Running a batch of steps on one editor. Adds that follow one another are proved once, and so are marks."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from planctl.editors.add import Added
from planctl.editors.move import MoveResult
from planctl.editors.plan import PlanEditor
from planctl.editors.session import session_of
from planctl.editors.status import select
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.task import Task
from planctl.operations.parameters import suggestion
from planctl.operations.registry import REGISTRY, step_names
from planctl.operations.results import Result
from planctl.operations.step_schema import MAX_STEPS, NAME, Step, checked_step
from planctl.operations.write_context import WriteContext
from planctl.project.workspace import refuse

_REFERENCE = rf"\$({NAME})"
# Among dependencies, also as `phase:$name` and in the range `$first-$last`.
_IN_A_LIST = rf"(?:{PHASE_PREFIX})?\$({NAME})(?!\$)"
_Named = Task | Phase | Added | tuple[Task, ...]


class Applied(NamedTuple):
    """Each step's op, with its result as JSON."""

    results: list[tuple[str, dict[str, Any]]]

    def to_dict(self) -> dict[str, Any]:
        return {"results": [result for _, result in self.results]}


def apply_steps(context: WriteContext, given: object, may_skip_checks: bool = True) -> Applied:
    steps = _checked(given)
    for index, step in enumerate(steps):
        if step.arguments.get("no_verify") and not may_skip_checks:
            with _blaming(index, steps):
                raise PlanError("usage", "a tool cannot skip a task's checks; make them pass, or mark the task blocked")
    if not steps or steps[0].operation.name != "init":
        context.editor()  # a missing, locked or changed plan is no step's fault
    results = _Batch(context, steps).run()
    editor = context.editor()
    if context.is_strict and editor.doubts:
        with _blaming(_first_to_cause(editor, steps, context.owner), steps):
            refuse(editor.doubts)
    return Applied([(step.operation.name, result) for step, result in zip(steps, results, strict=True)])


def apply_to(editor: PlanEditor, given: object) -> list[dict[str, Any]]:
    steps = _checked(given)
    if steps and steps[0].operation.name == "init":
        raise PlanError("usage", "an editor has a plan already, so it cannot take `init`").adding(index=0)
    return _Batch(WriteContext.around(editor), steps).run()


def _checked(given: object) -> list[Step]:
    """All of them, before any lock is taken."""
    if not isinstance(given, list):
        raise PlanError("usage", 'the steps must be a list, such as [{"op": "add", "title": "Take cards"}]')
    if len(given) > MAX_STEPS:
        raise PlanError("too_large", f"{len(given):,} steps are more than the limit of {MAX_STEPS:,}; split the batch")
    steps: list[Step] = []
    for index, one in enumerate(given):
        with _blaming(index, given):
            steps.append(checked_step(one))
            if index and steps[-1].operation.name == "init":
                raise PlanError("usage", "`init` can only be the first step")
    return steps


@contextmanager
def _blaming(index: int, steps: Sequence[Any]) -> Iterator[None]:
    try:
        yield
    except PlanError as error:
        if "index" not in error.data:
            step = steps[index]
            name = (
                step.operation.name if isinstance(step, Step) else step.get("op") if isinstance(step, Mapping) else None
            )
            error.message = f"step {index}{f' ({name})' * (name in step_names())}: {error.message}"
            error.line = None if index else error.line  # of a text that was never written
            error.adding(index=index)
        raise


def _first_to_cause(editor: PlanEditor, steps: Sequence[Step], owner: str | None) -> int:
    """Doubts are about all the steps together, so the one to blame is found by trying shorter batches."""
    start, doubt = int(steps[0].operation.name == "init"), editor.doubts[0]

    def has_it(last: int) -> bool:
        trial = PlanEditor(session_of(editor).original, now=session_of(editor).fixed_now)
        _Batch(WriteContext.around(trial, owner), steps[start : last + 1]).run()
        return any(other[:2] == doubt[:2] for other in trial.doubts)

    return bisect_left(range(len(steps) - 1), True, lo=min(start, len(steps) - 1), key=has_it)


class _Batch:
    def __init__(self, context: WriteContext, steps: Sequence[Step]) -> None:
        self._context, self._steps = context, steps
        self._named: dict[str, _Named] = {}
        self._results: list[dict[str, Any]] = []
        self._queued: list[Result] = []
        self._queue_of: str | None = None
        self._marked: set[object] = set()

    def run(self) -> list[dict[str, Any]]:
        for index, step in enumerate(self._steps):
            name, marked = step.operation.name, step.arguments.get("tasks", ())
            queue = "marks" if REGISTRY[name].group == "mark" else name if name == "add" else None
            if queue is None or queue != self._queue_of or not self._marked.isdisjoint(marked):
                self._settle()
            self._queue_of = queue
            self._marked.update(marked)
            try:
                with _blaming(index, self._steps):
                    self._take(step)
            except PlanError:
                self._settle()  # an earlier step may be the first at fault
                raise
        self._settle()
        return self._results

    def _take(self, step: Step) -> None:
        kinds = {parameter.name: parameter.about.metavar for parameter in step.operation.own}
        arguments = {key: self._resolved(value, kinds[key], key) for key, value in step.arguments.items()}
        result = step.operation.function(self._context, **arguments)
        self._queued.append(result)
        if step.name is not None:
            named = result.tasks if isinstance(result, MoveResult) else getattr(result, "selected", None)
            named = result if isinstance(result, Task | Added) else named
            if named is None:
                raise PlanError("usage", "this op gives no task or phase, so it cannot take `as`")
            if step.name in self._named:
                raise PlanError("usage", f'an earlier step has `as` "{step.name}" too')
            self._named[step.name] = named

    def _settle(self) -> None:
        queued, self._queued = self._queued, []
        self._marked.clear()
        for result in queued:
            with _blaming(len(self._results), self._steps):
                session_of(self._context.editor()).flush()
                self._results.append(result.to_dict())

    def _resolved(self, value: Any, kind: str, key: str) -> Any:
        """`kind` says what the parameter selects. Anything else is text, and stays so."""
        if kind not in ("TASK", "N", "M", "IDS"):
            return value
        if kind == "IDS":
            return [re.sub(_IN_A_LIST, lambda found: self._ids(found[1]), names) for names in value]
        if isinstance(value, list):
            return [task for one in value for task in self._tasks(one, key)]
        if kind == "TASK":
            task, *others = self._tasks(value, key)
            if others or (value.startswith("$") and isinstance(self._named.get(value[1:]), Phase)):
                raise PlanError("usage", f"`{key}` is one task, and {value} is {'several' if others else 'a phase'}")
            return task
        if not re.fullmatch(_REFERENCE, value):
            return value
        if not isinstance(phase := self._look_up(value[1:]), Phase):
            raise PlanError("usage", f"`{key}` is a phase, and {value} is a task")
        return phase

    def _tasks(self, selector: str, key: str) -> list[str | Task]:
        if not re.fullmatch(_REFERENCE, selector):
            return [selector]
        named = self._look_up(selector[1:])
        if isinstance(named, Added) and named.outcome is None and named.id and key == "after":
            return [named.id]
        if isinstance(named, Phase):
            return [f"phase:line:{self._context.editor().phase(named).section.line}"]
        return [task.id if task.id and task.ref == task.id else task for task in self._now(named)]

    def _ids(self, name: str) -> str:
        named = self._look_up(name)
        if isinstance(named, Added) and named.outcome is None and named.id:
            return named.id
        if not isinstance(named, Phase):
            return ",".join(task.id or task.ref for task in self._now(named))
        if (number := session_of(self._context.editor()).phase(named).number) is None:
            raise PlanError("bad_value", f'"{named.title}" has no number, so nothing can depend on it')
        return PHASE_PREFIX + number

    def _now(self, named: Task | Added | tuple[Task, ...]) -> tuple[Task, ...]:
        if isinstance(named, Added):
            if named.outcome is None:
                self._settle()
            named = named.settle()
        return select(session_of(self._context.editor()), [named] if isinstance(named, Task) else named)

    def _look_up(self, name: str) -> _Named:
        if name not in self._named:
            hint = suggestion(name, self._named) if self._named else "name a step's result with `as` first"
            raise PlanError("usage", f'no earlier step has `as` "{name}"; {hint}')
        return self._named[name]
