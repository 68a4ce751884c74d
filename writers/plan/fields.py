"""Setting or removing one field or front-matter value. YAML is spliced, never dumped, as dumping restyles all of it."""

from __future__ import annotations

import json
import re

from planctl.intent.positions import gap_end, gap_start, line_at, line_end_before, line_start
from planctl.intent.splice import Splice, insertion
from planctl.model.errors import PlanError
from planctl.model.escapes import write_value
from planctl.model.plan.fields import FIELD_LINE, Field, find_field
from planctl.model.plan.plan import Plan, field_nodes
from planctl.model.plan.section import is_title
from planctl.model.text import BOM, LINE_END, indent_of, lines_with_ends, start_of_line
from planctl.model.tree.node import Span, child, child_text, children
from planctl.writers import style

# What YAML readers take as they find it: words, and numbers and dates that they would write back the same.
_PLAIN_YAML = (
    r"(?:[^\W\d]|/|\.[\w.-]*/)[^:#,\[\]{}]*|0|-?[1-9]\d{0,14}(?:\.\d{0,9}[1-9])?"
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]*[\dZ])?"
)
_YAML_WORDS = ("null", "yes", "no", "on", "off")


def add_field(plan: Plan, key: str, value: str) -> Splice:
    return _add_nested(plan, key, value) or _add_flat(plan, key, value)


def set_value(text: str, field: Field, value: str) -> Splice:
    start, end = field.span
    if not isinstance(field.value, str):
        message = f'"{field.key}" holds a list or mapping; name one value in it, as in {field.key}.NAME'
        raise PlanError("bad_value", message, line=field.line)
    if field.style == FIELD_LINE:
        written, old = _line_value(value), text[start:end]
        if LINE_END.search(old) and len(old.split()) == len(written.split()):  # as a new date does, keep the wrapping
            new_words = iter(written.split())
            written = re.sub(r"\S+", lambda _: next(new_words), old)
    else:
        written = yaml_scalar(value, field.style)
        if field.style in ("|", ">"):  # keep a comment on the block's first line
            comment = re.match(r"[^\s#]*([ \t]+#[^\r\n]*)", text[start:end])
            written += comment[1] if comment else ""
    return Splice(field.span, f" {written}" if start == end and written and text[start - 1] != " " else written)


def remove_field(plan: Plan, field: Field) -> list[Splice]:
    """With its lines, if it has them to itself."""
    text = plan.text
    if field.style != FIELD_LINE:
        return [Splice(_yaml_lines(plan, field), "")]
    node = next(node for node in field_nodes(plan) if node.start < field.span.start <= node.end)
    starts = [part.start for part in children(node, "field_open")] or [node.start]
    own = max(start for start in starts if start < field.span.start)
    if own != starts[-1]:
        return [Splice(Span(own, starts[starts.index(own) + 1]), "")]
    if own != starts[0]:
        start = next((join.start for join in children(node, "field_join") if join.end == own), own)
        end = [part.end for part in node.children if part.kind.startswith("field_")][-1]
        return [Splice(Span(start, end), "")]
    is_alone = not line_at(text, node.end).strip()
    return style.delete_lines(text, [Span(gap_start(text, node.start) if is_alone else node.start, node.end)])


def _yaml_lines(plan: Plan, field: Field) -> Span:
    """A list's items may stand as far left as its key."""
    text, start, matter = plan.text, start_of_line(plan.text, field.line), child(plan.root, "front_matter")
    assert matter
    key = re.match(r"""\s*["']?(.*?)["']?\s*:(?:\s|$)""", line_at(text, start))
    if not key or not f".{field.key}".endswith(f".{key[1]}"):
        message = f'"{field.key}" shares its line with other values; remove what holds it'
        raise PlanError("bad_value", message, line=field.line)
    end, outer, _ = _block_under(text, start, matter.end)
    while re.match(rf"{outer}-(?:\s|$)", line_at(text, item := gap_end(text, end))):
        end = _block_under(text, item, matter.end)[0]
    return Span(start, end)


def _line_value(value: str) -> str:
    return write_value(style.one_line(value, "value of a field line", may_be_empty=True))


