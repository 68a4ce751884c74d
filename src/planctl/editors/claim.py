"""Claim a task for an owner, and release it."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta

from planctl.editors.session import PlanSession
from planctl.editors.status import log, set_tags
from planctl.model.plan.claimant import Claimant, claim_elsewhere, held_error
from planctl.model.plan.claims import owner_of
from planctl.model.plan.select import choose
from planctl.model.plan.task import Task, describe
from planctl.model.status import Status
from planctl.model.text import readable
from planctl.storage import clock
from planctl.writers import style


def claim(
    session: PlanSession,
    owner: str,
    task: str | Task | None,
    phase: str | int | None,
    tag: Iterable[str] | str | None,
    not_tag: Iterable[str] | str,
    by: str | None,
    optional: bool,
    force: bool,
    steal_after: timedelta | None,
    resume: bool,
) -> Task:
    plan, now, owner = session.plan, session.now(), style.one_line(owner, "owner")
    session.siblings.reserve(plan, for_tasks=True)
    claimant = Claimant(plan, owner, force, None if steal_after is None else _before(now, steal_after))
    own = claimant.own_task(None if task is None else session.task(task), optional) if resume else None
    if own:
        if own.status is Status.IN_PROGRESS and owner_of(own) == owner:
            return own
        chosen = own  # a part of the owner's task, or one that it claimed in another worktree
    elif task is None:
        for taken in claimant.own_elsewhere() if resume else ():
            advice = f"if that is you, `planctl claim {taken.task.ref} --resume` takes it up here"
            session.warn("sibling", f"{taken}; {advice}", taken.task.line)
        chosen = claimant.first_of(choose(plan.find(phase=phase), tag, not_tag, by), optional)
    else:
        chosen = claimant.check(session.task(task))
    tags = {"owner": owner, "claimed": clock.utc_stamp(now)}
    rivals = claimant.rivals(chosen)
    taken_over = [rival for rival in rivals if rival is not chosen and not rival.status.finished]
    losers = [(rival, owner_of(rival)) for rival in rivals]
    losers += [
        (taken.task, taken.owner) for taken in claimant.rivals_elsewhere(chosen) if taken.owner not in (None, owner)
    ]
    for rival in taken_over:
        set_tags(session, session.task(rival), tags)
    set_tags(session, session.task(chosen), tags, Status.IN_PROGRESS)
    for lost, loser in dict.fromkeys(losers):
        log(session, readable(f"Reassigned {describe(lost, ' - ')} from {loser} to {owner}"))
        session.warn("reassigned", f"{lost.ref} was held by {loser}", session.task(lost).line)
    session.flush()
    session.owners.add(owner)
    return session.task(chosen)


def release(session: PlanSession, task: str | Task, owner: str | None, force: bool) -> Task:
    found = session.task(task)
    taken = claim_elsewhere(session.plan, found)
    if owner is not None and not force and (taken.owner if taken else owner_of(found)) not in (None, owner):
        raise held_error(taken or found)
    if taken and taken.status is Status.IN_PROGRESS:
        session.warn("sibling", f"{taken}; only a release there, or removing that worktree, frees it", found.line)
    session.owners.update(filter(None, [owner]))
    reopened = Status.PENDING if found.status is Status.IN_PROGRESS else None
    return set_tags(session, found, {"owner": None, "claimed": None}, reopened)


def _before(now: datetime, age: timedelta) -> datetime | None:
    try:
        return now - age
    except OverflowError:
        return None
