"""Add, rename and move phases. In a roadmap, each one's checkbox in the overview follows."""

from __future__ import annotations

import re

from planctl.editors.move import apply_move, arrival_window, checkboxes_of
from planctl.editors.renumber import follow_current_phase
from planctl.editors.sections import write_section
from planctl.editors.session import PlanSession
from planctl.intent.phase_checkboxes import checkbox_number, checkbox_without_heading, current_checkboxes
from planctl.intent.places import home_of_tasks, required_phases
from planctl.intent.positions import gap_start
from planctl.intent.splice import Splice
from planctl.intent.titles import checkbox_number_end, name_of, title_span
from planctl.model.dependencies.references import phase_named
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.phase_summaries import checkbox_of
from planctl.model.plan.plan import Plan, archived, dialect_of, task_index
from planctl.model.plan.section import Section, is_under, phase_number
from planctl.model.plan.task import Task
from planctl.model.text import number_key
from planctl.model.tree.node import Span, child, child_text
from planctl.parsers.plan_rules import rules_of
from planctl.proof import move_effects, plan_effects
from planctl.proof.effect import removing, together
from planctl.writers import style
from planctl.writers.plan import labels, move, numbering, sections
from planctl.writers.plan.names_in_use import names_used
from planctl.writers.plan.phase_summaries import add_phase_checkbox

Selector = str | int | Phase | None


def add_phase(session: PlanSession, title: str, before: Selector, after: Selector) -> Phase:
    session.need_checkboxes("add a phase")
    plan, title = session.plan, style.one_line(title, "title")
    session.siblings.reserve(plan)
    dialect, checkbox = dialect_of(plan), _listed_neighbour(session, before, after)
    neighbour = None if checkbox else _neighbour(session, before, after)
    if dialect.task_scope and not home_of_tasks(plan, ()):
        write_section(session, dialect.task_headings[0].title(), "", create=True, append=True)
        return add_phase(session, title, None, None)
    number, title = _own_number(plan, title)
    if number and number_key(number) in _numbers_in_use(session):
        raise PlanError("bad_value", f"the phase number {number} is already used", plan.path)
    is_listed = bool(number and checkbox_without_heading(plan, number))
    if is_listed and checkbox and (before is not None or after is not None):
        raise PlanError("bad_value", f"the phase number {number} is already used", plan.path)
    if checkbox and not is_listed:
        number = number or _number_among(session, _checkbox_numbers(plan, checkbox, before is not None))
        checkbox = _add_checkbox(session, checkbox, before is not None, number, title)
        assert checkbox.section
        return Phase(f"Phase {number}: {title}", number, checkbox.section, (checkbox,))
    if neighbour is None:
        number = number or numbering.next_phase_number(plan)
        splice, at, level = (
            sections.add_phase(plan, number, title),
            sections.end_of_phases(plan),
            sections.phase_level(plan),
        )
    else:
        section, is_before = neighbour.section, before is not None
        _check_is_not_the_home_of_tasks(plan, section, "have a phase beside it; add one without `before` or `after`")
        number = number or _number_beside(session, neighbour, is_before)
        splice, level = sections.add_phase_beside(plan, section, is_before, number, title), section.level
        at = section.node.start if is_before else sections.block_of(plan, section).end
    new = session.apply([splice], plan_effects.phase_added(plan, Span(at, at), level, number, title))
    phase = next(phase for phase in new.phases if phase.section.node.start >= splice.span.start)
    checkbox = (neighbour and checkbox_of(session.plan, neighbour)) or next(
        reversed(current_checkboxes(session.plan)), None
    )
    if checkbox and not is_listed:
        _add_checkbox(session, checkbox, before is not None, number, title)
    if not required_phases(plan):
        _drop_empty_tasks_heading(session)
    return session.phase(phase)


def _listed_neighbour(session: PlanSession, before: Selector, after: Selector) -> Task | None:
    """The checkbox that a new phase goes beside, where that phase is a checkbox with no heading, or they all are."""
    plan, named = session.plan, [session.follow_phase(one) for one in (before, after) if one is not None]
    if len(named) == 1:
        checkbox = checkbox_without_heading(plan, named[0])
    else:
        checkbox = None if named or required_phases(plan) else next(reversed(current_checkboxes(plan)), None)
    return checkbox if checkbox and checkbox.section else None


