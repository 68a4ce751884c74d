"""Declaring operations, and finding one without importing the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from planctl.operations.parameters import Parameter, parameters_of

# Each folder, with its heading in the help.
GROUPS = {
    "read": "Read",
    "mark": "Mark",
    "change": "Change",
    "handover": "Hand over",
    "agents": "Agents",
    "gsd": "GSD-Lite",
    "prototypes": "Prototypes",
}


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


class Operation(NamedTuple):
    """`own` are the function's parameters, and `shared` those that its Context takes."""

    name: str
    summary: str
    example: str
    group: str
    own: tuple[Parameter, ...]
    shared: tuple[Parameter, ...]
    function: Callable[..., Result]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.own, *self.shared)


_Function = TypeVar("_Function", bound=Callable[..., Result])
_declared: dict[str, Operation] = {}


def operation(name: str, shared: Sequence[Parameter] = (), example: str = "") -> Callable[[_Function], _Function]:
    """The function takes a Context first, and its docstring is the summary. `example` follows the command's name."""

    def declare(function: _Function) -> _Function:
        _declared[name] = declaration(name, function, shared, example)
        return function

    return declare


def declaration(
    name: str, function: Callable[..., Result], shared: Sequence[Parameter] = (), example: str = ""
) -> Operation:
    group, own = function.__module__.split(".")[2], parameters_of(function, skip=1)
    return Operation(name, function.__doc__ or "", example, group, own, tuple(shared), function)


def module_of(word: str) -> str | None:
    """The module that declares the commands that start with this word."""
    for group in GROUPS if word.isalpha() else ():
        if os.path.isfile(os.path.join(os.path.dirname(__file__), group, f"{word}.py")) and word.islower():
            return f"planctl.operations.{group}.{word}"
    return None


def find(name: str) -> Operation | None:
    if module := module_of(name.partition(" ")[0]):
        import_module(module)
    return _declared.get(name)


def every_operation() -> list[Operation]:
    """By group, then by first word, then as declared."""
    from pkgutil import iter_modules

    words = [found.name for group in GROUPS for found in iter_modules([os.path.join(os.path.dirname(__file__), group)])]
    for word in words:
        find(word)
    return sorted(_declared.values(), key=lambda found: words.index(found.name.partition(" ")[0]))
