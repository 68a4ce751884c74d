"""The MCP server, in a host's settings. An entry that the user wrote or changed is kept as it is."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Unpack

from planctl.hosts import DEFAULT_HOST
from planctl.hosts.host import Host, Json
from planctl.install.json_files import change_json, member
from planctl.install.presence import server_in, servers_key, settings_in
from planctl.install.result import Installed, replace_text
from planctl.model.errors import PlanError
from planctl.model.text import BOM, LINE_END
from planctl.project.locations import StrPath, project_root
from planctl.project.workspace import WriteOptions, writing


def install_mcp(start: StrPath | None = None, *, remove: bool = False, **options: Unpack[WriteOptions]) -> Installed:
    """Add the server to the project's `.mcp.json`, or take it out."""
    path = project_root(DEFAULT_HOST.server_file, start) / DEFAULT_HOST.server_file
    return change_json(path, partial(change_server, DEFAULT_HOST, path, remove), options)


def change_server(host: Host, path: Path, remove: bool, settings: Json, receipt: object = None) -> None:
    with member(settings, servers_key(host), dict, path) as servers:
        if not remove:
            servers.setdefault("planctl", dict(host.server))
        elif servers.get("planctl") == host.server:
            del servers["planctl"]


def has_users_server(host: Host, path: Path) -> bool:
    return server_in(host, path) not in (None, host.server)


def change_toml(host: Host, path: Path, remove: bool, options: WriteOptions) -> None:
    """The server is a table at the file's end. The result is read again, to see that nothing else has changed."""
    with writing(options, can_undo=False) as workspace:
        file = workspace.open(path)
        text, old = file.text, settings_in(file.text, path, False)
        if not isinstance(old.get(key := servers_key(host), {}), dict):
            raise PlanError("bad_value", f"`{key}` is not a table; mend it by hand", path)
        wanted = deepcopy(old)
        change_server(host, path, remove, wanted)
        if wanted == old:
            return None
        # These values are written alike in JSON and in TOML.
        lines = [f"[{key}.planctl]", *(f"{name} = {json.dumps(value)}" for name, value in host.server.items())]
        new = _without_table(text, key, len(lines)) if remove else _with_table(text, lines)
        with suppress(PlanError):
            if {key: {}} | settings_in(new, path, False) == {key: {}} | wanted:
                return replace_text(workspace, file, new, is_empty=not new)
        what = f"take `{key}.planctl` out" if remove else f"add this to `{key}`: planctl, with {', '.join(lines[1:])}"
        raise PlanError("bad_value", f"its form cannot be changed safely; by hand, {what}", path)


def _with_table(text: str, lines: list[str]) -> str:
    """After a blank line, and with a last line end only if the file had one."""
    newline = found[0] if (found := LINE_END.search(text)) else "\n"
    if not text.removeprefix(BOM):
        return text + newline.join([*lines, ""])
    return text + newline.join(["", *lines, ""] if text.endswith("\n") else ["", "", *lines])


def _without_table(text: str, key: str, count: int) -> str:
    """With the blank line that was put before it."""
    header, setting = rf"[ \t]*\[{key}\.planctl\][ \t]*", r"\r?\n[ \t]*\w+[ \t]*=[^\r\n]*"
    table = f"{header}(?:{setting}){{{count - 1}}}"
    return re.sub(rf"(?:\r?\n){{2}}{table}\Z|(?:(?<=\n)\r?\n)?{table}(?:\r?\n|\Z)", "", text, count=1)
