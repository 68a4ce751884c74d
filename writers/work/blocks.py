"""Setting Current Understanding blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence

from planctl.intent.positions import content_end, gap_start, line_after, line_end_before, line_start
from planctl.intent.splice import Splice, insertion
from planctl.model.errors import PlanError
from planctl.model.plan.section import own_end
from planctl.model.text import BLANK, LINE_END
from planctl.model.tree.node import Span, children
from planctl.model.tree.syntax import BlockNode
from planctl.model.work.work import (
    KNOWN_BLOCKS,
    Work,
    block_nodes,
    block_tag,
    find_block,
    tag_name,
    understanding_section,
)
from planctl.writers import style


def set_block(work: Work, tag: str, body: str) -> Splice:
    """Replace the body of the first block with that tag, or add the block after the others."""
    if not re.fullmatch(r"[^\W\d][\w.-]*", tag):
        raise PlanError("bad_text", f'"{tag}" is not a tag name: use letters, digits, _ and -, a letter first')
    lines = style.markdown_lines(body, "body")
    block = find_block(work, tag)
    _check_is_safe(work, tag, block)
    return _body_splice(work.text, block, lines) if block else _add_block(work, tag, lines)


def append_block(work: Work, block: BlockNode, more: str) -> list[Splice]:
    """Add lines after a body that has text. A tag that shared a line with the body gets its own."""
    _check_is_safe(work, block_tag(block), block)
    text, start, end = work.text, block.opening.end, block.closing.start
    old, newline = text[start:end], style.newline_at(text, end)
    last = start + len(old.rstrip(BLANK))
    line_end = LINE_END.search(text, last, end)
    lines = ["", *style.markdown_lines(more, "text"), *[""] * (not line_end)]
    splices = [insertion(line_end.start() if line_end else end, newline.join(lines))]
    return splices if LINE_END.search(old) else [insertion(start, newline), *splices]


def _check_is_safe(work: Work, tag: str, block: BlockNode | None) -> None:
    """With a tag astray, or another block swallowed, we cannot tell where this block really ends."""
    holders = [work.root, *(section.node for section in work.sections)]
    for stray in (node for holder in holders for node in children(holder, "stray_tag")):
        if tag_name(stray.text).lower() == tag.lower():
            message = f"{stray.text} has no partner, so <{tag}> cannot be edited safely; mend the tags first"
            raise PlanError("unsafe_edit", message, line=stray.line)
    for run in children(block, "text") if block else ():
        for inner in re.findall(r"(?:^|[\r\n])<(\w+)>", run.text):
            if inner in KNOWN_BLOCKS and not find_block(work, inner):
                message = f"<{tag}> runs on over <{inner}>, which would be lost; close <{tag}> before it"
                raise PlanError("unsafe_edit", message, line=run.line)


def _body_splice(text: str, block: BlockNode, lines: Sequence[str]) -> Splice:
    start, end = block.opening.end, block.closing.start
    old, newline = text[start:end], style.newline_at(text, end)
    stands_alone = len(lines) > 1 or (bool(lines) and bool(re.match(r"\s*(?:[`~]{3}|<)", lines[0])))
    if not LINE_END.search(old) and not stands_alone:
        return Splice(Span(start, end), "".join(lines).strip())
    lead, tail = old[: len(old) - len(old.lstrip(BLANK))], old[len(old.rstrip(BLANK)) :]
    if lines and old.strip(BLANK) and LINE_END.search(lead) and LINE_END.search(tail):
        first = line_start(text, start + len(lead))
        return Splice(Span(first, line_end_before(text, gap_start(text, end))), newline.join(lines))
    indent = tail[line_start(tail, len(tail)) :] if LINE_END.search(tail) else ""
    return Splice(Span(start, end), newline.join(["", *lines, indent]))


def _add_block(work: Work, tag: str, lines: Sequence[str]) -> Splice:
    text, blocks, section = work.text, block_nodes(work), understanding_section(work)
    lines = [f"<{tag}>", *lines, f"</{tag}>"]
    if blocks:
        position = line_after(text, blocks[-1].end)
    elif section:
        position = content_end(text, own_end(section))
    else:
        starts = [s.node.start for s in work.sections if s.level > 1]
        position = min([*starts, *(entry.node.start for entry in work.entries[:1]), len(text)])
        lines = ["## Current Understanding", "", *lines]
    return style.insert_paragraph(text, position, lines)
