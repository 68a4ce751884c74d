"""Remove tasks and phases."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from planctl.editors.session import PlanSession
from planctl.editors.status import as_logged, log, note_suffix
from planctl.editors.strict_checks import claims_removed
from planctl.intent.places import extent
from planctl.intent.shared_text import left_behind, without
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.phase_summaries import checkbox_of
from planctl.model.plan.plan import Plan, keeps_a_log, task_index, tasks_under, tasks_with_id
from planctl.model.plan.section import Section, lineage
from planctl.model.plan.task import Task, ancestry
from planctl.model.text import listing, plural, readable
from planctl.proof import move_effects, plan_effects
from planctl.proof.effect import removing, together
from planctl.writers import style
from planctl.writers.plan import sections, task_list


def remove_tasks(
    session: PlanSession, tasks: Sequence[Task], force: bool, note: str | None, is_logged: bool
) -> tuple[Task, ...]:
    """They may depend on each other, and one may be under another. A note is logged even where there is no log yet."""
    plan, suffix, chosen = session.plan, note_suffix(note), set(tasks)
    outermost = [task for task in tasks if chosen.isdisjoint(ancestry(task)[1:])]
    going = [under for task in outermost for under in tasks_under(plan, task.node)]
    if outermost:
        what = f"one of {listing(task.ref for task in outermost)}" if outermost[1:] else outermost[0].ref
        _check_for_dependents(plan, what, outermost[0].line, set(going), set(), force)
    _warn_of_claims(session, going)
    for task in outermost:
        _remove_task(session, session.task(task))
    for task in tasks if suffix or (is_logged and keeps_a_log(plan)) else ():
        log(session, f"Removed {as_logged(task)}{suffix}")
    session.flush()
    return tuple(tasks)


def _remove_task(session: PlanSession, found: Task) -> None:
    plan = session.plan
    if extent(plan, found).end > found.node.end:
        session.warn("text-kept", f"the text after {found.ref} stays, as it is not indented under it", found.line)
    effects = [plan_effects.task_removed(plan, found), move_effects.run_on_text_freed(plan, found)]
    session.apply(task_list.remove_task(plan, found), together(effects), removed=found)


def remove_phase(session: PlanSession, phase: Phase, force: bool, note: str | None) -> Phase:
    plan, section = session.plan, phase.section
    going = tasks_under(plan, section.node)
    if not force and (left := [task.ref for task in going if not task.status.finished and task.node.kind == "task"]):
        message = (
            f'"{phase.title}" has {plural(len(left), "task")} open ({listing(left)}); use `force` to remove it anyway'
        )
        raise PlanError("not_complete", message, plan.path, section.line)
    gone = {other for other in plan.sections if section in lineage(other)}
    _check_for_dependents(plan, f'"{phase.title}"', section.line, set(going), gone, force)
    _warn_of_claims(session, going)
    pieces = without(section.node.span, left_behind(plan, [section])[0])
    session.apply(sections.remove_section(plan, section, pieces), removing(plan.text, pieces))
    if checkbox := checkbox_of(session.plan, phase):
        session.apply(
            style.delete_lines(session.text, [checkbox.node.span]), removing(session.text, [checkbox.node.span])
        )
    if suffix := note_suffix(note):
        log(session, f"Removed {readable(phase.title)}{suffix}")
        session.flush()
    return phase


def _check_for_dependents(plan: Plan, what: str, line: int, going: set[Task], gone: set[Section], force: bool) -> None:
    if force:
        return
    lost = {t.id.lower() for t in going if t.id and going.issuperset(tasks_with_id(plan, t.id))}
    lost |= {PHASE_PREFIX + number for number, own in task_index(plan).by_phase_number.items() if gone.issuperset(own)}
    names = [t.ref for t in plan.tasks if t not in going and lost.intersection(map(key_of, t.depends))]
    phases = [phase for phase in plan.phases if gone and phase.section not in gone]
    names += [
        f'"{p.title}"' for p in phases if lost.intersection(map(key_of, task_index(plan).dependencies_of(p.section)))
    ]
    if names:
        message = f"{what} is a dependency of {listing(names)}; use `force` to remove it anyway"
        raise PlanError("has_dependents", message, plan.path, line)


def _warn_of_claims(session: PlanSession, going: Iterable[Task]) -> None:
    for doubt in claims_removed(session.plan, going):
        session.warn(doubt.code, doubt.message, doubt.line)
