"""Describe a plan's progress in words: headlines, why a task waits, and why none is ready."""

import re

from planctl.model.dates import runs_newest_first
from planctl.model.dependencies.references import phase_named
from planctl.model.plan.claims import holder_of
from planctl.model.plan.log import log_with_ids
from planctl.model.plan.phase import Phase
from planctl.model.plan.plan import Plan, archived, is_doubtful, readiness, taken_elsewhere, task_index, tasks_under
from planctl.model.plan.section import Section
from planctl.model.plan.task import Task, is_outstanding, surroundings, with_ref
from planctl.model.status import Counts, Status, in_words
from planctl.model.text import listing, plural, words

_REASONS = ("blocked", "blocker", "reason")


def with_owner(task: Task) -> str:
    owner = holder_of(task)
    return f"{with_ref(task)} (held by {owner})" if owner else with_ref(task)


def headline(plan: Plan) -> str:
    counts = plan.counts
    return f"{plan.name or 'Plan'}: {counts.completed}/{counts.total} tasks ({percentage(counts)})"


def percentage(counts: Counts) -> str:
    """Skipped tasks do not raise it, so they are named: a finished plan may stand at 50%."""
    return f"{counts.percent}%" + f", {counts.skipped} skipped" * bool(counts.skipped)


def phase_progress(phase: Phase) -> str:
    counts = phase.counts
    return f"{phase.title}: {counts.completed}/{counts.total}"


def dependency_state(plan: Plan, name: str) -> str:
    rules = readiness(plan)
    open_tasks = [task for task in rules.targets(name) if not task.status.finished]
    if rules.is_missing(name):
        state = "found nowhere"
    elif open_tasks and all(task in taken_elsewhere(plan) for task in open_tasks):
        taken = min((taken_elsewhere(plan)[task] for task in open_tasks), key=lambda taken: taken.status.finished)
        source = f"on branch {taken.branch}" if taken.branch else taken.place
        state = f"{in_words(taken.status)} {source}" + "; merge that" * taken.status.finished
    elif not open_tasks:
        state = "no tasks yet" if rules.phases_named(name) else rules.archived.where
    else:
        state = in_words(open_tasks[0].status) if phase_named(name) is None else f"{len(open_tasks)} open"
        state += ", optional" * open_tasks[0].optional
    return f"{name} ({state})"


def missing_dependencies(plan: Plan, holder: Task | Section) -> list[str]:
    """Those of its own that are found nowhere."""
    names = holder.depends if isinstance(holder, Task) else task_index(plan).dependencies_of(holder)
    return list(filter(readiness(plan).is_missing, names))


def why_it_waits(plan: Plan, task: Task) -> str:
    if names := plan.waiting_on(task):
        return f"{task.ref} waits on {listing(dependency_state(plan, name) for name in names)}"
    if stage := readiness(plan).stage_ahead(task):
        state = f"{len(stage.tasks)} open" if stage.tasks else "open, with no task"
        return f'{task.ref} waits on "{stage.title}" ({state})'
    other = readiness(plan).obstacle(task)
    assert other
    relation = "waits on its subtask" if other.line > task.line else "is under"
    return f"{task.ref} {relation} {other.ref} ({in_words(other.status)})"


def awaits_closing(plan: Plan, task: Task) -> bool:
    """Whether it is an open parent, and all its subtasks that it needs are finished."""
    parts = [part for part in tasks_under(plan, task.node) if part is not task and (task.optional or not part.optional)]
    is_open = task.status in (Status.PENDING, Status.IN_PROGRESS)
    return is_open and bool(parts) and all(part.status.finished for part in parts) and not plan.waiting_on(task)


def rest_of_the_epic(plan: Plan) -> str:
    """For a complete plan that is one phase of an epic, what is left of that."""
    return archived(plan).epic if "Epic" in plan.fields else ""


def open_criteria(plan: Plan) -> list[Task]:
    return [criterion for criterion in plan.criteria if not criterion.status.finished]


