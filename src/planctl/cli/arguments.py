"""Commands, and their arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from planctl.cli.output import Output
from planctl.operations.parameters import Parameter


class Command(NamedTuple):
    """`run` takes the arguments by name, and returns the exit code."""

    name: str
    summary: str
    example: str
    group: str
    parameters: tuple[Parameter, ...]
    run: Callable[[dict[str, Any], Output], int]
    is_json: bool = False

    @property
    def example_line(self) -> str:
        return f"planctl {self.name} {self.example}".strip()


def flag_of(parameter: Parameter) -> str:
    return f"--{parameter.key.replace('_', '-')}"


def parse_arguments(command: Command, argv: list[str]) -> dict[str, Any]:
    """Those that were given, by name. Most command lines are plain enough not to wait for argparse."""
    switches = {flag_of(parameter): parameter.name for parameter in command.parameters if parameter.kind is bool}
    switches["--json"] = "json"
    values = [word for word in argv if word not in switches]
    wanted = [parameter for parameter in command.parameters if parameter.is_required]
    given: dict[str, Any] = {"json": False} | {switches[word]: True for word in argv if word in switches}
    if not wanted and not values:
        return given
    if len(wanted) == 1 and values and not any(value.startswith("-") for value in values):
        (only,) = wanted
        if only.is_positional and only.kind is str and not only.choices and (only.is_list or len(values) == 1):
            return given | {only.name: values if only.is_list else values[0]}
    from planctl.cli.parser import parse_fully

    return parse_fully(command, argv)


def spelled(message: str, parameters: Iterable[Parameter]) -> str:
    """The library says `force` and `archive(force)`; here those are --force and `planctl archive --force`."""
    for parameter in parameters:
        if not parameter.is_positional:
            message = message.replace(f"`{parameter.key}`", parameter.about.short or flag_of(parameter))
    return re.sub(r"`(archive|fresh|resume)\((\w+)\)`", r"`planctl \1 --\2`", message)


def pick(arguments: dict[str, Any], parameters: Sequence[Parameter]) -> dict[str, Any]:
    return {parameter.name: arguments[parameter.name] for parameter in parameters if parameter.name in arguments}
