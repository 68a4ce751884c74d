"""Find the `todos` in a Cursor plan's front matter."""

from collections.abc import Iterator

from planctl.model.plan.fields import Field
from planctl.model.status import Status
from planctl.model.text import LINE_END, count_line_ends, words
from planctl.model.tree.node import Node, Span
from planctl.model.tree.syntax import Form
from planctl.parsers.front_matter import todo_items
from planctl.parsers.lexer import Line
from planctl.parsers.task_forms.lines import expected_marker
from planctl.parsers.task_forms.outline import Found
from planctl.parsers.yaml_text import Item


def todos(text: str, front_matter: Node) -> Iterator[Found]:
    number, position = 1, 0
    for item in todo_items(front_matter):
        own = _own_lines(text, item)
        number, position = number + count_line_ends(text, position, own.start), own.start
        values = {field.key: field for field in item.fields if isinstance(field.value, str)}
        content = next((values[key] for key in ("content", "title", "description") if key in values), None)
        if content is None and isinstance(item.value, str):
            content = Field("content", item.value, item.span, number, item.style, False)
        title = _inside(text, content) if content else Span(item.span.start, item.span.start)
        marker, status, blank = _status(text, item, values.get("status"))
        name = values["id"].value.strip() or None if "id" in values else None
        listed = item.value.get("dependencies") if isinstance(item.value, dict) else None
        depends = [words(str(one)) for one in (listed if isinstance(listed, list) else [listed]) if one]
        form = Form(
            "todo",
            status,
            name,
            depends=tuple(one for one in depends if one not in ("null", "~")),
            blank=blank,
            content=words(content.value) if content else "",
            quote=content.style if content else "",
        )
        yield Found(
            form, Line("ITEM", *own, number), own, title, marker, None, form.content or "", name, has_label=True
        )


def _own_lines(text: str, item: Item) -> Span:
    """Whole lines, unless the list is written on one line."""
    start, end = item.span
    first = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
    if not text[first:start].strip() and (dash := len(text[:first].rstrip())) and text[dash - 1] == "-":
        first = max(text.rfind("\n", 0, dash), text.rfind("\r", 0, dash)) + 1
    last = LINE_END.search(text, end)
    is_alone = (
        text[first:start].strip() in ("-", "") and last and text[end : last.start()].lstrip(" \t,")[:1] in ("", "#")
    )
    return Span(first, last.end()) if is_alone and last else item.span


def _inside(text: str, field: Field) -> Span:
    """A value less its quotes, or less the first line of a block."""
    start, end = field.span
    if field.style in ("|", ">"):
        below = LINE_END.search(text, start, end)
        return Span(below.end() if below else end, end)
    return Span(start + 1, end - 1) if field.style else field.span


def _status(text: str, item: Item, field: Field | None) -> tuple[Span, Status, str]:
    """Where it is, what it is, and how to write it if there is none."""
    if field:
        said = words(field.value)
        marker = expected_marker(said, Span(0, len(said)))
        status = Status.PENDING if not marker else marker.status if marker.span == (0, len(said)) else Status.UNKNOWN
        return _inside(text, field), status, " {}"
    start, end = item.span
    if not item.fields:
        return Span(end, end), Status.PENDING, ""
    if text[start] == "{":
        return Span(end - 1, end - 1), Status.PENDING, ", status: {}"
    line_end = LINE_END.search(text, end)
    assert line_end  # the front matter's last line follows
    column = start - max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) - 1
    has_key = any(field.key == "status" for field in item.fields)
    blank = "" if has_key else f"{line_end[0]}{' ' * column}status: {{}}"
    return Span(line_end.start(), line_end.start()), Status.UNKNOWN if has_key else Status.PENDING, blank
