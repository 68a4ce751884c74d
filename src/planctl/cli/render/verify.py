"""Checks, and how they ended."""

from textwrap import indent

from planctl.checks.running import CheckResult, Verified, how_it_failed
from planctl.cli.render import Outcome, Output, renders
from planctl.model.text import listing, plural
from planctl.operations import Reported
from planctl.operations.verify import CheckList


@renders("verify", exit_code=lambda result: int(isinstance(result, Verified) and not result.passed))
def verify(done: Outcome[Verified | CheckList | Reported], out: Output) -> str:
    result = done.result
    if isinstance(result, Reported):
        return result.message
    return _listed(result) if isinstance(result, CheckList) else _results(result, out)


def _listed(result: CheckList) -> str:
    rows = [(check.ref or "every task", check.command) for check in result.checks]
    column = 2 + max((len(name) for name, _ in rows), default=0)
    lines = [name.ljust(column) + command.replace("\n", "\n" + " " * column) for name, command in rows]
    return "\n".join([*(lines or ["No checks."]), *["The gate is on."] * result.is_trusted])


def _results(verified: Verified, out: Output) -> str:
    by_command: dict[str | None, list[CheckResult]] = {}
    for result in verified.results:
        by_command.setdefault(result.command, []).append(result)
    unchecked, lines = by_command.pop(None, []), []
    for command, (first, *others) in by_command.items():
        refs = listing(result.ref for result in (first, *others))
        how = how_it_failed(first) if first.is_failure else f"{first.seconds:.1f} s"
        lines.append(f"{first.outcome.upper() if first.is_failure else first.outcome:8} {refs}: {command} ({how})")
        if first.is_failure and first.output.strip() and not out.shows_running_output:
            lines.append(indent(first.output.rstrip(), "    "))
    if unchecked:
        lines.append(f"no check {listing(result.ref for result in unchecked)}")
    failed = sum(results[0].is_failure for results in by_command.values())
    summary = f"{failed} of {plural(len(by_command), 'check')} failed" if failed else "Nothing was run"
    if by_command and not failed:
        summary = f"{plural(len(by_command), 'check')} passed"
    rest = f"; {plural(len(unchecked), 'task has', 'tasks have')} no check" if unchecked else ""
    return "\n".join([*lines, f"{summary}{rest if verified.results else ': no task is completed'}."])
