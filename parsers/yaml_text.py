"""YAML read from ruamel.yaml's events, so that limits apply before anything is built.

Every scalar stays the text that was written: `1.10` is not 1.1, and `no` is not False.
"""

import re
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from planctl.model.errors import MAX_NESTING, MAX_YAML_CHARS, PlanError, too_deep
from planctl.model.plan.fields import Field
from planctl.model.text import count_line_ends
from planctl.model.tree.node import Span

COLLECTION = "collection"


class Item(NamedTuple):
    """An item of a list. If it is a mapping, `fields` are its own keys."""

    value: Any
    span: Span
    style: str
    fields: list[Field]


def read_list(text: str, key: str, offset: int, first_line: int) -> list[Item]:
    """The items under that top-level key, in text that `read_yaml` accepts."""
    reader = _Reader(text, offset, first_line, nulls=False, listed=(key,))
    reader.document()
    return reader.items


def read_yaml(text: str, offset: int = 0, first_line: int = 1, *, nulls: bool = False) -> tuple[Any, list[Field]]:
    """The value, and a field for each key that is reached through mappings alone.

    With `nulls`, a plain `null` or `~` is read as empty.
    Raises `bad_yaml` for invalid YAML, and `too_large` or `too_deep` past a limit.
    """
    if len(text) > MAX_YAML_CHARS:
        raise _too_much("YAML", first_line)
    reader = _Reader(text, offset, first_line, nulls)
    try:
        return reader.document(), reader.fields
    except (YAMLError, ValueError, KeyError, IndexError, AssertionError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        position = mark.index if mark else getattr(error, "position", 0)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise PlanError("bad_yaml", cause, line=first_line + count_line_ends(text, 0, position)) from None


def _too_much(what: str, line: int) -> PlanError:
    return PlanError("too_large", f"{what} is larger than the limit of {MAX_YAML_CHARS >> 10} KiB", line=line)


class _Reader:
    def __init__(self, text: str, offset: int, first_line: int, nulls: bool, listed: tuple[str, ...] = ()) -> None:
        self.listed = listed  # the path of the list whose items are wanted
        self.items: list[Item] = []
        self.end = 0  # of the last value that was read
        self.nulls = nulls
        self.text = text
        self.offset = offset
        self.first_line = first_line
        self.events = YAML(typ="safe", pure=True).parse(text)
        self.fields: list[Field] = []
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # value, size and height
        self.size = 0
        self.alias_size = 0
        self.deepest = 0

    def document(self) -> Any:
        values = [
            self._value(next(self.events), (), 0)
            for event in self.events
            if isinstance(event, events.DocumentStartEvent)
        ]
        if len(values) > 1:
            raise ValueError("more than one YAML document")
        return values[0] if values else None

    def _line(self, event: Any) -> int:
        return int(self.first_line + event.start_mark.line)

    def _reach(self, depth: int, event: Any) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_NESTING:
            raise too_deep(self._line(event))

    def _value(self, event: Any, path: tuple[str, ...] | None, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            self.end = event.end_mark.index
            return self._alias(event, depth)
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self._reach(depth, event)
        value: Any
        if isinstance(event, events.ScalarEvent):
            is_null = self.nulls and not event.style and event.value in ("null", "~")
            value = "" if is_null else event.value
            self.size += len(value)
            self.end = event.end_mark.index if event.start_mark.index < event.end_mark.index else self.end
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), events.SequenceEndEvent):
                is_wanted = self.listed and path == self.listed
                value.append(self._item(item, depth + 1) if is_wanted else self._value(item, None, depth + 1))
            self._note_end(item)
        else:
            value = self._mapping(path, depth + 1)
        self.size += 1
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _item(self, event: Any, depth: int) -> Any:
        outer, self.fields = self.fields, []
        value = self._value(event, ("",), depth)
        own = [field._replace(key=field.key[1:]) for field in self.fields]
        start = event.start_mark.index
        end = start + len(self.text[start : self.end].rstrip())
        span = Span(self.offset + start, max([self.offset + end, *(field.span.end for field in own)]))
        if value:
            self.items.append(Item(value, span, getattr(event, "style", None) or "", own))
        self.fields = outer
        return value

    def _note_end(self, event: Any) -> None:
        """A closing bracket is part of the value. A block has none, and its end's mark is at the next key."""
        if event.start_mark.index < event.end_mark.index:
            self.end = event.end_mark.index

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise PlanError("bad_yaml", f"the alias *{event.anchor} has no anchor", line=self._line(event))
        value, size, height = self.anchors[event.anchor]
        self._reach(depth + height, event)
        self.size += size
        self.alias_size += size
        if self.alias_size > MAX_YAML_CHARS:
            raise _too_much("YAML alias expansion", self._line(event))
        return value

    def _mapping(self, path: tuple[str, ...] | None, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key_event := next(self.events), events.MappingEndEvent):
            key = str(self._value(key_event, None, depth))
            if key in mapping:
                raise PlanError("bad_yaml", f'the key "{key}" is repeated', line=self._line(key_event))
            event = next(self.events)
            mapping[key] = self._value(event, None if path is None else (*path, key), depth)
            if path is not None:
                start, end, style = self._written(key_event, event)
                span = Span(self.offset + start, self.offset + end)
                name = ".".join((*path, key))
                self.fields.append(Field(name, mapping[key], span, self._line(key_event), style, bool(path)))
        self._note_end(key_event)
        return mapping

    def _written(self, key_event: Any, event: Any) -> tuple[int, int, str]:
        """Where a value is written, less its anchor, tag and comments, and in which style."""
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            return start, end, ""
        if not isinstance(event, events.ScalarEvent):
            return start, end, COLLECTION
        if start == end:  # the mark of an empty value can sit at the next key
            colon = re.compile(r"[ \t]*:?").match(self.text, key_event.end_mark.index)
            start = end = colon.end() if colon else start
        if properties := re.compile(r"(?:[&!]\S*\s*)+").match(self.text, start, end):
            start = properties.end()
        return start, start + len(self.text[start:end].rstrip()), event.style or ""
