"""What an agent should know when its session starts."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.progress import awaits_closing, headline, next_or_why_not, why_nothing_is_ready, with_owner
from planctl.model.plan.task import with_ref
from planctl.model.status import Status
from planctl.model.text import plural, shorten
from planctl.parsers.hidden_work import hidden_work
from planctl.project.active import Choice, choice_if_any
from planctl.project.documents import load
from planctl.project.listing import find_plans
from planctl.project.locations import WORK_FILES, StrPath, find_file, project_root, state_path
from planctl.state.devloop.next_action import handover, owners_notes, read_state, saved_at, staleness
from planctl.state.prototype.resuming import unfinished_brief
from planctl.state.prototype.store import FOLDER
from planctl.state.work.briefs import resume
from planctl.storage import clock
from planctl.storage.reading import read_text

_DEVLOOP_ADVICE = (
    "Run /devloop:continue to resume or /devloop:fresh --dismiss to clear.\n"
    "Current devloop calls that /devloop:run; `planctl resume` does it too."
)
_COMMANDS = "Edit it with planctl: next, start, done, add, log."
_TOOLS = "Use planctl's MCP tools, and do not edit the plan as text: status, claim, mark, apply, diff."
_MOST_TASKS = 5
_MOST_CHARS_A_PART = 2000


def session_brief(start: StrPath | None = None) -> str:
    """A short brief of the plan, saved state, WORK.md and unfinished prototype, whichever exist. Never writes."""
    return brief_for_agent(start, has_tools=False, task=None)


def brief_for_agent(start: StrPath | None, *, has_tools: bool, task: str | None) -> str:
    """`has_tools` says that the agent has the MCP tools. With `task`, the ref of its own, it is offered no other."""
    folder = Path(start or ".")
    choice, instead = _active(folder, task)
    path = choice.path if choice else None
    plan = cache(lambda: load(path) if path else None)
    parts: list[Callable[[], str]] = [
        lambda: instead or _others_if_finished(plan(), folder, task),
        lambda: _plan(plan(), task, _TOOLS if has_tools else _COMMANDS) or _TOOLS * bool(has_tools and instead),
        lambda: "".join(f"Warning: {doubt.message}" for doubt in choice.warnings) if choice else "",
        lambda: _fresh_start(state_path(path, folder), plan, task),
        *(partial(str, line) for line in owners_notes(path, folder)),
        lambda: _work(folder),
        lambda: unfinished_brief(project_root(FOLDER, folder)),
    ]
    return "\n\n".join(dict.fromkeys(filter(None, map(_guarded, parts))))


def _active(folder: Path, task: str | None) -> tuple[Choice | None, str]:
    """The plan, or else what to say in its place."""
    try:
        return choice_if_any(None, folder), ""
    except PlanError as error:
        if error.code == "io_failed":  # the folder itself is gone
            raise
        if error.code != "several_plans":
            return None, f"planctl found no plan: {error}"
    return None, _unfinished_plans(folder, task)


def _others_if_finished(active: Plan | None, folder: Path, task: str | None) -> str:
    return _unfinished_plans(folder, task) if active and active.complete and not task else ""


def _unfinished_plans(folder: Path, task: str | None) -> str:
    """Those with a task in progress first, and then those that are begun."""
    plans = [row.plan for row in find_plans(folder) if row.plan and row.plan.tasks and not row.complete]
    plans.sort(key=lambda plan: (not plan.counts.in_progress, not plan.counts.completed))
    count = plural(len(plans), "plan is", "plans are")
    lines = [f"{count} unfinished. `planctl plans` lists them; `planctl use NAME` chooses."]
    for plan in plans[:_MOST_TASKS]:
        started = "".join(f"; in progress: {with_owner(one)}" for one in plan.find(status=Status.IN_PROGRESS)[:1])
        offer = "" if task else f"; next: {next_or_why_not(plan)}"
        lines.append(shorten(f"{headline(plan)}, in {plan.path}{started}{offer}", 300))
    return "\n".join(lines) if plans else ""


def _guarded(part: Callable[[], str]) -> str:
    """One unreadable file must not hide the others."""
    try:
        return shorten(part(), _MOST_CHARS_A_PART)
    except PlanError as error:
        return f"planctl could not read {error}"


def _plan(plan: Plan | None, own: str | None, advice: str) -> str:
    """What is half done comes before what is next."""
    if plan is None or not (plan.tasks or plan.diagnostics):
        return ""
    lines = [f"{headline(plan)}, in {plan.path}"]
    if own:
        lines += [f"Your task: {with_ref(task)}" for task in plan.tasks if task.ref == own][:1] or [f"Your task: {own}"]
        return "\n".join([*(shorten(line, 200) for line in lines), advice])
    for label, status in (("In progress", Status.IN_PROGRESS), ("Blocked", Status.BLOCKED)):
        tasks = plan.find(status=status)
        lines += [
            f"{label}: {with_owner(task)}" + "; its subtasks are finished, so close it" * awaits_closing(plan, task)
            for task in tasks[:_MOST_TASKS]
        ]
        if len(tasks) > _MOST_TASKS:
            lines.append(f"{label}: {len(tasks) - _MOST_TASKS} more")
    task = plan.next_task
    lines.append(f"Next task: {with_ref(task)}" if task else f"Nothing is ready: {why_nothing_is_ready(plan)}")
    lines += [f"In another worktree: {taken}" for taken in plan.elsewhere[:_MOST_TASKS]]
    lines += [f"Warning, line {found.line}: {found.message}" for found in [*plan.diagnostics, *hidden_work(plan)][:3]]
    return "\n".join([*(shorten(line, 200) for line in lines), advice])


def _fresh_start(saved: Path, read_plan: Callable[[], Plan | None], task: str | None) -> str:
    if not saved.is_file():
        return ""
    state = read_state(read_text(saved).text, saved)
    stale, is_devloops = [], True
    with suppress(PlanError):  # the plan's own part reports it
        if plan := read_plan():
            stale, is_devloops = staleness(state, plan, clock.local_time()), dialect_of(plan).has_workflow
    rows = handover(state)
    rows |= {"Next up": None} if task else {"Stale, as the plan has moved on": "; ".join(stale)}
    return "\n".join(
        [
            "📋 Fresh Start Detected",
            f"You have a saved devloop state from {saved_at(state)}.",
            *(f"{label}: {shorten(str(value), 400)}" for label, value in rows.items() if value),
            _DEVLOOP_ADVICE
            if is_devloops
            else "Run `planctl resume` to resume, or `planctl fresh --dismiss` to clear.",
        ]
    )


def _work(folder: Path) -> str:
    path = find_file(WORK_FILES, folder)
    return resume(path, max_chars=_MOST_CHARS_A_PART).text if path else ""