def caveats(plan: Plan) -> str:
    """What to put after the word "complete": all that it does not cover, or nothing."""
    counts, parts = plan.counts, []
    if counts.skipped:
        parts.append(plural(counts.skipped, "skipped task"))
    if counts.optional:
        parts.append(plural(counts.optional, "optional task"))
    if criteria := open_criteria(plan):
        parts.append(plural(len(criteria), "open criterion", "open criteria"))
    if checkboxes := [checkbox for checkbox in task_index(plan).phase_checkboxes if is_outstanding(checkbox)]:
        parts.append(plural(len(checkboxes), "unverified phase"))
    if lines := [found.line for found in task_index(plan).reader.hidden_work(plan)]:
        parts.append(f"uncounted work on {'lines' if lines[1:] else 'line'} {listing(lines, most=3)}")
    return f", but for {listing(parts)}" if parts else ""


def why_nothing_is_ready(plan: Plan) -> str:
    counts = plan.counts
    if plan.complete:
        return rest_of_the_epic(plan) or "the plan is complete" + caveats(plan)
    if not counts.outstanding and not is_doubtful(plan) and (phases := readiness(plan).open_phases):
        return f'"{phases[0].title}" is open, and has no task'
    if not counts.outstanding:
        return "part of the plan cannot be read" if is_doubtful(plan) else "the plan has no tasks"
    pending = [t for t in plan.find(status=Status.PENDING) if not t.optional and t not in taken_elsewhere(plan)]
    # One task stands for all that the order of phases or waves holds back.
    behind = [task for task in pending if readiness(plan).stage_ahead(task)]
    named = [task for task in pending if not readiness(plan).stage_ahead(task) or task is behind[0]][:5]
    reasons = [why_it_waits(plan, task) for task in named]
    if len(pending) > len(named):
        reasons.append(f"{len(pending) - len(named)} more wait")
    for status in (Status.IN_PROGRESS, Status.BLOCKED, Status.UNKNOWN):
        if number := getattr(counts, status.value):
            reasons.append(f"{number} {in_words(status)}")
    by_place: dict[tuple[str, bool], list[str]] = {}
    for taken in plan.elsewhere:
        by_place.setdefault((taken.place, taken.status.finished), []).append(taken.task.ref)
    for (place, is_finished), refs in list(by_place.items())[:8]:
        reasons.append(
            f"{listing(refs, most=3)} {'finished' if is_finished else 'taken'} {place}" + ", to be merged" * is_finished
        )
    return "; ".join(reasons)


def next_or_why_not(plan: Plan) -> str:
    task = plan.next_task
    return with_ref(task) if task else f"none, as {why_nothing_is_ready(plan)}"


def can_be_blocked(task: Task) -> bool:
    return Status.BLOCKED not in surroundings(task).dialect.unwritten


def blocked_because(plan: Plan, task: Task) -> str | None:
    """From the dialect's own detail, a tag, a detail labelled Blocked or Reason, or the note in the log."""
    stated = [reason for _, reason in task_index(plan).reasons(task.node)] + [
        task.tags.get(key, "") for key in _REASONS
    ]
    labelled = (re.match(rf"(?is)[*_]*(?:{'|'.join(_REASONS)})[*_]*:[*_]*\s*(.+)", detail) for detail in task.details)
    stated += [words(found[1]) for found in labelled if found]
    entries = [
        entry
        for entry, name in log_with_ids(plan.log, task)
        if entry.text.startswith(f"Blocked Task {name} - " if name else f"Blocked {task.title}")
    ]
    if len(entries) > 1 and runs_newest_first([entry.timestamp for entry in plan.log]):
        entries.reverse()
    for text in (words(entry.text) for entry in entries[-1:]):
        # The title may have brackets of its own, or have changed since.
        note = re.search(r" \((.*)\)$", text.partition(words(task.title))[2] or text)
        stated += [note[1]] if note else []
    return next(filter(None, stated), None)
