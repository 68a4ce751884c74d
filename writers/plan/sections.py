"""Adding, rewriting, cutting and putting back sections and phases."""

from __future__ import annotations

import re
from collections.abc import Sequence

from planctl.dialects.devloop import DEVLOOP
from planctl.intent.places import home_of_tasks, opened_by, required_phases
from planctl.intent.positions import content_end, gap_end, gap_start, is_filler, line_at, line_end_before, line_start
from planctl.intent.shared_text import SharedText, without
from planctl.intent.splice import Splice, insertion
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of, log_section
from planctl.model.plan.section import Section, heading_text, phase_number
from planctl.model.text import is_open_ended
from planctl.model.tree.node import Span, child
from planctl.writers import style
from planctl.writers.plan import move
from planctl.writers.plan.phase_summaries import new_status_line

_LIST_ITEMS = ("- ", "* ", "+ ")


def add_section(plan: Plan, title: str, body: Sequence[str], *, before_log: bool = False) -> Splice:
    """A new H2, at the end of the plan or before its Progress Log; but an Overview goes first."""
    log = log_section(plan) if before_log else None
    position = log.node.start if log and log.level <= 2 else SharedText(plan).footer_start()
    position = first.node.start if (first := opened_by(plan, title)) else position
    return style.insert_paragraph(plan.text, position, [f"## {title}", *([""] if body else []), *body])


def add_phase(plan: Plan, number: str, title: str) -> Splice:
    """A phase after the last one, with the same level, punctuation and separator."""
    phases, position = required_phases(plan), end_of_phases(plan)
    status = new_status_line(dialect_of(plan))
    if not phases:
        heading = f"{'#' * phase_level(plan)} {dialect_of(plan).first_phase[1].format(number)}{title}"
        return style.insert_paragraph(plan.text, position, [heading, *status])
    last = phases[-1]
    heading = f"{'#' * last.level} {_phase_label(last, number)}{title}"
    separator = style.separator_before(plan.text, last.node.start) if len(phases) > 1 else [""]
    return style.insert_lines(plan.text, content_end(plan.text, position), [*separator, heading, *status])


def add_phase_beside(plan: Plan, neighbour: Section, is_before: bool, number: str, title: str) -> Splice:
    label = (
        _phase_label(neighbour, number) if phase_number(neighbour) else dialect_of(plan).first_phase[1].format(number)
    )
    lines = [f"{'#' * neighbour.level} {label}{title}", *new_status_line(dialect_of(plan))]
    if is_before:
        return style.insert_lines(plan.text, neighbour.node.start, [*lines, *_separator(plan, neighbour)])
    return style.insert_lines(plan.text, block_of(plan, neighbour).end, [*_separator(plan, neighbour), *lines])


def block_of(plan: Plan, section: Section) -> Span:
    """The section, less the gap or rule at its end, and what belongs to the rest of the plan."""
    end = SharedText(plan).movable_end(section.node, section.node.end)
    return Span(section.node.start, max(content_end(plan.text, end), section.node.heading.end))


def peers_of(plan: Plan, section: Section) -> list[Section]:
    return [other for other in plan.sections if other.parent is section.parent and other.level == section.level]


def _separator(plan: Plan, section: Section) -> list[str]:
    """What parts the phases there from one another."""
    phases = [other for other in peers_of(plan, section) if bool(phase_number(other)) == bool(phase_number(section))]
    return style.separator_before(plan.text, phases[max(phases.index(section), 1)].node.start) if phases[1:] else [""]


def move_section(plan: Plan, section: Section, neighbour: Section, is_before: bool) -> tuple[list[Splice], list[Span]]:
    """Also the blocks around which gaps and rules may change."""
    ruler, peers = move.Ruler(plan.text), peers_of(plan, neighbour)
    text, block = ruler.text, ruler.whole(block_of(plan, section))
    if section in peers:
        first, last = sorted(map(peers.index, (section, neighbour)))
        run = [ruler.whole(block_of(plan, other)) for other in peers[first : last + 1]]
        if len(move.joined(text, run, content_end)) == 1:
            at = peers.index(neighbour) - first + (not is_before)
            return ruler.fitted(move.reorder(text, run, [block], at)), run
    beside, lines = ruler.whole(block_of(plan, neighbour)), text[block.start : block.end]
    gap = "".join(line + style.newline_at(text, beside.start) for line in _separator(plan, neighbour))
    arrival = insertion(beside.start, lines + gap) if is_before else insertion(beside.end, gap + lines)
    return ruler.fitted([arrival, Splice(_with_a_gap(plan, section, block), "")]), [beside]


def remove_section(plan: Plan, section: Section, pieces: Sequence[Span]) -> list[Splice]:
    """`pieces` are its lines, less those that the rest of the plan needs."""
    if list(pieces) == [section.node.span]:
        return style.delete_lines(plan.text, [_with_a_gap(plan, section, block_of(plan, section))])
    text = plan.text
    ends = [max(gap_start(text, piece.end), piece.start) for piece in pieces[1:]]
    return style.delete_lines(
        text, [pieces[0], *(Span(piece.start, end) for piece, end in zip(pieces[1:], ends, strict=True))]
    )


