"""Runs Lark's parser on the grammars' tables, with nodes for its tokens and trees.

No Lark type goes further than this file.
"""

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from lark import UnexpectedInput
from lark.grammar import NonTerminal
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from planctl import grammars
from planctl.grammars import Grammar, Rule
from planctl.model.text import BLANK, UNSEEN, count_line_ends
from planctl.model.tree.node import Node
from planctl.model.tree.syntax import NODE_TYPES

# A grammar, and the start rules to try on a token's text, in order.
Rules = tuple[Grammar, tuple[str, ...]]
_LEADING = BLANK + UNSEEN


class _Kinds(dict[str, str]):
    def __missing__(self, terminal: str) -> str:
        return self.setdefault(terminal, sys.intern(terminal.partition("__")[0].lower()))


_KINDS = _Kinds()


class Leaf(Node):
    """A token from the line lexer. With `rules`, a grammar splits it further when its children are read."""

    __slots__ = ("_rules", "_text", "type")

    def __init__(
        self, terminal: str, text: str, start: int, line: int, rules: Rules | None = None, end: int = 0
    ) -> None:
        """Given `end`, it shares that number with the next leaf, to save memory."""
        self.type = terminal  # the one attribute that Lark's parser reads from a token
        self._kind = _KINDS[terminal]
        self._text = text
        self._start = start
        self._end = end or start + len(text)
        self._line = line
        self._children = ()
        self._rules = rules

    @property
    def text(self) -> str:
        return self._text

    @property
    def children(self) -> tuple[Node, ...]:
        if rules := self._rules:
            self._children = _split(self, rules)
            self._rules = None
        return self._children

    def _peek(self) -> Node:
        rules = self._rules
        return (_tree_of(self, rules) or Node(self._kind, ())) if rules else self


class _Terminal:
    """Compiled when it is first tried: most never are, and compiling costs more than parsing a plan."""

    def __init__(self, name: str, source: str) -> None:
        self.name = name
        self.source = source
        self.match: Callable[[str, int], re.Match[str] | None] = self._first_match

    def _first_match(self, text: str, at: int) -> re.Match[str] | None:
        self.match = re.compile(self.source).match
        return self.match(text, at)


class _Reduction:
    """What Lark's parser reads from a rule, and what to make of its parts: a node, or a list for an inline rule."""

    __slots__ = ("build", "expansion", "origin")

    def __init__(self, rule: Rule) -> None:
        name, size, kept = rule
        self.origin = NonTerminal(name)
        self.expansion = range(size)
        make = None if name.startswith("_") else partial(NODE_TYPES.get(name, Node), _KINDS[name])
        self.build: Callable[[list[Any]], Any] = (make or list) if kept is None else partial(_gathered, make, kept)
        if not make and kept == ((0, True), (1, False)):
            self.build = _repeated


def _repeated(values: list[Any]) -> Any:
    """One more of `thing+`, the commonest rule of all."""
    things, thing = values
    things.append(thing)
    return things


def _gathered(make: Callable[[list[Node]], Node] | None, kept: Iterable[tuple[int, bool]], values: list[Any]) -> Any:
    parts: list[Node] = []
    for at, is_inline in kept:
        if not is_inline:
            parts.append(values[at])
        elif parts:
            parts += values[at]
        else:  # a repetition grows in place
            parts = values[at]
    return make(parts) if make else parts


class _Parser:
    def __init__(self, grammar: Grammar, starts: tuple[str, ...]) -> None:
        patterns, rules, actions, expected, first_states, last_states = grammars.load(grammar, starts)
        self.terminals = {name: _Terminal(name, source) for name, source in patterns.items()}
        self._expected = {state: [self.terminals[name] for name in names] for state, names in expected.items()}
        reductions = [_Reduction(rule) for rule in rules]
        steps = [*((Shift, state) for state in range(len(actions))), *((Reduce, rule) for rule in reversed(reductions))]
        states = {state: {symbol: steps[to] for symbol, to in row.items()} for state, row in actions.items()}
        table = IntParseTable(states, first_states, last_states)
        builders: Any = {rule: rule.build for rule in reductions}
        self._settings = {start: ParseConf(table, builders, start) for start in starts}

    def begin(self, start: str) -> Any:
        no_lexer: Any = None
        return ParserState(self._settings[start], no_lexer)

    def read(self, start: str, text: str, offset: int, line: int) -> Node | None:
        """The text's tree, if it follows the rule. As in Lark's own lexer, the state says what may come next."""
        parser, expected = self.begin(start), self._expected
        feed, states, at, end = parser.feed_token, parser.state_stack, 0, len(text)
        try:
            while at < end:
                for terminal in expected[states[-1]]:
                    if found := terminal.match(text, at):
                        break
                else:
                    return None
                feed(Leaf(terminal.name, token := found[0], offset + at, line))
                at += len(token)
                if "\n" in token:
                    line += token.count("\n")
            root: Node = feed(_END_OF_TEXT, True)
        except UnexpectedInput:
            return None
        return root


_parser = cache(_Parser)


def parse_document(grammar: Grammar, tokens: Iterable[Leaf]) -> Node:
    feed = _parser(grammar, ("document",)).begin("document").feed_token
    for token in tokens:
        feed(token)
    root: Node = feed(_END_OF_TEXT, True)
    return root


def terminal(rules: Rules, name: str) -> re.Pattern[str]:
    """A grammar's own pattern for a terminal, so that the lexer does not spell it a second time."""
    return re.compile(_parser(*rules).terminals[name].source)


_END_OF_TEXT = Leaf("$END", "", 0, 0)


def _split(leaf: Leaf, rules: Rules) -> tuple[Node, ...]:
    """The leaf's parts, and the space around them."""
    parts = list(tree.children) if (tree := _tree_of(leaf, rules)) else []
    if parts and (lead := leaf.text[: parts[0].start - leaf.start]):
        parts.insert(0, Leaf("SPACE", lead, leaf.start, leaf.line))
    if parts and (tail := leaf.text[parts[-1].end - leaf.start :]):
        line = leaf.line + count_line_ends(leaf.text, 0, len(leaf.text) - len(tail))
        parts.append(Leaf("SPACE", tail, parts[-1].end, line))
    return tuple(parts)


def _tree_of(leaf: Leaf, rules: Rules) -> Node | None:
    """By the first rule that reads the leaf's text."""
    text = leaf._text.lstrip(_LEADING)
    for start in rules[1] if text else ():
        if tree := _parser(*rules).read(start, text.rstrip(BLANK), leaf._end - len(text), leaf._line):
            return tree
    return None
