"""Find and read a plan's archives, and tell them from those of earlier plans."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from planctl.dialects import dialect_at, dialect_named, own_places
from planctl.dialects.devloop import DEVLOOP
from planctl.intent.positions import content_end, gap_end
from planctl.model.dates import read_stamp
from planctl.model.dependencies.readiness import Archived
from planctl.model.dialect import Dialect
from planctl.model.errors import PlanError
from planctl.model.plan.fields import text_field
from planctl.model.plan.log import PLAN_CREATED
from planctl.model.plan.plan import Origin, Plan, dialect_of
from planctl.model.plan.section import Section, landmark, phase_number
from planctl.model.text import BOM, number_key
from planctl.model.tree.node import Span
from planctl.parsers.plan import parse_plan, reparse
from planctl.project.locations import markdown_in, plan_root
from planctl.project.settings import Settings, settings_for, telling_path
from planctl.storage.encoding import Decoded
from planctl.storage.paths import anchored
from planctl.storage.reading import read_text

_PLAN_HEADER = r"\ufeff?---[\r\n]+(archived_at:.*?[\r\n])---(?:\r\n?|\n){1,2}"


class PlanArchive(NamedTuple):
    """A whole plan. `text` is the plan as it was."""

    path: Path
    stored: Decoded
    text: str
    archived_at: datetime
    original_path: str


class PhaseArchive(NamedTuple):
    path: Path
    encoding: str
    document: Plan
    phase: Section

    def field(self, key: str) -> str:
        return str(self.document.fields.get(key, ""))

    @property
    def is_ours(self) -> bool:
        """Ours hold nothing but the phase; devloop's go on with log entries and a note."""
        return "Came After" in self.document.fields

    @property
    def archived_at(self) -> datetime:
        return read_stamp(self.field("Archived")) or datetime.min

    @property
    def span(self) -> Span:
        text, node = self.document.text, self.phase.node
        if self.is_ours:
            return Span(node.start, len(text))
        note = re.compile(r"(?m)^\*\*Note\*\*: This phase was archived").search(text, node.start, node.end)
        end = content_end(text, note.start() if note else node.end)
        return Span(node.start, gap_end(text, end))

    @property
    def text(self) -> str:
        return self.document.text[self.span.start : self.span.end]


def read_archives(plan: Path, dialect: Dialect) -> tuple[list[PlanArchive], list[PhaseArchive]]:
    """Every archive beside the plan."""
    return read_archive_files((path for folder in archive_folders(plan) for path in markdown_in(folder)), dialect)


def read_archive_files(paths: Iterable[Path], dialect: Dialect) -> tuple[list[PlanArchive], list[PhaseArchive]]:
    """Oldest first. A file that is no archive, or unreadable, is passed over."""
    plans, phases = [], []
    for path in paths:
        with suppress(PlanError):
            archive = parse_archive(path, read_text(path), dialect)
            if isinstance(archive, PlanArchive):
                plans.append(archive)
            elif archive:
                phases.append(archive)
    return sorted(plans, key=lambda found: found.archived_at), sorted(phases, key=lambda found: found.archived_at)


def parse_archive(path: Path, stored: Decoded, dialect: Dialect) -> PlanArchive | PhaseArchive | None:
    if header := re.match(_PLAN_HEADER, stored.text, re.S):
        return _plan_archive(path, stored, header)
    if not is_phase_archive(stored.text):
        return None
    document = parse_plan(stored.text, Origin(dialect, path, is_dialect_named=True))
    return PhaseArchive(path, stored.encoding, document, document.sections[1]) if document.sections[1:] else None


def is_phase_archive(text: str) -> bool:
    return text.removeprefix(BOM).startswith("# Archived Plan")


def original_path(text: str) -> str:
    """Where the plan was, if this is the archive of a whole one."""
    header = re.match(_PLAN_HEADER, text, re.S)
    original = header and re.search(r"original_path: *([^\r\n]*)", header[1])
    return original[1].strip("\"' ") if original else ""


def as_listed(text: str, dialect: Dialect) -> str:
    """Less an archive's header, if that would hide the plan's own front matter, which holds its tasks."""
    header = re.match(_PLAN_HEADER, text, re.S) if dialect.todo_statuses else None
    return text[header.end() :] if header else text


def own_archive_folders(settings: Settings, project: Path) -> list[Path]:
    """Those that lie beside plans, or where plans were."""
    places = [(home, place) for home in (project, settings.root) for place in own_places()]
    places += [(settings.root, place) for place in settings.plans]
    found = {folder for home, place in places for folder in home.glob(str(PurePosixPath(place).with_name("archive")))}
    return sorted(folder for folder in found if folder.parent.name != ".devloop")


