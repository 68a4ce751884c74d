"""A host's hooks, in the project's settings."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, Unpack

from planctl.hosts import DEFAULT_HOST
from planctl.hosts.host import Host, Json
from planctl.install.json_files import change_json, member
from planctl.install.presence import hook_in, user_folders
from planctl.install.receipts import Receipt
from planctl.install.result import Installed
from planctl.model.errors import PlanError
from planctl.project.locations import StrPath, search_folders
from planctl.project.workspace import WriteOptions

_GATE, _GUARD = "stop", "stop --guard"


def install_hooks(
    start: StrPath | None = None, *, stop: bool = False, remove: bool = False, **options: Unpack[WriteOptions]
) -> Installed:
    """Add the hooks to the project's `.claude/settings.json`; `stop` adds the stop gate too.

    `remove` takes all of them out or, with `stop`, only the gate.
    """
    path = project_for(DEFAULT_HOST, start) / DEFAULT_HOST.hooks_file
    return change_json(path, HookChange(DEFAULT_HOST, path, stop, remove), options)


def project_for(host: Host, start: StrPath | None) -> Path:
    """The nearest folder with the host's own, or else the root; but never one whose settings are the user's own."""
    own, name = {os.path.realpath(folder) for folder in user_folders(host)}, os.path.basename(host.hooks_file)
    own_files = {os.path.realpath(os.path.join(folder, name)) for folder in own}
    folders = list(search_folders(start))
    allowed = list(takewhile(lambda folder: os.path.realpath(folder / host.folder / name) not in own_files, folders))
    if not allowed:
        message = f"these are your own {host.title} settings, for every project; run this in a project's folder"
        raise PlanError("usage", message, folders[0] / host.hooks_file)
    marked = (folder for folder in allowed if os.path.exists(folder / host.folder))
    return next(marked, folders[-1 if allowed == folders else 0])


class HookChange:
    """Call it on a file's settings. A hook with another command line or setting than it writes is the user's own."""

    def __init__(self, host: Host, path: Path, stop: bool, remove: bool) -> None:
        self._host, self._path, self._stop, self._remove = host, path, stop, remove
        self.leaves_users_hook = False

    def __call__(self, settings: Json, receipt: Receipt) -> None:
        header = self._host.hooks_header
        if not self._remove:
            receipt.own |= {key for key in header if key in settings and "planctl hook" not in str(settings)}
            settings |= {key: value for key, value in header.items() if key not in settings}
        had_hooks = "hooks" in settings
        for name, hook in self._host.hooks.items():
            with (
                member(settings, "hooks", dict, self._path) as events,
                member(events, hook.event, list, self._path) as listed,
            ):
                if not self._remove:
                    self._add(listed, name)
                elif name == _GATE or not self._stop:
                    self._take_out(listed, name)
        if self._remove and had_hooks and settings == header and not receipt.own & header.keys():
            settings.clear()

    def _entry(self, words: str) -> Json:
        host, hook = self._host, self._host.hooks[words.split()[0]]
        command = f"planctl hook {words}" + f" --host {host.name}" * (host is not DEFAULT_HOST)
        matcher = {"matcher": hook.matcher} if hook.matcher and not host.has_hook_groups else {}
        return {"type": "command", "command": command, **matcher, **hook.settings}

    def _entries(self, listed: list[Any]) -> Iterator[tuple[list[Any], Any]]:
        """Each with the list that holds it."""
        for item in list(listed):
            if isinstance(item, dict) and isinstance(inner := item.get("hooks"), list):
                yield from ((inner, entry) for entry in list(inner))
            else:
                yield listed, item

    def _replace(self, listed: list[Any], old: str, new: str) -> None:
        for _, entry in self._entries(listed):
            if entry == self._entry(old):
                entry.update(self._entry(new))

    def _add(self, listed: list[Any], name: str) -> None:
        """Or update its matcher, unless the user chose it."""
        hook = self._host.hooks[name]
        if name == _GATE and self._stop:
            self._replace(listed, _GUARD, _GATE)
        wanted = rf"{name}(?!.*--guard)" if name == _GATE and self._stop else name
        running = [entry for _, entry in self._entries(listed) if re.match(wanted, hook_in(entry))]
        if not running:
            entry = self._entry(_GUARD if name == _GATE and not self._stop else name)
            matcher = {"matcher": hook.matcher} if hook.matcher else {}
            listed.append({**matcher, "hooks": [entry]} if self._host.has_hook_groups else entry)
        for group in list(listed):
            is_outdated = isinstance(group, dict) and group.get("matcher") in hook.outdated
            if is_outdated and (own := [entry for _, entry in self._entries([group]) if entry in running]):
                if others := [entry for _, entry in self._entries([group]) if entry not in own]:
                    group["hooks"] = others  # they must not start to run on other occasions
                    listed.append({"matcher": hook.matcher, "hooks": own})
                else:
                    group["matcher"] = hook.matcher

    def _take_out(self, listed: list[Any], name: str) -> None:
        if self._stop:
            self._replace(listed, _GATE, _GUARD)
        ours = [] if self._stop else [self._entry(name), *[self._entry(_GUARD)] * (name == _GATE)]
        for holder, entry in self._entries(listed):
            if entry in ours:
                holder.remove(entry)
                if not holder:  # its group goes too
                    listed[:] = [
                        item for item in listed if not (isinstance(item, dict) and item.get("hooks") is holder)
                    ]
            elif hook_in(entry).startswith(name) and not (self._stop and "--guard" in hook_in(entry)):
                self.leaves_users_hook = True
