"""Parsing from the cached tables gives the tree that Lark's own lexer and tree builder give."""

import re
from itertools import product

import lark
import pytest
from support import FIXTURES, ROOT

from planctl import grammars
from planctl.dialects import every_dialect
from planctl.parsers.tree import Leaf, _Parser

GRAMMARS = dict.fromkeys([*map(grammars.plan_grammar, every_dialect()), grammars.WORK, grammars.REQUIREMENTS])
ODD = [
    "[ x ]",
    "\\[\\-\\]",
    "[]",
    "**Task 1.1** two\nlines [a:b\nc] `d\ne` [f:g]",
    "\\[a:b\\] ``c`` \\",
    "**A**: b | **C:** d <!-- e -->\n**F**: g\\",
    "(depends on T012, T013)",
    "**Depends on**: Phase 2 and 3 (tables)",
    "<next_action a>",
    "第 2 阶段 [a:b]",
    "(AC: #1, 2-4 (mostly), all)",
    "[US1, US2-US3",
    "**Requirements**: AUTH-01..03, UTF-8",
    "**HUB-01** through **HUB-10**: Roles",
]


def pieces():
    """Each line of the fixtures, from each place where a rule may start to read it."""
    paths = [*FIXTURES.glob("dialects/*.md"), *FIXTURES.glob("plans/*.md"), *FIXTURES.glob("work/*.md")]
    lines = [line.strip() for path in paths for line in path.read_text().split("\n")]
    starts = (r"", r"^[-#]+\s*", r"^- \[.\]\s*")
    return sorted({*ODD, *(re.sub(start, "", line) for line in lines for start in starts)} - {""})


def from_lark(part):
    if isinstance(part, lark.Tree):
        return part.data, [from_lark(inner) for inner in part.children]
    return part.type, part.value, part.start_pos, part.line


def from_node(node):
    if isinstance(node, Leaf):
        return node.type, node.text, node.start, node.line
    return node.kind, [from_node(inner) for inner in node.children]


@pytest.mark.parametrize("grammar", GRAMMARS, ids=lambda grammar: grammar.files[-1])
def test_each_rule_reads_as_it_does_in_lark(grammar):
    source = re.sub("//.*", "", "".join((ROOT / "grammars" / f"{name}.lark").read_text() for name in grammar.files))
    names = re.findall(r"(?m)^([a-z]\w*):", source)
    starts = {name for name in names if len(re.findall(rf"(?<!%extend )\b{name}\b", source)) == 1} - {"document"}
    starts, texts, read = tuple(sorted(starts)), pieces(), 0
    theirs, ours = grammars.build(grammar, starts), _Parser(grammar, starts)
    for start, text in product(starts, texts):
        try:
            expected = from_lark(theirs.parse(text, start=start))[1]
        except lark.UnexpectedInput:
            expected = None
        tree = ours.read(start, text, 0, 1)
        assert (tree and from_node(tree)[1]) == expected, (start, text)
        read += bool(expected)
    assert read > (20 if grammar is grammars.REQUIREMENTS else len(texts))
    # The tables keep none of these, so no grammar may use them.
    assert not theirs.ignore_tokens
    assert not any(rule.alias or rule.options.expand1 or rule.options.keep_all_tokens for rule in theirs.rules)
    assert not any(lexer.scanner and lexer.callback for lexer in theirs.parser.lexer.lexers.values())