def place_beside(old: PlanArchive) -> Path | None:
    """The plan in whose own archive folder it is, even if the folder of both has been renamed."""
    folder = Path(os.path.abspath(anchored(old.path))).parent
    plan = Path(os.path.normpath(old.path.parent / "..")) / PureWindowsPath(old.original_path).name
    return plan if folder.name == "archive" and folder.parent.name != ".devloop" and has_own_archive(plan) else None


def archived_whole(folders: Iterable[Path]) -> list[Path]:
    """The plans that are gone from beside these archive folders, into them."""
    plans, _ = read_archive_files((file for folder in folders for file in markdown_in(folder)), DEVLOOP)
    return sorted({place for place in map(place_beside, plans) if place and not os.path.lexists(place)})


def _plan_archive(path: Path, stored: Decoded, header: re.Match[str]) -> PlanArchive:
    text = BOM * stored.text.startswith(BOM) + stored.text[header.end() :]
    when = read_stamp(header[1]) or datetime.min
    return PlanArchive(path, stored, text, when, original_path(stored.text))


def named_in(text: str, phases: Sequence[PhaseArchive]) -> set[Path]:
    """The archives whose file's name is in the text, which is read once for them all."""
    lengths = {len(phase.path.name) for phase in phases}
    ends = [found.end() for found in re.finditer(r"(?i)\.md", text)] if phases else []
    names = {phase.path.name for phase in phases}.intersection(
        text[max(end - length, 0) : end] for end in ends for length in lengths
    )
    return {phase.path for phase in phases if phase.path.name in names}


def phases_of(plan: Plan, plans: list[PlanArchive], phases: list[PhaseArchive]) -> list[PhaseArchive]:
    """This plan's archived phases, and not those of an earlier plan, even one of the same name."""
    named = named_in(plan.text, phases)
    others = [phase for phase in phases if phase.path not in named]
    named |= {phase.path for phase in _seeming_to_belong(others, plan, plans)} if others else set()
    return [phase for phase in phases if phase.path in named]


def _seeming_to_belong(phases: list[PhaseArchive], plan: Plan, earlier: list[PlanArchive]) -> Iterator[PhaseArchive]:
    """Of archives that the plan's log does not name: devloop made them, or the log has been trimmed."""
    name, taken = plan.name or "", named_in("\n".join(old.text for old in earlier), phases)
    field = text_field(plan.fields, "Created")
    created = field.value if field else ""
    log_is_whole = cache(lambda: any(entry.text.startswith(PLAN_CREATED) for entry in plan.log))
    landmarks = cache(lambda: {landmark(other.section) for other in plan.phases})
    namesakes = cache(lambda: [o for o in earlier if name in o.text and reparse(plan, o.text).name == plan.name])
    for phase in phases:
        original = dialect_of(plan).plan_name(phase.field("Original Plan"))
        if phase.path in taken or original.casefold() != name.casefold():
            continue
        if phase.is_ours:
            is_known = bool(created) or not landmarks().isdisjoint(map(phase.field, ("Came After", "Came Before")))
            if is_known and created == phase.field("Plan Created") and not log_is_whole():
                yield phase
        elif (day := phase.archived_at.date()) >= (read_stamp(created) or datetime.min).date() and all(
            old.archived_at.date() < day for old in namesakes()
        ):
            yield phase


def archived_ids(plan: Plan) -> Archived:
    phases = phases_of(plan, *read_archives(plan.path, dialect_of(plan))) if plan.path else []
    ids = [task.id for phase in phases for task in phase.document.tasks if task.id]
    numbers = [phase_number(phase.phase) or "" for phase in phases]
    return Archived(frozenset(map(str.lower, ids)), frozenset(map(number_key, numbers)))


def has_own_archive(plan: Path) -> bool:
    """Whether its archives are beside it, as they are for any dialect but devloop."""
    settings = settings_for(plan.parent)
    if listed := settings.dialect_for(plan):
        return not dialect_named(listed).has_workflow
    return not (dialect_at(telling_path(plan, settings)) or DEVLOOP).has_workflow


def archive_folder(plan: Path) -> Path:
    """Where new archives go."""
    return archive_folders(plan)[0]


def archive_folders(plan: Path) -> list[Path]:
    """Earlier versions put every dialect's archives with devloop's."""
    shared = plan_root(plan) / ".devloop" / "archive"
    return list(dict.fromkeys([plan.with_name("archive"), shared])) if has_own_archive(plan) else [shared]
