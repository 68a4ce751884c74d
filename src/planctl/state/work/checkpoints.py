"""Starting GSD-Lite's files, and the checkpoint that hands work to the next session."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Unpack

from planctl.editors.work import WorkEditor, entry_types
from planctl.lint.handoff import check_handoff, duplicate_ids
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError, located
from planctl.model.text import listing, plural, shorten, trim_blank_lines, words
from planctl.model.work.entry import Entry, mentions
from planctl.model.work.loop import Loop
from planctl.model.work.work import Work, state_tag
from planctl.project.locations import WORK_FILES, StrPath, find_file, search_folders, work_path
from planctl.project.work_editing import open_work
from planctl.project.workspace import WriteOptions, writing
from planctl.state.work.briefs import protocol_beside
from planctl.state.work.sticky_note import Standing, position, standing_of, sticky_note
from planctl.writers import templates

_COMPANIONS = ("INBOX.md", "HISTORY.md", "PROTOCOL.md")
_LOG_KEYS = ("title", "type", "task", "body")
_LOOP_KEYS = ("title", "context", "waiting_on", "origin")


class Created(NamedTuple):
    created: tuple[Path, ...]
    diff: str


class Checkpoint(NamedTuple):
    """`blocks`, `entry` and `loops` are what was really written."""

    work: Work
    blocks: tuple[str, ...]
    entry: Entry | None
    loops: tuple[Loop, ...]
    message: str
    sticky_note: str
    warnings: tuple[tuple[Path, Diagnostic], ...]
    diff: str


def init(path: StrPath | None = None, **options: Unpack[WriteOptions]) -> Created:
    """Create whichever of WORK.md, INBOX.md and HISTORY.md are missing. Never overwrites."""
    work = Path(path) if path is not None else find_file(WORK_FILES) or _new_work_path()
    texts = {work: templates.WORK, work.with_name("INBOX.md"): templates.INBOX}
    texts[work.with_name("HISTORY.md")] = templates.HISTORY
    with writing(options) as workspace:
        missing = [file for file in map(workspace.open, texts) if not file.exists]
        for file in missing:
            workspace.files.write(file, texts[file.path])
        return Created(tuple(file.path for file in missing), workspace.diff())


def _new_work_path() -> Path:
    """In the nearest GSD-Lite folder, one that is in use before an empty one; or else here."""
    paths = [folder / name for folder in search_folders() for name in WORK_FILES[1:]]
    in_use = [path for path in paths if any(path.with_name(name).is_file() for name in _COMPANIONS)]
    return next((path for path in (*in_use, *paths) if path.parent.is_dir()), Path(WORK_FILES[0]))


def checkpoint(
    path: StrPath | None = None,
    *,
    understanding: Mapping[str, str] | None = None,
    log: str | Mapping[str, str] | None = None,
    loops: Iterable[str | Mapping[str, str]] = (),
    **options: Unpack[WriteOptions],
) -> Checkpoint:
    """Update the blocks given, add a log entry and loops, and never trim the log.

    `log` and each loop are a title, or a mapping as in `--from`. Nothing is written unless all of it is
    valid, and a repeat adds nothing twice.
    """
    with writing(options) as workspace:
        file, editor = open_work(workspace, work_path(path, workspace.folder))
        inbox_file, inbox = open_work(workspace, file.path.with_name("INBOX.md"), templates.INBOX)
        with located(file.path):
            blocks, notes = _set_blocks(editor, understanding or {})
            entry = None if log is None else _log(editor, _record(log, _LOG_KEYS, "log"))
        with located(inbox_file.path):
            added = [_add_loop(inbox, _record(loop, _LOOP_KEYS, "loop")) for loop in loops]
        new_loops = tuple(filter(None, added))
        if new_loops:
            workspace.files.write(inbox_file, inbox.text)
        workspace.files.write(file, editor.text)
        work, standing = editor.work, standing_of(editor.work, inbox.work.loops)
        warnings = [(file.path, found) for found in (*work.diagnostics, *check_handoff(work))]
        warnings += [(inbox_file.path, found) for found in (*inbox.warnings, *duplicate_ids(inbox.work))]
        message = "\n".join([*_confirmation(work, standing, blocks, entry, new_loops), *notes])
        note = sticky_note(standing, {} if workspace.dry_run else _written(blocks, entry, new_loops))
        return Checkpoint(work, blocks, entry, new_loops, message, note, tuple(warnings), workspace.diff())


def _record(given: object, keys: tuple[str, ...], noun: str) -> dict[str, str]:
    record = {"title": given} if isinstance(given, str) else given
    if not isinstance(record, Mapping) or "title" not in record:
        raise PlanError("bad_value", f"a {noun} needs a title")
    for key, value in record.items():
        if key not in keys:
            raise PlanError("bad_value", f'a {noun} has no key "{key}"; its keys are {listing(keys)}')
        if not isinstance(value, str) and (value is not None or key == "title"):
            raise PlanError("bad_value", f"a {noun}'s {key} must be text")
    return {key: value for key, value in record.items() if value or key == "title"}


def _set_blocks(editor: WorkEditor, bodies: Mapping[str, str]) -> tuple[tuple[str, ...], list[str]]:
    changed, notes = [], []
    for tag, body in bodies.items():
        if not isinstance(body, str):
            raise PlanError("bad_value", f"the body of <{tag}> must be text")
        if tag == "current_state" and state_tag(editor.work) != tag:
            if "active_task" in bodies:
                raise PlanError("bad_value", "here current_state stands for active_task; give only one of them")
            tag = "active_task"
            notes += ["", "This file has no <current_state>, so that text went to <active_task>."]
        before = editor.text
        editor.set_block(tag, "None currently" if tag == "blockers" and not body.strip() else body)
        if editor.text != before:
            changed.append(tag)
    return tuple(changed), notes


def _log(editor: WorkEditor, log: dict[str, str]) -> Entry | None:
    """WORK.md is written whole and last, so a repeat finds the blocks unchanged and the entry last."""
    kind, task, body = log.get("type", "EXEC"), log.get("task", "").strip() or None, log.get("body", "")
    wanted = (log["title"].strip(), entry_types(kind), task, trim_blank_lines(body))
    if not editor.changed and any((e.title, e.types, e.task, e.body) == wanted for e in editor.work.entries[-1:]):
        return None
    return editor.log(log["title"], kind, task=task, body=body)


def _add_loop(inbox: WorkEditor, loop: dict[str, str]) -> Loop | None:
    """None if the same loop is open already."""
    title = loop.pop("title")
    extras = [words(loop[key]) for key in ("context", "waiting_on") if key in loop]
    for old in inbox.work.loops:
        said = words(f"{old.title} {old.context} {old.waiting_on}")
        same_title = old.title == title.strip() or (bool(extras) and old.title.startswith(f"{title.strip()} ("))
        if old.open and same_title and all(mentions(said, extra) for extra in extras):
            return None
    return inbox.add_loop(title, **loop)


def _written(blocks: tuple[str, ...], entry: Entry | None, loops: tuple[Loop, ...]) -> dict[str, str]:
    work = [*([f"updated {', '.join(blocks)}"] if blocks else []), *([f"added {entry.id}"] if entry else [])]
    inbox = [f"added {', '.join(loop.id for loop in loops)}"] if loops else []
    return {name: "; ".join(what) for name, what in (("WORK.md", work), ("INBOX.md", inbox)) if what}


def _confirmation(
    work: Work, standing: Standing, blocks: tuple[str, ...], entry: Entry | None, loops: tuple[Loop, ...]
) -> list[str]:
    logged = plural(len(work.entries), "entry", "entries") + (f" ({entry.id} is new)" if entry else "")
    captured = f"{plural(len(loops), 'new loop')} ({', '.join(loop.id for loop in loops)})"
    understanding = filter(None, ["updated" if blocks else "unchanged", position(standing) or listing(blocks)])
    protocol = protocol_beside(work)
    steps = f"{f'Read {protocol}, then ' if protocol else ''}run `planctl work resume`"
    return [
        "✅ Session checkpointed",
        "",
        f"WORK.md Current Understanding {': '.join(understanding)}",
        f"WORK.md session log preserved: {logged}",
        f"INBOX.md updated: {captured}" if loops else "INBOX.md unchanged: no new loops",
        "",
        f"[YOUR TURN] - Next session: {steps} → {shorten(standing.next_action or 'unknown', 120)}",
    ]