def yaml_scalar(value: str, quote: str = "") -> str:
    if value.isprintable():
        if quote == "'":
            return "'" + value.replace("'", "''") + "'"
        is_plain = re.fullmatch(_PLAIN_YAML, value) and value == value.strip()
        if quote != '"' and is_plain and value.lower() not in _YAML_WORDS:
            return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda char: f"\\u{ord(char[0]):04x}", quoted)


def _add_nested(plan: Plan, key: str, value: str) -> Splice | None:
    """Add `a.b.c` inside the deepest of `a.b` and `a` that the front matter has, if it has either."""
    text, names, matter = plan.text, key.split("."), child(plan.root, "front_matter")
    holders = ((find_field(plan.fields, ".".join(names[:at])), names[at:]) for at in range(len(names) - 1, 0, -1))
    holder, rest = next(((field, rest) for field, rest in holders if field and field.style != FIELD_LINE), (None, []))
    if holder is None or matter is None:
        return None
    is_mapping = isinstance(holder.value, dict) and holder.style  # an alias has no style
    if not all(rest) or not (is_mapping or holder.span.start == holder.span.end):
        raise PlanError(
            "bad_value", f'"{holder.key}" is not a mapping of its own, so it cannot hold {key}', line=holder.line
        )
    keys, scalar = [*map(yaml_scalar, rest)], yaml_scalar(value)
    if text[holder.span.start : holder.span.end].endswith("{"):
        pair = ": {".join(keys) + f": {scalar}" + "}" * (len(keys) - 1)
        return insertion(holder.span.end, pair + ", " * bool(holder.value))
    end, outer, step = _block_under(text, start_of_line(text, holder.line), matter.end)
    lines = [f"{outer}{step * depth}{name}:" for depth, name in enumerate(keys, 1)]
    return style.insert_lines(text, end, [*lines[:-1], f"{lines[-1]} {scalar}"])


def _block_under(text: str, start: int, limit: int) -> tuple[int, str, str]:
    """For the YAML key on the line at `start`: where its lines end, its indentation, and what they add to that."""
    first, *others = lines_with_ends(text[start:limit])
    outer, step, end, position = indent_of(first), "", start + len(first), start + len(first)
    for line in others:
        position += len(line)
        if line.strip() and len(indent_of(line)) > len(outer):
            end, step = position, step or indent_of(line)[len(outer) :] * (line.strip()[0] != "#")
        elif line.strip()[:1] not in ("", "#"):
            break
    return end, outer, step or "  "


def _add_flat(plan: Plan, key: str, value: str) -> Splice:
    """Add a field where the plan keeps its others: a line after the last, or else in the front matter."""
    text, nodes, matter = plan.text, field_nodes(plan), child(plan.root, "front_matter")
    if matter and not nodes:
        closing = line_start(text, line_end_before(text, matter.end))
        keys = [find_field(plan.fields, name) for name in plan.fields]
        indent = indent_of(text[line_start(text, keys[0].span.start) :][:200]) if keys and keys[0] else ""
        line = f"{indent}{yaml_scalar(key)}: {yaml_scalar(value)}"
        return style.insert_lines(text, closing, [line])
    if re.search(r"[*:]", key):
        raise PlanError("bad_text", "a field's key cannot hold * or :")
    close = ":**" if nodes and (child_text(nodes[0], "field_close") or "").startswith(":") else "**:"
    line = f"**{key}{close} {_line_value(value)}".rstrip()
    if nodes:
        # The last field of the header, not a `**Goal**` further down; and not in the middle of its paragraph.
        first_heading = next((s.node.start for s in plan.sections if s.node.start > nodes[0].start), len(text))
        last = [node for node in nodes if node.start < first_heading][-1]
        wrapped = line_at(text, last.end).strip()[:1] not in ("", "#", "<")
        return style.insert_lines(text, last.start if wrapped else last.end, [line])
    title = next((section for section in plan.sections[:1] if is_title(section)), None)
    return style.insert_paragraph(text, title.node.heading.end if title else int(text.startswith(BOM)), [line])
