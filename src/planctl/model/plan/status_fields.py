"""Compute a plan's `Status` and `Current Phase` fields from its tasks."""

import re
from itertools import chain

from planctl.model.plan.fields import FIELD_LINE, find_field
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.task import is_outstanding
from planctl.model.status import Status
from planctl.model.text import heading_key, number_key
from planctl.model.vocabulary import PHASE_WORD

SAYS_DONE = r"(?:complete|completed|done|finished|shipped)\b(?!.*\b(?:phase|except|pending)\b)"
SAYS_OPEN = r"(?:in progress|pending|planning|not started|draft|blocked)\b"
PHASE_NUMBER = rf"(?i)(?:^|{PHASE_WORD}\s*)(\d+(?:\.\d+)*[a-z]?)\b"
_SAYS_UNBEGUN = r"(?:pending|planning|planned|not started|draft|ready)\b"
_NUMBERED_VALUE = rf"(?i)(\W*(?:{PHASE_WORD}\s*)?)(\d+(?:\.\d+)*[a-z]?)\b(\s*(?:of|/)\s*\d+)?(\W*)(.*)"


def synced(plan: Plan) -> dict[str, str]:
    """The new values of those two fields, where the plan has them and they are out of date."""
    values = {}
    for key, value_for in (("Current Phase", _current_phase), ("Status", _status)):
        field = find_field(plan.fields, key)
        if field and isinstance(field.value, str) and (value := value_for(plan, field.value)) != field.value:
            values[field.key] = value
    return values


def _status(plan: Plan, old: str) -> str:
    """A word of the user's own, such as Active or Review, stays while there is work left."""
    said, counts = heading_key(old), plan.counts
    if dialect_of(plan).plan_statuses:
        return _known_status(plan, old)
    if plan.complete:
        new = "" if re.match(SAYS_DONE, said) else "Complete"
    elif counts.outstanding and (not said or re.match(SAYS_DONE, said)):
        new = "In Progress" if counts.pending < counts.total else "Pending"
    else:
        new = "In Progress" if re.match(_SAYS_UNBEGUN, said) and counts.pending < counts.total else ""
    new = new.replace(" ", next((mark for mark in "_-" if re.search(rf"\w{mark}\w", old)), " "))
    return (new.lower() if old.islower() else new.upper() if old.isupper() else new) or old


def _known_status(plan: Plan, old: str) -> str:
    """In the words of a tool that halts on any other. Only its review may call a plan done."""
    said, counts = heading_key(old), plan.counts
    says_finished = re.match(SAYS_DONE, said) or "review" in said
    if plan.complete:
        field = find_field(plan.fields, "Status")
        is_story = field and field.style == FIELD_LINE  # a spec has front matter, and says in-review
        word = dialect_of(plan).plan_statuses[Status.COMPLETED]
        return old if says_finished else word.removeprefix("in-") if is_story else word
    is_begun = counts.pending < counts.total
    if counts.outstanding and (
        not said or says_finished or (is_begun and re.match(f"{_SAYS_UNBEGUN}|drafted|backlog", said))
    ):
        return dialect_of(plan).plan_statuses[Status.IN_PROGRESS if is_begun else Status.PENDING]
    return old


def _current_phase(plan: Plan, old: str) -> str:
    """The first with work in progress, or else with work left, or else the last."""
    phases = [phase for phase in plan.phases if phase.number] or list(plan.phases)
    begun = (phase for phase in phases if phase.counts.in_progress)
    left = (phase for phase in phases if any(map(is_outstanding, phase.tasks)))
    phase = next(chain(begun, left, (phase for phase in reversed(phases) if phase.tasks)), None)
    if phase is None:
        return old
    parts = re.fullmatch(_NUMBERED_VALUE, old)
    if not parts or not phase.number:
        return old if plan.complete and re.match(SAYS_DONE, heading_key(old)) else phase.title
    lead, number, out_of, gap, title = parts.groups("")
    if number_key(number) == number_key(phase.number):
        return old
    name = phase.title.partition(phase.number)[2].lstrip(" :.-–—\uff1a")
    closing = ")" * ("(" in gap) + re.sub(r"[^*]", "", lead) * title.endswith("*")
    return f"{lead}{phase.number}{out_of}" + (f"{gap}{name}{closing}" if title and name else gap * (not title))
