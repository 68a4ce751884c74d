"""The status report, resume summary and completion message. Task figures come from the plan itself."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planctl.model.dates import format_stamp, read_instant
from planctl.model.errors import PlanError
from planctl.model.plan.progress import phase_progress, why_nothing_is_ready
from planctl.model.text import plural
from planctl.project.documents import load
from planctl.project.locations import StrPath
from planctl.state.prototype.shape import STAGES, TECH_STACK, completed_stages, is_complete, is_count, part
from planctl.state.prototype.store import logger, name_of, root_of, state_file


def format_progress_summary(state: Mapping[str, Any], *, root: StrPath | None = None) -> str:
    """The status report."""
    title, done = f"{state.get('project_name')} Prototype - Status Report", completed_stages(state)
    progress = part(state, "progress")
    stack = {**dict.fromkeys(TECH_STACK), **part(state, "tech_stack")}
    artifacts = {**dict.fromkeys(("spec", "plan", "worktree")), **part(state, "artifacts")}
    groups = [
        [
            title,
            "=" * len(title),
            f"Created: {_time(state.get('created_at'))} UTC",
            f"Last updated: {_time(state.get('last_updated'))} UTC",
        ],
        [f"Stages Completed: {len(done)}/5 ({len(done) * 20}%)", *(_stage(state, stage) for stage in STAGES)],
        _plan_lines(state, root_of(state, root)),
        ["Tech Stack:", *_labelled(stack)],
        [
            "Progress Metrics:",
            f"  Files created: {progress.get('files_created', 0)}",
            f"  Tests passing: {_tests(progress)}",
            f"  Tests failing: {progress.get('tests_failing', 0)}",
            f"  Security issues: {_issue_count(progress)}",
        ],
        ["Artifacts:", *_labelled(artifacts)],
        _decisions(state),
    ]
    return "\n\n".join("\n".join(group) for group in groups if group)


def resume_summary(state: Mapping[str, Any], root: Path) -> str:
    progress = part(state, "progress")
    stage = "none; this workflow is already complete" if is_complete(state) else state.get("current_stage")
    lines = [
        f"Resuming: {name_of(state)}",
        f"Completed stages: {', '.join(completed_stages(state)) or 'none'}",
        f"Current stage: {stage}",
        f"Last updated: {_time(state.get('last_updated'))} UTC",
        f"Progress: {progress.get('files_created', 0)} files created, {progress.get('tests_passing', 0)} tests passing",
    ]
    return "\n".join([*lines, *_plan_lines(state, root), *_decisions(state)])


def completion_message(state: Mapping[str, Any]) -> str:
    progress = part(state, "progress")
    finished = part(state, "stage_completed_at").get(STAGES[-1]) or state.get("last_updated")
    lines = [
        "🎉 Prototype Complete!",
        "",
        f"Project: {state.get('project_name')}",
        f"Duration: Started {_time(state.get('created_at'))}, Finished {_time(finished)}",
        "",
        "✅ All stages completed successfully",
        "",
        "Next Steps:",
        f"- Code is in worktree: {part(state, 'artifacts').get('worktree') or 'not set'}",
        f"- Tests passing: {_tests(progress)}",
        f"- Security scan complete: {plural(_issue_count(progress), 'issue')}",
        "- Build artifacts ready for deployment",
        "",
        "To deploy:",
        "1. Review code in worktree",
        "2. Merge worktree to main branch",
        "3. Deploy using your standard process",
        "",
        "To start another prototype:",
        "  /prototype <project-name>",
    ]
    return "\n".join(lines)


def artifact_path(state: Mapping[str, Any], key: str, root: Path) -> Path | None:
    """Relative paths start from the project root."""
    written = part(state, "artifacts").get(key)
    is_path = written and isinstance(written, str) and "\0" not in written
    return root / os.path.expanduser(str(written)) if is_path else None


def _plan_lines(state: Mapping[str, Any], root: Path) -> list[str]:
    try:
        paths = [artifact_path(state, "plan", root), state_file(name_of(state), root).with_name("plan.md")]
        path = next((path for path in paths if path and os.path.isfile(path)), None)
        if path is None:
            return []
        plan = load(path)
    except PlanError as error:
        logger.warning("%s", error)
        return []
    for found in plan.diagnostics:
        logger.warning("%s:%s: %s", path, found.line, found.message)
    task = plan.next_task
    return [
        f"Tasks: {plan.counts.completed}/{plan.counts.total}",
        *(f"  {phase_progress(phase)}" for phase in plan.phases),
        f"  Next: {task or f'none, as {why_nothing_is_ready(plan)}'}",
    ]


def _stage(state: Mapping[str, Any], stage: str) -> str:
    if stage in completed_stages(state):
        finished = part(state, "stage_completed_at").get(stage)
        return f"  ✅ {stage} ({_time(finished) if finished else 'completed'})"
    return f"  ⏳ {stage} (in progress)" if stage == state.get("current_stage") else f"  ⚪ {stage} (pending)"


def _decisions(state: Mapping[str, Any]) -> list[str]:
    lines = [f"  [{_label(stage)}] {_value(made)}" for stage, made in part(state, "decisions").items() if made]
    return ["Key Decisions:", *(lines or ["  None recorded"])]


def _labelled(values: Mapping[str, Any]) -> list[str]:
    return [f"  {_label(key)}: {_value(value) if value else 'not set'}" for key, value in values.items()]


def _label(key: object) -> str:
    return str(key)[:1].upper() + str(key)[1:].replace("_", " ")


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_label(key)}: {_value(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _time(written: object) -> str:
    moment = read_instant(written)
    return format_stamp(moment) if moment else "unknown"


def _tests(progress: Mapping[str, Any]) -> str:
    passing, failing = progress.get("tests_passing", 0), progress.get("tests_failing", 0)
    return f"{passing}/{passing + failing}" if is_count(passing) and is_count(failing) else str(passing)


def _issue_count(progress: Mapping[str, Any]) -> int:
    issues = progress.get("security_issues")
    return len(issues) if isinstance(issues, list) else 0
