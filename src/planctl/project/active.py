"""Choose the active plan, which a command uses when none is named, and find a plan by its name.

The order is: the argument, PLANCTL_FILE, `planctl use`, the settings, devloop's paths, a dialect's pointer or
the branch, and last the only unfinished plan. Secondary plans are looked at only if the primary ones give no choice.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from planctl.dialects import dialect_at, is_archived, may_be_notes, project_of
from planctl.dialects.markdown import MARKDOWN
from planctl.model.dialect import Pointer
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan
from planctl.model.text import listing, name_key
from planctl.parsers.plan import parse_plan
from planctl.project.archives import archive_folder, archived_whole, own_archive_folders
from planctl.project.discovery import (
    files_despite_git,
    is_listed,
    is_unfinished,
    left_in_main_checkout,
    nearest_project,
    read_if_possible,
    turns_out_a_plan,
)
from planctl.project.locations import PLANS, StrPath, find_file, search_folders
from planctl.project.pointers import Hint, branch_hints, every_hint, file_hints, variable_hints
from planctl.project.recognition import has_primary_work, has_work, is_notes, is_secondary
from planctl.project.saved_choice import changed_last, just_finished, read_choices
from planctl.project.settings import Settings, from_folder, is_inside, settings_for
from planctl.storage.reading import read_text


class Choice(NamedTuple):
    """`doubts` say why another plan may be meant. With `is_one_of_several`, others were seen on the way."""

    path: Path
    doubts: tuple[str, ...] = ()
    is_one_of_several: bool = False

    def doubting(self, reasons: Iterable[str]) -> Choice:
        return self._replace(doubts=(*self.doubts, *reasons))

    @property
    def warnings(self) -> list[Diagnostic]:
        if not self.doubts:
            return []
        message = (
            f"{self.path.as_posix()} may not be the plan that is meant, as {listing(self.doubts, most=3)};"
            " name the plan, or choose it with `planctl use NAME`"
        )
        return [Diagnostic("doubtful-plan", message, 0)]


def plan_path(path: StrPath | None, start: StrPath | None = None) -> Path:
    """`path`, or else the active plan."""
    return choose_plan(path, start).path


def stated_plan(path: StrPath | None, start: StrPath | None) -> Path | None:
    """By `path`, PLANCTL_FILE, `planctl use`, the settings, or one of devloop's paths. It need not exist yet."""
    choice = _named(path, start) or _stated(*project_at(start), Path(start or ""))
    return choice.path if choice else None


def choose_plan(path: StrPath | None, start: StrPath | None = None) -> Choice:
    if choice := choice_if_any(path, start):
        return choice
    settings, project = project_at(start)
    if left := left_in_main_checkout(settings.root, project):
        raise PlanError("no_plan", f"no plan found here; {left}; name it with `file`")
    if error := _only_archived(settings, project):
        raise error
    where = "" if project == settings.root else f" in the project {from_folder(settings.root, project)}"
    message = (
        f"no plan found{where} at {', '.join(PLANS)}, or at another dialect's path;"
        " start one with `planctl init NAME`, or name one with `file`"
    )
    raise PlanError("no_plan", message)


def _only_archived(settings: Settings, project: Path) -> PlanError | None:
    """Its path is that of a plan that `planctl archive` took away, if it took any."""
    every = files_despite_git(settings, project, archived=True)[0]
    near = [name for name in every if is_archived(name) and is_inside(settings.root / name, project)]
    if not any(turns_out_a_plan(settings, name) for name in near):
        return None
    vacated = [path for path in archived_whole(own_archive_folders(settings, project)) if is_inside(path, project)]
    advice = "`planctl archive restore` brings one back" if vacated else "`planctl init NAME` starts another"
    message = f"there are only archived plans; `planctl plans --all` lists them, and {advice}"
    return PlanError("no_plan", message, vacated[-1] if vacated else None)


def choice_if_any(
    path: StrPath | None, start: StrPath | None, listed: Mapping[str, Plan | None] | None = None
) -> Choice | None:
    """Raises `several_plans` sooner than guess. `listed` has the plans that are read already."""
    if named := _named(path, start):
        return named
    settings, project = project_at(start)
    choice = _stated(settings, project, Path(start or ""))
    if choice is None:
        choice = inferred_plan(settings, project, Path(start or ""), listed)
    if choice is None:
        return None
    name, home = from_folder(settings.root, choice.path), from_folder(settings.root, project)
    choices = read_choices(settings.root)
    if choices and choices[0].plan != name and not any(chosen.applies_in(home) for chosen in choices):
        return choice.doubting([f"`planctl use` chose {choices[0].plan}, outside this project"])
    return choice


