"""The MCP server, in the project's `.mcp.json`."""

from pathlib import Path
from typing import Any, Unpack

from planctl.install.json_files import change_json, member, read_member
from planctl.install.result import Installed
from planctl.project.locations import StrPath, project_root
from planctl.project.workspace import WriteOptions

_ENTRY = {"command": "planctl", "args": ["mcp"]}


def install_mcp(start: StrPath | None = None, *, remove: bool = False, **options: Unpack[WriteOptions]) -> Installed:
    """Add the server, or take it out. An entry that the user wrote or changed is kept as it is."""
    path = project_root(".mcp.json", start) / ".mcp.json"

    def change(settings: dict[str, Any]) -> None:
        with member(settings, "mcpServers", dict, path) as servers:
            if not remove:
                servers.setdefault("planctl", _ENTRY)
            elif servers.get("planctl") == _ENTRY:
                del servers["planctl"]

    return change_json(path, change, options)


def has_users_server(path: Path) -> bool:
    return bool(read_member(path, "mcpServers").get("planctl", _ENTRY) != _ENTRY)
