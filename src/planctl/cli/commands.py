"""An operation as a command: run it, and print its outcome."""

import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from planctl.cli.output import Output
from planctl.cli.parser import Command
from planctl.cli.render import Renderer, renderer_of
from planctl.model.errors import PlanError
from planctl.operations.context import Context
from planctl.operations.parameters import About, Parameter
from planctl.operations.registry import REGISTRY, Operation, find
from planctl.operations.results import JsonList
from planctl.operations.running import Outcome, run

_PATH = Parameter("path", str, About("the same as -f", "FILE"), None, False, True, False, ())


def command_for(name: str) -> Command:
    operation, renderer = find(name), renderer_of(name)
    parameters = (*operation.own, *[_PATH] * renderer.takes_path, *renderer.parameters, *operation.shared)
    run_it = partial(_run, operation, renderer)
    return Command(
        name, operation.summary, operation.example, REGISTRY[name].group, parameters, run_it, renderer.is_json
    )


def _run(operation: Operation, renderer: Renderer, arguments: dict[str, Any], out: Output) -> int:
    if renderer.takes_path and "path" in arguments:
        if "file" in arguments:
            raise PlanError("usage", "name the file once: with -f, or as an argument")
        arguments["file"] = arguments.pop("path")
    stdin = sys.stdin.buffer if sys.stdin else io.BytesIO()
    context = operation.new_context(
        Path(), _pick(arguments, operation.shared), stdin, os.environ.get("PLANCTL_OWNER") or None
    )
    context.show_output = out.running_output if out.shows_running_output else None
    out.saved, prints_first = context.saved, renderer.prints_first(out)
    context.show_progress = out.progress

    def show(outcome: Outcome[Any]) -> None:
        _warn(context, out)
        _print(outcome, renderer, _pick(arguments, renderer.parameters), out)
        _warn(context, out)

    try:
        with renderer.watching(context, out):
            outcome = run(operation, context, arguments, show if prints_first else lambda outcome: None)
    except PlanError as error:
        _warn(context, out)
        if renderer.explain and not out.as_json:
            renderer.explain(error, context, out, **_pick(arguments, renderer.parameters))
        if operation.name == "fresh" and error.code == "exists" and error.path and out.may_ask:
            if _confirm_overwrite(error.path, out):
                return _run(operation, renderer, arguments | {"force": True}, out)
            out.text("Kept the existing state.")
            return 1
        raise
    if not prints_first:
        show(outcome)
    _warn(context, out)
    for note in out.last_notes:
        out.note(note)
    return renderer.exit_code(outcome.result)


def _confirm_overwrite(path: Path, out: Output) -> bool:
    """The question is asked outside the lock, so that other writers do not wait on a person."""
    while True:
        try:
            answer = input("Fresh start state already exists. [o]verwrite, [k]eep or [s]how? ").strip().lower()
        except EOFError:
            return False
        if answer in ("o", "overwrite", "y", "yes", "k", "keep", "n", "no", ""):
            return answer.startswith(("o", "y"))
        if answer in ("s", "show"):
            out.text(path.read_bytes().decode("utf-8-sig", "replace").replace("\r", "").rstrip())


def _warn(context: Context, out: Output) -> None:
    for path, found in groupby(context.take_warnings(), key=lambda pair: pair[0]):
        out.warn(path, [diagnostic for _, diagnostic in found])
    for note in context.notes:
        out.note(note)
    context.notes = []


def _print(outcome: Outcome[Any], renderer: Renderer, options: dict[str, Any], out: Output) -> None:
    write = outcome.write
    if out.as_json:
        value = outcome.to_dict()
        out.json(value["result"] if isinstance(value, JsonList) else value)
    elif write and write.diff is not None:
        out.document(write.diff)
    elif write and write.document:
        out.document(write.document.text, write.document.encoding)
    elif text := renderer.text(outcome, out, **options):
        out.text(text)


def _pick(arguments: dict[str, Any], parameters: Sequence[Parameter]) -> dict[str, Any]:
    return {parameter.name: arguments[parameter.name] for parameter in parameters if parameter.name in arguments}
