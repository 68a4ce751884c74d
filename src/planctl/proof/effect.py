"""What an edit is meant to do. It is declared from the caller's intent, and never from a writer's text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from planctl.intent.positions import around
from planctl.model.tree.node import Node, Span

MARKDOWN = ("markdown",)
SPAN = ("span",)


class Expected(NamedTuple):
    """A node of one of `kinds` that starts `within` a span of the old text, and reads as `values` say.

    A value may be a test to pass. Nodes of one kind that are expected in one span must come in that order.
    Two kinds are no nodes, and have only the value `source`: MARKDOWN is one inserted text, which may bring facts
    of the kinds in `allows`, and SPAN is all that the span has become.
    """

    kinds: tuple[str, ...]
    within: Span
    values: Mapping[str, object]
    hint: str = ""
    allows: tuple[str, ...] = ()
    is_optional: bool = False
    is_verbatim: bool = False  # a copy, with its own line ends


class Effect(NamedTuple):
    """Only `rewrites` may change, and `removes` must go. The facts in `drops` give way to those expected."""

    rewrites: tuple[Span, ...] = ()
    removes: tuple[Span, ...] = ()
    drops: tuple[tuple[int, str], ...] = ()
    expects: tuple[Expected, ...] = ()


def together(effects: Iterable[Effect]) -> Effect:
    parts = list(effects)
    return Effect(
        tuple(span for part in parts for span in part.rewrites),
        tuple(span for part in parts for span in part.removes),
        tuple(drop for part in parts for drop in part.drops),
        tuple(expected for part in parts for expected in part.expects),
    )


def adding(*expected: Expected) -> Effect:
    return Effect(expects=expected)


def rewriting(node: Node, spans: Sequence[Span], values: Mapping[str, object], hint: str = "") -> Effect:
    """The node stays where it is, and changes within `spans`."""
    expected = Expected((node.kind,), Span(node.start, node.start), values, hint)
    return Effect(tuple(spans), (), ((node.start, node.kind),), (expected,))


def becoming(span: Span, text: str | Callable[[str], object]) -> Effect:
    """The span comes to hold that text, or text that passes that test."""
    return Effect((span,), expects=(Expected(SPAN, span, {"source": text}),))


def removing(text: str, spans: Sequence[Span]) -> Effect:
    """These lines go. So may the blank lines and rules beside them."""
    return Effect(tuple(around(text, *span) for span in spans), tuple(spans))


def words_in(*texts: str | None) -> Counter[str]:
    """The runs of letters. Where a writer is free to choose punctuation, these are what it may not add or drop."""
    return Counter(re.findall(r"[^\W\d_]+", " ".join(filter(None, texts)).casefold()))
