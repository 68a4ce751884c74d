"""A command, and the argparse parser that is made from its declared parameters."""

import argparse
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn, TypeVar

from planctl.cli.output import Output
from planctl.model.errors import PlanError
from planctl.operations.parameters import Parameter

_Parser = TypeVar("_Parser", bound=argparse.ArgumentParser)
_FILES = ("FILE", "BASE", "OURS", "THEIRS")


class Command(NamedTuple):
    """`run` takes the arguments by name, and returns the exit code."""

    name: str
    summary: str
    example: str
    group: str | None
    parameters: tuple[Parameter, ...]
    run: Callable[[dict[str, Any], Output], int]
    is_json: bool = False

    @property
    def example_line(self) -> str:
        return f"planctl {self.name} {self.example}".strip()


def flag_of(parameter: Parameter) -> str:
    return f"--{parameter.key.replace('_', '-')}"


def spelled(message: str, parameters: Iterable[Parameter]) -> str:
    """The library says `force` and `archive(force)`; here those are --force and `planctl archive --force`."""
    for parameter in parameters:
        if not parameter.is_positional:
            message = message.replace(f"`{parameter.key}`", parameter.about.short or flag_of(parameter))
    return re.sub(r"`(archive|fresh|resume)\((\w+)\)`", r"`planctl \1 --\2`", message)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviated flag that worked once would have to work for ever.
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        raise PlanError("usage", f"{message}; see `{self.prog} --help`")


def configure(parser: _Parser, command: Command) -> _Parser:
    parser.description, parser.epilog = command.summary, f"example:\n  {command.example_line}"
    for parameter in command.parameters:
        names = (
            [parameter.name]
            if parameter.is_positional
            else [*filter(None, [parameter.about.short]), flag_of(parameter)]
        )
        action = parser.add_argument(*names, **_settings(parameter))
        if parameter.about.metavar in _FILES:
            vars(action)["complete"] = {"bash": "_shtab_compgen_files", "zsh": "_files"}
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    return parser


def _settings(parameter: Parameter) -> dict[str, Any]:
    def read(text: str) -> Any:
        try:
            return parameter.from_text(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    settings: dict[str, Any] = {"help": parameter.about.help}
    if parameter.kind is bool:
        return settings | {"action": "store_true", "dest": parameter.name}
    metavar = parameter.about.metavar or parameter.key.upper()
    settings |= {"metavar": metavar, "type": read, "choices": parameter.choices or None}
    if parameter.is_positional:
        nargs = ("*", "+") if parameter.is_list else ("?", None)
        return settings | {"nargs": nargs[parameter.is_required]}
    if parameter.kind is tuple:
        settings |= {"nargs": 2, "metavar": tuple(parameter.about.metavar.split()) or metavar}
    if parameter.is_list:
        settings |= {"action": "append", "help": f"{parameter.about.help} (may be repeated)"}
    return settings | {"dest": parameter.name, "required": parameter.is_required}


def parse_arguments(command: Command, argv: list[str]) -> dict[str, Any]:
    """Those that were given, by name."""
    parser = configure(Parser(prog=f"planctl {command.name}"), command)
    parsed, left_over = parser.parse_known_args(argv)
    if left_over:
        parsed = parser.parse_args(argv) if "--" in argv else parser.parse_intermixed_args(argv)
    given = {name: value for name, value in vars(parsed).items() if value is not None}
    own = (value for name, value in given.items() if name != "command")  # those words are another program's
    if [item for value in own for item in (value if isinstance(value, list) else [value])].count("-") > 1:
        parser.error("only one argument can be `-`, as there is one standard input")
    return given
