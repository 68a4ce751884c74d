"""Recording a checkout's plans, and finding the checkouts that an event is about."""

import os
from contextlib import suppress
from pathlib import Path

from planctl.dialects import is_archived
from planctl.guard.incoming import note_position, text_in
from planctl.guard.record import Checkout, Session, project_of_checkout
from planctl.guard.watch import stamp
from planctl.model.errors import PlanError
from planctl.project.active import stated_plan
from planctl.project.discovery import files_despite_git
from planctl.project.git_root import checkout_of
from planctl.project.locations import markdown_in
from planctl.project.recognition import may_be_a_plan
from planctl.project.repository import Repository
from planctl.project.settings import Settings, from_folder, settings_for
from planctl.storage.reading import read_text


class PlanFiles:
    """The files of a checkout that may be plans now, and its archives, by their real paths from its root.

    `links` has the path by which each is listed, and `stated` the one that is a plan whatever it holds.
    """

    def __init__(self, checkout: Checkout) -> None:
        self.root = root = Path(checkout.root)
        folder = Path(checkout.folder if os.path.isdir(checkout.folder) else root)
        self.settings = Settings(root)
        self.stated: str | None = None
        with suppress(PlanError):  # damaged settings must not turn the guard off
            self.settings = settings_for(folder)
            self.stated = self._real(from_folder(root, path)) if (path := stated_plan(None, folder)) else None
        names = files_despite_git(self.settings, folder, archived=True)[0]
        live = [name for name in names if not is_archived(name)]
        self.links = {self._real(name): name for name in [*filter(None, [self.stated]), *live]}
        homes = {home for name in self.links for home in (root, folder, *(root / name).parents[:2])}
        places = (home / place for home in homes for place in ("archive", "milestones", ".devloop/archive"))
        beside = {from_folder(root, file) for place in places for file in markdown_in(place)}
        self.archives = sorted(beside.union(names).difference(live))

    def _real(self, name: str) -> str:
        real = from_folder(self.root, Path(os.path.realpath(self.root / name)))
        return name if real.startswith("../") else real

    def read(self, name: str) -> str | PlanError | None:
        """None if it is gone."""
        try:
            return read_text(self.root / name).text if os.path.isfile(self.root / name) else None
        except PlanError as error:
            return error


def begin(session: Session, folder: str, project: str | None) -> bool:
    """Record how the plans stand, unless the session has been here before. Returns whether it had not."""
    if checkouts_for(session, folder, project):
        return False
    root = checkout_of(folder) or os.path.realpath(_settings_root(folder))
    checkout = Checkout(root, project_of_checkout(Path(root)), os.path.realpath(folder))
    _record(session, checkout, None)
    return True


def _settings_root(folder: str) -> Path:
    with suppress(PlanError):
        return settings_for(Path(folder)).root
    return Path(folder)


def checkouts_for(session: Session, *folders: str | None) -> list[Checkout]:
    """Those of the project that the first of these folders to be in one is in. A new worktree of it is recorded."""
    known = [checkout for checkout in session.record.checkouts if os.path.isdir(checkout.root)]
    for folder in (os.path.realpath(folder) for folder in folders if folder is not None):
        root = checkout_of(folder)
        for checkout in known:
            if checkout.root == root:  # it may have become a repository since
                checkout.project = project_of_checkout(Path(root))
        projects = [project_of_checkout(Path(root))] if root else []
        if root not in (one.root for one in known) and any(one.project in projects for one in known):
            known.append(Checkout(root, projects[0], folder))
            _record(session, known[-1], session.last_seen)
        projects += [one.project for one in known if Path(folder).is_relative_to(one.root)]
        if found := [one for one in known if one.project in projects]:
            return found
    return []


def _record(session: Session, checkout: Checkout, last_seen: int | None) -> None:
    """In a worktree that the agent has entered, what changed after the time `last_seen` may be its work already."""
    files = PlanFiles(checkout)
    session.watch(checkout.root, files.links)
    found = {name: files.read(name) for name in files.links}
    texts = {name: text if isinstance(text, str) else None for name, text in found.items() if text is not None}
    checkout.archives = files.archives
    with suppress(PlanError), Repository(files.root) as repository:  # without git, nothing comes in
        note_position(repository, checkout, last_seen)
        for name, old, new in repository.uncommitted(checkout.head) if last_seen and checkout.head else ():
            is_recent = not new or max(stamp(str(files.root / name))[:2]) >= (last_seen or 0)
            if old and is_recent and (name in texts or may_be_a_plan(name, files.settings)) and not is_archived(name):
                texts[name] = text_in(repository, checkout.head, name)
    session.add(checkout, texts)
