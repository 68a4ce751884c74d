"""Bringing archived phases or a whole plan back. The plan is written before the archive is removed."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Unpack

from planctl.archive.homes import restore_target
from planctl.archive.plan_file import ArchiveResult, from_root, is_vacant, logged_in_note, with_entries
from planctl.editors.plan import PlanEditor
from planctl.editors.session import apply_change
from planctl.editors.strict_checks import new_faults
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError, located
from planctl.model.plan.plan import Plan, dialect_of, tasks_with_id
from planctl.model.plan.select import matching_sections
from planctl.model.text import lines_with_ends, readable, words
from planctl.project.archives import (
    PhaseArchive,
    PlanArchive,
    archive_folder,
    has_own_archive,
    phases_of,
    place_beside,
    read_archive_files,
    read_archives,
)
from planctl.project.locations import StrPath
from planctl.project.origins import plan_from
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.proof import plan_effects
from planctl.proof.effect import together
from planctl.proof.transfer import prove_transfer
from planctl.storage.encoding import Decoded
from planctl.storage.transaction import File
from planctl.writers.plan import progress_log, sections
from planctl.writers.plan import restore as layout
from planctl.writers.plan.restore import Returning


def restore(
    path: StrPath | None = None,
    *,
    phase: str | int | None = None,
    name: StrPath | None = None,
    **options: Unpack[WriteOptions],
) -> ArchiveResult:
    """Undo the last `archive`; or bring back `phase`, or the archive file called `name`."""
    with writing(options) as workspace:
        if phase is not None and name is None:
            found, archive = workspace.find_plan(path), None
        else:
            choice, archive = restore_target(path, name, workspace.folder)
            found = workspace.accept(choice, is_named=path is not None)
        workspace.lock_with_state(found)
        file = workspace.open(found)
        plan = plan_from(file.decoded, file.path, workspace.dialect)
        with located(file.path):
            chosen = _in_file(archive, plan) if archive else _last_archived(plan, file.path, phase)
            if isinstance(chosen, PlanArchive):
                result = _restore_plan(workspace, file, chosen)
            else:
                result = _restore_phases(workspace, file, PlanEditor(plan, now=workspace.now), chosen)
        if has_own_archive(found):
            workspace.files.then(partial(_remove_if_empty, archive_folder(found)))
        return result._replace(warnings=(*workspace.warnings, *result.warnings))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _in_file(archive: Path, plan: Plan) -> PlanArchive | list[PhaseArchive]:
    plans, phases = read_archive_files([archive], dialect_of(plan))
    if not plans and not phases:
        raise PlanError("no_match", f"{archive} is not an archive")
    return plans[0] if plans else phases


def _last_archived(plan: Plan, path: Path, phase: str | int | None) -> PlanArchive | list[PhaseArchive]:
    plans, every_phase = read_archives(path, dialect_of(plan))
    phases = phases_of(plan, plans, every_phase)
    if phase is not None:
        named = set(matching_sections([old.phase for old in phases], str(phase)))
        phases = [old for old in phases if old.phase in named]
    else:
        # An archive from another checkout records a path that means nothing here.
        here = [old for old in plans if Path(old.original_path).name == path.name]
        if not dialect_of(plan).has_workflow:  # every feature has a file of this name
            here = [old for old in here if old.original_path == from_root(path, path) or place_beside(old)]
        # Two features may read alike.
        alike = [old for old in (here if has_own_archive(path) else plans) if old.text == plan.text]
        ours = [old for old in plans if old.path.name in plan.text or old in alike]
        if ours[-1:] and (is_vacant(plan.text) or ours[-1].text == plan.text):
            return ours[-1]
        if here and (is_vacant(plan.text) or not phases):
            return here[-1]
    absent = {old.path for old in _absent(plan, [old for old in phases if not old.is_ours])}
    waiting = [old for old in phases if old.is_ours or old.path in absent]
    if not waiting:
        raise PlanError("nothing_to_restore", "the archive has nothing of this plan's to restore")
    return [old for old in waiting if old.archived_at == waiting[-1].archived_at]


def _restore_plan(workspace: Workspace, file: File, old: PlanArchive) -> ArchiveResult:
    if file.text != old.text and not is_vacant(file.text):
        raise PlanError("exists", f"restoring {old.path.name} would overwrite this plan; archive it first")
    plan = plan_from(Decoded(old.text), file.path, workspace.dialect)
    if file.text != old.text:
        plan = with_entries(plan, logged_in_note(file.text), progress_log.is_newest_first(plan))
    prove_transfer(lines_with_ends(old.text), plan.text)  # by line, as the log may have new entries
    workspace.files.write(file, plan.text, old.stored.encoding)
    workspace.files.remove(workspace.files.open(old.path))
    return ArchiveResult(plan, (old.path,), f"Restored {file.path} from {old.path}", workspace.diff())


def _absent(plan: Plan, phases: Sequence[PhaseArchive]) -> list[PhaseArchive]:
    """Less those that are in the plan already, as after a crash halfway through a move."""
    titles = {old.phase.title for old in phases}
    present = sorted((s.title, words(s.node.text)) for s in plan.sections if s.title in titles)

    def is_present(old: PhaseArchive) -> bool:
        at = bisect_left(present, (old.phase.title, wanted := words(old.text)))
        return any(title == old.phase.title and text.startswith(wanted) for title, text in present[at : at + 1])

    return [old for old in phases if not is_present(old)]


def _put_back(editor: PlanEditor, phases: list[PhaseArchive]) -> list[PhaseArchive]:
    """In one proved edit for each level of heading. Returns them as listed, but each after those that it follows."""
    # Namesakes were numbered in the plan's order: `a.md`, `a-2.md`, and so on to `a-10.md`.
    archives = {
        Returning(old.phase, old.field("Came After"), old.field("Came Before"), old.field("Left Behind")): old
        for old in sorted(phases, key=lambda old: re.sub(r"-(\d+)$", lambda n: f"-{n[1]:0>9}", old.path.stem))
    }
    listed = {old.phase: at for at, old in enumerate(phases)}
    turns: dict[Returning, int] = {}
    for level in sorted({old.phase.level for old in phases}):
        plan = editor.plan
        returning = [old for old in archives if old.phase.level == level]
        runs = layout.placed(plan, returning)
        pastes = sorted(((at, archives[old]) for run in runs for at, old in run), key=lambda paste: paste[0])
        apply_change(
            editor,
            [sections.paste(plan, at, old.document, old.span) for at, old in pastes],
            together(plan_effects.pasted(at, old.document, old.span) for at, old in pastes),
        )
        order = {old.path: turn for turn, (_, old) in enumerate(pastes)}
        leaving = sorted((archives[old] for old in returning), key=lambda old: order.get(old.path, -1))
        prove_transfer((old.text for old in leaving), editor.text)
        for run in runs:
            turns |= zip([old for _, old in run], accumulate((listed[old.phase] for _, old in run), max), strict=True)
    return [archives[old] for old in sorted(turns, key=turns.__getitem__)]


def _restore_phases(workspace: Workspace, file: File, editor: PlanEditor, chosen: list[PhaseArchive]) -> ArchiveResult:
    before = editor.plan
    _check_ids_are_free(before, absent := _absent(before, chosen))
    for old in _put_back(editor, absent):
        editor.log(f"Restored {readable(old.phase.title)} from {from_root(old.path, file.path)}")
    # A Windows-1252 plan that lost its only accents to the archive has looked like UTF-8 since.
    was_cp1252 = file.text.isascii() and all(old.encoding == "cp1252" for old in chosen)
    workspace.files.write(file, editor.text, "cp1252" if was_cp1252 else None)
    for old in chosen:
        if old.is_ours:
            workspace.files.remove(workspace.files.open(old.path))
    message = "\n".join(f"Restored {old.phase.title} from {old.path}" for old in chosen)
    doubts = [found for found in new_faults(before, editor.plan) if found.code != "missing-dependency"]
    doubts += _from_another_plan(before, chosen)
    workspace.check(doubts)
    result = ArchiveResult(editor.plan, tuple(old.path for old in chosen), message, workspace.diff())
    return result._replace(warnings=tuple(doubts))


def _from_another_plan(plan: Plan, phases: Sequence[PhaseArchive]) -> list[Diagnostic]:
    """A plan may have been renamed since, but its log still names its own archives."""
    origins = {old.path: dialect_of(plan).plan_name(old.field("Original Plan")) for old in phases}
    return [
        Diagnostic("doubtful-plan", f'{path.name} was archived from another plan, "{name}"', 0)
        for path, name in origins.items()
        if name and name.casefold() != (plan.name or "").casefold() and path.name not in plan.text
    ]


def _check_ids_are_free(plan: Plan, phases: Sequence[PhaseArchive]) -> None:
    """An edited copy of a phase may be in the plan; a second one would double its tasks."""
    firsts = {section.title: section for section in reversed(plan.sections)}
    for old in phases:
        same = firsts.get(old.phase.title)
        if same and any(task.id and tasks_with_id(plan, task.id) for task in old.document.tasks):
            message = f"another version of {same.title} is in the plan; see {old.path}"
            raise PlanError("exists", message, line=same.line)
