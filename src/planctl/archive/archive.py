"""Moving finished phases, or a whole plan, to the archive.

The archive is written first, so a crash leaves the text in both places, and the same
command run again finds the copy, keeps it if it is still true or else replaces it, and finishes the job.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Unpack

from planctl.archive.leftovers import leftovers
from planctl.archive.plan_file import ArchiveResult, from_root, is_vacant
from planctl.editors.plan import PlanEditor
from planctl.editors.session import apply_change
from planctl.editors.status import note_suffix
from planctl.editors.strict_checks import claims_removed
from planctl.intent.shared_text import left_behind, without
from planctl.model.dates import format_stamp
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, archived, dialect_of, is_doubtful, numbered_phases, tasks_under
from planctl.model.plan.progress import caveats
from planctl.model.plan.section import Section, is_title, lineage, phase_number
from planctl.model.text import BOM, plural, readable, slug, split_lines, words
from planctl.model.tree.node import Node
from planctl.parsers.hidden_work import hidden_work
from planctl.parsers.plan import reparse
from planctl.project.archives import (
    PhaseArchive,
    PlanArchive,
    archive_folder,
    has_own_archive,
    parse_archive,
    read_archive_files,
)
from planctl.project.locations import StrPath, markdown_in
from planctl.project.plan_editing import open_plan
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.proof.effect import Effect, removing
from planctl.proof.transfer import prove_transfer
from planctl.storage import clock
from planctl.storage.encoding import Decoded
from planctl.storage.transaction import File
from planctl.writers import style, templates
from planctl.writers.plan import archive as layout

_Copy = PlanArchive | PhaseArchive


def archive(
    path: StrPath | None = None,
    *,
    phase: str | int | None = None,
    force: bool = False,
    note: str | None = None,
    **options: Unpack[WriteOptions],
) -> ArchiveResult:
    """Move `phase`; or the whole plan if it is complete or `force` is set; or else each finished phase.

    `note` says why, in the log.
    """
    with writing(options) as workspace:
        workspace.lock_with_state(found := workspace.find_plan(path))
        file, editor = open_plan(workspace, found)
        plan = editor.plan
        with located(file.path):
            if step := dialect_of(plan).archive_step:
                raise PlanError("unsupported", f"{plan.dialect} has its own way to archive: {step}")
            if is_vacant(plan.text):
                raise PlanError("nothing_to_archive", "there is no active plan to archive")
            all_archived = not plan.tasks and not is_doubtful(plan) and bool(archived(plan).phases)
            plans, phases = read_archive_files(markdown_in(archive_folder(found)), dialect_of(plan))
            if has_own_archive(found):  # the stories in one folder share it, and may read alike
                plans = [old for old in plans if Path(old.original_path).name == found.name]
            copies, why = leftovers(plan, plans, phases, workspace.now.date()), note_suffix(note)
            if phase is None and (force or plan.complete or all_archived):
                apply_change(editor, [], Effect())  # refuses an unresolved conflict
                if why:  # it goes with the plan, as what is left in its place does not last
                    editor.log(templates.PLAN_LEFT + why)
                return _archive_plan(workspace, file, editor.plan, copies, why)
            chosen = _finished_phases(plan) if phase is None else [_named_phase(plan, phase, force)]
            return _archive_phases(workspace, file, editor, chosen, copies, why)


def _write_archive(workspace: Workspace, file: File, plan: Plan, stem: str, text: str, leaving: str) -> Path:
    """Stage a new archive, if `restore` would read from it just what is leaving the plan."""
    folder = archive_folder(file.path)
    read_back = parse_archive(folder / f"{stem}.md", Decoded(text), dialect_of(plan))
    prove_transfer([leaving], read_back.text if read_back else "", alone=True)
    return workspace.files.create(folder, stem, ".md", text, file.decoded.encoding)


def _remove_others(workspace: Workspace, copies: Sequence[_Copy], used: Set[Path]) -> None:
    """Before the plan is written: after that, nothing would show that they are leftovers."""
    for old in copies:
        if old.path not in used:
            workspace.files.remove(workspace.files.open(old.path))


def _doubts(plan: Plan, sections: Sequence[Node]) -> list[Diagnostic]:
    claims = list(claims_removed(plan, (task for node in sections for task in tasks_under(plan, node))))
    starts = [node.line for node in sections]
    ends = [node.line + len(split_lines(node.text.removesuffix("\n").removesuffix("\r"))) for node in sections]
    hidden = [(found, bisect_right(starts, found.line)) for found in hidden_work(plan)]
    return claims + [found for found, at in hidden if at and found.line < ends[at - 1]]


def _archive_plan(workspace: Workspace, file: File, plan: Plan, copies: Sequence[_Copy], why: str) -> ArchiveResult:
    workspace.check(doubts := _doubts(plan, [plan.root]))
    path = next((old.path for old in copies if old.text == plan.text), None)
    if path is None:
        text = layout.plan_archive(plan, clock.utc_stamp(workspace.now), from_root(file.path, file.path))
        stem = f"{workspace.now.date()}-{slug(plan.name or '').lower() or 'plan'}"
        path = _write_archive(workspace, file, plan, stem, text, plan.text)
    _remove_others(workspace, copies, {path})
    if has_own_archive(file.path):  # its own tool would take a note for the plan
        note = ""
        workspace.files.remove(file)
    else:
        entry = f"{format_stamp(workspace.now)}: {templates.PLAN_ARCHIVED}{from_root(path, file.path)}"
        note = templates.placeholder_plan(dialect_of(plan), f"{entry} {words(why)}" if why else entry)
        note = BOM * plan.text.startswith(BOM) + note.replace("\n", style.newline_at(plan.text, 0))
        workspace.write_plan(file, note)
    message = f"Archived the plan ({plan.counts.completed}/{plan.counts.total} tasks completed) to {path}"
    if plan.complete and (left_out := caveats(plan)):
        message += f"\nIt was complete{left_out}."
    result = ArchiveResult(reparse(plan, note), (path,), message, workspace.diff())
    return result._replace(warnings=(*workspace.warnings, *doubts))


def _unfinished(plan: Plan, section: Section) -> int:
    return sum(not task.status.finished for task in tasks_under(plan, section.node))


def _described(plan: Plan, section: Section) -> str:
    count = _unfinished(plan, section)
    return f"{section.title}, with {plural(count, 'unfinished task')}," if count else section.title


def _finished_phases(plan: Plan) -> list[Section]:
    any_numbered = bool(numbered_phases(plan))
    phases = [p.section for p in plan.phases if not is_title(p.section) and (p.number or not any_numbered)]
    holders = set(phases)
    outermost = [section for section in phases if holders.isdisjoint(lineage(section.parent))]
    finished = [s for s in outermost if tasks_under(plan, s.node) and not _unfinished(plan, s)]
    if not finished or is_doubtful(plan):
        reason = "part of the plan cannot be read (see `planctl lint`)" if finished else "no phase is finished"
        raise PlanError("nothing_to_archive", f"{reason}; use `force` to archive the whole plan as it is")
    return finished


def _named_phase(plan: Plan, selector: str | int, force: bool) -> Section:
    section = plan.phase(selector).section
    if is_title(section):
        raise PlanError("bad_value", "that phase is the plan's title; archive the whole plan", line=section.line)
    if not force and ((count := _unfinished(plan, section)) or is_doubtful(plan)):
        reason = f"has {plural(count, 'unfinished task')}" if count else "may hide tasks (see `planctl lint`)"
        raise PlanError(
            "not_complete", f"{section.title} {reason}; use `force` to archive it anyway", line=section.line
        )
    return section


def _archive_phases(
    workspace: Workspace, file: File, editor: PlanEditor, chosen: list[Section], copies: Sequence[_Copy], why: str
) -> ArchiveResult:
    plan = editor.plan
    workspace.check(doubts := _doubts(plan, [section.node for section in chosen]))
    staying = left_behind(plan, chosen)
    pieces = [without(section.node.span, kept) for section, kept in zip(chosen, staying, strict=True)]
    going = [span for spans in pieces for span in spans]
    apply_change(editor, style.delete_lines(plan.text, going), removing(plan.text, going))
    texts = ["".join(plan.text[start:end] for start, end in spans) for spans in pieces]
    uses = Counter(texts)  # one copy cannot stand for two phases that read alike
    by_text, paths = {old.text: old.path for old in copies if uses[old.text] == 1}, list[Path]()
    for section, kept, text in zip(chosen, staying, texts, strict=True):
        stem = f"{slug(plan.name or '').lower() or 'plan'}_phase_{phase_number(section) or slug(section.title).lower()}"
        if (path := by_text.get(text)) is None:
            headed = layout.phase_archive(plan, section, text, kept, workspace.now)
            path = _write_archive(workspace, file, plan, f"{stem}_{workspace.now:%Y%m%d_%H%M%S}", headed, text)
        editor.log(f"Archived {readable(_described(plan, section))} to {from_root(path, file.path)}{why}")
        paths.append(path)
    _remove_others(workspace, copies, set(paths))
    workspace.write_plan(file, editor.text)
    message = "\n".join(
        f"Archived {_described(plan, section)} to {path}" for section, path in zip(chosen, paths, strict=True)
    )
    result = ArchiveResult(editor.plan, tuple(paths), message, workspace.diff())
    return result._replace(warnings=(*workspace.warnings, *doubts))
