"""Finds the dependencies that a detail or a phase's field states. Prose is never guessed at."""

import re
from collections.abc import Iterator

from planctl.model.text import BLANK, count_line_ends, indent_of, split_lines, width
from planctl.model.tree.node import Node, child
from planctl.parsers.plan_rules import PlanRules
from planctl.parsers.tree import Leaf, terminal

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_NEWLINE = r"(?>\r\n?|\n)"
_NEXT_LABEL = r"\s\*\*[^*:]{1,80}+(?:\*\*:|:\*\*)|\s\|\s|\s[A-Z][a-z]+:\s|<!--|\[[A-Za-z][\w-]*:"
_VALUE_END = (
    rf"{_NEXT_LABEL}|(?:  |\\){_NEWLINE}|{_NEWLINE}[ \t]*+(?:{_NEWLINE}|{_BULLET}|[#<|]|_?[^\W\d][^\n:]{{0,30}}:\s)|\Z"
)
_NARROWEST_WRAP = 60
_LONGEST_VALUE = 4000


def stated_dependencies(run: Node, rules: PlanRules) -> Iterator[Node]:
    """Each label with its value, in a run of text."""
    text = run.text
    if run.kind == "task_text":
        yield from remarks(text, rules, run.start, run.line)
    for label in terminal(rules.stated_dependencies, "DEPENDS_LABEL").finditer(text):
        start = label.start()
        lead = re.split(r"[\r\n]", text[max(start - 200, 0) : start])[-1]
        # A formatter may have joined the label to the line before it. In a title, a plain word is a word.
        is_label = label[0].startswith(("**", "Depends", "Blocked")) and not (
            run.kind == "task_text" and not lead.strip()
        )
        starts_a_line = re.fullmatch(rf"[ \t\xa0]*+(?:{_BULLET}\s*)?", lead) and (
            run.kind != "task_text" or len(lead) < start
        )
        if not is_label and not starts_a_line:
            continue
        head = label[0].rstrip(BLANK)
        value, line = (
            _value(text[start + len(head) : start + _LONGEST_VALUE], lead),
            run.line + count_line_ends(text, 0, start),
        )
        first, *later = split_lines(value)
        # Under a short line, a capital starts a sentence of its own: no formatter would have broken the line there.
        ends_early = (
            later
            and later[0].strip()[:1].isupper()
            and len(f"{lead}{head}{first}{later[0].split()[0]}") < _NARROWEST_WRAP
        )
        for written in (value, first) if ends_early else (value,):
            stated = Leaf("STATED", head + written, run.start + start, line, rules.stated_dependencies)
            if child(stated, "references"):
                yield stated
                break


def remarks(text: str, rules: PlanRules, start: int = 0, line: int = 1) -> Iterator[Node]:
    """Each `(depends on T012)` outside inline code, in a dialect that writes so."""
    own = rules.own("depends_remark")
    for opening in terminal(own, "REMARK_OPEN").finditer(text) if rules.has("depends_remark") else ():
        at = opening.start()
        written = text[at : text.find(")", at, at + _LONGEST_VALUE) + 1]
        remark = Leaf("STATED", written, start + at, line + count_line_ends(text, 0, at), own)
        if text.count("`", 0, at) % 2 == 0 and child(remark, "references"):
            yield remark


def _value(rest: str, lead: str) -> str:
    """The rest of the paragraph, up to another label; or, if there is none, the list under the label."""
    depth = width(indent_of(lead)) + 2 * bool(lead.strip(BLANK))
    listed = re.match(
        rf"(?:[ \t]*+{_NEWLINE})?(?:[ \t]*+{_NEWLINE}?(?<=[\r\n])(?: {{{depth},}}|\t+)[-*+] [^\r\n]*+)+", rest
    )
    end = re.search(_VALUE_END, rest)
    return listed[0] if listed else rest[: end.start() if end else None].rstrip(BLANK)
