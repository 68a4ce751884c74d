"""Every edit proves itself against its declared effect, in four ways.

1. No splice touches text outside the places declared, and what must go is gone.
2. Parsed again, every other fact is what it was, in the same section and under the same task.
3. Each expected node is there, in its order, and reads as declared, and nothing else was inserted.
4. New lines end as their neighbours do, and the file ends as it did.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Generic, TypeVar

from planctl.intent.positions import is_filler, last_line_end, merge_spans
from planctl.intent.splice import Shifts, Splice, in_order
from planctl.model.document import Document
from planctl.model.errors import PlanError
from planctl.model.text import BOM, LINE_END, count_line_ends, is_open_ended
from planctl.model.tree.node import Node, Span
from planctl.model.tree.syntax import last_part
from planctl.proof.effect import MARKDOWN, SPAN, Effect, Expected
from planctl.proof.facts import PROSE_BLOCKS, Fact, Reader, facts_of

_Placed = TypeVar("_Placed", Fact, Span)


def prove(old: Document, new: Document, splices: Iterable[Splice], effect: Effect) -> None:
    """Raise unless `new`, which these splices made of `old`, is `old` with exactly that effect."""
    proof = _Proof(old, new, in_order(splices), effect)
    proof.check_places()
    proof.check_expected(proof.check_the_rest())
    proof.check_line_ends()


class _Spans:
    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = merge_spans(spans)
        self._starts = [span.start for span in self._spans]

    def covers(self, start: int, end: int) -> bool:
        at = bisect_right(self._starts, start) - 1
        return at >= 0 and end <= self._spans[at].end

    def text_outside(self, text: str, span: Span) -> bool:
        """Whether `span` holds more than filler outside these spans."""
        position = span.start
        for start, end in self._spans[
            max(bisect_right(self._starts, position) - 1, 0) : bisect_left(self._starts, span.end)
        ]:
            if not is_filler(text[position : max(start, position)]):
                return True
            position = max(position, end)
        return not is_filler(text[position : span.end])


class _Unclaimed(Generic[_Placed]):
    """What nothing has accounted for yet. It is held last first, as claims come in the text's order."""

    def __init__(self, items: Iterable[_Placed] = ()) -> None:
        self.items: list[_Placed] = sorted(items, reverse=True)

    def within(self, start: int, end: int) -> Iterator[_Placed]:
        """Those that start there, `end` included, first first."""
        return map(self.items.__getitem__, range(self._index(start - 1) - 1, self._index(end) - 1, -1))

    def claim(self, position: int) -> None:
        del self.items[self._index(position) : self._index(position - 1)]

    def _index(self, position: int) -> int:
        return bisect_left(self.items, -position, key=lambda item: -item[0])