def _add_checkbox(session: PlanSession, beside: Task, is_before: bool, number: str, title: str) -> Task:
    at = beside.node.start if is_before else beside.node.end
    session.apply(
        [add_phase_checkbox(session.plan, beside, at, number, title)],
        plan_effects.phase_checkbox_added(at, number, title),
    )
    return next(checkbox for checkbox in task_index(session.plan).phase_checkboxes if checkbox.node.start >= at)


def _drop_empty_tasks_heading(session: PlanSession) -> None:
    """`init` writes it for a plan's first task, and the first phase takes its place."""
    plan, dialect = session.plan, dialect_of(session.plan)
    section = home_of_tasks(plan, dialect.task_headings[:1])
    if dialect.has_workflow and section and section.level > 1 and not section.body:
        session.apply(style.delete_lines(plan.text, [section.node.span]), removing(plan.text, [section.node.span]))


def rename_phase(session: PlanSession, phase: Phase, title: str) -> Phase:
    plan, section = session.plan, phase.section
    _check_is_not_the_home_of_tasks(plan, section, "be renamed")
    number, title = _own_number(plan, style.one_line(title, "title"))
    if number and number_key(number) != number_key(phase.number or ""):
        message = f"the title names phase {number}, and this is {phase.title}; numbers change with `renumber`"
        raise PlanError("bad_value", message, plan.path, section.line)
    span, old = title_span(section), name_of(plan, section)
    splice = labels.set_title(plan.text, span, title, is_labelled=bool(phase.number))
    session.apply(
        [splice],
        move_effects.heading_retitled(plan, section, title),
        relocated=lambda new: {section.node.start: section.node.start},
    )
    checkbox = checkbox_of(session.plan, phase)
    if (
        checkbox
        and old
        and (at := checkbox.node.paragraph.text.find(old, checkbox_number_end(session.plan, checkbox))) >= 0
    ):
        span = Span(checkbox.node.paragraph.start + at, checkbox.node.paragraph.start + at + len(old))
        session.apply([Splice(span, title)], move_effects.checkbox_retitled(checkbox, span, title))
    follow_current_phase(session, plan)
    return session.phase(phase)


def move_phase(session: PlanSession, phase: Phase, before: Selector, after: Selector) -> Phase:
    plan, section, other = session.plan, phase.section, _neighbour(session, before, after)
    if other is None:
        raise PlanError("usage", "say where to, with `before` or `after`")
    if other.section is section:
        raise PlanError("bad_value", f'"{phase.title}" cannot be placed by itself', plan.path, section.line)
    if other.section.level != section.level:
        message = (
            f'"{phase.title}" and "{other.title}" have headings of different levels, so one would fall inside the other'
        )
        raise PlanError("bad_value", message, plan.path, section.line)
    _move_section(session, section, other.section, before is not None)
    checkbox, beside = checkbox_of(session.plan, phase), checkbox_of(session.plan, other)
    if checkbox and beside:
        _move_checkbox(session, checkbox, beside, before is not None)
    return session.phase(phase)


def _move_section(session: PlanSession, section: Section, other: Section, is_before: bool) -> None:
    plan = session.plan
    splices, stays = sections.move_section(plan, section, other, is_before)
    block, at = sections.block_of(plan, section), other.node.start if is_before else sections.block_of(plan, other).end
    within = arrival_window(plan.text, Span(at, at), [block])
    inner = [s for s in plan.sections if block.start <= s.node.start < block.end]
    tasks = [task for task in checkboxes_of(plan) if block.start <= task.node.start < block.end]
    effects = [move_effects.text_moved(plan, [block], stays, within)]
    effects += [move_effects.heading_moved(heading, within) for heading in inner]
    effects += [move_effects.task_carried(task, within, task.node.end <= block.end) for task in tasks]
    apply_move(session, splices, together(effects), tasks, inner)


