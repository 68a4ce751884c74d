"""The merge driver, in git's config and attributes."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Unpack

from planctl.dialects import ARCHIVE_FOLDERS, any_case, every_dialect
from planctl.dialects.markdown import MARKDOWN, PLAN_WORDS
from planctl.install.result import Installed, replace_text
from planctl.intent.splice import apply
from planctl.model.errors import PlanError
from planctl.model.text import split_lines
from planctl.model.tree.node import Span
from planctl.project.discovery import plan_files
from planctl.project.git import run_git
from planctl.project.listing import find_plans
from planctl.project.locations import WORK_FILES, StrPath
from planctl.project.settings import Settings, settings_for
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.paths import anchored
from planctl.writers import style

# git runs this in a shell. If planctl fails and has not touched our side, as when its Python is gone, the shell
# writes the conflict, by way of the base's file.
_DRIVER = (
    "before=$(git hash-object %A); PYTHON -P -m planctl merge %O %A %B --marker-size %L --path=%P && exit; "
    'mark() { printf %%0%Ld 0 | tr 0 $1 && echo "$2"; }; '
    'side() { cat $1 && { test -z "$(tail -c 1 $1)" || echo; }; }; '
    'test "$before" = "$(git hash-object %A)" && '
    "{ mark '<' ' ours' && side %A && mark = && side %B && mark '>' ' theirs'; } >%O && mv %O %A; exit 1"
)

# Loose plans. git's patterns cannot say where a word ends, so these take in some prose too, which git then merges.
_LOOSE_ENDS = [
    start + any_case(word) + end for word in PLAN_WORDS for start in ("", "*[!A-Za-z]") for end in ("*.md", "*/*.md")
]


def install_merge_driver(
    start: StrPath | None = None,
    *,
    files: Iterable[StrPath] = (),
    remove: bool = False,
    **options: Unpack[WriteOptions],
) -> Installed:
    """Set the repository's git config and `.gitattributes`. `files` are plans with other names; `remove` undoes it."""
    found = run_git(anchored(Path(start or ".")), "rev-parse", "--show-cdup")
    if found.returncode:
        raise PlanError("git_failed", f"not in a git repository: {found.stderr.strip()}")
    root = Path(os.path.normpath(Path(start or ".") / found.stdout.strip()))
    if remove:
        return _remove(root, options)
    # The config is this clone's own, so it can name this interpreter: git need not find planctl on its PATH.
    python = shlex.quote(Path(sys.executable).as_posix()).replace("%", "%%")
    driver = _DRIVER.replace("PYTHON", python)
    config = {
        "merge.planctl.name": "planctl: merges plans task by task",
        "merge.planctl.driver": driver,
        # This one merges several common ancestors into the base: silently, as nobody sees that text. git's `binary`
        # would use an older base, against which a restored task looks untouched, and `text` makes needless conflicts.
        "merge.planctl.recursive": "planctl-base",
        "merge.planctl-base.name": "planctl: merges a plan's common ancestors",
        "merge.planctl-base.driver": f"exec 2>/dev/null; {driver}",
    }
    unset = {
        key: value for key, value in config.items() if run_git(root, "config", "--local", key).stdout != f"{value}\n"
    }
    with writing(options, can_undo=False) as workspace:
        file = workspace.open(root / ".gitattributes")
        present = [line.rsplit(maxsplit=1) for line in split_lines(file.text)]
        settings, paths = settings_for(root), list(map(Path, files))
        patterns = dict.fromkeys(
            [
                *_usual_patterns(settings),
                *(_pattern(path, root) for path in paths),
                *_linked_files(root, settings, paths),
                *_other_loose_plans(settings),
            ]
        )
        lines = [f"{pattern} merge=planctl" for pattern in patterns if [pattern, "merge=planctl"] not in present]
        for key, value in unset.items():
            workspace.files.then(partial(_configure, root, "--replace-all", key, value))
        workspace.files.write(file, apply(file.text, [style.insert_lines(file.text, len(file.text), lines)]))
        return Installed(bool(lines or unset), file.path, workspace.diff())


def _remove(root: Path, options: WriteOptions) -> Installed:
    names = run_git(root, "config", "--local", "--name-only", "--list").stdout.split()
    sections = {name.rpartition(".")[0] for name in names} & {"merge.planctl", "merge.planctl-base"}
    with writing(options, can_undo=False) as workspace:
        file = workspace.open(root / ".gitattributes")
        ours = re.finditer(r"(?<![^\r\n\ufeff])[^\s#\ufeff]\S*[ \t]+merge=planctl[ \t]*(?:\r\n?|\n|\Z)", file.text)
        text = apply(file.text, style.delete_lines(file.text, [Span(*line.span()) for line in ours]))
        if text != file.text:
            replace_text(workspace, file, text, is_empty=not text)
        for section in sections:
            workspace.files.then(partial(_configure, root, "--remove-section", section))
        return Installed(bool(sections) or text != file.text, file.path, workspace.diff())


def _usual_patterns(settings: Settings) -> Iterator[str]:
    """Every dialect's, so that a plan that is started later merges too."""
    paths = [path for dialect in every_dialect() if dialect is not MARKDOWN for path in dialect.paths]
    paths = [any_case(path) if path.startswith("*") else path for path in paths]
    for path in paths:
        # git's patterns are paths' ends, as ours are: a shorter one covers a longer.
        if not any(path.endswith(f"/{other}") for other in paths):
            yield f"**/{path}" if "/" in path else path
    yield from (f"**/{end}" if "/" in end else end for end in _LOOSE_ENDS)
    yield from ("WORK.md", "INBOX.md")
    # git follows a plan to its archive, and would merge the other side's new tasks into that.
    yield from ("**/.devloop/archive/*.md", "**/archive/????-??-??-*.md")
    for folder in ARCHIVE_FOLDERS:
        yield from (f"**/{folder}/**/tasks.md", f"**/plans/{folder}/*.md")
    yield from [_pattern(settings.root / settings.plan, settings.root)] if settings.plan else ()
    for glob in settings.plans:
        yield re.sub(r"\\([*?])", r"\1", _pattern(settings.root / glob, settings.root))


def _other_loose_plans(settings: Settings) -> Iterator[str]:
    """Those that no pattern covers, such as `SprintPlan.md`."""
    for row in find_plans(settings.root, local=True):
        if row.dialect == MARKDOWN.name and not any(map(PurePosixPath(row.path_from_root).match, _LOOSE_ENDS)):
            yield _pattern(row.path, settings.root)


def _linked_files(root: Path, settings: Settings, files: Iterable[Path]) -> Iterator[str]:
    """git merges the file that a link leads to under that file's own name. The link may be a folder above the plan."""
    top = root.resolve()
    for path in (*(settings.root / name for name in (*plan_files(settings), *WORK_FILES)), *files):
        real = Path(os.path.realpath(path))
        if real.is_relative_to(top) and real.is_file() and real != top / os.path.relpath(path, root):
            yield _pattern(real, top)


def _pattern(path: Path, root: Path) -> str:
    """A gitattributes pattern that matches this one file."""
    name = style.one_line(Path(os.path.relpath(path, root)).as_posix(), "path")
    if name.startswith("../"):
        raise PlanError("bad_value", "the file is outside the repository", path)
    return "/" + "".join("[[:space:]]" if char.isspace() else "\\" * (char in "*?[\\") + char for char in name)


def _configure(root: Path, *arguments: str) -> None:
    if (done := run_git(root, "config", "--local", *arguments)).returncode:
        raise PlanError("git_failed", f"git config failed: {done.stderr.strip()}")