def _with_a_gap(plan: Plan, section: Section, block: Span) -> Span:
    """The separator above it; or for the first of its kind, the one below."""
    peers = peers_of(plan, section)
    previous = peers[peers.index(section) - 1] if section is not peers[0] else None
    is_first = previous is None or bool(phase_number(previous)) != bool(phase_number(section))
    if is_first and section is not peers[-1] and is_filler(plan.text[block.end : section.node.end]):
        return section.node.span
    return Span(content_end(plan.text, block.start), block.end)


def phase_level(plan: Plan) -> int:
    phases = required_phases(plan)
    return phases[-1].level if phases else first_phase_position(plan)[1]


def end_of_phases(plan: Plan) -> int:
    phases = required_phases(plan)
    return min(phases[-1].node.end if phases else first_phase_position(plan)[0], SharedText(plan).footer_start())


def first_phase_position(plan: Plan) -> tuple[int, int]:
    """The position and heading level for a phase in a plan that has none."""
    holder = home_of_tasks(plan, DEVLOOP.task_headings)
    level = dialect_of(plan).first_phase[0]
    if holder:
        return holder.node.end, level if holder.level <= 2 and not dialect_of(plan).task_scope else min(
            holder.level + 1, 6
        )
    log = log_section(plan)
    return (log.node.start, max(log.level, level)) if log else (len(plan.text), level)


def _phase_label(model: Section, number: int | str) -> str:
    label = child(heading_text(model), "phase_label")
    if label is None:
        first = model.title.partition(" ")[0]
        return f"{number}{first[len(first.rstrip('.):')) :]} "
    rest = heading_text(model).text[len(label.text) :].removeprefix("\\")
    dash = next((mark for mark in (" - ", " – ", " — ", ". ", "\uff1a") if rest.startswith(mark)), ": ")
    spelled = "".join(str(number) if part.kind == "phase_number" else part.text for part in label.children)
    # The neighbour's emoji and outline number are its own.
    lead = r"^[\W\d_]*" if label.text[-1].isascii() and child(label, "phase_word") else r"^\W*"
    return re.sub(lead, "", spelled) + dash


def set_body(plan: Plan, section: Section, kept: Sequence[Span], lines: Sequence[str]) -> list[Splice]:
    """Replace what is between the blank lines at the section's two ends, less the lines `kept`."""
    text, heading = plan.text, section.node.heading
    first, *others = without(Span(heading.end, section.node.end), kept) or [Span(heading.end, heading.end)]
    end = max(gap_start(text, first.end), first.start)
    start = min(gap_end(text, first.start), end)
    splices = style.delete_lines(text, [Span(span.start, _gap_start(text, span)) for span in others])
    if start < end and lines:
        parted = [*lines, *[""] * (end == first.end and bool(kept))]
        splices.append(Splice(Span(start, line_end_before(text, end)), style.newline_at(text, start).join(parted)))
    elif start < end:
        splices += style.delete_lines(text, [Span(first.start, end)])
    elif lines:
        splices.append(style.insert_lines(text, end, ["", *lines, *[""] * (end == first.end and bool(kept))]))
    return splices


def _gap_start(text: str, span: Span) -> int:
    return max(gap_start(text, span.end), span.start)


def append_body(plan: Plan, section: Section, lines: Sequence[str]) -> list[Splice]:
    """Add lines at the section's end: straight after a list if they go on with it, or else after a gap."""
    if not lines:
        return []
    text = plan.text
    end = max(content_end(text, SharedText(plan).end_of(section.node)), section.node.heading.end)
    last = line_at(text, line_start(text, line_end_before(text, end)))
    joins_list = lines[0].startswith(_LIST_ITEMS) and last.lstrip().startswith(_LIST_ITEMS)
    return [style.insert_lines(text, end, [*([] if joins_list else [""]), *lines])]


def check_stays_inside(new: Plan, level: int, peers: int) -> None:
    """Raise if new text gave the plan more than `peers` headings at `level` or above."""
    if count_headings(new, level) > peers:
        message = f"the text has a heading that would end the section; use {'#' * (level + 1)} or deeper"
        raise PlanError("unsafe_edit", message)


def count_headings(plan: Plan, level: int) -> int:
    return sum(section.level <= level for section in plan.sections)


def paste(plan: Plan, position: int, source: Plan, span: Span) -> Splice:
    """Insert whole sections of another document, word for word."""
    text, block = plan.text, source.text[span.start : span.end]
    newline = style.newline_at(text, position)
    if position == len(text) and is_open_ended(text):
        block = newline + block[: line_end_before(block, len(block))]
    elif position < len(text) and is_open_ended(block):
        block += newline * 2
    return insertion(position, block)
