"""What an edit is meant to do. It is declared from the caller's intent, and never from a writer's text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planctl.intent.positions import around
from planctl.model.tree.node import Node, Span

MARKDOWN = ("markdown",)
PROSE = ("prose",)


class Expected(NamedTuple):
    """A node of one of `kinds` that starts `within` a span of the old text, and reads as `values` say.

    A value may be a test to pass. MARKDOWN stands for inserted text, which may bring facts of the kinds in `allows`.
    PROSE stands for new words within a line that is no fact; another expected value says what they must mean.
    """

    kinds: tuple[str, ...]
    within: Span
    values: Mapping[str, object]
    hint: str = ""
    allows: tuple[str, ...] = ()
    is_optional: bool = False
    is_verbatim: bool = False  # copied from elsewhere, with its own line ends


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


def removing(text: str, spans: Sequence[Span]) -> Effect:
    """These lines go. So may the blank lines and rules beside them."""
    return Effect(tuple(around(text, *span) for span in spans), tuple(spans))
