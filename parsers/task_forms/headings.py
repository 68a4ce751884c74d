"""Find the headings that are tasks: those that name one, those with a status, and their numbered siblings."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planctl.model.dependencies.references import items_of
from planctl.model.plan.task_text import read_wording
from planctl.model.status import Status, in_words
from planctl.model.text import heading_key
from planctl.model.tree.node import Span, child
from planctl.model.tree.syntax import Form
from planctl.model.vocabulary import PHASE_WORD, STATUS_LABEL_WORD, TASK_WORD
from planctl.parsers.lexer import Line
from planctl.parsers.missing_checkboxes import REMAINING
from planctl.parsers.plan_rules import rules_of
from planctl.parsers.task_forms.lines import ANY_EMOJI, Marker, expected_marker, may_say_status, status_alone
from planctl.parsers.task_forms.outline import NOT_WORK, Found, Heading, Outline, names_of
from planctl.parsers.task_forms.titles import Titled, read_titled

_PROSE = (
    r"(?:(?:\w+ )?(?:overview|summary|notes?|context|background|references?|links|introduction|purpose|architecture"
    r"|design|approach|decisions?|questions|dependencies|files|history|changelog|log|appendix|resources|conclusion"
    r"|objectives?|problem|usage|contents|conventions|timeline|order|strategy)|see also|about|how to .*|done when)\W*"
)
_NUMBERED = r"\W*(?:[^\W\d]{1,12}[ -]?)?\d{1,3}(?:\\?\.\d+)*[a-z]?\**(?:\\?[.):](?!\d)|\s*[–—]|\s\\?-\s|(?<=\.\d)\s)"
_SENTENCE = r"\d\s+[a-z]"  # from the end of the label in `Task 2 was dropped`
_UNNUMBERED_TASK = rf"[\W_]*(?!(?i:tasks|subtasks)){TASK_WORD}(?: [A-Z]\d*|-[A-Z-]*\d[\w-]*)?\**\s?[:\uff1a]\W*\w"


@dataclass(eq=False)
class _Candidate:
    heading: Heading
    titled: Titled
    marker: Marker | None
    status_line: Line | None
    is_named: bool
    is_numbered: bool
    group_status: Status | None  # of a heading such as `Done`, which only sorts what is under it
    stands_bare: bool = False  # it is a task even with no status


def task_headings(outline: Outline, others: Sequence[Found]) -> list[Found]:
    """`others` are the bullets, rows and checkboxes, in order. Above those, a heading's status only sums them up."""
    return _Headings(outline, others).found()


def may_be_a_task(heading: str, body: str) -> bool:
    """A quick test, which no task fails."""
    has_name = re.search(rf"(?:{TASK_WORD}|(?i:iteration))[\W\d]|T\d", heading) and re.search(r"[\d:\uff1a]", heading)
    return bool(has_name or re.search(rf"{STATUS_LABEL_WORD}[*_ ]*[:\uff1a]", body) or may_say_status(heading))


