"""Number tasks and phases by position. Every dependency follows its task."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from planctl.editors.sections import set_field
from planctl.editors.session import PlanSession
from planctl.editors.status import log
from planctl.intent.splice import Splice
from planctl.intent.titles import name_of, number_span
from planctl.model.dependencies.lists import key_of, lists_of
from planctl.model.dependencies.references import PHASE_PREFIX, phase_named, split_letter
from planctl.model.errors import PlanError
from planctl.model.plan.claims import owner_of
from planctl.model.plan.fields import text_field
from planctl.model.plan.log import describe_renumbering
from planctl.model.plan.plan import (
    Plan,
    archived,
    dialect_of,
    keeps_a_log,
    readiness,
    taken_elsewhere,
    task_index,
    tasks_under,
)
from planctl.model.plan.section import Section, phase_number
from planctl.model.plan.status_fields import PHASE_NUMBER
from planctl.model.plan.task import Task
from planctl.model.text import listing, number_key
from planctl.proof import move_effects, plan_effects
from planctl.proof.effect import Effect, together
from planctl.writers.plan import dependencies, labels, renumber
from planctl.writers.plan.names_in_use import lines_naming


def check_can_renumber(plan: Plan) -> None:
    if reason := dialect_of(plan).fixed_numbers:
        raise PlanError("unsupported", f"{plan.dialect} plans cannot be renumbered: {reason}", plan.path)


def renumber_tasks(
    session: PlanSession, scope: Collection[Task], phases: bool = False, former: Mapping[Task, str] | None = None
) -> dict[str, str]:
    """`former` has the ids by which the plan still names tasks that a move had to give others."""
    session.need_checkboxes("renumber")
    plan = session.plan
    check_can_renumber(plan)
    session.siblings.reserve(plan, for_tasks=True)
    session.check_is_editable()
    change = _Renumbering(session, scope, phases, former or {})
    if not change.ids and not change.numbers:
        return {}
    change.warn()
    session.apply(*change.splices())
    follow_current_phase(session, plan)
    if keeps_a_log(plan):
        tasks = [(change.known_as(task), name) for task, name in change.ids.items()]
        log(session, describe_renumbering(tasks, [(phase_number(s) or "", n) for s, n in change.numbers.items()]))
        session.flush()
    return change.renamed()


def follow_current_phase(session: PlanSession, before: Plan) -> None:
    """After an edit that changed headings where they stand, the field names the same phase."""
    field = text_field(before.fields, "Current Phase")
    value = str(field.value) if field else ""
    found = re.search(PHASE_NUMBER, value)
    named = task_index(before).by_phase_number.get(number_key(found[1]), []) if found else []
    for old in named[:1] or [section for section in before.sections if section.title == value][:1]:
        new = session.plan.sections[before.sections.index(old)]
        if found and named and number_key(found[1]) != number_key(number := phase_number(new) or ""):
            value = value[: found.start(1)] + number + value[found.end(1) :]
        was, now = (name_of(plan, section) for plan, section in ((before, old), (session.plan, new)))
        set_field(session, "Current Phase", now.join(value.rsplit(was, 1)) if was else value)


class _Renumbering:
    def __init__(self, session: PlanSession, scope: Collection[Task], phases: bool, former: Mapping[Task, str]) -> None:
        self._session, self._plan, self._former = session, session.plan, former
        plan = self._plan
        holders: list[Task | Section] = [*plan.tasks, *plan.criteria, *(phase.section for phase in plan.phases)]
        self._lists = {holder: lists for holder in holders if (lists := lists_of(plan, holder))}
        self._absent = self._reserved()
        numbers = {number for name in self._absent if (number := phase_named(name)) is not None}
        # A phase's number is that of its tasks too.
        numbers |= {name.partition(".")[0] for name in archived(plan).ids if "." in name} - set(
            task_index(plan).by_phase_number
        )
        self.numbers = renumber.phase_numbers(plan, numbers) if phases else {}
        scope = {*scope, *(task for section in self.numbers for task in tasks_under(plan, section.node))}
        ids = renumber.task_ids(plan, scope, self.numbers, self._absent)
        final = ((task, ids.get(task) or task.id or "") for task in plan.tasks if task in ids or task in former)
        self.ids = dict(final)
        self._new_names = self._names()
        self._given = {name.lower() for task, name in self.ids.items() if name != self.known_as(task)}

    def known_as(self, task: Task) -> str:
        return self._former.get(task) or task.id or ""

    def _reserved(self) -> set[str]:
        """No task or phase here has these, and none may get one: they are archived, awaited, or new elsewhere."""
        plan, past = self._plan, archived(self._plan)
        names = {*past.ids, *past.to_come, *(PHASE_PREFIX + number for number in past.phases)}
        names |= {name for lists in self._lists.values() for listed in lists for name in listed.names}
        names |= set(self._session.siblings.new_names(plan))
        here = {*task_index(plan).by_id, *map(str.lower, self._former.values())}
        return set(map(key_of, names)) - here - {PHASE_PREFIX + number for number in task_index(plan).by_phase_number}

    def _names(self) -> dict[str, list[str]]:
        """What each old name becomes. One that several tasks shared becomes all of theirs."""
        names: dict[str, list[str]] = {}
        for task in self._plan.tasks:
            if task.id:
                names.setdefault(self.known_as(task).lower(), []).append(self.ids.get(task, task.id))
        for number, sections in task_index(self._plan).by_phase_number.items():
            found = (self.numbers.get(section) or phase_number(section) or "" for section in sections)
            names[PHASE_PREFIX + number] = [PHASE_PREFIX + new for new in found]
        return {old: list(dict.fromkeys(new)) for old, new in names.items() if {*map(key_of, new)} != {old}}

    def _becomes(self, name: str) -> list[str]:
        return self._new_names.get(key_of(name), [name])

    def splices(self) -> tuple[list[Splice], Effect]:
        plan, splices, effects = self._plan, list[Splice](), list[Effect]()
        lettered = [name for t in plan.tasks if split_letter(name := self.ids.get(t) or t.id or "")[1]]
        for holder in dict.fromkeys([*self.ids, *self.numbers, *self._lists]):
            lists = self._lists.get(holder, [])
            own = [splice for listed in lists for splice in dependencies.rewrite(listed, self._becomes, lettered)]
            depends = [new for listed in lists for name in listed.names for new in self._becomes(name)]
            if isinstance(holder, Task) and (own or holder in self.ids):
                own += [labels.set_id(holder, self.ids[holder])] if holder in self.ids else []
                effects.append(move_effects.task_renumbered(holder, self.ids.get(holder, holder.id), lists, depends))
            elif isinstance(holder, Section) and (own or holder in self.numbers):
                number = self.numbers.get(holder) or phase_number(holder)
                own += [Splice(number_span(holder), self.numbers[holder])] if holder in self.numbers else []
                effects.append(move_effects.phase_renumbered(plan, holder, number, lists, depends))
            splices += own
        if block := task_index(plan).waves:
            splices += dependencies.rewrite_waves(plan.text, block, self._in_a_wave)
            effects.append(plan_effects.waves_renumbered(block, self._in_a_wave))
        return splices, together(effects)

    def _in_a_wave(self, name: str) -> list[str]:
        """The id of a removed task leaves its wave when another task gets it."""
        is_reused = key_of(name) not in self._new_names and name.lower() in self._given
        return [] if is_reused else self._becomes(name)

    def renamed(self) -> dict[str, str]:
        """By old id; or by old position, for an id that several tasks had."""
        tasks = {self._former.get(task) or task.ref: name for task, name in self.ids.items()}
        phases = {f"{PHASE_PREFIX}{phase_number(section)}": PHASE_PREFIX + new for section, new in self.numbers.items()}
        return {old: new for old, new in (phases | tasks).items() if old != new}

    def warn(self) -> None:
        plan, warn = self._plan, self._session.warn
        elsewhere = taken_elsewhere(plan)
        for task in self.ids:
            if task in elsewhere and not elsewhere[task].status.finished:
                warn("claimed-task-renumbered", f"{elsewhere[task]}, and is now {self.ids[task]} here", task.line)
            elif owner_of(task) and not task.status.finished:
                message = f"{self.known_as(task)} is held by {owner_of(task)}, and is now {self.ids[task]}"
                warn("claimed-task-renumbered", message, task.line)
        for holder, lists in self._lists.items():
            for name in (name for listed in lists for name in listed.names if readiness(plan).is_missing(name)):
                if key_of(name) in self._absent:
                    warn(
                        "id-skipped", f"{name} is awaited here and found nowhere, so it was given to none", holder.line
                    )
        skipped = [listed.value.span for lists in self._lists.values() for listed in lists]
        skipped += [block.fence.span] if (block := task_index(plan).waves) else []
        if lines := lines_naming(plan, self._new_names, skipped):
            where = f"{'line' if len(lines) == 1 else 'lines'} {listing(lines)}"
            warn("old-id", f"the text on {where} names an old id, and was left as written", lines[0])
