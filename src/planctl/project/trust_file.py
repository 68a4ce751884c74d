"""Where the trusted checks are recorded. The gate is on while that file exists, so every write looks for it."""

import hashlib
import os
from pathlib import Path

from planctl.project.git import git_folder, shared_folder
from planctl.project.locations import folders_up_from, repository_root
from planctl.storage.confinement import confined
from planctl.storage.private import private_folder

_NAME = "planctl-trust.json"


def find_trust_file(start: Path) -> tuple[Path, Path] | None:
    """The record that binds this folder, and the root that its paths are from. None if the gate is off."""
    if root := repository_root(start):
        places = [(_in_git(root), root)]
    else:
        cache = private_folder()
        folders = folders_up_from(start) if cache and os.path.isdir(cache / "trust") else []
        places = [(_in_cache(Path(folder)), Path(folder)) for folder in folders]
    return next(((file, root) for file, root in places if file and os.path.lexists(file)), None)


def new_trust_file(project: Path) -> tuple[Path | None, Path]:
    """In git's common folder, which worktrees share and a clone never copies; or else in the user's cache."""
    root = repository_root(project)
    return (_in_git(root), root) if root else (_in_cache(project), project)


def _in_git(root: Path) -> Path | None:
    with confined(None):  # these paths are not the caller's
        folder = shared_folder(root) or git_folder(root)
    return folder and folder / _NAME


def _in_cache(project: Path) -> Path | None:
    cache = private_folder()
    name = hashlib.blake2b(os.fsencode(os.path.realpath(project)), digest_size=16).hexdigest()
    return cache and cache / "trust" / f"{name}.json"
