"""A parameter, declared once: this gives its flag, its JSON Schema, and the check of a value."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from planctl.model.errors import PlanError
from planctl.model.text import closest, listing

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", dict: "object"}

Pair = tuple[str, str]  # a flag that takes two words, or a key of an object with its value


class About(NamedTuple):
    """Annotates a parameter. With `is_text`, a command line may give `-` for standard input."""

    help: str
    metavar: str = ""
    is_text: bool = False
    short: str = ""


class Parameter(NamedTuple):
    name: str
    kind: type
    about: About
    default: Any
    is_required: bool
    is_positional: bool
    is_list: bool
    choices: tuple[str, ...]

    @property
    def key(self) -> str:
        """Its name for users; `from_` is `from`."""
        return self.name.rstrip("_")

    def from_text(self, text: str) -> Any:
        """Raises ValueError, with the reason."""
        if self.choices and text not in self.choices:
            raise ValueError(f"{text!r} is not a choice; use {listing(self.choices, 'or')}")
        return _READERS[self.kind](text)

    def from_json(self, value: object) -> Any:
        """Any scalar may come as text, as all of YAML's do. A list may be given as its one item."""
        if self.kind is tuple:
            return [(self._word(key), self._word(text)) for key, text in _pairs(value)]
        if self.is_list:
            return [
                self._replace(is_list=False).from_json(item) for item in (value if isinstance(value, list) else [value])
            ]
        if self.kind is dict and isinstance(value, dict):
            return value
        if isinstance(value, float) and self.kind is int and value.is_integer():  # an integer, to JSON Schema
            value = int(value)
        if isinstance(value, float) and self.kind is str:
            raise ValueError(f"{value} must be in quotes, or it cannot be told from {value}0")
        if isinstance(value, dict) and len(value) == 1 and self.kind is str:
            raise ValueError("expected text, not an object; in YAML, put text that holds a colon in quotes")
        if not isinstance(value, str | int | float) or (isinstance(value, bool) and self.kind is not bool):
            raise ValueError(
                f"expected {'text' if self.kind is str else self.schema()['type']}, not {_json_name(value)}"
            )
        return self.from_text(str(value))

    def _word(self, value: object) -> Any:
        return self._replace(kind=str, is_list=False).from_json(value)

    def schema(self) -> dict[str, Any]:
        if self.kind is tuple:
            return {
                "type": ["object", "array"],
                "additionalProperties": {"type": "string"},
                "description": self.about.help,
            }
        item: dict[str, Any] = {"type": _JSON_TYPES.get(self.kind, "string")}
        item |= {"enum": list(self.choices)} if self.choices else {"minimum": 0} if self.kind in (int, float) else {}
        return {**({"type": "array", "items": item} if self.is_list else item), "description": self.about.help}


def parameters_of(function: Callable[..., object], skip: int = 0) -> tuple[Parameter, ...]:
    """Those after the first `skip`. Each is annotated as `Annotated[TYPE, About(...)]`."""
    declared = list(inspect.signature(function).parameters.values())[skip:]
    return tuple(_parameter(one, annotation_of(function, one.name)) for one in declared)


def annotation_of(function: Callable[..., object], name: str) -> Any:
    """Evaluate one annotation only, as the others may name types that are imported just for the type checker."""
    only = SimpleNamespace(__annotations__={name: function.__annotations__[name]})
    return get_type_hints(only, inspect.unwrap(function).__globals__, include_extras=True)[name]


def _parameter(declared: inspect.Parameter, annotation: object) -> Parameter:
    kind, about = get_args(annotation)
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    is_list = get_origin(kind) in (list, tuple)
    kind = get_args(kind)[0] if is_list else kind
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    is_required, is_positional = declared.default is declared.empty, declared.kind is not declared.KEYWORD_ONLY
    default = None if is_required else declared.default
    kind = str if choices else get_origin(kind) or kind
    return Parameter(declared.name, kind, about, default, is_required, is_positional, is_list, choices)


def schema_of(parameters: Iterable[Parameter]) -> dict[str, Any]:
    found = list(parameters)
    required = [parameter.key for parameter in found if parameter.is_required]
    properties = {parameter.key: parameter.schema() for parameter in found}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def validated(parameters: Iterable[Parameter], given: Mapping[str, object]) -> dict[str, Any]:
    """The arguments for a dict from JSON or YAML. Null is the same as leaving a key out."""
    by_key, arguments = {parameter.key: parameter for parameter in parameters}, dict[str, Any]()
    for key, value in given.items():
        if key not in by_key:
            raise PlanError("usage", f'there is no parameter "{key}"; {suggestion(key, by_key)}')
        try:
            arguments |= {} if value is None else {by_key[key].name: by_key[key].from_json(value)}
        except ValueError as error:
            raise PlanError("usage", f"`{key}`: {error}") from None
    for parameter in by_key.values():
        if parameter.is_required and arguments.get(parameter.name, []) == []:
            hint = parameter.about.help or (parameter.choices and f"use {listing(parameter.choices, 'or')}")
            raise PlanError("usage", f"`{parameter.key}` is required{f': {hint}' if hint else ''}")
    return arguments


def suggestion(given: str, names: Iterable[str]) -> str:
    close = closest(given, known := list(names))
    return f'did you mean "{close[0]}"?' if close else f"use {listing(known, 'or', most=40)}"


def _pairs(value: object) -> list[Any]:
    """From an object, a list of pairs, or one pair."""
    if isinstance(value, dict):
        return list(value.items())
    pairs = value if isinstance(value, list) and all(isinstance(item, list) for item in value) else [value]
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise ValueError('expected an object, such as {"Files": "a.py"}')
    return pairs


def _json_name(value: object) -> str:
    return {dict: "an object", list: "a list", bool: "true or false"}.get(type(value), "null")


def _time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        moment.astimezone()
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{text!r} is not an ISO 8601 time, such as 2026-03-04T10:30") from None
    return moment


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 4000:
        raise ValueError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a number of seconds")


def _duration(text: str) -> timedelta:
    if not re.fullmatch(r"(?:\d{1,7}(?:\.\d+)?[smhdw]){1,5}|\d{1,9}(?:\.\d+)?", text):
        raise ValueError(f"{text!r} is not a duration, such as 90s, 30m, 2h or 1d")
    parts = re.findall(r"([\d.]+)(\D?)", text)
    return timedelta(seconds=sum(float(number) * _SECONDS_IN[unit or "s"] for number, unit in parts))


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false", "yes", "no"):
        raise ValueError(f"{text!r} is neither true nor false")
    return text.lower() in ("true", "yes")


def _object(text: str) -> dict[str, Any]:
    raise ValueError("expected an object")


_READERS: dict[type, Callable[[str], object]] = {
    str: str,
    tuple: str,  # each word of a pair
    bool: _truth,
    int: _count,
    float: _seconds,
    datetime: _time,
    timedelta: _duration,
    dict: _object,
}
