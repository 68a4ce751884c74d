"""A plan's metadata: `**Key**: value` lines and front-matter values."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from planctl.model.dates import format_stamp, restamp
from planctl.model.escapes import read_value
from planctl.model.text import name_key, words
from planctl.model.tree.node import Node, Span

FIELD_LINE = "line"


class Field(NamedTuple):
    """One value and where it is written. `style` is FIELD_LINE, or the YAML style of the value."""

    key: str
    value: Any
    span: Span
    line: int
    style: str
    nested: bool = False


class Fields(Mapping[str, Any]):
    """Values by key, in any letter case. Scalars are the text as written, so `1.10` stays `1.10`."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self._fields = fields
        self._by_spelling = {field.key: field for field in reversed(fields)}
        self._by_key = {name_key(field.key): field for field in reversed(fields)}

    def __getitem__(self, key: str) -> Any:
        if field := find_field(self, key):
            return field.value
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(field.key for field in self._fields if not field.nested))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def find_field(fields: Fields, key: str) -> Field | None:
    """The first field spelled exactly so, or else the first in another letter case."""
    return fields._by_spelling.get(key) or fields._by_key.get(name_key(key))


def all_fields(fields: Fields) -> Sequence[Field]:
    return fields._fields


def refreshed(fields: Fields, now: datetime) -> list[tuple[Field, str | None]]:
    """Each `Updated` field, with `now` in its own format; None where that format is not clear."""
    found = [f for f in fields._fields if is_updated_key(f.key) and isinstance(f.value, str) and not f.nested]
    return [(field, restamp(field.value, now) if field.value else format_stamp(now)) for field in found]


def is_updated_key(key: str) -> bool:
    return name_key(key) in ("updated", "last updated", "updated at")


def text_field(fields: Fields, key: str) -> Field | None:
    """The field, if it holds some text."""
    field = find_field(fields, key)
    return field if field and field.value and isinstance(field.value, str) else None


def read_fields(node: Node) -> list[Field]:
    fields: list[Field] = []
    for part in node.children:
        if part.kind == "field_key":
            key, line = words(read_value(part.text)), part.line
        elif part.kind == "field_close":
            end = part.start + len(part.text.rstrip())
            fields.append(Field(key, "", Span(end, end), line, FIELD_LINE))
        elif part.kind == "field_value":
            fields[-1] = fields[-1]._replace(value=read_value(part.text), span=part.span)
    return fields
