"""Read and edit GSD-Lite's WORK.md."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from planctl.editors.work import WorkEditor, same_id
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.model.work.entry import Entry
from planctl.model.work.work import SPEC_BLOCKS, Work, block_body, block_tag, find_block
from planctl.operations import About, Context, JsonObject, Listed, Reported, operation
from planctl.operations.common import FILE, WRITES_FILE
from planctl.operations.context import Locate
from planctl.operations.input_files import read_data
from planctl.operations.write_context import WriteContext
from planctl.project.documents import work_from
from planctl.project.locations import work_path
from planctl.project.work_editing import open_work_or_inbox
from planctl.state import work as workflow
from planctl.state.work.briefs import DEFAULT_MAX_CHARS
from planctl.storage.encoding import Decoded
from planctl.storage.transaction import File

EntryTask = Annotated[str | None, About("the entry's task", "ID")]
EntryBody = Annotated[str | None, About("the entry's Markdown, or - for standard input", "TEXT", is_text=True)]


class Understanding(NamedTuple):
    blocks: Mapping[str, str]
    is_one: bool

    def to_dict(self) -> dict[str, Any]:
        return {"understanding": dict(self.blocks)}


class Entries(NamedTuple):
    entries: Sequence[Entry]
    are_whole: bool

    def to_dict(self) -> dict[str, Any]:
        return Listed(self.entries).to_dict()


def read_work(context: Context, locate: Locate = work_path) -> Work:
    work = work_from(*context.read(context.file, locate, "no_work"))
    context.warn(work.path, work.diagnostics)
    return work


def work_editor(context: WriteContext, locate: Locate = work_path) -> WorkEditor:
    """What it holds when the operation returns is written."""
    edited: File | Decoded
    if context.is_stdin(context.file):
        edited = context.read_stdin()
        editor = WorkEditor(work_from(edited, None), now=context.now)
    else:
        edited, editor = open_work_or_inbox(context.workspace, locate(context.file, context.folder))
    context.begin(edited, editor)
    return editor


@operation("work init", WRITES_FILE)
def init(context: WriteContext) -> Reported:
    """Create whichever of WORK.md, INBOX.md and HISTORY.md are missing."""
    created = workflow.init(context.file_on_disk, **context.options).created
    return Reported({"created": created}, f"Created {listing(created)}" if created else "All three files exist.")


@operation("work show", FILE, "next_action")
def show(
    context: Context, tag: Annotated[str | None, About("one block (default: all)", "TAG")] = None
) -> Understanding:
    """Print the Current Understanding blocks."""
    work = read_work(context)
    if tag is None:
        return Understanding(work.understanding, is_one=False)
    if block := find_block(work, tag):
        return Understanding({block_tag(block): block_body(block)}, is_one=True)
    known = f"candidates are {listing(work.understanding)}" if work.understanding else "the file has none"
    raise PlanError("no_match", f"there is no <{tag}> block; {known}", work.path)


@operation("work set", WRITES_FILE, 'next_action "Write the login tests"')
def set_block(
    context: WriteContext,
    tag: Annotated[str, About("the block's tag", "TAG")],
    text: Annotated[str, About("its new body, or - for standard input", "TEXT", is_text=True)],
) -> JsonObject:
    """Replace one block's body, or add the block."""
    work_editor(context).set_block(tag, text)
    return JsonObject(tag=tag)


@operation("work append", WRITES_FILE, 'decisions "Cookies are signed"')
def append_block(
    context: WriteContext,
    tag: Annotated[str, About("the block's tag", "TAG")],
    text: Annotated[str, About("the lines to add, or - for standard input", "TEXT", is_text=True)],
) -> JsonObject:
    """Add lines to the end of one block, or add the block."""
    work_editor(context).append_block(tag, text)
    return JsonObject(tag=tag)


@operation("work log", WRITES_FILE, '"Use signed cookies" --type DECISION --task AUTH-1')
def log(
    context: WriteContext,
    title: Annotated[str, About("the entry's title", "TITLE", is_text=True)],
    *,
    type: Annotated[str, About("such as EXEC, DECISION or FIX+FEAT", "TYPE")],
    task: EntryTask = None,
    body: EntryBody = None,
) -> Entry:
    """Append a log entry, with the next id."""
    return work_editor(context).log(title, type, task=task, body=body or "")


@operation("work entries", FILE, "--type DECISION --last 3")
def entries(
    context: Context,
    id: Annotated[str | None, About("print this entry whole", "ID")] = None,
    *,
    type: Annotated[str | None, About("only entries of this type", "TYPE")] = None,
    task: Annotated[str | None, About("only this task's entries", "ID")] = None,
    last: Annotated[int | None, About("only the last N", "N")] = None,
) -> Entries:
    """List log entries."""
    work = read_work(context)
    found = [entry for entry in work.find(type=type, task=task) if id is None or same_id(id, entry.id)]
    if id is not None and not found:
        raise PlanError("no_match", f'no entry matches "{id}"; `planctl work entries` lists them', work.path)
    return Entries(found if last is None else found[max(len(found) - last, 0) :], are_whole=bool(id))


