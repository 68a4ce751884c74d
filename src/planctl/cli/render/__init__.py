"""Text for people, from the results of operations. There is a module for each group of commands.

A renderer's keyword parameters are flags of its command, declared as an operation's are.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from planctl.cli.output import Output
from planctl.operations.catalogue import Operation
from planctl.operations.parameters import Parameter, parameters_of
from planctl.operations.results import Reported
from planctl.operations.running import Outcome


def _message(done: Outcome[Reported], out: Output) -> str:
    return done.result.message


class Renderer(NamedTuple):
    """`function` returns what to print, or prints it. With `prints_first`, nothing is written unless that worked."""

    function: Callable[..., str | None] = _message
    exit_code: Callable[[Any], int] = lambda result: 0
    takes_path: bool = False  # the file may also be given as a plain argument
    is_json: bool = False
    prints_first: Callable[[Output], bool] = lambda out: False

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_of(self.function, skip=2)

    def text(self, done: Outcome[Any], out: Output, **flags: Any) -> str | None:
        """Among several plans, a write names its file."""
        text = self.function(done, out, **flags)
        path = done.write.path if done.write else None
        if path is None or f" {path}" in (text or ""):
            return text
        return f"{text}\nPlan: {path}" if text else f"Plan: {path}"


_Text = TypeVar("_Text", bound=Callable[..., str | None])
_renderers: dict[str, Renderer] = {}


def renders(*names: str, **settings: Any) -> Callable[[_Text], _Text]:
    def register(text: _Text) -> _Text:
        _renderers.update(dict.fromkeys(names, Renderer(text, **settings)))
        return text

    return register


def renderer_of(operation: Operation) -> Renderer:
    """An operation whose result has its own message needs none."""
    import_module(f"{__name__}.{'count' if operation.name == 'count' else operation.group}")
    return _renderers.get(operation.name, Renderer())
