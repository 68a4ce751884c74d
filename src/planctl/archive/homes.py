"""The plan that an archive came from, which need not be the active one."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath

from planctl.archive.plan_file import existing_or_default, is_vacant
from planctl.dialects import dialect_at
from planctl.dialects.devloop import DEVLOOP
from planctl.model.errors import PlanError
from planctl.model.plan.plan import dialect_of
from planctl.model.text import listing
from planctl.project.active import Choice, choice_if_any, project_at, stated_plan
from planctl.project.archives import (
    PhaseArchive,
    PlanArchive,
    archive_folders,
    own_archive_folders,
    phases_of,
    place_beside,
    read_archive_files,
    read_archives,
)
from planctl.project.discovery import plan_files
from planctl.project.documents import load
from planctl.project.locations import StrPath, markdown_in, project_root
from planctl.project.recognition import is_secondary
from planctl.project.settings import from_folder, is_inside
from planctl.storage.reading import read_text


def restore_target(path: StrPath | None, name: StrPath | None, start: Path) -> tuple[Choice, Path | None]:
    """The plan to restore into and, if it is known by now, the archive. With no `name`, the last one is meant."""
    active, failure = None, None
    try:
        active = choice_if_any(path, start)
    except PlanError as error:
        if error.code not in ("no_plan", "several_plans"):
            raise
        failure = error
    files = _archive_files(active.path if active else None, start)
    file, home = None, None
    if name is not None:
        file = _named(name, files, active.path if active and path is not None else None, start)
        home = _home_of(file, active.path if active else None, start) if path is None else None
    elif path is None and (last := _last_vacated(files, active.path if active else None, start)):
        file, home = last
    if home:
        return Choice(home), file
    if failure:
        raise failure
    return active or Choice(existing_or_default(None, start)), file


def _archive_files(active: Path | None, start: Path) -> list[Path]:
    settings, project = project_at(start)
    folders = [
        *(archive_folders(active) if active else ()),
        project_root(".devloop", start) / ".devloop" / "archive",
        *own_archive_folders(settings, project),
    ]
    distinct = {os.path.realpath(folder): folder for folder in reversed(folders)}
    return [file for folder in reversed(distinct.values()) for file in markdown_in(folder)]


def _named(name: StrPath, files: list[Path], plan: Path | None, start: Path) -> Path:
    """By its path, or its file's name; or by a pattern, which a shell may have left as it was."""
    wanted = PureWindowsPath(name).name
    found = [start / name] if os.path.isfile(start / name) and any(read_archive_files([start / name], DEVLOOP)) else []
    found = found or [file for file in files if file.name == wanted]
    found = found or [file for file in files if fnmatchcase(file.name, wanted)]
    found = [file for file in found if plan and file.parent in archive_folders(plan)] or found
    if len(found) > 1:
        raise PlanError("ambiguous", f'"{name}" matches {len(found)} archives: {listing(found)}')
    if not found:
        choices = f"there are {listing(file.name for file in files)}" if files else "there are none"
        raise PlanError("no_match", f'no archive is called "{name}"; {choices}')
    return found[0]


def _home_of(file: Path, active: Path | None, start: Path) -> Path | None:
    """None if it does not say, as when it is from another checkout."""
    plans, phases = read_archive_files([file], DEVLOOP)
    if plans:
        return _original_place(plans[0])
    if not phases or (active and _belongs_to(phases[0], active)):
        return None
    settings, project = project_at(start)
    folder = os.path.realpath(file.parent)
    every = (settings.root / name for name in plan_files(settings, project=project))
    near = [plan for plan in every if folder in map(os.path.realpath, archive_folders(plan))]
    owners = [plan for plan in near if _belongs_to(phases[0], plan)]
    owners = owners or [plan for plan in near if not is_secondary(settings, from_folder(settings.root, plan))]
    if not owners and folder in map(os.path.realpath, own_archive_folders(settings, project)):
        raise PlanError("no_plan", "this phase's plan is gone; restore that first, or name another with `file`", file)
    return owners[0] if len(owners) == 1 else None


def _original_place(old: PlanArchive) -> Path | None:
    if beside := place_beside(old):
        return beside
    root, written = Path(os.path.normpath(old.path.parent / "../..")), PureWindowsPath(old.original_path)
    place = root / written.as_posix()
    is_here = not written.drive and is_inside(place, root) and ".git" not in written.parts
    # Only where a plan would be found, or where the note of this one stands.
    is_for_a_plan = dialect_at(written.as_posix()) or (os.path.isfile(place) and old.path.name in read_text(place).text)
    return place if is_here and is_for_a_plan else None


def _belongs_to(phase: PhaseArchive, path: Path) -> bool:
    return any(os.path.samefile(old.path, phase.path) for old in _archived_phases(path))


def _archived_phases(path: Path) -> list[PhaseArchive]:
    with suppress(PlanError):
        plan = load(path, local=True)
        return phases_of(plan, *read_archives(path, dialect_of(plan)))
    return []


def _last_vacated(files: list[Path], active: Path | None, start: Path) -> tuple[Path, Path] | None:
    """The newest archive of a whole plan whose place is free, with that place; unless the active plan's is meant."""
    since = datetime.min
    if active:
        if _is_free(active):
            return None
        since = max((old.archived_at for old in _archived_phases(active)), default=since)
        if since > datetime.min and stated_plan(None, start):
            return None
    project = project_at(start)[1]
    for old in reversed(read_archive_files(files, DEVLOOP)[0]):
        place = _original_place(old)
        is_free = place and is_inside(place, project) and _is_free(place) and _in_local_time(old.archived_at) >= since
        # A devloop plan that is gone without its note has been replaced by the active one.
        if place and is_free and (not active or os.path.isfile(place) or place_beside(old)):
            return old.path, place
    return None


def _is_free(place: Path) -> bool:
    return not os.path.isfile(place) or is_vacant(read_text(place).text)


def _in_local_time(stamp: datetime) -> datetime:
    """A plan's archive is stamped in UTC, and a phase's in local time."""
    with suppress(OverflowError, ValueError, OSError):
        return stamp.replace(tzinfo=UTC).astimezone().replace(tzinfo=None)
    return stamp