@operation(
    "work checkpoint", WRITES_FILE, '--next-action "Write the login tests" --blockers "" --log "Login form done"'
)
def checkpoint(
    context: WriteContext,
    *,
    current_state: Annotated[str | None, About("the new <current_state>", "TEXT", is_text=True)] = None,
    vision: Annotated[str | None, About("the new <vision>", "TEXT", is_text=True)] = None,
    decisions: Annotated[str | None, About("the new <decisions>", "TEXT", is_text=True)] = None,
    blockers: Annotated[str | None, About("the new <blockers>", "TEXT", is_text=True)] = None,
    next_action: Annotated[str | None, About("the new <next_action>", "TEXT", is_text=True)] = None,
    set: Annotated[tuple[str, ...], About("set any block", "TAG=TEXT")] = (),
    log: Annotated[str | None, About("add a log entry", "TITLE", is_text=True)] = None,
    type: Annotated[str | None, About("the entry's type (default: EXEC)", "TYPE")] = None,
    task: EntryTask = None,
    body: EntryBody = None,
    loop: Annotated[tuple[str, ...], About("add a loop to INBOX.md", "TITLE", is_text=True)] = (),
    from_: Annotated[
        str | None, About("JSON or YAML with understanding, log and loops; the rest overrides it", "FILE")
    ] = None,
) -> Reported:
    """Hand work over to the next session. Never trims the log."""
    path, given = context.file_on_disk, _read_checkpoint(context, from_) if from_ is not None else {}
    named = zip(SPEC_BLOCKS, (current_state, vision, decisions, blockers, next_action), strict=True)
    blocks = (given.get("understanding") or {}) | {tag: text for tag, text in named if text is not None}
    for pair in set:
        tag, equals, text = pair.partition("=")
        if not equals:
            raise PlanError("usage", f'`set` takes TAG=TEXT, not "{pair}"')
        blocks[tag] = context.text(text)
    stored, own = given.get("log") or {}, {"title": log, "type": type, "task": task, "body": body}
    entry = ({"title": stored} if isinstance(stored, str) else stored) | {k: v for k, v in own.items() if v is not None}
    loops = [*(given.get("loops") or []), *loop]
    result = workflow.checkpoint(path, understanding=blocks, log=entry or None, loops=loops, **context.options)
    context.warnings += result.warnings
    value = {
        "blocks": result.blocks,
        "entry": result.entry.to_dict() if result.entry else None,
        "loops": [added.to_dict() for added in result.loops],
        "message": result.message,
        "sticky_note": result.sticky_note,
    }
    return Reported(value, f"{result.message}\n\n{result.sticky_note}")


def _read_checkpoint(context: Context, name: str) -> dict[str, Any]:
    given, path = read_data(context, name)
    kinds = {"understanding": (dict,), "log": (dict, str), "loops": (list,)}
    if not isinstance(given, dict):
        raise PlanError("bad_value", f"expected a mapping with the keys {listing(kinds)}", path)
    for key, value in given.items():
        if key not in kinds:
            raise PlanError("bad_value", f'unknown key "{key}"; the keys are {listing(kinds)}', path)
        if value and not isinstance(value, kinds[key]):
            raise PlanError("bad_value", f"{key} must be a {'list' if key == 'loops' else 'mapping'}", path)
    return given


@operation("work resume", FILE, "--max-chars 2000")
def resume(
    context: Context,
    *,
    max_chars: Annotated[int, About(f"the most to print (default: {DEFAULT_MAX_CHARS})", "N")] = DEFAULT_MAX_CHARS,
) -> Reported:
    """Print what a reader with no context needs. Writes nothing."""
    brief = workflow.resume(read_work(context), max_chars=max_chars)
    value = {"text": brief.text, "cut": brief.cut, "understanding": dict(brief.work.understanding)}
    return Reported(value | {"loops": [loop.to_dict() for loop in brief.loops], "protocol": brief.protocol}, brief.text)


@operation("work status", FILE)
def status(context: Context) -> Reported:
    """Print the gsd-status sticky note. Writes nothing."""
    work = read_work(context)
    standing, note = workflow.status(work)
    return Reported({**standing, "sticky_note": note, "revision": work.revision}, note)


@operation("work promote", WRITES_FILE, "--task AUTH-1")
def promote(
    context: WriteContext,
    *,
    task: Annotated[tuple[str, ...], About("a task to promote", "ID")] = (),
    phase: Annotated[str | None, About("a whole phase to promote, such as PHASE-001 or 1", "ID")] = None,
) -> Reported:
    """Move the entries of tasks or a phase to HISTORY/, and print pull-request text."""
    result = workflow.promote(task, context.file_on_disk, phase=phase, **context.options)
    ids = [entry.id for entry in result.entries]
    value = {"task": result.task, "entries": ids, "path": result.path, "pull_request": result.pull_request}
    return Reported(value, result.pull_request)
