"""Promotion, the one thing that trims the log: the entries of tasks or a phase move to HISTORY/, word for word."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from planctl.editors.session import apply_change
from planctl.intent.splice import Splice
from planctl.model.errors import PlanError, located
from planctl.model.text import listing, plural, readable, slug
from planctl.model.tree.syntax import BlockNode, children_of
from planctl.model.work.entry import Entry, mentions
from planctl.model.work.work import Work, block_tag
from planctl.project.locations import StrPath, work_path
from planctl.project.work_editing import open_work
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.proof import work_effects
from planctl.proof.effect import removing
from planctl.state.work import copies
from planctl.state.work.copies import Leftover
from planctl.state.work.phases import phase_log
from planctl.storage.transaction import File
from planctl.writers import style, templates
from planctl.writers.work import entries as entry_writer
from planctl.writers.work import history


class Promotion(NamedTuple):
    """`task` is what the record is filed under: the phase if one was given, or else the tasks, joined by commas."""

    task: str
    entries: tuple[Entry, ...]
    path: Path
    pull_request: str
    diff: str


def promote(
    task: str | Iterable[str] | None = None,
    path: StrPath | None = None,
    *,
    phase: str | int | None = None,
    show: Callable[[Promotion], object] | None = None,
    **options: Unpack[WriteOptions],
) -> Promotion:
    """Copy the entries of the tasks and the phase to HISTORY/, record that, call `show`, and only then trim.

    A repeat after an interruption brings the earlier copy and its record up to date.
    """
    tasks = [style.one_line(name, "task") for name in ([task] if isinstance(task, str) else task or ())]
    if not tasks and phase is None:
        raise PlanError("usage", "name what to promote: give `task` or `phase`")
    with writing(options) as workspace:
        file, editor = open_work(workspace, work_path(path, workspace.folder))
        work = editor.work
        with located(file.path):
            label, name, entries = _choose(file.path, work, tasks, phase)
            _check_are_whole(work, entries)
            apply_change(
                editor, entry_writer.remove_entries(work, entries), work_effects.entries_removed(work, entries)
            )
            old = copies.leftovers(file.path, work, label, entries)
            copy = _copy(workspace, file, work, label, entries, old)
        replaced = [leftover.path for leftover in old if leftover.path != copy]
        held = copies.with_only_copies(entries, old)
        _record(workspace, file.path.with_name("HISTORY.md"), label, name, held, copy, replaced)
        for stale in replaced:
            workspace.files.remove(workspace.open(stale))
        if show:
            workspace.files.then(lambda: show(result))
        workspace.files.write(file, editor.text)
        result = Promotion(label, entries, copy, _pull_request(f"{label}: {name}", entries), workspace.diff())
    return result


def _choose(path: Path, work: Work, tasks: list[str], phase: str | int | None) -> tuple[str, str, tuple[Entry, ...]]:
    """The record's label and name, and the entries in the log's order."""
    label, name, nodes = ", ".join(dict.fromkeys(tasks)), "", set()
    if phase is not None:
        promoted = [entry for _, copy in copies.history_files(path) for entry in copy.entries]
        label, name, found = phase_log(work, style.one_line(str(phase), "phase"), promoted)
        nodes = {entry.node for entry in found}
    for task in tasks:
        if not (found := work.find(task=task)):
            known = listing(dict.fromkeys(entry.task for entry in work.entries if entry.task)) or "none"
            raise PlanError("no_match", f'no entry has the task "{task}"; the tasks in the log are {known}')
        nodes |= {entry.node for entry in found}
    entries = tuple(entry for entry in work.entries if entry.node in nodes)
    return label, name or _headline(entries), entries


def _check_are_whole(work: Work, entries: Sequence[Entry]) -> None:
    """An entry must not take along a live block, or the other entries that its unclosed fence has swallowed."""
    for entry in entries:
        for block in children_of(entry.node, BlockNode):
            message = f"<{block_tag(block)}> is inside {entry.id}; move it under a Current Understanding heading first"
            raise PlanError("unsafe_edit", message, line=block.line)
    for problem in work.diagnostics:
        is_unclosed = problem.code in ("unclosed-fence", "unclosed-comment")
        if is_unclosed and any(part.line == problem.line for entry in entries for part in entry.node.children):
            raise PlanError("unsafe_edit", f"{problem.message}; close it first", line=problem.line)


def _copy(
    workspace: Workspace, file: File, work: Work, label: str, entries: Sequence[Entry], old: Sequence[Leftover]
) -> Path:
    """The file under HISTORY/ that holds the entries: a new one, or the one that an interrupted run left."""
    reused = old[0] if old and old[0].has_label else None
    text = copies.copy_text(file.path, work, label, entries, old, reused.day if reused else workspace.now.date())
    copies.prove_copy(text, work, entries, old)
    if reused:
        workspace.files.write(workspace.open(reused.path), text, file.decoded.encoding)
        return reused.path
    stem = f"{workspace.now.date()}-{slug(label) or 'task'}"
    return workspace.files.create(file.path.with_name("HISTORY"), stem, ".md", text, file.decoded.encoding)


def _record(
    workspace: Workspace,
    path: Path,
    label: str,
    name: str,
    entries: Sequence[Entry],
    copy: Path,
    replaced: Sequence[Path],
) -> None:
    file, editor = open_work(workspace, path, templates.HISTORY)
    for stale in replaced:
        lines = history.record_lines(editor.work, f"HISTORY/{stale.name}")
        apply_change(editor, style.delete_lines(editor.text, lines), removing(editor.text, lines))
    link = f"HISTORY/{copy.name}"
    outcome = f"{plural(len(entries), 'entry', 'entries')} ({listing(e.id for e in entries)}): [log]({link})"
    if span := history.outcome_span(editor.work, link):
        effect = work_effects.outcome_set(span, history.row_at(editor.work, span.start), outcome)
        apply_change(editor, [Splice(span, outcome)], effect)
    elif not mentions(editor.text, link):
        splice = history.add_record(editor.work, label, readable(name), outcome, workspace.now)
        apply_change(editor, [splice], work_effects.record_added(editor.work, label, readable(name), outcome))
    if editor.changed:
        workspace.files.write(file, editor.text)


def _headline(entries: Sequence[Entry]) -> str:
    return next((entry.title for entry in reversed(entries) if entry.title and not entry.superseded_by), "Untitled")


def _pull_request(title: str, entries: Sequence[Entry]) -> str:
    groups: dict[str, list[str]] = {
        "Goal": [],
        "Changes": [],
        "Decisions": [],
        "Findings": [],
        "Blockers": [],
    }
    homes = {
        "VISION": "Goal",
        "PLAN": "Goal",
        "DECISION": "Decisions",
        "DISCOVERY": "Findings",
        "BLOCKER": "Blockers",
    }
    for entry in entries:
        superseded = f", superseded by {entry.superseded_by}" if entry.superseded_by else ""
        home = next((homes[kind] for kind in entry.types if kind in homes), "Changes")
        groups[home].append(f"- {entry.id}{superseded}: {entry.title}")
    parts = [f"## {name}\n\n" + "\n".join(lines) for name, lines in groups.items() if lines]
    return "\n\n".join([f"# {title}", *parts])
