"""Lint rules for WORK.md: whether a reader with no context could resume from it."""

import re
from collections.abc import Iterator, Sequence

from planctl.model.document import Diagnostic
from planctl.model.text import split_lines, words
from planctl.model.tree.node import children
from planctl.model.tree.syntax import BlockNode
from planctl.model.work.entry import Entry
from planctl.model.work.loop import Loop
from planctl.model.work.work import SPEC_BLOCKS, Work, block_body, block_nodes, block_tag, find_block, state_tag

_VAGUE = (
    r"(?>(?:[a-z]+-\d+|continue|resume|proceed|finish|complete|keep (?:going|working)|carry on|work(?:ing)?|do|pick up"
    r"|on|with|the|this|that|it|current|next|same|remaining|tasks?|steps?|things?|implementation|implementing"
    r"|where|we|i|left off|as planned|as before|tomorrow|later|tbd|todo|\d+)\b\W*)+"
)
_LOST_CONTEXT = (
    r"(?i)\b(?:as (?:we |previously )?(?:discussed|agreed|mentioned)(?! in \S*[\d.]\w)|like we (?:said|discussed)"
    r"|(?:as per|per our|per the) (?:discussion|conversation|chat)|per (?:discussion|original vision))\b"
)
EXAMPLE_LINE = r"\s*(?:- )?(?:Example:|\[?EXAMPLE-)|\s*\{\{[^{}]*\}\}\s*$"


def check_handoff(work: Work) -> list[Diagnostic]:
    found = [*_missing(work), *duplicate_ids(work)]
    for block in block_nodes(work):
        found += _check_block(block)
    return sorted(found, key=lambda diagnostic: diagnostic.line)


def duplicate_ids(work: Work) -> list[Diagnostic]:
    return [*_repeats(work.entries, "duplicate-log-id"), *_repeats(work.loops, "duplicate-loop-id")]


def _repeats(records: Sequence[Entry | Loop], code: str) -> Iterator[Diagnostic]:
    first_lines: dict[str, int] = {}
    for record in records:
        if (first := first_lines.setdefault(record.id, record.line)) != record.line:
            yield Diagnostic(code, f"{record.id} is already used on line {first}", record.line)


def _missing(work: Work) -> Iterator[Diagnostic]:
    for tag in (state_tag(work), *SPEC_BLOCKS[1:]):
        block = find_block(work, tag)
        if block is None:
            yield Diagnostic("missing-block", f"there is no <{tag}> block", 1)
        elif not block_body(block):
            hint = '; write "None currently" if there are none' if tag == "blockers" else ""
            yield Diagnostic("empty-block", f"<{tag}> is empty{hint}", block.line)


def _check_block(block: BlockNode) -> Iterator[Diagnostic]:
    tag, body = block_tag(block), words(block_body(block))
    if tag == "next_action" and len(body) < 200 and re.fullmatch(_VAGUE, body.lower().lstrip("-* ")):
        message = f'the next action "{body}" is vague; name the first concrete step'
        yield Diagnostic("vague-next-action", message, block.line)
    lines = [pair for run in children(block, "text") for pair in enumerate(split_lines(run.text), run.line)]
    for number, line in lines:
        if phrase := re.search(_LOST_CONTEXT, re.sub(r'`[^`]*`|"[^"]*"', "", line)):
            message = f'"{phrase[0]}" points at context that the next reader will not have; state the fact'
            yield Diagnostic("lost-context", message, number)
    written = [(number, line) for number, line in lines if line.strip()]
    examples = [number for number, line in written if re.match(EXAMPLE_LINE, line)]
    # One example after the user's own words is the user's own example.
    if len(examples) > 1 or (examples and examples[0] == written[0][0]):
        yield Diagnostic("template-example", f"<{tag}> still holds the template's example", examples[0])