def project_at(start: StrPath | None) -> tuple[Settings, Path]:
    """The nearest project's settings, and its folder."""
    settings = settings_for(folder := Path(start or ""))
    project = nearest_project(folder, settings)
    return (settings if is_inside(folder, project) else settings_for(project)), project


def no_plan_yet(path: Path) -> PlanError:
    """Another feature's tasks are not meant."""
    if is_vacated(path):
        message = "this plan is archived; bring it back with `planctl archive restore`, or name another with `plan`"
        return PlanError("no_plan", message, path)
    return PlanError("no_plan", "the active feature has no plan yet; name another with `plan`", path)


def is_vacated(plan: Path) -> bool:
    """Whether `planctl archive` took this plan away, and left nothing in its place."""
    return any(from_folder(plan, other) == "." for other in archived_whole([archive_folder(plan)]))


def rivals(hints: Iterable[Hint], root: Path, plan: Path) -> list[Hint]:
    """The hints that name another plan, where none from the same source names this one."""
    name, named = from_folder(root, plan), [(hint, from_folder(root, hint.path)) for hint in hints if hint.path]
    agreeing = {hint.source for hint, other in named if other == name}
    return [hint for hint, _ in named if hint.source not in agreeing]


def _named(path: StrPath | None, start: StrPath | None) -> Choice | None:
    if path is not None:
        return Choice(Path(start or "", path))
    name = os.environ.get("PLANCTL_FILE")
    return Choice(find_file([name], start) or Path(start or "", name)) if name else None


def _stated(settings: Settings, project: Path, start: Path) -> Choice | None:
    root, home = settings.root, from_folder(settings.root, project)
    if chosen := next((chosen for chosen in read_choices(root) if chosen.applies_in(home)), None):
        if not os.path.isfile(path := root / chosen.plan):
            where = "is archived" if is_vacated(path) else "is not in this worktree"
            message = f"the chosen plan, {chosen.plan}, {where}; run `planctl use NAME` or `planctl use --clear`"
            raise PlanError("no_plan", message, path if is_vacated(path) else None)
        others = rivals(every_hint(project, root, path), root, path)
        newer = [hint for hint in others if hint.path and from_folder(root, hint.path) not in chosen.overridden]
        return Choice(path, tuple(f"`planctl use` chose it, but {hint}" for hint in newer))
    default = _default(settings, project, start)
    if default is None:
        return None
    # Another dialect's file is often left over; its variable is not.
    dialect = dialect_at(from_folder(root, default))
    pointer = dialect.pointer if dialect else None
    hints = every_hint(project, root, default) if pointer else variable_hints(project, root)
    others = rivals((hint for hint in hints if hint.is_variable or hint.pointer is pointer), root, default)
    return Choice(default, tuple(map(str, others)))


def _default(settings: Settings, project: Path, start: Path) -> Path | None:
    """The plan in the project's settings, or else devloop's."""
    if settings.plan and is_inside(settings.root / settings.plan, project):
        return settings.root / settings.plan
    folders = [folder for folder in search_folders(start) if is_inside(folder, project)] or [project]
    found = filter(os.path.isfile, (folder / name for folder in folders for name in PLANS))
    return next((path for path in found if not settings.excludes(from_folder(settings.root, path))), None)


_MOST_LISTED = 10
_Read = Callable[[str], Plan | None]


def inferred_plan(
    settings: Settings, project: Path, start: Path, listed: Mapping[str, Plan | None] | None = None
) -> Choice | None:
    """`listed` has the unarchived files that may be plans, if they have been read; None for one that cannot be."""
    root = settings.root
    read: _Read = cache(partial(read_if_possible, settings)) if listed is None else listed.get
    hints = list(variable_hints(project, root))
    if not any(hint.path for hint in hints):
        hints += file_hints(project, root)
    for hint in hints:
        if hint.is_variable and hint.pointer.variable_must_exist and not hint.path:
            raise PlanError("no_plan", f"{hint}, which is not in this project; unset it, or name a plan with `file`")
    if first := next((hint.path for hint in hints if hint.path), None):
        is_by_variable = any(hint.is_variable and hint.path for hint in hints)
        branch = [] if is_by_variable else branch_hints(project, root, [first])
        return _hinted([*hints, *branch], first, settings)
    every, git_failure = files_despite_git(settings, project) if listed is None else (list(listed), None)
    names = [name for name in every if is_inside(root / name, project)]
    branch = list(branch_hints(project, root, [root / name for name in names if project_of(name)]))
    features = [hint.path for hint in branch if hint.path]
    planned = [path for path in features if os.path.isfile(path)]
    if features and len(planned) < 2:
        sharing = [f"{branch[0].source} fits {len(features)} features"] if features[1:] else []
        return _hinted(branch, (planned or features)[0], settings).doubting(sharing)
    names = [from_folder(root, path) for path in planned] or names
    choice = _primary_first(names, settings, project, start, read)
    if choice is None:
        if git_failure:
            raise git_failure
        return None
    name = from_folder(root, choice.path)
    if git_failure and not is_unfinished(read(name)):  # an unfinished plan of the project's own wins in any case
        choice = choice.doubting([git_failure.message])
    if left := left_in_main_checkout(root, project):
        choice = choice.doubting([left])
    lost = [hint for hint in (*hints, *branch) if not hint.path and hint.pointer is _pointer_of(name)]
    has_others = any(other != name and is_listed(settings, other, read(other)) for other in every)
    return choice.doubting(map(_is_not_here, lost))._replace(is_one_of_several=has_others)


