"""Text for people, from the results of operations.

A command's renderer is in the module that is named after its operation's module, or else after its group.
A renderer's keyword parameters are flags of its command, declared as an operation's are.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from planctl.cli.output import Output
from planctl.operations.context import Context
from planctl.operations.parameters import Parameter, parameters_of
from planctl.operations.registry import REGISTRY
from planctl.operations.results import JsonList, Reported
from planctl.operations.running import Outcome

__all__ = ["Outcome", "Output", "Renderer", "as_lines", "as_text", "renderer_of", "renders"]


def default_text(done: Outcome[Any], out: Output) -> str:
    """For a command with no renderer: the result's own message, or else its JSON as `key: value` lines."""
    if isinstance(done.result, Reported):
        return done.result.message
    value = done.result.to_dict()
    items = value["result"] if isinstance(value, JsonList) else [value]
    text = "\n\n".join(as_lines(item) if isinstance(item, Mapping) else as_text(item) for item in items)
    return text or ("" if done.write is None else "Done." if done.changed else "No change.")


def as_lines(values: Mapping[str, object]) -> str:
    return "\n".join(f"{key}: {as_text(value)}" for key, value in values.items())


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str | Path) else json.dumps(value, ensure_ascii=False, default=str)


class Renderer(NamedTuple):
    """`function` returns what to print, or prints it. With `prints_first`, nothing is written unless that worked."""

    function: Callable[..., str | None] = default_text
    exit_code: Callable[[Any], int] = lambda result: 0
    takes_path: bool = False  # the file may also be given as a plain argument
    is_json: bool = False
    prints_first: Callable[[Output], bool] = lambda out: False
    explain: Callable[..., None] | None = (
        None  # prints more of a failure: it takes that, the context, `out` and the flags
    )
    # Surrounds the operation, to show what happens while it runs.
    watching: Callable[[Context, Output], AbstractContextManager[None]] = lambda context, out: nullcontext()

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


def renderer_of(name: str) -> Renderer:
    row = REGISTRY[name]
    for module in (f"{__name__}.{row.module}", f"{__name__}.{row.group}"):
        if name not in _renderers and find_spec(module):
            import_module(module)
    return _renderers.get(name, Renderer())
