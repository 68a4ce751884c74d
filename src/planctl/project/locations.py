"""Where a project keeps its files."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from planctl.dialects.devloop import DEVLOOP
from planctl.model.errors import PlanError
from planctl.project.git_root import has_git
from planctl.storage.paths import anchored

StrPath = str | os.PathLike[str]
PLANS = DEVLOOP.paths
WORK_FILES = ("WORK.md", "gsd-lite/WORK.md", ".gsd-lite/WORK.md")


def work_path(path: StrPath | None, start: StrPath | None = None) -> Path:
    """`path`; or else WORK.md, found in the same way as the plan."""
    if found := find_file(WORK_FILES, start) if path is None else Path(start or "", path):
        return found
    message = f"no work file found at {', '.join(WORK_FILES)}; run `planctl work init`, or name one with `file`"
    raise PlanError("no_work", message)


def inbox_path(path: StrPath | None, start: StrPath | None = None) -> Path:
    """The INBOX.md beside WORK.md. `path` names either of the two."""
    if path is None and not find_file(WORK_FILES, start):
        inboxes = [name.replace("WORK", "INBOX") for name in WORK_FILES]
        return find_file(inboxes, start) or work_path(None, start)
    found = work_path(path, start)
    return found.with_name("INBOX.md") if found.name.lower() == "work.md" else found


def find_file(names: Iterable[str], start: StrPath | None = None) -> Path | None:
    candidates = (folder / name for folder in search_folders(start) for name in names)
    return next(filter(os.path.isfile, candidates), None)


def search_folders(start: StrPath | None = None) -> Iterator[Path]:
    """`start`, then its parents up to the root of its git repository, if it is in one."""
    first = Path(start or ".")
    yield first
    chain = folders_up_from(first)
    depth = next((at for at, folder in enumerate(chain) if has_git(folder)), 0)
    for folder in chain[1 : depth + 1]:
        yield Path(folder if first.is_absolute() else os.path.relpath(folder))


def folders_up_from(start: Path) -> list[str]:
    """Absolute, and as text: a Path for each would cost more than looking in it."""
    chain = [os.path.abspath(anchored(start))]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def repository_root(start: StrPath) -> Path | None:
    *_, last = search_folders(start)
    return last if has_git(last) else None


def project_root(marker: str, start: StrPath | None = None) -> Path:
    """The nearest folder that holds `marker`, or else the repository's root, or else `start`."""
    folders = list(search_folders(start))
    return next((folder for folder in folders if os.path.exists(folder / marker)), folders[-1])


def plan_root(plan: Path) -> Path:
    """The folder whose `.devloop` holds this plan's saved state and, unless they lie beside it, its archives."""
    folder = Path(os.path.abspath(anchored(plan))).parent
    if folder.name == ".devloop" or (folder.name, plan.name) == ("docs", "PLAN.md"):
        return Path(os.path.normpath(plan.parent / ".."))
    return plan.parent if plan.name == "PLAN.md" else project_root(".devloop", plan.parent)


def state_path(plan: Path | None, start: Path | None = None, owner: str | None = None) -> Path:
    """In an owner's name, what a file's name may not hold is written as in a URL."""
    name = re.sub(r"[^\w.@+-]", lambda char: "".join(f"%{byte:02X}" for byte in os.fsencode(char[0])), owner or "")
    folder = (plan_root(plan) if plan else project_root(".devloop", start)) / ".devloop"
    return folder / (f"next-action.{name}.json" if name else "next-action.json")


def saved_by_owners(plan: Path | None, start: Path | None = None) -> list[tuple[str, Path]]:
    """Each owner that has state of its own beside the plan's, with its file."""
    files = sorted(state_path(plan, start).parent.glob("next-action.*.json"))
    names = (re.sub(rb"%([0-9A-F]{2})", _from_hex, os.fsencode(file.stem.partition(".")[2])) for file in files)
    return list(zip(map(os.fsdecode, names), files, strict=True))


def _from_hex(code: re.Match[bytes]) -> bytes:
    return bytes([int(code[1], 16)])


def markdown_in(folder: Path) -> list[Path]:
    return sorted(filter(os.path.isfile, folder.glob("*.md")))
