"""Fresh starts: save where the plan stands, and pick it up in a new session."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from planctl.lint.structure import phase_conflict
from planctl.model.dates import format_stamp, read_instant
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of, keeps_a_log, readiness
from planctl.model.plan.progress import caveats, rest_of_the_epic, why_nothing_is_ready, with_owner
from planctl.model.plan.task import with_ref
from planctl.model.status import Status
from planctl.model.text import count_line_ends
from planctl.project.active import Choice, choice_if_any, plan_named, plan_path, stated_plan
from planctl.project.documents import load
from planctl.project.locations import StrPath, state_path
from planctl.project.plan_editing import open_plan
from planctl.project.workspace import WriteOptions, writing
from planctl.state.devloop.next_action import (
    handover,
    is_for_another_plan,
    owners_notes,
    read_state,
    saved_at,
    staleness,
    state_of,
)
from planctl.storage.encoding import decode
from planctl.storage.reading import read_text
from planctl.storage.transaction import File
from planctl.writers.json_text import write_object
from planctl.writers.style import checked

_LOG_ENTRY = "Fresh start initiated - state saved to {}"
_LARGE_PLAN_LINES = 500


class Fresh(NamedTuple):
    """`diff` is filled by a dry run, here and in the other results."""

    state: dict[str, Any]
    path: Path
    plan: Plan
    message: str
    warnings: tuple[Diagnostic, ...]
    diff: str


class Resumed(NamedTuple):
    """`state` is None if nothing was saved. `stale` says how the plan has moved on since."""

    state: dict[str, Any] | None
    stale: tuple[str, ...]
    plan: Plan | None
    message: str
    diff: str


class Dismissed(NamedTuple):
    dismissed: bool
    diff: str


def fresh(
    path: StrPath | None = None,
    *,
    force: bool = False,
    notes: str | None = None,
    owner: str | None = None,
    **options: Unpack[WriteOptions],
) -> Fresh:
    """Save the plan's state and log that. Raises `no_tasks`, `plan_complete` or, without `force`, `exists`."""
    with writing(options) as workspace:
        workspace.owner = owner
        workspace.lock_with_state(found := workspace.find_plan(path))
        file, editor = open_plan(workspace, found)
        plan = editor.plan
        has_workflow = dialect_of(plan).has_workflow
        if not plan.tasks and not readiness(plan).open_phases:
            raise PlanError("no_tasks", "the plan has no tasks, so there is no state to save", file.path)
        if plan.complete:
            message = f"the plan is complete{caveats(plan)}, so there is nothing to resume"
            message += "; ship it with /devloop:ship" * has_workflow
            raise PlanError("plan_complete", rest_of_the_epic(plan) or message, file.path)
        state = state_of(plan, workspace.now, notes and checked(notes, "note"))
        saved = workspace.files.open(state_path(file.path, owner=owner), raw=True)
        is_logged = has_workflow or keeps_a_log(plan)
        if saved.exists and not force and not (is_logged and _was_interrupted(saved, state, plan)):
            message = "fresh start state already exists; overwrite it with `force`, or see it with `resume(keep)`"
            raise PlanError("exists", message, saved.path)
        if is_logged:
            editor.log(_LOG_ENTRY.format(saved.path.name))
        workspace.files.write(saved, write_object(state))
        workspace.write_plan(file, editor.text)
        warnings = (*workspace.warnings, *editor.warnings, *filter(None, [phase_conflict(plan)]))
        return Fresh(
            state, saved.path, editor.plan, _instructions(state, saved.path, plan, owner), warnings, workspace.diff()
        )


def _was_interrupted(saved: File, state: dict[str, Any], plan: Plan) -> bool:
    """Whether a crash left this very state saved, and its log entry unwritten."""
    try:
        old = read_state(decode(saved.data or b"", None).text, saved.path)
    except PlanError:
        return False
    moment = read_instant(old.get("timestamp"))
    if moment is None or {**old, "timestamp": ""} != {**state, "timestamp": ""}:
        return False
    return (format_stamp(moment.astimezone()), _LOG_ENTRY.format(saved.path.name)) not in [
        entry[:2] for entry in plan.log
    ]


