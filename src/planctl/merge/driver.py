"""Merging three versions of a plan or GSD-Lite file, as text or as git's merge driver."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, Unpack

from planctl.dialects import is_archived
from planctl.editors.session import PlanSession
from planctl.editors.strict_checks import new_faults
from planctl.intent.positions import line_end_before
from planctl.intent.splice import Splice, apply
from planctl.matching.pairing import match
from planctl.matching.shape import Shape
from planctl.matching.units import Unit, cut
from planctl.merge.assembly import Assembly
from planctl.merge.contents import prefer_changed
from planctl.merge.fallback import both_sides_on_failure
from planctl.merge.lines import Conflict, conflicts_in, git_merge, merge_prose
from planctl.merge.markers import Markers, readings
from planctl.merge.meaning import Change, changed_meanings
from planctl.merge.outline import with_sections_aligned
from planctl.merge.renumbering import incoming_ids, moved_ids, notes_on, renumber
from planctl.model.document import Diagnostic
from planctl.model.plan.phase_summaries import summaries
from planctl.model.plan.plan import Origin, Plan
from planctl.model.text import BOM, LINE_END, is_open_ended, with_lf
from planctl.model.work.work import Work
from planctl.parsers import collector
from planctl.parsers.plan import parse_plan, reparse
from planctl.parsers.work import is_work, parse_work
from planctl.project.documents import promoted_ids
from planctl.project.locations import StrPath, repository_root
from planctl.project.origins import origin_at
from planctl.project.recognition import has_work, plan_in
from planctl.project.settings import settings_for, telling_path
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.encoding import Decoded
from planctl.storage.reading import read_text
from planctl.writers import style

_MOST_REASONS = 10


class Merged(NamedTuple):
    """`text` holds markers if there are `conflicts`. `notes` say why, what was renumbered, and what is doubtful."""

    text: str
    conflicts: int
    notes: tuple[str, ...] = ()
    diff: str = ""


def merge_text(
    base: str,
    ours: str,
    theirs: str,
    *,
    marker_size: int = 7,
    conflict_style: str = "merge",
    dialect: str | None = None,
) -> Merged:
    """Merge task by task and entry by entry. Nothing is dropped to make a merge clean."""
    return _merge([base, ours, theirs], Markers(marker_size, conflict_style), origin_at(None, dialect))


def merge_plan(texts: list[str], origin: Origin) -> Merged:
    """The base, ours and theirs, of a plan that has been read with this origin."""
    return _merge(texts, Markers(), origin)


def merge_files(
    base: StrPath,
    ours: StrPath,
    theirs: StrPath,
    *,
    marker_size: int = 7,
    conflict_style: str = "merge",
    path: StrPath | None = None,
    **options: Unpack[WriteOptions],
) -> Merged:
    """Merge as git's driver does: the result replaces `ours`. `path` is the file's name in the work tree.

    If merging fails, `ours` becomes one conflict that holds both sides, and the error is raised.
    """
    markers = Markers(marker_size, conflict_style)
    guard = both_sides_on_failure(Path(ours), Path(theirs), marker_size)
    with nullcontext() if _is_trial(options) else guard, writing(options) as workspace:
        file = workspace.open(Path(ours), "no_file")
        versions = [read_text(Path(base)), file.decoded, read_text(Path(theirs))]
        origin = origin_at(Path(path) if path else None, workspace.dialect)
        if path is None and workspace.dialect is None:  # by hand, the files may be where the plan is
            origin = origin._replace(dialect=origin_at(Path(ours), None).dialect)
        texts = [version.text for version in versions]
        if path and all(_is_prose(text, Path(path), origin) for text in texts):
            markers.check()
            merged = Merged(*git_merge(texts, marker_size, conflict_style))
        else:
            merged = _merge(texts, markers, origin)
        doubts = [] if merged.conflicts else _doubts(merged.text, versions[1:], origin)
        workspace.check(doubts)
        merged = merged._replace(notes=(*merged.notes, *(doubt.message for doubt in doubts)))
        workspace.files.write(file, merged.text, prefer_changed(*(version.encoding for version in versions)))
        return merged._replace(diff=workspace.diff())


def _is_prose(text: str, path: Path, origin: Origin) -> bool:
    """git's patterns for loose plans take in other files too. One with tasks may have been added with `-f`."""
    if is_work(text, path):
        return False
    plan, settings = parse_plan(text, origin), settings_for(path.parent)
    return not (has_work(plan) or plan.criteria or plan_in(telling_path(path, settings), text, settings))


