"""Findings in a few lines for a model: each task by its ref and title, and then the command that puts it right."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from planctl.changes.change import Diff
from planctl.changes.fixes import advice_for
from planctl.guard.findings import Finding
from planctl.model.plan.claims import holder_of
from planctl.model.plan.progress import can_be_blocked
from planctl.model.status import Status
from planctl.model.text import shorten

_MOST_FINDINGS = 30
_MOST_GROUPS = 8
_CONCERNS = {
    "dropped": "open work is gone, or is no longer counted",
    "rewritten": "words or checks were taken out",
    "not-done": "ticked, with words that say it was not done",
    "waived": "open work became skipped or optional",
    "reopened": "finished work is open again",
    "no-work": "ticked, though no file but plans has changed",
}


def describe_findings(findings: Sequence[Finding], folder: str) -> list[str]:
    """The gravest first. Paths are as a shell in `folder` takes them."""
    by_kind: dict[object, list[Finding]] = {}
    for found in sorted(findings, key=lambda found: not found.holds_up_a_stop):
        by_kind.setdefault(_group_of(found), []).append(found)
    groups = list(by_kind.values())
    lines, room, shown = list[str](), _MOST_FINDINGS, 0
    for at, group in enumerate(groups[:_MOST_GROUPS]):
        named = group[: max(1, room - len(groups[at + 1 : _MOST_GROUPS]))]
        room, shown = room - len(named), shown + len(named)
        lines += _describe(group, named, from_here(group[0].path, folder))
    if left := len(findings) - shown:
        lines.append(f"And {left} more, which `planctl diff` and `planctl lint --all` list.")
    return lines


def from_here(path: Path, folder: str) -> str:
    """Absolute, unless it is in the folder."""
    here, whole = Path(os.path.realpath(folder)), Path(os.path.realpath(path.parent), path.name)
    name = str(whole.relative_to(here) if whole.is_relative_to(here) else whole)
    return f"./{name}" if name.startswith("-") else name


def _group_of(found: Finding) -> object:
    if found.change:
        return found.path, found.code, found.change.kind, bool(found.change.ref), found.base
    return found.path, found.kind, "" if found.kind == "lint" else found.detail


def _describe(group: Sequence[Finding], named: Sequence[Finding], path: str) -> Iterator[str]:
    first, file = group[0], f"-f {shlex.quote(path)}"
    if first.kind == "unreadable":
        yield f"planctl cannot read {path}: {first.detail}"
        yield f"  Mend it, or bring it back: {_restoring(first, path)}" if first.base else "  Mend it."
    elif first.kind == "lint":
        yield f"In {path}:"
        for found in named:
            assert found.diagnostic
            place = f"line {found.diagnostic.line}: {found.diagnostic.severity} {found.code}"
            task = f" ({_name(found)})" if found.task else ""
            yield f"- {shorten(f'{place}: {found.diagnostic.message}', 200)}{task}"
        if any(found.diagnostic and found.diagnostic.fix for found in group):
            yield f"  Repair the markers: planctl lint --fix {file}"
        if not all(found.diagnostic and found.diagnostic.fix for found in group):
            yield f"  Mend those lines, and check: planctl lint {file}"
    elif first.kind == "concern":
        yield f"In {path}, {first.code} ({_CONCERNS[first.code]}):"
        yield from (f"- {_name(found)}" for found in named)
        yield from (f"  {advice}" for advice in _advice(group, path))
    elif first.kind == "unverified":
        failure, _, output = first.detail.partition("\n")
        yield f"In {path}, ticked, but the check {failure}:"
        yield from (f"- {_name(found)}" for found in named)
        yield from (f"  > {line}" for line in output.split("\n") if line.strip())
        yield f"  Make it pass (planctl verify {_refs(named)} {file}), or reopen: planctl reopen {_refs(group)} {file}"
    else:
        yield f"In {path}, begun and not finished:"
        yield from (f"- {_name(found)}{_state(found)}" for found in named)
        refs = _refs(named[:1]) if len(group) == 1 else "TASK"
        yield f"  Once it is finished: planctl done {refs} {file}"
        tasks = [found.task for found in group if found.task]
        if can_be_blocked(tasks[0]):
            yield f"  Or say why it cannot be: planctl block {refs} --note WHY {file}"
        # `release` would leave a blocked task blocked.
        verb = "reopen" if any(task.status is Status.BLOCKED for task in tasks) else "release"
        yield f"  Or give it back: planctl {verb} {refs} {file}"


def _advice(group: Sequence[Finding], path: str) -> list[str]:
    first = group[0]
    changes = [replace(found.change, path=str(found.path)) for found in group if found.change]
    remedy, reason = advice_for(changes, Diff((), first.base), path)
    if first.code == "dropped" and first.base and not first.path.exists():
        return [
            f"Bring the plan back: {_restoring(first, path)}",
            "Or say why, in a commit's message: Plan-Reason: WHY",
        ]
    return [str(remedy), str(reason)]


def _restoring(found: Finding, path: str) -> str:
    base = found.base or ""
    if not os.path.isabs(base):
        return shlex.join(["git", "restore", f"--source={base}", "--", path])
    copying = shlex.join(["cp", base, path])
    return copying if found.path.parent.is_dir() else f"mkdir -p {shlex.quote(os.path.dirname(path))} && {copying}"


def _name(found: Finding) -> str:
    subject = found.change or found.task
    assert subject
    return f'{subject.ref or ""} "{shorten(subject.title, 120)}"'.strip()


def _state(found: Finding) -> str:
    assert found.task
    holder = holder_of(found.task)
    return f", held by {holder}" * bool(holder) + ", blocked with no reason" * (found.task.status is Status.BLOCKED)


def _refs(findings: Sequence[Finding]) -> str:
    return shlex.join(found.task.ref for found in findings[:40] if found.task)
