"""The operations that a batch may hold, and the check of one step. Both come from their declarations."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from planctl.model.errors import PlanError
from planctl.operations.parameters import Parameter, schema_of, suggestion, validated
from planctl.operations.registry import Operation, command_names, find, step_names

MAX_STEPS = 5000
NAME = r"[A-Za-z_][\w-]*"
# A batch holds the lock throughout, so it cannot wait; it only writes, to one plan; and it has one timeout.
_LEFT_OUT = {"claim": ["wait"], "log": ["last"], "done": ["timeout"], "undo": ["list", "owner", "forget"]}


class Step(NamedTuple):
    operation: Operation
    arguments: dict[str, Any]
    name: str | None


def parameters_of_step(operation: Operation) -> list[Parameter]:
    own = [parameter for parameter in operation.own if parameter.key not in _LEFT_OUT.get(operation.name, ())]
    return [parameter._replace(is_required=True) for parameter in own] if operation.name in ("log", "undo") else own


def step_named(name: str) -> Operation:
    if name in step_names():
        return find(name)
    if name in command_names():
        raise PlanError("usage", f'"{name}" is not an edit of one plan, so run it by itself')
    raise PlanError("usage", f'there is no op "{name}"; {suggestion(name, step_names())}')


def checked_step(given: object) -> Step:
    if not isinstance(given, Mapping) or not isinstance(given.get("op"), str):
        raise PlanError("usage", 'a step is an object with an `op`, such as {"op": "add", "title": "Take cards"}')
    operation, name = step_named(given["op"]), given.get("as")
    if name is not None and not (isinstance(name, str) and re.fullmatch(NAME, name)):
        raise PlanError("usage", '`as` is a word such as "cards", which later steps give as "$cards"')
    keys = {key: value for key, value in given.items() if key not in ("op", "as")}
    if operation.name == "remove" and "tasks" in keys and "task" not in keys:  # as the other steps call several
        keys["task"] = keys.pop("tasks")
    return Step(operation, validated(parameters_of_step(operation), keys), name)


def steps_schema() -> dict[str, Any]:
    """The JSON Schema of a list of steps."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Steps for planctl apply",
        "type": "array",
        "maxItems": MAX_STEPS,
        "items": {"oneOf": [_step_schema(find(name)) for name in step_names()]},
    }


def _step_schema(operation: Operation) -> dict[str, Any]:
    parameters = parameters_of_step(operation)
    schema = schema_of(parameters)
    named = {"type": "string", "pattern": f"^{NAME}$", "description": "later steps may select the result as $NAME"}
    properties = {"op": {"const": operation.name}, **{p.key: _as_accepted(p) for p in parameters}, "as": named}
    return {
        "description": operation.summary,
        **schema,
        "properties": properties,
        "required": ["op", *schema["required"]],
    }


def _as_accepted(parameter: Parameter) -> dict[str, Any]:
    """Text may be written as a number, and a list as its one item."""
    schema = parameter.schema()
    if parameter.kind is not str or parameter.choices:
        return schema
    scalar = ["string", "number"]
    return schema | ({"type": ["array", *scalar], "items": {"type": scalar}} if parameter.is_list else {"type": scalar})