def _doubts(text: str, sides: list[Decoded], origin: Origin) -> list[Diagnostic]:
    """The cycles and dangling dependencies that neither side had."""
    if _is_gsd_lite(text, origin.path):
        return []
    result = parse_plan(text, origin)
    ours, theirs = (new_faults(reparse(result, side.text), result) for side in sides)
    return sorted(set(ours).intersection(theirs), key=lambda doubt: doubt.line)


def _is_gsd_lite(text: str, path: Path | None) -> bool:
    """A plan may be kept in a file called work.md. It then has no block, entry or loop."""
    if not is_work(text, path):
        return False
    return is_work(text, None) or any(unit.kind != "row" for unit in _units(cut(parse_work(text))))


def _is_trial(options: WriteOptions) -> bool:
    """A dry run writes nothing, and nor does a call with a misspelt option, which may have been meant as one."""
    return options.get("dry_run", False) or not options.keys() <= WriteOptions.__annotations__.keys()


def _merge(texts: list[str], markers: Markers, origin: Origin) -> Merged:
    markers.check()
    base, ours, theirs = texts
    if len(set(texts)) < 3:
        return Merged(prefer_changed(base, ours, theirs), 0)
    # The byte-order mark, the line ends and the final newline each merge on their own.
    mark = BOM * prefer_changed(*(text.startswith(BOM) for text in texts))
    texts = [text.removeprefix(BOM) for text in texts]
    ends_open = prefer_changed(*map(is_open_ended, texts))
    newlines = [style.newline_at(text, 0) for text in texts]
    newline = prefer_changed(*newlines)
    if all(len(set(LINE_END.findall(text))) <= 1 for text in texts):
        texts = [with_lf(text).replace("\n", newline) for text in texts]
    texts = [text + newline * is_open_ended(text) for text in texts]
    pieces, notes = _merge_each_reading(texts, newline, origin)
    text, conflicts = markers.text(pieces, newline), conflicts_in(pieces)
    if ends_open and not conflicts:
        text = text[: line_end_before(text, len(text))]
    return Merged(mark + text, conflicts, tuple(notes))


def _merge_each_reading(texts: list[str], newline: str, origin: Origin) -> tuple[list[str | Conflict], list[str]]:
    """A base that holds conflicts gives a result only if it makes no difference how they are settled."""
    results = [_merge_structure([base, *texts[1:]], newline, origin) for base in readings(texts[0], texts[1:])]
    if len(results) > 1 and len({Markers().text(pieces, newline) for pieces, _ in results}) > 1:
        return _line_by_line(texts), []
    return results[0]


@collector.paused()
def _merge_structure(texts: list[str], newline: str, origin: Origin) -> tuple[list[str | Conflict], list[str]]:
    path = origin.path
    is_gsd = any(_is_gsd_lite(text, path) for text in texts)
    blank = parse_plan("", origin)  # its other versions parse each task's line once between them

    def parse(text: str) -> Plan | Work:
        return parse_work(text) if is_gsd else reparse(blank, text)

    given = texts
    if origin.dialect.has_summaries:
        texts = _with_summaries_agreed([reparse(blank, text) for text in texts])
    documents = list(map(parse, texts))
    versions = _matched(documents)
    base, ours, theirs = map(_units, versions)
    moved = moved_ids(base, ours)
    incoming = incoming_ids(ours, theirs, promoted_ids(path) if path and is_gsd else [])
    if moved or incoming:
        texts = [renumber(texts[0], texts[0], moved, {}), texts[1], renumber(texts[2], texts[0], moved, incoming)]
        documents = list(map(parse, texts))
        versions = _matched(documents)
    shapes = _shapes(documents, versions)
    base_items, our_items, their_items = with_sections_aligned(versions, shapes) if shapes else versions
    assembly = Assembly(base_items, our_items, their_items, newline)
    pieces, reasons = _checked(assembly, shapes, texts, parse, _is_in_an_archive(path))
    clean = [piece for piece in pieces if isinstance(piece, str)]
    if len(clean) == len(pieces) and not is_gsd and origin.dialect.has_summaries:
        # Each side may have finished half of a phase.
        session = PlanSession(reparse(blank, "".join(clean)))
        for text in given:
            session.sync_phase_summaries(reparse(blank, text))
        pieces = [session.text]
    return pieces, notes_on(incoming, _units(versions[2])) + reasons


