"""Merging the lines under a task one by one, and a value that is a list item by item."""

import re
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple, TypeVar

from planctl.merge.lines import Conflict, merge_prose
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import PHASE_PREFIX, expand, items_of
from planctl.model.plan.details import read_label
from planctl.model.text import dedent, indent_of, lines_with_ends, width, words

_Item = TypeVar("_Item", bound=Hashable)
_DEPENDS = ("label", "depends")
_AMOUNT = r"\D?\d{1,3}(?:,\d{3})+(?:\.\d+)?\D*|\d+,\d\D*"  # its commas part no items


class Clash(Exception):
    """Both sides changed one thing, in different ways."""


class _Bullet(NamedTuple):
    lead: str
    text: str
    end: str


def merge_details(texts: Sequence[str], indents: Sequence[str]) -> list[str | Conflict]:
    """`indents` are those of the task's own line. If one side changed that, the other's details go with it."""
    wanted = indents[2] if indents[1] == indents[0] else indents[1]
    texts = [_reindented(text, indent, wanted) for text, indent in zip(texts, indents, strict=True)]
    pieces = merge_prose(*texts)
    if all(isinstance(piece, str) for piece in pieces) and not _repeats_a_label(pieces, texts):
        return pieces
    try:
        return [_merge_bullets(texts)]
    except Clash:
        return [_settled(piece) if isinstance(piece, Conflict) else piece for piece in pieces]


def _reindented(text: str, old: str, new: str) -> str:
    if old == new:
        return text
    return "".join(new + dedent(line, width(old)) if line.strip() else line for line in lines_with_ends(text))


def _repeats_a_label(pieces: Sequence[str | Conflict], texts: Sequence[str]) -> bool:
    """Whether each side wrote its own list of dependencies, in another place."""
    merged, *versions = (sum(map(states_dependencies, lines_with_ends(t))) for t in ("".join(map(str, pieces)), *texts))
    return merged > max(versions)


def _settled(conflict: Conflict) -> str | Conflict:
    try:
        return _merge_bullets([conflict.base, conflict.ours, conflict.theirs])
    except Clash:
        return conflict


def _merge_bullets(texts: Sequence[str]) -> str:
    """One-line bullets of one list merge one by one. Each is known by its label, or else by its words."""
    base, ours, theirs = versions = [_bullets(text) for text in texts]
    if len({indent_of(bullet.lead) for version in versions for bullet in version.values()}) > 1:
        raise Clash
    if base.keys() - ours.keys() - theirs.keys() and ours.keys() - base.keys() != theirs.keys() - base.keys():
        raise Clash  # it may be reworded in two ways, or reworded and removed
    shared = [[name for name in version if all(name in other for other in versions)] for version in versions]
    if shared[2] not in shared[:2]:
        raise Clash
    order = list(ours)
    for at, name in enumerate(theirs):
        if name not in ours:
            following = next((later for later in list(theirs)[at:] if later in ours), None)
            order.insert(order.index(following) if following else len(order), name)
    merged = (_merge_bullet([version.get(name) for version in versions], name == _DEPENDS) for name in order)
    return "".join("".join(bullet) for bullet in merged if bullet)


def _bullets(text: str) -> dict[tuple[str, str], _Bullet]:
    bullets = {}
    for line in lines_with_ends(text):
        if not (found := re.fullmatch(r"([ \t]+[-*+][ \t]+)([^\r\n]*)(\r\n?|\n)", line)):
            raise Clash
        label = read_label(found[2].rstrip())
        name = ("label", label.key.casefold()) if label else ("text", words(found[2]))
        name = _DEPENDS if states_dependencies(found[2]) else name
        if name in bullets:
            raise Clash
        bullets[name] = _Bullet(*found.groups())
    return bullets


def _merge_bullet(bullets: list[_Bullet | None], is_dependencies: bool) -> _Bullet | None:
    base, ours, theirs = bullets
    if ours == theirs or base in (ours, theirs):
        return theirs if ours == base else ours
    labels = [read_label(bullet.text.rstrip()) if bullet else None for bullet in bullets]
    bullet, label = (ours, labels[1]) if ours else (theirs, labels[2])
    if not bullet or not label or not (is_dependencies or (ours and theirs)):
        raise Clash
    values = [one.value if one else "" for one in labels]
    stop = "." if label.value.endswith(".") else ""
    value = (merge_dependencies if is_dependencies else merge_list)([value.removesuffix(".") for value in values])
    return bullet._replace(text=label.saying(value + stop)) if value else None


def merge_sets(base: Set[_Item], ours: Set[_Item], theirs: Set[_Item]) -> set[_Item]:
    return {item for item in ours | theirs if item not in base or (item in ours and item in theirs)}


def states_dependencies(detail: str) -> bool:
    return bool(re.match(r"(?i)[\W_]*(?:depends(?: on)?|dependenc(?:y|ies)|blocked by)[*_ ]*:", detail))


def merge_list(values: Sequence[str]) -> str:
    """A list has a comma in some version, and no item of several words. Anything else is one value, and clashes."""
    lists = [[item.strip() for item in value.split(",")] if value else [] for value in values]
    is_prose = any(len(item.split()) != 1 for items in lists for item in items)
    if is_prose or max(map(len, lists)) < 2 or any(re.fullmatch(_AMOUNT, value) for value in values):
        raise Clash
    base, ours, theirs = map(set, lists)
    if base - ours - theirs and ours - base and theirs - base and ours - base != theirs - base:
        raise Clash  # each put its own item in the place of one
    kept = merge_sets(base, ours, theirs)
    return _comma(values).join(item for item in dict.fromkeys([*lists[1], *lists[2]]) if item in kept)


def merge_dependencies(values: Sequence[str], *, in_tag: bool = False) -> str:
    """Each item keeps its spelling, unless it is a range that loses a member."""
    lists = [[(item.strip(), _names(item)) for item in value.split(",")] for value in values]
    base, ours, theirs = ({key_of(name) for _, names in items for name in names} for items in lists)
    if not all(re.search(r"\d", name) for name in base | ours | theirs):
        raise Clash  # a sentence
    left, written = merge_sets(base, ours, theirs), list[str]()
    for item, names in (*lists[1], *lists[2]):
        kept = [name for name in names if key_of(name) in left]
        left -= set(map(key_of, kept))
        if kept and kept == names:
            written.append(item)
        else:
            written += kept if in_tag else [name.replace(PHASE_PREFIX, "Phase ") for name in kept]
    return (_comma(values) if in_tag else ", ").join(written)


def _names(item: str) -> list[str]:
    return [name for one in items_of(item) for name in expand(one) or [one]]


def _comma(values: Sequence[str]) -> str:
    return ", " if any(", " in value for value in values[1:]) else ","
