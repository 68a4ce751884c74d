"""Read citations of requirements, and their definitions, by the rules of `requirements.lark`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from string import digits
from typing import NamedTuple

from planctl.grammars import REQUIREMENTS
from planctl.model.dialect import RequirementRules
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import heading_text
from planctl.model.text import dedent, indent_of, number_key, seen, split_lines, trim_blank_lines, width, words
from planctl.model.tree.node import Node
from planctl.parsers.tree import Leaf, terminal

_UNREAD = ("fence", "unclosed_fence", "comment", "unclosed_comment", "front_matter")
_IDS = ("number", "story", "code", "digits", "own_number", "list_number")
_LONGEST = 2000  # of a citation
_MOST_IN_A_RANGE = 1000
_BULLET = r"^\s*(?:[-*+]\s+(?:\[.\]\s+)?|\|\s*)?"
_OWN_ID = (
    rf"{_BULLET}(?:([*_`]*)(?:[AC][AC][\s-]*|[A-Z][A-Z\d-]*-)?\d[\d.\\]*[a-z]?[):\u3001]?\1"
    r"(?:[:.]\s*|\s++(?!through)))?"
)
# A citation ends with its brackets, paragraph, item or cell, or where another label starts.
_CITATION_END = (
    r"\n[ \t]*+(?:\n|[-*+][ \t]|\d+[.)][ \t]|#(?!\d)|<|[*_]*[^\W\d][^\n:,]{0,30}:[\s*_])"
    r"|\s\|\s|\s[*_]{1,2}[^\W\d][^\n:*_]{0,30}[*_]*:"
    r"|(?<=[^\s_])_+(?=[\s.,]|$)|(?<=[^\s,])[ \t]*\n(?=\s*[^\W\d][a-z]+\s+[a-z])"
)


class Cited(NamedTuple):
    """One id, or a range. Both are empty for `All`."""

    first: str
    last: str


class Definition(NamedTuple):
    """`is_later` is for one that no task needs to cite yet. `is_whole` is for a group that has no numbered parts."""

    id: str
    text: str
    line: int
    is_later: bool = False
    is_whole: bool = False
    heading: str = ""  # its group's, with the text above the group's first definition


class _Line(NamedTuple):
    number: int
    text: str
    level: int = 0  # of a heading, whose `text` is its title
    is_unread: bool = False


def citations(text: str, rules: RequirementRules) -> Iterator[Cited]:
    """`text` has LF line ends and no code blocks. One in a code span is an example."""
    text = seen(text).replace("\\", "")
    for opening in _opening(rules.citation).finditer(text):
        if text.count("`", text.rfind("\n", 0, opening.start()) + 1, opening.start()) % 2 == 0:
            label = re.sub(r"\s+", " ", opening[0].lstrip())
            yield from _cited(label + _value(text[opening.end() : opening.end() + _LONGEST]), rules)


@lru_cache
def _opening(rule: str) -> re.Pattern[str]:
    return terminal((REQUIREMENTS, (rule,)), f"{rule.upper()}_OPENING")


def _value(rest: str) -> str:
    if re.match(r"[-*+][ \t]", rest):  # a list under the label
        items = re.match(r"(?:[ \t]*[-*+][ \t][^\n]*\n?)+", rest)
        return ", ".join(re.findall(r"(?m)^\s*[-*+]\s+[*_]*([^\n:]*)", items[0] if items else ""))
    depth, end = 0, re.search(_CITATION_END, rest)
    rest = rest[: end.start() if end else None]
    for bracket in re.finditer(r"[][()\uff08\uff09]", rest):
        depth += 1 if bracket[0] in "[(\uff08" else -1
        if depth < 0:
            rest = rest[: bracket.start()]
            break
    return words(re.sub(r"[][`]|\*\*", "", rest)).strip("*_ ")


@lru_cache(maxsize=4096)
def _cited(text: str, rules: RequirementRules) -> list[Cited]:
    found = []
    for part in _parts(text, rules.citation):
        if ids := [_id(leaf, rules) for leaf in part.leaves() if leaf.kind in _IDS]:
            found.append(_range(ids[0], ids[-1]))
        elif part.kind == "all":
            found.append(Cited("", ""))
    return found


def _parts(text: str, rule: str) -> Sequence[Node]:
    return Leaf("TEXT", text, 0, 1, (REQUIREMENTS, (rule,))).children


def _id(leaf: Node, rules: RequirementRules) -> str:
    if leaf.kind in ("code", "digits"):
        return leaf.text
    number = re.search(r"\d+(?:\.\d+)*[a-z]?", leaf.text)
    return rules.prefix + number_key(number[0] if number else "")


def _range(first: str, last: str) -> Cited:
    """The end may be short, as in `3.1-3` and `AUTH-01..05`."""
    stem = first.rstrip(digits)
    is_short = last.isdecimal() and stem and (not stem.endswith(".") or int(last) > int(first[len(stem) :] or 0))
    return Cited(first, stem + last if is_short else last)


def ids_in(cited: Cited) -> list[str] | None:
    """Each id of a range that counts up in its last number alone; None for any other range."""
    if cited.first == cited.last:
        return [cited.first]
    stem = cited.first.rstrip(digits)
    low, high = cited.first[len(stem) :], cited.last.removeprefix(stem)
    if not (cited.last.startswith(stem) and low and high.isdecimal() and 0 <= int(high) - int(low) < _MOST_IN_A_RANGE):
        return None
    return [f"{stem}{number:0{len(low)}}" for number in range(int(low), int(high) + 1)]


def definitions(document: Plan, rules: RequirementRules) -> list[Definition]:
    """In the file's order. Where an id is defined twice, as in a table that traces it, the first counts."""
    lines, found = _lines(document), dict[str, Definition]()
    for one in _grouped(lines, rules) if rules.group else _defined(lines, rules):
        found.setdefault(one.id, one)
    groups = {name.rpartition(".")[0] for name in found}
    return [one for one in found.values() if not (one.is_whole and one.id in groups)]


