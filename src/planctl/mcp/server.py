"""Serving the tools on standard input and output.

This is the SDK's lower-level server: its `MCPServer` makes schemas from signatures, and drops unknown arguments.
"""

import json
import math
import signal
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from planctl import __version__
from planctl.mcp.calls import Caller
from planctl.mcp.tools import INSTRUCTIONS, Tool, tools
from planctl.model.errors import PlanError
from planctl.operations.parameters import suggestion


def server_for(folder: Path, owner: str | None = None, workflows: Collection[str] = ()) -> Server[Any]:
    offered = tools(workflows, has_owner=bool(owner))
    caller, listed = Caller(offered, folder, owner), [_described(tool) for tool in offered.values()]
    # The streams use anyio's 40 shared threads: if waiting calls took them all, not even a cancellation would be read.
    threads = anyio.CapacityLimiter(math.inf)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in offered:
            message = f'there is no tool "{params.name}"; {suggestion(params.name, offered)}'
            raise MCPError(types.INVALID_PARAMS, message)
        # In a thread, as a call may wait for a lock or a task. One that is cancelled meanwhile writes nothing.
        text, is_error = await anyio.to_thread.run_sync(
            caller.call, params.name, params.arguments or {}, anyio.from_thread.check_cancelled, limiter=threads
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

    if not (sys.stdin and sys.stdout):
        raise PlanError("io_failed", "the server needs standard input and output, and one is closed")
    # A thread that reads standard input cannot be interrupted, so Python's own handler would wait for another line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        anyio.run(run)
    except* BrokenPipeError:
        pass  # the client has gone
    except* OSError as failures:
        raise PlanError("io_failed", f"cannot reach the client: {failures.exceptions[0]}") from None