class _Proof:
    def __init__(self, old: Document, new: Document, splices: Sequence[Splice], effect: Effect) -> None:
        self._old, self._new, self._splices, self._effect = old, new, splices, effect
        self._shifts = Shifts(splices)
        self._inserted = self._shifts.inserted()
        self._verbatim: set[Span] = set()
        self._last_match: dict[tuple[tuple[str, ...], Span], int] = {}

    def check_places(self) -> None:
        effect = self._effect
        rewrites = _Spans(effect.rewrites)
        windows = _Spans(expected.within for expected in effect.expects)
        for start, end in (splice.span for splice in self._splices):
            if not rewrites.covers(start, end) and not (start == end and windows.covers(start, end)):
                raise self._refusal("it would also change the text here", start)
        deleted = _Spans(splice.span for splice in self._splices)
        for span in effect.removes:
            if deleted.text_outside(self._old.text, span):
                raise self._refusal("it would leave part of the text here", span.start)

    def check_the_rest(self) -> dict[Fact, Node]:
        """Returns the facts that are new."""
        drops, removes, moved = set(self._effect.drops), _Spans(self._effect.removes), self._shifts.moved
        found, news = dict[Fact, Node](), facts_of(self._new.root.children)
        for (position, kind, text, depth, owner), _ in facts_of(self._old.root.children):
            if (position, kind) in drops or removes.covers(position, position + 1):
                continue
            wanted = (moved(position), kind, text, depth, owner if owner < 0 else moved(owner))
            # Both run in the text's order, so only the facts that are new are ever held.
            if found and found.pop(Fact(*wanted), None) is not None:
                continue
            for fact, node in news:
                if fact == wanted:
                    break
                found[fact] = node
            else:
                raise self._refusal(f"it would also change the {_noun(kind)} here", position)
        return found | dict(news)

    def check_expected(self, found: dict[Fact, Node]) -> None:
        reader, accounted, allowed = Reader(self._new), list[Span](), defaultdict[str, list[Span]](list)
        waiting, texts = defaultdict[str, _Unclaimed[Fact]](_Unclaimed), _Unclaimed(self._inserted)
        for new in sorted(found, reverse=True):
            waiting[new.kind].items.append(new)
        for expected in self._effect.expects:
            if expected.kinds == MARKDOWN:
                accounted.append(self._markdown(expected, texts))
                for kind in expected.allows:
                    allowed[kind].append(accounted[-1])
            elif expected.kinds == SPAN:
                accounted.append(window := self._shifts.window(expected.within))
                if not _is(self._new.text[window.start : window.end], expected.values["source"]):
                    raise self._refusal(f"the text would not read back as given{expected.hint}", None)
            elif fact := self._match(expected, waiting, found, reader):
                accounted.append(found[fact].span)
                for kind in (fact.kind, "details") if "details" in expected.values else (fact.kind,):
                    waiting[kind].claim(fact.position)
        places = {kind: _Spans(self._inserted if kind in PROSE_BLOCKS else allowed[kind]) for kind in waiting}
        for position, kind, *_ in sorted(fact for facts in waiting.values() for fact in facts.items):
            if not places[kind].covers(position, position + 1):
                raise self._refusal(f"the text would make a new {_noun(kind)}", None)
        known = _Spans(accounted)
        if any(known.text_outside(self._new.text, span) for span in self._inserted):
            raise self._refusal("it would add text that was not asked for", None)

    def _match(
        self, expected: Expected, waiting: dict[str, _Unclaimed[Fact]], found: dict[Fact, Node], reader: Reader
    ) -> Fact | None:
        window, values, wrong = self._shifts.window(expected.within), expected.values.items(), ""
        start = self._last_match.get((expected.kinds, expected.within), window.start)
        first, *others = (waiting[kind].within(start, window.end) for kind in expected.kinds)
        for fact in sorted(chain(first, *others)) if others else first:
            name = next((name for name, wanted in values if not _is(reader.value(found[fact], name), wanted)), None)
            if name is None:
                self._last_match[expected.kinds, expected.within] = fact.position
                return fact
            wrong = wrong or name
        if expected.is_optional:
            return None
        what = (
            wrong
            if wrong and wrong not in ("document", "source", "paragraph", "tag_keys")
            else _noun(expected.kinds[0])
        )
        raise self._refusal(f"the {what} would not read back as given{expected.hint}", None)

    def _markdown(self, expected: Expected, texts: _Unclaimed[Span]) -> Span:
        for span in texts.within(*self._shifts.window(expected.within)):
            if _is(self._new.text[span.start : span.end], expected.values["source"]):
                if span.start < span.end:
                    texts.claim(span.start)
                self._verbatim |= {span} if expected.is_verbatim else set()
                return span
        raise self._refusal(f"the text would not read back as given{expected.hint}", None)

    def check_line_ends(self) -> None:
        old, new = self._old.text, self._new.text
        is_move = bool(self._verbatim and self._effect.removes)
        # The gaps between blocks that change places keep their own line ends.
        in_gaps = set(LINE_END.findall(old)) if is_move else set()
        for ((start, end), text), span in zip(self._splices, self._inserted, strict=True):
            ends = set(LINE_END.findall(text))
            if ends and span not in self._verbatim and not ends <= in_gaps | _line_ends_near(old, start, end):
                raise self._refusal("its lines would not end as those around them do", start)
        has_text = old.removeprefix(BOM) and new.removeprefix(BOM)
        is_from_another_file = self._verbatim and not is_move
        if has_text and is_open_ended(old) != is_open_ended(new) and not is_from_another_file:
            raise self._refusal("it would change how the file ends", len(old))

    def _refusal(self, reason: str, position: int | None) -> PlanError:
        old, last = self._old, last_part(self._old.root)
        line = None if position is None else 1 + count_line_ends(old.text, 0, position)
        if last.kind.startswith("unclosed_") and self._splices and self._splices[-1].span.start > last.start:
            what = last.kind.removeprefix("unclosed_")
            reason, line = f"the text would land in the unclosed {what} that opens here; close it first", last.line
        return PlanError("unsafe_edit", f"edit refused, as {reason}", old.path, line)


def _is(value: object, wanted: object) -> bool:
    return bool(wanted(value)) if callable(wanted) else value == wanted


def _line_ends_near(text: str, start: int, end: int) -> set[str]:
    """Those of the line before, of the lines replaced, and of the line after."""
    before = max(last_line_end(text, start), 0)
    after = LINE_END.search(text, end)
    before -= text.startswith("\r\n", max(before - 1, 0)) and before > 0
    return set(LINE_END.findall(text, before, after.end() if after else len(text))) or {"\n"}


def _noun(kind: str) -> str:
    return {"details": "task's details", "entry": "log entry"}.get(kind, kind.replace("_", " "))
