"""Finds the command, runs it, and turns any failure into one message and an exit code."""

import errno
from itertools import pairwise, takewhile

from planctl.cli.commands import command_for
from planctl.cli.output import CannotPrint, Output
from planctl.cli.parser import Command, parse_arguments, spelled
from planctl.model.text import listing
from planctl.operations.registry import command_names
from planctl.operations.running import as_plan_error

_ANSWER_IS_NO = (
    "clash",
    "dirty",
    "doubtful",
    "exists",
    "has_dependents",
    "held",
    "no_tasks",
    "not_complete",
    "nothing_ready",
    "nothing_to_archive",
    "nothing_to_restore",
    "nothing_to_undo",
    "other_branch",
    "plan_complete",
    "running",
    "untrusted",
    "unverified",
)
EXIT_CODES = {**dict.fromkeys(_ANSWER_IS_NO, 1), "lock_timeout": 3, "changed": 3}
_PIPE_CLOSED = 141


def run(argv: list[str]) -> int:
    # A guess, for errors in the arguments themselves. What follows `--` is text.
    out = Output(as_json="--json" in takewhile("--".__ne__, argv))
    try:
        code = _run(argv, out)
    except CannotPrint as error:
        code = _PIPE_CLOSED if error.errno == errno.EPIPE else 2
        if out.saved or code != _PIPE_CLOSED:
            outcome = f"; the change to {listing(dict.fromkeys(out.saved))} was saved" if out.saved else ""
            out.note(f"planctl: error: cannot print the result: {error.strerror}{outcome}")
    # To Claude Code, a hook's 2 means "block".
    return 1 if code == 2 and _is_hook(argv) else code


def _is_hook(argv: list[str]) -> bool:
    """Whether the first word that names a command is `hook`, whatever is wrong with the rest."""
    words = (word for before, word in pairwise(["", *argv]) if before not in ("-f", "--file"))
    first_words = {"hook", *(name.split()[0] for name in command_names())}
    return next(filter(first_words.__contains__, words), "") == "hook"


def _run(argv: list[str], out: Output) -> int:
    command = None
    try:
        command, rest = _find(argv)
        out.as_json = out.as_json or command.is_json
        arguments = parse_arguments(command, rest)
        out.as_json = arguments["json"] or command.is_json
        return command.run(arguments, out)
    except SystemExit as stop:  # argparse, after --help or --version
        out.flush()
        return int(stop.code or 0)
    except CannotPrint:
        raise
    except Exception as error:
        failure = as_plan_error(error)
    failure.message = spelled(failure.message, command.parameters if command else ())
    out.fail(failure)
    return EXIT_CODES.get(failure.code, 2)


def _find(argv: list[str]) -> tuple[Command, list[str]]:
    """The command, and its arguments. `-f FILE` and `--json` may also stand before its name."""
    words: list[int] = []
    for at, word in enumerate(argv):
        if not word.startswith("-") and argv[at - 1 : at] not in (["-f"], ["--file"]):
            words.append(at)
        elif word not in ("-f", "--file", "--json") and argv[at - 1 : at] not in (["-f"], ["--file"]):
            break
    readings = {
        " ".join(argv[at] for at in used): [word for at, word in enumerate(argv) if at not in used]
        for used in (words[:2], words[:1])
    }
    for name in filter(command_names().__contains__, readings):
        return command_for(name), readings[name]
    from planctl.cli.overview import BUILT_IN, explain  # the commands that are no operations, and the help

    for name in filter(BUILT_IN.__contains__, readings):
        return BUILT_IN[name], readings[name]
    raise explain(argv, [argv[at] for at in words[:2]])
