"""Remove tasks and phases."""

from __future__ import annotations

from collections.abc import Iterable

from planctl.editors.session import PlanSession
from planctl.editors.strict_checks import claims_removed
from planctl.intent.places import extent
from planctl.intent.shared_text import left_behind, without
from planctl.model.dependencies.lists import key_of
from planctl.model.dependencies.references import PHASE_PREFIX
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.phase_summaries import checkbox_of
from planctl.model.plan.plan import Plan, task_index, tasks_under, tasks_with_id
from planctl.model.plan.section import Section, lineage
from planctl.model.plan.task import Task
from planctl.model.text import listing, plural
from planctl.proof import move_effects, plan_effects
from planctl.proof.effect import removing, together
from planctl.writers import style
from planctl.writers.plan import sections, task_list


def remove_task(session: PlanSession, found: Task, force: bool) -> Task:
    plan = session.plan
    _check_for_dependents(plan, found.ref, found.line, set(tasks_under(plan, found.node)), set(), force)
    _warn_of_claims(session, tasks_under(plan, found.node))
    if extent(plan, found).end > found.node.end:
        session.warn("text-kept", f"the text after {found.ref} stays, as it is not indented under it", found.line)
    effects = [plan_effects.task_removed(plan, found), move_effects.run_on_text_freed(plan, found)]
    session.apply(task_list.remove_task(plan, found), together(effects), removed=found)
    return found


def remove_phase(session: PlanSession, phase: Phase, force: bool) -> Phase:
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