def _hinted(hints: list[Hint], path: Path, settings: Settings) -> Choice:
    """`path` is the first that the hints name. A finished plan of another dialect is no rival."""
    if not os.path.isfile(path):
        raise no_plan_yet(path)
    at = next(at for at, hint in enumerate(hints) if hint.path == path)
    root, winner = settings.root, hints[at]
    doubts = [_is_not_here(hint) for hint in hints[:at] if hint.pointer is winner.pointer and not hint.path]
    for hint in rivals(hints, root, path):
        name = from_folder(root, hint.path or root)
        if hint.pointer is winner.pointer or is_unfinished(read_if_possible(settings, name)):
            doubts.append(f"{winner.source} names it, but {hint}")
    return Choice(path, tuple(doubts))


def _is_not_here(hint: Hint) -> str:
    return f"{hint}, which is not here"


def _pointer_of(name: str) -> Pointer | None:
    dialect = dialect_at(name)
    return dialect.pointer if dialect else None


def _primary_first(names: list[str], settings: Settings, project: Path, start: Path, read: _Read) -> Choice | None:
    """Raises `several_plans` sooner than guess. `names` may be plans; a secondary one is read only if it must be."""
    root = settings.root

    def is_a_plan(name: str) -> bool:
        return is_listed(settings, name, read(name))

    def primary_work_in(name: str) -> Plan | None:
        return read(name) if has_primary_work(read(name)) else parse_plan("")

    primary = [name for name in names if not is_secondary(settings, name)]
    found, doubts = _by_progress(primary, root, project, start, primary_work_in)
    # The only file in a folder of plans may be yet to get its tasks.
    if len(found) == 1 and (not is_notes(found[0]) or is_a_plan(found[0])):
        return Choice(root / found[0], doubts)
    plans = list(filter(is_a_plan, names))
    if not (found and is_unfinished(primary_work_in(found[0]))):
        found, doubts = _by_progress(plans, root, project, start, read)
    if len(found) < 2:
        return Choice(root / found[0], doubts) if found else None
    if is_unfinished(read(found[0])):
        # The choices are all those that are open, not only the project's own.
        found = [name for name in plans if is_unfinished(read(name))]
        if here := _in_this_folder(found, root, start):
            return Choice(root / here)
        raise several_plans(f"there are {len(found)} unfinished plans", found)
    if not has_work(read(found[0])):
        raise several_plans(f"there are {len(found)} plans", found)
    if by_hand := changed_last(root, found):
        return Choice(root / by_hand)
    raise several_plans(f"there are {len(found)} plans, all complete", found)


def _by_progress(
    names: list[str], root: Path, project: Path, start: Path, read: _Read
) -> tuple[list[str], tuple[str, ...]]:
    """Those that may be meant and, if that is one, the doubts about it."""
    if len(names) < 2:
        return names, ()
    home, last = from_folder(root, project), just_finished(root, names)
    if newest := _in_newest_folder([name for name in names if has_work(read(name))], root, home):
        others = [name for name in names if name != newest and is_unfinished(read(name))]
        if newest == last or is_unfinished(read(newest)):
            return [newest], tuple(f"it is only newer than {name}" for name in others)
    found = _likeliest(names, home, last, read)
    return [here] if (here := _in_this_folder(found, root, start)) else found, ()


def _in_this_folder(names: list[str], root: Path, start: Path) -> str | None:
    here = [name for name in names if is_inside(start, (root / name).parent) and _has_a_folder_to_itself(name)]
    return here[0] if len(here) == 1 else None


def _likeliest(names: list[str], home: str, last: str | None, read: _Read) -> list[str]:
    """The project's own plans go before those of the projects in its folders. `last` was just finished."""
    with_work = [name for name in names if has_work(read(name))]
    unfinished = [name for name in with_work if is_unfinished(read(name))]
    finished_last = [name for name in with_work if name == last]
    own = [[name for name in group if project_of(name) in (home, None)] for group in (unfinished, finished_last)]
    return next(filter(None, [*own, unfinished, finished_last, with_work]), names)


