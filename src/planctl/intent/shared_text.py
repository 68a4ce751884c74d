"""The lines inside a part of a plan that the rest needs, and that stay when the part goes."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from planctl.intent.positions import gap_end, gap_start, line_after, line_start, merge_spans
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, tasks_under
from planctl.model.plan.section import Section
from planctl.model.text import BLANK, count_line_ends, name_key, words
from planctl.model.tree.node import Node, Span

_TAG = r"(?i)`[^`\r\n]*+`|<(/?)([a-z][\w-]*+)(?:\s[^<>]*+)?(?<!/)>"
# Generators mark their regions with comments, such as `<!-- plan:start -->` and `<!-- END plan -->`.
_REGION = r"(?i)<!--[^>]{0,80}?\b(?:(start|begin)|end)\b[^>]{0,80}?-->"
_DEFINITION = r"(?:^|(?<=[\r\n]))[ \t]*+\[([^\[\]\r\n]++)\]:[^\r\n]*+(?:(?:\r\n?|\n)[ \t]+[^\s\[*+-][^\r\n]*+)*+"
_PARAGRAPH = r"(?:[ \t]*+(?![-+*][ \t]|\d+[.)]\s|[#|]|```|~~~)\S[^\r\n]*+(?:\r\n?|\n|\Z)){1,4}\s*+"
_RULED = rf"(?:-{{3,}}|\*{{3,}}|_{{3,}})[ \t]*[\r\n]\s*+(?:{_PARAGRAPH}){{1,2}}"
_COLOPHON = r"(?i:generated|updated|created|written|reviewed|maintained|version|copyright|©|\d{4})"
_FOOTER = rf"(?:{_RULED}|([*_])(?=[^\r\n]*?{_COLOPHON})[^*_\s][^\r\n]*\1\s*+)\Z"
_LONGEST_FOOTER = 1000


class SharedText:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._text = plan.text
        runs = list(_prose(plan.root)) if "<" in plan.text or "]:" in plan.text else []
        self._tags = sorted(tags for pair in _pairs(runs) for tags in (pair, pair[::-1]))  # each with its partner
        self._definitions = [
            (name_key(found[1]), self._lines(run.start + found.start(), run.start + found.end()))
            for run in runs
            if "]:" in run.text
            for found in re.finditer(_DEFINITION, run.text)
        ]

    def footer_start(self) -> int:
        """Where a last rule with a remark under it starts, or an italic line on the file itself; or else the end."""
        return self._footer_start

    @cached_property
    def _footer_start(self) -> int:
        text, sections = self._text, self._plan.sections
        holder = sections[-1].node if sections else self._plan.root
        parts = [part for part in holder.children if part.kind not in ("gap", "heading")]
        if not parts or parts[-1].kind != "text":
            return len(text)
        start = max(gap_start(text, parts[-1].start) - 2, len(text) - _LONGEST_FOOTER, 0)
        for gap in re.compile(r"(?>\r\n?|\n)(?:[ \t]*+(?>\r\n?|\n))++").finditer(text, start):
            footer = re.compile(_FOOTER).match(text, gap.end())
            if footer and not (footer[1] and gap.end() == parts[0].start):  # italics that are all a section says
                return gap.end()
        return len(text)

    def end_of(self, node: Node) -> int:
        """Where a section's own text ends: before the footer, and before a tag that pairs with one outside it."""
        return next((span.start for span in self._outside(node) if span.end == node.end), node.end)

    def movable_end(self, node: Node, end: int) -> int:
        """`end`, or else where the lines that must stay start. Raises if more of the part follows those."""
        outside = self._outside(node)
        if outside and (outside[0].end < node.end or node.end < end):
            line = 1 + count_line_ends(self._text, 0, outside[0].start)
            message = "the tag here pairs with one outside the part to move; put both inside it, or both outside"
            raise PlanError("unsafe_edit", message, self._plan.path, line)
        return gap_start(self._text, outside[0].start) if outside else end

    def kept(self, node: Node) -> list[Span]:
        """The whole lines in `node` that stay, in order, when it goes."""
        return self.kept_in_each([node])[0]

    def kept_in_each(self, nodes: Sequence[Node]) -> list[list[Span]]:
        """The same for each of these, when they all go."""
        definitions, kept = self._definitions, []
        used = self._labels_used_outside([node.span for node in nodes]) if definitions else set()
        for node in nodes:
            first, last = (bisect_left(definitions, end, key=lambda found: found[1].start) for end in node.span)
            needed = [span for label, span in definitions[first:last] if label in used]
            kept.append(merge_spans([*self._outside(node), *needed]))
        return kept

    def _outside(self, node: Node) -> list[Span]:
        tasks = tasks_under(self._plan, node)
        last_task_end = tasks[-1].node.end if tasks else node.start
        spans = [Span(footer, node.end)] if node.start < (footer := self.footer_start()) < node.end else []
        first, last = (bisect_left(self._tags, end, key=lambda tags: tags[0].start) for end in node.span)
        for tag, partner in self._tags[first:last]:
            if not node.start <= partner.start < node.end:
                lines = self._lines(*tag)
                summary = re.compile(r"\s*+<summary[\s>].*?</summary>", re.S).match(self._text, lines.end)
                # After the last task, what follows such a tag is not this part's at all.
                end = (
                    node.end
                    if lines.start >= last_task_end
                    else self._lines(*summary.span()).end
                    if summary
                    else lines.end
                )
                spans.append(Span(lines.start, end))
        return merge_spans(spans)

    def _labels_used_outside(self, going: Sequence[Span]) -> set[str]:
        cuts = [0, *(position for span in merge_spans(going) for position in span), len(self._text)]
        rest = "\n".join(self._text[start:end] for start, end in list(pairwise(cuts))[::2])
        return {name_key(label) for label in re.findall(r"\[([^\[\]]++)\](?![:(])", rest)}

    def _lines(self, start: int, end: int) -> Span:
        return Span(line_start(self._text, start), line_after(self._text, end))