class _Headings:
    def __init__(self, outline: Outline, others: Sequence[Found]) -> None:
        self._outline, self._others = outline, others
        self._starts = [task.own.start for task in others]
        self._in_a_table = {name for task in others if task.form.name == "row" for name in task.names}
        wanted = [heading for heading in outline.headings if not heading.is_log and not heading.is_criteria]
        self._candidates = {heading: self._candidate(heading) for heading in wanted}
        titles = [one for one in self._candidates.values() if one.heading.line.level == 1]
        if titles and not any(one.is_named or one.marker for one in titles[1:]):
            del self._candidates[titles[0].heading]  # the plan's own title

    def found(self) -> list[Found]:
        siblings: dict[tuple[Heading | None, int], list[_Candidate]] = {}
        for heading, one in self._candidates.items():
            siblings.setdefault((heading.parent, heading.line.level), []).append(one)
        chosen = {one.heading: one for group in siblings.values() for one in self._chosen(group)}
        tasks: list[Found] = []  # last first, so that what is under a heading is known before it
        for one in reversed(self._candidates.values()):
            end = self._end(one.heading)
            under = self._others_under(one.heading)
            for task in reversed(tasks):
                if task.own.start >= end:
                    break
                under.append(task)
            if one.heading in chosen and (one.is_named or not under):
                tasks.append(self._task(one))
            elif one.marker and not one.marker.status.finished and all(task.form.status.finished for task in under):
                reason = f"is marked {in_words(one.marker.status)}, but every task under it is finished"
                self._outline.doubt(one.heading.line, reason)
        tasks.reverse()
        self._doubt_the_rest(list(siblings.values()), tasks)
        return tasks

    def _candidate(self, heading: Heading) -> _Candidate:
        text, dialect = self._outline.text, self._outline.dialect
        span, rules = Span(*heading.line.inner), rules_of(dialect)
        titled = read_titled(text, span, rules)
        own = text[slice(*titled.text)]
        label = None if titled.word else child(rules.as_task_text(own), "label")
        is_named = bool(
            (re.fullmatch(TASK_WORD, titled.word) and not re.match(_SENTENCE, text[titled.text.start - 1 : span.end]))
            or (label and (child(label, "task_word") or (titled.id or "")[:1].isalpha()))
            or re.match(_UNNUMBERED_TASK, own)
            or (dialect.otherwise and re.match(dialect.phase_word, f"{titled.word} {titled.id}"))
        )
        is_numbered = bool(titled.id or re.match(_NUMBERED, own))
        key = heading_key(titled.title)
        group = None if titled.id else status_alone(key)
        if titled.marker and not titled.id and not re.search(r"\w", titled.title):
            group = titled.status
        elif re.fullmatch(REMAINING, heading.key):
            group = Status.PENDING
        marker, status_line = titled.marker, None
        if not marker and (is_named or is_numbered or not re.fullmatch(_PROSE, key)):
            marker, status_line = self._status_line(heading, is_named)
        if group is not None or (not is_numbered and not is_named and re.fullmatch(NOT_WORK, key)):
            marker = status_line = None
        return _Candidate(heading, titled, marker, status_line, is_named, is_numbered, group)

    def _status_line(self, heading: Heading, is_named: bool) -> tuple[Marker | None, Line | None]:
        """`**Status:** done`, above any subheading. Only a heading that names a task may have an unknown one."""
        outline = self._outline
        for at in range(heading.first, heading.last):
            line = outline.lines[at]
            if line.kind == "HEADING":
                break
            is_own = line.kind in ("TEXT", "WRAPPED", "ITEM") and line.indent < 2
            if is_own and re.match(rf"[-+*_ ]{{0,5}}{STATUS_LABEL_WORD}", outline.text_of(line)):
                marker = expected_marker(outline.text, Span(line.start, line.end), "status_line")
                if marker and (is_named or marker.status is not Status.UNKNOWN):
                    return marker, line
        return None, None

    def _chosen(self, siblings: list[_Candidate]) -> Iterator[_Candidate]:
        """With no status, `6. Paint` is a task beside `5. Dig ✅`, and `P2 - Paint` beside `Done - Dig`."""
        said = [one for one in siblings if one.status_line]
        if len(said) == 1 and not said[0].is_named and not said[0].is_numbered:  # the status of a report, say
            said[0].marker = said[0].status_line = None
        marked = [one for one in siblings if one.marker and not one.is_named]  # a named one may lose its status
        models = [one for one in marked if one.is_numbered or self._has_status_for_label(one)]
        # One keeps its status, whatever is reopened, so that the others stay tasks. A word is never taken away.
        anchor = min(models, key=self._has_last_emoji, default=None)
        for one in siblings:
            is_listed = not self._in_a_table.isdisjoint(names_of(one.titled.id, one.titled.title))
            is_prose = re.fullmatch(f"{_PROSE}|{NOT_WORK}", heading_key(one.titled.title)) and not one.titled.word
            follows = one.is_numbered and anchor not in (None, one) and not is_prose
            one.stands_bare = not is_listed and (one.is_named or follows)
            if one.marker or one.stands_bare:
                yield one

    def _has_status_for_label(self, one: _Candidate) -> bool:
        marker = one.titled.marker
        return bool(marker and one.titled.opens_with_status and self._outline.text[marker.span.start].isalpha())

    def _has_last_emoji(self, one: _Candidate) -> bool:
        marker = one.titled.marker
        if not marker or one.titled.remark or one.titled.opens_with_status:
            return False
        return bool(re.fullmatch(rf" {ANY_EMOJI}\ufe0f?", self._outline.text[one.titled.text.end : marker.span.end]))

    def _task(self, one: _Candidate) -> Found:
        heading, titled, line = one.heading, one.titled, one.heading.line
        inherited = self._inherited(heading)
        status = one.marker.status if one.marker else inherited
        span = one.marker.span if one.marker else Span(line.inner[1], line.inner[1])
        if self._has_last_emoji(one):
            span = Span(titled.text.end, span.end)  # with its space, so that both can go
        after = read_wording(rules_of(self._outline.dialect).as_plain_text(titled.remark)).tags
        form = Form(
            "heading",
            status,
            titled.id,
            (titled.remark,) * bool(titled.remark),
            tuple(items_of(after.get("depends", ""))),
            group=int(bool(one.status_line)),
            blank=" {}",
            may_be_bare=one.stands_bare
            and inherited is Status.PENDING
            and self._status_line(heading, one.is_named)[0] is None,
        )
        own = Span(line.start, line.end)
        return Found(
            form,
            line,
            own,
            titled.text,
            span,
            heading.parent,
            titled.title,
            titled.id,
            bool(titled.word),
            self._end(heading),
            one.status_line,
        )

    def _inherited(self, heading: Heading) -> Status:
        """Under `Done` or `Phase 1 ✅`, a task with no status of its own is finished."""
        outer = self._candidates.get(heading.parent) if heading.parent else None
        if not outer or outer.is_named:
            return Status.PENDING
        said = outer.group_status or outer.titled.status
        return said if said.finished else Status.PENDING

    def _end(self, heading: Heading) -> int:
        """Before the blank lines and rules that part it from the next, and before a log."""
        lines, above = self._outline.lines, self._outline.above
        logs = (at for at in range(heading.first, heading.last) if (inner := above[at]) and inner.is_log)
        at = next(logs, heading.last) - 1
        while lines[at].kind in ("BLANK", "RULE"):
            at -= 1
        return lines[at].end

    def _others_under(self, heading: Heading) -> list[Found]:
        span = heading.line.start, self._outline.lines[heading.last - 1].end
        first, last = (bisect_left(self._starts, position) for position in span)
        return list(self._others[first:last])

    def _doubt_the_rest(self, groups: list[list[_Candidate]], tasks: list[Found]) -> None:
        """A phase with no task, and a plain heading among plain ones that have a status."""
        counted = {task.line.start for task in tasks}
        starts = sorted([*counted, *self._starts])
        names = {name for task in (*tasks, *self._others) for name in task.names}
        holders: set[Heading] = set()  # those that are a task, are in one, or have one under them
        inside: set[Heading] = set()
        for heading in self._outline.headings:
            if heading.line.start in counted or heading.parent in inside:
                inside.add(heading)
            at = bisect_left(starts, heading.line.start)
            if heading in inside or (at < len(starts) and starts[at] < self._outline.lines[heading.last - 1].end):
                holders.add(heading)
        names |= {one.titled.id for one in self._candidates.values() if one.heading in holders and one.titled.id}
        for siblings in groups if starts else ():
            has_plain_task = any(
                one.heading.line.start in counted and not one.is_numbered and not one.is_named for one in siblings
            )
            has_named_task = any(one.is_named and one.heading.line.start in counted for one in siblings)
            for one in siblings:
                if one.heading in holders or not names.isdisjoint(names_of(one.titled.id, one.titled.title)):
                    continue
                is_prose = re.fullmatch(f"{_PROSE}|{NOT_WORK}", heading_key(one.titled.title))
                is_phase = re.fullmatch(f"{PHASE_WORD}|(?i:step|stage|milestone)", one.titled.word)
                is_like_a_task = has_plain_task or (has_named_task and one.is_numbered)
                may_be_work = is_phase or (is_like_a_task and not is_prose and one.group_status is None)
                if may_be_work and not self._inherited(one.heading).finished:
                    self._outline.doubt(one.heading.line, "has no status and no task, so it is not counted")
                    break
