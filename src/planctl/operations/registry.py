"""The list of operations. The command line, `apply` and the MCP tools are all made from it.

An operation's module is imported only when that operation is asked for.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple, TypeVar

from planctl.operations.context import Context
from planctl.operations.parameters import Parameter, annotation_of, parameters_of
from planctl.operations.results import Result

# Each group of commands, with its heading in the help.
GROUPS = {
    "read": "Read",
    "mark": "Mark",
    "change": "Change",
    "review": "Review",
    "handover": "Hand over",
    "agents": "Agents",
    "gsd": "GSD-Lite",
    "prototypes": "Prototypes",
}


class Row(NamedTuple):
    name: str
    module: str  # in this package
    group: str | None  # None if it is no command
    is_step: bool = False  # `apply` takes it
    is_tool: bool = False  # the MCP server offers it


# Steps and tools are listed in this order. The help sorts each group by first word.
_ROWS = (
    Row("plans", "plans", "read", is_tool=True),
    Row("status", "status", "read", is_tool=True),
    Row("tasks", "tasks", "read", is_tool=True),
    Row("show", "show", "read", is_tool=True),
    Row("diff", "diff", "review", is_tool=True),
    Row("history", "diff", "review"),
    Row("next", "next", "read"),
    Row("count", "count", "read"),
    Row("check", "check", "read"),
    Row("brief", "brief", "read"),
    Row("coverage", "coverage", "review"),
    Row("verify", "verify", "review"),
    Row("graph", "graph", "read"),
    Row("report", "report", "read"),
    Row("ast", "ast", "read"),
    Row("use", "use", "read"),
    Row("init", "init", "change", is_step=True),
    Row("add", "add", "change", is_step=True),
    Row("edit", "edit", "change", is_step=True),
    Row("remove", "remove", "change", is_step=True),
    Row("move", "move", "change", is_step=True),
    Row("renumber", "renumber", "change", is_step=True),
    Row("phase add", "phase", "change", is_step=True),
    Row("phase rename", "phase", "change", is_step=True),
    Row("phase move", "phase", "change", is_step=True),
    Row("phase remove", "phase", "change", is_step=True),
    Row("done", "mark", "mark", is_step=True),
    Row("start", "mark", "mark", is_step=True),
    Row("block", "mark", "mark", is_step=True),
    Row("skip", "mark", "mark", is_step=True),
    Row("reopen", "mark", "mark", is_step=True),
    Row("log", "log", "mark", is_step=True),
    Row("claim", "claim", "agents", is_step=True, is_tool=True),
    Row("release", "claim", "agents", is_step=True),
    Row("run", "run", "agents"),
    Row("mark", "mcp_variants", None, is_tool=True),
    Row("section list", "section", "change"),
    Row("section get", "section", "change"),
    Row("section set", "section", "change", is_step=True),
    Row("section append", "section", "change", is_step=True),
    Row("meta get", "meta", "change"),
    Row("meta set", "meta", "change", is_step=True),
    Row("meta remove", "meta", "change", is_step=True),
    Row("meta sync", "meta", "change", is_step=True),
    Row("undo", "undo", "review", is_step=True),
    Row("apply", "apply", "change", is_tool=True),
    Row("lint", "lint", "read", is_tool=True),
    Row("fresh", "handoff", "handover", is_tool=True),
    Row("resume", "handoff", "handover", is_tool=True),
    Row("archive", "archive", "handover"),
    Row("archive restore", "archive", "handover"),
    Row("doctor", "doctor", "agents"),
    Row("install agent", "install", "agents"),
    Row("install merge-driver", "install", "agents"),
    Row("install hooks", "install", "agents"),
    Row("install mcp", "install", "agents"),
    Row("install instructions", "install", "agents"),
    Row("merge", "merge", "agents"),
    Row("inbox add", "inbox", "gsd", is_tool=True),
    Row("inbox list", "inbox", "gsd", is_tool=True),
    Row("inbox resolve", "inbox", "gsd", is_tool=True),
    Row("inbox defer", "inbox", "gsd", is_tool=True),
    Row("work init", "work", "gsd", is_tool=True),
    Row("work show", "work", "gsd", is_tool=True),
    Row("work set", "work", "gsd", is_tool=True),
    Row("work append", "work", "gsd", is_tool=True),
    Row("work log", "work", "gsd", is_tool=True),
    Row("work entries", "work", "gsd", is_tool=True),
    Row("work checkpoint", "work", "gsd", is_tool=True),
    Row("work resume", "work", "gsd", is_tool=True),
    Row("work status", "work", "gsd", is_tool=True),
    Row("work promote", "work", "gsd", is_tool=True),
    Row("proto init", "proto", "prototypes", is_tool=True),
    Row("proto show", "proto", "prototypes", is_tool=True),
    Row("proto checkpoint", "proto", "prototypes", is_tool=True),
    Row("proto progress", "proto", "prototypes", is_tool=True),
    Row("proto set", "proto", "prototypes", is_tool=True),
    Row("proto resume", "proto", "prototypes", is_tool=True),
    Row("proto list", "proto", "prototypes", is_tool=True),
    Row("proto validate", "proto", "prototypes", is_tool=True),
    Row("proto complete", "proto", "prototypes", is_tool=True),
)
REGISTRY = {row.name: row for row in _ROWS}


class Operation(NamedTuple):
    """`own` are the function's parameters, and `shared` those that its Context takes."""

    name: str
    summary: str
    example: str
    own: tuple[Parameter, ...]
    shared: tuple[Parameter, ...]
    function: Callable[..., Result]

    def new_context(
        self, folder: Path, options: Mapping[str, Any], stdin: BinaryIO | None = None, owner: str | None = None
    ) -> Context:
        """A Context or a WriteContext, as the function's first parameter is annotated."""
        kind: type[Context] = annotation_of(self.function, next(iter(signature(self.function).parameters)))
        return kind(folder, options, stdin, owner)

    @classmethod
    def of(
        cls, name: str, function: Callable[..., Result], shared: Sequence[Parameter], example: str = ""
    ) -> "Operation":
        return cls(name, function.__doc__ or "", example, parameters_of(function, skip=1), tuple(shared), function)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.own, *self.shared)


_Function = TypeVar("_Function", bound=Callable[..., Result])
_declared: dict[str, Operation] = {}


def operation(name: str, shared: Sequence[Parameter] = (), example: str = "") -> Callable[[_Function], _Function]:
    """Declare an operation. It takes a Context first, and its docstring is its summary. `example` follows its name."""

    def declare(function: _Function) -> _Function:
        if name not in REGISTRY:
            raise LookupError(f'"{name}" needs a row in operations/registry.py')
        _declared[name] = Operation.of(name, function, shared, example)
        return function

    return declare


def module_of(name: str) -> ModuleType:
    return import_module(f"planctl.operations.{REGISTRY[name].module}")


def find(name: str) -> Operation:
    module_of(name)
    return _declared[name]


def step_names() -> list[str]:
    return [name for name, row in REGISTRY.items() if row.is_step]


def command_names() -> list[str]:
    return [name for name, row in REGISTRY.items() if row.group]
