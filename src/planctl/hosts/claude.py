"""Claude Code."""

from planctl.hosts.host import Grant, Hook, Host

_SETTINGS = ".claude/settings.json"
_TOOLS = "mcp__(plugin_planctl_)?planctl__"

CLAUDE = Host(
    name="claude",
    title="Claude Code",
    folder=".claude",
    home_variable="CLAUDE_CONFIG_DIR",
    hooks_file=_SETTINGS,
    hooks={
        "session-start": Hook(
            "SessionStart", "startup|resume|clear|compact|fork", outdated=("startup|resume|clear|compact",)
        ),
        "post-edit": Hook("PostToolUse", "Edit|Write|MultiEdit|Bash|PowerShell", outdated=("Edit|Write|MultiEdit",)),
        "pre-tool": Hook("PreToolUse", f"{_TOOLS}.*"),
        "stop": Hook("Stop"),
    },
    server_file=".mcp.json",
    grants=(
        Grant(_SETTINGS, ("permissions", "allow"), "mcp__planctl"),
        Grant(_SETTINGS, ("enabledMcpjsonServers",), "planctl"),
    ),
    instructions=("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
    new_instructions="CLAUDE.md",
    steps=("Start `claude` here, and trust the folder. Until then it asks before each of planctl's tools.",),
    tool_prefix=_TOOLS,
)
