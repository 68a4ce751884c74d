"""Find the bullets that have a status emoji."""

import re
from collections.abc import Iterator

from planctl.model.plan.phase import says_finished
from planctl.model.status_words import CROSSES
from planctl.model.text import BLANK, heading_key
from planctl.model.tree.node import Span
from planctl.model.tree.syntax import Form
from planctl.parsers.plan_rules import rules_of
from planctl.parsers.task_forms.lines import ANY_EMOJI, may_say_status, status_alone
from planctl.parsers.task_forms.outline import NOT_WORK, Found, Outline
from planctl.parsers.task_forms.titles import read_titled


def emoji_bullets(outline: Outline) -> Iterator[Found]:
    if not re.search(ANY_EMOJI, outline.text):
        return
    outline.check_limit(
        [line for line in outline.lines if line.kind == "ITEM" and re.search(ANY_EMOJI, outline.text_of(line))]
    )
    for items, label in _lists(outline):
        found = {at: task for at in items if (task := _bullet(outline, at))}
        if not found:
            continue
        heading = outline.above[items[0]]
        is_work = not any(re.fullmatch(NOT_WORK, key) for key in (label, heading.key if heading else ""))
        is_titled_by_file = heading and not heading.parent and heading.line.level == 1 and not label
        if is_work or is_titled_by_file:
            yield from found.values()
            plain = (outline.lines[at] for at in items if at not in found and not _heads_a_list(outline, at))
            lines = [line for line in plain if _may_be_work(outline.text[slice(*line.inner)])]
            left = max(lines, key=lambda line: may_say_status(outline.text_of(line)), default=None)  # the likeliest
            if left and not (heading and heading.is_criteria):
                outline.doubt(left, "has no status, in a list of tasks that have one, so it is not counted")
        elif first := next((task for task in found.values() if is_plainly_open(outline, task)), None):
            outline.doubt(first.line, "looks open, but is not counted, as its list does not seem to be one of tasks")


def is_plainly_open(outline: Outline, task: Found) -> bool:
    """A cross or a stop sign also marks a drawback, or what is forbidden."""
    marker = outline.text[slice(*task.marker)].strip()
    return not task.form.status.finished and not (len(marker) <= 2 and marker.startswith((*CROSSES, *"⛔🚫🛑")))


def _lists(outline: Outline) -> Iterator[tuple[list[int], str]]:
    """The lines of each list's own items, with the key of the line that introduces it."""
    lists: list[tuple[int, list[int], str]] = []  # those that are open, each with its indentation
    label = ""
    for at, line in enumerate(outline.lines):
        heading = outline.above[at]
        if line.kind in ("BLANK", "WRAPPED") or (heading and heading.is_log and not lists):
            continue
        is_item = line.kind == "ITEM"
        while lists and line.indent < lists[-1][0] + (-1 if is_item else 2):
            yield lists.pop()[1:]
        if is_item and (not lists or line.indent >= lists[-1][0] + 2):
            lists.append((line.indent, [], label))
        if is_item:
            lists[-1][1].append(at)
        label = heading_key(outline.text_of(line)[:200]) if is_item or line.kind == "TEXT" else ""
    yield from (one[1:] for one in lists)


def _bullet(outline: Outline, at: int) -> Found | None:
    text, line = outline.text, outline.lines[at]
    end = outline.lines[_last_line(outline, at)].end
    if not re.search(ANY_EMOJI, text[line.inner[0] : end]):
        return None
    titled = read_titled(text, Span(line.inner[0], end), rules_of(outline.dialect))
    if not titled.marker or not re.search(ANY_EMOJI, text[slice(*titled.marker.span)]):
        return None
    if titled.remark[:1] not in ("", "(", "[", "<") or not (titled.id or is_a_title(titled.title)):
        return None
    own = Span(titled.text.start, end) if titled.opens_with_status else titled.text
    form = Form("bullet", titled.status, titled.id, (titled.remark,) * bool(titled.remark))
    return Found(
        form,
        line,
        Span(line.start, end),
        own,
        titled.marker.span,
        outline.above[at],
        titled.title,
        titled.id,
        has_label=bool(titled.word),
    )


def _last_line(outline: Outline, at: int) -> int:
    """Of the item's first paragraph."""
    lines = outline.lines
    while at + 1 < len(lines) and lines[at + 1].kind == "WRAPPED":
        if outline.text_of(lines[at + 1]).lstrip().startswith("|"):
            break
        at += 1
    return at


def is_a_title(title: str) -> bool:
    """Not a legend's `= done`, and not the label in `Status: ✅`."""
    bare = title.strip(BLANK + "*_=:-–—")
    first = re.split(f"{ANY_EMOJI}|/", bare)[0].strip(BLANK + "|,;·")
    is_legend = title.startswith("=") or (may_say_status(first) and status_alone(first))
    is_field = re.match(r"status$|(?:depends on|dependenc(?:y|ies)|blocked by):", heading_key(bare))
    return bool(re.search(r"\w", bare)) and not is_legend and not is_field


def _heads_a_list(outline: Outline, at: int) -> bool:
    """Of tasks: it is then their group."""
    lines, indent = outline.lines, outline.lines[at].indent
    for later in range(at + 1, len(lines)):
        line = lines[later]
        if line.kind not in ("BLANK", "WRAPPED") and line.indent < indent + 2:
            break
        if line.kind == "ITEM" and _bullet(outline, later):
            return True
    return False


def _may_be_work(text: str) -> bool:
    is_field = re.match(r"\*\*[^*]+(?:\*\*:|:\*\*)|(?i:notes?|see|files?|why|owner|depends on|verify):", text)
    is_result = says_finished(text) or re.match(r"(?i)\W*all\b.{0,60}\b(?:met|passed|passing|green)\b", text)
    return not is_field and not is_result and is_a_title(re.sub(ANY_EMOJI, "", text).strip(BLANK + "\ufe0f"))
