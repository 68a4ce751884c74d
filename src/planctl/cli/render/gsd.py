"""The commands for GSD-Lite."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.model.text import plural
from planctl.model.work.entry import Entry
from planctl.model.work.loop import Loop
from planctl.operations import JsonObject, Listed, Reported

if TYPE_CHECKING:
    from planctl.operations.work import Entries, Understanding


@renders("work show")
def show(done: Outcome[Understanding], out: Output) -> str:
    blocks, is_one = done.result
    return "\n\n".join(body if is_one else f"<{tag}>\n{body}\n</{tag}>" for tag, body in blocks.items())


@renders("work set", "work append")
def set_block(done: Outcome[JsonObject], out: Output) -> str:
    return f"{'Updated' if done.changed else 'No change to'} <{done.result['tag']}>"


@renders("work log")
def log(done: Outcome[Entry], out: Output) -> str:
    return str(done.result)


@renders("work entries")
def entries(done: Outcome[Entries], out: Output) -> str:
    if done.result.are_whole:
        return "\n\n".join(f"{entry}\n\n{entry.body}".strip() for entry in done.result.entries)
    return "\n".join(map(str, done.result.entries))


@renders("work promote", prints_first=lambda out: not out.as_json)
def promote(done: Outcome[Reported], out: Output) -> str:
    """The log is trimmed only once the pull request's text has been shown."""
    value = done.result.value
    out.note_if_written(f"Moved {plural(len(value['entries']), 'entry', 'entries')} to {value['path']}")
    return done.result.message


@renders("inbox add")
def add_loop(done: Outcome[Loop], out: Output) -> str:
    return f"{done.result.id}: {done.result.title}"


@renders("inbox list")
def list_loops(done: Outcome[Listed[Loop]], out: Output) -> str:
    return tables.aligned([[loop.id, loop.status, loop.title] for loop in done.result.items])


@renders("inbox resolve", "inbox defer")
def set_status(done: Outcome[Loop], out: Output) -> str:
    return f"{done.result.id} is {done.result.status}"