def _prose(holder: Node) -> Iterator[Node]:
    for part in holder.children:
        if part.kind in ("text", "comment"):
            yield part
        elif part.kind in ("section", "task", "criterion", "summary", "log_entry"):
            yield from _prose(part)


def _pairs(runs: Sequence[Node]) -> Iterator[tuple[Span, Span]]:
    """Each opening tag with its closing one, where they are in different runs of text."""
    unclosed: dict[str, list[tuple[Span, Node]]] = {}
    for run in runs:
        for found in re.finditer(_TAG if run.kind == "text" else _REGION, run.text) if "<" in run.text else ():
            name, opens = (found[2], not found[1]) if run.kind == "text" else ("!", bool(found[1]))
            span = Span(run.start + found.start(), run.start + found.end())
            if name and opens:
                is_block = name.lower() in ("details", "div", "section", "table", "blockquote", "center")
                if not is_block and not run.text[line_start(run.text, found.start()) : found.end()].lstrip().startswith(
                    "<"
                ):
                    continue  # in a sentence, `<name>` is more often a placeholder
                unclosed.setdefault(name.lower(), []).append((span, run))
            elif name and unclosed.get(name.lower()):
                opening, its_run = unclosed[name.lower()].pop()
                yield from [(opening, span)] * (its_run is not run)


def left_behind(plan: Plan, sections: Sequence[Section]) -> list[list[Span]]:
    """For each of these sections, the lines that stay when they all go, with the blank lines after them."""
    return [
        merge_spans(Span(start, gap_end(plan.text, end)) for start, end in kept)
        for kept in SharedText(plan).kept_in_each([section.node for section in sections])
    ]


def kept_under(plan: Plan, section: Section, lines: Sequence[str]) -> list[Span]:
    """The lines that stay when `lines` replace the section's body."""
    return [span for span in SharedText(plan).kept(section.node) if not _is_repeated(plan.text[slice(*span)], lines)]


def without(span: Span, kept: Sequence[Span]) -> list[Span]:
    """The pieces of `span` around those that are kept."""
    cuts = [span.start, *(position for piece in kept for position in piece), span.end]
    return [Span(start, end) for start, end in list(pairwise(cuts))[::2] if start < end]


def _is_repeated(kept: str, lines: Sequence[str]) -> bool:
    """Whether new text brings its own copy of this, as an edited copy of the old text does."""
    labels = [name_key(found[1]) for text in (kept, "\n".join(lines)) for found in re.finditer(_DEFINITION, text)]
    if re.match(_DEFINITION, kept):
        return min(Counter(labels)[name_key(found[1])] for found in re.finditer(_DEFINITION, kept)) > 1
    return words(" ".join(lines)).endswith(words(kept.strip(BLANK)))
