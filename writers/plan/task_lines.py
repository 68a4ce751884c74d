"""Changes within one task: its marker, title, tags and details."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from planctl.intent.dialect_syntax import StatusChange, as_past
from planctl.intent.places import details_end
from planctl.intent.positions import gap_start, line_at, line_end_before, merge_spans
from planctl.intent.splice import Splice, insertion
from planctl.intent.titles import trailer_of
from planctl.model.errors import PlanError
from planctl.model.escapes import escape_line, write_value
from planctl.model.plan.details import Detail
from planctl.model.plan.task import Task, label_of, own_text, subtask_nodes, surroundings
from planctl.model.plan.task_text import first_line_end, open_marks, tag_key
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import BLANK, SPACES, indent_of, seen, split_lines, width
from planctl.model.tree.node import Node, Span, children
from planctl.model.tree.syntax import TagNode, children_of
from planctl.writers import style
from planctl.writers.plan.task_forms import as_written, set_marker

_PAIRS = (("[", "]"), ("](", ")"), ("<!--", "-->"))


def set_status(task: Task, status: Status, *, is_claim: bool = False) -> Splice:
    """Replace the character between the task's brackets."""
    if form := task.node.form:
        return set_marker(task, form, status)
    dialect = surroundings(task).dialect
    if status is Status.BLOCKED and dialect.reason_blocks:
        status = Status.PENDING
    if status in TAGGED_STATUSES and dialect.has_status_tag:
        status = Status.PENDING
    if status is Status.IN_PROGRESS and dialect.claim_keeps_checkbox and (is_claim or "claimed" in task.tags):
        status = Status.PENDING
    return Splice(task.marker_span, surroundings(task).marker_for(task, status))


def change_status(text: str, task: Task, status: Status, change: StatusChange) -> list[Splice]:
    """The marker, and the details that go with it."""
    splices = [set_status(task, status), *remove_details(text, change.dropped)]
    for span in (detail.lines[0] for detail in change.relabelled):
        splices.append(Splice(span, as_past(text[span.start : span.end])))
    splices += set_tags(task, change.tags) if change.tags else []
    return [*splices, add_details(text, task, change.added, None)] if change.added else splices


def remove_details(text: str, details: Iterable[Detail]) -> list[Splice]:
    """One that stands apart takes the gap above it too, if a gap follows."""
    going = merge_spans(span for detail in details for span in detail.lines)
    is_apart = [not line_at(text, end).strip(BLANK) and end < len(text) for _, end in going]
    spans = [
        Span(gap_start(text, start) if apart else start, end)
        for (start, end), apart in zip(going, is_apart, strict=True)
    ]
    return style.delete_lines(text, spans)


def set_detail(text: str, detail: Detail, new: str) -> list[Splice]:
    """Keep its bullet. Its later lines go, as they are part of what it said."""
    first, *later = dict.fromkeys(detail.lines)
    line = line_at(text, first.start)
    lead = re.match(r"\s*(?:(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+)?", line)
    assert lead
    written = style.newline_at(text, first.start).join(detail_lines(lead[0], [new]))
    span = Span(first.start + lead.end(), line_end_before(text, first.end))
    return [Splice(span, written[lead.end() :]), *style.delete_lines(text, later)]


def remove_from_line(task: Task, span: Span) -> Splice:
    """A tag or remark, with the space before it."""
    return Splice(_with_gap(task.node.paragraph, span), "")


