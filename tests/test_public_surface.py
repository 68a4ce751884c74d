"""Everything in this snapshot is a promise: lines may be added to it, but none changed or removed."""

import inspect
from functools import cached_property
from importlib import import_module

from support import COMMANDS

from planctl.cli.dispatch import EXIT_CODES
from planctl.cli.parser import Parser, configure

MODULES = ["planctl", "planctl.state", "planctl.state.work", "planctl.state.prototype"]
# Types that users get back but never build, so that only their attributes are promised.
RETURNED = {
    "project.workspace": "WriteOptions",
    "project.listing": "FoundPlan",
    "editors.move": "MoveResult",
    "model.plan.task_info": "TaskInfo",
    "install.result": "Installed",
    "lint.run": "Linted",
    "merge.driver": "Merged",
    "model.plan.worktree_claims": "WorktreeClaim",
    "model.work.entry": "Entry",
    "model.dependencies.graph": "Graph GraphEdge GraphNode",
    "model.plan.log": "LogEntry",
    "model.work.loop": "Loop",
    "model.tree.node": "Span",
    "model.plan.phase": "Phase",
    "model.plan.section": "Section",
    "model.status": "Counts",
    "model.plan.task": "Link",
    "state.devloop.handoff": "Dismissed Fresh Resumed",
    "archive.plan_file": "ArchiveResult",
    "state.prototype.store": "Saved",
    "state.work.briefs": "Brief WorkStatus",
    "state.work.checkpoints": "Checkpoint Created",
    "state.work.promotion": "Promotion",
}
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
    for module, names in RETURNED.items():
        lines += [line for name in names.split() for line in members(getattr(import_module(f"planctl.{module}"), name))]
    assert not [line for line in lines if any(word in line for word in ("lark", "mistletoe", "ruamel"))]
    golden("public-library.txt", "\n".join(lines) + "\n")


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