def _has_a_folder_to_itself(name: str) -> bool:
    dialect = dialect_at(name)
    if dialect is None:
        return "/" in name
    return any("/*/" in place and PurePosixPath(name).match(place) for place in dialect.paths)


def _in_newest_folder(names: list[str], root: Path, home: str) -> str | None:
    """If they are all of a dialect whose tool chooses so."""
    pointer, *others = {_pointer_of(name) for name in names} or [None]
    if others or not (pointer and pointer.takes_newest):
        return None
    place = pointer.plan.format("*")
    in_folders = [name for name in names if PurePosixPath(name).match(place) and project_of(name) == home]
    times = sorted(((root / name).parent.stat().st_mtime_ns, name) for name in in_folders)
    is_clear = len(times) == 1 or (len(times) > 1 and times[-1][0] > times[-2][0])
    return times[-1][1] if is_clear else None


def plan_named(wanted: str, start: Path) -> Path:
    """By its path, its name or a folder of its path; or else by how one of those starts.

    The nearest project's go first, and archived ones last.
    """
    (settings, project), key = project_at(start), name_key(wanted)
    root, (every, git_failure) = settings.root, files_despite_git(settings, project, archived=True)
    written = Path(wanted.replace("\\", "/"))
    path, from_here = f"/{written.as_posix().removesuffix('.md')}".casefold(), from_folder(root, start / written)
    read = cache(partial(read_if_possible, settings))

    def is_a_plan(name: str) -> bool:
        return name == from_here or name not in every or is_listed(settings, name, read(name))

    def is_at_the_path(name: str) -> bool:
        return name in (from_here, written.as_posix()) or Path(name).parent.as_posix() == from_here

    def titles(name: str) -> list[str]:
        with suppress(PlanError):
            if key in name_key(f"{name} {read_text(root / name).text}"):  # to spare most a parse
                title = name_of(read(name), name)
                return [name_key(title), name_key(title.partition(":")[2])]
        return []

    def has_the_name(name: str) -> bool:
        return key in titles(name)

    def has_the_folder(name: str) -> bool:
        return f"{path}/" in f"/{name.removesuffix('.md')}/".casefold()

    def has_a_longer_name(name: str) -> bool:
        own = Path(name).stem if may_be_notes(name) or not dialect_at(name) else Path(name).parent.name
        return any(one.startswith(key) for one in (name_key(own), *titles(name)))

    def has_a_longer_folder(name: str) -> bool:
        return path in f"/{name}".casefold()

    live = [name for name in every if not is_archived(name)]
    primary = [name for name in every if not is_secondary(settings, name)]
    live_primary = [name for name in primary if not is_archived(name)]
    exact, partly = (is_at_the_path, has_the_name, has_the_folder), (has_a_longer_name, has_a_longer_folder)

    def near(names: list[str]) -> list[str]:
        return [name for name in names if is_inside(root / name, project)]

    def searches() -> Iterator[tuple[Sequence[str], Sequence[Callable[[str], bool]]]]:
        yield every, [lambda name: name == from_here]
        yield from ((names, exact) for names in dict.fromkeys(map(tuple, (near(live_primary), live_primary))))
        vacated = [from_folder(root, plan) for plan in archived_whole(own_archive_folders(settings, project))]
        yield from ((names, exact) for names in (vacated, primary, live, every))
        yield from ((names, partly) for names in (near(live), live, vacated, every))

    for names, tests in searches() if key else ():
        for found in ([name for name in names if test(name) and is_a_plan(name)] for test in tests):
            if len(found) > 1:
                raise several_plans(f'"{wanted}" matches {len(found)} plans', found)
            if found:
                return root / found[0]
    plans = list(filter(is_a_plan, live))
    choices = f"choose one of these:{_one_a_line(plans)}" if plans else "`planctl plans` lists none"
    raise git_failure or PlanError("no_plan", f'no plan is called "{wanted}"; {choices}')


def name_of(plan: Plan | None, name: str) -> str:
    """One that has no title goes by its folder or, at the root or if it is a loose plan, by its file."""
    is_loose = plan is not None and plan.dialect == MARKDOWN.name
    return (plan and plan.name) or (not is_loose and Path(name).parent.name) or Path(name).stem


def several_plans(reason: str, names: list[str]) -> PlanError:
    message = f"{reason}; choose with `plan`, or with `planctl use NAME`:{_one_a_line(names)}"
    return PlanError("several_plans", message).adding(plans=names)


def _one_a_line(names: list[str]) -> str:
    more = [f"and {len(names) - _MOST_LISTED} more, which `planctl plans` lists"] if names[_MOST_LISTED:] else []
    return "".join(f"\n  {line}" for line in (*names[:_MOST_LISTED], *more))