def resume(
    path: StrPath | None = None,
    *,
    keep: bool = False,
    owner: str | None = None,
    show: Callable[[Resumed], object] | None = None,
    **options: Unpack[WriteOptions],
) -> Resumed:
    """Read the saved state, compare it with the plan, call `show`, and then delete the state unless `keep`.

    Another plan's state is kept. So is damaged state, which raises `bad_json`.
    """
    choice = _plan_to_resume(path, Path(options.get("folder", "")), owner)
    with writing(options) as workspace:
        workspace.owner = owner
        found = workspace.accept(choice, is_named=path is not None) if choice else None
        workspace.lock_with_state(found)
        plan = workspace.parse(workspace.open(found, "no_plan").decoded, found) if found else None
        saved = workspace.files.open(state_path(found, workspace.folder, owner))
        state = read_state(saved.text, saved.path) if saved.exists else None
        if state is None and plan is None:
            plan = load(plan_path(None, workspace.folder))
        stale = staleness(state, plan, workspace.now) if state and plan else ["there is no plan now"] * bool(state)
        if show:
            workspace.files.then(lambda: show(result))
        if not keep and not (state and plan and is_for_another_plan(state, plan)):
            workspace.files.remove(saved)
        message = "\n".join([_resume_message(state, stale, plan), *owners_notes(found, workspace.folder, owner)])
        result = Resumed(state, tuple(stale), plan, message, workspace.diff())
    if show and workspace.dry_run:
        show(result)
    return result


def _plan_to_resume(path: StrPath | None, start: Path, owner: str | None) -> Choice | None:
    """Among several, the one that the state was saved for."""
    try:
        return choice_if_any(path, start)
    except PlanError as error:
        saved = state_path(None, start, owner)
        if error.code != "several_plans" or not saved.is_file():
            raise
        with suppress(PlanError):
            return Choice(plan_named(str(read_state(read_text(saved).text, saved).get("plan")), start))
        raise


def dismiss(path: StrPath | None = None, *, owner: str | None = None, **options: Unpack[WriteOptions]) -> Dismissed:
    """Delete the saved state, damaged or not. `path` is the plan's."""
    found = stated_plan(path, options.get("folder"))
    with writing(options) as workspace:
        workspace.owner = owner
        workspace.lock_with_state(found)
        if found and (path is not None or options.get("if_revision")):
            workspace.open(found, "no_plan")
        saved = workspace.files.open(state_path(found, workspace.folder, owner), raw=True)
        workspace.files.remove(saved)
        return Dismissed(saved.exists, workspace.diff())


def _instructions(state: dict[str, Any], path: Path, plan: Plan, owner: str | None) -> str:
    is_devloops = dialect_of(plan).has_workflow and not owner
    flag = f" --owner {shlex.quote(owner)}" if owner else ""
    devloop = "`/devloop:run` (`/devloop:continue` in older devloop), or " * is_devloops
    lines = [
        "## Fresh Start State Saved ✓",
        "",
        f"Your {'devloop ' * is_devloops}progress has been saved to `{path.as_posix()}`.",
        "",
        "### Current Progress",
        f"**Plan**: {state['plan']}",
        f"**Phase**: {state['phase'] or 'None'}",
        f"**Completed**: {state['completed_tasks']}/{state['total_tasks']} tasks ({plan.counts.percent}%)",
        "",
        f"**Last completed**: {state['last_completed'] or 'None'}",
        f"**Next up**: {state['next_pending'] or 'None'}",
        "",
        "### To Resume with Fresh Context",
        "",
        "1. **Clear context**: run `/clear`",
        f"2. **Resume work**: run {devloop}`planctl resume{flag}`",
        "",
        f"To drop the saved state instead, run `planctl fresh --dismiss{flag}`.",
        "",
        "**Tip**: Start afresh every 5-10 tasks, or when the context feels heavy. The session-start hook reminds you.",
    ]
    length = count_line_ends(plan.text.rstrip(), 0, len(plan.text)) + 1
    if length > _LARGE_PLAN_LINES and is_devloops:
        lines += [
            "",
            f"The plan has {length} lines: `planctl archive` (/devloop:archive) moves finished phases out.",
        ]
    return "\n".join(lines)


def _resume_message(state: dict[str, Any] | None, stale: list[str], plan: Plan | None) -> str:
    lines = ["No saved state."]
    if state:
        lines = [f"Saved state from {saved_at(state)}"]
        rows = {"Plan": state.get("plan"), "Phase": state.get("phase"), "Summary": state.get("summary")}
        rows |= handover(state)
        lines += [f"  {label}: {value}" for label, value in rows.items() if value]
    if state and plan and is_for_another_plan(state, plan):
        lines.append(f"This state is kept, as {stale[0]}. `planctl fresh --dismiss` deletes it.")
    elif stale:
        lines.append(f"This state is stale, as the plan has moved on: {'; '.join(stale)}.")
    if plan:
        lines += [f"In progress: {with_owner(task)}" for task in plan.find(status=Status.IN_PROGRESS)]
        task = plan.next_task
        lines.append(f"Next task: {with_ref(task)}" if task else f"Nothing is ready: {why_nothing_is_ready(plan)}.")
    return "\n".join(lines)
