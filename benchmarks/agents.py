"""What an agent pays: a tool call beside the command, the tool list, and the hook after an edit."""

import json
import os
import sys

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from repositories import git, write
from timing import PLANCTL, command, compare, row


def after_a_command(plan, folder):
    """The command changed no plan, but did add a source file."""
    for index in range(50):
        write(folder / f"specs/{index:03}-feature/tasks.md", plan)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Plans")
    event = json.dumps({"session_id": "bench", "cwd": str(folder), "tool_input": {"command": "make"}}).encode()
    cache = os.environ | {"XDG_CACHE_HOME": str(folder / ".git/cache")}
    command(folder, PLANCTL, "hook", "session-start", input=event, env=cache)()
    assert list(folder.glob(".git/cache/planctl/sessions/*/watch.json"))
    write(folder / "src/app.py", "")
    hook = command(folder, PLANCTL, "hook", "post-edit", input=event, env=cache)
    bare = command(folder, sys.executable, "-c", "pass")
    compare("hook post-edit after a command, 50 plans", hook, {"python -c pass": bare}, 3, 30)


def inside_an_agent(plan, folder):
    (folder / ".devloop").mkdir(parents=True)
    (folder / ".devloop" / "plan.md").write_bytes(plan.encode())
    bare = command(folder, sys.executable, "-c", "pass")
    for name, text in (("app.py", "print([1])\n"), ("README.md", "Some [text](a.md).\n")):
        (folder / name).write_text(text * 200)
        edit = {"file_path": str(folder / name), "content": text * 200}
        event = json.dumps({"cwd": str(folder), "tool_name": "Write", "tool_input": edit}).encode()
        hook = command(folder, PLANCTL, "hook", "post-edit", input=event)
        compare(f"hook post-edit on {name}", hook, {"python -c pass": bare}, 3, 30)

    server = StdioServerParameters(command=PLANCTL, args=["mcp"], cwd=folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call():
            assert not portal.call(client.call_tool, "status").is_error

        compare("MCP status call", call, {"planctl status": command(folder, PLANCTL, "status", "--json")}, 0.15, 30)
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in portal.call(client.list_tools).tools]
        size = len(json.dumps(tools))
        row("MCP tool list", "8,000 characters", size / 8000, 1, f"{size:,} characters")
