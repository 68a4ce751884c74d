"""The place that a caller names for a task."""

from __future__ import annotations

from typing import NamedTuple

from planctl.editors.session import PlanSession
from planctl.intent import places
from planctl.intent.phase_checkboxes import checkbox_without_heading
from planctl.intent.places import Place
from planctl.model.errors import PlanError
from planctl.model.plan.phase import Phase
from planctl.model.plan.task import Task


class Where(NamedTuple):
    """With none of these, it is the end of the last phase. A phase or parent may go with a sibling, as a check."""

    phase: str | int | Phase | None = None
    after: str | Task | None = None
    before: str | Task | None = None
    parent: str | Task | None = None


def place_named(session: PlanSession, where: Where, is_new_work: bool = True) -> Place:
    """In the plan as it stands, whatever is queued."""
    plan = session.plan
    after, before, parent = (None if one is None else plan.task(session.follow(one)) for one in where[1:])
    phase = session.follow_phase(where.phase) if where.phase is not None else None
    if after and before:
        raise PlanError("usage", "give `before` or `after`, and not both")
    anchor = after or before or parent
    if anchor is None and phase is not None and (checkbox := checkbox_without_heading(plan, phase)):
        place = places.place_in_checkbox(plan, checkbox)
    elif anchor is None:
        place = places.place_at_end(plan) if phase is None else places.place_in(plan, plan.phase(phase))
    elif phase is not None and anchor not in plan.find(phase=phase):
        raise PlanError("bad_value", f'{anchor.ref} is not in phase "{phase}"', plan.path, anchor.line)
    elif parent and anchor is not parent and anchor.parent is not parent:
        raise PlanError("bad_value", f'{anchor.ref} is not under "{where.parent}"', plan.path, anchor.line)
    else:
        places.check_is_open(plan, Place(anchor), is_new_work)
        if before:
            place = places.place_before(plan, before)
        else:
            place = places.place_after(after) if after else places.place_under(plan, anchor)
    places.check_is_open(plan, place, is_new_work)
    return place
