"""Rewriting the ids in Kiro's `waves` block."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from planctl.model.dependencies.waves import Listed, WavesBlock
from planctl.model.tree.node import Span
from planctl.writers.splice import Splice


def rewrite(text: str, block: WavesBlock, becomes: Callable[[str], Sequence[str]]) -> list[Splice]:
    """Each id gives way to those that it `becomes`, which may be none."""
    lists = (entries for wave in block.waves for entries in (wave.tasks, wave.depends_on))
    return [splice for entries in lists for splice in _rewrite_list(text, entries, becomes)]


def _rewrite_list(text: str, entries: Sequence[Listed], becomes: Callable[[str], Sequence[str]]) -> list[Splice]:
    splices, follows_kept = [], False
    for at, (name, span) in enumerate(entries):
        names = list(becomes(name))
        if names and names != [name]:
            splices.append(Splice(span, ", ".join(_spelled(new, text[span.start]) for new in names)))
        elif not names and follows_kept:  # with the comma before it
            splices.append(Splice(Span(entries[at - 1].span.end, span.end), ""))
        elif not names:
            splices.append(Splice(Span(span.start, entries[at + 1].span.start) if entries[at + 1 :] else span, ""))
        follows_kept = follows_kept or bool(names)
    return splices


def _spelled(name: str, old_first_character: str) -> str:
    return name if old_first_character != '"' and re.fullmatch(r"[1-9]\d*", name) else f'"{name}"'
