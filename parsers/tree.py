"""Runs Lark's parser on the grammars' tables, with nodes for its tokens and trees.

No Lark type goes further than this file.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import Any

from lark import UnexpectedInput
from lark.grammar import NonTerminal
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from planctl import grammars
from planctl.grammars import Grammar, Rule
from planctl.model.node import Node
from planctl.model.syntax import NODE_TYPES
from planctl.model.text import BLANK, UNSEEN, count_line_ends

# A grammar, and the start rules to try on a token's text, in order.
Rules = tuple[Grammar, tuple[str, ...]]
_LEADING = BLANK + UNSEEN


class Leaf(Node):
    """A token from the line lexer. With `rules`, a grammar splits it further when its children are read."""

    __slots__ = ("_rules", "_text", "type")

    def __init__(self, terminal: str, text: str, start: int, line: int, rules: Rules | None = None) -> None:
        self.type = terminal  # the one attribute that Lark's parser reads from a token
        self._kind = _kind_of(terminal)
        self._text = text
        self._start = start
        self._end = start + len(text)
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
        return Node(self._kind, _parts(self, rules)) if rules else self


class _Terminal:
    """Compiled when it is first tried: most never are, and compiling costs more than parsing a plan."""

    def __init__(self, name: str, source: str) -> None:
        self.name = name
        self._source = source

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)


class _Reduction:
    """What Lark's parser reads from a rule, and what to make of its parts: a node, or a list for an inline rule."""

    __slots__ = ("build", "expansion", "origin")

    def __init__(self, rule: Rule) -> None:
        name, size, kept = rule
        self.origin = NonTerminal(name)
        self.expansion = range(size)
        make = None if name.startswith("_") else partial(NODE_TYPES.get(name, Node), name)
        self.build: Callable[[list[Any]], Any] = (make or list) if kept is None else partial(_gathered, make, kept)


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
        patterns, rules, actions, self._expected, first_states, last_states = grammars.load(grammar, starts)
        self.terminals = {name: _Terminal(name, source) for name, source in patterns.items()}
        reductions = [_Reduction(rule) for rule in rules]
        steps = [*((Shift, state) for state in range(len(actions))), *((Reduce, rule) for rule in reversed(reductions))]
        states = {state: {symbol: steps[to] for symbol, to in row.items()} for state, row in actions.items()}
        table = IntParseTable(states, first_states, last_states)
        builders: Any = {rule: rule.build for rule in reductions}
        self._settings = {start: ParseConf(table, builders, start) for start in starts}

    def begin(self, start: str) -> Any:
        no_lexer: Any = None
        return ParserState(self._settings[start], no_lexer)

    def read(self, start: str, text: str, offset: int, line: int) -> tuple[Node, ...] | None:
        """The parts of the text, if it follows the rule. As in Lark's own lexer, the state says what may come next."""
        parser, terminals, expected = self.begin(start), self.terminals, self._expected
        feed, states, at = parser.feed_token, parser.state_stack, 0
        try:
            while at < len(text):
                for name in expected[states[-1]]:
                    if found := terminals[name].pattern.match(text, at):
                        break
                else:
                    return None
                feed(Leaf(name, token := found[0], offset + at, line))
                at += len(token)
                if "\n" in token:
                    line += token.count("\n")
            root: Node = feed(_END_OF_TEXT, True)
        except UnexpectedInput:
            return None
        return root.children


_parser = cache(_Parser)


def parse_document(grammar: Grammar, tokens: Iterable[Leaf]) -> Node:
    feed = _parser(grammar, ("document",)).begin("document").feed_token
    for token in tokens:
        feed(token)
    root: Node = feed(_END_OF_TEXT, True)
    return root


def terminal(rules: Rules, name: str) -> re.Pattern[str]:
    """A grammar's own pattern for a terminal, so that the lexer does not spell it a second time."""
    return _parser(*rules).terminals[name].pattern


@cache
def _kind_of(name: str) -> str:
    return name.partition("__")[0].lower()


_END_OF_TEXT = Leaf("$END", "", 0, 0)


def _split(leaf: Leaf, rules: Rules) -> tuple[Node, ...]:
    """The leaf's parts, and the space around them."""
    parts = list(_parts(leaf, rules))
    if parts and (lead := leaf.text[: parts[0].start - leaf.start]):
        parts.insert(0, Leaf("SPACE", lead, leaf.start, leaf.line))
    if parts and (tail := leaf.text[parts[-1].end - leaf.start :]):
        line = leaf.line + count_line_ends(leaf.text, 0, len(leaf.text) - len(tail))
        parts.append(Leaf("SPACE", tail, parts[-1].end, line))
    return tuple(parts)


def _parts(leaf: Leaf, rules: Rules) -> tuple[Node, ...]:
    """By the first rule that reads the leaf's text; none if no rule does."""
    text = leaf._text.lstrip(_LEADING)
    for start in rules[1] if text else ():
        parts = _parser(*rules).read(start, text.rstrip(BLANK), leaf._end - len(text), leaf._line)
        if parts is not None:
            return parts
    return ()