def _checked(
    assembly: Assembly, shapes: list[Shape], texts: list[str], parse: Callable[[str], Plan | Work], is_archive: bool
) -> tuple[list[str | Conflict], list[str]]:
    """The merge, with a conflict wherever its parsed text says what the versions do not imply; and the reasons."""
    pieces = list(assembly.pieces)
    is_clean = not conflicts_in(_differing(pieces))
    text, keys = assembly.draft()
    result = parse(text)
    found = _units(cut(result))
    for unit in found:
        unit.key = keys.get(unit.span.start)
    changes = [Change(f'"{unit.task}" was moved by both sides') for unit in assembly.moved_twice]
    if isinstance(result, Plan):
        changes += changed_meanings(shapes, Shape(result, found, shapes[0]), assembly.unsettled, is_archive)
    if is_clean and (misreading := assembly.misreading(found)):
        changes.insert(0, Change(misreading))
    if not assembly.has_settled_outline:  # where a task stands is not yet known
        changes = [change for change in changes if change.key is not None]
    reasons = [change.reason for change in changes]
    marked = {change.key: assembly.as_conflict(change.key) for change in changes}
    if any(conflict.ours == conflict.theirs for conflict in marked.values()):
        # No task's own lines show the cause, and git's conflicts might leave it out.
        return _differing([Conflict(texts[1], texts[2], texts[0])]), _first_few(reasons)
    for key in sorted(marked, key=lambda key: -assembly.places[key].start):
        pieces[assembly.places[key]] = [marked[key]]
    pieces = _differing(pieces)
    return pieces, _first_few(assembly.reasons + reasons) if conflicts_in(pieces) else []


def _first_few(reasons: list[str]) -> list[str]:
    return [f"conflict: {reason}" for reason in list(dict.fromkeys(reasons))[:_MOST_REASONS]]


def _shapes(documents: list[Plan | Work], versions: list[list[str | Unit]]) -> list[Shape]:
    """A GSD-Lite file has none."""
    shapes: list[Shape] = []
    for document, items in zip(documents, versions, strict=True):
        if isinstance(document, Plan):
            shapes.append(Shape(document, _units(items), shapes[0] if shapes else None))
    return shapes


def _is_in_an_archive(path: Path | None) -> bool:
    """git follows a plan that one side moved there. The folders above the repository say nothing."""
    root = repository_root(path.parent) if path else None
    return bool(path and root and is_archived(Path(os.path.relpath(path, root)).as_posix()))


def _with_summaries_agreed(plans: list[Plan]) -> list[str]:
    """A phase's status that is true on both sides is no cause for a conflict: it is worked out again afterwards."""
    base, ours, theirs = plans
    said = {summary.number: summary for summary in summaries(ours) if summary.stated is summary.truth}
    before = {summary.number: summary.stated for summary in summaries(base)}
    splices = [
        Splice(summary.span, ours.text[slice(*said[summary.number].span)])
        for summary in summaries(theirs)
        if summary.number in said and summary.stated is summary.truth is not before.get(summary.number)
        if said[summary.number].stated is not before.get(summary.number)
    ]
    return [base.text, ours.text, apply(theirs.text, splices)]


def _matched(documents: Iterable[Plan | Work]) -> list[list[str | Unit]]:
    base, *sides = map(cut, documents)
    for side in sides:
        match(_units(base), _units(side))
    return [base, *sides]


def _units(items: Sequence[str | Unit]) -> list[Unit]:
    return [item for item in items if isinstance(item, Unit)]


def _differing(pieces: Iterable[str | Conflict]) -> list[str | Conflict]:
    """A conflict whose two sides read the same is none."""
    return [piece.ours if isinstance(piece, Conflict) and piece.ours == piece.theirs else piece for piece in pieces]


def _line_by_line(texts: list[str]) -> list[str | Conflict]:
    """For a merge that a person must look at: git's conflicts or, if it finds none, one around all that differs."""
    pieces = _differing(merge_prose(*texts))
    return pieces if conflicts_in(pieces) else _differing([Conflict(texts[1], texts[2], texts[0])])
