"""A diff as text, as Markdown for a pull request, or as annotations for GitHub; and a history as text."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from planctl.changes.change import Diff
from planctl.changes.fixes import advice_for, fix_for
from planctl.changes.history import HistoryEntry
from planctl.changes.summary import Group, Item, Words, groups_of, totals
from planctl.changes.tracked import SHORT_ID
from planctl.cli.output import Output
from planctl.cli.render import renders
from planctl.model.document import Diagnostic
from planctl.model.text import words
from planctl.operations.diff import Compared
from planctl.operations.parameters import About
from planctl.operations.results import Listed
from planctl.operations.running import Outcome

Format = Annotated[
    Literal["text", "markdown", "github"],
    About("text, markdown for a pull request, or github for annotations", "FORMAT"),
]
_Line = list[tuple[str, str]]  # each piece with its style; the first is the indentation

# Concerns are never cut short, and nothing is in a pipe.
_MOST_ON_A_TERMINAL = 8
_MOST_IN_MARKDOWN = 50
_STYLES = {"removed": "red strike", "added": "green underline", "": ""}
_BRACKETS = {_STYLES["removed"]: "[-{}-]", _STYLES["added"]: "{{+{}+}}"}


@renders("diff", exit_code=lambda found: int(not found.passes))
def diff(done: Outcome[Compared], out: Output, *, format: Format = "text") -> str | None:
    found = done.result.diff
    if format == "github":
        return "\n".join(_annotations(found))
    if format == "markdown":
        return "\n".join(_markdown(found))
    lines: list[_Line] = []
    for group in groups_of(found.changes):
        lines += _group_lines(group, "", out.is_terminal, group.path)
        for advice in advice_for(group.unexplained, found) if group.unexplained else ():
            lines.append(
                [("  ", ""), (f"{advice.words}{': ' * bool(advice.command)}", "dim"), (advice.command, "cyan")]
            )
        lines.append([("", "")])
    return _show([*lines, [("", ""), (totals(found.changes), "bold")]], out)


@renders("history")
def history(done: Outcome[Listed[HistoryEntry]], out: Output) -> str | None:
    entries, lines = done.result.items, list[_Line]()
    has_several = len({change.path for entry in entries for change in entry.changes}) > 1
    for entry in entries:
        head = [("Not committed", "bold yellow")]
        if entry.commit and entry.time:
            when = f"{entry.time[:10]} {entry.time[11:16]}"
            head = [
                (entry.commit[:SHORT_ID], "yellow"),
                (f" {when} {entry.author}  ", "dim"),
                (f"{entry.subject}", "bold"),
            ]
        lines += [*[[("", "")]] * bool(lines), [("", ""), *head]]
        for group in groups_of(entry.changes):
            lines += _group_lines(group, "  ", out.is_terminal, group.path if has_several else None)
    return _show(lines, out) if lines else "No commit changed a task."


# ---- Text


def _group_lines(group: Group, indent: str, is_brief: bool, path: str | None) -> Iterator[_Line]:
    is_counted = group.items[0].change.is_counted
    style = "bold red" if is_counted else "bold yellow" if group.is_concern else "bold"
    yield [(indent, ""), (group.heading, style), (f" ({len(group.items)})" + (f"  {path}" if path else ""), "dim")]
    shown, more = _cut_short(group, _MOST_ON_A_TERMINAL if is_brief else None)
    width = max(len(item.change.ref or "") for item in shown)
    for item in shown:
        for at, line in enumerate(item.lines):
            label = ("" if at else item.change.ref or "").ljust(width)
            pieces = [piece for text, mark in line for piece in ((" ", ""), (text, _STYLES[mark]))]
            yield [(f"{indent}  {label} ", "bold"), *pieces[1:]]
    if more:
        yield [(f"{indent}  ", ""), (more, "dim")]


def _cut_short(group: Group, most: int | None) -> tuple[Sequence[Item], str]:
    if most is None or group.is_concern or len(group.items) <= most + 1:
        return group.items, ""
    return group.items[:most], f"and {len(group.items) - most} more"


def _show(lines: Sequence[_Line], out: Output) -> str | None:
    if not out.is_terminal:
        return "\n".join("".join(_bracketed(*piece) for piece in line).rstrip() for line in lines)
    from rich.text import Text  # heavy, and only for a terminal

    from planctl.cli.screen import Screen

    screen = Screen()
    has_colour = bool(screen.color_system) and not screen.no_color
    for (lead, lead_style), *pieces in lines:
        body = Text().join(
            screen.text(text if has_colour else _bracketed(text, style), style) for text, style in pieces
        )
        # A command is left for the terminal to wrap, so that it can be copied.
        is_command = any(style == "cyan" for _, style in pieces)
        rows = [body] if is_command else body.wrap(screen, max(screen.width - len(lead), 20))
        for at, row in enumerate(rows):
            screen.print(screen.text(" " * len(lead) if at else lead, lead_style) + row, soft_wrap=True)
    return None


def _bracketed(text: str, style: str) -> str:
    """As `git diff --word-diff` marks words, where there is no colour."""
    return _BRACKETS.get(style, "{}").format(text.replace("\n", " "))


# ---- Markdown


def _markdown(found: Diff) -> Iterator[str]:
    yield f"### Plan changes\n\n{totals(found.changes)}"
    for group in groups_of(found.changes):
        yield f"\n#### {group.heading} ({len(group.items)})\n"
        if group.path:
            yield f"In {_code(group.path)}:\n"
        shown, more = _cut_short(group, _MOST_IN_MARKDOWN)
        for change, (title, *others) in shown:
            yield f"- {_code(change.ref) + ' ' if change.ref else ''}{_marked(title)}"
            yield from (f"  - {_marked(line)}" for line in others)
        if more:
            yield f"- {more}"
        for advice in advice_for(group.unexplained, found) if group.unexplained else ():
            yield f"\n{_as_text(advice.words)}" + (f": {_code(advice.command)}" if advice.command else ".")


def _marked(line: Words) -> str:
    marks = {"removed": "~~", "added": "**", "": ""}
    text = " ".join(f"{marks[mark]}{_as_text(text)}{marks[mark]}" for text, mark in line if text.strip())
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", text)  # it would start a list of its own


def _as_text(text: str) -> str:
    text = words(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~#$]", r"\\\g<0>", text)


def _code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks}{' ' * (len(ticks) > 1)}{words(text)}{' ' * (len(ticks) > 1)}{ticks}"


# ---- Annotations


def _annotations(found: Diff) -> Iterator[str]:
    from planctl.cli.render.lint import as_annotation  # it brings the linter with it

    for group in (group for group in groups_of(found.changes) if group.is_concern):
        for change, lines in group.items:
            said = [" ".join(_bracketed(text, _STYLES[mark]) for text, mark in line) for line in lines]
            said[0] = f"{change.ref} {said[0]}" if change.ref else said[0]
            message = "\n".join([group.heading, *said, *([] if change.reason else [fix_for(change, found)])])
            severity = "error" if change.is_counted else "notice" if change.reason else "warning"
            name = str(found.root / change.path) if change.path else "<stdin>"
            yield as_annotation(name, Diagnostic(group.topic, message, change.line, 1, severity))
