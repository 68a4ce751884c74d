"""Rewriting a list of dependencies, in its own words and punctuation."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from planctl.intent.splice import Splice, insertion
from planctl.model.dependencies.lists import DependencyList, Mention
from planctl.model.dependencies.references import PHASE_PREFIX, expand, split_letter
from planctl.model.dependencies.waves import Listed, WavesBlock
from planctl.model.tree.node import Span
from planctl.model.vocabulary import PHASE_WORD, TASK_WORD

_WORD_BEFORE = rf"`?(?:(?:{TASK_WORD}|{PHASE_WORD})[\s:#]*)?[`#]*$"


def rewrite(
    listed: DependencyList, becomes: Callable[[str], Sequence[str]], lettered: Collection[str] = ()
) -> list[Splice]:
    """Each name gives way to those that it `becomes`; one at least must stay. A range stays one if it can.

    `lettered` are the ids, such as `1.2a`, that a range would take in.
    """
    wanted = [
        list(dict.fromkeys(new for name in mention.names for new in becomes(name))) for mention in listed.mentions
    ]
    if wanted == [mention.names for mention in listed.mentions]:
        return []
    text, splices = listed.value.text, []
    for mention, names in zip(listed.mentions, wanted, strict=True):
        if names and names != mention.names:
            splices += _renamed(listed, mention, names, lettered)
    if all(wanted):
        return [_in_document(listed, splice) for splice in splices]
    kept = [name for names in wanted for name in names]
    first, last = listed.mentions[0], listed.mentions[-1]
    start = _opening(text, first).start()
    return [_in_document(listed, Splice(Span(start, _end_of(text, last)), _spelled(listed, kept)))]


def extend(listed: DependencyList, names: Sequence[str]) -> Splice:
    text, last = listed.value.text, listed.mentions[-1]
    more = _spelled(listed, [last.names[-1], *names])[len(_spelled(listed, last.names[-1:])) :]
    return insertion(listed.value.start + _end_of(text, last), more)


def empty(listed: DependencyList) -> Splice:
    text = listed.value.text
    span = Span(_opening(text, listed.mentions[0]).start(), _end_of(text, listed.mentions[-1]))
    return _in_document(listed, Splice(span, "none"))


def _renamed(listed: DependencyList, mention: Mention, names: list[str], lettered: Collection[str]) -> list[Splice]:
    bare = [name.removeprefix(PHASE_PREFIX) for name in names]
    if len(mention.ends) == 2 and len(bare) > 1:
        low, *_, high = sorted(bare, key=lambda name: (len(name), name))
        covers_more = any(split_letter(name)[0] in map(str.lower, bare) for name in lettered)
        if sorted(expand(f"{low}-{high}") or ()) == sorted(bare) and not covers_more:
            return [Splice(mention.ends[0], low), Splice(mention.ends[1], high)]
    word = _word_before(listed.value.text, mention)
    word = word if mention.item.startswith(PHASE_PREFIX) and word else "Phase " * (bare != names)
    return [Splice(mention.span, f"{_comma(listed)}{word.strip('`')}".join(bare))]


def _spelled(listed: DependencyList, names: Sequence[str]) -> str:
    """With the list's own word before each, and its backticks around each."""
    text, parts, follows_phase = listed.value.text, [], False
    for name in names:
        is_phase = name.startswith(PHASE_PREFIX)
        alike = [m for m in listed.mentions if m.item.startswith(PHASE_PREFIX) == is_phase]
        word = _word_before(text, alike[-1]) if alike else ""
        if is_phase and not word.strip("`#"):
            word = PHASE_PREFIX if listed.node.kind == "tag" else "Phase "
        elif follows_phase and not is_phase and not word and listed.node.kind != "tag":
            word = "Task "  # or a bare number would be one more phase
        word = re.sub(r"(?i)^(task|phase)s\b", r"\1", word)
        parts.append(word + name.removeprefix(PHASE_PREFIX) + re.sub(r"[^`]", "", word))
        follows_phase = is_phase
    return _comma(listed).join(parts)


def _opening(text: str, mention: Mention) -> re.Match[str]:
    found = re.compile(_WORD_BEFORE).search(text, max(mention.span.start - 20, 0), mention.span.start)
    assert found
    return found


def _word_before(text: str, mention: Mention) -> str:
    return re.sub(r"\s+", " ", _opening(text, mention)[0])


def _end_of(text: str, mention: Mention) -> int:
    return mention.span.end + text.startswith("`", mention.span.end)


def _comma(listed: DependencyList) -> str:
    is_tight = listed.node.kind == "tag" and ", " not in listed.value.text
    return "," if is_tight else ", "


def _in_document(listed: DependencyList, splice: Splice) -> Splice:
    return Splice(Span(*(listed.value.start + position for position in splice.span)), splice.text)


def rewrite_waves(text: str, block: WavesBlock, becomes: Callable[[str], Sequence[str]]) -> list[Splice]:
    """In Kiro's `waves` block, each id gives way to those that it `becomes`, which may be none."""
    lists = (entries for wave in block.waves for entries in (wave.tasks, wave.depends_on))
    return [splice for entries in lists for splice in _rewrite_wave(text, entries, becomes)]


def _rewrite_wave(text: str, entries: Sequence[Listed], becomes: Callable[[str], Sequence[str]]) -> list[Splice]:
    splices, follows_kept = [], False
    for at, (name, span) in enumerate(entries):
        names = list(becomes(name))
        if names and names != [name]:
            splices.append(Splice(span, ", ".join(_as_json(new, text[span.start]) for new in names)))
        elif not names and follows_kept:  # with the comma before it
            splices.append(Splice(Span(entries[at - 1].span.end, span.end), ""))
        elif not names:
            splices.append(Splice(Span(span.start, entries[at + 1].span.start) if entries[at + 1 :] else span, ""))
        follows_kept = follows_kept or bool(names)
    return splices


def _as_json(name: str, old_first_character: str) -> str:
    return name if old_first_character != '"' and re.fullmatch(r"[1-9]\d*", name) else f'"{name}"'
