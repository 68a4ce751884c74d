"""Everything in this snapshot is a promise: lines may be added to it, but none changed or removed."""

import inspect
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module

from support import COMMANDS

from planctl import Node, types
from planctl.cli.dispatch import EXIT_CODES
from planctl.cli.parser import Parser, configure

MODULES = ["planctl", "planctl.state", "planctl.state.work", "planctl.state.prototype"]
# The types that were promised before `planctl.types` had them, in the order of their lines.
FIRST_TYPES = """
WriteOptions FoundPlan MoveResult TaskInfo Installed Linted Merged WorktreeClaim Entry Graph GraphEdge
GraphNode LogEntry Loop Span Phase Section Counts Link Dismissed Fresh Resumed ArchiveResult Saved Brief
WorkStatus Checkpoint Created Promotion
"""
# These were private names when their attributes were first promised.
FIRST_NAMES = {"MoveResult": "Rearranged", "TaskInfo": "Shown", "WorktreeClaim": "Taken", "ArchiveResult": "Moved"}
BUILT_BY_USERS = ("PlanEditor", "WorkEditor", "PlanError")


def signature(function):
    found = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in found.parameters.values()]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("planctl")]
    found = dict.fromkeys((name for base in ours for name in getattr(base, "__annotations__", ())), "")
    found |= dict.fromkeys(getattr(kind, "__members__", ()), "")
    for base in kind.__mro__:
        for name, member in vars(base).items() if base.__module__.startswith("planctl") else ():
            if inspect.isfunction(member):
                found[name] = signature(member)
            elif isinstance(member, property | cached_property):
                found[name] = ""
    title = FIRST_NAMES.get(kind.__name__, kind.__name__)
    return [f"{title}.{name}{found[name]}" for name in sorted(found) if not name.startswith("_")]


def test_library(golden):
    lines = []
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            is_called = inspect.isfunction(value) or name in BUILT_BY_USERS
            lines.append(f"{module.__name__}.{name}{signature(value) if is_called else ''}")
            lines += members(value) if inspect.isclass(value) else []
    for name in dict.fromkeys([*FIRST_TYPES.split(), *types.__all__]):
        lines += members(getattr(types, name))
    lines += [f"planctl.types.{name}" for name in types.__all__]
    assert not [line for line in lines if any(word in line for word in ("lark", "mistletoe", "ruamel"))]
    golden("public-library.txt", "\n".join(lines) + "\n")


def test_every_type_that_is_returned_can_be_imported():
    public = [getattr(module, name) for module in (*map(import_module, MODULES), types) for name in module.__all__]
    bases = [base for kind in filter(inspect.isclass, public) for base in kind.__mro__]
    methods = [value for base in bases for name, value in vars(base).items() if name[0] != "_"]
    functions = [getattr(value, "fget", getattr(value, "func", value)) for value in (*public, *methods)]
    hints = [function.__annotations__.get("return") for function in filter(inspect.isfunction, functions)]
    hints += [hint for base in bases for name, hint in inspect.get_annotations(base).items() if name[0] != "_"]
    words = set(re.findall(r"\w+", str(hints)))
    named = {
        kind
        for name, module in list(sys.modules.items())
        if name.startswith("planctl.")
        for word, kind in vars(module).items()
        if word in words and inspect.isclass(kind) and kind.__module__ == name
    }
    assert types.MoveResult in named
    assert [kind for kind in named.difference(public) if not issubclass(kind, Node | Mapping)] == []


def test_commands(golden):
    lines = []
    for name, command in sorted(COMMANDS.items()):
        lines.append(name)
        actions = [action for action in configure(Parser(), command)._actions if action.dest not in ("help", "json")]
        for action in sorted(actions, key=lambda action: action.option_strings[-1:]):
            shape = [
                " ".join(action.metavar) if action.nargs == 2 else action.metavar,
                action.nargs != 2 and action.nargs,
                *(action.choices or ()),
                action.option_strings and action.required and "required",
            ]
            lines.append(" ".join(filter(None, [" ", *action.option_strings, *shape])))
    lines += [f"exit {code}: {name}" for name, code in sorted(EXIT_CODES.items())]
    golden("public-commands.txt", "\n".join(lines) + "\n")
