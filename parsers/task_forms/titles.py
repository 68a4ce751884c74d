"""Split a heading's or a bullet's text into its label, title and status."""

from typing import NamedTuple

from planctl.model.plan.task_text import read_wording
from planctl.model.status import Status
from planctl.model.text import BLANK
from planctl.model.tree.node import Span, child, child_text
from planctl.parsers.plan_rules import PlanRules
from planctl.parsers.task_forms.lines import LONGEST_LINE, Marker, read, status_of


class Titled(NamedTuple):
    """`word` is that of the label, such as `Task` or `Phase`. `text` has the space before it."""

    text: Span
    marker: Marker | None
    word: str
    id: str | None
    title: str
    remark: str

    @property
    def opens_with_status(self) -> bool:
        return bool(self.marker and self.marker.span.start < self.text.start)

    @property
    def status(self) -> Status:
        return self.marker.status if self.marker else Status.PENDING


def read_titled(text: str, span: Span, rules: PlanRules) -> Titled:
    tree = read("titled", text, Span(span.start, min(span.end, span.start + LONGEST_LINE)))
    status, label, title = child(tree, "status"), child(tree, "label"), child(tree, "title")
    if title:
        own = Span(title.start, span.end if title.end >= span.start + LONGEST_LINE - 1 else title.end)
    else:
        own = Span(label.end, label.end) if label else Span(span.end, span.end) if status else span
    written = text[own.start : own.end]
    wording = read_wording(rules.as_plain_text(written) if label else rules.as_task_text(written))
    name = (child_text(label, "label_number") or "").replace("\\", "") or wording.id
    word = (child_text(label, "label_word") or "").strip(BLANK + "#")
    marker = Marker(status.span, status_of(status.text)) if status else None
    return Titled(own, marker, word, name, wording.title, (child_text(tree, "remark") or "").lstrip("*)").strip())
