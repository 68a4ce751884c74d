"""Serving the tools on standard input and output.

This is the SDK's lower-level server: its `MCPServer` makes schemas from signatures, and drops unknown arguments.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from planctl import __version__
from planctl.mcp.calls import Caller
from planctl.mcp.tools import INSTRUCTIONS, Tool, tools


def server_for(folder: Path, owner: str | None = None, workflows: Collection[str] = ()) -> Server[Any]:
    offered = tools(workflows)
    caller, listed = Caller(offered, folder, owner), [_described(tool) for tool in offered.values()]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        # In a thread, as a call may wait for a lock or a task. One that is cancelled meanwhile writes nothing.
        text, is_error = await anyio.to_thread.run_sync(
            caller.call, params.name, params.arguments or {}, anyio.from_thread.check_cancelled
        )
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        return types.CallToolResult(content=content, structured_content=json.loads(text), is_error=is_error)

    return Server(
        "planctl", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _described(tool: Tool) -> types.Tool:
    annotations = types.ToolAnnotations(read_only_hint=True) if tool.is_read_only else None
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema(), annotations=annotations)


def serve(server: Server[Any]) -> None:
    """Until the client closes standard input."""

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
