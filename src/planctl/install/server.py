"""The MCP server, in the project's `.mcp.json`."""

from __future__ import annotations

from typing import Any, Unpack

from planctl.install.json_files import change_json, member
from planctl.install.result import Installed
from planctl.project.documents import WriteOptions
from planctl.project.locations import StrPath, project_root


def install_mcp(start: StrPath | None = None, *, remove: bool = False, **options: Unpack[WriteOptions]) -> Installed:
    """Add the server, or take it out. An entry that is there already is kept as it is."""
    path = project_root(".mcp.json", start) / ".mcp.json"

    def change(settings: dict[str, Any]) -> None:
        with member(settings, "mcpServers", dict, path) as servers:
            if remove:
                servers.pop("planctl", None)
            else:
                servers.setdefault("planctl", {"command": "planctl", "args": ["mcp"]})

    return change_json(path, change, options)
