"""Changing a JSON text to hold a new value, while every part that stays the same keeps its bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.text import BOM, LINE_END, split_lines
from planctl.parsers.json_text import without_comments

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    """An object's member or an array's item: `gap` parts it from the one before, and `label` is its key and colon."""

    gap: str
    label: str
    text: str
    key: str | None
    value: Any


def write_object(value: dict[str, Any], old: str = "") -> str:
    """The JSON text. `old` is blank or JSON, perhaps with comments; what has not changed in it keeps its bytes."""
    try:
        plain = json.loads(json.dumps(value, allow_nan=False))
        return _spliced(old if old.removeprefix(BOM).strip() else "{}\n", plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise PlanError("bad_value", f"cannot be written as JSON: {error}") from None


def _spliced(text: str, value: Any) -> str:
    """`text` is a valid JSON object, and `value` is as `json.loads` would give it. New keys go last."""
    bare = without_comments(text)
    old, end = _DECODER.raw_decode(bare, start := bare.index("{"))
    new = text[:start] + _Layout(bare).updated(text[start:end], old, value, "") + text[end:]
    if bare != text and _comments_in(new) != _comments_in(text):
        raise PlanError("bad_json", "a comment stands in the part that must change, and would be lost; move it")
    return new


def _comments_in(text: str) -> str:
    return "".join(char for char, bare in zip(text, without_comments(text), strict=True) if char != bare)


def _remark(text: str) -> str:
    """The comments that fill the rest of this line, if any."""
    found = re.match(r"(?:[ \t]*(?://[^\r\n]*|/\*(?:(?!\*/)[^\r\n])*\*/))++(?=[\r\n])", text)
    return found[0] if found else ""


class _Layout:
    """Writes new parts as the text writes its own. A `margin` is a line's indentation, or None within a line."""

    def __init__(self, text: str) -> None:
        newline, indent = LINE_END.search(text), re.search(r"[\r\n]([ \t]+)\S", text)
        self._newline = newline[0] if newline else "\n"
        self._indent = indent[1] if indent else "  "
        colon = re.search(r'"([ \t]*:[ \t]?)', text)
        self._colon = colon[1] if colon else ": "
        self._comma = ", " if self._colon.endswith(" ") else ","

    def updated(self, text: str, old: Any, new: Any, margin: str | None) -> str:
        if _identity(old) == _identity(new):
            return text
        if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
            is_commented = type(old) is type(new) and isinstance(new, dict | list) and _comments_in(text)
            return self._filled_or_emptied(text, new, margin) if is_commented else self._dumped(new, margin)
        members = list(_members(text))
        first = members[0].gap
        usual = members[-1].gap if members[1:] else f",{first}" if first else self._comma
        if (bare := without_comments(usual)) != usual:
            usual = f",{self._newline}{split_lines(bare)[-1]}" if LINE_END.search(bare) else self._comma
        pieces: list[str] = []
        paired, tail = _paired(members, new), text[len(without_comments(text)[:-1].rstrip()) :]
        # A comment at the end of a member's line stays there, though the next member comes or goes.
        kept = {id(member) for member, *_ in paired}
        remarks = {id(one): _remark(after.gap[1:]) for one, after in pairwise(members) if id(after) not in kept}
        if id(members[-1]) in kept and LINE_END.match(usual, 1):
            remarks[id(members[-1])] = last = _remark(tail)
            tail = tail.removeprefix(last)
        remark = ""
        for member, key, value in paired:
            gap = first if not pieces else member.gap if member and "," in without_comments(member.gap) else usual
            inner = split_lines(gap)[-1].partition(",")[0] if LINE_END.search(gap) else None
            gap = gap[:1] + remark + gap[1:] if LINE_END.match(gap, 1) else gap
            remark = remarks.get(id(member), "")
            if member:
                pieces.append(gap + member.label + self.updated(member.text, member.value, value, inner))
            else:
                label = "" if key is None else self._dumped(key, None) + self._colon
                pieces.append(gap + label + self._dumped(value, inner))
        return text[0] + "".join(pieces) + (remark if LINE_END.match(tail) else "") + tail

    def _filled_or_emptied(self, text: str, new: Any, margin: str | None) -> str:
        """A comment that opens the object or the list stays there."""
        bare = without_comments(text)
        opening = text[: len(bare) - len(bare[1:].lstrip())]
        opening = opening if margin is None else opening.rstrip()
        return opening + (self._dumped(new, margin)[1:] if new else text[len(bare[:-1].rstrip()) :])

    def _dumped(self, value: Any, margin: str | None) -> str:
        indent, comma = (None, self._comma) if margin is None else (self._indent, ",")
        text = json.dumps(value, indent=indent, separators=(comma, self._colon), ensure_ascii=False)
        text = re.sub("[\ud800-\udfff]", lambda char: f"\\u{ord(char[0]):04x}", text)
        return text.replace("\n", self._newline + (margin or ""))


def _identity(value: Any) -> str:
    """Equal for equal JSON values: 1 is neither true nor 1.0, and the order of keys does not count."""
    return json.dumps(value, sort_keys=True)


def _members(text: str) -> Iterator[_Member]:
    bare = without_comments(text)

    def after_punctuation(position: int) -> int:
        found = _PUNCTUATION.match(bare, position)
        return found.end() if found else position

    position = 1
    while (start := after_punctuation(position)) < len(text) - 1:
        key, value_start = None, start
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value_start = after_punctuation(key_end)
        value, end = _DECODER.raw_decode(bare, value_start)
        yield _Member(text[position:start], text[start:value_start], text[value_start:end], key, value)
        position = end


def _paired(members: list[_Member], new: dict[str, Any] | list[Any]) -> list[tuple[_Member | None, str | None, Any]]:
    """Each new member's old self, if it has one, its key and its value."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [
            (by_key.get(key), key, new[key]) for key in dict.fromkeys([*by_key, *new]) if key is not None and key in new
        ]
    matcher = SequenceMatcher(None, [_identity(member.value) for member in members], list(map(_identity, new)))
    by_place: dict[int, _Member] = {}
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        by_place.update(zip(range(start, end), members[old_start:old_end], strict=False))
    return [(by_place.get(at), None, value) for at, value in enumerate(new)]
