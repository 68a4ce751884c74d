"""Refuse a stop over what the agent did to the plans, and keep it going while it has work."""

from contextlib import suppress

from planctl.guard.checkouts import checkouts_for
from planctl.guard.record import Record, open_session
from planctl.guard.review import Review, failed_checks, review
from planctl.guard.wording import describe_findings
from planctl.hooks.event import Event
from planctl.hooks.next_work import next_in_session, next_without_record
from planctl.hooks.replies import for_the_model
from planctl.hosts.host import Json
from planctl.model.errors import PlanError


def reply(event: Event, guard: bool = False) -> Json | None:
    """With `guard`, it offers no next task."""
    if event.is_read_only or event.was_interrupted:
        return None
    with open_session(event.session) as session:
        checkouts = checkouts_for(session, event.folder, event.project) if session else []
        found = review(session, checkouts, event.owner) if session and checkouts else None
    if session and found:
        found.findings += failed_checks(found.finished, session.record.refused)  # outside the lock
        # It refuses only what it has saved, so it cannot say the same thing twice.
        with open_session(event.session) as session:
            reason = _reason(event, session.record, found, guard) if session else ""
    else:  # with nothing to tell progress by, refusing a second time might never end
        reason = "" if guard or event.follows_a_refusal else next_without_record(event)
    return event.reply(lambda host: host.refuse_stop(for_the_model(reason))) if reason else None


def _reason(event: Event, record: Record, found: Review, guard: bool) -> str:
    news = [one for one in found.findings if one.holds_up_a_stop and one.key not in record.refused]
    record.refused += [one.key for one in news]
    lines = ["Before you stop, put this right:", *describe_findings(news, event.folder)] if news else []
    if guard:
        return "\n".join(lines)
    has_progress = not found.finished.keys() <= set(record.finished or ())
    is_planning = record.began_read_only and not any(one.kind == "unfinished" for one in found.findings)
    is_first = record.finished is None and not (event.follows_a_refusal or is_planning)
    if (has_progress or is_first) and not any(one.kind == "unfinished" for one in news):
        with suppress(PlanError):  # a plan that cannot be read is a finding of its own
            lines += filter(None, [next_in_session(event, found)])
    if lines:
        record.finished = sorted({*found.finished, *(record.finished or ())})
    return "\n".join(lines)
