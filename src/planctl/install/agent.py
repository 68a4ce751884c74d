"""All that one host needs: the hooks, the server, leave to call its tools, and the instructions."""

import json
import os
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from planctl.hosts import HOSTS
from planctl.hosts.host import Grant, Host, Json
from planctl.install.hooks import HookChange, project_for
from planctl.install.instructions import change_instructions, instructions_for
from planctl.install.json_files import Change, change_json, member
from planctl.install.presence import hooks_in, read_member, server_in
from planctl.install.receipts import Receipt
from planctl.install.server import change_server, change_toml, has_users_server
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.project.locations import StrPath
from planctl.project.workspace import WriteOptions, writing
from planctl.storage.paths import anchored


class InstalledAgent(NamedTuple):
    """`path` is the hooks' file, and `files` are all that changed. `steps` are left to a person."""

    changed: bool
    path: Path
    files: tuple[Path, ...]
    steps: tuple[str, ...]
    warnings: tuple[str, ...]
    diff: str


def install_agent(
    host: str,
    start: StrPath | None = None,
    *,
    stop: bool = False,
    remove: bool = False,
    **options: Unpack[WriteOptions],
) -> InstalledAgent:
    """Set a project up for `claude`, `codex`, `gemini`, `copilot` or `cursor`; `stop` adds the stop gate.

    `remove` takes out all that no other installed host uses or, with `stop`, only the gate.
    """
    if not (own := HOSTS.get(host)):
        raise PlanError("usage", f'there is no host "{host}"; use {listing(HOSTS, "or")}')
    root = project_for(own, start)
    others = [one for one in HOSTS.values() if remove and one is not own and any(hooks_in(root / one.hooks_file))]
    hooks, server = HookChange(own, root / own.hooks_file, stop, remove), root / own.server_file
    changes: dict[str, list[Change]] = {own.hooks_file: [hooks]}
    is_whole = not (stop and remove)
    has_server = is_whole and all(one.server_file != own.server_file for one in others)
    if has_server and server.suffix == ".json":
        changes.setdefault(own.server_file, []).append(partial(change_server, own, server, remove))
    was_installed = not missing_grants(own, root) and any(hooks_in(root / own.hooks_file))
    for grant in own.grants if is_whole else ():
        changes.setdefault(grant.file, []).append(partial(_grant, grant, root / grant.file, remove, was_installed))
    with writing(options, can_undo=False) as workspace:
        joined = WriteOptions(_workspace=workspace)
        if is_whole:
            kept = [instructions_for(one, root) for one in others]
            names = [root / name for name in own.instructions] if remove else [instructions_for(own, root)]
            change_instructions(names, remove, joined, kept)
        for name, steps in sorted(changes.items()):
            change_json(root / name, partial(_in_turn, steps), joined, own.allows_comments)
        if has_server and server.suffix == ".toml":
            change_toml(own, server, remove, joined)
        files = workspace.files.changes()
        workspace.files.then(partial(_remove_empty_folders, root, [path for path, _, new in files if new is None]))
        return InstalledAgent(
            bool(files),
            root / own.hooks_file,
            tuple(path for path, *_ in files),
            () if remove else own.steps,
            _warnings(own, root, remove, hooks.leaves_users_hook, has_server and has_users_server(own, server)),
            workspace.diff(),
        )


def missing_grants(host: Host, root: Path) -> list[Grant]:
    found = ((grant, read_member(root / grant.file, *grant.keys)) for grant in host.grants)
    return [grant for grant, items in found if not (isinstance(items, list) and grant.item in items)]


def _in_turn(changes: list[Change], settings: Json, receipt: Receipt) -> None:
    for change in changes:
        change(settings, receipt)


def _grant(grant: Grant, path: Path, remove: bool, was_installed: bool, settings: Json, receipt: Receipt) -> None:
    with ExitStack() as members:
        holder = settings
        for key in grant.keys[:-1]:
            holder = members.enter_context(member(holder, key, dict, path))
        items: list[Any]
        with member(holder, grant.keys[-1], list, path) as items:
            is_taken_out = remove and grant.item in items and grant.item not in receipt.own
            if is_taken_out:
                items.remove(grant.item)
            elif not remove and grant.item not in items:
                items.append(grant.item)
                receipt.own = receipt.own - {grant.item} | {key for key in grant.beside if key in holder}
            elif not (remove or was_installed):
                receipt.own.add(grant.item)
        for key, value in grant.beside.items():
            if not remove:
                holder.setdefault(key, value)
            elif is_taken_out and key not in receipt.own and holder.get(key) == value:
                del holder[key]


def _warnings(host: Host, root: Path, remove: bool, has_users_hook: bool, has_users_entry: bool) -> tuple[str, ...]:
    files = dict.fromkeys([host.hooks_file] * has_users_hook + [host.server_file] * has_users_entry)
    if remove:
        return tuple(f"{root / name}: an entry for planctl was written by hand, so it is left" for name in files)
    entry = server_in(host, root / host.server_file)
    lacking = [key for key in host.server if has_users_entry and isinstance(entry, dict) and key not in entry]
    advice = listing(f"`{key}` ({json.dumps(host.server[key])})" for key in lacking)
    return (f"{root / host.server_file}: the server was written by hand, so it is kept; it lacks {advice}",) * bool(
        lacking
    )


def _remove_empty_folders(root: Path, removed: list[Path]) -> None:
    top = Path(os.path.realpath(anchored(root)))
    for path in removed:
        for folder in Path(os.path.abspath(anchored(path))).parents:
            with suppress(OSError):  # it holds more
                if top in folder.resolve().parents:
                    folder.rmdir()