def _lines(document: Plan) -> list[_Line]:
    lines = [_Line(number, text) for number, text in enumerate(split_lines(seen(document.text)), 1)]
    for leaf in _unread_blocks(document.root):
        for at in range(leaf.line - 1, leaf.line - 1 + len(split_lines(leaf.text.rstrip()))):
            lines[at] = lines[at]._replace(is_unread=True)
    for section in document.sections:
        for at in range(section.line, section.line - 1 + len(split_lines(section.node.heading.text.rstrip()))):
            lines[at] = lines[at]._replace(text="")  # an underline
        lines[section.line - 1] = _Line(section.line, words(seen(heading_text(section).text)), section.level)
    return lines


def _unread_blocks(node: Node) -> Iterator[Node]:
    for part in node.children:
        if part.kind in _UNREAD:
            yield part
        elif not isinstance(part, Leaf):
            yield from _unread_blocks(part)


def _read(line: _Line, rule: str) -> Sequence[Node]:
    if line.is_unread or not line.text:
        return ()
    return _parts(re.sub(_BULLET, "", line.text[:_LONGEST].replace("\\", "")), rule)


def _is_label(line: _Line) -> bool:
    """A heading, or a line in bold that stands for one."""
    return bool(line.level) or line.text.startswith(("**", "__"))


def _under(level: int, lines: Sequence[_Line]) -> list[_Line]:
    """Those before the next heading of that level or above."""
    return list(takewhile(lambda line: not 0 < line.level <= level, lines))


