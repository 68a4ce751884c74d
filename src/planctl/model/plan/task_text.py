"""Read the id, title and tags from the parsed text of a task or heading."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planctl.model.escapes import read_value
from planctl.model.text import BLANK, LINE_END, SPACES, indent_of, split_lines, with_lf
from planctl.model.tree.node import Node, child, child_text, peek
from planctl.model.tree.syntax import TagNode


class Wording(NamedTuple):
    """The title is on the first line. `wrapped` is the later lines less their tags: it is the first detail."""

    id: str | None
    title: str
    tags: dict[str, str]
    wrapped: str
    is_optional: bool = False


def read_wording(paragraph: Node) -> Wording:
    source, text = paragraph.text, peek(paragraph)
    parts, label = text.children, child(text, "label")
    title, wrapped = title_of(parts), ""
    if parts and ("\n" in (inside := source.strip(BLANK)) or "\r" in inside):
        title, wrapped = _first_line(text), _later_lines(text)
    reopened = ""
    for mark in open_marks(label) if "*" in source or "~" in source else ():
        if 0 <= title.find(mark) == len(title) - 2:
            title = title[:-2]
        elif mark not in title and 0 <= wrapped.find(mark) == len(wrapped) - 2:
            wrapped = wrapped[:-2]
        else:
            reopened += mark
    written = child_text(label, "id")
    is_optional = "*" in source and bool(child(text, "optional") or child(label, "optional"))
    tags = tags_of(parts) if "[" in source else {}
    if ("[" in source or "(" in source) and (flags := flags_in(text)):
        tags = {key: flag.text[1:-1].strip("\\[") for key, flag in flags.items()} | tags
    return Wording(
        written and written.replace("\\", ""), reopened + title, tags, wrapped and f"{wrapped}\n", is_optional
    )


def flags_in(text: Node) -> dict[str, Node]:
    """The marks in a title that are tags too, by key. Where one is repeated, the last."""
    flags = {}
    for part in text.children:
        for mark in part.children if part.kind == "title" else ():
            if mark.kind.startswith("flag_"):
                flags[mark.kind.removeprefix("flag_")] = mark
    return flags


def open_marks(label: Node | None) -> list[str]:
    """The emphasis that opens before the id and runs on into the title, as in `**Task 1.1: Title**`."""
    marks = [part.text for part in label.children if part.kind in ("bold", "strike")] if label else []
    return [mark for mark in marks if marks.count(mark) == 1]


def first_line_end(text: Node) -> int:
    end = LINE_END.search(text.text, len(text.text) - len(text.text.lstrip(BLANK) or text.text))
    return text.start + end.start() if end else text.end


def _first_line(text: Node) -> str:
    end = first_line_end(text)
    title = split_lines(title_of([part for part in text.children if part.start < end]))[0]
    return title.removesuffix("\\").rstrip(BLANK)  # a backslash there breaks the line


def _later_lines(text: Node) -> str:
    lines = split_lines(text.text.lstrip(BLANK))[1:]
    untagged = split_lines(_without_tags(text.children))[-len(lines) :] if lines else []
    return "\n".join(
        indent_of(line) + rest.strip(SPACES) for line, rest in zip(lines, untagged, strict=True) if rest.strip()
    )


def _without_tags(parts: Sequence[Node]) -> str:
    """The same number of lines."""
    pieces = [""]
    for part in parts:
        if part.kind == "tag":
            pieces[-1] = pieces[-1].rstrip(SPACES)
        pieces.append("\n" * len(LINE_END.findall(part.text)) if part.kind == "tag" else with_lf(part.text))
    return "".join(pieces)


def title_of(parts: Iterable[Node], kinds: tuple[str, ...] = ("title",)) -> str:
    """The text around the tags, with one gap where a tag stood."""
    pieces: list[str] = []
    for part in parts:
        if part.kind in kinds:
            piece = part.text.lstrip(BLANK) if pieces and pieces[-1][-1] in BLANK else part.text
            if piece:
                pieces.append(piece)
    return "".join(pieces).strip(BLANK)


def tag_key(tag: TagNode) -> str:
    return written_key(tag).lower()


def written_key(tag: TagNode) -> str:
    return tag.key.text.replace("\\", "")[1:-1]


def tags_of(parts: Iterable[Node]) -> dict[str, str]:
    """Tags by lower-case key. The values of a repeated key are joined by commas."""
    values: dict[str, list[str]] = {}
    for part in parts:
        if isinstance(part, TagNode):
            values.setdefault(tag_key(part), []).append(read_value(part.value.text).strip())
    return {key: ",".join(repeats) for key, repeats in values.items()}
