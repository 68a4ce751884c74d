"""Cursor: the editor's agent, and its command."""

from planctl.hosts.host import STOP_SECONDS, Grant, Hook, Host

CURSOR = Host(
    name="cursor",
    title="Cursor",
    folder=".cursor",
    home_variable="",
    hooks_file=".cursor/hooks.json",
    hooks={
        "session-start": Hook("sessionStart"),
        "post-edit": Hook("postToolUse", "Shell|Write|Delete"),
        "pre-tool": Hook("preToolUse", "MCP:(plans|status|tasks|show|diff|claim|mark|apply|lint|fresh|resume)$"),
        # By default it follows up five times at most, however many tasks are left.
        "stop": Hook("stop", settings={"loop_limit": None, "timeout": STOP_SECONDS}),
    },
    hooks_header={"version": 1},
    has_hook_groups=False,
    allows_comments=True,
    server_file=".cursor/mcp.json",
    server={"type": "stdio", "command": "planctl", "args": ["mcp", "--folder", "${workspaceFolder}"]},
    grants=(Grant(".cursor/cli.json", ("permissions", "allow"), "Mcp(planctl:*)", {"deny": []}),),
    steps=(
        "In the editor: trust the workspace, turn the planctl server on, and add `planctl:*` to the MCP allowlist.",
        "For the `agent` command: run `agent mcp enable planctl`, and pass `--trust` with `-p`.",
    ),
    keys={"conversation_id": "session_id", "composer_mode": "permission_mode", "workspace_roots": "cwd"},
    project_variable="CURSOR_PROJECT_DIR",
    tool_prefix="MCP:",
    is_sender=lambda event, environment: "cursor_version" in event,
    context=lambda event, text: {"additional_context": text},
    notice=lambda text: {},
    refuse_stop=lambda reason: {"followup_message": reason},
    refuse_call=lambda reason: {"permission": "deny", "user_message": reason, "agent_message": reason},
    change_call=lambda arguments: {"permission": "allow", "updated_input": arguments},
)
