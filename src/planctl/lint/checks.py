"""The lint rule for a `Verify:` that looks like a command, and would not be run."""

import re
from collections.abc import Iterator

from planctl.model.document import Diagnostic
from planctl.model.plan.checks import CODE_SPAN, VERIFY_LABEL, check_in, verify_details
from planctl.model.plan.plan import Plan
from planctl.model.text import count_line_ends, with_lf

_RUNNER = (
    r"(?:\w+=\S+ )*(?:\./\S|(?:pytest|ruff|mypy|tox|tsc|vitest|jest|eslint|rspec|phpunit|ctest)(?![\w.-])"
    r"|(?:npm|npx|pnpm|yarn|bunx?|deno|node|python3?|uvx?|poetry|cargo|mvn|gradle|dotnet|docker|bash|sh|curl|grep|rg"
    r"|cd|planctl|flutter|php) \S|git (?:diff|status|grep|log)\b|go (?:test|vet|build|run)\b"
    r"|make(?:$|`| (?:-|test|check|lint|build))|test -\w )"
)
_LINE = rf"(?m)^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?{VERIFY_LABEL}(?=(?P<value>[^\n]*(?:\n[^\n]*)?))"
_SCRIPT = r"\S+\.(?:sh|bash|ps1|bat)|(?:bin|scripts?)/\S+|[^/\s]\S*/\.?bin/[\w-]+"
_FORM = "a check is a task's own detail, with one code span and nothing else: - Verify: `COMMAND`"


def unread_checks(plan: Plan) -> Iterator[Diagnostic]:
    if "verify" not in plan.text.lower():
        return
    for task in (*plan.tasks, *plan.criteria):
        for detail in verify_details(task):
            if detail.lines and not check_in(detail.text):
                line = task.line + count_line_ends(plan.text, task.node.start, detail.lines[0].start)
                yield from _unread(detail.text, line)
    for section in plan.sections:
        for node in section.node.children:
            if node.kind in ("text", "field"):  # it belongs to no task
                yield from _unread(with_lf(node.text), node.line)


def _unread(text: str, line: int) -> Iterator[Diagnostic]:
    for found in re.finditer(_LINE, text):
        value = re.sub(r"(?i)^(?:run:?\s+|[-*+] )", "", found["value"])
        span = re.match(rf"{CODE_SPAN}(?P<rest>.*)", value)
        if span and not span["rest"].strip(" .*_") and re.fullmatch(_SCRIPT, path := span["command"].strip()):
            why = f"{path} is a file's path; to run it, write `./{path}`"
        elif re.match(rf"(?:```\w*\s+|`+ ?)?{_RUNNER}", value) or (span and _is_bare_command(span)):
            why = _FORM
        else:
            continue
        yield Diagnostic("unread-check", f"this `Verify:` is not run: {why}", line + text.count("\n", 0, found.start()))


def _is_bare_command(span: re.Match[str]) -> bool:
    """With some other program, as far as its flags or a missing full stop show."""
    return bool(re.match(r"[a-z][\w-]* ", span["command"])) and (
        " -" in span["command"] or not span["rest"].strip(" .")
    )