def _move_checkbox(session: PlanSession, checkbox: Task, beside: Task, is_before: bool) -> None:
    plan, ruler = session.plan, move.Ruler(session.text)
    checkboxes = [ruler.whole(other.node.span) for other in task_index(plan).phase_checkboxes]
    block, target = ruler.whole(checkbox.node.span), ruler.whole(beside.node.span)
    first, last = sorted(map(checkboxes.index, (block, target)))
    run = checkboxes[first : last + 1]
    if len(move.joined(ruler.text, run, gap_start)) > 1:
        session.warn(
            "overview", "this checkbox is in another list than its new neighbour's, so it was left there", checkbox.line
        )
        return
    splices = ruler.fitted(move.reorder(ruler.text, run, [block], run.index(target) + (not is_before)))
    within = arrival_window(
        plan.text, Span(*[beside.node.start if is_before else beside.node.end] * 2), [checkbox.node.span]
    )
    tasks = [task for task in checkboxes_of(plan) if block.start <= task.node.start < block.end]
    effects = [move_effects.task_carried(task, within, True) for task in tasks]
    apply_move(
        session,
        splices,
        together([move_effects.text_moved(plan, [checkbox.node.span], run, within), *effects]),
        tasks,
        [],
    )


def _neighbour(session: PlanSession, before: Selector, after: Selector) -> Phase | None:
    if before is not None and after is not None:
        raise PlanError("usage", "give `before` or `after`, and not both")
    named = after if before is None else before
    return None if named is None else session.phase(named)


def _check_is_not_the_home_of_tasks(plan: Plan, section: Section, what: str) -> None:
    if (scope := dialect_of(plan).task_scope) and not is_under(section.parent, scope):
        message = f'in {plan.dialect} plans only the checkboxes under "{section.title}" are tasks, so it cannot {what}'
        raise PlanError("unsupported", message, plan.path, section.line)


def _own_number(plan: Plan, title: str) -> tuple[str | None, str]:
    """Of `Phase 3: Title`."""
    label = child(rules_of(dialect_of(plan)).as_heading_text(title), "phase_label")
    if label and (rest := re.fullmatch(r"(?:(?:[:.]| [-–—]) +(.+))?", title[label.end :])):
        return child_text(label, "phase_number"), style.one_line(rest[1] or "", "title after the phase's number")
    return None, title


def _numbers_in_use(session: PlanSession) -> set[str]:
    plans = (session.plan, *session.siblings.copies(session.plan))
    return {
        *archived(session.plan).phases,
        *(number_key(phase.number or "") for plan in plans for phase in plan.phases),
    }


def _number_beside(session: PlanSession, neighbour: Phase, is_before: bool) -> str:
    plan, phases = session.plan, required_phases(session.plan)
    checkbox = checkbox_of(plan, neighbour)
    at = phases.index(neighbour.section) + (not is_before) if neighbour.section in phases else len(phases)
    numbers = [phase_number(section) or "" for section in phases]
    listed_below = _checkbox_numbers(plan, checkbox, is_before)[1] if checkbox else []
    return _number_among(session, (numbers[:at], numbers[at:] or listed_below))


def _checkbox_numbers(plan: Plan, checkbox: Task, is_before: bool) -> tuple[list[str], list[str]]:
    """Those above a new phase that goes beside the checkbox, and those below it."""
    checkboxes = [other for other in task_index(plan).phase_checkboxes if not other.optional]
    at = checkboxes.index(checkbox) + (not is_before) if checkbox in checkboxes else len(checkboxes)
    numbers = [checkbox_number(plan, other) for other in checkboxes]
    return numbers[:at], numbers[at:]


def _number_among(session: PlanSession, others: tuple[list[str], list[str]]) -> str:
    """The next free one; but where phases can never be renumbered, one between two is `2.1`."""
    plan, (above, below) = session.plan, others
    if not dialect_of(plan).fixed_numbers or not below:
        return numbering.next_phase_number(plan)
    whole = above[-1].partition(".")[0] if above else "0"
    used = [*_numbers_in_use(session), *filter(None, map(phase_named, names_used(plan)))]
    return f"{whole}.{numbering.highest(used, f'{number_key(whole)}.') + 1}"