def format_tag(key: str, value: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*", key):
        raise PlanError("bad_text", f'"{key}" is not a tag key: use letters, digits, - and _, a letter first')
    if re.search(r"[\[\]`]|^//", style.one_line(value, f"value of the tag {key}")):
        raise PlanError("bad_text", f"the value of the tag {key} cannot hold [, ] or `, or start with //")
    return f"[{key}:{write_value(value.strip())}]"


def set_title(task: Task, title: str) -> list[Splice]:
    """Put the title where its first piece is, and drop any pieces between or after the tags on that line."""
    rest, label = task.node.paragraph, label_of(task)
    line_end = first_line_end(rest)
    line = rest.text[: line_end - rest.start]
    suffix = surroundings(task).dialect.commit_suffix
    kept = trailer_of(line, suffix)
    if suffix and not kept:  # tags may follow the commit
        title += "" if trailer_of(title, suffix) else trailer_of(task.title, suffix)
    end = line_end if trailer_of(title, suffix) else rest.start + len(line.rstrip(BLANK)) - len(kept)
    title += "".join(mark for mark in open_marks(label)[::-1] if line.count(mark) > 1)
    spans = [_trimmed(piece, end) for piece in children(rest, "title")]
    spans = [span for span in spans if span.start < span.end]
    if not spans:
        at = label.start + len(label.text.rstrip(BLANK)) if label else rest.start
        return [insertion(at, f" {title}")]
    return [Splice(spans[0], as_written(task, title)), *(Splice(_with_gap(rest, span), "") for span in spans[1:])]


def _new_tag_position(rest: Node, commit_suffix: str) -> int:
    """At the end of the first line; or of the paragraph, if tags are there or something is open across lines."""
    text, line_end = rest.text, first_line_end(rest)
    line = text[: line_end - rest.start]
    is_open = line.count("`") % 2 or any(line.count(left) > line.count(right) for left, right in _PAIRS)
    if is_open or any(tag.end > line_end for tag in children_of(rest, TagNode)):
        line = text
    return rest.start + len(line.rstrip(BLANK)) - len(trailer_of(split_lines(line.rstrip(BLANK))[-1], commit_suffix))


def set_tags(task: Task, tags: Mapping[str, str | None]) -> list[Splice]:
    """Set each tag in its place, or after the others. None removes a tag."""
    rest = task.node.paragraph
    end = _new_tag_position(rest, surroundings(task).dialect.commit_suffix)
    if (form := task.node.form) and form.name != "bullet":  # its text has no later lines of details
        end = rest.start + len(rest.text.rstrip(BLANK))
    splices = []
    for key, value in tags.items():
        old = [tag for tag in children_of(rest, TagNode) if tag_key(tag) == key.lower()]
        if value is not None:
            new = format_tag(key, value)
            if old:
                splices.append(Splice(old.pop(0).value.span, as_written(task, write_value(value.strip()))))
            else:
                splices.append(insertion(end, f" {as_written(task, new)}"))
        splices += [Splice(_with_gap(rest, tag.span), "") for tag in old]
    return splices


def add_details(text: str, task: Task, details: Iterable[str], model: Task | None) -> Splice:
    """Add bullets after the task's own details, in the style of those or else of `model`'s."""
    bullet = detail_bullet(task.node.bullet.text, task, model)
    # After a subtask, a bullet is the task's own only if it is indented no further than that subtask.
    if subtasks := [node for node in subtask_nodes(task.node) if node.start < details_end(task)]:
        bullet = min(indent_of(bullet), indent_of(subtasks[-1].bullet.text), key=width) + bullet.lstrip()
    return style.insert_item(text, details_end(task), detail_lines(bullet, details))


def detail_lines(bullet: str, details: Iterable[str]) -> list[str]:
    lines = []
    for detail in details:
        first, *rest = style.inert_lines(detail, "detail")
        lines += style.item_lines(bullet, [escape_line(first), *rest])
    return lines


def detail_bullet(own: str, *models: Task | None) -> str:
    """For a detail of a task whose bullet is `own`: that of the first model at the same depth that has details."""
    for source in models:
        if source and indent_of(source.node.bullet.text) == indent_of(own):
            first = next(filter(str.strip, split_lines(own_text(source.node))), "")
            if found := re.match(r"[ \t]+[-*+][ \t]", first):
                return found[0]
    mark = seen(own).strip(BLANK)
    return f"{style.under(style.next_bullet(own, step=0))}{mark if mark in ('*', '+') else '-'} "


def _trimmed(piece: Node, end: int) -> Span:
    text = piece.text[: max(end - piece.start, 0)]
    return Span(piece.start + len(text) - len(text.lstrip(BLANK)), piece.start + len(text.rstrip(BLANK)))


def _with_gap(rest: Node, span: Span) -> Span:
    """The span with the space before it, unless that space also parts it from what follows."""
    before, after = rest.text[: span.start - rest.start], rest.text[span.end - rest.start :]
    if after[:1] not in BLANK:
        return span
    if before.rstrip(SPACES).endswith(("\r", "\n")) and after.lstrip(SPACES)[:1] not in "\r\n":
        return Span(span.start, span.end + len(indent_of(after)))  # the line keeps its indentation
    return Span(rest.start + len(before.rstrip(BLANK)), span.end)