def _grouped(lines: Sequence[_Line], rules: RequirementRules) -> Iterator[Definition]:
    heads = {at: parts for at, line in enumerate(lines) if _is_label(line) and (parts := _read(line, rules.group))}
    if any(lines[at].level for at in heads):
        heads = {at: parts for at, parts in heads.items() if lines[at].level}
    for at, following in pairwise([*heads, len(lines)]):
        head = lines[at]
        body = _under(head.level or 3, lines[at + 1 : following])
        number = next((_id(part, rules) for part in heads[at] if part.kind == "own_number"), "")
        label = next((i for i, line in enumerate(body) if _read(line, "criteria_heading")), -1) if number else -1
        found = list(_defined(body[label + 1 :], rules, number))
        if number:
            above = body[:label] if found and label >= 0 else [x for x in body if not found or x.number < found[0].line]
            heading = _text([head._replace(level=0), *above])
            found = [one._replace(heading=heading) for one in found]
            found = found or [Definition(number, heading, head.number, is_whole=True)]
        yield from found


def _defined(lines: Sequence[_Line], rules: RequirementRules, group: str = "") -> Iterator[Definition]:
    starts = {at: parts for at, line in enumerate(lines) if (parts := _read(line, rules.definition))}
    if starts and (rules.group or rules.prefix):
        starts = {at: starts[at] for at in _outermost(lines, starts)}
    last, later = 0, _later_lines(lines, rules)
    for at, following in pairwise([*starts, len(lines)]):
        leaves = [leaf for part in starts[at] for leaf in part.leaves()]
        ids = [_id(leaf, rules) for leaf in leaves if leaf.kind in _IDS]
        if ids[0].isdecimal() and any(leaf.kind == "list_number" for leaf in leaves):
            last = max(int(ids[0]), last + 1) if last else int(ids[0])  # a formatter may number every item 1
            ids = [str(last)]
        text = _own_text(lines[at], lines[at + 1 : following])
        for name in ids_in(_range(ids[0], ids[-1])) or ids:
            whole = name if not group or name.startswith(f"{group}.") else f"{group}.{name}"
            yield Definition(whole, text, lines[at].number, lines[at].number in later)


def _later_lines(lines: Sequence[_Line], rules: RequirementRules) -> set[int]:
    heads = (at for at, line in enumerate(lines) if rules.later_headings and line.level > 1)
    later = (at for at in heads if re.search(rules.later_headings, lines[at].text))
    return {line.number for at in later for line in _under(lines[at].level, lines[at + 1 :])}


def _outermost(lines: Sequence[_Line], starts: Mapping[int, Sequence[Node]]) -> list[int]:
    """A list under `### AC1`, or under another item, is part of its text. `### 1. Login` is one only with no list."""
    named = [at for at, parts in starts.items() if all(part.kind != "list_number" for part in parts)]
    if headings := [at for at in named if lines[at].level]:
        return headings
    kept = named or [at for at in starts if not lines[at].level] or list(starts)
    least = min(width(indent_of(lines[at].text)) for at in kept)
    return [at for at in kept if width(indent_of(lines[at].text)) < least + 2]


def _own_text(first: _Line, rest: Sequence[_Line]) -> str:
    """A heading has all that is under it, and an item its later lines. An item's number or code is left out."""
    if first.level:
        return _text([first._replace(level=0), *_under(first.level, rest)])
    kept, depth = [], width(indent_of(first.text))
    for before, line in pairwise([first, *rest]):
        is_outside = line.text.strip() and width(indent_of(line.text)) <= depth
        starts_anew = not before.text.strip() or re.match(r"\s*(?:[-*+] |\||---|<)", line.text)
        if line.level or (is_outside and starts_anew and not _is_label(first)):
            break
        kept.append(line._replace(text=dedent(line.text, depth)))
    return _text([first._replace(text=re.sub(_OWN_ID, "", first.text)), *kept])


def _text(lines: Sequence[_Line]) -> str:
    text = "\n".join(f"**{line.text}**" if line.level else line.text for line in lines)
    return trim_blank_lines(re.sub(r"\n{3,}", "\n\n", text)).removesuffix("\n---").strip()
