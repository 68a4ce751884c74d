"""Tell the agent what its edit, patch or shell command did to a plan."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from planctl.dialects import dialect_at
from planctl.guard.checkouts import checkouts_for
from planctl.guard.findings import Finding
from planctl.guard.record import Checkout, Session, open_session
from planctl.guard.review import lint_alone, review
from planctl.guard.wording import describe_findings
from planctl.hooks.event import Event, may_be_a_plan
from planctl.hooks.replies import MOST_CHARS_A_LINE, with_context
from planctl.hosts.host import Json
from planctl.lint.run import lint_file
from planctl.model.errors import PlanError
from planctl.model.text import plural, shorten
from planctl.project.listing import is_a_plan

_MOST_FINDINGS = 20
# Work that is done with planctl's own commands may bring these about, on its way.
_OF_WORK_UNDER_WAY = ("status-mismatch", "phase-mismatch", "unseen-marker", "empty-phase", "no-tasks")


def reply(event: Event) -> Json | None:
    edited = list(dict.fromkeys(filter(may_be_a_plan, event.edited_files)))
    with open_session(event.session) as session:
        if session and (checkouts := checkouts_for(session, event.folder, event.project)):
            return with_context(event, "post-edit", _news(event, session, checkouts, edited))
    return with_context(event, "post-edit", "\n\n".join(filter(None, (_damage_to(f, event.folder) for f in edited))))


def _news(event: Event, session: Session, checkouts: Sequence[Checkout], edited: Sequence[str]) -> str:
    """What it has not been told yet."""
    session.visit(event.folder)
    found = [one for one in review(session, checkouts, event.owner, event.command).findings if one.is_told_at_once]
    for file in edited:
        with suppress(PlanError):  # its settings are damaged
            if not session.is_watching(file) and is_a_plan(Path(file), Path(event.folder)):
                session.record.other_plans = sorted({*session.record.other_plans, os.path.abspath(file)})
    found += [one for file in session.record.other_plans if os.path.isfile(file) for one in lint_alone(Path(file))]
    told, session.record.told = set(session.record.told), [one.key for one in found]
    if not (news := [one for one in found if one.key not in told and _is_worth_telling(one, event, edited)]):
        return ""
    head = f"planctl finds {plural(len(news), 'new problem')}:"
    return "\n".join([head, *describe_findings(news, event.folder)])


def _is_worth_telling(found: Finding, event: Event, edited: Sequence[str]) -> bool:
    if not found.diagnostic or found.diagnostic.severity == "error":
        return True
    if os.path.realpath(found.path) in map(os.path.realpath, edited):
        return True
    # A command of planctl's has printed its own warnings.
    return found.code not in _OF_WORK_UNDER_WAY and not re.search(r"\bplanctl(?:\.exe)?['\"]? ", event.command)


def _damage_to(file: str, folder: str) -> str:
    """With no record: all the file's lint findings, errors first; nothing if it has none, or is no plan."""
    path = Path(file)
    try:
        if not is_a_plan(path, Path(folder)):
            return ""
    except PlanError as error:  # the settings are damaged, so only a dialect's path can tell
        return f"planctl cannot check this edit: {error}" if dialect_at(path.absolute().as_posix()) else ""
    try:
        findings = sorted(lint_file(path).findings, key=lambda found: found.severity != "error")
    except PlanError as error:
        return f"After this edit, planctl cannot read {error}"
    if not findings:
        return ""
    lines = [f"line {found.line}: {found.severity} {found.code}: {found.message}" for found in findings]
    left = len(lines) - _MOST_FINDINGS
    return "\n".join(
        [
            f"After this edit, planctl finds {plural(len(lines), 'problem')} in {path}:",
            *(shorten(line, MOST_CHARS_A_LINE) for line in lines[:_MOST_FINDINGS]),
            *[f"and {left} more, which `planctl lint` lists"] * (left > 0),
            "Mend those that your edit caused. planctl's own commands change a plan safely.",
        ]
    )
