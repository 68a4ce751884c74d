"""Find what may still be open in a plan whose tasks, which have no checkbox, are all finished.

Such a plan ticks what is done, and often just lists the rest. While a task is open it is not complete anyway, so these
looser guesses give no warning until then.
"""

import re
from collections.abc import Sequence

from planctl.model.plan.phase import says_finished
from planctl.model.status import Status
from planctl.model.status_words import CROSSES
from planctl.model.text import heading_key
from planctl.model.tree.node import Span
from planctl.model.vocabulary import STATUS_LABEL_WORD, TASK_WORD
from planctl.parsers.lexer import Line
from planctl.parsers.missing_checkboxes import DRAWN_CHECKBOXES, NOTHING, REMAINING
from planctl.parsers.task_forms.bullets import is_a_title
from planctl.parsers.task_forms.lines import expected_marker, status_alone
from planctl.parsers.task_forms.outline import Found, Heading, Outline, holders_of
from planctl.parsers.task_forms.tables import is_rule

# The start of a heading or label over work that is yet to come.
_AHEAD = (
    rf"{REMAINING}$|(?:{TASK_WORD}|steps|implementation(?: steps| plan)?|roadmap|now)\W*$"
    r"|(?:(?:what.?s |up )?next|later|future|upcoming|coming|planned|backlog|to ?dos?|remaining|someday|wish ?list"
    r"|nice to haves?|(?:high|medium|low) priority|(?:short|near|mid|medium|long) term|follow ups?)\b"
    r"|.*\W(?:planned|upcoming|next|later|future)\W*$"
)
_PARTLY = (
    r"(?i)\b(?:partial(?:ly)?|partly|mostly|except|pending|remaining|todo|not yet)\b(?<!no remaining)"
    r"|(?<![\d.])\d\d?%(?= ?(?:$|\)|done|complete))|\((\d+)/(?!\1\b)\d+\)"
)
_OPEN_LINE = rf"[\s>]*(?:[-*+] +)?(?:[{DRAWN_CHECKBOXES}]|\[ \])(.+)|.*\w \((?i:to ?do|wip|in progress)\)\s*$"


def doubt_what_is_left(outline: Outline, tasks: Sequence[Found]) -> None:
    """The first such line is enough."""
    if not all(task.form.status.finished for task in tasks):
        return
    if task := next((task for task in tasks if _is_partly_done(outline, task)), None):
        outline.doubt(task.line, "is marked as finished, but says that some of it is not")
    elif line := _open_line(outline, tasks) or _work_ahead(outline, tasks):
        outline.doubt(line, "may be open work, but is not counted; give it a status")


def _is_partly_done(outline: Outline, task: Found) -> bool:
    """By a remark on its status, by how its title ends, or by a Status line under a heading's own status."""
    if task.form.status is not Status.COMPLETED:
        return False
    after = outline.text[task.marker.end : (task.status_line or task.line).end]
    ending = re.search(r"\([^()]{1,12}\)?\s*$", task.title[-20:])
    remark = re.split(r"(?<!\\)\|", after)[0] if task.marker.start >= task.text.end and task.form.name != "todo" else ""
    if any(re.search(_PARTLY, said.strip()[:80]) for said in (remark, ending[0] if ending else "")):
        return True
    own = outline.text[task.own.end : task.end].split("\n#")[0]
    stated = re.search(rf"(?m)^[-+*_ ]{{0,5}}{STATUS_LABEL_WORD}[^\r\n]*", own)
    marker = stated and expected_marker(stated[0], Span(0, len(stated[0])), "status_line")
    return bool(marker and not marker.status.finished and marker.status is not Status.UNKNOWN)


def _open_line(outline: Outline, tasks: Sequence[Found]) -> Line | None:
    """A line in none of the forms that has an empty checkbox, or a cell that says that it is open."""
    counted = {task.line.number for task in tasks}
    for at, (line, heading) in enumerate(zip(outline.lines, outline.above, strict=True)):
        if line.kind not in ("TEXT", "WRAPPED", "QUOTE", "ITEM") or line.number in counted or _holds_no_work(heading):
            continue
        text = outline.text_of(line)[:500].rstrip()
        cells = (
            [cell.strip() for cell in text.split("|")[2:]] if text.startswith("|") and not _is_head(outline, at) else []
        )
        if any(cell and cell[0] not in CROSSES and _says_open(cell) for cell in cells):
            return line
        if (found := re.match(_OPEN_LINE, text)) and is_a_title((found[1] or text).strip()):
            return line
    return None


def _says_open(cell: str) -> bool:
    """`New` and `Active` are no status outside a Status column."""
    is_plain = re.search(rf"(?i)[{DRAWN_CHECKBOXES}🚧]|\[ \]|to ?do|pending|progress|not started", cell)
    return bool(is_plain) and status_alone(cell) in (Status.PENDING, Status.IN_PROGRESS)


def _work_ahead(outline: Outline, tasks: Sequence[Found]) -> Line | None:
    """A bullet, row or subheading under `Next steps`, or under `v2` where `v1` has the tasks."""
    counted, holders = {task.line.number for task in tasks}, holders_of(tasks)
    series = {_series(outline, one) for one in outline.headings if one in holders or one.line.number in counted} - {
        None
    }
    inside: set[Heading] = set()  # a task's details, and what is declared finished
    ahead: set[Heading] = set()
    for one in outline.headings:
        if one.line.number in counted or one.parent in inside or says_finished(outline.text_of(one.line)):
            inside.add(one)
        elif one not in holders and (
            one.parent in ahead or re.match(_AHEAD, one.key) or _series(outline, one) in series
        ):
            ahead.add(one)
    is_labelled = False
    for at, (line, heading) in enumerate(zip(outline.lines, outline.above, strict=True)):
        text = outline.text_of(line).strip()
        is_row = line.kind in ("TEXT", "WRAPPED") and text.startswith("|")
        if line.kind == "HEADING" or (line.kind == "TEXT" and not is_row):
            is_label = line.kind == "TEXT" and len(text) < 60 and text.endswith((":", "**")) and heading not in inside
            is_labelled = is_label and bool(re.match(_AHEAD, heading_key(text)))
        if line.kind == "HEADING":
            assert heading
            is_entry = heading in ahead and (heading.parent in ahead or not re.match(_AHEAD, heading.key))
        else:
            is_listed = line.kind == "ITEM" or (is_row and not _is_head(outline, at) and not is_rule(outline, line))
            is_entry = is_listed and (heading in ahead or is_labelled)
        if is_entry and line.number not in counted and not _holds_no_work(heading):
            own = text if is_row else outline.text[slice(*line.inner)]
            if not says_finished(own) and not re.match(NOTHING, own):
                return line
    return None


def _series(outline: Outline, heading: Heading) -> tuple[int, str] | None:
    """`v1.2` and `v2` are of one series. A bare number may just number the document's sections."""
    found = re.match(r"\W*([^\W\d]{1,12})[ -]?\d", outline.text[slice(*heading.line.inner)])
    return (heading.line.level, found[1].casefold()) if found else None


def _is_head(outline: Outline, at: int) -> bool:
    return any(is_rule(outline, line) for line in outline.lines[at + 1 : at + 2])


def _holds_no_work(heading: Heading | None) -> bool:
    if heading is None:
        return False
    return heading.is_log or heading.is_criteria or bool(re.search(r"legend|^key$|\boptional\b", heading.key))
