"""The whole command line: the top-level help, a wrong command name, and completions."""

from typing import Any

from planctl import __version__
from planctl.cli.commands import command_for
from planctl.cli.output import Output
from planctl.cli.parser import Command, Parser, configure
from planctl.cli.services import SERVICES
from planctl.model.errors import PlanError
from planctl.model.text import closest
from planctl.operations.parameters import About, Parameter
from planctl.operations.registry import GROUPS, REGISTRY, command_names, module_of

_FIRST_STEPS = {
    "plans": "The plans in this repository",
    "status": "Where the plan stands",
    "next": "The task to do now",
    "done TASK": "Tick it, and log that",
    "add TITLE": "Add a task",
    "diff": "What was done to the plans since the last commit",
}
_EPILOG = """`planctl COMMAND --help` gives every flag, and an example.
exit codes: 0 done; 1 the answer is no; 2 bad input; 3 lock timeout or changed file"""


def _completions(arguments: dict[str, Any], out: Output) -> int:
    import shtab

    script = shtab.complete(whole_parser(), arguments["shell"])
    if out.as_json:
        out.json({"script": script})
    else:
        out.text(script)
    return 0


_SHELL = Parameter("shell", str, About("bash or zsh", "SHELL"), None, True, True, False, ("bash", "zsh"))
_COMPLETIONS = Command(
    "completions", "Print a shell completion script.", "zsh > ~/.zfunc/_planctl", "agents", (_SHELL,), _completions
)
# The commands that are not operations.
BUILT_IN = {command.name: command for command in (*SERVICES, _COMPLETIONS)}


def every_command() -> dict[str, Command]:
    """By group, then by first word."""
    names = sorted(command_names(), key=lambda name: (list(GROUPS).index(REGISTRY[name].group or ""), name.split()[0]))
    return {name: command_for(name) for name in names} | BUILT_IN


def _by_first_word() -> dict[str, list[Command]]:
    by_word: dict[str, list[Command]] = {}
    for name, command in every_command().items():
        by_word.setdefault(name.split()[0], []).append(command)
    return by_word


def _summary(word: str, commands: list[Command]) -> str:
    """That of the command itself, or else of the module that declares the commands under it."""
    if commands[0].name == word:
        return commands[0].summary
    return "Answer a hook of an agent's host." if word == "hook" else module_of(commands[0].name).__doc__ or ""


def _overview() -> str:
    lines = ["Read and safely edit Markdown plans.", "", "Start here:"]
    lines += [f"  planctl {line:<12}{purpose}" for line, purpose in _FIRST_STEPS.items()]
    by_word = _by_first_word()
    for group, heading in GROUPS.items():
        lines += ["", f"{heading}:"]
        summaries = {word: _summary(word, found) for word, found in by_word.items() if found[0].group == group}
        lines += [f"  {word:<12} {summary.partition('. ')[0].rstrip('.')}" for word, summary in summaries.items()]
    return "\n".join(["usage: planctl COMMAND [ARGUMENTS] | --help | --version", "", *lines, "", _EPILOG, ""])


def whole_parser() -> Parser:
    parser = Parser(prog="planctl")
    vars(parser)["format_help"] = _overview
    parser.add_argument("--version", action="version", version=f"planctl {__version__}")
    top = parser.add_subparsers(metavar="COMMAND", required=True)
    for word, commands in _by_first_word().items():
        summary, members = _summary(word, commands), [command for command in commands if command.name != word]
        group = top.add_parser(
            word, help=summary, description=summary, epilog=f"example:\n  {commands[0].example_line}"
        )
        if members != commands:
            configure(group, commands[0])
        inner: Any = members and group.add_subparsers(metavar="COMMAND", required=members == commands)
        for command in members:
            configure(inner.add_parser(command.name.split()[1], help=command.summary), command)
    return parser


def explain(argv: list[str], words: list[str]) -> PlanError:
    """Print help or the version and exit, if that was asked; otherwise return what is wrong."""
    if {"-h", "--help", "--version"}.intersection(argv) or argv == ["help"]:
        whole_parser().parse_args(["--help"] if argv == ["help"] else argv)
    if not words:
        return PlanError("usage", "name a command, such as `planctl status`; `planctl --help` lists them")
    by_word = _by_first_word()
    if words[0] in by_word:
        choices = ", ".join(command.name.split()[1] for command in by_word[words[0]])
        return PlanError("usage", f"`planctl {words[0]}` needs one of these commands: {choices}")
    close = closest(words[0], [*every_command(), *by_word])
    hint = f"did you mean `{close[0]}`?" if close else "`planctl --help` lists them"
    return PlanError("usage", f'there is no command "{words[0]}"; {hint}')
